"""Plays a fight's first wave by the real player's rule, which reacts to the engine's game.

Replayed commands may target an enemy that is already dead, or leave one that lives. If the commands follow a
rule, the rule can be played instead, and the outcome then depends on the engine's combat alone.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean, median_low
from typing import NamedTuple

from sc2bot.fidelity.fights import Deaths, Wave, deaths_among
from sc2bot.fidelity.reenactment import Event, Reenactment, seed_of
from sc2bot.interface import ENEMY, OWN
from sc2bot.sc2replay.abilities import Ability
from sc2bot.sc2replay.model import RealEpisode


class FocusFire(NamedTuple):
    """Every `period` loops from `start`, the whole army attacks the first of `targets` that lives."""

    start: int
    period: int
    targets: tuple[int, ...]  # the real tags of all the enemies


class Outcome(NamedTuple):
    won: bool
    lost: int  # own units
    first_loss: int | None  # the loop of the first own death
    last_kill: int | None  # the loop of the last kill, if the wave was won

    @classmethod
    def of(cls, wave: Wave, deaths: Deaths) -> "Outcome":
        own, won = deaths[OWN], wave.is_won(deaths)
        return cls(won, len(own), own[0] if own else None, deaths[ENEMY][-1] if won else None)


def read_rule(wave: Wave) -> FocusFire | None:
    """Return the rule if the whole army always attacked one enemy until it died, and otherwise None."""
    enemies = {unit.tag: unit for unit in wave.enemies}
    targets: list[int] = []
    for command, to_all in wave.commands:
        is_attack = command.ability in (Ability.ATTACK, Ability.SMART) and to_all and not command.queued
        if not is_attack or command.target is None or command.target not in enemies:
            return None
        if command.target not in targets[-1:]:
            if targets and enemies[targets[-1]].alive_at(command.loop):
                return None
            targets.append(command.target)
    loops = sorted({command.loop for command, _ in wave.commands})
    if len(loops) < 2:
        return None
    period = median_low(later - earlier for earlier, later in pairwise(loops))
    return FocusFire(loops[0], period, tuple(dict.fromkeys([*targets, *enemies])))


def play_rule(game: Reenactment, episode: RealEpisode, rule: FocusFire, seed: int) -> Deaths:
    """Play the rule once, until one side is dead or the map's time is up."""
    game.start(episode, seed, refills=False)
    army = game.units["tag"][game.slots(OWN)]
    events: list[Event] = []
    game.advance_to(rule.start)
    for target in rule.targets:
        while not game.over and game.slot_of(target) is not None:
            game.games.command(0, Ability.ATTACK, army, target=game.cast[target])
            game.advance_to(game.loop + rule.period)
        events += game.take_events()
    return deaths_among(events)


def compare_rules(
    game: Reenactment, episodes: Sequence[RealEpisode], waves: Sequence[Wave], total_runs: int
) -> dict[str, float | None] | None:
    """Return the mean outcomes of the first `waves` that follow a rule, or None if no wave does."""
    ruled = [
        (episode, wave, rule)
        for episode, wave in zip(episodes, waves, strict=True)
        if (rule := read_rule(wave))
    ]
    if not ruled:
        return None
    outcomes = {
        "real": [Outcome.of(wave, wave.real_deaths) for _, wave, _ in ruled],
        "engine": [
            Outcome.of(wave, play_rule(game, episode, rule, seed_of(episode, run)))
            for episode, wave, rule in ruled
            for run in range(math.ceil(total_runs / len(ruled)))
        ],
    }
    figures: dict[str, float | None] = {"waves": len(ruled)}
    for field in Outcome._fields:
        for source, each in outcomes.items():
            known = [value for outcome in each if (value := getattr(outcome, field)) is not None]
            figures[f"{source}_{field}"] = fmean(known) if known else None
    return figures
