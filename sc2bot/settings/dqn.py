"""The DQN's settings."""

from typing import Literal, Self

from pydantic import Field, model_validator

from sc2bot.settings.network import AgentSettings
from sc2bot.settings.run import Count

WITHOUT_DEMONSTRATIONS = "With --demonstration_steps=0, the DQN learns without demonstrations."
OF_THE_MAX_RULE = (
    "target_update", "double_q", "dueling", "gap_weight", "loss", "prioritized", "priority_exponent",
    "importance_exponent", "demonstration_steps", "imitation_temperature", "mirror",
)  # fmt: skip


class DqnSettings(AgentSettings):
    """DQN"""

    learning_rule: Literal["max", "soft"] = "max"
    """soft samples a softmax of Q and learns from lambda-returns; max is the classic rule."""
    learning_rate: float = Field(5e-4, gt=0)
    """The optimiser's step size."""
    final_rate_share: float = Field(1.0, ge=0, le=1)
    """The learning rate falls linearly to this share of itself over number_steps."""
    optimizer: Literal["adam", "soap", "sgd"] = "adam"
    """adam or sgd; for the DQN also soap, and for the policy-gradient agents also rmsprop."""
    gamma: float = Field(0.99, ge=0, le=1)
    """The discount for each step."""
    batch_size: Count = Field(64, ge=1, le=65_536)
    """Transitions in one update."""
    learn_freq: Count = Field(4, ge=1)
    """Steps between updates."""
    training_start: Count = Field(1_000, ge=0)
    """Steps before the first update."""
    mem_size: Count = Field(100_000, ge=2)
    """Transitions kept in the memory."""
    explore_step: Count = Field(12_000, ge=0)
    """Steps until epsilon has fallen from 1 to final_epsilon."""
    final_epsilon: float = Field(0.01, ge=0, le=1)
    """The share of random steps once explore_step has passed."""
    other_action_probability: float = Field(0.2, ge=0, le=1)
    """The chance that a random action is non-spatial."""
    explore_hold: float = Field(1.0, ge=1, le=1000)
    """In training, a random click is repeated for this many steps on average."""
    n_step: Count = Field(3, ge=1, le=100)
    """Steps of reward in a target before it bootstraps."""
    td_lambda: float = Field(0.9, ge=0, le=1)
    """Soft rule: the advantages learn from one step at 0, and from the n-step return at 1."""
    temperature: float = Field(0.02, gt=0, le=100)
    """Soft rule: the weight of entropy, as a share of the TD errors' deviation."""
    final_temperature_share: float = Field(0.1, gt=0, le=1)
    """Soft rule: over number_steps the temperature falls linearly to this share."""
    final_sharpness: float = Field(1.0, ge=1, le=1000)
    """Soft rule: over number_steps the softmax grows sharper by this factor."""
    noise_hold: float = Field(1.0, ge=1, le=1000)
    """Soft rule: the noise that samples the softmax lasts for this many steps on average."""
    max_change: float = Field(0.2, gt=0)
    """Soft rule: a stored step stops moving its action's log-probability beyond this."""
    target_update: Count = Field(200, ge=0)
    """Max rule: updates between copies to the target network. With 0 there is no target network."""
    double_q: bool = True
    """Max rule: the online network chooses the target's action, and the target network values it."""
    dueling: bool = True
    """Max rule: Q is the state's value plus an advantage, less the mean advantage."""
    gap_weight: float = Field(0.0, ge=0, lt=1)
    """Max rule: a target is lowered by this share of how far its action's Q is from the best."""
    loss: Literal["huber", "squared"] = "huber"
    """Max rule: huber or squared."""
    max_gradient_norm: float = Field(10.0, ge=0)
    """Gradients are clipped to this global norm. 0 turns clipping off."""
    prioritized: bool = True
    """Max rule: sample transitions by their TD error, not uniformly."""
    priority_exponent: float = Field(0.6, ge=0, le=1)
    """Max rule: a transition's priority is its TD error to this power."""
    importance_exponent: float = Field(0.4, ge=0, le=1)
    """Max rule: how far importance weights undo the priorities at first. It rises to 1 over number_steps."""
    demonstration_steps: Count = Field(0, ge=0)
    """Max rule: the map's scripted agent plays this many of the first steps, and the DQN copies it."""
    imitation_temperature: float = Field(0.2, gt=0)
    """Max rule: a softmax of Q at this temperature is fitted to the demonstrated actions."""
    mirror: Literal["none", "x", "y", "xy"] = "none"
    """Max rule: also learn from mirror images along these axes of the screen: none, x, y or xy."""

    @model_validator(mode="after")
    def _check_memory(self) -> Self:
        if self.learning_rule == "max" and self.mem_size < self.batch_size:
            raise ValueError(f"mem_size ({self.mem_size}) must be at least batch_size ({self.batch_size})")
        return self
