"""Collects the frames of games as they are played, and packs them into a Recording."""

import io
import math
import zlib
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from sc2bot.interface import CAMERA_WIDTH, MAP_SIDE, SPECTATED_UNIT, Snapshot
from sc2bot.recording import heat
from sc2bot.recording.columns import ARRAYS, DEATHS, MAX_SIDE, MAX_STEPS, MAX_UNITS, UNIT_COLUMNS, empty
from sc2bot.recording.description import (
    MAX_NAMES,
    MAX_TEXT,
    AgentInfo,
    Area,
    Description,
    Origin,
    Outcome,
    Point,
)
from sc2bot.recording.format import MAX_EPISODES, MAX_UNPACKED_BYTES, RecordedCall, RecordedEpisode, Recording

MAX_IMAGE_SIDE = 400

_EPISODE_BYTES = MAX_UNPACKED_BYTES // 4
_COMPRESSED = ("heat", "planes", "minimap_planes", "visibility")

Frame = Snapshot | np.ndarray  # a minigame, or a Gymnasium task's RGB image


class Choice(NamedTuple):
    """A discrete action, and the agent's values for all actions."""

    slot: int
    cell: tuple[int, int]
    available: np.ndarray  # bool [slots]
    explored: bool = False
    other_values: np.ndarray | None = None  # [slots - areas]
    map_values: np.ndarray | None = None  # [areas, rows, columns]
    allowed: np.ndarray | None = None  # bool [areas, rows, columns]: where each function may click


def screen_area(size: tuple[int, int], window: tuple[int, int, int, int] | None = None) -> Area:
    """The ground under a screen of `size` (width, height), or under its `window` (x, y, width, height)."""
    x, y, width, height = window or (0, 0, *size)
    pixel = CAMERA_WIDTH / size[0]
    left, top = (x - size[0] / 2) * pixel, (size[1] / 2 - y) * pixel
    return Area(left=left, top=top, width=width * pixel, height=height * pixel, on_screen=True)


def minimap_area(size: tuple[int, int] = (1, 1), window: tuple[int, int, int, int] | None = None) -> Area:
    """`window` is left, top, width and height in pixels."""
    left, top, width, height = window or (0, 0, *size)
    across, down = MAP_SIDE / size[0], MAP_SIDE / size[1]
    return Area(
        left=left * across,
        top=MAP_SIDE - top * down,
        width=width * across,
        height=height * down,
        on_screen=False,
        pixels=(height, width),
    )


def pixel_centre(area: Area, size: tuple[int, int], camera: Point, x: int, y: int) -> Point:
    """Where in the world a click lands, given the `size` (width, height) of the pixels over `area`."""
    left, top = area.corner(camera)
    return left + (x + 0.5) * area.width / size[0], top - (y + 0.5) * area.height / size[1]


