"""What an agent sees of one Gymnasium environment, and how its actions go back."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium import spaces

from sc2bot.envs.gym.masks import with_mask
from sc2bot.envs.gym.spaces import MASK_KEY, action_format, observation_format, shows_the_screen
from sc2bot.envs.task import ArraySpec, Observation, TaskSpec
from sc2bot.errors import UserError, warn
from sc2bot.settings.env import EnvSettings

if TYPE_CHECKING:
    from sc2bot.envs.gym.open_map import OpenMap

FOR_THE_MAP_INSIDE = ("damage_reward", "mining_reward", "randomize")  # settings that apply with as_map


def map_inside(env: gymnasium.Env) -> "OpenMap | None":
    """Our map inside a wrapper, if the wrapper keeps the map's actions and the size of its screen."""
    inner: OpenMap | None = getattr(env.unwrapped, "sc2bot_map", None)
    if inner is None or env.action_space != env.unwrapped.action_space:
        return None
    return inner if shows_the_screen(env.observation_space, inner.task.spec) else None


class Adapter:
    READS_STACKS = True  # read a stack of colour frames, or of many grey frames, as one image

    def __init__(self, env_id: str, env: gymnasium.Env, settings: EnvSettings) -> None:
        inner = map_inside(env) if settings.as_map else None
        if settings.as_map and inner is None:
            raise UserError(
                f"as_map needs a wrapper that keeps a map's actions and screen size, and {env_id} does not."
            )
        self._id, self._has_warned = env_id, False
        space, own = env.observation_space, inner.task.spec if inner else None
        self._observed = observation_format(env_id, space, own, self.READS_STACKS)
        codec, bounds, self.unbatch, self._flatten_mask = action_format(env_id, env.action_space)
        self._has_mask_key = isinstance(space, spaces.Dict) and MASK_KEY in space.spaces
        self._has_mask_method = env.has_wrapper_attr("action_masks")

        arrays = dict(self._observed.specs)
        if settings.frames > 1 and "screen" not in arrays:
            raise UserError(f"frames stacks images, and the observations of {env_id} are not images.")
        planes = _names(arrays.get("screen"), own.plane_names if own else ())
        if inner:
            codec = inner.task.codec
            # A wrapper may forbid any cell, even on a map that has no click masks of its own.
            arrays["click_masks"] = ArraySpec(
                (codec.spatial_size, codec.height, codec.width), np.dtype(np.uint8)
            )
        if planes:
            (*size, _), dtype = arrays["screen"]
            arrays["screen"] = ArraySpec((*size, len(planes) * settings.frames), dtype)
        if codec:
            arrays["available"] = ArraySpec((codec.num_slots,), np.dtype(bool))
        self.spec = TaskSpec(
            arrays,
            codec,
            bounds,
            plane_names=planes,
            minimap_plane_names=_names(arrays.get("minimap"), own.minimap_plane_names if own else ()),
            vector_names=own.vector_names
            if own and arrays.get("vector") == own.observations.get("vector")
            else (),
            feature_names={key: own.feature_names[key] for key in own.feature_names if key in arrays}
            if own
            else {},
            frames=settings.frames,
        )

    @staticmethod
    def make(maker: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """Makes an environment for this adapter to read."""
        return maker(*arguments, **options)

    @staticmethod
    def for_the_map(settings: EnvSettings) -> dict[str, Any]:
        """The settings that replace those of the map inside a wrapper."""
        return {key: getattr(settings, key) for key in FOR_THE_MAP_INSIDE}

    def masks_of(self, env: gymnasium.Env, info: dict[str, Any]) -> list[Any]:
        """Return the action masks that the environment provides. Call just after a step or a reset."""
        masks = [info[MASK_KEY]] if MASK_KEY in info else []
        return [*masks, env.get_wrapper_attr("action_masks")()] if self._has_mask_method else masks

    def observe(self, observations: list[Any], masks: Sequence[Sequence[Any]]) -> Observation:
        """Batch the observations, without frame stacking. An action is available if all masks allow it."""
        arrays, codec = self._observed.batch(observations), self.spec.codec
        if codec is None:
            return arrays
        allowed = np.ones((len(observations), codec.size), bool)
        if not (self._has_mask_key or any(masks) or codec.spatial_size):
            return arrays | {"available": allowed}
        for row, observation, given in zip(allowed, observations, masks, strict=True):
            in_observation = [observation[MASK_KEY]] if self._has_mask_key else []
            for mask in map(self._flatten_mask, [*given, *in_observation]):
                if np.shape(mask) == row.shape:
                    row &= np.asarray(mask, bool)
                elif not self._has_warned:
                    self._has_warned = True
                    warn(
                        f"{self._id} has {codec.size} actions, "
                        f"so its mask of shape {np.shape(mask)} is not used."
                    )
        return with_mask(arrays, self.spec, allowed)


def _names(image: ArraySpec | None, known: tuple[str, ...]) -> tuple[str, ...]:
    channels = image.shape[-1] if image else 0
    return known if len(known) == channels else tuple(f"channel {channel}" for channel in range(channels))
