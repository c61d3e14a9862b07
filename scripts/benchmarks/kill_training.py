"""Kills a tiny run with SIGKILL again and again, checks it each time, and writes the table in docs/runs.md.

Usage: python scripts/benchmarks/kill_training.py [KILLS]
"""

import contextlib
import json
import multiprocessing
import random
import re
import sys
import tempfile
import time
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from pathlib import Path

from _tables import markdown_table, replace_table

import sc2bot
from sc2bot.networks.runtime import configure_tensorflow
from sc2bot.runs.checkpoints import Checkpoints
from sc2bot.storage import PARTIAL_SUFFIX

LOG_STEPS, SAVE_STEPS = 20, 60
TINY = {
    "num_envs": 4,
    "game_steps_per_episode": 80,
    "trunk": [{"kind": "conv", "filters": 2, "kernel": 1}],
    "unit_list": 0,
    "xla": False,
    "batch_size": 8,
    "n_step": 4,
    "learn_freq": 8,
    "training_start": 20,
    "mem_size": 1000,
    "save_steps": SAVE_STEPS,
    "log_steps": LOG_STEPS,
    "eval_steps": SAVE_STEPS,
    "eval_episodes": 2,
}
PATIENCE_SECONDS = 300


def train(run: Path, log: Path, number_steps: int) -> None:
    with log.open("w", buffering=1) as file, contextlib.redirect_stderr(file):
        sc2bot.train("MoveToBeacon", save_dir=run, number_steps=number_steps, **TINY)


def require(holds: object, fault: str) -> None:
    if not holds:
        raise SystemExit(f"FAILED: {fault}")


def wait_until(condition: Callable[[], bool], trainer: BaseProcess) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        require(trainer.is_alive() and time.monotonic() < deadline, "the trainer stopped by itself")
        time.sleep(0.001)


def newest_step(run: Path) -> int:
    return max(Checkpoints(run / "checkpoints").steps(), default=0)


def is_saving(run: Path) -> bool:
    return any(run.glob(f"checkpoints/.*{PARTIAL_SUFFIX}"))


def check(run: Path, log: Path, began_at: int) -> None:
    said = log.read_text()
    # A kill between an evaluation and the next save leaves a best checkpoint that is ahead of the run.
    retired = re.findall(r"before the best checkpoint's step .* --checkpoint=(best\.\d+)", said)
    require(said.count("sc2bot: ") == len(retired), f"the trainer warned: {said}")
    require(all((run / "checkpoints" / f"{name}.npz").exists() for name in retired), "a retired best is lost")
    resumed = re.search(r"Resuming from step ([\d,]+)", said)
    require((int(resumed[1].replace(",", "")) if resumed else 0) == began_at, f"not from {began_at}: {said}")
    # Only the row that the kill cut may be torn, and the next trainer must drop it.
    *rows, _ = (run / "metrics.jsonl").read_text().split("\n")
    steps = [json.loads(row)["step"] for row in rows]
    require(steps == [LOG_STEPS * (row + 1) for row in range(len(rows))], f"rows repeat or lack: {steps}")
    require(LOG_STEPS * len(rows) >= newest_step(run), "rows before the checkpoint are lost")


def main(kills: int) -> None:
    configure_tensorflow()
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["keras", "sc2bot.agents.dqn.agent", "sc2bot.engine.games"])
    chance, inside_a_save = random.Random(0), 0
    with tempfile.TemporaryDirectory() as folder:
        run, log = Path(folder) / "run", Path(folder) / "log"
        for kill in range(kills):
            began_at = newest_step(run)
            trainer = processes.Process(target=train, args=(run, log, 10**9))
            trainer.start()
            try:
                wait_until(lambda step=began_at: newest_step(run) > step, trainer)
                time.sleep(chance.uniform(0, 0.3))
                if kill % 3 == 0:
                    wait_until(lambda: is_saving(run), trainer)
            finally:
                trainer.kill()
                trainer.join()
            inside_a_save += is_saving(run)
            check(run, log, began_at)

        began_at = newest_step(run)
        trainer = processes.Process(target=train, args=(run, log, began_at + SAVE_STEPS))
        trainer.start()
        trainer.join()
        check(run, log, began_at)
        require(trainer.exitcode == 0 and not is_saving(run), "the run did not end cleanly")
        require(inside_a_save, "no kill fell inside a save")
    header = ["Kills", "Inside a save", "Resumed whole"]
    replace_table("docs/runs.md", "kills", markdown_table(header, [[kills, inside_a_save, kills]]))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 30)
