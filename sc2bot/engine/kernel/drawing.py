"""Feature layers.

A unit is a disc whose width is a whole number of pixels, placed on whole pixels: its diameter rounded,
and at least 1. That gives the pixel counts seen in the real game.
"""

import math
from typing import Annotated

import numpy as np

from sc2bot.engine.compiling import compiled
from sc2bot.engine.kernel.basics import clamp, length
from sc2bot.engine.rules import BEACON, NONE, PICKUP, WORKER, Rules
from sc2bot.engine.state import GAS, IDLE, WORLD, Game, Projection, Unit
from sc2bot.interface import ENEMY, MINIMAP_LAYERS, OWN, SCREEN_LAYERS

LAYER_CODES = {name: code for code, name in enumerate(dict.fromkeys(SCREEN_LAYERS + MINIMAP_LAYERS))}

_OF_UNITS = (
    "player_id", "player_relative", "unit_type", "selected", "unit_hit_points", "unit_hit_points_ratio",
    "unit_density", "unit_density_aa", "buffs", "active", "build_progress",
    "unit_shields", "unit_shields_ratio",
)  # fmt: skip
(
    _PLAYER_ID, _RELATIVE, _TYPE, _SELECTED, _LIFE, _LIFE_RATIO,
    _DENSITY, _DENSITY_AA, _BUFFS, _ACTIVE, _PROGRESS, _SHIELDS, _SHIELDS_RATIO,
) = (LAYER_CODES[name] for name in _OF_UNITS)  # fmt: skip
_UNIT_LAYERS = sum(1 << LAYER_CODES[name] for name in _OF_UNITS)
_VISIBILITY, _PATHABLE, _BUILDABLE, _CAMERA = (
    LAYER_CODES[name] for name in ("visibility_map", "pathable", "buildable", "camera")
)
_CARRYING_MINERALS, _CARRYING_GAS = 271, 273
_DEPTHS = 4
_WHOLE_WORLD = 0.0, 0.0, float(WORLD), float(WORLD)
_ROUND_FROM = 4
_FIXED_BITS = 32
_FIXED_ONE = 1 << _FIXED_BITS
_SIZES, _ROWS = np.indices((32, 32))
_INSETS = np.ceil((_SIZES - 1) / 2 - np.sqrt(np.abs((_ROWS + 0.5) * (_SIZES - _ROWS - 0.5)))).astype(np.int8)

Pixels = Annotated[np.ndarray, np.int16, 1]
Image = Annotated[np.ndarray, np.int16, 2]
Images = Annotated[np.ndarray, np.int16, 3]
Codes = Annotated[np.ndarray, np.int64, 1]
Grid = Annotated[np.ndarray, np.uint8, 2]
Box = tuple[float, float, float, float]


@compiled
def frame(game: Game, projection: Projection, minimap: bool) -> tuple[float, float, float, float]:
    """The world's x and y at the image's top left corner, and the pixels a cell in x and in y."""
    if minimap:
        return (
            projection.minimap_left,
            projection.minimap_top,
            projection.minimap_scale_x,
            projection.minimap_scale_y,
        )
    scale = projection.screen_scale
    left, top = (
        game.camera_x - projection.screen_width / 2 / scale,
        game.camera_y + projection.screen_height / 2 / scale,
    )
    return left, top, scale, scale


@compiled
def sprite(
    game: Game, rules: Rules, projection: Projection, unit: Unit, minimap: bool
) -> tuple[int, int, int]:
    """The first column, the first row and the width of a unit's disc."""
    left, top, scale_x, scale_y = frame(game, projection, minimap)
    size = int(2 * rules.types[unit.kind].shown_radius * clamp(scale_x, 0, scale_y) + 0.5)
    size = size if size else 1
    column = math.floor((unit.x - left) * scale_x - size / 2 + 0.5)
    return column, math.floor((top - unit.y) * scale_y - size / 2 + 0.5), size


@compiled
def inset(size: int, row: int) -> int:
    """How many pixels a disc leaves empty at each end of a row."""
    if size < len(_INSETS):
        return _INSETS[size, row]
    return math.ceil((size - 1) / 2 - math.sqrt((row + 0.5) * (size - row - 0.5)))


@compiled
def depth(unit: Unit) -> int:
    """Higher is drawn later; NONE is not drawn."""
    if not unit.visible or unit.hidden:
        return NONE
    return 3 if unit.role == BEACON else 2 if unit.role <= WORKER else 1 if unit.role == PICKUP else 0


@compiled
def fill(pixels: Pixels, value: int) -> None:
    for index in range(len(pixels)):
        pixels[index] = value


@compiled
def unit_value(game: Game, rules: Rules, unit: Unit, layer: int) -> int:
    if layer == _RELATIVE:
        return unit.alliance
    if layer == _SELECTED:
        return 1 if unit.selected and game.loop else 0  # the real game shows none at loop 0
    if layer == _TYPE:
        return unit.unit_type
    if layer == _PLAYER_ID:
        return 1 if unit.alliance == OWN else 2 if unit.alliance == ENEMY else 16
    if layer == _LIFE:
        return math.ceil(unit.life)
    if layer == _LIFE_RATIO:
        return int(255 * unit.life / rules.types[unit.kind].life)
    if layer == _SHIELDS:
        return math.ceil(unit.shields)
    if layer == _SHIELDS_RATIO and unit.shields:
        return int(255 * unit.shields / np.float32(rules.types[unit.kind].shields))
    if layer == _BUFFS:
        return _CARRYING_GAS if unit.carrying == GAS else _CARRYING_MINERALS if unit.carrying else 0
    if layer == _ACTIVE:
        return 1 if unit.alliance == OWN and (unit.order != IDLE or unit.foe or unit.training) else 0
    if layer == _PROGRESS and not unit.finished:
        return 255 * unit.progress // rules.types[unit.kind].build_loops
    return 0