class EpisodeRecorder:
    """Records one episode. At the format's limits it stops, and marks the episode as cut short."""

    def __init__(self, origin: Origin, first: Frame, label: str = "", agent: AgentInfo | None = None) -> None:
        self._origin, self._label, self._agent = origin, label[:MAX_TEXT], agent or AgentInfo()
        self._first = first if isinstance(first, Snapshot) else None
        self._rows: dict[str, list] = defaultdict(list)
        self._shapes: dict[str, tuple[int, ...]] = {}
        self._type_names: dict[int, str] = {}
        self._command_names: dict[str, int] = {}
        self._bytes = 0
        self._cut_short = False
        self._add_frame(first, 0.0)

    @property
    def steps(self) -> int:
        return len(self._rows["reward"])

    def step(
        self,
        frame: Frame,
        commands: Sequence[RecordedCall] = (),
        reward: float | None = None,
        choice: Choice | None = None,
        score: float = 0.0,
        **inputs: np.ndarray,
    ) -> None:
        """Adds what was done at the latest frame, and the next frame.

        `reward` defaults to the rise in score. `score` goes with an image, which holds no score. `inputs`
        are this step's rows of planes, minimap_planes, vector and control.
        """
        self._cut_short = self.steps >= MAX_STEPS or self._bytes > _EPISODE_BYTES
        if self._cut_short:
            return
        score = frame.score if isinstance(frame, Snapshot) else score
        if reward is None:
            reward = score - self._rows["score"][-1]
        for command in commands:
            self._add_command(command)
        if choice is not None:
            self._add_choice(choice)
        self._add(reward=reward, **inputs)
        self._add_frame(frame, score)

    def episode(
        self, complete: bool = True, outcome: Outcome | None = None, time_limit: int | None = None
    ) -> RecordedEpisode:
        """The episode so far. `time_limit` is in game loops."""
        names = {"reward", "command_step", "command_name", "command_place", *self._rows} & ARRAYS.keys()
        arrays = {name: self._stack(name) for name in sorted(names)}
        if first := self._first:
            arrays |= _unit_columns(np.frombuffer(b"".join(self._rows["units"]), SPECTATED_UNIT))
            arrays |= {name: self._stack(name) for name in DEATHS}
            if first.walls is not None:
                arrays["walls"] = first.walls.astype(np.uint8)
        pool = 1
        if "heat" in arrays:
            arrays["heat"], pool = heat.shrink(arrays["heat"])
        about = Description(
            origin=self._origin,
            label=self._label,
            complete=complete and not self._cut_short,
            outcome=None if self._cut_short else outcome,
            time_limit=time_limit,
            playable=first.playable if first else None,
            map_description=first.map_description if first else "",
            type_names={number: name[:MAX_TEXT] for number, name in self._type_names.items()},
            command_names=tuple(self._command_names),
            agent=self._agent if self.steps else AgentInfo(),
            heat_pool=pool,
        )
        return RecordedEpisode(about, arrays)

    def _add(self, **rows: object) -> None:
        for name, row in rows.items():
            if name in _COMPRESSED:
                # Many games may be recorded at once, and these are mostly empty.
                array = np.ascontiguousarray(row, np.uint8)
                self._shapes[name] = array.shape
                self._rows[name].append(zlib.compress(array.tobytes(), 1))
            else:
                self._rows[name].append(row.copy() if isinstance(row, np.ndarray) else row)
            self._bytes += len(row) if isinstance(row, bytes) else getattr(row, "nbytes", 8)

    def _stack(self, name: str) -> np.ndarray:
        rows, (dtype, _) = self._rows.get(name), ARRAYS[name]
        if not rows:
            return empty(name)
        if name in _COMPRESSED:
            unpacked = b"".join(zlib.decompress(row) for row in rows)
            return np.frombuffer(unpacked, dtype).reshape(len(rows), *self._shapes[name])
        if name == "png":
            return np.frombuffer(b"".join(rows), dtype)
        with np.errstate(over="ignore"):
            array = np.array(rows, dtype)
        return array if name == "command_place" else np.nan_to_num(array)

    def _add_frame(self, frame: Frame, score: float) -> None:
        if not isinstance(frame, Snapshot):
            png = _png(frame)
            self._add(score=score, png=png, png_size=len(png))
            return
        if self.steps:
            self._add_deaths(frame.deaths[frame.deaths["loop"] > self._rows["loop"][-1]])
        units = frame.units[:MAX_UNITS]
        self._add(score=frame.score, loop=frame.loop, camera=frame.camera, player=frame.player)
        self._add(unit_count=len(units), units=units.tobytes())
        self._type_names.update(frame.type_names)
        earlier = self._rows.get("visibility", [])
        if frame.visibility is not None and len(earlier) == self.steps:
            self._add(visibility=frame.visibility)
        elif earlier:
            self._add(visibility=np.full(self._shapes["visibility"], 2, np.uint8))

    def _add_deaths(self, deaths: np.ndarray) -> None:
        for _, unit_type, side, x, y in deaths.tolist():
            self._add(death_frame=self.steps, death_type=unit_type, death_alliance=side, death_place=(x, y))

    def _add_command(self, command: RecordedCall) -> None:
        name = command.name[:MAX_TEXT]
        if name not in self._command_names and len(self._command_names) >= MAX_NAMES - 1:
            name = "other"
        place = [
            min(max(coordinate, -MAX_SIDE), MAX_SIDE)
            for point in (command.point, command.corner)
            for coordinate in (point if point and math.isfinite(sum(point)) else (math.nan, math.nan))
        ]
        number = self._command_names.setdefault(name, len(self._command_names))
        self._add(command_step=self.steps, command_name=number, command_place=place)

    def _add_choice(self, choice: Choice) -> None:
        self._add(slot=choice.slot, cell=choice.cell, explored=choice.explored, available=choice.available)
        if not self._agent.value_kind:
            return
        others = len(self._agent.slots) - len(self._agent.areas)
        other_values, map_values = np.zeros(others), np.zeros((len(self._agent.areas), *self._agent.grid))
        allowed = map_values > 0
        if choice.other_values is not None and choice.map_values is not None and choice.allowed is not None:
            other_values, map_values, allowed = choice.other_values, choice.map_values, choice.allowed
        # The network's output for a masked action means nothing.
        other_values = heat.finite(np.where(choice.available[:others], other_values, 0))
        map_values = np.where(allowed, map_values, 0)
        levels, ranges = heat.quantise(map_values, allowed)
        totals = map_values.sum(axis=(1, 2)) if self._agent.value_kind == "policy" else ranges[:, 1]
        spatial = choice.slot - others
        self._add(
            slot_value=np.concatenate([other_values, totals]),
            chosen_value=other_values[choice.slot] if spatial < 0 else map_values[spatial][choice.cell],
            heat=levels,
            heat_range=ranges,
        )


