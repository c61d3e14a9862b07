"""Plays the commands of a fight again.

Start positions are rounded and weapons have a random delay, so no run follows the real one for long. A
wave therefore begins when the engine's last one is cleared, and gets the commands of the real wave of
the same number. Should it outlast them, they are given again from the first.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, groupby

import numpy as np

from sc2bot.engine import state
from sc2bot.fidelity.reenactment import Event, Reenactment
from sc2bot.interface import ENEMY, OWN
from sc2bot.sc2replay.model import AGENT, OPPONENT, RealCommand, RealEpisode, Unit

_LOOK_EVERY = 8  # loops between checks for a new wave, which appears out of range

Deaths = dict[int, list[int]]  # the sorted loops of the deaths, for OWN and for ENEMY


@dataclass(frozen=True)
class Wave:
    """One wave of a real episode."""

    start: int
    end: int
    army: list[Unit]
    enemies: list[Unit]
    commands: list[tuple[RealCommand, bool]]  # each command, and whether it went to the whole army

    def deaths(self, alliance: int) -> list[int]:
        units = self.army if alliance == OWN else self.enemies
        return sorted(unit.gone for unit in units if unit.killed and unit.gone is not None)

    @property
    def real_deaths(self) -> Deaths:
        return {side: self.deaths(side) for side in (OWN, ENEMY)}

    @property
    def aims_at_units(self) -> bool:
        return any(command.target is not None for command, _ in self.commands)

    def is_won(self, deaths: Deaths) -> bool:
        return 0 < len(self.enemies) <= len(deaths[ENEMY]) and len(deaths[OWN]) < len(self.army)


@dataclass
class Fight:
    """How one run went in the engine."""

    score: int = 0
    loops: int = 0
    first_wave_deaths: Deaths = field(default_factory=lambda: {OWN: [], ENEMY: []})


def waves_of(episode: RealEpisode) -> list[Wave]:
    enemies = (unit for unit in episode.units.values() if unit.owner == OPPONENT)
    batches = {born: list(batch) for born, batch in groupby(enemies, lambda unit: unit.born)} or {0: []}
    starts = [0, *list(batches)[1:]]
    waves = []
    for start, end, batch in zip(starts, [*starts[1:], episode.loops], batches.values(), strict=True):
        army = [unit for unit in episode.units.values() if unit.owner == AGENT and unit.alive_at(start)]
        commands = [
            (command, all(unit.tag in command.units for unit in army if unit.alive_at(command.loop)))
            for command in episode.commands
            if start <= command.loop < end
        ]
        waves.append(Wave(start, end, army, batch, commands))
    return waves


def play_fight(game: Reenactment, episode: RealEpisode, waves: Sequence[Wave], seed: int) -> Fight:
    game.start(episode, seed, refills=True)
    last_loop = _horizon(game, episode)
    fight, start = Fight(), 0
    for number in count():
        wave = waves[min(number, len(waves) - 1)]
        events = _play_wave(game, _schedule(wave, start), last_loop)
        births = [each for each in events if each.event == state.BORN]
        if number == 0:
            fight.first_wave_deaths = deaths_among(events)
        if game.over or game.loop >= last_loop:
            break
        start = births[0].loop
        cast_wave(game, waves[min(number + 1, len(waves) - 1)], births)
    fight.score, fight.loops = int(game.now["score"]), game.loop
    return fight


def cast_wave(game: Reenactment, wave: Wave, births: Sequence[Event]) -> None:
    """Moves the enemies that the engine has just made to where the real wave's stood.

    The real Marines' places go unrecorded, so they keep the engine's, on the side away from the enemy.
    """
    born: dict[int, list[int]] = {OWN: [], ENEMY: []}
    for each in births:
        if each.alliance in born and (slot := game.games.slot(0, each.tag)) is not None:
            born[each.alliance].append(slot)
    game.move_to_cells(wave.enemies, born[ENEMY])
    if born[OWN] and born[ENEMY]:
        game.pair(wave.army, born[OWN])
        x, middle = game.units["x"], np.mean(game.games.map.bounds[::2])
        if (x[born[OWN]].mean() < middle) == (x[born[ENEMY]].mean() < middle):
            x[born[OWN]] = 2 * middle - x[born[OWN]]


def _schedule(wave: Wave, start: int) -> Iterator[tuple[int, RealCommand, bool]]:
    for begin in count(start, max(wave.end - wave.start, 1)) if wave.commands else [start]:
        for command, to_all in wave.commands:
            yield begin + command.loop - wave.start, command, to_all


def _play_wave(
    game: Reenactment, schedule: Iterator[tuple[int, RealCommand, bool]], last_loop: int
) -> list[Event]:
    """Play the commands until the next wave appears or the episode ends."""
    events: list[Event] = []
    due = next(schedule, None)
    while not game.over and game.loop < last_loop:
        while due and due[0] <= game.loop:
            _, command, to_all = due
            game.issue(command, game.units["tag"][game.slots(OWN)].tolist() if to_all else None)
            due = next(schedule, None)
        next_look = (game.loop // _LOOK_EVERY + 1) * _LOOK_EVERY
        game.advance_to(int(min(due[0] if due else math.inf, next_look, last_loop)))
        news = game.take_events()
        events += news
        if any(each.event == state.BORN for each in news):
            break
    return events


def deaths_among(events: Sequence[Event]) -> Deaths:
    dead = [each for each in events if each.event == state.DIED and each.killed]
    return {side: [each.loop for each in dead if each.alliance == side] for side in (OWN, ENEMY)}


def play_first_wave(game: Reenactment, episode: RealEpisode, wave: Wave, seed: int) -> Deaths:
    """One run of the recorded commands, for as long as `play_fight` would give it."""
    game.start(episode, seed, refills=True)
    return deaths_among(_play_wave(game, _schedule(wave, 0), _horizon(game, episode)))


def _horizon(game: Reenactment, episode: RealEpisode) -> int:
    """The real episode's length, or the map's limit where the real one was cut short by a defeat."""
    survived = any(unit.owner == AGENT and unit.gone is None for unit in episode.units.values())
    return episode.loops if survived else game.games.map.loops
