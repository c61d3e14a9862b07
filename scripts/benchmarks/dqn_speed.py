"""Times the DQN side by side, and rewrites its tables in docs/speed.md.

    python scripts/benchmarks/dqn_speed.py [cores] [rival] [--older=CHECKOUT]

cores    2 cores against 1. The goal is 1.7 times the steps a second.
rival    The same work as Stable-Baselines3's DQN, which the `benchmark` extra installs.
         The goal is 1.5 times its steps a second.
--older  Against the default agent of an older checkout, on 2 cores. The goals are 0.7 times its steps a
         second, and at most 1.3 times its time to a score of 150 on CollectMineralShards.

With no argument it runs cores and rival. Run it on two or more idle cores. Each measurement has a fresh
process. The exit status is 1 if a goal is missed.
"""

import argparse
import contextlib
import math
import os
import runpy
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from _sb3 import fresh_process, in_fresh_process, sb3_name
from _tables import ROOT, machine, markdown_table, replace_table
from _training import start_dqn

PAGE = "docs/speed.md"
TRAINING_HELPER = "scripts/benchmarks/_training.py"  # each checkout is started by its own
CORES_GOAL, RIVAL_GOAL, OLDER_SPEED_GOAL, OLDER_TIME_GOAL = 1.7, 1.5, 0.7, 1.3
DEFAULT_MAPS = "CollectMineralShards", "DefeatZerglingsAndBanelings", "BuildMarines"
ESTIMATED_CORES = 8, 16
SLICES, SLICE_STEPS = 8, 8192  # a slice is a whole number of updates, in every release
RACE_MAP, RACE_SCORE, RACE_SEEDS = "CollectMineralShards", 150, (0, 1, 2)
RACE_EVALUATIONS = {"eval_steps": 100_000, "eval_episodes": 32}
MAP, GAMES, WARM_UP_STEPS, RIVAL_SLICE_STEPS = "MoveToBeacon", 32, 2048, 2048
GAME = {
    "screen_resolution": 24,
    "screen_window": (1, 1, 23, 17),
    "screen_layers": ("neutral", "selected"),
    "functions": ("select_army", "Move_screen"),
}
ONE_THREAD = "TF_NUM_INTRAOP_THREADS"
WIDTHS = 16, 32
BATCH, LEARN_FREQ = 64, 32
# The textbook DQN, which is what Stable-Baselines3 has.
SAME_WORK = GAME | {
    "grid_resolution": None,
    "click_masks": False,
    "unit_list": 0,
    "history": False,
    "counters": (),
    "randomize": False,
    "trunk": [{"kind": "conv", "filters": width} for width in WIDTHS],
    "other_head": [{"kind": "global_pool"}],
    "xla": False,
    "num_envs": GAMES,
    "batch_size": BATCH,
    "learn_freq": LEARN_FREQ,
    "n_step": 1,
    "double_q": False,
    "dueling": False,
    "prioritized": False,
    "fresh_share": 0,
    "learning_rule": "max",
    "normalize_returns": False,
    "loss": "huber",
    "optimizer": "adam",
    "max_gradient_norm": 10,
    "mem_size": 40_000,
    "training_start": 1000,
    "target_update": 50,
    "explore_step": 0,  # so that both pick actions with the network at every step
    "final_epsilon": 0,
}


def seconds_for(work: Callable[[], object], repeats: int = 1) -> float:
    begun = time.monotonic()
    for _ in range(repeats):
        work()
    return (time.monotonic() - begun) / repeats


