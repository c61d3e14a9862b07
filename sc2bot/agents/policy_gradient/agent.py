"""What REINFORCE, A2C, A3C and PPO share: acting, metrics and checkpoints."""

import math
import threading
from collections import defaultdict
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import numpy as np

from sc2bot.agents.base import Agent, Arrays, DivergedError, Metrics, pack, unpack
from sc2bot.agents.normalizers import RunningMoments
from sc2bot.agents.policy import Policy
from sc2bot.agents.policy_gradient.acting import ActingPolicy
from sc2bot.agents.policy_gradient.greedy_graph import greedy_graph
from sc2bot.agents.policy_gradient.learner import PolicyLearner, UpdateMetrics
from sc2bot.agents.policy_gradient.rollouts import Collector
from sc2bot.agents.returns import explained_variance
from sc2bot.envs.task import TaskSpec
from sc2bot.errors import UserError
from sc2bot.networks.weight_labels import WeightLabels
from sc2bot.settings.policy_gradient import CriticSettings, PolicyGradientSettings
from sc2bot.settings.run import RunSettings

S = TypeVar("S", bound=PolicyGradientSettings)
C = TypeVar("C", bound=CriticSettings)

_BYTES_PER_ROW = 2000  # the Python objects around one step's arrays
_COPIES = 3  # a rollout is held as rows, as stacked arrays, and inside TensorFlow


class PolicyGradientAgent(Agent, Generic[S]):
    value_kind = "policy"

    def __init__(self, spec: TaskSpec, settings: S, run: RunSettings) -> None:
        super().__init__(spec, run)
        self.settings = settings
        self.learner = PolicyLearner(spec, settings, run.seed)
        self.updates = 0
        self.rng = np.random.default_rng(run.seed)
        self.observed: RunningMoments | None = None
        if settings.normalize_observations and "vector" in spec.observations:
            self.observed = RunningMoments("observations", spec.observations["vector"].shape)
        self._logging = threading.Lock()
        self._unlogged: dict[str, list[float]] = defaultdict(list)
        self._histograms: Arrays = {}

    @property
    def model(self) -> Any:
        return self.learner.network.model

    def training_policy(self, rng: np.random.Generator) -> ActingPolicy:
        return ActingPolicy(self.spec, self.learner, self.observed, self.run.num_envs, rng, training=True)

    def count_update(self, metrics: UpdateMetrics) -> None:
        if not math.isfinite(metrics["loss"]):
            raise DivergedError
        if not np.isfinite(metrics["weights"]).all():
            raise DivergedError("A weight")
        with self._logging:
            self.updates += 1
            for name, metric in metrics.items():
                if not np.ndim(metric):
                    self._unlogged[name].append(float(metric))
                elif self.settings.histograms and metric.size:
                    self._histograms[name] = metric

    def metrics(self) -> Metrics:
        with self._logging:
            metrics: Metrics = {name: sum(each) / len(each) for name, each in self._unlogged.items()}
            self._unlogged.clear()
            metrics |= self._histograms
            self._histograms.clear()
        rate = self.settings.learning_rate * self.decayed(self.settings.final_rate_share)
        return metrics | {"updates": self.updates, "learning_rate": rate}

    def policy(self, num_envs: int, epsilon: float, seed: int) -> Policy:
        rng = np.random.default_rng(seed)
        return ActingPolicy(
            self.spec, self.learner, self.observed, num_envs, rng, training=False, epsilon=epsilon
        )

    def policy_state(self) -> Arrays:
        network = self.learner.network
        return pack("network", network.variables, network.names) | (
            self.observed.state() if self.observed else {}
        )

    def load_policy_state(self, arrays: Arrays) -> None:
        unpack("network", self.learner.network.variables, arrays, self.learner.network.names)
        self.learner.weights_changed()
        if self.observed:
            self.observed.load(arrays)
        elif "observations/mean" in arrays:
            raise UserError("The checkpoint was trained with normalize_observations, so leave that on.")

    def weight_labels(self) -> WeightLabels:
        return {f"network/{name}": labels for name, labels in self.learner.network.labels.items()}

    def greedy_graph(self) -> Callable[[dict[str, Any]], dict[str, Any]]:
        return greedy_graph(self.spec, self.learner.network, self.observed)

    def training_state(self) -> tuple[dict[str, Any], Arrays]:
        values = {"updates": self.updates, "rng": self.rng.bit_generator.state}
        return values, pack("optimizer", self._optimizer_variables())

    def load_training_state(self, values: dict[str, Any], arrays: Arrays) -> None:
        unpack("optimizer", self._optimizer_variables(), arrays)
        self.updates = int(values["updates"])
        self.rng.bit_generator.state = values["rng"]

    def _optimizer_variables(self) -> list[Any]:
        return [variable for optimizer in self.learner.optimizers for variable in optimizer.variables]

    def _bytes_for(self, steps: int, rows: int) -> int:
        """Estimate the memory that `steps` transitions take while they wait for an update."""
        observation = sum(
            math.prod(each.shape) * each.dtype.itemsize for each in self.spec.observations.values()
        )
        outputs = (self.spec.codec.size if self.spec.codec else 0) + self.learner.network.state_size
        return _COPIES * steps * (observation + 4 * outputs) + rows * _BYTES_PER_ROW


class CriticAgent(PolicyGradientAgent[C]):
    """Learns from rollouts of n steps."""

    staggers_episodes = True

    def __init__(self, spec: TaskSpec, settings: C, run: RunSettings) -> None:
        super().__init__(spec, settings, run)
        self.returns = RunningMoments("returns")

    def new_collector(self, rng: np.random.Generator) -> Collector:
        return Collector(
            self.training_policy(rng), self.settings, self.returns, self.learner.network.sees_clock
        )

    def training_state(self) -> tuple[dict[str, Any], Arrays]:
        values, arrays = super().training_state()
        return values, arrays | self.returns.state()

    def load_training_state(self, values: dict[str, Any], arrays: Arrays) -> None:
        super().load_training_state(values, arrays)
        self.returns.load(arrays)

    def memory_bytes(self) -> int:
        return self._bytes_for(self.settings.n_step * self.run.num_envs, self.settings.n_step)


def critic_metrics(rollout: Arrays) -> UpdateMetrics:
    values, returns = rollout["value"][rollout["mask"]], rollout["return"][rollout["mask"]]
    return {"explained_variance": explained_variance(values, returns), "values": values}
