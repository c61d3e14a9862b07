"""The colours and shapes of the field. The page and the videos both draw from this one table."""

import math
import re
from typing import NamedTuple

import numpy as np

from sc2bot.interface import ENEMY, NEUTRAL, OWN

Bounds = tuple[float, float, float, float]  # x0, y0, x1, y1
Outline = list[tuple[float, float]]

COLOURS = {
    "backdrop": "#0b0f15",
    "ground": "#1a222d",
    "grid": "#222c39",
    "edge": "#3c4a5c",
    "cliff": "#566377",
    "text": "#e8edf4",
    "ink": "#090c11",
    "selection": "#5dfc8d",
    "click": "#ffffff",
    "explored": "#ff7ad9",
    "camera": "#c9d4e3",
    "healthy": "#4ade80",
    "hurt": "#facc15",
    "dying": "#f8574f",
    "progress": "#7dd3fc",
    "shields": "#a78bfa",
    "training": "#fb923c",
    "mineral": "#52dcf5",
    "gas": "#58e07c",
    "own_shot": "#ffe9a3",
    "enemy_shot": "#b6f24a",
}

# The team colours that replace "dark", "wall", "body" and "light" in a shape.
TEAMS = {
    OWN: {"dark": "#193769", "wall": "#2f66b8", "body": "#3f8cff", "light": "#d3e6ff"},
    NEUTRAL: {"dark": "#454c56", "wall": "#707986", "body": "#9aa4b1", "light": "#e2e7ee"},
    ENEMY: {"dark": "#7a1c21", "wall": "#b83636", "body": "#f24c48", "light": "#ffd0c2"},
}

FLAT, STRUCTURE, MOBILE = range(3)  # the order of drawing. Only mobile units are rotated

DEATH_LOOPS = 24  # how long a death's mark stays
MARGIN = 1.0  # around the playable area
LARGE_RADIUS = 1.0  # a larger structure lies under the heat map, with only its outline on top

# Red, green, blue and opacity over ground that is unexplored, explored, and in sight.
FOG = [(4, 6, 9, 235), (4, 6, 9, 85), (90, 120, 160, 36)]

# From the lowest value to the highest. Even the lowest shows, so that bare ground means "cannot click here".
_HEAT_STOPS = [
    (58, 34, 122, 120),
    (98, 36, 140, 150),
    (154, 48, 134, 170),
    (208, 88, 92, 185),
    (240, 150, 52, 200),
    (250, 212, 96, 215),
]
_HOTTEST = (255, 250, 205, 240)


def _heat_colours(warmth: np.ndarray) -> np.ndarray:
    stops = np.linspace(0, 1, len(_HEAT_STOPS))
    colours = np.stack([np.interp(warmth, stops, channel) for channel in np.transpose(_HEAT_STOPS)], axis=1)
    colours[-1] = _HOTTEST
    return colours.astype(np.uint8)


# Each level's place on the colour ramp. Most Q values are close to the best; most probabilities are near 0.
_WARMTH = {"q": np.linspace(0, 1, 256) ** 2.5, "policy": np.linspace(0, 1, 256) ** 0.6}
HEAT = {kind: _heat_colours(warmth) for kind, warmth in _WARMTH.items()}  # uint8 [256, 4]
# Release 0.2's policies value a few single pixels, which are too small to fill. Each gets a square frame.
MARKS = {kind: _heat_colours(0.42 + 0.58 * warmth)[:, :3] for kind, warmth in _WARMTH.items()}
MARK_SIZES = {kind: 0.08 + 0.32 * warmth for kind, warmth in _WARMTH.items()}  # half a side


class Look(NamedTuple):
    """Polygons in units of the radius, facing right, each with its colour."""

    name: str
    shapes: list[tuple[str, Outline]]
    layer: int = MOBILE
    captioned: bool = False
    has_health: bool = True
    collected: bool = False  # a unit picks it up by walking to it
    outlined: bool = True  # when large, outline it over the heat map; resources show through anyway


