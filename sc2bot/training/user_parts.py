"""Puts the user's reward function into a task, and tries the user's agent before it trains."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from sc2bot.agents.base import Agent
from sc2bot.agents.policy import Decision
from sc2bot.agents.random_agent import RandomPolicy
from sc2bot.envs.task import Observation, Step, Task
from sc2bot.errors import UserError
from sc2bot.interface import Snapshot
from sc2bot.runs.config import Config
from sc2bot.runs.loading import new_agent

RewardFunction = Callable[[Observation, Observation, np.ndarray], Any]


class RewardedTask(Task):
    """Another task with the user's reward. The episodes' scores stay the game's own."""

    def __init__(self, task: Task, reward: RewardFunction) -> None:
        self._task, self._reward = task, reward
        self.spec, self.num_envs = task.spec, task.num_envs
        self.backend, self.game, self.build = task.backend, task.game, task.build

    def reset(self, seed: int) -> Observation:
        self._observation = self._task.reset(seed)
        return self._observation

    def step(self, actions: np.ndarray) -> Step:
        step = self._task.step(actions)
        given = self._reward(self._observation, step.next_observation, step.reward)
        try:
            reward = np.asarray(given)
        except ValueError:  # ragged
            reward = np.asarray(given, object)
        if reward.shape != step.reward.shape or reward.dtype.kind not in "biuf":
            raise UserError(
                f"The reward function should give one number for each game, of shape {step.reward.shape}; "
                f"got {reward.dtype} of shape {reward.shape}."
            )
        reward = np.where(step.broken, 0, reward).astype(np.float32)
        if not np.isfinite(reward).all():
            raise UserError("The reward function gave NaN or an infinite value.")
        self._observation = step.observation
        return step._replace(reward=reward)

    def stagger(self) -> None:
        self._task.stagger()

    def spectate(self, env: int, final: bool = False) -> Snapshot | np.ndarray:
        return self._task.spectate(env, final)

    def close(self) -> None:
        self._task.close()


def with_reward(task: Task, config: Config) -> Task:
    reward = config.find_user_code("reward")
    return task if reward is None else RewardedTask(task, reward)


def try_user_parts(task: Task, config: Config) -> None:
    """Plays one step, so that a wrong type or shape is named before the run stores anything."""
    if not config.user_code.keys() & {"agent", "reward"}:
        return
    task = with_reward(task, config)
    observation, first = task.reset(0), np.ones(task.num_envs, bool)
    if "agent" not in config.user_code:
        task.step(RandomPolicy(task.spec, 0).act(observation, first).actions)
        return
    agent = new_agent(config, task.spec)  # a throwaway agent, so that the run's does not learn this step
    _check_decision(agent.policy(task.num_envs, 0.0, 0).act(observation, first), task, "The policy's act")
    agent.begin(observation)
    decision = agent.act(observation, first)
    _check_decision(decision, task, f"{config.agent}.act")
    agent.learn(observation, decision, task.step(decision.actions))
    if agent.steps != task.num_envs:
        raise UserError(f"{config.agent}.learn should add the number of games to self.steps.")
    _check_state(agent, config.agent)


def _check_decision(decision: object, task: Task, source: str) -> None:
    if not (isinstance(decision, Decision) and isinstance(decision.actions, np.ndarray)):
        raise UserError(f"{source} should give a Decision with an array of actions; got {decision!r:.60}.")
    codec, games = task.spec.codec, task.num_envs
    if codec is None:
        shape = (games, task.spec.action_size)
        if decision.actions.shape != shape:
            raise UserError(f"{source} should give actions of shape {shape}; got {decision.actions.shape}.")
        return
    try:
        codec.checked(decision.actions, games)
    except ValueError as error:
        raise UserError(f"{source}: {error}") from None
    if decision.values is not None and np.shape(decision.values) != (games, codec.size):
        raise UserError(
            f"{source} should give values of shape {games, codec.size}; got {np.shape(decision.values)}."
        )


def _check_state(agent: Agent, name: str) -> None:
    state = agent.training_state()
    try:
        values, arrays = state
        json.dumps({**values})
    except (TypeError, ValueError):
        raise UserError(
            f"{name}.training_state should give a dict that JSON can hold, and one of arrays."
        ) from None
    for method, result in (
        ("policy_state", agent.policy_state()),
        ("training_state", arrays),
        ("metrics", agent.metrics()),
    ):
        if not isinstance(result, dict) or not all(
            isinstance(key, str) and np.asarray(each).dtype.kind in "biuf" for key, each in result.items()
        ):
            raise UserError(
                f"{name}.{method} should give numbers or arrays of them by name; got {result!r:.60}."
            )
