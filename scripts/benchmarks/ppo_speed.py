"""Times PPO on CartPole beside Stable-Baselines3, and rewrites the table in docs/speed.md.

Usage: python scripts/benchmarks/ppo_speed.py    (on idle cores, with the `benchmark` extra installed)

Each library trains in a fresh process, one after the other, with the same settings and the same cores.
Stable-Baselines3 standardises advantages for each minibatch and clips both networks' gradients together;
sc2bot standardises for each rollout and clips each network apart.
The exit status is 1 if sc2bot takes more than half of Stable-Baselines3's time, or does not learn.
"""

import functools
import sys
import tempfile
import time
from collections.abc import Callable
from typing import NamedTuple

from _sb3 import in_fresh_process, sb3_name
from _tables import machine, markdown_table, replace_table

TASK, STEPS, EPISODES = "CartPole-v1", 100_000, 20
GOAL, LEARNED_SCORE = 0.5, 475
TRIAL_STEPS = 2048


class Setup(NamedTuple):
    num_envs: int
    n_step: int
    epochs: int
    batch_size: int
    gamma: float
    gae_lambda: float
    learning_rate: float
    final_share: float  # of the learning rate and the clip range


class Timing(NamedTuple):
    start_up: float
    training: float
    score: float


SETUPS = {
    "RL Baselines3 Zoo's, 8 games": Setup(8, 32, 20, 256, 0.98, 0.8, 1e-3, 0.0),
    "Stable-Baselines3's defaults, 1 game": Setup(1, 2048, 10, 64, 0.99, 0.95, 3e-4, 1.0),
}


def steps_for(setup: Setup) -> int:
    """Stable-Baselines3 finishes its last rollout, so both are given whole rollouts."""
    rollout = setup.num_envs * setup.n_step
    return -(-STEPS // rollout) * rollout


def time_sc2bot(setup: Setup) -> Timing:
    started = time.monotonic()
    import sc2bot

    settings = setup._asdict()
    share = settings.pop("final_share")
    settings |= {
        "final_rate_share": share,
        "final_clip_share": share,
        "trunk": [{"kind": "dense", "units": 64, "activation": "tanh", "initializer": "orthogonal"}] * 2,
        "separate_networks": True,
        "normalize_observations": False,
        "reward_transform": "none",
        "clip_range": 0.2,
        "value_weight": 0.5,
        "entropy_weight": 0,
        "max_gradient_norm": 0.5,
        "kl_target": 0,  # every epoch is made
        "eval_episodes": 0,
        "number_steps": steps_for(setup),
    }
    with tempfile.TemporaryDirectory() as folder:
        # The loop's own clock covers compiling, logging and saving too.
        training = sc2bot.train(TASK, agent="ppo", save_dir=folder, quiet=True, **settings).seconds
        start_up = time.monotonic() - started - training
        return Timing(start_up, training, sc2bot.evaluate(folder, episodes=EPISODES).mean)


def time_stable_baselines(setup: Setup) -> Timing:
    started = time.monotonic()
    # It would load TensorFlow through TensorBoard, which its own users do not pay for.
    sys.modules["torch.utils.tensorboard"] = None
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.evaluation import evaluate_policy

    def falling(first: float) -> Callable[[float], float]:
        return lambda left: first * (setup.final_share + left * (1 - setup.final_share))

    new_model = functools.partial(
        PPO,
        "MlpPolicy",
        make_vec_env(TASK, setup.num_envs, seed=0),
        learning_rate=falling(setup.learning_rate),
        clip_range=falling(0.2),
        n_steps=setup.n_step,
        n_epochs=setup.epochs,
        batch_size=setup.batch_size,
        gamma=setup.gamma,
        gae_lambda=setup.gae_lambda,
        seed=0,
        device="cpu",
    )
    model = new_model()
    start_up = time.monotonic() - started

    def seconds_to_learn(learner: PPO, steps: int, threads: int) -> float:
        torch.set_num_threads(threads)
        begun = time.monotonic()
        learner.learn(steps)
        return time.monotonic() - begun

    # On networks this small, PyTorch's default threads can be slower than one. It gets the better.
    counts = sorted({1, torch.get_num_threads()})
    seconds_to_learn(new_model(), TRIAL_STEPS, 1)  # warms up
    threads = min(counts, key=lambda count: seconds_to_learn(new_model(), TRIAL_STEPS, count))
    training = seconds_to_learn(model, steps_for(setup), threads)
    score, _ = evaluate_policy(model, make_vec_env(TASK, EPISODES, seed=1), EPISODES)
    return Timing(start_up, training, float(score))


def main() -> int:
    rival = sb3_name()
    rows, met = [], []
    for title, setup in SETUPS.items():
        ours, theirs = (in_fresh_process(timer, setup) for timer in (time_sc2bot, time_stable_baselines))
        met.append(ours.training <= GOAL * theirs.training and ours.score >= LEARNED_SCORE)
        for library, timing in (("sc2bot", ours), (rival, theirs)):
            share = timing.training / theirs.training
            rows.append(
                [
                    title,
                    library,
                    f"{timing.start_up:.1f}",
                    f"{timing.training:.1f}",
                    f"{share:.2f}",
                    f"{timing.score:.0f}",
                ]
            )
    table = markdown_table(
        ["Settings", "Library", "Start-up, s", "Training, s", "Share of the time", "Score"], rows
    )
    replace_table("docs/speed.md", "ppo", f"{table}\n\nMeasured on {machine()}.")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
