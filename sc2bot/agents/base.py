"""What the training loop needs of a learning agent."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Protocol

import numpy as np

from sc2bot.agents.policy import Decision, Policy
from sc2bot.envs.task import Observation, Step, TaskSpec
from sc2bot.errors import UserError
from sc2bot.networks.weight_labels import WeightLabels
from sc2bot.settings.run import RunSettings

Arrays = dict[str, np.ndarray]
Metrics = dict[str, float | np.ndarray]  # an array is logged as a histogram, to TensorBoard only


class DivergedError(UserError):
    """The loss or the weights are no longer numbers. The loop stops without saving."""

    def __init__(self, what: str = "The loss") -> None:
        super().__init__(
            f"{what} turned NaN or infinite, so training stopped. The last good checkpoint is kept; "
            "resume with a lower --learning_rate or --reward_scaling."
        )


class Agent(ABC):
    """Built as `cls(spec, settings, run)`, also just for playing, so building one must be cheap.

    A task that the agent cannot learn is a UserError from the constructor.
    """

    value_kind: Literal["q", "policy"] = "q"  # what a Decision's values are: Q values or probabilities
    default_test_epsilon = 0.0
    staggers_episodes = False  # it learns from recent steps only, so its games should not move in step
    memory_flags = "--n_step or --num_envs"  # what makes `memory_bytes` smaller

    def __init__(self, spec: TaskSpec, run: RunSettings) -> None:
        self.spec = spec
        self.run = run
        self.steps = 0  # summed over the games; `learn` advances it, and the loop saves and restores it

    @property
    def progress(self) -> float:
        return min(self.steps / self.run.number_steps, 1.0)

    @property
    def model(self) -> Any:
        """The Keras model, for `player.model`."""
        raise UserError("This agent has no Keras model.")

    def decayed(self, final_fraction: float) -> float:
        """The factor of something that falls linearly over the run, from 1 to `final_fraction`."""
        return 1 - self.progress * (1 - final_fraction)

    def begin(self, observation: Observation) -> None:  # noqa: B027
        """The games have been reset: at the start of a run, and again when it resumes."""

    @abstractmethod
    def act(self, observation: Observation, first: np.ndarray) -> Decision:
        """Choose actions for training."""

    @abstractmethod
    def learn(self, observation: Observation, decision: Decision, step: Step) -> None:
        """Take in one step of every game, and update if it is time to."""

    def metrics(self) -> Metrics:
        """What to log of the learning since the last call."""
        return {}

    @abstractmethod
    def policy(self, num_envs: int, epsilon: float, seed: int) -> Policy:
        """Plays with the present weights, and changes nothing in the agent, its random state included."""

    @abstractmethod
    def policy_state(self) -> Arrays:
        """All that `policy` needs: weights, and any normaliser."""

    @abstractmethod
    def load_policy_state(self, arrays: Arrays) -> None:
        """Also the start of a run from another's weights, so bring any copy of them up to date."""

    def weight_labels(self) -> WeightLabels:
        """What the rows and columns of `policy_state` stand for. With labels, weights move between maps."""
        return {}

    def greedy_graph(self) -> Callable[[dict[str, Any]], dict[str, Any]]:
        """For `sc2bot export`: a TensorFlow function from an observation to "action" and "values"."""
        raise UserError("This agent cannot be exported.")

    def training_state(self) -> tuple[dict[str, Any], Arrays]:
        """The rest of a checkpoint: counters and random state as JSON, optimisers and so on as arrays."""
        return {}, {}

    def load_training_state(self, values: dict[str, Any], arrays: Arrays) -> None:  # noqa: B027
        """Called after `load_policy_state`."""

    def other_workers(self) -> Sequence["Worker"]:
        """Each gets a thread and games of its own, beside the agent's."""
        return ()

    def split_over(self, devices: Sequence[str]) -> None:
        """Share each update among several devices."""
        raise UserError("This agent does not take --devices.")

    def memory_bytes(self) -> int:
        """How large the agent's store of experience will grow."""
        return 0

    def memory_state(self) -> Arrays:
        """Bulky experience, which only the newest checkpoints keep."""
        return {}

    def load_memory_state(self, arrays: Arrays) -> None:  # noqa: B027
        """Called only with what `memory_state` gave, if that was not empty."""


class OffPolicyAgent(Agent):
    """Also learns from games that copies of it play elsewhere, as with --actors.

    Each batch of games is a `stream` of its own. Its screens may hold the newest frame alone.
    """

    epsilon_exponent = 1.0  # each actor explores at the run's epsilon to a power of its own

    @abstractmethod
    def begin(self, observation: Observation, stream: int = 0) -> None: ...

    @abstractmethod
    def remember(self, decision: Decision, step: Step, stream: int = 0) -> None:
        """Store one step of a stream's games, and update if it is time to."""

    def learn(self, observation: Observation, decision: Decision, step: Step) -> None:
        self.remember(decision, step)

    def acting_metrics(self) -> Metrics:
        """Those of the metrics that come from the latest `act`."""
        return {}


class Worker(Protocol):
    def act(self, observation: Observation, first: np.ndarray) -> Decision: ...

    def learn(self, decision: Decision, step: Step) -> None: ...


def pack(prefix: str, variables: Sequence[Any], names: Sequence[str] = ()) -> Arrays:
    """TensorFlow variables by their `names`, or else by their order."""
    pairs = zip(names or range(len(variables)), variables, strict=True)
    return {f"{prefix}/{name}": np.asarray(each.numpy()) for name, each in pairs}


def unpack(
    prefix: str, variables: Sequence[Any], arrays: Mapping[str, np.ndarray], names: Sequence[str] = ()
) -> None:
    """The inverse of `pack`."""
    by_key = dict(
        zip((f"{prefix}/{name}" for name in names or range(len(variables))), variables, strict=True)
    )
    stored = {key: each.shape for key, each in arrays.items() if key.startswith(f"{prefix}/")}
    if stored != {key: tuple(each.shape) for key, each in by_key.items()}:
        raise UserError(
            f"The checkpoint's {prefix} does not fit these settings. Leave out the flags that change it, "
            "or train in another --save_dir."
        )
    for key, variable in by_key.items():
        variable.assign(arrays[key])