def _disc(radius: float, x: float = 0, y: float = 0, squash: float = 1, corners: int = 24) -> Outline:
    angles = (math.tau * corner / corners for corner in range(corners))
    return [(round(x + radius * math.cos(a), 3), round(y + squash * radius * math.sin(a), 3)) for a in angles]


def _box(x0: float, y0: float, x1: float, y1: float, cut: float = 0) -> Outline:
    bottom = [(x0, y0 + cut), (x0 + cut, y0), (x1 - cut, y0), (x1, y0 + cut)]
    return [*bottom, (x1, y1 - cut), (x1 - cut, y1), (x0 + cut, y1), (x0, y1 - cut)]


def _plate(half: float, cut: float) -> Outline:
    return _box(-half, -half, half, half, cut)


def _mirrored(half: Outline) -> Outline:
    return half + [(x, -y) for x, y in reversed(half)]


def _crystal(x: float, y: float, width: float, height: float) -> list[tuple[str, Outline]]:
    top, bottom = (x, y + height), (x, y - height)
    return [
        ("#1f9fc9", [top, (x + width, y), bottom, (x - width, y)]),
        ("#8ceeff", [top, bottom, (x - width, y)]),
    ]


def _building(name: str, half: float, cut: float, *details: tuple[str, Outline]) -> Look:
    shapes = [("wall", _plate(half, cut)), ("dark", _plate(half - 0.07, cut * 0.88)), *details]
    return Look(name, shapes, STRUCTURE, captioned=True)


def _mobile(name: str, body: Outline, *details: tuple[str, Outline]) -> Look:
    # The dark rim tells units apart in a crowd.
    rim = [(round(1.14 * x, 3), round(1.14 * y, 3)) for x, y in body]
    return Look(name, [(COLOURS["ink"], rim), ("body", body), *details])


def _resource(name: str, shapes: list[tuple[str, Outline]]) -> Look:
    return Look(name, shapes, STRUCTURE, has_health=False, outlined=False)


def _pickup(name: str, shapes: list[tuple[str, Outline]]) -> Look:
    return Look(name, shapes, FLAT, has_health=False, collected=True)


_DEPOT = _building("Supply Depot", 0.76, 0.22)
_MINERALS = _resource(
    "Minerals",
    [*_crystal(-0.52, -0.03, 0.33, 0.4), *_crystal(0.52, -0.03, 0.33, 0.4), *_crystal(0, 0.03, 0.36, 0.52)],
)
_TOOLS = "#f5c451"
_PSI = "#8ceeff"
_DEEP_GAS = "#27794a"
_GEYSER = _resource(
    "Geyser",
    [("#46505b", _disc(0.95, corners=7)), (_DEEP_GAS, _disc(0.58)), (COLOURS["gas"], _disc(0.3))],
)
# The real game has a dozen types of field and several of geyser, all with these words in their names.
_RESOURCES = {"MineralField": _MINERALS, "Geyser": _GEYSER}

