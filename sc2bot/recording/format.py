"""The recording format: an archive of episodes, each a description and a set of plain arrays.

An episode of T steps has T + 1 frames. Step t holds what was decided while looking at frame t, and the
reward that came with frame t + 1.
"""

import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Annotated, Literal, NamedTuple

import numpy as np
import pydantic
from pydantic import Field

from sc2bot import storage
from sc2bot.errors import cannot
from sc2bot.interface import DEATH, SPECTATED_UNIT, Snapshot
from sc2bot.recording.columns import DEATHS, UNIT_COLUMNS, check_arrays, empty
from sc2bot.recording.description import Description, Model, Point

KIND = "recording"
FORMAT = 3
SUFFIX = ".npz"

MAX_UNPACKED_BYTES = 1024 * 2**20
MAX_EPISODES = 200


class RecordedCall(NamedTuple):
    """Something that the player did. Places are world coordinates."""

    name: str
    point: Point | None = None
    corner: Point | None = None  # the other corner of a dragged rectangle


class _Header(Model):
    kind: str
    format: Literal[1, 2, 3]
    episodes: Annotated[tuple[Description, ...], Field(min_length=1, max_length=MAX_EPISODES)]


@dataclass(frozen=True, eq=False)
class RecordedEpisode:
    """`arrays` are listed in sc2bot.recording.columns."""

    about: Description
    arrays: dict[str, np.ndarray]

    @property
    def steps(self) -> int:
        return len(self.arrays["reward"])

    @property
    def score(self) -> float:
        return float(self.arrays["score"][-1])

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.arrays.values())

    def snapshot(self, frame: int) -> Snapshot:
        """Return a frame of a minigame. Tags are renumbered, and values are rounded as they were stored."""
        assert self.about.playable is not None
        rows = self._rows(frame)
        units = np.zeros(rows.stop - rows.start, SPECTATED_UNIT)
        for name, column in UNIT_COLUMNS.items():
            units[name] = self.arrays[f"units.{name}"][rows] / column.scale
        x, y = self.arrays["camera"][frame].tolist()
        return Snapshot(
            loop=int(self.arrays["loop"][frame]),
            score=int(self.arrays["score"][frame]),
            camera=(x, y),
            playable=self.about.playable,
            player=self.arrays["player"][frame],
            units=units,
            type_names=self.about.type_names,
            visibility=self.arrays["visibility"][frame] if "visibility" in self.arrays else None,
            deaths=self._deaths[: np.searchsorted(self.arrays["death_frame"], frame + 1)],
            walls=self.arrays["walls"] > 0 if "walls" in self.arrays else None,
            map_description=self.about.map_description,
        )

    def png(self, frame: int) -> bytes:
        """A frame of a Gymnasium task."""
        return self.arrays["png"][self._rows(frame)].tobytes()

    def commands(self, step: int) -> list[RecordedCall]:
        first, last = np.searchsorted(self.arrays["command_step"], [step, step + 1])
        commands = []
        for row in range(first, last):
            x, y, x2, y2 = self.arrays["command_place"][row].tolist()
            name = self.about.command_names[self.arrays["command_name"][row]]
            commands.append(
                RecordedCall(name, None if np.isnan(x) else (x, y), None if np.isnan(x2) else (x2, y2))
            )
        return commands

    @cached_property
    def _deaths(self) -> np.ndarray:
        frames, types, alliances, places = (self.arrays[name] for name in DEATHS)
        return np.rec.fromarrays([self.arrays["loop"][frames], types, alliances, *places.T], DEATH)

    @cached_property
    def _ends(self) -> np.ndarray:
        counts = self.arrays["png_size" if self.about.playable is None else "unit_count"]
        return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])

    def _rows(self, frame: int) -> slice:
        return slice(int(self._ends[frame]), int(self._ends[frame + 1]))


@dataclass(frozen=True)
class Recording:
    episodes: tuple[RecordedEpisode, ...]

    def save(self, path: Path) -> None:
        with storage.atomic_write(path) as file:
            self._dump(file)

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        self._dump(file)
        return file.getvalue()

    def _dump(self, file: IO[bytes]) -> None:
        header = {"episodes": [episode.about.model_dump(mode="json") for episode in self.episodes]}
        arrays = {
            f"{index}/{name}": array
            for index, episode in enumerate(self.episodes)
            for name, array in episode.arrays.items()
        }
        storage.dump_archive(file, KIND, FORMAT, header, arrays)


def is_recording(path: Path) -> bool:
    """Check the content, not the name, since the engine's server saves recordings as *.SC2Replay."""
    with cannot(f"read {path}"), path.open("rb") as file:
        return file.read(2) == b"PK"


def load_recording(path: Path) -> Recording:
    raw_header, arrays = storage.read_archive(path, KIND, FORMAT, MAX_UNPACKED_BYTES)
    try:
        header, episodes = _Header.model_validate(raw_header), []
        for index, about in enumerate(header.episodes):
            prefix = f"{index}/"
            own = {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}
            if header.format == 1:
                episode = _from_format_1(about, own)
            else:
                check_arrays(about, own)
                episode = RecordedEpisode(about, own)
            episodes.append(_with_minimap_pixels(episode) if header.format < 3 else episode)
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc'])):.100}: {fault['msg']}"
        raise storage.DamagedFileError(f"{path} is a damaged recording ({cause}).") from None
    except ValueError as error:
        raise storage.DamagedFileError(f"{path} is a damaged recording ({error}).") from None
    return Recording(tuple(episodes))


def _with_minimap_pixels(episode: RecordedEpisode) -> RecordedEpisode:
    """Formats 1 and 2 tell the minimap's size only by the shape of its planes."""
    if "minimap_planes" not in episode.arrays:
        return episode
    agent, size = episode.about.agent, {"pixels": episode.arrays["minimap_planes"].shape[2:]}
    areas = tuple(area if area.on_screen else area.model_copy(update=size) for area in agent.areas)
    about = episode.about.model_copy(update={"agent": agent.model_copy(update={"areas": areas})})
    return RecordedEpisode(about, episode.arrays)


def _from_format_1(about: Description, arrays: dict[str, np.ndarray]) -> RecordedEpisode:
    """Format 1 lacks deaths, shields and production, and its heat maps do not say where a click may go."""
    if "units.tag" in arrays:
        for name in ("shields", "shields_max", "product", "product_progress", "queue_length", "is_structure"):
            arrays[f"units.{name}"] = empty(f"units.{name}", arrays["units.tag"].size)
        arrays |= {name: empty(name) for name in DEATHS}
    check_arrays(about, arrays)
    if "heat" in arrays:
        # In format 1, level 0 is the lowest value. In later formats it marks a cell that may not be clicked.
        arrays["heat"] = np.linspace(1, 255, 256).round().astype(np.uint8)[arrays["heat"]]
        arrays["heat"][arrays["available"][:, len(about.agent.slots) - len(about.agent.areas) :] == 0] = 0
    return RecordedEpisode(about.model_copy(update={"migrated": True}), arrays)
