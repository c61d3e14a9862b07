"""Today's DQN, which also loads the arrays that the two learners of earlier releases stored."""

from typing import Any, cast

import numpy as np

from sc2bot.agents.base import Arrays
from sc2bot.agents.dqn.agent import Dqn
from sc2bot.agents.normalizers import RunningMoments
from sc2bot.legacy.adapter import FORBIDDEN, click_masks_in
from sc2bot.legacy.observations import LegacyCodec


class LegacyDqn(Dqn):
    def policy_state(self) -> Arrays:
        return super().policy_state() | {"gain": self._gain.numpy()}

    def load_policy_state(self, arrays: Arrays) -> None:
        scales, gain = arrays.get("scales", np.array([0.0, 1.0, 0.1, 1.0])), arrays.get("gain", 1.0)
        if len(scales) == 5:  # the soft rule's Q was value + temperature x the log of a sharpened softmax
            *kept, temperature, gain = scales
            scales = np.array([*kept, self.settings.munchausen_tau / temperature])
        self._gain.assign(np.float32(gain))
        super().load_policy_state(RunningMoments("returns").state() | arrays | {"scales": scales})

    def load_training_state(self, values: dict[str, Any], arrays: Arrays) -> None:
        target = [arrays.get(f"target/{index}") for index in range(len(self.learner.network.variables))]
        joined = self.learner.weights.numpy()  # the soft rule had no target network
        if all(each is not None for each in target):
            joined = np.concatenate([np.ravel(cast(np.ndarray, each)) for each in target])
        super().load_training_state(values, {"target": joined} | arrays)

    def load_memory_state(self, arrays: Arrays) -> None:
        if "advantage" in arrays:
            return  # the soft rule kept each step for one use, with no link to the next
        if "explored" not in arrays:
            arrays = self._with_masks(arrays) | {"explored": np.zeros(len(arrays["action"]), bool)}
        super().load_memory_state(arrays)

    @property
    def _gain(self) -> Any:
        return self.learner.network.gain  # type: ignore[attr-defined]

    def _with_masks(self, arrays: Arrays) -> Arrays:
        codec, specs, rows = self.spec.codec, self.spec.observations, len(arrays["action"])
        if "click_masks" not in specs:
            return arrays
        if self.spec.plane_names[-1].startswith(FORBIDDEN) and "choices" not in arrays:
            return arrays | {"click_masks": click_masks_in(arrays["screen"], specs["click_masks"].shape[0])}
        assert isinstance(codec, LegacyCodec)
        arrays = arrays | {"click_masks": codec.click_masks(arrays)}
        if codec.choices and arrays["available"].shape[1] == codec.choices.size:
            # Actions were places among the choices, and the ring network's memory kept no images.
            choices = arrays["choices"]
            arrays["action"] = np.maximum(choices[np.arange(rows), arrays["action"]], 0)
            slots = np.eye(codec.num_slots, dtype=bool)[codec.choices.slots]
            arrays["available"] = (choices >= 0) @ slots
            for name, frames in (("screen", self.spec.frames), ("minimap", 1)):
                if name in specs and name not in arrays:
                    *size, planes = specs[name].shape
                    arrays[name] = np.zeros((rows, *size, planes // frames), np.uint8)
        return arrays
