"""A run's metrics: one JSON object a line in metrics.jsonl, and the same in TensorBoard's format."""

import contextlib
import json
import math
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from sc2bot.agents.base import Metrics
from sc2bot.envs.minigame.actions import ActionCodec
from sc2bot.errors import cannot

_FILE = "metrics.jsonl"
_MAX_ROW_BYTES = 2**20


def read_metrics(run_dir: Path) -> list[dict[str, Any]]:
    """The complete rows. It is safe to call this while the run trains."""
    return [row for row, _ in _rows(run_dir / _FILE)]


def _rows(path: Path) -> Iterator[tuple[dict[str, Any], int]]:
    """Each complete row, and the offset of its end."""
    if not path.is_file():
        return
    with cannot(f"read {path}"), path.open("rb") as file:
        while line := file.readline(_MAX_ROW_BYTES):
            with contextlib.suppress(ValueError, RecursionError):
                row = json.loads(line)
                if line.endswith(b"\n") and isinstance(row, dict) and isinstance(row.get("step"), int):
                    yield row, file.tell()


class MetricsWriter:
    """Appends metrics after `step`. Later rows, left by a killed run after its checkpoint, are dropped."""

    def __init__(self, run_dir: Path, step: int) -> None:
        from tensorboard.compat.proto.event_pb2 import SessionLog

        self._path = run_dir / _FILE
        self._events = run_dir / "tensorboard" / f"events.out.tfevents.{time.time_ns()}"
        end = max((end for row, end in _rows(self._path) if row["step"] <= step), default=0)
        with cannot(f"write {self._path}"):
            self._path.touch()
            os.truncate(self._path, end)
            self._events.parent.mkdir(exist_ok=True)
        self._write_event(file_version="brain.Event:2")
        # This event makes TensorBoard drop the same rows and draw one curve. tf.summary cannot write it.
        self._write_event(step=step + 1, session_log=SessionLog(status=SessionLog.START))

    def write(self, step: int, metrics: Metrics) -> dict[str, float]:
        """Returns the row."""
        from tensorboard.compat.proto.summary_pb2 import Summary
        from tensorboard.plugins.histogram.summary_v2 import histogram_pb

        row: dict[str, float] = {"step": step}
        summary = Summary()
        for name, value in metrics.items():
            if np.ndim(value):
                values = np.asarray(value, np.float64)
                summary.MergeFrom(histogram_pb(name, values[np.isfinite(values)]))
            elif math.isfinite(value):
                row[name] = value if isinstance(value, int) else float(f"{value:.6g}")
                summary.value.add(tag=name, simple_value=float(value))
        with cannot(f"write {self._path}"), self._path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(row) + "\n")
        self._write_event(step=step, summary=summary)
        return row

    def _write_event(self, **fields: Any) -> None:
        from tensorboard.compat.proto.event_pb2 import Event
        from tensorboard.summary.writer.record_writer import RecordWriter

        with cannot(f"write {self._events}"), self._events.open("ab") as file:
            RecordWriter(file).write(Event(wall_time=time.time(), **fields).SerializeToString())


class FunctionCounts:
    """How often each function was called."""

    def __init__(self, codec: ActionCodec | None) -> None:
        self._codec = codec if codec and codec.has_few_slots else None
        self._counts = np.zeros(codec.size if codec else 0, np.int64)

    def count(self, actions: np.ndarray) -> None:
        if self._codec:
            np.add.at(self._counts, actions, 1)

    def take(self) -> Metrics:
        """Each function's fraction of the steps since the last call."""
        if not self._codec or not self._counts.any():
            return {}
        slots = self._codec.split(np.arange(self._codec.size))[0]
        fractions = np.bincount(slots, self._counts) / self._counts.sum()
        self._counts[:] = 0
        return {f"share/{name}": float(each) for name, each in zip(self._codec.names, fractions, strict=True)}
