"""Stable-Baselines3's DQN and MaskablePPO on our Gymnasium environment, with a value for each cell."""

# ruff: noqa: E402

import functools
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

# It would load TensorFlow through TensorBoard, which its own users do not pay for.
sys.modules["torch.utils.tensorboard"] = None

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticCnnPolicy
from stable_baselines3 import DQN
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import DummyVecEnv
from stable_baselines3.dqn.policies import CnnPolicy
from torch import nn

from sc2bot.agents.policy import Decision

_SELECT_ARMY = 1
Conv = tuple[int, int, int]  # filters, kernel and dilation


class SelectsFirst(gymnasium.Wrapper):
    """The DQN has no masks, so it is spared the selection that our mask forces."""

    def reset(self, **arguments: Any) -> tuple[Any, dict]:
        self.env.reset(**arguments)
        observation, *_, info = self.env.step(_SELECT_ARMY)
        return observation, info


def screen_only(env: gymnasium.Env) -> gymnasium.Env:
    """MaskablePPO asks `action_masks` for the click masks, and its CNN takes a single image."""
    space = env.observation_space["screen"]
    return gymnasium.wrappers.TransformObservation(env, lambda observation: observation["screen"], space)


class ActionValues(BaseFeaturesExtractor):
    """sc2bot's conv trunk, with an empty map head and a global_pool for the other head."""

    def __init__(self, space: gymnasium.spaces.Box, actions: int, convs: Sequence[Conv]) -> None:
        planes, height, width = space.shape
        super().__init__(space, actions)
        functions, other_size = divmod(actions, height * width)
        layers = []
        for filters, kernel, dilation in convs:
            layers += [nn.Conv2d(planes, filters, kernel, padding="same", dilation=dilation), nn.ReLU()]
            planes = filters
        self.trunk = nn.Sequential(*layers)
        self.cells, self.other = nn.Conv2d(planes, functions, 1), nn.Linear(2 * planes, other_size)

    def forward(self, screen: torch.Tensor) -> torch.Tensor:
        image = self.trunk(screen)
        pooled = torch.cat([image.mean((2, 3)), image.amax((2, 3))], 1)
        return torch.cat([self.other(pooled), self.cells(image).flatten(1)], 1)


class CellQ(CnnPolicy):
    def make_q_net(self) -> Any:
        network = super().make_q_net()
        network.q_net = nn.Identity()
        return network


class CellPolicy(MaskableActorCriticCnnPolicy):
    """The critic has a trunk of its own, and a hidden layer over its cells."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        layout = {"net_arch": {"pi": [], "vf": [64]}, "share_features_extractor": False}
        super().__init__(*arguments, **options, **layout)
        self.action_net = nn.Identity()


def learner(algorithm: str, name: str, game: dict, games: int, convs: Sequence[Conv], **options: Any) -> Any:
    wrapper = SelectsFirst if algorithm == "DQN" else screen_only
    envs = DummyVecEnv([lambda: wrapper(gymnasium.make(f"sc2bot/{name}-v0", **game))] * games)
    network = {
        "features_extractor_class": ActionValues,
        "features_extractor_kwargs": {"actions": int(envs.action_space.n), "convs": convs},
    }
    if algorithm == "MaskablePPO":
        build = functools.partial(
            MaskablePPO, CellPolicy, n_steps=32, batch_size=128, gae_lambda=0.8, ent_coef=0.005
        )
    else:
        build = functools.partial(
            DQN,
            CellQ,
            buffer_size=40_000,
            learning_starts=1000,
            batch_size=64,
            train_freq=1,  # of a step of all the games
            target_update_interval=1600,
            exploration_final_eps=0.2,
            exploration_fraction=0.9,
        )
    return build(envs, policy_kwargs=network, seed=0, device="cpu", **options)


def on_best_threads(new: Callable[[], Any], steps: int) -> Any:
    """A new model, on PyTorch's default threads or on one, whichever is faster."""

    def seconds(threads: int) -> float:
        torch.set_num_threads(threads)
        model, begun = new(), time.monotonic()
        model.learn(steps)
        return time.monotonic() - begun

    counts = sorted({1, torch.get_num_threads()})
    seconds(1)  # warms up
    torch.set_num_threads(min(counts, key=seconds))
    return new()


class Greedy:
    def __init__(self, model: Any, codec: Any) -> None:
        self._model, self._codec = model, codec

    def act(self, observation: dict[str, np.ndarray], first: np.ndarray) -> Decision:
        screen = observation["screen"]
        if isinstance(self._model, DQN):
            return Decision(np.where(first, _SELECT_ARMY, self._model.predict(screen, deterministic=True)[0]))
        mask = self._codec.allowed(observation)
        return Decision(self._model.predict(screen, action_masks=mask, deterministic=True)[0])
