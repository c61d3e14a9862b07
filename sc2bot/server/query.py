"""Answers `query`: what a unit can do, where a structure fits and how far a walk is."""

import copy
from typing import Any

from sc2bot.engine import abilities, queries, rules
from sc2bot.engine.games import Games
from sc2bot.interface import OWN
from sc2bot.server.geometry import Geometry
from sc2bot.server.messages import Refusal
from sc2bot.server.pathing import PathFinder

MAX_QUERIES = {"abilities": 1000, "placements": 10_000, "pathing": 1000}  # in one request
_PLENTY = 10**9


def answer_query(request: Any, response: Any, games: Games, geometry: Geometry) -> None:
    for kind, limit in MAX_QUERIES.items():
        if (count := len(getattr(request, kind))) > limit:
            raise Refusal(f"The query has {count} entries under {kind}; the limit is {limit}.")
    trial = _Trial(games, request.ignore_resource_requirements)
    for asked in request.abilities:
        entry = response.abilities.add(unit_tag=asked.unit_tag)
        if (slot := _visible_slot(games, asked.unit_tag)) is not None:
            entry.unit_type_id = int(games.units["unit_type"][0, slot])
            for ability_id, requires_point in trial.abilities(slot):
                entry.abilities.add(ability_id=ability_id, requires_point=requires_point)
    for asked in request.placements:
        response.placements.add(result=trial.build(asked.ability_id, geometry.from_raw(asked.target_pos)))
    if request.pathing:
        finder = PathFinder(games)
        for asked in request.pathing:
            response.pathing.add(distance=_distance(asked, finder, games, geometry))


def _distance(asked: Any, finder: PathFinder, games: Games, geometry: Geometry) -> float:
    end = geometry.from_raw(asked.end_pos)
    if not asked.HasField("unit_tag"):
        return finder.distance(geometry.from_raw(asked.start_pos), end)
    slot = _visible_slot(games, asked.unit_tag)
    return 0.0 if slot is None else finder.distance(games.units[0, slot][["x", "y"]].item(), end)


def _visible_slot(games: Games, tag: int) -> int | None:
    slot = games.slot(0, tag) if tag < 2**63 else None
    return slot if slot is not None and games.units["visible"][0, slot] else None


class _Trial:
    """Tries things on a copy of the game, so that the answers are the engine's own and change nothing."""

    def __init__(self, games: Games, ignore_resources: bool) -> None:
        self._original, self._ignore_resources = games, ignore_resources
        self._games = copy.copy(games)
        self._games.state = games.state.copy()
        # Whether a structure fits does not depend on what unlocks it.
        self._unlocked = games.rules.copy()
        self._unlocked["types"]["requires"] = rules.NONE

    def abilities(self, slot: int) -> list[tuple[int, bool]]:
        units = self._rewind(self._original.rules)
        self._games.state["loop"] = 1  # at loop 0 a selection lists nothing
        units["selected"] = False
        units["selected"][slot] = units["alliance"][slot] == OWN
        return queries.listed_abilities(self._games, 0)

    def build(self, ability_id: int, point: tuple[float, float]) -> int:
        row = abilities.ROW_BY_ID.get(ability_id)
        if row is None or abilities.ABILITIES[row].kind != "build":
            return abilities.NOT_SUPPORTED
        units = self._rewind(self._unlocked)
        workers = units["alive"] & (units["alliance"] == OWN) & (units["role"] == rules.WORKER)
        return self._games.command(0, ability_id, units["tag"][workers], point)

    def _rewind(self, game_rules: Any) -> Any:
        """Undoes the last trial, and returns the units."""
        self._games.rules = game_rules
        # Copying bytes is faster, since NumPy copies a record field by field.
        self._games.state.view("u1")[:] = self._original.state.view("u1")
        if self._ignore_resources:
            self._games.state["minerals"] = self._games.state["gas"] = _PLENTY
        return self._games.units[0]
