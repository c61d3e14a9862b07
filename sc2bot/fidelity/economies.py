"""Plays the commands of CollectMineralsAndGas and BuildMarines again, with no correction.

Players buy as soon as they can. An engine that is one load of minerals behind would miss the purchase and
all that follows from it, so a refused command is retried for a while. The engine gets no free resources.
"""

from collections import deque
from dataclasses import dataclass, field
from itertools import islice

from sc2bot.engine import state
from sc2bot.fidelity.reenactment import Event, Reenactment
from sc2bot.sc2replay.abilities import TRAINS
from sc2bot.sc2replay.model import STRUCTURES, RealCommand, RealEpisode, Unit

PATIENCE = 160  # loops


@dataclass
class Economy:
    """How a run went in the engine."""

    score: int = 0
    bank: dict[int, int] = field(default_factory=dict)  # minerals, at the loops of the real totals
    mined: dict[int, tuple[int, int]] = field(default_factory=dict)  # minerals and gas, at the same loops
    born: dict[int, int] = field(default_factory=dict)  # the loop, by the real unit's tag
    refused: list[RealCommand] = field(default_factory=list)


def play_economy(
    game: Reenactment, episode: RealEpisode, seed: int, last_loop: int, patience: int = PATIENCE
) -> Economy:
    """Play one episode. A refused command is retried for `patience` loops, or until it is replaced."""
    game.start(episode, seed, refills=True)
    economy = Economy()
    awaited = [unit for unit in episode.units.values() if unit.born > 0]
    commands = deque(command for command in episode.commands if command.ability is not None)
    samples = deque(totals.loop for totals in episode.totals)
    waiting: list[RealCommand] = []
    while not game.over and (loop := game.loop) < last_loop:
        while commands and commands[0].loop <= loop:
            waiting.append(commands.popleft())
        waiting = _try_each(game, waiting, patience, economy.refused)
        stops = [last_loop, *islice(samples, 1), *(command.loop for command in islice(commands, 1))]
        game.advance_to(loop + 1 if waiting else min(stops))
        _match_new_units(game, awaited, economy)
        while samples and samples[0] <= game.loop:
            economy.bank[samples[0]] = int(game.now["minerals"])
            mined = int(game.now["collected_minerals"]), int(game.now["collected_gas"])
            economy.mined[samples.popleft()] = mined
    economy.refused += waiting
    economy.score = int(game.now["score"])
    return economy


def _try_each(
    game: Reenactment, commands: list[RealCommand], patience: int, refused: list[RealCommand]
) -> list[RealCommand]:
    """Issue each command, and return the refused commands that should be tried again."""
    again: list[RealCommand] = []
    for place, command in enumerate(commands):
        is_replaced = command.loop < game.loop and any(
            later.ability not in TRAINS and not later.queued and later.units == command.units
            for later in commands[place + 1 :]
        )
        if not is_replaced and game.issue(command):
            continue
        (refused if is_replaced or game.loop >= command.loop + patience else again).append(command)
    return again


def _match_new_units(game: Reenactment, awaited: list[Unit], economy: Economy) -> None:
    for each in game.take_events():
        if each.event == state.BORN and (unit := _counterpart(game, awaited, each)):
            awaited.remove(unit)
            game.cast[unit.tag] = each.tag
            economy.born[unit.tag] = each.loop


def _counterpart(game: Reenactment, awaited: list[Unit], birth: Event) -> Unit | None:
    """Find a newborn's real unit: a structure by its position, and a trained unit by order of birth."""
    kind, cell = game.kind_of(birth.unit_type), (int(birth.x), int(birth.y))
    alike = (unit for unit in awaited if unit.kind == kind and (kind not in STRUCTURES or unit.cell == cell))
    return next(alike, None)
