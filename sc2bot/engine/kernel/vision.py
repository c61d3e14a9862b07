"""The fog of war."""

import math

from sc2bot.engine.compiling import compiled
from sc2bot.engine.kernel.basics import cell, clamp, roster
from sc2bot.engine.rules import MINERAL_FIELD, Rules
from sc2bot.engine.state import EXPLORED, IN_SIGHT, OWN_UNITS, UNEXPLORED, WORLD, Game
from sc2bot.interface import OWN


@compiled
def reset_vision(game: Game, rules: Rules) -> None:
    for row in range(WORLD):
        for column in range(WORLD):
            is_revealed = not rules.fog and (game.pathable[row, column] or rules.walls[row, column])
            game.visibility[row, column] = IN_SIGHT if is_revealed else UNEXPLORED


@compiled
def redraw_fog(game: Game, rules: Rules) -> None:
    """A unit sees a disc of cells around its own."""
    for row in range(cell(rules.y0), cell(rules.y1) + 1):
        span = game.visibility[row]
        for column in range(len(span)):
            span[column] = EXPLORED if span[column] else UNEXPLORED
    for slot in roster(game, OWN_UNITS):
        unit = game.units[slot]
        sight, x, y = rules.types[unit.kind].sight, cell(unit.x), cell(unit.y)
        bottom, top = clamp(y - int(sight), rules.y0, y), clamp(y + int(sight), y, rules.y1 - 0.5)
        for row in range(cell(bottom), cell(top) + 1):
            half = int(math.sqrt(sight * sight - (row - y) * (row - y)))
            left, right = clamp(x - half, rules.x0, x), clamp(x + half, x, rules.x1 - 0.5)
            span = game.visibility[row, cell(left) : cell(right) + 1]
            for column in range(len(span)):
                span[column] = IN_SIGHT


@compiled
def update_vision(game: Game, rules: Rules) -> None:
    """Structures and resources stay shown once found."""
    viewpoints = 1
    for slot in roster(game, OWN_UNITS):
        unit = game.units[slot]
        viewpoints = viewpoints * 1_000_003 + (unit.kind * WORLD + cell(unit.y)) * WORLD + cell(unit.x)
    if viewpoints != game.viewpoints:
        game.viewpoints = viewpoints
        redraw_fog(game, rules)
    for slot in range(game.top):
        unit = game.units[slot]
        if unit.alive and unit.alliance != OWN:
            needed = EXPLORED if unit.role >= MINERAL_FIELD else IN_SIGHT
            unit.visible = game.visibility[cell(unit.y), cell(unit.x)] >= needed
            unit.selected = unit.selected and unit.visible
