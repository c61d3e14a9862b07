"""The DQN: it acts, stores each transition, and updates from samples of its replay buffer."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import tensorflow as tf

from sc2bot.agents.base import Arrays, DivergedError, Metrics, OffPolicyAgent, pack, unpack
from sc2bot.agents.dqn.exploration import Explorer, HeldNoise, epsilon_at, q_metrics
from sc2bot.agents.dqn.learner import DqnLearner, Prediction, Update
from sc2bot.agents.dqn.replay_buffer import ReplayBuffer, Transitions, memory_bytes
from sc2bot.agents.normalizers import RewardScaler, RunningMoments
from sc2bot.agents.policy import Decision, Policy
from sc2bot.envs.task import Observation, Step, TaskSpec
from sc2bot.errors import UserError, warn
from sc2bot.networks.weight_labels import WeightLabels
from sc2bot.settings.dqn import DqnSettings
from sc2bot.settings.run import RunSettings

_SMALLEST_SCALE = 0.1  # or the first rewards of a sparse task would be enormous
_SMALLEST_TD_STD, _TD_STD_RATE = 1e-3, 0.02


@dataclass
class Scales:
    """From what the network learns to the reward's own units."""

    centre: float = 0.0  # the network learns (Q - centre) / scale
    scale: float = 1.0
    td_std: float = 0.1  # the TD errors' running deviation, in the network's units
    gap_scale: float = 1.0  # learned gaps between Q values over true ones; it tends to 1 / (1 - alpha)

    def q_values(self, prediction: Prediction) -> np.ndarray:
        q = prediction.gaps * np.float32(self.scale / self.gap_scale)
        q += (self.centre + self.scale * prediction.value)[:, None]
        return q


@dataclass
class _Stream:
    """One batch of games that feeds the replay buffer."""

    tails: np.ndarray  # each game's latest row in the buffer
    sequence_starts: np.ndarray  # the row at which each game's present sequence of n_step steps began
    scaler: RewardScaler
    steps: int = 0


