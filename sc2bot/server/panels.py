"""The interface's panels: the selection, its production queue and the control groups."""

from typing import Any

from sc2bot.engine import queries
from sc2bot.engine.games import Games
from sc2bot.interface import OWN


def fill_panels(ui: Any, games: Games) -> None:
    ui.SetInParent()
    for index, leader, count in queries.control_groups(games, 0):
        ui.groups.add(control_group_index=index, leader_unit_type=leader, count=count)
    slots = queries.selection(games, 0)
    if len(slots) == 0:
        return
    selected = _describe(games, slots)
    if len(selected) > 1:
        for unit in selected:
            ui.multi.units.add(**unit)
    elif games.units[0, slots[0]]["training"]:
        ui.production.unit.MergeFrom(type(ui.production.unit)(**selected[0]))
        for unit_type, progress in queries.production(games, 0):
            ui.production.build_queue.add(unit_type=unit_type, player_relative=OWN, build_progress=progress)
        for order in queries.orders(games, 0, slots[0]):
            ui.production.production_queue.add(ability_id=order.ability_id, build_progress=order.progress)
    else:
        ui.single.unit.MergeFrom(type(ui.single.unit)(**selected[0]))


def _describe(games: Games, slots: Any) -> list[dict[str, Any]]:
    types = games.rules["types"][0]
    units = games.units[0][["kind", "alliance", "life", "shields", "finished", "progress"]][slots].tolist()
    return [
        {
            "unit_type": int(types["unit_type"][kind]),
            "player_relative": alliance,
            "health": int(life),
            "max_health": int(types["life"][kind]),
            "shields": int(shields),
            "max_shields": int(types["shields"][kind]),
            # As in the real game, a finished unit has no progress to show.
            "build_progress": None if finished else float(progress / types["build_loops"][kind]),
        }
        for kind, alliance, life, shields, finished, progress in units
    ]
