"""What stays the same throughout a game: its players and terrain, and the catalog of units and abilities."""

from typing import Any

import numpy as np

from sc2bot.engine import queries
from sc2bot.engine.abilities import ABILITIES
from sc2bot.engine.games import Games
from sc2bot.interface import LOOPS_PER_SECOND, MINIGAMES
from sc2bot.server.images import image
from sc2bot.server.match import Match
from sc2bot.server.messages import AGENT_ID, ENEMY_ID, api, common, data

# For playing by hand in pysc2's viewer.
_HOTKEYS = {
    "Attack": "A", "Move": "M", "Patrol": "P", "HoldPosition": "H", "Stop": "S", "Harvest_Gather": "G",
    "Harvest_Return": "C", "Effect_Repair": "R", "Build_SupplyDepot": "S", "Build_Barracks": "B",
    "Build_Refinery": "R", "Build_CommandCenter": "C", "Train_SCV": "S", "Train_Marine": "A",
    "Rally_Workers": "Y", "Rally_Units": "Y", "Cancel_Last": "Escape", "Cancel": "Escape", "Halt": "T",
    "Morph_SupplyDepot_Lower": "R", "Morph_SupplyDepot_Raise": "R",
}  # fmt: skip
_FOOTPRINT_RADII = {
    "Build_SupplyDepot": 1, "Build_Barracks": 1.5, "Build_Refinery": 1.5, "Build_CommandCenter": 2.5,
}  # fmt: skip


def game_info(match: Match) -> Any:
    games, geometry = match.games, match.geometry
    name = games.map.name
    info = api.ResponseGameInfo(
        map_name=name,
        local_map_path=f"mini_games/{name}.SC2Map" if name in MINIGAMES else match.create.local_map.map_path,
        options=match.join.options,
    )
    info.player_info.add(
        player_id=AGENT_ID, type=api.Participant, race_requested=common.Terran, race_actual=common.Terran
    )
    if queries.has_enemy(games):
        info.player_info.add(player_id=ENEMY_ID, type=api.Computer, race_requested=common.Zerg)

    pathable = geometry.raw_grid(games.state["pathable"][0])
    height = games.screen(0, ["height_map"]).max()
    x0, y0, x1, y1 = geometry.playable
    start = {
        "map_size": {"x": pathable.shape[1], "y": pathable.shape[0]},
        "playable_area": {"p0": geometry.to_raw(x0, y0), "p1": geometry.to_raw(x1, y1)},
        "pathing_grid": image(pathable, 1),
        "placement_grid": image(geometry.raw_grid(games.state["buildable"][0]), 1),
        "terrain_height": image(np.full(pathable.shape, height), 8),
    }
    info.MergeFrom(api.ResponseGameInfo(start_raw=start))
    return info


def catalog(games: Games, request: Any) -> Any:
    """The engine has no upgrades or effects."""
    response = api.ResponseData()
    if request.ability_id:
        _add_abilities(response.abilities)
    if request.unit_type_id:
        _add_units(response.units, games)
    if request.buff_id:
        response.buffs.add(buff_id=271, name="CarryMineralFieldMinerals")
        response.buffs.add(buff_id=273, name="CarryHarvestableVespeneGeyserGas")
    return response


def _add_abilities(entries: Any) -> None:
    for ability in ABILITIES:
        builds = ability.name in _FOOTPRINT_RADII
        target = "Point" if builds else "PointOrUnit" if ability.requires_point else "None"
        for ability_id in dict.fromkeys((ability.general_id, *ability.listed_ids)):
            entries.add(
                ability_id=ability_id,
                remaps_to_ability_id=None if ability_id == ability.general_id else ability.general_id,
                link_name=ability.name,
                friendly_name=ability.name.replace("_", " "),
                hotkey=_HOTKEYS.get(ability.name),
                available=True,
                target="Unit" if ability.name == "Build_Refinery" else target,
                allow_minimap=len(ability.functions) > 1,
                is_building=builds,
                footprint_radius=_FOOTPRINT_RADII.get(ability.name),
            )


def _add_units(entries: Any, games: Games) -> None:
    for name, unit in games.map.units.items():
        entry = entries.add(
            unit_id=unit.id,
            name=name,
            available=True,
            mineral_cost=unit.minerals,
            vespene_cost=unit.gas,
            food_required=unit.supply,
            food_provided=unit.provides,
            build_time=unit.build_seconds * LOOPS_PER_SECOND,
            sight_range=unit.sight,
            movement_speed=unit.speed,
            armor=unit.armor,
            attributes=_attributes(unit.attributes),
        )
        if weapon := unit.weapon:
            entry.weapons.add(
                type=data.Weapon.Ground,
                damage=weapon.damage,
                attacks=1,
                range=weapon.range,
                speed=weapon.period,
                damage_bonus=[
                    {"attribute": attribute, "bonus": bonus}
                    for name, bonus in weapon.bonus.items()
                    for attribute in _attributes([name])
                ],
            )


def _attributes(names: Any) -> list[str]:
    known = set(data.Attribute.keys())
    return [name.title() for name in names if name.title() in known]