UNKNOWN = _mobile("", _disc(1), ("light", [(0.9, 0), (0.1, 0.4), (0.1, -0.4)]))
UNKNOWN_STRUCTURE = _building("", 0.8, 0.2)
# By the game's unit type ids: the engine and the game do not always share a type's name.
LOOKS = {
    48: _mobile("Marine", _disc(0.95), ("light", _box(0.3, -0.6, 1.5, -0.28)), ("light", _disc(0.4, 0.12))),
    45: _mobile(
        "SCV",
        _plate(0.82, 0.25),
        (_TOOLS, _box(0.6, 0.32, 1.35, 0.72)),
        (_TOOLS, _box(0.6, -0.72, 1.35, -0.32)),
        (_TOOLS, _plate(0.33, 0.08)),
    ),
    105: _mobile(
        "Zergling",
        _mirrored([(1.45, 0), (0.3, 0.65), (-0.95, 1.1), (-0.5, 0.3), (-1.2, 0)]),
        ("light", _disc(0.28, 0.45)),
    ),
    9: _mobile("Baneling", _disc(1), (COLOURS["enemy_shot"], _disc(0.66, -0.18))),
    110: _mobile(
        "Roach",
        _disc(1.12, squash=0.9),
        ("light", [(0.6, 0.75), (1.6, 0.3), (0.95, 0.25)]),
        ("light", [(0.6, -0.75), (1.6, -0.3), (0.95, -0.25)]),
        ("dark", _disc(0.7, -0.2, squash=0.8, corners=6)),
    ),
    73: _mobile(
        "Zealot",
        _mirrored([(0.8, 0.3), (0.35, 1), (-0.5, 0.85), (-0.9, 0.25)]),
        (_PSI, [(0.4, 0.9), (1.7, 0.55), (0.5, 0.5)]),
        (_PSI, [(0.4, -0.9), (1.7, -0.55), (0.5, -0.5)]),
        (_TOOLS, _disc(0.36)),
    ),
    74: _mobile(
        "Stalker",
        _mirrored([(0.65, 0), (0.95, 0.9), (0, 0.55), (-0.95, 0.9), (-0.65, 0)]),
        (_TOOLS, [(0.95, 0), (-0.1, 0.4), (-0.5, 0), (-0.1, -0.4)]),
        (_PSI, _disc(0.2)),
    ),
    51: _mobile(
        "Marauder",
        _box(-0.7, -0.95, 0.6, 0.95, 0.35),
        ("light", _box(0.2, 0.45, 1.35, 0.88)),
        ("light", _box(0.2, -0.88, 1.35, -0.45)),
        ("dark", _disc(0.38)),
    ),
    107: _mobile(
        "Hydralisk",
        _mirrored([(1, 0.2), (0.75, 0.75), (0.2, 1), (-0.15, 0.75), (-0.2, 0.3), (-1.4, 0.08)]),
        ("#d8b4fe", _disc(0.36, 0.38, squash=1.9)),
    ),
    98: Look(
        "Spine Crawler",
        [
            ("wall", [_disc(0.55 if tip % 2 else 1.1, corners=12)[tip] for tip in range(12)]),
            ("dark", _disc(0.5)),
            ("light", [(0, 0.75), (0.22, -0.15), (-0.22, -0.15)]),
        ],
        STRUCTURE,
    ),
    18: _building("Command Center", 0.89, 0.5, ("wall", _disc(0.6)), ("dark", _disc(0.55))),
    19: _DEPOT,
    47: _DEPOT._replace(name="Lowered Depot", layer=FLAT),
    20: _building("Refinery", 0.86, 0.4, (_DEEP_GAS, _disc(0.62))),
    21: _building("Barracks", 0.8, 0.2, ("wall", _box(-0.3, -0.75, 0.3, -0.45))),
    341: _MINERALS,
    483: _MINERALS,
    342: _GEYSER,
    1680: _pickup(
        "Mineral shard", [(COLOURS["ink"], _disc(0.78, squash=1.53, corners=4)), *_crystal(0, 0, 0.62, 0.95)]
    ),
    # The inner disc is the ground that scores.
    317: _pickup(
        "Beacon",
        [
            ("#3ddc84", _disc(1, corners=48)),
            ("#17402f", _disc(0.92, corners=48)),
            ("#279c60", _disc(0.667, corners=48)),
        ],
    )._replace(captioned=True),
}


def look_of(unit_type: int, is_structure: bool, name: str) -> Look:
    """A type that is not in LOOKS gets a plain shape, labelled with the type's name."""
    resource = next((look for word, look in _RESOURCES.items() if word in name), None)
    plain = UNKNOWN_STRUCTURE if is_structure else UNKNOWN
    return LOOKS.get(unit_type) or resource or plain._replace(name=re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
