"""The user's Gymnasium environments of the stored runs `wrapped_*` and `stacked_frames`."""

import gymnasium
import numpy as np
from gymnasium import spaces


class Narrowed(gymnasium.Wrapper):
    """Also forbids every third action."""

    def reset(self, *, seed=None, options=None):
        observation, info = self.env.reset(seed=seed)
        return observation, self._narrowed(info)

    def step(self, action):
        *outcome, info = self.env.step(action)
        return *outcome, self._narrowed(info)

    def _narrowed(self, info):
        return info | {"action_mask": info["action_mask"] * (np.arange(self.action_space.n) % 3 != 2)}


class Noise(gymnasium.Env):
    observation_space, action_space = spaces.Box(0, 255, (5, 6, 3), np.uint8), spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.step(0)[0], {}

    def step(self, action):
        return self.np_random.integers(256, size=(5, 6, 3), dtype=np.uint8), float(action), False, False, {}


MAKERS = {
    "WrappedMap-v0": lambda: Narrowed(gymnasium.make("sc2bot/Map-v0", map="DefeatRoaches")),
    "WrappedBeacon-v0": lambda: Narrowed(gymnasium.make("sc2bot/MoveToBeacon-v0", screen_resolution=16)),
    "StackedFrames-v0": lambda: gymnasium.wrappers.FrameStackObservation(Noise(), 2),
}
SPECS = {name: gymnasium.envs.registration.EnvSpec(name, make) for name, make in MAKERS.items()}
