"""Trains and tests each row of docs/results.md, and writes it there, in docs/speed.md and in the README.

    .venv/bin/python scripts/benchmarks/results.py [--seeds=0,1,2] [MAP | long | ablation | few_steps]...

It keeps to two cores, which should be idle. By default a minigame gets three seeds, an example or a long
run one, and the other two tables two. Finished runs are kept in benchmarks/results/ and are not run again;
delete a run's folder to repeat it. Only the rows of the named maps are written.
"""

import argparse
import itertools
import json
import math
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean
from typing import Any

from _tables import ROOT, markdown_table, replace_table, update_row

from sc2bot.analysis.baselines import PUBLISHED
from sc2bot.interface import MINIGAMES
from sc2bot.runs.config import from_flags, resolve
from sc2bot.runs.metrics import read_metrics

PAGE = "docs/results.md"
RUNS = ROOT / "benchmarks" / "results"
SC2BOT = [sys.executable, "-m", "sc2bot"]
EXAMPLES = {each.stem: each for each in sorted((ROOT / "maps" / "examples").glob("*.yaml"))}
SCORE_HEADER = ["Map", "Score, by seed", "With `--randomize`", "Random"]
CORES = 2
SHORT_STEPS = 1_000_000  # of an example and of an ablation
SHARDS, BANELINGS = "CollectMineralShards", "DefeatZerglingsAndBanelings"
ABLATED_MAPS = SHARDS, BANELINGS
LONG_STEPS = {SHARDS: 16_000_000, BANELINGS: 12_000_000}
LONG_EPISODES = 1000  # 100 cannot tell whether a fight's policy is above the GrandMaster
FEW_STEPS = {f"few steps {steps}": steps for steps in (30_000, 60_000)}
FEW_STEPS_GOAL, _ = PUBLISHED[SHARDS].values()  # DeepMind's best agent, and the GrandMaster


def ablations() -> dict[str, str]:
    """The flags of each row. Each switch is turned away from its default, whichever that is."""
    default = resolve([from_flags({"env": SHARDS})]).flat()
    rows = {"default": "", "hard maximum, tuned": "--config=max", "max rule": "--learning_rule=max"}
    for key, name in (
        ("double_q", "double Q"),
        ("dueling", "dueling"),
        ("prioritized", "prioritized replay"),
    ):
        rows |= {f"no {name}": f"--no{key}"} if default[key] else {name: f"--{key}"}
    rows["one-step targets"] = "--n_step=1"
    rows["no target network"] = "--target_update=0" + " --nodouble_q" * default["double_q"]
    for key, choices in (("loss", ("huber", "squared")), ("optimizer", ("adam", "soap"))):
        other = next(each for each in choices if each != default[key])
        rows[f"{other} {key}"] = f"--{key}={other}"
    rows["uniform replay"] = "--fresh_share=0"
    # These maps have no creep, so that plane is blank.
    rows |= {"planes only": "--unit_list=0", "unit list only": "--screen_layers=creep"}
    return rows | {"PPO": "--agent=ppo"}


ABLATIONS = ablations()


def test(*flags: str) -> dict[str, Any]:
    command = [*SC2BOT, "test", "--json", *flags]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def flags_of(name: str, variant: str) -> list[str]:
    if variant == "long":
        return [f"--number_steps={LONG_STEPS[name]}"]
    if variant in FEW_STEPS:
        return ["--config=few_steps", "--eval_steps=2500", f"--number_steps={FEW_STEPS[variant]}"]
    length = [f"--number_steps={SHORT_STEPS}"] if variant or name in EXAMPLES else []
    return length + ABLATIONS.get(variant, "").split()


def measure(name: str, seed: int, variant: str = "") -> None:
    run, env = RUNS / variant / f"{name}-{seed}", f"--env={EXAMPLES.get(name, name)}"
    flags = flags_of(name, variant)
    if (run / "result.json").exists():
        return
    # A resumed run's time and memory would not be those of one command.
    shutil.rmtree(run, ignore_errors=True)
    began = time.monotonic()
    trainer = subprocess.Popen([*SC2BOT, "train", env, f"--seed={seed}", f"--save_dir={run}", *flags])
    _, status, usage = os.wait4(trainer.pid, 0)
    if status:
        raise SystemExit(f"Training in {run} failed.")
    result = {
        "minutes": (time.monotonic() - began) / 60,
        "memory": usage.ru_maxrss / 2**20,
        "steps": read_metrics(run)[-1]["step"],
    }
    tested = [f"--save_dir={run}", *[f"--episodes={LONG_EPISODES}"] * (variant == "long")]
    fitted = test(*tested)
    result |= {"score": fitted["mean"], "error": fitted["std"] / math.sqrt(fitted["episodes"])}
    if variant in ("", "long"):
        result["randomized"] = test(*tested, "--randomize")["mean"]
    (run / "result.json").write_text(json.dumps(result))


def measure_side_by_side(runs: list[tuple[str, int, str]]) -> None:
    """Gives each run one core, which is faster in all, for runs that have no time to beat."""
    free = sorted(os.sched_getaffinity(0))
    # A process inherits the cores of the thread that starts it.
    with ThreadPoolExecutor(len(free), initializer=lambda: os.sched_setaffinity(0, [free.pop()])) as pool:
        list(pool.map(lambda run: measure(*run), runs))