@compiled
def draw_grid(image: Image, grid: Grid, view: Box, area: Box) -> None:
    """Each pixel in `area` takes the cell under its centre. `view` is as `frame` gives it."""
    (left, top, scale_x, scale_y), (x0, y0, x1, y1), (height, width) = view, area, image.shape
    first = math.ceil(clamp((math.floor(x0) - left) * scale_x - 0.5, 0, width))
    end = math.ceil(clamp((math.ceil(x1) - left) * scale_x - 0.5, 0, width))
    start = clamp(left + (first + 0.5) / scale_x, 0, WORLD)
    origin, step, last = int(start * _FIXED_ONE), math.ceil(_FIXED_ONE / scale_x), NONE
    for row in range(height):
        cell_y = math.floor(top - (row + 0.5) / scale_y)
        if not y0 - 1 < cell_y < y1:
            continue
        pixels = image[row, first:end]
        if cell_y == last:
            above = image[row - 1, first:end]
            for column in range(len(pixels)):
                pixels[column] = above[column]
        elif scale_x == 1:
            cells = grid[cell_y, int(start) :][: len(pixels)]
            for column in range(len(cells)):
                pixels[column] = cells[column]
        else:
            for column in range(len(pixels)):
                pixels[column] = grid[cell_y, (origin + column * step) >> _FIXED_BITS & (WORLD - 1)]
        last = cell_y


@compiled
def add_coverage(image: Image, x: float, y: float, radius: float) -> None:
    """16 for a pixel wholly inside the disc, which is given in pixels."""
    height, width = image.shape
    most = clamp(math.pi * radius * radius, 0, 1)
    for row in range(int(clamp(y - radius - 1, 0, height)), int(clamp(y + radius + 2, 0, height))):
        for column in range(int(clamp(x - radius - 1, 0, width)), int(clamp(x + radius + 2, 0, width))):
            covered = clamp(radius + 0.5 - length(column + 0.5 - x, row + 0.5 - y), 0, most)
            image[row, column] = clamp(image[row, column] + 16 * covered + 0.5, 0, 255)


@compiled
def draw_unit(
    game: Game, rules: Rules, projection: Projection, unit: Unit, images: Images, layers: Codes, minimap: bool
) -> None:
    _, height, width = images.shape
    column, row, size = sprite(game, rules, projection, unit, minimap)
    if column > width or row > height or column + size < 0 or row + size < 0:
        return
    for index in range(len(layers)):
        layer = layers[index]
        if layer == _DENSITY_AA:
            left, top, scale, _ = frame(game, projection, minimap)
            radius = rules.types[unit.kind].shown_radius * scale
            add_coverage(images[index], (unit.x - left) * scale, (top - unit.y) * scale, radius)
        elif _UNIT_LAYERS >> layer & 1:
            value, image = unit_value(game, rules, unit, layer), images[index]
            if value or layer == _DENSITY:
                game.painted |= 1 << layer
            elif not game.painted >> layer & 1:
                continue
            first, last = row if row > 0 else 0, row + size if row + size < height else height
            if size < _ROUND_FROM and layer != _DENSITY and 0 <= column <= width - size:
                # Most units are squares of 1 to 3 pixels, which three writes a row cover with no loop.
                for y in range(first, last):
                    image[y, column] = image[y, column + (size >> 1)] = image[y, column + size - 1] = value
                continue
            for y in range(first, last):
                empty = inset(size, y - row)
                x, end = column + empty, column + size - empty
                x, end = x if x > 0 else 0, end if end < width else width
                # Rows are short, and a loop that is not vectorised starts faster.
                while x < end:
                    image[y, x] = value if layer != _DENSITY else image[y, x] + (image[y, x] < 15)
                    x += 1


@compiled
def draw_game(
    game: Game, rules: Rules, projection: Projection, images: Images, layers: Codes, minimap: bool
) -> None:
    """The images are blank to begin with."""
    view = left, top, scale_x, scale_y = frame(game, projection, minimap)
    _, height, width = images.shape
    playable, shown = (rules.x0, rules.y0, rules.x1, rules.y1), rules.minimap_area
    for index in range(len(layers)):
        layer, image = layers[index], images[index]
        if layer == _VISIBILITY:
            area = (shown[0], shown[1], shown[2], shown[3]) if minimap else playable
            draw_grid(image, game.visibility[:], view, area)
        elif layer in (_PATHABLE, _BUILDABLE):
            # As in the real game, only `pathable` shows structures, and neither shows the playable area.
            draw_grid(image, rules.terrain[:], view, _WHOLE_WORLD)
            if layer == _PATHABLE and game.obstacles:
                draw_grid(image, game.pathable[:], view, playable)
        elif layer == _CAMERA:
            x, y, scale, _ = frame(game, projection, False)
            first = int(clamp((x - left) * scale_x + 0.5, 0, width))
            end = int(clamp((x + projection.screen_width / scale - left) * scale_x + 0.5, 0, width))
            bottom = int(clamp((top - y + projection.screen_height / scale) * scale_y + 0.5, 0, height))
            for row in range(int(clamp((top - y) * scale_y + 0.5, 0, height)), bottom):
                fill(image[row, first:end], 1)
    game.painted = 0
    for level in range(_DEPTHS):
        for slot in range(game.top):
            if depth(game.units[slot]) == level:
                draw_unit(game, rules, projection, game.units[slot], images, layers, minimap)
