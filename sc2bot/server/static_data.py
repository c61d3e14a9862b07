"""What stays the same throughout a game: its players and terrain, and the catalog of units and abilities."""

from typing import Any

import numpy as np

from sc2bot.engine.abilities import ABILITIES, LOWER
from sc2bot.engine.games import Games
from sc2bot.engine.maps import GameMap
from sc2bot.engine.rules import NONE
from sc2bot.interface import ENEMY, LOOPS_PER_SECOND, MINIGAMES
from sc2bot.server.images import image
from sc2bot.server.match import Match
from sc2bot.server.messages import AGENT_ID, ENEMY_ID, api, common, data, known_units
from sc2bot.server.raw_view import GROUND_HEIGHT

# For playing by hand in pysc2's viewer.
_HOTKEYS = {
    "Attack": "A", "Move": "M", "Patrol": "P", "HoldPosition": "H", "Stop": "S", "Harvest_Gather": "G",
    "Harvest_Return": "C", "Effect_Repair": "R", "Build_SupplyDepot": "S", "Build_Barracks": "B",
    "Build_Refinery": "R", "Build_CommandCenter": "C", "Train_SCV": "S", "Train_Marine": "A",
    "Rally_Workers": "Y", "Rally_Units": "Y", "Cancel_Last": "Escape", "Cancel": "Escape", "Halt": "T",
    "Morph_SupplyDepot_Lower": "R", "Morph_SupplyDepot_Raise": "R",
}  # fmt: skip
_TARGETS = {"none": "None", "point": "Point", "point_or_unit": "PointOrUnit"}
_RACES = {unit.value: race for race in ("Terran", "Zerg", "Protoss") for unit in getattr(known_units, race)}
_LARVA = 151  # python-sc2 looks it up to price any Zerg unit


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
    if enemies := [group.unit for group in games.map.groups.values() if group.alliance == ENEMY]:
        race = _race(games.map, enemies[0]) or "Zerg"
        info.player_info.add(
            player_id=ENEMY_ID, type=api.Computer, race_requested=race, difficulty=api.VeryEasy
        )

    pathable = geometry.raw_grid(games.state["pathable"][0])
    height = (GROUND_HEIGHT + 16) * 255 // 32  # the grid spans heights of -16 to 16
    x0, y0, x1, y1 = geometry.playable
    start = {
        "map_size": {"x": pathable.shape[1], "y": pathable.shape[0]},
        "playable_area": {"p0": geometry.to_raw(x0, y0), "p1": geometry.to_raw(x1, y1)},
        "pathing_grid": image(pathable, 1),
        "placement_grid": image(geometry.raw_grid(match.buildable_terrain), 1),
        "terrain_height": image(np.full(pathable.shape, height), 8),
    }
    info.MergeFrom(api.ResponseGameInfo(start_raw=start))
    return info


def catalog(games: Games, request: Any) -> Any:
    """Return the catalog of abilities, units and buffs. The engine has no upgrades or effects."""
    response = api.ResponseData()
    if request.ability_id:
        _add_abilities(response.abilities, games)
    if request.unit_type_id:
        _add_units(response.units, games)
    if request.buff_id:
        response.buffs.add(buff_id=271, name="CarryMineralFieldMinerals")
        response.buffs.add(buff_id=273, name="CarryHarvestableVespeneGeyserGas")
    return response


def _add_abilities(entries: Any, games: Games) -> None:
    units = list(games.map.units.values())
    for ability, product in zip(ABILITIES, games.rules["products"][0].tolist(), strict=True):
        if ability.product and product == NONE:
            continue
        building = units[product] if ability.kind == "build" else None
        for ability_id in dict.fromkeys((ability.general_id, *ability.listed_ids)):
            entries.add(
                ability_id=ability_id,
                remaps_to_ability_id=None if ability_id == ability.general_id else ability.general_id,
                link_name=ability.name,
                button_name=ability.name.rpartition("_")[2],
                friendly_name=ability.name.replace("_", " "),
                hotkey=_HOTKEYS.get(ability.name),
                available=True,
                target="Unit" if building and building.role == "refinery" else _TARGETS[ability.target],
                allow_minimap=len(ability.functions) > 1,
                is_building=ability.kind == "build",
                footprint_radius=max(building.footprint) / 2 if building and building.footprint else None,
            )


def _add_units(entries: Any, games: Games) -> None:
    units, raised_forms = games.map.units, games.map.raised_forms
    if _LARVA not in games.map.type_names:
        entries.add(unit_id=_LARVA, name="Larva", available=True, race="Zerg")
    for (name, unit), made_with in zip(units.items(), games.rules["types"][0]["made_with"], strict=False):
        alias = units[raised_forms[name]].id if name in raised_forms else None
        row = LOWER if alias else made_with
        entry = entries.add(
            unit_id=unit.id,
            name=name,
            available=True,
            race=_race(games.map, name),
            ability_id=None if row == NONE else ABILITIES[row].listed_ids[0],
            tech_requirement=units[unit.requires].id if unit.requires else None,
            tech_alias=[alias] if alias else [],
            unit_alias=alias,
            has_minerals=unit.role == "minerals",
            has_vespene=unit.role in ("geyser", "refinery"),
            mineral_cost=unit.minerals,
            vespene_cost=unit.gas,
            food_required=unit.supply,
            food_provided=unit.provides,
            build_time=unit.build_seconds * LOOPS_PER_SECOND,
            sight_range=unit.sight,
            movement_speed=unit.speed,
            armor=unit.armor,
            attributes=_attributes([*unit.attributes, *(["structure"] if unit.footprint else [])]),
        )
        if weapon := unit.weapon:
            entry.weapons.add(
                type=data.Weapon.Ground,
                damage=weapon.damage,
                attacks=weapon.attacks,
                range=weapon.range,
                speed=weapon.period,
                damage_bonus=[
                    {"attribute": attribute, "bonus": bonus}
                    for name, bonus in weapon.bonus.items()
                    for attribute in _attributes([name])
                ],
            )


def _race(game_map: GameMap, name: str) -> str | None:
    """Look up the race in pysc2's lists of ids. A map's own unit has the race of its base unit."""
    unit = game_map.units[name]
    return _RACES.get(unit.id) or (_race(game_map, unit.based_on) if unit.based_on else None)


def _attributes(names: Any) -> list[str]:
    known = set(data.Attribute.keys())
    return [name.title() for name in names if name.title() in known]
