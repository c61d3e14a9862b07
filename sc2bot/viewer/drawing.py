"""Draws one moment of a game with Pillow, for videos, the live window and Gymnasium's rgb_array."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sc2bot.interface import CAMERA_WIDTH, OWN, PLAYER_COUNTERS, Snapshot
from sc2bot.recording.description import Point, clock_time
from sc2bot.recording.format import RecordedCall
from sc2bot.viewer import looks
from sc2bot.viewer.heat_maps import HeatMap
from sc2bot.viewer.looks import COLOURS, FOG, HEAT, MARGIN, MOBILE, TEAMS, Bounds, Look

WIDTH = 640

_OVERSAMPLING = 2  # Pillow does not smooth edges
_VALUE_NAMES = {"q": "Q value", "policy": "chance"}


def draw_snapshot(
    snapshot: Snapshot,
    width: int = WIDTH,
    *,
    bounds: Bounds | None = None,
    commands: Sequence[RecordedCall] = (),
    explored: bool = False,
    heat: HeatMap | None = None,
    title: str = "",
    ending: str = "",
) -> np.ndarray:
    """uint8 [height, width, 3]. `bounds` is the part of the world to show: by default, the playable area.

    `ending` takes the place of the action in the caption of an episode's last frame.
    """
    x0, y0, x1, y1 = snapshot.playable
    bounds = bounds or (x0 - MARGIN, y0 - MARGIN, x1 + MARGIN, y1 + MARGIN)
    painter = _Painter(snapshot, width * _OVERSAMPLING, bounds)
    painter.ground()
    painter.fog()
    painter.units(large=True)
    if heat and not heat.as_marks:
        painter.heat(heat)
        painter.outlines()
    painter.units(large=False)
    if heat and heat.as_marks:
        painter.marks(heat)
    painter.deaths()
    painter.labels()
    painter.shots()
    painter.camera()
    for command in commands:
        painter.click(command, COLOURS["explored" if explored else "click"])
    doing = ", ".join(command.name for command in commands[:2]) + " (exploring)" * explored
    aside = _resources(snapshot)
    if heat:
        key = f"Heat: {heat.function.partition(' ')[0]}'s {_VALUE_NAMES[heat.value_kind]}"
        if aside:
            painter.footnote(key)
        aside = aside or key
    status = f"Score {snapshot.score}    {clock_time(snapshot.loop)}"
    picture = painter.image.reduce(_OVERSAMPLING)
    return with_captions(picture, title, status, ending or doing, "" if ending else aside)


def with_captions(picture: Image.Image, title: str, status: str, doing: str, aside: str = "") -> np.ndarray:
    """The picture between two lines of text, with even sides, as video encoders need."""
    bar = max(picture.width // 22, 16)
    size = (picture.width + picture.width % 2, picture.height + picture.height % 2 + 2 * bar)
    image = Image.new("RGB", size, COLOURS["backdrop"])
    image.paste(picture, (0, bar))
    draw, font, inset = ImageDraw.Draw(image), _font(round(bar * 0.58)), bar // 2
    for y, left, right in ((bar / 2 + 2, title, status), (size[1] - bar / 2 - 2, doing, aside)):
        left = " ".join(left.split())[:80]
        while left and font.getlength(f"{left}  {right}") > size[0] - 2 * inset:
            left = left[:-1]
        draw.text((inset, y), left, COLOURS["text"], font, anchor="lm")
        draw.text((size[0] - inset, y), right, COLOURS["text"], font, anchor="rm")
    return np.array(image)


def _resources(snapshot: Snapshot) -> str:
    player = dict(zip(PLAYER_COUNTERS, snapshot.player.tolist(), strict=True))
    if not player["food_cap"]:
        return ""
    return "Minerals {minerals}   Gas {vespene}   Supply {food_used}/{food_cap}".format(**player)


@functools.lru_cache(maxsize=16)
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(max(size, 1))


def _diamond(x: float, y: float, radius: float) -> list[Point]:
    return [(x - radius, y), (x, y - radius), (x + radius, y), (x, y + radius)]


def _is_large(look: Look, unit: np.void) -> bool:
    return bool(unit["radius"] > looks.LARGE_RADIUS and look.layer != MOBILE)


class _Painter:
    def __init__(self, snapshot: Snapshot, width: int, bounds: Bounds) -> None:
        self._snapshot = snapshot
        types = snapshot.units[["unit_type", "is_structure"]].tolist()
        self._units = [
            (looks.look_of(number, is_structure, snapshot.type_names.get(number, "")), unit)
            for (number, is_structure), unit in zip(types, snapshot.units, strict=True)
        ]
        # What an own building stands on, such as a geyser, is drawn before it.
        self._units.sort(key=lambda each: (each[0].layer, each[1]["alliance"] == OWN))
        self._bounds = x0, y0, x1, y1 = bounds
        self._scale = width / max(x1 - x0, y1 - y0)
        self._left = (x0 + x1 - width / self._scale) / 2
        self._line = max(1, round(width / 500))
        self._halo: dict[str, Any] = {"stroke_width": self._line, "stroke_fill": COLOURS["ink"]}
        self.image = Image.new("RGB", (width, math.ceil((y1 - y0) * self._scale)), COLOURS["backdrop"])
        self._draw = ImageDraw.Draw(self.image, "RGBA")

    def ground(self) -> None:
        x0, y0, x1, y1 = self._snapshot.playable
        self._draw.rectangle(self._box(x0, y0, x1, y1), COLOURS["ground"])
        for x in range(math.ceil(x0 / 2) * 2, math.ceil(x1), 2):
            self._draw.line([self._at(x, y0), self._at(x, y1)], COLOURS["grid"], self._line)
        for y in range(math.ceil(y0 / 2) * 2, math.ceil(y1), 2):
            self._draw.line([self._at(x0, y), self._at(x1, y)], COLOURS["grid"], self._line)
        for row, column in np.argwhere(self._snapshot.walls if self._snapshot.walls is not None else [[]]):
            self._draw.rectangle(self._box(column, row, column + 1, row + 1), COLOURS["cliff"])
        self._draw.rectangle(self._box(x0, y0, x1, y1), None, COLOURS["edge"], self._line)

    def fog(self) -> None:
        if (visibility := self._snapshot.visibility) is not None:
            rows, columns = visibility.shape
            shade = Image.fromarray(np.array(FOG, np.uint8)[np.minimum(visibility[::-1], len(FOG) - 1)])
            left, top, right, bottom = map(round, self._box(*self._snapshot.playable))
            layer = self._stretched(shade, (0, rows), columns, rows).crop((left, top, right, bottom))
            self.image.paste(layer, (left, top), layer)
            self._draw.rectangle((left, top, right, bottom), None, COLOURS["edge"], self._line)

    def heat(self, heat: HeatMap) -> None:
        colours, area = HEAT[heat.value_kind][heat.levels], heat.area
        colours[..., 3] = colours[..., 3] * heat.opacity
        layer = self._stretched(Image.fromarray(colours), area.corner(heat.camera), area.width, area.height)
        self.image.paste(layer, mask=layer)

    def marks(self, heat: HeatMap) -> None:
        (left, top), (rows, columns) = heat.area.corner(heat.camera), heat.levels.shape
        across, down = heat.area.width / columns, heat.area.height / rows
        for row, column in sorted(np.argwhere(heat.opacity).tolist(), key=lambda cell: heat.levels[*cell]):
            x, y = self._at(left + (column + 0.5) * across, top - (row + 0.5) * down)
            level, opacity = heat.levels[row, column], round(255 * heat.opacity[row, column])
            half = max(looks.MARK_SIZES[heat.value_kind][level] * self._scale, 2 * self._line)
            colour = (*looks.MARKS[heat.value_kind][level].tolist(), opacity)
            self._draw.rectangle((x - half, y - half, x + half, y + half), None, colour, 2 * self._line)

    def deaths(self) -> None:
        deaths, now = self._snapshot.deaths, self._snapshot.loop
        for loop, _, alliance, *place in deaths[deaths["loop"] > now - looks.DEATH_LOOPS].tolist():
            (x, y), age, half = self._at(*place), max(now - loop, 0) / looks.DEATH_LOOPS, 0.36 * self._scale
            colour, opacity = TEAMS.get(alliance, TEAMS[OWN])["body"], f"{round(255 * (1 - age)):02x}"
            for ink, line in ((COLOURS["text"], 4 * self._line), (colour, 2 * self._line)):
                for up in (half, -half):
                    self._draw.line([(x - half, y - up), (x + half, y + up)], ink + opacity, line)

    def units(self, large: bool) -> None:
        for look, unit in self._units:
            if _is_large(look, unit) == large:
                self._unit(look, unit)

    def outlines(self) -> None:
        """Outlines the large structures, which the heat map has covered."""
        for look, unit in self._units:
            if not (_is_large(look, unit) and look.outlined and unit["visible"]):
                continue
            if unit["selected"]:
                self._selection(unit)
            colour, points = self._polygons(look, unit)[0]
            for ink, line in ((COLOURS["ink"], 2 * self._line), (colour, self._line)):
                self._draw.line([*points, points[0]], ink, line + 1, "curve")

    def labels(self) -> None:
        font = _font(round(0.52 * self._scale))
        for look, unit in self._units:
            if look.captioned:
                place, text = self._at(unit["x"], unit["y"]), look.name[:40].replace(" ", "\n")
                self._draw.text(
                    place,
                    text,
                    COLOURS["text"],
                    font,
                    anchor="mm",
                    align="center",
                    spacing=-2 * self._line,
                    **self._halo,
                )
            if look.has_health and unit["visible"]:
                self._bars(look, unit)
            if unit["product"]:
                name = self._snapshot.type_names.get(int(unit["product"]), "")[:20]
                text = name + f" +{unit['queue_length'] - 1}" * (int(unit["queue_length"]) > 1)
                place = self._at(unit["x"], unit["y"] - 0.3 * unit["radius"] - 0.1)
                self._draw.text(place, text, COLOURS["training"], font, anchor="mt", **self._halo)

    def footnote(self, text: str) -> None:
        size = self.image.width // 44
        place = self.image.width - size, self.image.height - size // 4
        self._draw.text(place, text, COLOURS["text"], _font(size), anchor="rd", **self._halo)

    def shots(self) -> None:
        units = self._snapshot.units
        for unit in units[(units["target_tag"] != 0) & (units["weapon_cooldown"] > 0)]:
            for target in units[units["tag"] == unit["target_tag"]]:
                colour = COLOURS["own_shot" if unit["alliance"] == OWN else "enemy_shot"]
                ends = [self._at(each["x"], each["y"]) for each in (unit, target)]
                self._draw.line(ends, f"{colour}b0", self._line)

    def camera(self) -> None:
        (x, y), half = self._snapshot.camera, CAMERA_WIDTH / 2
        left, top, right, bottom = self._snapshot.playable
        if max(right - left, bottom - top) > CAMERA_WIDTH + 2 * MARGIN:
            box = self._box(x - half, y - half, x + half, y + half)
            self._draw.rectangle(box, None, f"{COLOURS['camera']}90", self._line)

    def click(self, command: RecordedCall, colour: str) -> None:
        if command.point is None:
            return
        if command.corner is not None:
            self._draw.rectangle(self._box(*command.point, *command.corner), None, colour, self._line)
            return
        x0, y0, x1, y1 = self._bounds
        x, y = self._at(min(max(command.point[0], x0), x1), min(max(command.point[1], y0), y1))
        radius = self.image.width / 70
        for ink, line in ((COLOURS["ink"], 3 * self._line), (colour, round(1.5 * self._line))):
            self._ring(x, y, radius + line / 2, ink, line)
            for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
                ends = [(x + dx * radius * far, y + dy * radius * far) for far in (0.5, 1.7)]
                self._draw.line(ends, ink, line)

    def _unit(self, look: Look, unit: np.void) -> None:
        opacity = "50" if not unit["visible"] else "80" if unit["build_progress"] < 1 else "ff"
        if unit["selected"]:
            self._selection(unit)
        for colour, points in self._polygons(look, unit):
            self._draw.polygon(points, colour + opacity)
        if unit["carrying"]:
            reach, facing = 1.2 * float(unit["radius"]), float(unit["facing"])
            x, y = self._at(unit["x"] + reach * math.cos(facing), unit["y"] + reach * math.sin(facing))
            load = COLOURS["mineral" if unit["carrying"] == 1 else "gas"]
            self._draw.polygon(_diamond(x, y, reach / 2 * self._scale), load)

    def _polygons(self, look: Look, unit: np.void) -> list[tuple[str, list[Point]]]:
        """The look's shapes in pixels, each with its colour."""
        (x, y), radius = self._at(unit["x"], unit["y"]), float(unit["radius"]) * self._scale
        facing = float(unit["facing"]) if look.layer == MOBILE else 0.0
        cos, sin = radius * math.cos(facing), radius * math.sin(facing)
        team = TEAMS.get(int(unit["alliance"]), TEAMS[OWN])
        return [
            (
                team.get(colour, colour),
                [(x + px * cos - py * sin, y - px * sin - py * cos) for px, py in outline],
            )
            for colour, outline in look.shapes
        ]

    def _selection(self, unit: np.void) -> None:
        (x, y), radius = self._at(unit["x"], unit["y"]), (float(unit["radius"]) + 0.2) * self._scale
        self._ring(x, y, radius + 1, COLOURS["ink"], self._line + 2)
        self._ring(x, y, radius, COLOURS["selection"], self._line)

    def _bars(self, look: Look, unit: np.void) -> None:
        bars = []
        if unit["build_progress"] < 1:
            bars.append((unit["build_progress"], "progress"))
        elif unit["health"] < unit["health_max"] or unit["shields"] < unit["shields_max"]:
            fraction = unit["health"] / max(unit["health_max"], 1)
            bars.append((fraction, "healthy" if fraction > 0.6 else "hurt" if fraction > 0.3 else "dying"))
            if unit["shields_max"]:
                bars.append((unit["shields"] / unit["shields_max"], "shields"))
        if unit["product"]:
            bars.append((unit["product_progress"], "training"))
        half = max(0.7 * float(unit["radius"]), 0.42)
        above = 0.5 * unit["radius"] if look.captioned else unit["radius"] + 0.08
        for row, (fraction, colour) in enumerate(bars):
            left, bottom = float(unit["x"]) - half, float(unit["y"] + above) + 0.2 * row
            self._draw.rectangle(
                self._box(left - 0.04, bottom - 0.04, left + 2 * half + 0.04, bottom + 0.18), COLOURS["ink"]
            )
            self._draw.rectangle(
                self._box(left, bottom, left + 2 * half * min(fraction, 1), bottom + 0.14), COLOURS[colour]
            )

    def _ring(self, x: float, y: float, radius: float, colour: str, line: int) -> None:
        self._draw.ellipse((x - radius, y - radius, x + radius, y + radius), None, colour, line)

    def _stretched(self, cells: Image.Image, corner: Point, width: float, height: float) -> Image.Image:
        """`cells` stretched over a rectangle of the world, as a layer of the picture's size."""
        x, y = self._at(*corner)
        across, down = cells.width / (width * self._scale), cells.height / (height * self._scale)
        return cells.transform(
            self.image.size, Image.Transform.AFFINE, (across, 0, -x * across, 0, down, -y * down)
        )

    def _at(self, x: float, y: float) -> Point:
        return (float(x) - self._left) * self._scale, (self._bounds[3] - float(y)) * self._scale

    def _box(self, x0: float, y0: float, x1: float, y1: float) -> Bounds:
        return *self._at(min(x0, x1), max(y0, y1)), *self._at(max(x0, x1), min(y0, y1))
