"""The settings of REINFORCE, A2C, A3C and PPO."""

from typing import Literal, Self

from pydantic import Field, model_validator

from sc2bot.settings.network import AgentSettings, Optimizer
from sc2bot.settings.run import Count


class PolicyGradientSettings(AgentSettings):
    """REINFORCE, A2C, A3C and PPO"""

    learning_rate: float = Field(3e-4, gt=0)
    """The optimiser's step size."""
    final_rate_share: float = Field(1.0, ge=0, le=1)
    """The learning rate falls linearly to this fraction of its initial value over number_steps."""
    optimizer: Optimizer = "adam"
    """The optimiser: adam, rmsprop, sgd or soap."""
    gamma: float = Field(0.99, ge=0, le=1)
    """The discount for each step."""
    max_gradient_norm: float = Field(5.0, ge=0)
    """Gradients are clipped to this global norm. 0 turns clipping off."""
    entropy_weight: float = Field(0.01, ge=0)
    """The weight of the bonus for the policy's entropy."""
    initial_std: float = Field(0.5, gt=0, le=100)
    """Continuous actions: the initial standard deviation, as a multiple of half the action's range."""
    bound_weight: float = Field(0.01, ge=0)
    """Continuous actions: the weight of the penalty for a mean far outside the bounds."""
    normalize_observations: bool = False
    """Standardise vector observations by their running mean and deviation."""
    histograms: bool = False
    """Log histograms of the weights, gradients and values to TensorBoard."""


class ReinforceSettings(PolicyGradientSettings):
    """REINFORCE"""

    batch_episodes: Count = Field(10, ge=1, le=10_000)
    """Whole episodes in one update."""
    returns: Literal["to_go", "episode"] = "to_go"
    """An action is credited with the discounted reward that follows it (to_go), or its episode's total."""

    @model_validator(mode="after")
    def _check_batch(self) -> Self:
        if self.returns == "episode" and self.batch_episodes < 2:
            raise ValueError("returns: episode compares episodes, so batch_episodes must be at least 2")
        return self


class CriticSettings(PolicyGradientSettings):
    """A2C, A3C and PPO"""

    n_step: Count = Field(20, ge=1, le=65_536)
    """Steps that each game plays between updates, after which the return bootstraps."""
    gae_lambda: float = Field(1.0, ge=0, le=1)
    """The advantage's lambda: 0 is the one-step TD error, and 1 the whole n-step return."""
    value_weight: float = Field(0.25, gt=0)
    """The weight of the value loss."""
    separate_networks: bool = False
    """Give the critic its own trunk and its own optimiser."""
    value_learning_rate: float | None = Field(None, gt=0)
    """With separate_networks: the critic's step size, if it is not learning_rate."""
    reward_transform: Literal["none", "scaled", "floored"] = "none"
    """scaled divides rewards by the running deviation of the return; floored also keeps them above -1."""

    @model_validator(mode="after")
    def _check_value_learning_rate(self) -> Self:
        if self.value_learning_rate is not None and not self.separate_networks:
            raise ValueError("value_learning_rate needs separate_networks")
        return self


class A2cSettings(CriticSettings):
    """A2C and A3C"""

    eps_decay: float = Field(0.0, ge=0)
    """Also take random actions, with probability 1 / (1 + updates / eps_decay). 0 turns that off."""


class A3cSettings(A2cSettings):
    """A3C"""

    threads: Count = Field(4, ge=1, le=64)
    """Workers, each with num_envs games of its own, that update the network without waiting for the rest."""


class PpoSettings(CriticSettings):
    """PPO"""

    epochs: Count = Field(4, ge=1, le=1000)
    """Passes over each rollout."""
    batch_size: Count = Field(64, ge=1, le=65_536)
    """Transitions in one update."""
    clip_range: float = Field(0.2, gt=0)
    """The clipped objective stops rewarding a change in an action's probability beyond this ratio."""
    final_clip_share: float = Field(1.0, ge=0, le=1)
    """clip_range falls linearly to this fraction of its initial value over number_steps."""
    use_kl_loss: bool = False
    """Use the adaptive KL penalty in place of the clipped objective."""
    kl_target: float = Field(0.01, ge=0)
    """The target KL divergence per rollout. The epochs stop early above 4 times this; 0 never stops them."""
    kl_beta: float = Field(1.0, ge=1 / 35, le=35)
    """With use_kl_loss: the initial weight of the KL penalty, which then adapts."""
    kl_eta: float = Field(30.0, ge=0)
    """With use_kl_loss: the weight of the squared excess of the KL over twice its target."""
    lstm_units: Count = Field(0, ge=0, le=1024)
    """The size of an LSTM after the trunk. With 0 the policy has no memory."""
    sequence_length: Count = Field(16, ge=1, le=1024)
    """With lstm_units: the length of the sequences that the LSTM is trained on."""

    def unused(self, has_own_network: bool) -> dict[str, str]:
        unused = super().unused(has_own_network)
        if not self.use_kl_loss:
            unused |= dict.fromkeys(("kl_beta", "kl_eta"), "use_kl_loss")
        if not self.lstm_units:
            unused["sequence_length"] = "lstm_units"
        return unused

    @model_validator(mode="after")
    def _check_kl_target(self) -> Self:
        if self.use_kl_loss and not self.kl_target:
            raise ValueError("use_kl_loss needs a kl_target above 0")
        return self
