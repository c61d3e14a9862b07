"""How the DQN explores the combined action space: random actions, and samples of a softmax."""

import numpy as np

from sc2bot.agents.base import Metrics
from sc2bot.envs.minigame.actions import ActionCodec, any_true
from sc2bot.envs.task import MASKS, Observation
from sc2bot.settings.dqn import DqnSettings


def q_metrics(codec: ActionCodec, q: np.ndarray, observation: Observation) -> Metrics:
    """The range of the available Q values, and the mean of each non-spatial action's."""
    available = observation["available"]
    allowed = q[codec.allowed(observation)]
    metrics: Metrics = {"q_max": float(allowed.max()), "q_min": float(allowed.min())}
    for slot in np.flatnonzero(available.any(axis=0) & ~codec.is_click & codec.has_few_slots):
        metrics[f"q/{codec.names[slot]}"] = float(q[available[:, slot], slot].mean())
    return metrics


def epsilon_at(steps: int, settings: DqnSettings) -> float:
    left = max(1 - steps / settings.explore_step, 0.0) if settings.explore_step else 0.0
    return settings.final_epsilon + left * (1 - settings.final_epsilon)


class HeldNoise:
    """Samples a softmax as the best action under Gumbel noise, which each game keeps for a while.

    With new noise at every step, a policy learns to rely on noise to get unstuck, and then sticks in a test.
    """

    def __init__(self, hold: float, rng: np.random.Generator) -> None:
        self._hold, self._rng = hold, rng
        self._noise = np.zeros((0, 0), np.float32)

    def sample(self, logits: np.ndarray) -> np.ndarray:
        """[N, A] to [N]."""
        renewed = self._rng.random(len(logits)) < 1 / self._hold
        if self._noise.shape != logits.shape:
            self._noise, renewed[:] = np.empty_like(logits), True
        waits = self._rng.standard_exponential((renewed.sum(), logits.shape[1]), np.float32)
        self._noise[renewed] = -np.log(waits + 1e-20)  # Gumbel noise, at a fifth of NumPy's cost
        return (logits + self._noise).argmax(1)


class Explorer:
    """Replaces a share epsilon of the greedy actions with random ones.

    An order lasts only until the next one, so a single random click hardly moves a unit. With `hold`
    above 1 a random click is repeated, and new ones are drawn that much less often.
    """

    def __init__(
        self, codec: ActionCodec, other_probability: float, hold: float, rng: np.random.Generator
    ) -> None:
        self._codec, self._other_probability, self._hold, self._rng = codec, other_probability, hold, rng
        self._held = np.zeros(0, np.int64)  # the click that each game may repeat, or -1

    def best(self, values: np.ndarray) -> np.ndarray:
        """[N, A] to an action of the highest value in each row. Ties are broken at random."""
        return any_true(~(values < values.max(axis=1, keepdims=True)), self._rng)

    def choose(
        self, greedy: np.ndarray, observation: Observation, first: np.ndarray, epsilon: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The actions, and which of them are random."""
        count = len(greedy)
        if len(self._held) != count:
            self._held = np.full(count, -1)
        repeat, begin = self._rng.random((2, count))
        repeats = (self._held >= 0) & ~first & (repeat >= 1 / self._hold)
        if repeats.any():
            repeats &= self._codec.allows(np.maximum(self._held, 0), observation)
        begins = ~repeats & (begin < epsilon / (self._hold * (1 - epsilon) + epsilon))
        actions = np.where(repeats, self._held, greedy)
        if begins.any():
            masks = {name: observation[name][begins] for name in MASKS if name in observation}
            actions[begins] = self._codec.random_clicks(
                self._random_slots(masks["available"]), masks, self._rng
            )
        explored = repeats | begins
        self._held = np.where(explored & self._codec.is_click[self._codec.split(actions)[0]], actions, -1)
        return actions, explored

    def _random_slots(self, available: np.ndarray) -> np.ndarray:
        codec, count = self._codec, len(available)
        wants_other = self._rng.random(count) < self._other_probability
        of_wanted_kind = codec.is_click != wants_other[:, None]
        # Any available slot of the wanted kind, or failing that, of the other kind.
        return (available * (1 + of_wanted_kind + self._rng.random(available.shape))).argmax(axis=1)