class Recorder:
    """Records one game's episodes in turn. Past the format's limits it drops the oldest."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._finished: list[RecordedEpisode] = []
        self._current: EpisodeRecorder | None = None
        self._begun = 0

    def begin(self, first: Frame, label: str = "") -> None:
        """Starts an episode. One that is still open counts as cut short."""
        self.end(complete=False)
        self._begun += 1
        self._current = EpisodeRecorder(self._origin, first, label or f"Episode {self._begun}")

    def step(self, frame: Frame, commands: Sequence[RecordedCall] = (), reward: float | None = None) -> None:
        if self._current is not None:
            self._current.step(frame, commands, reward)

    def end(self, complete: bool = True) -> None:
        if self._current is not None and self._current.steps:
            self._finished = _newest([*self._finished, self._current.episode(complete)])
        self._current = None

    def recording(self) -> Recording:
        """Everything so far, with the open episode. Recording may go on afterwards."""
        episodes = list(self._finished)
        if self._current is not None and (self._current.steps or not episodes):
            episodes.append(self._current.episode(complete=False))
        return Recording(tuple(_newest(episodes)))


def _newest(episodes: list[RecordedEpisode]) -> list[RecordedEpisode]:
    totals = np.cumsum([episode.nbytes for episode in reversed(episodes)])
    kept = min(max(1, int(np.sum(totals <= _EPISODE_BYTES))), MAX_EPISODES)
    return episodes[-kept:]


def _unit_columns(units: np.ndarray) -> dict[str, np.ndarray]:
    fields = {name: units[name] for name in UNIT_COLUMNS}
    tags, numbers = np.unique(np.concatenate([units["tag"], units["target_tag"]]), return_inverse=True)
    numbers = np.where(tags[numbers] == 0, 0, numbers + 1)
    fields["tag"], fields["target_tag"] = np.split(numbers, 2)
    fields["facing"] = (
        np.rint(units["facing"] * UNIT_COLUMNS["facing"].scale) % 256 / UNIT_COLUMNS["facing"].scale
    )
    # Rounded up to 1, an unfinished building would look like a finished one that is damaged.
    built = units["build_progress"]
    fields["build_progress"] = np.where(built < 1, np.minimum(built, 254 / 255), built)
    return {
        f"units.{name}": np.rint(np.nan_to_num(fields[name] * float(scale)))
        .clip(0, np.iinfo(dtype).max)
        .astype(dtype)
        for name, (dtype, scale) in UNIT_COLUMNS.items()
    }


def _png(pixels: np.ndarray) -> bytes:
    image = Image.fromarray(np.asarray(pixels, np.uint8)).convert("RGB")
    image.thumbnail((MAX_IMAGE_SIDE, MAX_IMAGE_SIDE), Image.Resampling.BOX)
    file = io.BytesIO()
    image.quantize(64, Image.Quantize.FASTOCTREE).save(file, "PNG")
    return file.getvalue()