def baseline(name: str, agent: str) -> float:
    kept = RUNS / f"{name}-{agent}.json"
    if not kept.exists():
        kept.write_text(json.dumps(test(f"--env={EXAMPLES.get(name, name)}", f"--agent={agent}")["mean"]))
    return json.loads(kept.read_text())


def runs_of(name: str, variant: str = "") -> list[Path]:
    return sorted(each.parent for each in (RUNS / variant).glob(f"{name}-*/result.json"))


def column(key: str, name: str, variant: str = "") -> list[float]:
    """A figure of each seed."""
    return [json.loads((run / "result.json").read_text())[key] for run in runs_of(name, variant)]


def number(score: float) -> str:
    return f"{score:.{int(abs(score) < 100)}f}"


def listed(scores: list[float]) -> str:
    return ", ".join(map(number, scores))


def score_row(name: str) -> list[str]:
    tested = (listed(column(key, name)) for key in ("score", "randomized"))
    return [name, *tested, number(baseline(name, "random"))]


def write_minigame(name: str) -> None:
    row, tested = score_row(name), column("score", name)
    scripted, (deepmind, grandmaster) = number(baseline(name, "scripted")), PUBLISHED[name].values()
    span = f"{number(min(tested))} to {number(max(tested))}" if len(tested) > 1 else "one seed"
    spread = f"{number(fmean(tested))} ({span})"
    minutes = f"{fmean(column('minutes', name)):.0f}"
    real = ["DeepMind's best (real game)", "GrandMaster (real game)"]
    header = ["Map", "DQN: mean (range)", f"Minutes on {CORES} cores", "Random", "Our script", *real]
    update_row(
        "README.md", "scores", header, [name, spread, minutes, row[-1], scripted, deepmind, grandmaster]
    )
    update_row(PAGE, "scores", [*SCORE_HEADER, "Scripted", *real], [*row, scripted, deepmind, grandmaster])


def write_cost(name: str) -> None:
    used = (listed(column(key, name)) for key in ("minutes", "memory"))
    header = ["Map", "Steps", f"Minutes on {CORES} cores, by seed", "Peak memory, GB"]
    update_row("docs/speed.md", "costs", header, [name, f"{max(column('steps', name)):,}", *used])


def write_long() -> None:
    figures = {
        "score": "Score",
        "error": "Standard error",
        "randomized": "With `--randomize`",
        "minutes": "Minutes on one core",
    }
    rows = []
    for name, steps in LONG_STEPS.items():
        _, grandmaster = PUBLISHED[name].values()
        rows.append(
            [name, *(listed(column(key, name, "long")) for key in figures), f"{steps:,}", grandmaster]
        )
    header = ["Map", *figures.values(), "Steps", "GrandMaster (real game)"]
    replace_table(PAGE, "long", markdown_table(header, rows))


def write_ablation() -> None:
    rows = [
        [
            ablation,
            flags and f"`{flags}`",
            *(listed(column("score", name, ablation)) for name in ABLATED_MAPS),
        ]
        for ablation, flags in ABLATIONS.items()
    ]
    replace_table(PAGE, "ablation", markdown_table(["Agent", "Flags", *ABLATED_MAPS], rows))


def steps_to_goal(run: Path) -> str:
    reached = (row["step"] for row in read_metrics(run) if row.get("eval_score", 0) >= FEW_STEPS_GOAL)
    return next((f"{step:,}" for step in reached), "never")


def write_few_steps() -> None:
    rows = [
        [
            f"{steps:,}",
            "; ".join(map(steps_to_goal, runs_of(SHARDS, variant))),
            listed(column("score", SHARDS, variant)),
        ]
        for variant, steps in FEW_STEPS.items()
    ]
    header = ["`--number_steps`", f"Step of the first evaluation of {FEW_STEPS_GOAL} or more", "Score"]
    replace_table(PAGE, "few-steps", markdown_table(header, rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = [*MINIGAMES, *EXAMPLES, "long", "ablation", "few_steps"]
    parser.add_argument("maps", nargs="*", default=known)
    parser.add_argument("--seeds")
    arguments = parser.parse_args()
    if unknown := set(arguments.maps) - set(known):
        parser.error(f"Neither a minigame nor an example: {', '.join(sorted(unknown))}")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    for name in arguments.maps:
        usual = "0,1,2" if name in MINIGAMES else "0" if name in (*EXAMPLES, "long") else "0,1"
        seeds = [int(each) for each in (arguments.seeds or usual).split(",")]
        if name == "long":
            measure_side_by_side([(each, seed, "long") for seed in seeds for each in LONG_STEPS])
            write_long()
            continue
        if name == "ablation":
            runs = itertools.product(seeds, ABLATED_MAPS, ABLATIONS)
            measure_side_by_side([(ablated, seed, ablation) for seed, ablated, ablation in runs])
            write_ablation()
            continue
        if name == "few_steps":
            measure_side_by_side([(SHARDS, seed, variant) for seed in seeds for variant in FEW_STEPS])
            write_few_steps()
            continue
        for seed in seeds:
            measure(name, seed)
        if name in MINIGAMES:
            curve = ROOT / "docs" / "images" / f"{name}.png"
            subprocess.run([*SC2BOT, "plot", *runs_of(name), f"--out={curve}"], check=True)
            write_minigame(name)
        else:
            update_row(PAGE, "examples", SCORE_HEADER, score_row(name))
        write_cost(name)


if __name__ == "__main__":
    main()
