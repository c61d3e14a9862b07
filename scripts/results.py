"""Regenerates docs/results.md: trains each row with the default command, and tests it.

    .venv/bin/python scripts/results.py [MAP ...]

Run it on idle cores. Finished seeds are kept in benchmarks/results/ and are not run again; delete a seed's
folder to repeat it. Only the rows of the named maps are rewritten.
"""

import json
import math
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from _tables import ROOT, machine, markdown_table, replace_table

from sc2bot.interface import MINIGAMES
from sc2bot.training.metrics import read_metrics
from sc2bot.training.references import PUBLISHED, baseline_scores

PAGE = "docs/results.md"
RUNS = ROOT / "benchmarks" / "results"
SC2BOT = [sys.executable, "-m", "sc2bot"]
SEEDS = {"MoveToBeacon": (0, 1, 2), "CollectMineralShards": (0, 1, 2)}
HEADER = [
    "Map", "Seed", "Score", "Steps", "Training, s", "Whole command, s", "Peak memory, GB",
    "Random", "Scripted", "DeepMind's best agent (real game)", "GrandMaster (real game)",
]  # fmt: skip


def test(run: Path, *prefix: str, flags: tuple[str, ...] = ()) -> dict:
    command = [*SC2BOT, *prefix, "test", f"--save_dir={run}", "--json", *flags]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def interval(tested: dict) -> str:
    return f"{tested['mean']:.1f} ± {1.96 * tested['std'] / math.sqrt(tested['episodes'] - 1):.1f}"


def measure(name: str, seed: int) -> dict:
    run = RUNS / f"{name}-{seed}"
    record = run / "result.json"
    if not record.exists():
        # A resumed run's time and memory would not be those of one command.
        shutil.rmtree(run, ignore_errors=True)
        started = time.monotonic()
        trainer = subprocess.Popen([*SC2BOT, "train", f"--env={name}", f"--seed={seed}", f"--save_dir={run}"])
        _, status, usage = os.wait4(trainer.pid, 0)
        if status:
            raise SystemExit(f"Training on {name} failed.")
        measured = {"wall": time.monotonic() - started, "memory": usage.ru_maxrss / 2**20, "test": test(run)}
        record.write_text(
            json.dumps(measured | {key: read_metrics(run)[-1][key] for key in ("step", "seconds")})
        )
    return json.loads(record.read_text())


def rows_of(name: str) -> list[list[str]]:
    baselines = baseline_scores(name)
    references = [
        f"{baselines['random']:.1f}",
        f"{baselines['scripted']:.1f}",
        *map(str, PUBLISHED[name].values()),
    ]
    rows = []
    for seed in SEEDS.get(name, (0,)):
        result = measure(name, seed)
        costs = [
            f"{result['step']:,}",
            f"{result['seconds']:.0f}",
            f"{result['wall']:.0f}",
            f"{result['memory']:.1f}",
        ]
        rows.append([name, str(seed), interval(result["test"]), *costs, *references])
    return rows


def write_scores(name: str) -> None:
    new = rows_of(name)
    table = re.search(r"<!-- table scores -->(.*?)<!-- end -->", (ROOT / PAGE).read_text("utf-8"), re.DOTALL)[
        1
    ]
    old = [line.strip("| ").split(" | ") for line in table.splitlines() if line.startswith("| ")]
    rows = [row for row in old if row[0] in MINIGAMES and row[0] != name] + new
    rows.sort(key=lambda row: MINIGAMES.index(row[0]))
    replace_table(PAGE, "scores", f"{markdown_table(HEADER, rows)}\n\nMachine: {machine()}.")


def write_backends() -> None:
    run = RUNS / "MoveToBeacon-0"
    through_pysc2 = test(run, "pysc2", "-m", "sc2bot", flags=("--backend=sc2",))
    results = (measure("MoveToBeacon", 0)["test"], through_pysc2)
    rows = [(each["backend"], each["game"], each["episodes"], interval(each)) for each in results]
    replace_table(PAGE, "backends", markdown_table(["Backend", "Game", "Episodes", "Score"], rows))


def main() -> None:
    names = sys.argv[1:] or MINIGAMES
    if unknown := set(names) - set(MINIGAMES):
        raise SystemExit(f"Not a minigame: {', '.join(sorted(unknown))}")
    for name in names:
        write_scores(name)
        if name == "MoveToBeacon":
            write_backends()


if __name__ == "__main__":
    main()
