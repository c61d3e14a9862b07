"""Ways to play a task, for the tests beside this file."""

import numpy as np

from sc2bot.agents.random_agent import RandomPolicy


def played(task, steps):
    """The observations of random play."""
    policy, observation = RandomPolicy(task.spec, 0), task.reset(0)
    for _ in range(steps):
        yield observation
        observation = task.step(policy.act(observation, np.zeros(task.num_envs, bool)).actions).observation


def call(task, name, cells=0):
    """One step of a function in every game. A cell is y * width + x."""
    codec = task.codec
    return task.step(codec.join([codec.names.index(name)] * task.num_envs, *np.divmod(cells, codec.width)))


def mask_of(task, observation, name):
    """[N, H x W] of a spatial function."""
    function = task.codec.names.index(name) - task.codec.other_size
    return observation["click_masks"][:, function].reshape(task.num_envs, -1)


def is_available(task, observation, name):
    return observation["available"][0, task.codec.names.index(name)]
