"""Selecting units: clicks, boxes, the panel, control groups, idle workers and the army."""

from sc2bot.engine.abilities import ERROR, SUCCESS
from sc2bot.engine.compiling import compiled
from sc2bot.engine.kernel.basics import FAR, outside_box, random
from sc2bot.engine.kernel.drawing import frame, sprite
from sc2bot.engine.rules import BEACON, FIGHTER, NONE, PICKUP, WORKER, Rules
from sc2bot.engine.state import IDLE, Game, Projection, Unit
from sc2bot.interface import OWN

# The modes of each function, as pysc2 numbers them.
_SELECT, _TOGGLE, _ALL_OF_TYPE, _ADD_ALL_OF_TYPE = range(4)
_KEEP_ONE, _DROP_ONE, _KEEP_TYPE, _DROP_TYPE = range(4)
_RECALL, _SET, _APPEND, _SET_AND_STEAL, _APPEND_AND_STEAL = range(5)
_ONE, _ADD_ONE, _ALL, _ADD_ALL = range(4)
_CONTROL_GROUPS = 10


@compiled
def is_own(unit: Unit) -> bool:
    return unit.alive and unit.alliance == OWN


@compiled
def is_idle_worker(unit: Unit) -> bool:
    return is_own(unit) and unit.role == WORKER and unit.order == IDLE


@compiled
def choose(game: Game, slot: int) -> None:
    game.chosen[game.chosen_count] = slot
    game.chosen_count += 1


@compiled
def select_chosen(game: Game, adds: bool) -> int:
    """With nothing chosen the selection stays. Another player's unit is only ever selected alone."""
    if not game.chosen_count:
        return ERROR
    for slot in range(game.top):
        unit = game.units[slot]
        unit.selected = unit.selected and adds and unit.alliance == OWN
    for index in range(game.chosen_count):
        game.units[game.chosen[index]].selected = True
    return SUCCESS


@compiled
def is_in_box(
    game: Game, rules: Rules, projection: Projection, unit: Unit, x0: int, y0: int, x1: int, y1: int
) -> bool:
    if not is_own(unit) or unit.hidden:
        return False
    column, row, size = sprite(game, rules, projection, unit, False)
    return column <= x1 and x0 < column + size and row <= y1 and y0 < row + size


@compiled
def clicked_unit(game: Game, rules: Rules, projection: Projection, column: int, row: int) -> int:
    """The slot of the unit that a click on this pixel hits, or NONE.

    As in the real game, the pixel's square has to touch the unit's disc, whatever is drawn there.
    Of several, the one centred nearest wins. A beacon is hit only where there is nothing else.
    """
    left, top, scale, _ = frame(game, projection, False)
    x, y, half = left + (column + 0.5) / scale, top - (row + 0.5) / scale, 0.5 / scale
    by_luck = game.click_luck > 0 and random(game) < game.click_luck
    best, lowest = NONE, FAR
    for slot in range(game.top):
        unit = game.units[slot]
        dx, dy = abs(unit.x - x), abs(unit.y - y)
        inset = game.pickup_inset if unit.role == PICKUP else game.click_inset
        radius = rules.types[unit.kind].shown_radius - inset
        if (
            unit.visible
            and not unit.hidden
            and dx <= radius + half
            and outside_box(dx, dy, half, half) <= radius
        ):
            cost = FAR / 2 if unit.role == BEACON else random(game) if by_luck else dx if dx > dy else dy
            if cost < lowest:
                best, lowest = slot, cost
    return best


@compiled
def select_point(game: Game, rules: Rules, projection: Projection, mode: int, x: int, y: int) -> int:
    slot = clicked_unit(game, rules, projection, x, y)
    if slot == NONE:
        return SUCCESS
    clicked = game.units[slot]
    if mode == _TOGGLE and clicked.selected:
        clicked.selected = False
        return SUCCESS
    if mode >= _ALL_OF_TYPE and clicked.alliance == OWN:
        right, bottom = projection.screen_width - 1, projection.screen_height - 1
        for slot in range(game.top):
            unit = game.units[slot]
            if unit.kind == clicked.kind and is_in_box(game, rules, projection, unit, 0, 0, right, bottom):
                choose(game, slot)
    else:
        choose(game, slot)
    return select_chosen(game, clicked.alliance == OWN and (mode in (_TOGGLE, _ADD_ALL_OF_TYPE)))


@compiled
def select_rect(
    game: Game, rules: Rules, projection: Projection, adds: bool, x0: int, y0: int, x1: int, y1: int
) -> int:
    """The agent's walkers in the box, or failing those its structures."""
    x0, x1 = (x0, x1) if x0 < x1 else (x1, x0)
    y0, y1 = (y0, y1) if y0 < y1 else (y1, y0)
    for structures in range(2):
        for slot in range(game.top):
            unit = game.units[slot]
            if (unit.role > WORKER) == structures and is_in_box(
                game, rules, projection, unit, x0, y0, x1, y1
            ):
                choose(game, slot)
        if game.chosen_count:
            break
    select_chosen(game, adds)
    return SUCCESS


@compiled
def panel_slot(game: Game, rules: Rules, index: int) -> int:
    """The selected unit at `index` of the panel, which is in order of rank and then of slot."""
    for slot in range(game.top):
        if game.units[slot].selected:
            rank, before = rules.types[game.units[slot].kind].rank, 0
            for other in range(game.top):
                other_rank = rules.types[game.units[other].kind].rank
                is_before = other_rank < rank or (other_rank == rank and other < slot)
                before += game.units[other].selected and is_before
            if before == index:
                return slot
    return NONE


@compiled
def select_from_panel(game: Game, rules: Rules, mode: int, index: int) -> int:
    picked = panel_slot(game, rules, index) if 0 <= index < game.top else NONE
    if picked == NONE:
        return ERROR
    for slot in range(game.top):
        unit = game.units[slot]
        matches = unit.kind == game.units[picked].kind if mode >= _KEEP_TYPE else slot == picked
        unit.selected = unit.selected and matches == (mode in (_KEEP_ONE, _KEEP_TYPE))
    return SUCCESS


@compiled
def use_control_group(game: Game, mode: int, index: int) -> int:
    if not 0 <= index < _CONTROL_GROUPS:
        return ERROR
    bit = 1 << index
    for slot in range(game.top):
        unit = game.units[slot]
        if mode == _RECALL:
            if unit.groups & bit:
                choose(game, slot)
        elif unit.selected and unit.alliance == OWN:
            unit.groups = bit if mode >= _SET_AND_STEAL else unit.groups | bit
        elif mode in (_SET, _SET_AND_STEAL):
            unit.groups &= ~bit
    select_chosen(game, False)
    return SUCCESS


@compiled
def select_idle_workers(game: Game, mode: int) -> int:
    """One at a time, they come in turn."""
    for offset in range(1, game.top + 1):
        slot = (game.last_idle_worker + offset) % game.top
        if is_idle_worker(game.units[slot]):
            choose(game, slot)
            if mode < _ALL:
                game.last_idle_worker = slot
                break
    return select_chosen(game, mode in (_ADD_ONE, _ADD_ALL))


@compiled
def select_army(game: Game, adds: bool) -> int:
    for slot in range(game.top):
        if is_own(game.units[slot]) and game.units[slot].role == FIGHTER:
            choose(game, slot)
    return select_chosen(game, adds)