def enter(checkout: Path, cores: int) -> None:
    """Holds this fresh process to some cores, and to one checkout's sc2bot."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    sys.path.insert(0, str(checkout))
    import sc2bot

    if Path(sc2bot.__file__).parents[1] != checkout:
        raise RuntimeError(f"{sc2bot.__file__} was loaded in place of the sc2bot in {checkout}.")


def start_default(name: str, cores: int, checkout: Path) -> None:
    global _default
    enter(checkout, cores)
    _default = runpy.run_path(str(checkout / TRAINING_HELPER))["start_dqn"]({"env": name})
    _default[2](2 * SLICE_STEPS)


def time_a_slice() -> np.ndarray:
    """Seconds on the clock, of the thread that steps the games, and of the whole process."""
    _, agent, train = _default
    clocks = time.monotonic, time.thread_time, time.process_time
    begun = np.array([clock() for clock in clocks])
    train(SLICE_STEPS)
    agent.policy_state()  # waits for the running update
    return np.array([clock() for clock in clocks]) - begun


def default_speeds(name: str, *contenders: tuple[int, Path]) -> list[tuple[float, float]]:
    """For each number of cores and checkout: steps a second, and the serial share of the CPU time.

    The contenders take turns, since a shared machine's speed drifts.
    """
    with contextlib.ExitStack() as stack:
        pools = [stack.enter_context(fresh_process()) for _ in contenders]
        for job in [pool.submit(start_default, name, *x) for pool, x in zip(pools, contenders, strict=True)]:
            job.result()
        totals = np.sum([[pool.submit(time_a_slice).result() for pool in pools] for _ in range(SLICES)], 0)
    return [(SLICES * SLICE_STEPS / clock, thread / process) for clock, thread, process in totals]


def warm_learner(name: str, cores: int) -> tuple[Any, Any, int]:
    """The default learner once it is compiled and idle, a batch for it, and the steps between its updates."""
    enter(ROOT, cores)
    config, agent, train = start_dqn({"env": name})
    train(SLICE_STEPS)
    agent.policy_state()  # waits for the running update
    _, batch = agent.memory.sample(1, np.random.default_rng(0))
    return agent.learner, batch, config.agent_settings.learn_freq


def update_limits(name: str) -> list[float]:
    """The most steps a second that the updates allow, for each of ESTIMATED_CORES. They run one at a time."""
    learner, batch, learn_freq = warm_learner(name, 1)
    gradient, _ = learner.compute_gradient(batch, 0.9, 1.0)
    sharded = seconds_for(lambda: learner.compute_gradient(batch, 0.9, 1.0), 40)
    serial = seconds_for(lambda: learner.apply_gradient(gradient, 1e-5), 100)
    limits = []
    for cores in ESTIMATED_CORES:
        with mock.patch("sc2bot.cores.usable_cores", return_value=cores):
            shards = len(learner.shards_of(batch))
        limits.append(learn_freq / (serial + sharded / shards))
    return limits


def update_rate(name: str) -> tuple[float, float]:
    """The FLOP a second of the matrix products in the default update, and of one large product."""
    learner, batch, _ = warm_learner(name, 2)
    import tensorflow as tf

    arguments = tf.nest.map_structure(tf.constant, (learner.weights, learner.weights, batch, 0.9, 1.0))
    work = 0
    for op in tf.function(learner._gradient).get_concrete_function(*arguments).graph.get_operations():
        if "MatMul" in op.type:
            is_transposed = op.get_attr("transpose_a" if op.type == "MatMul" else "adj_x")
            work += 2 * op.outputs[0].shape.num_elements() * op.inputs[0].shape[-2 if is_transposed else -1]
    update = work / seconds_for(lambda: learner.update(batch, 0.9, 1.0, 1e-5), 100)
    matrix = tf.random.normal([2048, 2048])
    return update, 2 * 2048**3 / min(seconds_for(lambda: (matrix @ matrix).numpy()) for _ in range(8))


def seconds_to_score(seed: int, checkout: Path) -> float:
    """Of training, with its compiling and evaluations. Infinite if the default run ends below the score."""
    enter(checkout, 2)
    import sc2bot

    callbacks = [lambda metrics: metrics.get("eval_score", 0) < RACE_SCORE]
    with tempfile.TemporaryDirectory() as folder:
        run = sc2bot.train(
            RACE_MAP, seed=seed, save_dir=folder, callbacks=callbacks, quiet=True, **RACE_EVALUATIONS
        )
    return run.seconds if run.best_score >= RACE_SCORE else math.inf


def start_ours(environment: dict[str, str]) -> int:
    """Returns the number of weights."""
    global _train
    os.environ.update(environment)
    _, agent, train = start_dqn({"env": MAP} | SAME_WORK)

    def _train(steps: int) -> float:
        train(steps)
        agent.policy_state()  # waits for the running update
        return 0

    _train(WARM_UP_STEPS)
    return sum(math.prod(each.shape) for each in agent.learner.network.variables)


def start_rival() -> int:
    """Returns the number of weights."""
    global _train
    from _sb3_on_minigames import learner, on_best_threads

    def new() -> Any:
        options = {"exploration_initial_eps": 0, "exploration_final_eps": 0}
        return learner(
            "DQN", MAP, GAME, GAMES, [(width, 3, 1) for width in WIDTHS], batch_size=BATCH, **options
        )

    model = on_best_threads(new, WARM_UP_STEPS)
    model.learn(WARM_UP_STEPS)
    step_games, seconds = model.env.step_wait, []

    def timed_step() -> Any:
        begun = time.monotonic()
        result = step_games()
        seconds.append(time.monotonic() - begun)
        return result

    def _train(steps: int) -> float:
        seconds.clear()
        model.learn(steps, reset_num_timesteps=False)
        return sum(seconds)

    model.env.step_wait = timed_step
    return sum(each.numel() for each in model.q_net.parameters())


def time_the_same_work() -> tuple[float, float]:
    """The seconds of one slice, and those of them in which only the games were stepped."""
    begun = time.monotonic()
    in_games = _train(RIVAL_SLICE_STEPS)
    return time.monotonic() - begun, in_games


def on_more_cores(where: str) -> bool:
    rows, gains = [], []
    for name in DEFAULT_MAPS:
        (one, _), (two, serial) = default_speeds(name, (1, ROOT), (2, ROOT))
        # The games' thread and the updates work at the same time, so the slower of them is the limit.
        estimates = (
            f"{min(1 / serial, limit / one, cores / 2 * min(two / one, 2)):.1f}"
            for cores, limit in zip(ESTIMATED_CORES, in_fresh_process(update_limits, name), strict=True)
        )
        rows.append([name, f"{one:,.0f}", f"{two:,.0f}", f"{two / one:.2f}", f"{serial:.0%}", *estimates])
        gains.append(two / one)
    header = ["Map", "Steps/s, 1 core", "Steps/s, 2 cores", "Times", "Serial share"]
    table = markdown_table([*header, *(f"Times on {n}, estimated" for n in ESTIMATED_CORES)], rows)
    update, product = in_fresh_process(update_rate, DEFAULT_MAPS[1])
    share = (
        f"On {DEFAULT_MAPS[1]} an update does {update / 1e9:.0f} GFLOP/s of matrix products, which is "
        f"{update / product:.0%} of the {product / 1e9:.0f} GFLOP/s at which TensorFlow multiplies two "
        "2048 x 2048 matrices."
    )
    replace_table(PAGE, "cores", f"{table}\n\n{share} {where}")
    return min(gains) >= CORES_GOAL


def beside_older(older: Path, where: str) -> bool:
    rows, ratios = [], []
    for name in DEFAULT_MAPS:
        (then, _), (now, _) = default_speeds(name, (2, older), (2, ROOT))
        rows.append([f"Steps/s on {name}", f"{then:,.0f}", f"{now:,.0f}", f"{now / then:.2f}"])
        ratios.append(now / then)
    pairs = [
        [in_fresh_process(seconds_to_score, seed, each) for each in (older, ROOT)] for seed in RACE_SEEDS
    ]
    times = np.array(pairs).T
    slowness = times[1].mean() / times[0].mean()
    by_seed = (", ".join(f"{x:.0f}" if math.isfinite(x) else "never" for x in each) for each in times)
    rows.append([f"Seconds to {RACE_SCORE} on {RACE_MAP}, by seed", *by_seed, f"{slowness:.2f}"])
    table = markdown_table(["On 2 cores", "The older default", "Today's", "Times"], rows)
    replace_table(PAGE, "older", f"{table}\n\n{where}")
    return min(ratios) >= OLDER_SPEED_GOAL and slowness <= OLDER_TIME_GOAL


def beside_rival(where: str) -> bool:
    rival = sb3_name()
    starts = (start_ours, {}), (start_ours, {ONE_THREAD: "1"}), (start_rival,)
    with contextlib.ExitStack() as stack:
        pools = [stack.enter_context(fresh_process()) for _ in starts]
        our_weights, _, their_weights = (
            pool.submit(*start).result() for pool, start in zip(pools, starts, strict=True)
        )
        slices = [[pool.submit(time_the_same_work).result() for pool in pools] for _ in range(SLICES)]
    seconds, in_games = np.mean(slices, 0).T
    usual, tuned, theirs = RIVAL_SLICE_STEPS / seconds
    without_games = RIVAL_SLICE_STEPS / (seconds - in_games)[-1]
    rows = [
        [name, f"{weights:,}", f"{rate:,.0f}", f"{rate / theirs:.2f}"]
        for name, weights, rate in (
            ("sc2bot", our_weights, usual),
            (f"sc2bot with `{ONE_THREAD}=1`", our_weights, tuned),
            (f"{rival}, on its faster thread count", their_weights, theirs),
            ("The same, if its games took no time", their_weights, without_games),
        )
    ]
    table = markdown_table(["Library", "Weights", "Steps/s", "Times"], rows)
    replace_table(PAGE, "speed", f"{table}\n\n{where}")
    return usual >= RIVAL_GOAL * theirs


def main() -> int:
    parts = {"cores": on_more_cores, "rival": beside_rival}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--older", type=Path, metavar="CHECKOUT")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"{unknown.pop()} is neither cores nor rival")
    if arguments.older and not (arguments.older / TRAINING_HELPER).is_file():
        parser.error(f"{arguments.older} is not a checkout of sc2bot: it has no {TRAINING_HELPER}")
    if len(os.sched_getaffinity(0)) < 2:
        parser.error("this needs two cores")
    chosen = arguments.parts or ([] if arguments.older else list(parts))
    if "rival" in chosen:
        sb3_name()  # fails now, not after the other parts
    where = f"`builtin` backend; {machine()}."
    met = [parts[name](where) for name in chosen]
    if arguments.older:
        met.append(beside_older(arguments.older.resolve(), where))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
