"""A live window that shows pictures."""

import os
import sys
from typing import Any

import numpy as np

_INVISIBLE_DRIVERS = ("dummy", "offscreen")


class Window:
    """A pygame window. Closing it, or pressing Escape, does not stop the training or the test."""

    def __init__(self, pygame: Any, title: str) -> None:
        self._pygame, self._clock = pygame, pygame.time.Clock()
        self._surface = None
        self.is_open = True
        pygame.display.set_caption(f"sc2bot: {title}")

    def show(self, picture: np.ndarray, per_second: float = 0) -> None:
        """Show a picture. With `per_second`, wait so that at most that many are shown a second."""
        pygame, size = self._pygame, picture.shape[1::-1]
        surface = self._surface = self._surface or pygame.display.set_mode(size, pygame.RESIZABLE)
        image = pygame.image.frombuffer(picture.tobytes(), size, "RGB")
        place = image.get_rect().fit(surface.get_rect())
        surface.fill("black")
        surface.blit(pygame.transform.smoothscale(image, place.size), place)
        pygame.display.flip()
        self._clock.tick(per_second)
        for event in pygame.event.get():
            if event.type == pygame.QUIT or (event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE):
                self.close()

    def close(self) -> None:
        self.is_open = False
        self._pygame.display.quit()


def has_display() -> bool:
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def open_window(title: str) -> Window | None:
    """Open a window, or return None if there is no display."""
    chosen_driver = os.environ.get("SDL_VIDEODRIVER")
    if not (has_display() or chosen_driver):
        return None
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    # SDL would turn Ctrl-C and SIGTERM into a click on the close button.
    os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
    import pygame

    try:
        pygame.display.init()
    except pygame.error:
        return None
    if pygame.display.get_driver() in _INVISIBLE_DRIVERS and not chosen_driver:
        pygame.display.quit()
        return None
    return Window(pygame, title)
