"""Trains the DQN without a run folder, for the benchmarks that time it."""

from collections.abc import Callable
from typing import Any


def start_dqn(settings: dict[str, Any]) -> tuple[Any, Any, Callable[[int], int]]:
    """The config, the agent, and a function that trains it for some more steps and gives their total."""
    from sc2bot.agents.registry import build_agent
    from sc2bot.envs.factory import open_task
    from sc2bot.runs.config import from_flags, resolve
    from sc2bot.training.loop import LocalDriver

    config = resolve([from_flags(settings)])
    task = open_task(config.env, config.env_settings, config.run.num_envs)
    agent = build_agent("dqn", task.spec, config.agent_settings, config.run)
    driver = LocalDriver(agent, task, config.run.seed)

    def train(steps: int) -> int:
        end = agent.steps + steps
        while agent.steps < end:
            driver.advance()
        return agent.steps

    return config, agent, train
