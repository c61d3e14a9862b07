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
    """The loss or the weights turned NaN or infinite. The training loop stops without saving."""

    def __init__(self, what: str = "The loss") -> None:
        super().__init__(
            f"{what} turned NaN or infinite, so training stopped. The last good checkpoint is kept; "
            "resume with a lower --learning_rate or --reward_scaling."
        )


class Agent(ABC):
    """An agent is built as `cls(spec, settings, run)`, even just to play, so building must be cheap.

    The constructor raises a UserError for a task that the agent cannot learn.
    """

    value_kind: Literal["q", "policy"] = "q"  # what a Decision's values are: Q values or probabilities
    default_test_epsilon = 0.0
    staggers_episodes = False  # set by agents that learn from recent steps only, to desynchronise games
    memory_flags = "--n_step or --num_envs"  # the flags to lower when `memory_bytes` is too large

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
        """Return a factor that falls linearly over the run, from 1 to `final_fraction`."""
        return 1 - self.progress * (1 - final_fraction)

    def begin(self, observation: Observation) -> None:  # noqa: B027
        """Called after the games are reset: at the start of a run, and again when the run resumes."""

    @abstractmethod
    def act(self, observation: Observation, first: np.ndarray) -> Decision:
        """Choose actions for training."""

    @abstractmethod
    def learn(self, observation: Observation, decision: Decision, step: Step) -> None:
        """Take in one step of every game, and update if it is time to."""

    def metrics(self) -> Metrics:
        """Return the learning metrics gathered since the last call."""
        return {}

    @abstractmethod
    def policy(self, num_envs: int, epsilon: float, seed: int) -> Policy:
        """Return a policy with the current weights. Playing it leaves the agent and its RNG unchanged."""

    @abstractmethod
    def policy_state(self) -> Arrays:
        """Return the arrays that `policy` needs: the weights, and any normaliser's statistics."""

    @abstractmethod
    def load_policy_state(self, arrays: Arrays) -> None:
        """Load the arrays of `policy_state`, and refresh any copy of the weights, as --init_from needs."""

    def weight_labels(self) -> WeightLabels:
        """Label the rows and columns of the weights, so that the weights can transfer to another map."""
        return {}

    def greedy_graph(self) -> Callable[[dict[str, Any]], dict[str, Any]]:
        """For `sc2bot export`: a TensorFlow function from an observation to "action" and "values"."""
        raise UserError("This agent cannot be exported.")

    def training_state(self) -> tuple[dict[str, Any], Arrays]:
        """Return the rest of a checkpoint: counters and RNG state as JSON, optimiser state as arrays."""
        return {}, {}

    def load_training_state(self, values: dict[str, Any], arrays: Arrays) -> None:  # noqa: B027
        """Called after `load_policy_state`."""

    def other_workers(self) -> Sequence["Worker"]:
        """Return the extra workers. Each worker gets its own thread and its own games."""
        return ()

    def split_over(self, devices: Sequence[str]) -> None:
        """Share each update among several devices."""
        raise UserError("This agent does not take --devices.")

    def memory_bytes(self) -> int:
        """Estimate the size that the agent's stored experience will grow to."""
        return 0

    def memory_state(self) -> Arrays:
        """Return the stored experience. It is large, so only the newest checkpoints keep it."""
        return {}

    def load_memory_state(self, arrays: Arrays) -> None:  # noqa: B027
        """Restore the arrays of `memory_state`. This is not called if there were none."""


class OffPolicyAgent(Agent):
    """An agent that can also learn from games played by remote copies of itself, as with --actors.

    Each batch of games is one `stream`. A stream's screens may hold only the newest frame of the stack.
    """

    epsilon_exponent = 1.0  # an actor explores with epsilon ** epsilon_exponent; actors differ in it

    @abstractmethod
    def begin(self, observation: Observation, stream: int = 0) -> None: ...

    @abstractmethod
    def remember(self, decision: Decision, step: Step, stream: int = 0) -> None:
        """Store one step of a stream's games, and update if it is time to."""

    def learn(self, observation: Observation, decision: Decision, step: Step) -> None:
        self.remember(decision, step)

    def acting_metrics(self) -> Metrics:
        """Return only the metrics that come from the latest `act`."""
        return {}


class Worker(Protocol):
    def act(self, observation: Observation, first: np.ndarray) -> Decision: ...

    def learn(self, decision: Decision, step: Step) -> None: ...


def pack(prefix: str, variables: Sequence[Any], names: Sequence[str] = ()) -> Arrays:
    """Copy TensorFlow variables into arrays, keyed by `names` or else by position."""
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
