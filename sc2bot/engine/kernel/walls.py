"""The map's walls: whole cells that nobody walks or builds on. Shots and sight pass over them."""

from sc2bot.engine.compiling import compiled
from sc2bot.engine.kernel.basics import FAR, cell, clamp, length
from sc2bot.engine.rules import Rules
from sc2bot.engine.state import WORLD, Unit

# Every walker keeps a Marine's radius from a wall, so that any of them fits wherever a path leads.
WALL_GAP = 0.375
_SAMPLE = 0.25


@compiled
def has_wall(rules: Rules, x0: float, y0: float, x1: float, y1: float) -> bool:
    """Whether a wall lies in the rectangle, and does not just touch it."""
    for row in range(cell(y0), cell(y1) + 1):
        for column in range(cell(x0), cell(x1) + 1):
            if rules.walls[row, column] and column < x1 and row < y1:
                return True
    return False


@compiled
def is_by_wall(rules: Rules, x: float, y: float) -> bool:
    return rules.has_walls and has_wall(rules, x - WALL_GAP, y - WALL_GAP, x + WALL_GAP, y + WALL_GAP)


@compiled
def crosses_wall(rules: Rules, x: float, y: float, to_x: float, to_y: float) -> bool:
    """For a straight line from open ground. From inside a wall, every way is a way out."""
    if not rules.has_walls or rules.walls[cell(y), cell(x)]:
        return False
    steps = int(length(to_x - x, to_y - y) / _SAMPLE) + 1
    row, column = cell(y), cell(x)
    for step in range(1, steps + 1):
        last_row, last_column = row, column
        row, column = cell(y + (to_y - y) * step / steps), cell(x + (to_x - x) * step / steps)
        # Walls that touch at a corner leave no way between them.
        if rules.walls[row, column] or (rules.walls[last_row, column] and rules.walls[row, last_column]):
            return True
    return False


@compiled
def nearest_open_point(rules: Rules, x: float, y: float) -> tuple[float, float]:
    best_x, best_y, nearest = x, y, FAR
    for reach in (1, WORLD):
        for row in range(cell(clamp(y - reach, rules.y0, y)), cell(clamp(y + reach, y, rules.y1 - 0.5)) + 1):
            for column in range(
                cell(clamp(x - reach, rules.x0, x)), cell(clamp(x + reach, x, rules.x1 - 0.5)) + 1
            ):
                open_x = clamp(x, column + WALL_GAP, column + 1 - WALL_GAP)
                open_y = clamp(y, row + WALL_GAP, row + 1 - WALL_GAP)
                if not rules.walls[row, column] and length(open_x - x, open_y - y) < nearest:
                    best_x, best_y, nearest = open_x, open_y, length(open_x - x, open_y - y)
        if nearest < FAR:
            break
    return best_x, best_y


@compiled
def keep_off_walls(rules: Rules, unit: Unit) -> float:
    """Move a walker clear of the walls. Gives how deep it was in the worst: FAR if its centre was in one."""
    if rules.walls[cell(unit.y), cell(unit.x)]:
        unit.x, unit.y = nearest_open_point(rules, unit.x, unit.y)
        return FAR
    deepest = 0.0
    # Sides before corners, or the seams of a straight wall would turn a unit aside.
    for corners in (False, True):
        for row in range(cell(unit.y - WALL_GAP), cell(unit.y + WALL_GAP) + 1):
            for column in range(cell(unit.x - WALL_GAP), cell(unit.x + WALL_GAP) + 1):
                if rules.walls[row, column] and corners == (row != cell(unit.y) and column != cell(unit.x)):
                    dx, dy = unit.x - clamp(unit.x, column, column + 1), unit.y - clamp(unit.y, row, row + 1)
                    distance = length(dx, dy)
                    if distance == 0:
                        unit.x, unit.y = nearest_open_point(rules, unit.x, unit.y)
                        return FAR
                    if distance < WALL_GAP:
                        unit.x += dx * (WALL_GAP / distance - 1)
                        unit.y += dy * (WALL_GAP / distance - 1)
                        deepest = clamp(WALL_GAP - distance, deepest, FAR)
    return deepest