class Dqn(OffPolicyAgent):
    """An update runs in a thread of its own while the games go on.

    The games use the weights from before that update, however long it takes, so a seed gives one run.
    """

    value_kind = "q"
    default_test_epsilon = 0.01
    staggers_episodes = True
    memory_flags = "--mem_size"

    def __init__(self, spec: TaskSpec, settings: DqnSettings, run: RunSettings) -> None:
        if spec.codec is None:
            raise UserError(
                "The DQN needs discrete actions, and this task's are continuous. Use --agent=ppo."
            )
        smallest_memory = settings.smallest_memory(run.num_envs, spec.frames)
        if settings.mem_size < smallest_memory:
            raise UserError(f"mem_size must be at least {smallest_memory} for this batch and these games.")
        super().__init__(spec, run)
        self.settings, self._codec = settings, spec.codec
        self.learner = DqnLearner(spec, settings, run.seed)
        if settings.dueling and not self.learner.network.has_value:
            warn("The network gives no state's value beside its actions' outputs, so Q is not dueling.")
        self.scales = Scales()
        self.updates = 0
        self._steps_owed = 0  # taken since training_start, and not yet matched by updates
        self._rng = np.random.default_rng(run.seed)
        self._explorer = Explorer(
            spec.codec, settings.other_action_probability, settings.explore_hold, self._rng
        )
        self._noise = HeldNoise(settings.noise_hold, self._rng)
        self._returns = RunningMoments("returns")
        self._streams: dict[int, _Stream] = {}
        self._acting_weights = self.learner.weights
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="sc2bot-learner")
        self._running: tuple[np.ndarray, Future[Update]] | None = None  # an update's rows, and its result
        self._losses: list[float] = []
        self._latest: tuple[np.ndarray, Observation] | None = None  # Q values, and what they were of

    @cached_property
    def memory(self) -> ReplayBuffer:
        return ReplayBuffer(self.spec, self.settings, self.learner.network.sees_clock)

    @property
    def model(self) -> Any:
        return self.learner.network.model

    @property
    def epsilon(self) -> float:
        return epsilon_at(self.steps, self.settings) ** self.epsilon_exponent  # it differs between actors

    def begin(self, observation: Observation, stream: int = 0) -> None:
        tails = self.memory.start(observation)
        self._streams[stream] = _Stream(tails, tails, RewardScaler(self._returns, self.settings.gamma))

    def act(self, observation: Observation, first: np.ndarray) -> Decision:
        settings = self.settings
        prediction = self.learner.predict(self._acting_weights, observation)
        if settings.learning_rule == "soft":
            # Cubed, so that most of the run explores, and only its end is close to greedy.
            sharpness = settings.final_sharpness ** (self.progress**3) / settings.munchausen_tau
            chosen = self._noise.sample(prediction.gaps * np.float32(sharpness) + prediction.log_prior)
        else:
            chosen = self._explorer.best(prediction.gaps)
        actions, explored = self._explorer.choose(chosen, observation, first, self.epsilon)
        self._latest = self.scales.q_values(prediction), observation
        return Decision(actions, self._latest[0], explored)

    def remember(self, decision: Decision, step: Step, stream: int = 0) -> None:
        """`learn` calls this. It stores one step of each game, and starts the updates that are due."""
        settings, games, count = self.settings, self._streams[stream], len(step.reward)
        games.tails = self.memory.add(games.tails, decision, step)
        games.steps += 1
        if games.steps % settings.n_step == 0:
            self.memory.mark_fresh(games.sequence_starts)
            games.sequence_starts = games.tails
        if settings.normalize_returns:
            games.scaler.track(step.reward[None], (step.terminated | step.truncated)[None], step.broken[None])
        self.steps += count
        self._steps_owed += min(count, max(self.steps - settings.training_start, 0))
        updates, self._steps_owed = divmod(self._steps_owed, settings.learn_freq)
        for _ in range(updates if self.memory.can_sample else 0):
            self._start_update()

    def _start_update(self) -> None:
        settings, scales = self.settings, self.scales
        beta = settings.importance_exponent + self.progress * (1 - settings.importance_exponent)
        rows, batch = self.memory.sample(beta, self._rng)
        self._finish_update()
        if settings.normalize_returns:
            scales.centre = float(self._returns.mean)
            scales.scale = max(math.sqrt(self._returns.variance), _SMALLEST_SCALE)
            # With these rewards, the targets are those of (Q - centre) / scale.
            batch = batch._replace(
                reward=(batch.reward - scales.centre * (1 - batch.discount)) / scales.scale
            )
        alpha = settings.gap_weight
        if settings.learning_rule == "soft":
            # The setting `temperature` is Munchausen's entropy weight, (1 - alpha) x tau.
            entropy_weight = settings.temperature * self.decayed(settings.final_temperature_share)
            alpha = max(1 - entropy_weight / settings.munchausen_tau, 0.0)
        error_scale = scales.td_std if settings.normalize_returns else 1.0
        rate = settings.learning_rate * self.decayed(settings.final_rate_share)
        self.updates += 1
        if self.updates % max(settings.target_update, 1) == 0:
            scales.gap_scale = 1 + alpha * scales.gap_scale  # each copy adds the true gaps once more
        self._running = (
            rows,
            self._thread.submit(self._update, batch, alpha, error_scale, rate, self.updates),
        )

    def _update(
        self, batch: Transitions, alpha: float, error_scale: float, rate: float, number: int
    ) -> Update:
        result = self.learner.update(batch, alpha, error_scale, rate)
        if not math.isfinite(result.loss):
            raise DivergedError
        if self.settings.target_update and number % self.settings.target_update == 0:
            self.learner.sync_target()
        return result

    def _finish_update(self) -> None:
        if self._running is None:
            return
        rows, (loss, errors) = self._running[0], self._running[1].result()
        self._running, self._acting_weights = None, self.learner.weights
        self._losses.append(loss)
        self.memory.set_errors(rows, errors)
        deviation = max(float(errors[rows >= 0].std()), _SMALLEST_TD_STD)
        self.scales.td_std += _TD_STD_RATE * (deviation - self.scales.td_std)

    def _settled_learner(self) -> DqnLearner:
        """Waits for the running update. Training goes on just as if nobody had looked."""
        if self._running:
            self._running[1].result()
        return self.learner

    def metrics(self) -> Metrics:
        metrics: Metrics = {"epsilon": self.epsilon, "updates": self.updates}
        if self._losses:
            metrics |= {
                "loss": float(np.mean(self._losses)),
                "td_std": self.scales.scale * self.scales.td_std,
            }
            self._losses.clear()
        return metrics | self.acting_metrics()

    def acting_metrics(self) -> Metrics:
        return q_metrics(self._codec, *self._latest) if self._latest else {}

    def policy(self, num_envs: int, epsilon: float, seed: int) -> Policy:
        explorer = Explorer(
            self._codec, self.settings.other_action_probability, 1, np.random.default_rng(seed)
        )
        return EpsilonGreedy(self._settled_learner(), self.scales, explorer, epsilon)

    def policy_state(self) -> Arrays:
        network = self._settled_learner().network
        scales = {"scales": np.array(astuple(self.scales))}
        return pack("network", network.variables, network.names) | scales | self._returns.state()

    def load_policy_state(self, arrays: Arrays) -> None:
        learner = self._settled_learner()
        unpack("network", learner.network.variables, arrays, learner.network.names)
        self._acting_weights = learner.weights = learner.target_weights = learner.network.joined()
        self.scales = Scales(*arrays["scales"].tolist())
        self._returns.load(arrays)

    def weight_labels(self) -> WeightLabels:
        return {f"network/{name}": labels for name, labels in self.learner.network.labels.items()}

    def greedy_graph(self) -> Callable[[dict[str, Any]], dict[str, Any]]:
        learner, scales = self._settled_learner(), self.scales

        def play(observation: dict[str, Any]) -> dict[str, Any]:
            prediction = learner.forward(tf.constant(weights), observation)
            return {"action": tf.argmax(prediction.gaps, 1), "values": scales.q_values(prediction)}

        weights = learner.weights.numpy()
        return play

    def training_state(self) -> tuple[dict[str, Any], Arrays]:
        learner = self._settled_learner()
        values = {
            "updates": self.updates,
            "steps_owed": self._steps_owed,
            "rng": self._rng.bit_generator.state,
        }
        return values, {"target": learner.target_weights.numpy()} | pack(
            "optimizer", learner.optimizer.variables
        )

    def load_training_state(self, values: dict[str, Any], arrays: Arrays) -> None:
        self.learner.load_target(arrays["target"])
        unpack("optimizer", self.learner.optimizer.variables, arrays)
        self.updates, self._steps_owed = int(values["updates"]), int(values["steps_owed"])
        self._rng.bit_generator.state = values["rng"]

    def split_over(self, devices: Sequence[str]) -> None:
        if self.settings.sequences_in_batch < len(devices):
            raise UserError(
                f"batch_size ({self.settings.batch_size}) must hold a sequence of n_step "
                f"({self.settings.n_step}) steps for each of --devices ({len(devices)})."
            )
        self.learner.devices = devices

    def memory_bytes(self) -> int:
        return memory_bytes(self.spec, self.settings.mem_size)

    def memory_state(self) -> Arrays:
        return self.memory.state()

    def load_memory_state(self, arrays: Arrays) -> None:
        self.memory.load(arrays)


class EpsilonGreedy:
    """How either learning rule plays a test."""

    def __init__(self, learner: DqnLearner, scales: Scales, explorer: Explorer, epsilon: float) -> None:
        self._learner, self._scales, self._explorer, self._epsilon = learner, scales, explorer, epsilon

    def act(self, observation: Observation, first: np.ndarray) -> Decision:
        prediction = self._learner.predict(self._learner.weights, observation)
        best = self._explorer.best(prediction.gaps)
        actions, explored = self._explorer.choose(best, observation, first, self._epsilon)
        return Decision(actions, self._scales.q_values(prediction), explored)
