"""Frame stacking: an observation holds the latest few screens."""

import numpy as np


class FrameStack:
    """Stacks uint8 [N, H, W, C] along the channels, oldest first. Results are fresh arrays.

    An episode's first frame stands in for those before it, so nothing of the last episode shows.
    """

    def __init__(self, frames: int) -> None:
        self._frames = frames
        self._history: list[np.ndarray] = []

    def start(self, frame: np.ndarray) -> np.ndarray:
        """Start an episode in every environment."""
        if self._frames == 1:
            return frame
        self._history = [frame.copy() for _ in range(self._frames)]
        return _side_by_side(self._history)

    def push(self, frame: np.ndarray) -> np.ndarray:
        if self._frames == 1:
            return frame
        self._history = [*self._history[1:], frame]
        return _side_by_side(self._history)

    def restart(self, envs: np.ndarray, frame: np.ndarray) -> np.ndarray:
        """Start an episode in `envs`. `frame` and the result hold only the rows of those environments."""
        if self._frames == 1:
            return frame
        for earlier in self._history:
            earlier[envs] = frame
        return _side_by_side([frame] * self._frames)


def _side_by_side(frames: list[np.ndarray]) -> np.ndarray:
    # Copying a pixel's channels as one item is several times faster than concatenating bytes.
    pixel = np.dtype((np.void, frames[0].shape[-1]))
    return np.concatenate([frame.view(pixel) for frame in frames], axis=-1).view(np.uint8)
