"""Lets any of our agents learn from an observation's "choices" alone.

Of the thousands of combined actions, at most a few hundred are on offer at a step. The agent inside sees
those as a plain discrete space. Outside, actions and values are those of the combined space.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

import numpy as np

from sc2bot.agents.base import Agent, Arrays, Metrics, Worker
from sc2bot.agents.policy import Decision, Policy
from sc2bot.envs.minigame.actions import ActionCodec
from sc2bot.envs.task import ArraySpec, ChoiceLayout, Observation, Step, TaskSpec
from sc2bot.networks.given import Gathered
from sc2bot.networks.two_head import TwoHeadNetwork
from sc2bot.settings.dqn import DqnSettings
from sc2bot.settings.network import AgentSettings

_IMAGES = ("screen", "minimap")


class ChoiceCodec(ActionCodec):
    def __init__(self, codec: ActionCodec, layout: ChoiceLayout) -> None:
        super().__init__([codec.names[slot] for slot in layout.slots])
        self.has_few_slots = codec.has_few_slots
        self.function_of_slot = layout.slots
        self.is_click = layout.slots >= codec.other_size


class ScatteredValues:
    """[N, choices] values as [N, combined actions], made only when they are read."""

    def __init__(self, values: np.ndarray, choices: np.ndarray, size: int, elsewhere: float) -> None:
        self._values, self._choices, self._elsewhere = values, choices, elsewhere
        self.shape = (len(values), size)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> np.ndarray:
        return np.asarray(self)[index] if isinstance(index, tuple) else self._rows(index)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self._rows(slice(None)), dtype)

    def _rows(self, rows: Any) -> np.ndarray:
        choices = self._choices[rows]
        spread = np.full((*choices.shape[:-1], self.shape[1] + 1), self._elsewhere, np.float32)
        np.put_along_axis(spread, choices, self._values[rows], axis=-1)
        return spread[..., :-1]  # the last place took each -1


class OnChoices(Agent):
    def __init__(self, build: Callable[[TaskSpec], Agent], spec: TaskSpec, settings: AgentSettings) -> None:
        assert spec.codec is not None and spec.choices is not None
        # The default network reads the images in their polar form, so a memory need not hold them.
        kept = {name: each for name, each in spec.observations.items() if spec.network or name not in _IMAGES}
        kept["available"] = ArraySpec((spec.choices.size,), np.dtype(bool))
        network = functools.partial(_network, spec, settings)
        frames = spec.frames if spec.network else 1
        self.inner = build(
            TaskSpec(kept, ChoiceCodec(spec.codec, spec.choices), frames=frames, network=network)
        )
        super().__init__(spec, self.inner.run)
        self.value_kind, self.default_test_epsilon = self.inner.value_kind, self.inner.default_test_epsilon
        self.staggers_episodes = self.inner.staggers_episodes
        self._acting = _Translated(self, self.inner)

    @property
    def steps(self) -> int:
        return self.inner.steps

    @steps.setter
    def steps(self, steps: int) -> None:
        self.inner.steps = steps

    @property
    def unwrapped(self) -> Agent:
        return self.inner

    def widen(self, actions: np.ndarray, observation: Observation) -> np.ndarray:
        return observation["choices"][np.arange(len(actions)), actions].astype(np.int64)

    def narrow(self, observation: Observation) -> Observation:
        narrowed = {name: observation[name] for name in self.inner.spec.observations}
        return narrowed | {"available": observation["choices"] >= 0}

    def narrow_step(self, step: Step) -> Step:
        observation = following = self.narrow(step.observation)
        if step.next_observation is not step.observation:
            following = self.narrow(step.next_observation)
        return step._replace(observation=observation, next_observation=following)

    def begin(self, observation: Observation) -> None:
        self.inner.begin(self.narrow(observation))

    def act(self, observation: Observation, first: np.ndarray) -> Decision:
        return self._acting.act(observation, first)

    def learn(self, observation: Observation, decision: Decision, step: Step) -> None:
        self.inner.learn(*self._acting.latest, self.narrow_step(step))

    def policy(self, num_envs: int, epsilon: float, seed: int) -> Policy:
        return _Translated(self, self.inner.policy(num_envs, epsilon, seed))

    def other_workers(self) -> Sequence[Worker]:
        return [_Translated(self, worker) for worker in self.inner.other_workers()]

    def metrics(self) -> Metrics:
        return self.inner.metrics()

    def policy_state(self) -> Arrays:
        return self.inner.policy_state()

    def load_policy_state(self, arrays: Arrays) -> None:
        self.inner.load_policy_state(arrays)

    def training_state(self) -> tuple[dict[str, Any], Arrays]:
        return self.inner.training_state()

    def load_training_state(self, values: dict[str, Any], arrays: Arrays) -> None:
        self.inner.load_training_state(values, arrays)

    def prepare(self, map_name: str, resumed_settings: Mapping[str, Any]) -> None:
        self.inner.prepare(map_name, resumed_settings)

    def split_over(self, devices: Sequence[str]) -> None:
        self.inner.split_over(devices)

    def memory_bytes(self) -> int:
        return self.inner.memory_bytes()

    def memory_state(self) -> Arrays:
        return self.inner.memory_state()

    def load_memory_state(self, arrays: Arrays) -> None:
        self.inner.load_memory_state(arrays)


class _Translated:
    """One of the inner agent's players, as seen from outside."""

    latest: tuple[Observation, Decision]  # as the inner player knows them

    def __init__(self, agent: OnChoices, player: Policy) -> None:
        self._agent, self._player = agent, player

    def act(self, observation: Observation, first: np.ndarray) -> Decision:
        narrowed, choices, codec = (
            self._agent.narrow(observation),
            observation["choices"],
            self._agent.spec.codec,
        )
        decision = self._player.act(narrowed, first)
        assert codec is not None and decision.values is not None
        self.latest = narrowed, decision
        values = ScatteredValues(
            decision.values, choices, codec.size, -np.inf if self._agent.value_kind == "q" else 0
        )
        actions = self._agent.widen(decision.actions, observation)
        return Decision(actions, cast(np.ndarray, values), decision.explored)

    def learn(self, decision: Decision, step: Step) -> None:
        cast(Worker, self._player).learn(self.latest[1], self._agent.narrow_step(step))


def _network(spec: TaskSpec, settings: AgentSettings, _: TaskSpec) -> Any:
    if spec.network:
        return Gathered(spec)
    return TwoHeadNetwork(spec, settings.width, as_logits=not isinstance(settings, DqnSettings))
