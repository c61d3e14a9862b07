"""What the rows of scripts/benchmarks/fidelity.py take and give."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple, TypeVar

from sc2bot.errors import UserError
from sc2bot.fidelity.agreement import episodes_to_compare
from sc2bot.sc2replay.model import RealEpisode, Replay
from sc2bot.sc2replay.reader import read_replay

HALVES = {"fitting": slice(0, None, 2), "held-out": slice(1, None, 2), "all": slice(None)}

Item = TypeVar("Item")

_read_once = functools.cache(read_replay)


class Row(NamedTuple):
    check: str
    target: str
    measured: str
    met: bool | None  # None if it was not run
    details: str = ""  # a table
    proviso: str = ""  # the change to the check without which it would not be met

    @property
    def verdict(self) -> str:
        if self.met and self.proviso:
            return f"**no**; met only {self.proviso}"
        return {True: "yes", False: "**no**", None: "-"}[self.met]


@dataclass(frozen=True)
class Trial:
    folder: Path | None
    half: str
    constants: dict[str, float]
    quick: bool = False

    def count(self, runs: int, least: int = 2) -> int:
        return max(least, runs // 5) if self.quick else runs

    def replays(self, pattern: str) -> list[Replay]:
        paths = (
            sorted(self.folder.rglob(f"{pattern}.SC2Replay"), key=lambda path: path.name)
            if self.folder
            else []
        )
        if not paths:
            raise UserError(f"This row needs {pattern}.SC2Replay: name its folder with --replays.")
        return [_read_once(path) for path in paths]

    def share(self, items: Sequence[Item]) -> Sequence[Item]:
        return items[HALVES[self.half]]

    def episodes(self, pattern: str) -> Sequence[RealEpisode]:
        return self.share(episodes_to_compare(self.replays(pattern)[0]))


class Interval(NamedTuple):
    """A sample's mean, with its 95% confidence interval."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, sample: Sequence[float]) -> "Interval":
        # Student's t by its series in 1 / degrees of freedom: within 0.2% from 10 on.
        freedom = len(sample) - 1
        t = 1.96 + 2.372 / freedom + 2.823 / freedom**2
        mean, error = fmean(sample), stdev(sample) / math.sqrt(len(sample))
        return cls(mean, mean - t * error, mean + t * error)

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high

    def __format__(self, form: str) -> str:
        return f"{self.mean:{form}} ({self.low:{form}} to {self.high:{form}})"
