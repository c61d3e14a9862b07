"""The layer lists that describe a network, and the settings that all learning agents have."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from sc2bot.errors import suggest
from sc2bot.settings.base import Settings

WEIGHTED_KEYS = {"activation", "initializer"}


class Layer(Settings):
    """One layer. docs/configs.md describes the kinds."""

    # For each kind: the keys that it must have, and those that it may have.
    KEYS: ClassVar[dict[str, tuple[set[str], set[str]]]] = {
        "conv": ({"filters"}, {"kernel", "stride", "dilation", "padding", "residual", *WEIGHTED_KEYS}),
        "dense": ({"units"}, {"residual", *WEIGHTED_KEYS}),
        "pool": ({"stride"}, set()),
        "global_pool": (set(), set()),
        "shared": ({"units"}, WEIGHTED_KEYS),
    }

    kind: Literal["conv", "dense", "pool", "global_pool", "shared"]
    filters: int | None = Field(None, ge=1, le=1024)
    units: int | None = Field(None, ge=1, le=8192)
    kernel: int = Field(3, ge=1, le=16)
    stride: int = Field(1, ge=1, le=16)
    dilation: int = Field(1, ge=1, le=32)
    padding: Literal["same", "valid"] = "same"
    residual: bool = False
    activation: Literal["relu", "leaky_relu", "elu", "silu", "tanh", "sigmoid", "linear"] = "relu"
    initializer: Literal["he_normal", "he_uniform", "glorot_normal", "glorot_uniform", "orthogonal"] = (
        "he_uniform"
    )

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        needed, optional = self.KEYS[self.kind]
        given = {key for key in self.model_fields_set if getattr(self, key) is not None} - {"kind"}
        if missing := sorted(needed - given):
            raise ValueError(f"a {self.kind} layer needs '{missing[0]}'")
        if spare := sorted(given - needed - optional):
            hint = suggest(spare[0], sorted(needed | optional))
            raise ValueError(f"a {self.kind} layer does not take '{spare[0]}'.{hint}")
        if self.stride > 1 and self.dilation > 1:
            raise ValueError("a conv layer takes a stride or a dilation, not both")
        return self

    def as_written(self) -> dict[str, object]:
        """Return every key that this kind takes, so that a stored run does not depend on the defaults."""
        needed, optional = self.KEYS[self.kind]
        return self.model_dump(include={"kind", *needed, *optional})


Block = Annotated[tuple[Layer, ...], Field(max_length=32)]
Optimizer = Literal["adam", "rmsprop", "sgd", "soap"]
NETWORK_SIZES = ("filters", "depth", "width")  # of the default network
LAYER_LISTS = ("trunk", "map_head", "other_head", "value_head")


class AgentSettings(Settings):
    """The network. Each learning agent's settings extend these."""

    filters: int = Field(16, ge=1, le=256)
    """Channels of the convolutions in the default network, which is used when there are no layer lists."""
    depth: int = Field(1, ge=1, le=32)
    """Residual 3 x 3 convolutions in the default network, after the one that makes its patches."""
    width: int = Field(32, ge=1, le=1024)
    """Features for each listed unit in the default network. Its dense layers have twice as many."""
    trunk: Block = ()
    """The layers that the heads share, such as [{kind: conv, filters: 16}, {kind: dense, units: 64}]."""
    map_head: Block = ()
    """Layers between the trunk and the output for each cell and spatial function."""
    other_head: Block = ()
    """Layers between the trunk and the output for each non-spatial action."""
    value_head: Block = ()
    """Layers between the trunk and the state's value."""
    xla: bool = True
    """Compile with XLA. It is faster for dense layers; without it, convolutions run on oneDNN."""

    @property
    def has_layer_lists(self) -> bool:
        return any(getattr(self, name) for name in LAYER_LISTS)

    def unused(self, has_own_network: bool) -> dict[str, str]:
        """Map each setting that has no effect with these values to what it needs to take effect."""
        if has_own_network:
            return dict.fromkeys((*NETWORK_SIZES, *LAYER_LISTS), "a run without a network of your own")
        need = "the default network, which a run without layer lists has"
        return dict.fromkeys(NETWORK_SIZES if self.has_layer_lists else (), need)
