"""Regenerates docs/results.md: trains each row with the default command, and tests it.

    .venv/bin/python scripts/benchmarks/results.py [MAP | ablation]...

Run it on idle cores. Finished runs are kept in benchmarks/results/ and are not run again; delete a run's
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
from sc2bot.runs.baselines import PUBLISHED, baseline_scores
from sc2bot.runs.loading import from_run
from sc2bot.runs.metrics import read_metrics

PAGE = "docs/results.md"
RUNS = ROOT / "benchmarks" / "results"
SC2BOT = [sys.executable, "-m", "sc2bot"]
SEEDS = {"MoveToBeacon": (0, 1, 2), "CollectMineralShards": (0, 1, 2)}
HEADERS = {
    "scores": [
        "Map", "Score, by seed", "Random", "Scripted",
        "DeepMind's best agent (real game)", "GrandMaster (real game)",
    ],
    "costs": ["Map", "Steps", "Training, minutes", "Whole command, minutes", "Peak memory, GB", "Cores"],
    "help": ["Map", "Functions", "Special layers", "Also"],
}  # fmt: skip
SPECIAL_LAYERS = ("blur", "polar", "places", "points")
ALONE = ("--demonstration_steps=0", "--explore_step=50000", "--functions=Attack_screen on enemy")

ABLATED, ABLATION_MINUTES = "CollectMineralShards", 3
TOGETHER = ("--functions=no_op,select_army,Move_screen", "--notake_turns")
ABLATION = {
    "The textbook DQN, at 64 x 64": ("--config=classic", *TOGETHER),
    "With [its usual parts](dqn.md#parts), a conv trunk and a 22 x 16 screen": (
        "--config=minigame",
        "--number_steps=200000",
        "--double_q",
        *TOGETHER,
    ),
    "With the polar network, and rates tuned for it": TOGETHER,
    "Without a way to wait": (
        "--functions=select_army,Move_screen",
        "--fallback_functions=select_army",
        "--notake_turns",
    ),
}


def test(run: Path, *prefix: str, flags: tuple[str, ...] = ()) -> dict:
    command = [*SC2BOT, *prefix, "test", f"--save_dir={run}", "--json", *flags]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def interval(tested: dict) -> str:
    half = 1.96 * tested["std"] / math.sqrt(tested["episodes"] - 1)
    digits = 1 if tested["mean"] < 1000 else 0
    return f"{tested['mean']:.{digits}f} ± {half:.{digits}f}"


def measure(run: Path, *flags: str) -> dict:
    record = run / "result.json"
    if not record.exists():
        # A resumed run's time and memory would not be those of one command.
        shutil.rmtree(run, ignore_errors=True)
        started = time.monotonic()
        trainer = subprocess.Popen([*SC2BOT, "train", f"--save_dir={run}", *flags])
        _, status, usage = os.wait4(trainer.pid, 0)
        if status:
            raise SystemExit(f"Training in {run} failed.")
        measured = {"wall": time.monotonic() - started, "memory": usage.ru_maxrss / 2**20}
        measured |= {"cores": len(os.sched_getaffinity(0)), "test": test(run)}
        record.write_text(
            json.dumps(measured | {key: read_metrics(run)[-1][key] for key in ("step", "seconds")})
        )
    return json.loads(record.read_text())


def shipped(name: str, seed: int = 0) -> dict:
    return measure(RUNS / f"{name}-{seed}", f"--env={name}", f"--seed={seed}")


def replace_row(table: str, row: list[object], footer: str = "") -> None:
    text = re.search(rf"<!-- table {table} -->(.*?)<!-- end -->", (ROOT / PAGE).read_text("utf-8"), re.S)[1]
    old = [line[2:-2].split(" | ") for line in text.splitlines() if line.startswith("| ")]
    rows = {each[0]: each for each in (*old, row)}
    kept = [rows[name] for name in MINIGAMES if name in rows]
    replace_table(PAGE, table, markdown_table(HEADERS[table], kept) + footer)


def write_map(name: str) -> None:
    seeds = SEEDS.get(name, (0,))
    results, runs = [shipped(name, seed) for seed in seeds], [RUNS / f"{name}-{seed}" for seed in seeds]
    config = from_run(runs[0]).config
    game, learning = config.env_settings, config.agent_settings

    baselines = [f"{score:.1f}" for score in baseline_scores(name, game).values()]
    scores = ", ".join(f"**{interval(each['test'])}**" for each in results)
    if learning.demonstration_steps:
        alone = measure(RUNS / f"{name}-alone", f"--env={name}", *ALONE)
        scores += f" with demonstrations; {interval(alone['test'])} without"
    replace_row("scores", [name, scores, *baselines, *PUBLISHED[name].values()])

    most = {key: max(each[key] for each in results) for key in ("step", "seconds", "wall", "memory", "cores")}
    costs = [f"{cost:.1f}" for cost in (most["seconds"] / 60, most["wall"] / 60, most["memory"])]
    replace_row("costs", [name, f"{most['step']:,}", *costs, most["cores"]], f"\n\nMachine: {machine()}.")

    kinds = {layer.kind for layer in (*learning.trunk, *learning.value_head)}
    also = {
        "take_turns": game.take_turns,
        "fallback_functions": game.fallback_functions,
        "unseen": "unseen" in game.minimap_layers,
        "mirror": learning.mirror != "none",
        "explore_hold": learning.explore_hold > 1,
        "gap_weight": learning.gap_weight,
        "demonstration_steps": learning.demonstration_steps,
    }
    lists = game.functions, [each for each in SPECIAL_LAYERS if each in kinds], filter(also.get, also)
    replace_row("help", [name, *(", ".join(f"`{item}`" for item in each) or "none" for each in lists)])

    curve = ROOT / "docs" / "images" / f"{name}.png"
    subprocess.run([*SC2BOT, "plot", *runs, f"--out={curve}"], check=True)


def write_backends() -> None:
    through_pysc2 = test(RUNS / "MoveToBeacon-0", "pysc2", "-m", "sc2bot", flags=("--backend=sc2",))
    results = (shipped("MoveToBeacon")["test"], through_pysc2)
    rows = [(each["backend"], each["game"], each["episodes"], interval(each)) for each in results]
    replace_table(PAGE, "backends", markdown_table(["Backend", "Game", "Episodes", "Score"], rows))


def write_ablation() -> None:
    common = f"--env={ABLATED}", f"--max_minutes={ABLATION_MINUTES}"
    stages = [
        (label, f"`{' '.join(flags)}`", measure(RUNS / f"ablation-{stage}", *common, *flags))
        for stage, (label, flags) in enumerate(ABLATION.items())
    ]
    stages.append(("Selecting the Marines in turn: the shipped config", "none", shipped(ABLATED)))
    rows = [
        [label, flags, interval(each["test"]), f"{each['step']:,}", f"{each['seconds'] / 60:.1f}"]
        for label, flags, each in stages
    ]
    replace_table(PAGE, "ablation", markdown_table(["Agent", "Flags", "Score", "Steps", "Minutes"], rows))


def main() -> None:
    known = (*MINIGAMES, "ablation")
    names = sys.argv[1:] or known
    if unknown := set(names) - set(known):
        raise SystemExit(f"Neither a minigame nor 'ablation': {', '.join(sorted(unknown))}")
    for name in names:
        if name == "ablation":
            write_ablation()
        else:
            write_map(name)
        if name == "MoveToBeacon":
            write_backends()


if __name__ == "__main__":
    main()
