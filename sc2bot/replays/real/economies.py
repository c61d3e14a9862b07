"""Plays the commands of CollectMineralsAndGas and BuildMarines again, with no correction.

A command that the engine's player cannot afford yet is lost, as is one for a unit that it lacks.
"""

from dataclasses import dataclass, field

from sc2bot.engine import state
from sc2bot.replays.real.model import STRUCTURES, Command, Episode, Unit
from sc2bot.replays.real.stage import Happening, Stage


@dataclass
class Economy:
    """How a run went in the engine."""

    score: int = 0
    bank: dict[int, int] = field(default_factory=dict)  # minerals, at the loops of the real totals
    mined: dict[int, tuple[int, int]] = field(default_factory=dict)  # minerals and gas, likewise
    born: dict[int, int] = field(default_factory=dict)  # the loop, by the real unit's tag
    refused: list[Command] = field(default_factory=list)


def play_economy(stage: Stage, episode: Episode, seed: int, last_loop: int) -> Economy:
    stage.start(episode, seed, refills=True)
    economy = Economy()
    awaited = [unit for unit in episode.units.values() if unit.born > 0]
    moments: list[tuple[int, Command | None]] = [(totals.loop, None) for totals in episode.totals]
    moments += [(command.loop, command) for command in episode.commands if command.ability is not None]
    for loop, command in sorted(moments, key=lambda moment: moment[0]):
        if loop > last_loop:
            break
        stage.advance_to(loop)
        _cast_newcomers(stage, awaited, economy)
        if command is None:
            economy.bank[loop] = int(stage.now["minerals"])
            economy.mined[loop] = int(stage.now["collected_minerals"]), int(stage.now["collected_gas"])
        elif not stage.issue(command):
            economy.refused.append(command)
    stage.advance_to(last_loop)
    _cast_newcomers(stage, awaited, economy)
    economy.score = int(stage.now["score"])
    return economy


def _cast_newcomers(stage: Stage, awaited: list[Unit], economy: Economy) -> None:
    for each in stage.take_events():
        if each.event == state.BORN and (unit := _counterpart(stage, awaited, each)):
            awaited.remove(unit)
            stage.cast[unit.tag] = each.tag
            economy.born[unit.tag] = each.loop


def _counterpart(stage: Stage, awaited: list[Unit], birth: Happening) -> Unit | None:
    """A structure is known by its place, and a trained unit by its turn."""
    kind, cell = stage.kind_of(birth.unit_type), (int(birth.x), int(birth.y))
    alike = (unit for unit in awaited if unit.kind == kind and (kind not in STRUCTURES or unit.cell == cell))
    return next(alike, None)
