"""The arguments with which pysc2's SC2Env plays and shows what a GameSpec asks for."""

from pathlib import Path
from typing import Any

from sc2bot.backends.base import GameSpec
from sc2bot.compat import enable_pysc2
from sc2bot.engine.map_data import pack_map
from sc2bot.interface import MAP_SUFFIXES

enable_pysc2()

from pysc2 import maps  # noqa: E402
from pysc2.env import sc2_env  # noqa: E402


def env_arguments(spec: GameSpec, map_file: Path, **interface: Any) -> dict[str, Any]:
    """`interface` holds further arguments of AgentInterfaceFormat."""
    view = spec.view
    return {
        "map_name": _MapFile(map_file),
        "players": [sc2_env.Agent(sc2_env.Race.terran, "sc2bot")],
        "agent_interface_format": sc2_env.AgentInterfaceFormat(
            feature_dimensions=sc2_env.Dimensions(screen=view.screen_size, minimap=view.minimap_size),
            use_feature_units=spec.feature_units,
            **interface,
        ),
        "step_mul": spec.step_mul,
        "game_steps_per_episode": spec.game_steps_per_episode,
    }


class _MapFile(maps.lib.Map):
    """Any one-player map, by its file. Rewards come from the map's score."""

    players = 1
    score_index = 0

    def __init__(self, file: Path) -> None:
        self._file = file

    @property
    def name(self) -> str:
        return self._file.stem

    @property
    def path(self) -> str:
        """What a replay calls the map: pysc2's player looks for it there, under Maps."""
        folders = self._file.parts[:-1]
        under_maps = folders[::-1].index("Maps") if "Maps" in folders else 0
        return "/".join(self._file.parts[-1 - under_maps :])

    def data(self, run_config: Any) -> bytes:
        return pack_map(self._file) if self._file.suffix.lower() in MAP_SUFFIXES else self._file.read_bytes()
