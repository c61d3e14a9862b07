"""For test_split_learner: TensorFlow's devices are fixed once it runs, so this needs its own process."""

import contextlib
import json
import sys
from pathlib import Path

import numpy as np

import sc2bot
from sc2bot.agents.registry import build_agent
from sc2bot.envs.opening import open_task
from sc2bot.errors import UserError
from sc2bot.networks.devices import find_devices
from sc2bot.runs.config import from_flags, resolve
from sc2bot.training.loop import LocalDriver

folder, devices = Path(sys.argv[1]), find_devices(3)

import tensorflow as tf  # noqa: E402
from sc2bot.agents.dqn.split_learner import SplitLearner  # noqa: E402


def weights(agent):
    return np.concatenate([each.ravel() for each in agent.policy_state().values()])


def compare(name, **settings):
    """Three updates on batches of 16, which three devices share unevenly."""
    config = resolve([from_flags({"num_envs": 8, "mem_size": 500, "training_start": 10**9} | settings)])
    with contextlib.closing(open_task(config.env, config.env_settings, 8)) as task:
        single, split = (build_agent("dqn", task.spec, config.agent_settings, config.run) for _ in range(2))
        driver = LocalDriver(single, task, 0)
        for _ in range(20):
            driver.advance()
    compute, used = split.learner.compute_gradients, []

    def watched(batch):
        used.append(tf.identity(batch.reward).device[-5:])
        return compute(batch)

    split.learner.compute_gradients = watched
    updater, rng, before = (
        SplitLearner(split.learner, task.spec, 16, devices),
        np.random.default_rng(0),
        weights(split),
    )
    results = {"single": [], "split": []}
    for _ in range(3):
        batch = single.memory.sample(16, 1.0, rng)[1]
        batch = batch._replace(weight=rng.random(16, np.float32), reward=rng.random(16, np.float32))
        for key, each in (("single", single.learner), ("split", updater)):
            loss, errors = each.update(batch, 0.01)
            results[key] += [loss, *errors]
    changes = {"single_change": weights(single) - before, "split_change": weights(split) - before}
    np.savez(folder / name, used=used, **results, **changes)


compare("clipped", env="MoveToBeacon", unit_list=0, optimizer="sgd", max_gradient_norm=0.05)
compare("unclipped", env="CartPole-v1", optimizer="sgd", max_gradient_norm=0)
compare("adam", env="CartPole-v1")

# The soft rule centres its errors within each part, so a split batch is close to a whole one, not equal.
soft = {"env": "DefeatRoaches", "number_steps": 256, "num_envs": 8, "training_start": 0, "learn_freq": 256}
soft |= {"batch_size": 128, "optimizer": "sgd", "eval_episodes": 0, "xla": False, "quiet": True}
for name, changes in {"soft_0": {"training_start": 999}, "soft_1": {}, "soft_2": {"devices": 2}}.items():
    sc2bot.train(save_dir=folder / name, **soft | changes)

run = {"env": "CartPole-v1", "save_dir": folder / "run", "eval_episodes": 0, "quiet": True}
sc2bot.train(**run, devices=2, number_steps=1600)
refusals = []
for settings in ({"devices": 4}, {"devices": 3, "batch_size": 2}):
    try:
        sc2bot.train(**run, **settings)
    except UserError as error:
        refusals.append(str(error))
(folder / "refusals.json").write_text(json.dumps(refusals))
