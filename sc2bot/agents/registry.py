"""The learning agents by name. An agent's module, and so TensorFlow, is loaded only when it is built."""

import importlib
from typing import TYPE_CHECKING, NamedTuple

from sc2bot.envs.task import TaskSpec
from sc2bot.networks.runtime import start_tensorflow
from sc2bot.settings.dqn import DqnSettings
from sc2bot.settings.network import AgentSettings
from sc2bot.settings.policy_gradient import A2cSettings, A3cSettings, PpoSettings, ReinforceSettings
from sc2bot.settings.run import RunSettings

if TYPE_CHECKING:
    from sc2bot.agents.base import Agent


class AgentKind(NamedTuple):
    settings: type[AgentSettings]
    module: str
    class_name: str
    scales: bool = False  # whether the agent supports --actors and --devices


AGENTS = {
    "dqn": AgentKind(DqnSettings, "sc2bot.agents.dqn.agent", "Dqn", scales=True),
    "reinforce": AgentKind(ReinforceSettings, "sc2bot.agents.policy_gradient.reinforce", "Reinforce"),
    "a2c": AgentKind(A2cSettings, "sc2bot.agents.policy_gradient.actor_critic", "A2c"),
    "a3c": AgentKind(A3cSettings, "sc2bot.agents.policy_gradient.actor_critic", "A3c"),
    "ppo": AgentKind(PpoSettings, "sc2bot.agents.policy_gradient.ppo", "Ppo"),
}
BASELINES = ("random", "scripted")


def build_agent(name: str, spec: TaskSpec, settings: AgentSettings, run: RunSettings) -> "Agent":
    start_tensorflow()
    kind = AGENTS[name]
    agent_class = getattr(importlib.import_module(kind.module), kind.class_name)
    return settings.version_of(agent_class)(spec, settings, run)
