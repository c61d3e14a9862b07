"""Today's settings with the keys and the layer kinds of earlier releases."""

import importlib
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from sc2bot.backends.functions import parse_function
from sc2bot.settings.base import Part, Settings
from sc2bot.settings.dqn import DqnSettings
from sc2bot.settings.env import MAX_FUNCTIONS, EnvSettings, Names
from sc2bot.settings.features import SCREEN_PLANES
from sc2bot.settings.network import WEIGHTED_KEYS, AgentSettings, Layer
from sc2bot.settings.policy_gradient import A2cSettings, A3cSettings, PpoSettings, ReinforceSettings

OLD_KINDS: dict[str, tuple[set[str], set[str]]] = {
    "upsample": ({"filters", "stride"}, WEIGHTED_KEYS),
    "blur": (set(), {"kernel"}),
    "context": ({"units"}, WEIGHTED_KEYS),
    "planes": (set(), set()),
    "polar": ({"sectors", "rings"}, {"squash"}),
    "places": (set(), set()),
    "points": ({"count"}, set()),
    "unpolar": ({"filters"}, {"initializer"}),
}
# The module that has Legacy<name> for each part. They are loaded when asked for: some import TensorFlow.
_MODULES = {
    "ObservationEncoder": "observations",
    "Adapter": "adapter",
    "NetworkBuilder": "layers",
    "NetworkFactory": "networks",
    "Dqn": "dqn",
}


def split_aims(text: str) -> tuple[str, list[str]]:
    """ "select_point on own" to the function, and the words that name the planes which bound its clicks."""
    words = text.split()
    start = next((at for at, word in enumerate(words) if at and word.lower() in ("on", "off")), len(words))
    return " ".join(words[:start]), words[start:]


class _Legacy(Settings):
    def version_of(self, part: Part) -> Part:
        name = getattr(part, "__name__", "")
        if name not in _MODULES:
            return part
        return getattr(importlib.import_module(f"sc2bot.legacy.{_MODULES[name]}"), f"Legacy{name}")


class LegacyEnvSettings(_Legacy, EnvSettings):
    legacy: Literal[True] = True
    fallback_functions: Names = Field((), max_length=MAX_FUNCTIONS)
    take_turns: bool = False

    @field_validator("functions", "fallback_functions")
    @classmethod
    def _check_functions(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        spelled = []
        for call, aims in map(split_aims, names):
            function = parse_function(call)
            aims = [word.lower() if word.lower() in (*SCREEN_PLANES, "on", "off") else word for word in aims]
            if len(aims) % 2 or not set(aims[::2]) <= {"on", "off"} or (aims and function.target != "screen"):
                raise ValueError(
                    f"in '{call}', 'on' and 'off' each take one plane, and need a screen function"
                )
            spelled.append(" ".join([function.name, *aims]))
        return tuple(spelled)

    @model_validator(mode="after")
    def _check_aims(self) -> Self:
        for name in self.functions:
            for plane in split_aims(name)[1][1::2]:
                if plane not in self.screen_layers:
                    raise ValueError(f"the function '{name}' needs the plane '{plane}' among screen_layers")
        if self.grid_resolution or self.click_masks or self.history:
            raise ValueError(
                "grid_resolution, click_masks and history do not apply to an earlier release's run"
            )
        return self


class LegacyLayer(Layer):
    KEYS: ClassVar = Layer.KEYS | OLD_KINDS

    kind: Literal[tuple(KEYS)]  # type: ignore[valid-type]
    sectors: int | None = Field(None, ge=4, le=128)
    rings: int | None = Field(None, ge=2, le=64)
    count: int | None = Field(None, ge=2, le=1024)
    padding: Literal["same", "valid", "circular"] = "same"  # type: ignore[assignment]
    squash: bool = False


LegacyBlock = Annotated[tuple[LegacyLayer, ...], Field(max_length=32)]


class _LegacyLayers(_Legacy, AgentSettings):
    trunk: LegacyBlock = ()
    map_head: LegacyBlock = ()
    other_head: LegacyBlock = ()
    value_head: LegacyBlock = ()


class LegacyDqnSettings(_LegacyLayers, DqnSettings):
    pass


class LegacyReinforceSettings(_LegacyLayers, ReinforceSettings):
    pass


class LegacyA2cSettings(_LegacyLayers, A2cSettings):
    pass


class LegacyA3cSettings(_LegacyLayers, A3cSettings):
    pass


class LegacyPpoSettings(_LegacyLayers, PpoSettings):
    pass


# For each of today's groups of settings. That of a user's own agent stays as it is.
GROUPS: dict[Any, Any] = {EnvSettings: LegacyEnvSettings} | {
    each.__bases__[1]: each for each in _LegacyLayers.__subclasses__()
}
