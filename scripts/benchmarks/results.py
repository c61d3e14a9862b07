"""Trains each row of docs/results.md with the bare command, tests it, and writes the page's tables.

    .venv/bin/python scripts/benchmarks/results.py [--seeds=0,1,2] [MINIGAME | EXAMPLE]...

Run it on idle cores. Finished runs are kept in benchmarks/results/ and are not run again; delete a run's
folder to repeat it. The tables are made from all the runs there.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import fmean

from _tables import ROOT, machine, markdown_table, replace_table

from sc2bot.interface import MINIGAMES
from sc2bot.runs.baselines import PUBLISHED
from sc2bot.runs.metrics import read_metrics

PAGE = "docs/results.md"
RUNS = ROOT / "benchmarks" / "results"
SC2BOT = [sys.executable, "-m", "sc2bot"]
EXAMPLES = {each.stem: each for each in sorted((ROOT / "maps" / "examples").glob("*.yaml"))}


def test(*flags: str) -> float:
    command = [*SC2BOT, "test", "--json", *flags]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["mean"]


def measure(name: str, seed: int) -> None:
    run, env = RUNS / f"{name}-{seed}", f"--env={EXAMPLES.get(name, name)}"
    if (run / "result.json").exists():
        return
    # A resumed run's time and memory would not be those of one command.
    shutil.rmtree(run, ignore_errors=True)
    started = time.monotonic()
    trainer = subprocess.Popen([*SC2BOT, "train", env, f"--seed={seed}", f"--save_dir={run}"])
    _, status, usage = os.wait4(trainer.pid, 0)
    if status:
        raise SystemExit(f"Training in {run} failed.")
    result = {
        "minutes": (time.monotonic() - started) / 60,
        "cpu_minutes": (usage.ru_utime + usage.ru_stime) / 60,
        "memory": usage.ru_maxrss / 2**20,
        "cores": len(os.sched_getaffinity(0)),
        "steps": read_metrics(run)[-1]["step"],
        "score": test(f"--save_dir={run}"),
        "randomized": test(f"--save_dir={run}", "--randomize"),
        "random": test(env, "--agent=random"),
        "scripted": test(env, "--agent=scripted") if name in MINIGAMES else None,
    }
    (run / "result.json").write_text(json.dumps(result))


def runs_of(name: str) -> list[Path]:
    return sorted(each.parent for each in RUNS.glob(f"{name}-*/result.json"))


def number(score: float) -> str:
    return f"{score:.{int(abs(score) < 100)}f}"


def write_tables() -> None:
    scores, examples, costs = [], [], []
    for name in filter(runs_of, (*MINIGAMES, *EXAMPLES)):
        results = [json.loads((run / "result.json").read_text()) for run in runs_of(name)]
        row = [name, ", ".join(number(each["score"]) for each in results)]
        row += [number(fmean(each["randomized"] for each in results)), number(results[0]["random"])]
        if name in MINIGAMES:
            scores.append([*row, number(results[0]["scripted"]), *PUBLISHED[name].values()])
        else:
            examples.append(row)
        keys = "steps", "cores", "minutes", "cpu_minutes", "memory"
        steps, cores, *used = (max(each[key] for each in results) for key in keys)
        costs.append([name, f"{steps:,}", cores, *map(number, used)])
    header = ["Map", "Score, by seed", "With `--randomize`", "Random"]
    real = ["DeepMind's best (real game)", "GrandMaster (real game)"]
    replace_table(PAGE, "scores", markdown_table([*header, "Scripted", *real], scores))
    replace_table(PAGE, "examples", markdown_table(header, examples))
    table = markdown_table(["Map", "Steps", "Cores", "Minutes", "CPU minutes", "Peak memory, GB"], costs)
    replace_table(PAGE, "costs", f"{table}\n\nMachine: {machine()}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maps", nargs="*", default=[*MINIGAMES, *EXAMPLES])
    parser.add_argument("--seeds", default="0,1,2")
    arguments = parser.parse_args()
    if unknown := set(arguments.maps) - {*MINIGAMES, *EXAMPLES}:
        parser.error(f"Neither a minigame nor an example: {', '.join(sorted(unknown))}")
    for name in arguments.maps:
        for seed in arguments.seeds.split(","):
            measure(name, int(seed))
        if name in MINIGAMES:
            curve = ROOT / "docs" / "images" / f"{name}.png"
            subprocess.run([*SC2BOT, "plot", *runs_of(name), f"--out={curve}"], check=True)
    write_tables()


if __name__ == "__main__":
    main()
