"""What Python calls. `rules` and `projection` are arrays of one record."""

from typing import Annotated

import numpy as np

from sc2bot.engine.abilities import ERROR, NOT_SUPPORTED
from sc2bot.engine.compiling import compiled, entry
from sc2bot.engine.kernel import units
from sc2bot.engine.kernel.basics import find
from sc2bot.engine.kernel.calls import make_call, observe_game
from sc2bot.engine.kernel.commands import issue
from sc2bot.engine.kernel.drawing import draw_game, fill
from sc2bot.engine.kernel.ground import redraw_ground
from sc2bot.engine.kernel.loop import run_loop
from sc2bot.engine.kernel.placing import AT_START, place_groups
from sc2bot.engine.kernel.selection import choose
from sc2bot.engine.kernel.vision import reset_vision, update_vision
from sc2bot.engine.rules import BEACON, NONE, RULES, Rules
from sc2bot.engine.state import GAME, MAX_GROUPS, MAX_TYPES, MAX_UNITS, PLAYING, PROJECTION, Game
from sc2bot.interface import CALL

Batch = Annotated[np.ndarray, GAME, 1]
OneRules = Annotated[np.ndarray, RULES, 1]
OneProjection = Annotated[np.ndarray, PROJECTION, 1]
Integers = Annotated[np.ndarray, np.int64, 1]


@compiled
def clear_state(game: Game, rules: Rules, is_seeded: bool) -> None:
    """Tags go on counting from episode to episode, unless the game starts anew from a seed."""
    for slot in range(MAX_UNITS):
        tag = game.units[slot].tag
        if tag:
            game.units[slot] = game.blank[0]
            game.units[slot].tag = 0 if is_seeded else tag
    for kind in range(MAX_TYPES):
        game.made[kind] = game.killed[kind] = game.lost[kind] = 0
    for group in range(MAX_GROUPS):
        game.waves[group] = 0
    game.loop = game.accrued = game.score = game.outcome = game.top = game.enemies = game.last_idle_worker = 0
    for roster in range(len(game.roster_sizes)):
        game.roster_sizes[roster] = 0
    game.viewpoints = 0
    game.timed_out = game.has_deaths = game.has_losses = False
    game.queued_count = game.missile_count = game.event_count = 0
    game.collected_minerals = game.collected_gas = game.spent_minerals = game.spent_gas = 0
    game.mineral_rate = game.gas_rate = game.minerals_at_last_rate = game.gas_at_last_rate = 0
    game.idle_worker_loops = game.idle_production_loops = 0
    game.food_used = game.food_cap = game.damage_dealt = game.damage_taken = game.life_repaired = 0.0
    game.shield_damage_dealt = game.shield_damage_taken = 0.0
    game.minerals, game.gas = rules.minerals, rules.gas
    game.camera_x, game.camera_y = rules.camera_x, rules.camera_y


@entry
def reset(batch: Batch, rules: OneRules, games: Integers, seeds: Integers) -> None:
    """A negative seed lets the random stream go on."""
    for index in range(len(games)):
        game = batch[games[index]]
        if seeds[index] >= 0:
            game.random = seeds[index]
        clear_state(game, rules[0], seeds[index] >= 0)
        redraw_ground(game, rules[0])
        reset_vision(game, rules[0])
        place_groups(game, rules[0], AT_START)
        if rules[0].fog:
            update_vision(game, rules[0])


@entry
def call(
    batch: Batch,
    rules: OneRules,
    projection: OneProjection,
    calls: Annotated[np.ndarray, CALL, 1],
    results: Annotated[np.ndarray, np.int32, 1],
) -> None:
    for index in range(len(batch)):
        results[index] = make_call(batch[index], rules[0], projection[0], calls[index])


@entry
def advance(batch: Batch, rules: OneRules, loops: int) -> None:
    for index in range(len(batch)):
        game = batch[index]
        if game.outcome == PLAYING:
            end = game.loop + loops if loops < rules[0].loops - game.loop else rules[0].loops
            while game.loop < end and game.outcome == PLAYING:
                run_loop(game, rules[0])
            game.loop = end


@entry
def observe(
    batch: Batch,
    rules: OneRules,
    available: Annotated[np.ndarray, np.bool_, 2],
    player: Annotated[np.ndarray, np.int32, 2],
) -> None:
    for index in range(len(batch)):
        observe_game(batch[index], rules[0], available[index], player[index])


@entry
def draw(
    batch: Batch,
    rules: OneRules,
    projection: OneProjection,
    images: Annotated[np.ndarray, np.int16, 4],
    layers: Integers,
    minimap: bool,
) -> None:
    for index in range(len(batch)):
        fill(images[index].reshape(-1), 0)
        draw_game(batch[index], rules[0], projection[0], images[index], layers, minimap)


@entry
def command(
    batch: Batch,
    rules: OneRules,
    index: int,
    ability: int,
    tags: Integers,
    x: float,
    y: float,
    target_tag: int,
    queued: bool,
) -> int:
    game = batch[index]
    target = find(game, target_tag)
    if game.outcome != PLAYING:
        return NOT_SUPPORTED
    if target_tag and (target == NONE or not game.units[target].visible or game.units[target].role == BEACON):
        return ERROR
    game.chosen_count = 0
    for position in range(len(tags)):
        slot = find(game, tags[position])
        is_new = slot != NONE
        for earlier in range(game.chosen_count):
            is_new = is_new and game.chosen[earlier] != slot
        if is_new:
            choose(game, slot)
    return issue(game, rules[0], ability, x, y, target, queued)


@entry
def spawn(batch: Batch, rules: OneRules, index: int, kind: int, alliance: int, x: float, y: float) -> int:
    slot = units.spawn(batch[index], rules[0], kind, alliance, x, y, True)
    return 0 if slot == NONE else batch[index].units[slot].tag


@entry
def remove(batch: Batch, rules: OneRules, index: int, tag: int) -> None:
    slot = find(batch[index], tag)
    if slot != NONE:
        units.remove(batch[index], rules[0], batch[index].units[slot])
