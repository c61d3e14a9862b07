"""The DQN's settings."""

from typing import Literal

from pydantic import Field

from sc2bot.settings.network import AgentSettings, Optimizer
from sc2bot.settings.run import Count

OF_THE_MAX_RULE = ("gap_weight",)
OF_THE_SOFT_RULE = (
    "munchausen_tau",
    "temperature",
    "final_temperature_share",
    "final_sharpness",
    "noise_hold",
)


class DqnSettings(AgentSettings):
    """DQN"""

    learning_rule: Literal["max", "soft"] = "max"
    """max is Q-learning with epsilon-greedy. soft is Munchausen Q-learning with softmax acting."""
    learning_rate: float = Field(5e-4, gt=0)
    """The optimiser's step size."""
    final_rate_share: float = Field(1.0, ge=0, le=1)
    """The learning rate falls linearly to this fraction of its initial value over number_steps."""
    optimizer: Optimizer = "adam"
    """The optimiser: adam, rmsprop, sgd or soap."""
    gamma: float = Field(0.99, ge=0, le=1)
    """The discount for each step."""
    batch_size: Count = Field(64, ge=1, le=65_536)
    """Transitions in one update."""
    learn_freq: Count = Field(4, ge=1)
    """Steps between updates."""
    training_start: Count = Field(1_000, ge=0)
    """Steps before the first update."""
    mem_size: Count = Field(100_000, ge=2)
    """Transitions kept in the replay memory."""
    explore_step: Count = Field(12_000, ge=0)
    """Steps until epsilon has fallen from 1 to final_epsilon."""
    final_epsilon: float = Field(0.01, ge=0, le=1)
    """The fraction of random steps once explore_step has passed."""
    other_action_probability: float = Field(0.2, ge=0, le=1)
    """The chance that a random action is non-spatial."""
    explore_hold: float = Field(1.0, ge=1, le=1000)
    """In training, a random click is repeated for this many steps on average."""
    n_step: Count = Field(3, ge=1, le=100)
    """Replay samples sequences of this many steps. A target sums the rewards up to its sequence's end."""
    td_lambda: float = Field(1.0, ge=0, le=1)
    """The return's lambda: 0 bootstraps every target after one step, and 1 only at the sequence's end."""
    target_update: Count = Field(200, ge=0)
    """Updates between copies to the target network. With 0 there is no target network."""
    double_q: bool = False
    """The online network chooses the target's action, and the target network values it."""
    dueling: bool = True
    """Q is the state's value, from a head of its own, plus each action's advantage."""
    loss: Literal["huber", "squared"] = "huber"
    """The loss on the TD error: huber or squared."""
    normalize_returns: bool = False
    """Learn Q centred and scaled by the returns' running moments, so one learning rate fits any score."""
    max_gradient_norm: float = Field(10.0, ge=0)
    """Gradients are clipped to this global norm. 0 turns clipping off."""
    prioritized: bool = True
    """Sample transitions by their TD error, not uniformly."""
    priority_exponent: float = Field(0.6, ge=0, le=1)
    """With prioritized: a transition's priority is its TD error to this power."""
    importance_exponent: float = Field(0.4, ge=0, le=1)
    """With prioritized: the initial exponent (beta) of the importance weights. It then rises to 1."""
    fresh_share: float = Field(0.0, ge=0, lt=1)
    """Up to this fraction of a batch is drawn from the steps that have not been replayed yet."""
    gap_weight: float = Field(0.0, ge=0, lt=1)
    """Max rule: a target is lowered by this fraction of the gap between its action's Q and the best Q."""
    munchausen_tau: float = Field(0.5, gt=0, le=100)
    """Soft rule: the temperature of the softmax of Q, in the units that the network learns."""
    temperature: float = Field(0.02, gt=0, le=100)
    """Soft rule: the weight of entropy, (1 - alpha) x tau, in the units that the network learns."""
    final_temperature_share: float = Field(0.1, gt=0, le=1)
    """Soft rule: over number_steps, `temperature` falls linearly to this fraction of its initial value."""
    final_sharpness: float = Field(1.0, ge=1, le=1000)
    """Soft rule: the softmax that actions are drawn from grows sharper by this factor, mostly late."""
    noise_hold: float = Field(1.0, ge=1, le=1000)
    """Soft rule: the noise used to draw actions is kept for this many steps on average."""

    @property
    def sequences_in_batch(self) -> int:
        return -(-self.batch_size // self.n_step)

    def smallest_memory(self, games: int, frames: int) -> int:
        """The buffer has to hold a batch, and two whole transitions of every game."""
        return max(self.batch_size, 2 * games * (frames + 1))

    def unused(self, has_own_network: bool) -> dict[str, str]:
        unused = super().unused(has_own_network)
        if self.target_update <= 1:  # a copy after every update is the online network itself
            unused["double_q"] = "a target network, with a target_update above 1"
        if self.learning_rule == "soft":
            unused |= dict.fromkeys(OF_THE_MAX_RULE, "learning_rule max")
        else:
            unused |= dict.fromkeys(OF_THE_SOFT_RULE, "learning_rule soft")
        if not self.prioritized:
            unused |= dict.fromkeys(("priority_exponent", "importance_exponent"), "prioritized")
        if self.n_step == 1:
            unused["td_lambda"] = "an n_step above 1"
        if not self.dueling:
            unused["value_head"] = "dueling"
        return unused
