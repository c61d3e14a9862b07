"""Trains MoveToBeacon for 800,000 steps, and writes its RAM and disk use in docs/speed.md."""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from _tables import markdown_table, replace_table

from sc2bot.runs.metrics import read_metrics

MAP = "MoveToBeacon"
TIMES, PART_STEPS = 4, 200_000


def disk_bytes(run: Path) -> int:
    total = 0
    for path in run.rglob("*"):
        with contextlib.suppress(FileNotFoundError):
            total += path.stat().st_size
    return total


def main() -> None:
    peaks = [(0, 0)] * TIMES
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder)
        flags = [f"--env={MAP}", f"--save_dir={run}", f"--number_steps={TIMES * PART_STEPS}", "--save_replay"]
        trainer = psutil.Popen([sys.executable, "-m", "sc2bot", "train", *flags], stdin=subprocess.DEVNULL)
        while trainer.poll() is None:
            step = max((row["step"] for row in read_metrics(run)), default=0)
            part = min(step // PART_STEPS, TIMES - 1)
            peaks[part] = max(peaks[part][0], trainer.memory_info().rss), max(peaks[part][1], disk_bytes(run))
            time.sleep(0.5)
    if trainer.returncode:
        raise SystemExit("The training failed.")
    ram, disk = zip(*peaks, strict=True)
    rows = [
        ["RAM, MB", *(f"{each / 1e6:,.0f}" for each in ram)],
        ["Run folder, MB", *(f"{each / 1e6:.1f}" for each in disk)],
    ]
    header = [
        f"Peak in the {PART_STEPS:,} steps up to",
        *(f"{(part + 1) * PART_STEPS:,}" for part in range(TIMES)),
    ]
    replace_table("docs/speed.md", "long-run", markdown_table(header, rows))


if __name__ == "__main__":
    main()
