"""Finds the way around obstacles: a search on the grid of nodes, then straight lines."""

import math

import numpy as np

from sc2bot.engine.compiling import compiled
from sc2bot.engine.kernel.basics import FAR, clamp, length, outside_box
from sc2bot.engine.kernel.ground import node
from sc2bot.engine.kernel.walls import crosses_wall, is_by_wall
from sc2bot.engine.rules import BLOCKED, OPEN, Rules
from sc2bot.engine.state import MAX_FRONTIER, Game, Unit

# Routes: straight to the goal; by way of the waypoint; to the waypoint, which is as near as it can get.
DIRECT, DETOUR, DEAD_END = range(3)

_REPLAN_LOOPS = 32
_SAMPLE = 0.25
_ENDS = 0.5  # a line may begin or end beside an obstacle
_NODE_ERROR = 0.36  # no point is farther from a node
_UNSEEN, _START = 0, 5
_STEP_X = np.array([0, 1, -1, 0, 0, 0])
_STEP_Y = np.array([0, 0, 0, 1, -1, 0])


@compiled
def is_clear(game: Game, x: float, y: float, to_x: float, to_y: float) -> bool:
    distance = length(to_x - x, to_y - y)
    dx, dy = (to_x - x) / distance, (to_y - y) / distance
    along = _ENDS
    while along < distance - _ENDS:
        ground = game.clearance[node(y + dy * along), node(x + dx * along)]
        if ground == BLOCKED:
            return False
        along += 2 * _SAMPLE if ground == OPEN else _SAMPLE
    return True


@compiled
def is_walled_off(rules: Rules, unit: Unit, x: float, y: float) -> bool:
    """Whether a wall keeps the unit from its goal on the straight way from (x, y).

    The grid cannot tell, since a line may end beside an obstacle: the goal may be just behind the wall.
    """
    if not rules.has_walls:
        return False
    dx, dy = unit.goal_x - x, unit.goal_y - y
    dx -= clamp(dx, -unit.goal_half_width, unit.goal_half_width)
    dy -= clamp(dy, -unit.goal_half_height, unit.goal_half_height)
    if length(dx, dy) <= unit.goal_reach:
        return False
    share = 1 - unit.goal_reach / length(dx, dy)
    end_x, end_y = x + dx * share, y + dy * share
    return (unit.goal_reach > 0 and is_by_wall(rules, end_x, end_y)) or crosses_wall(
        rules, x, y, end_x, end_y
    )


@compiled
def search(game: Game, rules: Rules, unit: Unit) -> tuple[int, int, bool]:
    """The column and row of the reachable node nearest the goal, and whether it is at the goal.

    This is A* with the city-block distance. A step either keeps its estimate or raises it by a fixed
    amount, so a double-ended queue does the work of a heap.
    """
    left, right = math.ceil(2 * rules.x0 + 0.5), math.floor(2 * rules.x1 - 0.5)
    bottom, top = math.ceil(2 * rules.y0 + 0.5), math.floor(2 * rules.y1 - 0.5)
    for row in range(bottom, top + 1):
        span = game.came_from[row, left : right + 1]
        for column in range(len(span)):
            span[column] = _UNSEEN
    best_column, best_row, nearest = node(unit.x), node(unit.y), FAR
    for row in range(node(unit.y - 0.5), node(unit.y + 0.5) + 1):
        for column in range(node(unit.x - 0.5), node(unit.x + 0.5) + 1):
            distance = length(column / 2 - unit.x, row / 2 - unit.y)
            inside = left <= column <= right and bottom <= row <= top
            if inside and distance < nearest and game.clearance[row, column] != BLOCKED:
                best_column, best_row, nearest = column, row, distance
    if nearest == FAR:
        game.came_from[best_row, best_column] = _START
        return best_column, best_row, False

    goal_column, goal_row = node(unit.goal_x), node(unit.goal_y)
    game.frontier[0] = _START << 16 | best_row << 8 | best_column
    head, tail, nearest = 0, 1, FAR
    while head < tail:
        packed = game.frontier[head & (MAX_FRONTIER - 1)]
        row, column = packed >> 8 & 255, packed & 255
        head += 1
        if game.came_from[row, column] != _UNSEEN:
            continue
        game.came_from[row, column] = packed >> 16
        dx, dy = column / 2 - unit.goal_x, row / 2 - unit.goal_y
        distance = outside_box(dx, dy, unit.goal_half_width, unit.goal_half_height)
        if distance <= unit.goal_reach + _NODE_ERROR and not is_walled_off(rules, unit, column / 2, row / 2):
            return column, row, True
        if distance < nearest:
            best_column, best_row, nearest = column, row, distance
        across, up = goal_column - column, goal_row - row
        # The last step queued is tried first: the one along the axis with farther to go.
        flip = 2 if abs(across) > abs(up) else 0
        for turn in range(4):
            step = 1 + (turn ^ flip)
            x, y = column + _STEP_X[step], row + _STEP_Y[step]
            inside = left <= x <= right and bottom <= y <= top and tail - head < MAX_FRONTIER
            if inside and game.came_from[y, x] == _UNSEEN and game.clearance[y, x] != BLOCKED:
                if _STEP_X[step] * across + _STEP_Y[step] * up > 0:
                    head -= 1
                    place = head
                else:
                    place = tail
                    tail += 1
                game.frontier[place & (MAX_FRONTIER - 1)] = step << 16 | y << 8 | x
    is_near = nearest <= unit.goal_reach + 2 * _NODE_ERROR
    return best_column, best_row, is_near and not is_walled_off(rules, unit, best_column / 2, best_row / 2)


@compiled
def plan_route(game: Game, rules: Rules, unit: Unit, goal_x: float, goal_y: float) -> None:
    """(goal_x, goal_y) is the nearest point at which the unit would have arrived."""
    unit.replan_at = game.loop + _REPLAN_LOOPS
    had_waypoint, closest = unit.route != DIRECT, unit.closest
    if had_waypoint:
        unit.route, unit.closest = DIRECT, FAR
    is_open = not is_walled_off(rules, unit, unit.x, unit.y)
    if is_open and is_clear(game, unit.x, unit.y, goal_x, goal_y):
        return
    column, row, reaches = search(game, rules, unit)
    is_last = True
    while game.came_from[row, column] != _START and not is_clear(game, unit.x, unit.y, column / 2, row / 2):
        step = game.came_from[row, column]
        column, row, is_last = column - _STEP_X[step], row - _STEP_Y[step], False
    if is_open and is_last and reaches and length(column / 2 - unit.x, row / 2 - unit.y) < _NODE_ERROR:
        return
    unit.route = DEAD_END if is_last and not reaches else DETOUR
    # Only a new waypoint counts as progress, or a unit that is stuck would never give up.
    is_same = had_waypoint and column / 2 == unit.waypoint_x and row / 2 == unit.waypoint_y
    unit.waypoint_x, unit.waypoint_y, unit.closest = column / 2, row / 2, closest if is_same else FAR
