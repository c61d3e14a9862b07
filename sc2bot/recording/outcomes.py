"""Says how an episode ended. Neither backend reports the cause, so it is read off the map's rules."""

from typing import TYPE_CHECKING

import numpy as np

from sc2bot.interface import ENEMY, NEUTRAL, OWN, Snapshot
from sc2bot.recording.description import MAX_TEXT, Outcome, clock_time

if TYPE_CHECKING:
    from sc2bot.engine.maps import GameMap

_ALLIANCES = {"own": OWN, "enemy": ENEMY, "neutral": NEUTRAL}


def gymnasium_outcome(terminated: bool) -> Outcome:
    if terminated:
        return Outcome(result="Terminated", cause="the task reached a final state")
    return Outcome(result="Truncated", cause="the episode reached its step limit")


def minigame_outcome(game_map: "GameMap | None", last: Snapshot, terminated: bool) -> Outcome:
    """`game_map` is None on a map of the real game, whose rules are unknown."""
    time = clock_time(last.loop)
    if not terminated:
        if game_map and last.loop < game_map.loops:
            return Outcome(result="Time is up", cause=f"--game_steps_per_episode ended the game at {time}")
        if game_map and game_map.win_at_score:
            return Outcome(result="Tie", cause=f"the score did not reach {game_map.win_at_score} by {time}")
        return Outcome(result="Time is up", cause=f"the time limit is {time}")
    if not (last.units["alliance"] == OWN).any():
        return Outcome(result="Defeat", cause="all of the agent's units were lost")
    by_rules = _by_rules(game_map, last) if game_map else None
    return by_rules or Outcome(result="Game over", cause=f"the map ended the game at {time}")


def _by_rules(game_map: "GameMap", last: Snapshot) -> Outcome | None:
    """Infer the outcome. A snapshot has no groups, so a lose_when_gone group is found by type and owner."""
    with_deaths = []
    for name in game_map.lose_when_gone:
        if not _of_group(game_map, name, last.units).any():
            return _group_lost(game_map, name)
        if _of_group(game_map, name, last.deaths).any():
            with_deaths.append(name)
    if game_map.win_at_score and last.score >= game_map.win_at_score:
        return Outcome(result="Victory", cause=f"the score reached {game_map.win_at_score}")
    pickups = [unit.id for unit in game_map.units.values() if unit.role == "pickup"]
    goals = (last.units["alliance"] == ENEMY) | np.isin(last.units["unit_type"], pickups)
    if game_map.win_when_cleared and not goals.any():
        return Outcome(result="Victory", cause="no enemy or pick-up is left")
    if game_map.win_by_lasting and last.loop >= game_map.loops:
        # If other units share such a group's type, a death in the last step may have ended that group.
        if any(_shares_type(game_map, name) for name in with_deaths):
            return None
        return Outcome(
            result="Victory", cause=f"the agent lasted until the time limit, {clock_time(last.loop)}"
        )
    return _group_lost(game_map, with_deaths[0]) if len(with_deaths) == 1 else None


def _of_group(game_map: "GameMap", name: str, units: np.ndarray) -> np.ndarray:
    """Which of the units, or deaths, have the group's owner and its type, raised or lowered."""
    group = game_map.groups[name]
    forms = {group.unit, game_map.units[group.unit].lowers_to, game_map.raised_forms.get(group.unit)}
    ids = [game_map.units[form].id for form in forms if form]
    return np.isin(units["unit_type"], ids) & (units["alliance"] == _ALLIANCES[group.owner])


def _shares_type(game_map: "GameMap", name: str) -> bool:
    vital = game_map.groups[name]
    groups = sum((group.unit, group.owner) == (vital.unit, vital.owner) for group in game_map.groups.values())
    return groups > 1 or any(vital.unit in game_map.makes(maker) for maker in game_map.types_of(vital.owner))


def _group_lost(game_map: "GameMap", name: str) -> Outcome:
    cause = f"the group '{name}' ({game_map.groups[name].unit}) was lost"
    return Outcome(result="Defeat", cause=cause[:MAX_TEXT])
