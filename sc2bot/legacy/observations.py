"""The observations and masks of earlier releases: clicks bounded by planes, and release 0.2's choices."""

import dataclasses
from collections.abc import Callable
from functools import reduce
from operator import and_

import numpy as np

from sc2bot.backends.base import Frames
from sc2bot.envs.minigame.actions import GameCodec
from sc2bot.envs.minigame.observations import ObservationEncoder
from sc2bot.envs.task import ArraySpec, Observation
from sc2bot.legacy.features import ChoiceLayout
from sc2bot.legacy.settings import LegacyEnvSettings, split_aims
from sc2bot.legacy.surroundings import Surroundings
from sc2bot.settings.env import EnvSettings
from sc2bot.settings.features import GROUND


class LegacyCodec(GameCodec):
    choices: ChoiceLayout | None = None
    clicks_share_weight = False

    def __init__(self, settings: EnvSettings) -> None:
        calls, aims = zip(*map(split_aims, settings.functions), strict=True)
        super().__init__(settings.model_copy(update={"functions": calls}))
        # The spatial functions keep their order, and only they can have aims.
        spatial = [
            each for call, each in zip(calls, aims, strict=True) if call in self.names[self.other_size :]
        ]
        words: list[list[str]] = [[]] * self.other_size + spatial
        self.names = tuple(" ".join([name, *each]) for name, each in zip(self.names, words, strict=True))
        planes = settings.screen_layers  # counted from the end, where the newest frame is
        self.aims = {
            slot: [
                (planes.index(plane) - len(planes), side == "on")
                for side, plane in zip(each[::2], each[1::2], strict=True)
            ]
            for slot, each in enumerate(words)
            if each
        }

    def aimed_cells(self, slot: int, screen: np.ndarray) -> np.ndarray:
        """[..., H, W, C] to bool [..., H, W]: where a slot in `aims` may click."""
        return reduce(and_, ((screen[..., at] > 0) == lit for at, lit in self.aims[slot]))

    def click_masks(self, observation: Observation) -> np.ndarray:
        """From the choices, or else from the planes."""
        count = len(observation["available"])
        if self.choices:
            mask = np.zeros((count, self.size + 1), np.uint8)  # the last place takes each -1
            np.put_along_axis(mask, observation["choices"], GROUND, axis=1)
            return mask[:, self.other_size : -1].reshape(count, self.spatial_size, self.height, self.width)
        masks = np.full((count, self.spatial_size, self.height, self.width), GROUND, np.uint8)
        for slot in self.aims:
            masks[:, slot - self.other_size] *= self.aimed_cells(slot, observation["screen"])
        return masks


class LegacyObservationEncoder(ObservationEncoder):
    codec_class = LegacyCodec
    codec: LegacyCodec

    def __init__(self, map_name: str, settings: LegacyEnvSettings) -> None:
        super().__init__(map_name, settings.model_copy(update={"unit_list": 0}))
        codec, arrays = self.codec, dict(self.spec.observations)
        self._take_turns = settings.take_turns
        self._is_fallback = np.array([name in settings.fallback_functions for name in codec.names])
        self._selects = np.array([each.selects for each in codec.functions])
        self._ids = np.array([each.id for each in codec.functions])
        self._no_op_is_listed = "no_op" in settings.functions
        self._surroundings = Surroundings(map_name, settings, codec, arrays) if settings.unit_list else None
        if self._surroundings:
            arrays |= self._surroundings.specs
            codec.choices, self.needs_units = self._surroundings.layout, True
            codec.clicks_share_weight = True
        self._has_masks = bool(codec.aims or codec.choices)
        if self._has_masks:
            arrays["click_masks"] = ArraySpec(
                (codec.spatial_size, codec.height, codec.width), np.dtype(np.uint8)
            )
        self.spec = dataclasses.replace(self.spec, observations=arrays)

    def _encode(
        self,
        frames: Frames,
        games: np.ndarray,
        stacked: Callable[[np.ndarray], np.ndarray],
        played: np.ndarray | None = None,
    ) -> Observation:
        observation = super()._encode(frames, games, stacked, played)
        observation["available"] = self._available(frames.available[games], observation["screen"], played)
        if self._surroundings:
            self._surroundings.add_to(observation, frames, games, played)
        if self._has_masks:
            observation["click_masks"] = self.codec.click_masks(observation)
        return observation

    def _available(
        self, functions: np.ndarray, screen: np.ndarray, previous: np.ndarray | None
    ) -> np.ndarray:
        slots = functions.take(self._ids, axis=1)
        for slot in self.codec.aims:
            slots[:, slot] &= self.codec.aimed_cells(slot, screen).any(axis=(1, 2))
        if self._take_turns and previous is not None:
            slots[:, 0] = False
            in_turn = slots & (self._selects != self._selects[self.codec.split(previous)[0], None])
            slots = np.where(in_turn.any(axis=1, keepdims=True), in_turn, slots)
        slots[:, 0] = self._no_op_is_listed
        if self._is_fallback.any():
            # A listed no_op is always available, and would hide the fallbacks for good.
            has_another = (slots & ~self._is_fallback)[:, 1:].any(axis=1, keepdims=True)
            slots &= ~(self._is_fallback & has_another)
        if not self._no_op_is_listed:
            slots[:, 0] = ~slots.any(axis=1)
        return slots
