"""pysc2's functions: which are available, and what a call does."""

from typing import Annotated, Any

import numpy as np

from sc2bot.engine import abilities as a
from sc2bot.engine.compiling import compiled
from sc2bot.engine.kernel.basics import clamp
from sc2bot.engine.kernel.commands import buttons_of, can_make, issue
from sc2bot.engine.kernel.drawing import frame
from sc2bot.engine.kernel.selection import (
    choose,
    clicked_unit,
    is_idle_worker,
    is_own,
    select_army,
    select_from_panel,
    select_idle_workers,
    select_point,
    select_rect,
    use_control_group,
)
from sc2bot.engine.kernel.units import cancel_training
from sc2bot.engine.rules import BEACON, FIGHTER, NONE, WORKER, Rules
from sc2bot.engine.state import MAX_SUPPLY, MAX_TYPES, PLAYING, Game, Projection
from sc2bot.interface import CALL, NUM_FUNCTIONS

Call = Annotated[Any, CALL]
Flags = Annotated[np.ndarray, np.bool_, 1]
Counters = Annotated[np.ndarray, np.int32, 1]

_MAX_COUNTER = 2**31 - 1  # a map of rich pick-ups can pass it


@compiled
def leader_of_selection(game: Game, rules: Rules) -> tuple[int, int]:
    """The slot of the first unit on the panel, or NONE, and how many are selected."""
    leader, count = NONE, 0
    for slot in range(game.top):
        unit = game.units[slot]
        if unit.selected:
            count += 1
            if leader == NONE or rules.types[unit.kind].rank < rules.types[game.units[leader].kind].rank:
                leader = slot
    return leader, count


@compiled
def listed_abilities(game: Game, rules: Rules, leader: int) -> int:
    """A bit for each ability on the leader's command card. The real game lists none at loop 0."""
    if leader == NONE or game.loop == 0:
        return 0
    listed = 0
    for slot in range(leader, game.top):
        unit = game.units[slot]
        if unit.selected and unit.kind == game.units[leader].kind:
            listed |= buttons_of(rules, unit)
    for kind in range(MAX_TYPES if listed >> a.NUM_COMMANDS else 0):
        button = 1 << (a.NUM_COMMANDS + kind)
        if listed & button and can_make(game, rules, kind) != a.SUCCESS:
            listed &= ~button
    return listed


@compiled
def observe_game(game: Game, rules: Rules, available: Flags, player: Counters) -> None:
    idle_workers = army = 0
    worker_food = 0.0
    for slot in range(game.top):
        unit = game.units[slot]
        if is_own(unit):
            stats = rules.types[unit.kind]
            idle_workers += is_idle_worker(unit)
            army += unit.role == FIGHTER
            if unit.role == WORKER:
                worker_food += stats.supply
    army_food = game.food_used - worker_food
    for slot in range(game.top if game.obstacles else 0):
        unit = game.units[slot]
        if unit.training and unit.progress and rules.types[unit.products[0]].role == WORKER:
            army_food -= rules.types[unit.products[0]].supply
    player[0], player[1], player[2] = 1, min(game.minerals, _MAX_COUNTER), min(game.gas, _MAX_COUNTER)
    player[3], player[4] = game.food_used, clamp(game.food_cap, 0, MAX_SUPPLY)
    player[5], player[6], player[7], player[8] = army_food, worker_food, idle_workers, army
    player[9] = player[10] = 0

    for function in range(len(available)):
        available[function] = False
    for function in range(a.CONTROL_GROUP + 1):
        available[function] = True
    leader, selected = leader_of_selection(game, rules)
    available[a.SELECT_UNIT] = selected > 1
    available[a.SELECT_IDLE] = idle_workers > 0
    available[a.SELECT_ARMY] = army > 0
    available[a.BUILD_QUEUE] = selected == 1 and game.units[leader].training > 0
    listed = listed_abilities(game, rules, leader)
    for button in range(a.NUM_COMMANDS + MAX_TYPES if listed >> a.NUM_COMMANDS else a.NUM_COMMANDS):
        if listed >> button & 1:
            ability = button if button < a.NUM_COMMANDS else rules.types[button - a.NUM_COMMANDS].made_with
            available[rules.screen_functions[ability]] = True
            available[rules.minimap_functions[ability]] = True
    available[a.REPAIR_AUTOCAST] = listed >> a.DO_REPAIR & 1


