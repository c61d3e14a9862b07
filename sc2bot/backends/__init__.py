"""Internal. The games that can be played: our engine, or the real game through pysc2."""

from typing import Literal

from sc2bot.backends.base import Backend, GameSpec


def open_backend(
    name: Literal["builtin", "sc2"],
    spec: GameSpec,
    game_timeout: float = 120.0,
    game_version: str | None = None,
) -> Backend:
    """Open a backend. Each is imported only when asked for, since Numba and pysc2 are slow to load."""
    if name == "sc2":
        from sc2bot.backends.sc2 import Sc2Backend

        return Sc2Backend(spec, game_timeout, game_version)
    from sc2bot.backends.builtin import BuiltinBackend

    return BuiltinBackend(spec)