@compiled
def toggle_repair(game: Game) -> None:
    """On for all chosen workers, unless it is on for all of them already."""
    turn_on = False
    for index in range(game.chosen_count):
        unit = game.units[game.chosen[index]]
        turn_on = turn_on or (unit.role == WORKER and not unit.repairs_unasked)
    for index in range(game.chosen_count):
        game.units[game.chosen[index]].repairs_unasked = turn_on


@compiled
def make_call(game: Game, rules: Rules, projection: Projection, call: Call) -> int:
    function, mode = call.function, call.mode
    if function == a.NO_OP:
        return a.SUCCESS
    if not 0 <= function < NUM_FUNCTIONS or game.outcome != PLAYING:
        return a.NOT_SUPPORTED
    ability = a.DO_REPAIR if function == a.REPAIR_AUTOCAST else rules.ability_of_function[function]
    on_minimap = function == a.MOVE_CAMERA or (
        ability != NONE and function == rules.minimap_functions[ability]
    )
    right = (projection.minimap_width if on_minimap else projection.screen_width) - 1
    bottom = (projection.minimap_height if on_minimap else projection.screen_height) - 1
    column, row = int(clamp(call.x, 0, right)), int(clamp(call.y, 0, bottom))
    left, top, scale_x, scale_y = frame(game, projection, on_minimap)
    x, y = left + (column + 0.5) / scale_x, top - (row + 0.5) / scale_y
    leader, selected = leader_of_selection(game, rules)
    game.chosen_count = 0

    if function == a.MOVE_CAMERA:
        game.camera_x = clamp(x, rules.camera_x0, rules.camera_x1)
        game.camera_y = clamp(y, rules.camera_y0, rules.camera_y1)
        return a.SUCCESS
    if function == a.SELECT_POINT:
        return select_point(game, rules, projection, mode, column, row)
    if function == a.SELECT_RECT:
        other_column, other_row = int(clamp(call.x2, 0, right)), int(clamp(call.y2, 0, bottom))
        return select_rect(game, rules, projection, mode != 0, column, row, other_column, other_row)
    if function == a.CONTROL_GROUP:
        return use_control_group(game, mode, call.index)
    if function == a.SELECT_UNIT and selected > 1:
        return select_from_panel(game, rules, mode, call.index)
    if function == a.SELECT_IDLE:
        return select_idle_workers(game, mode)
    if function == a.SELECT_ARMY:
        return select_army(game, mode != 0)
    if function == a.BUILD_QUEUE and selected == 1:
        if not 0 <= call.index < game.units[leader].training:
            return a.ERROR
        cancel_training(game, rules, game.units[leader], call.index)
        return a.SUCCESS

    if ability == NONE or not listed_abilities(game, rules, leader) & rules.buttons[ability]:
        return a.NOT_SUPPORTED
    for slot in range(game.top):
        if game.units[slot].selected:
            choose(game, slot)
    if function == a.REPAIR_AUTOCAST:
        toggle_repair(game)
        return a.SUCCESS
    at_a_point = on_minimap or not a.TARGETS_UNITS[ability]
    target = NONE if at_a_point else clicked_unit(game, rules, projection, column, row)
    # A beacon cannot be targeted, so a click on it is a click on the ground under that pixel.
    if target != NONE and game.units[target].role == BEACON:
        target = NONE
    if target != NONE and selected == 1 and target == leader and game.units[leader].role <= WORKER:
        target = NONE
    return issue(game, rules, ability, x, y, target, mode != 0)
