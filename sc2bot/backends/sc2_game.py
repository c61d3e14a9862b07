"""One game played through pysc2's SC2Env, with calls in and rows of Frames out. Only workers import this."""

import contextlib
import importlib.util
import math
import sys
from typing import Any

from sc2bot.backends.base import Ending
from sc2bot.backends.sc2_frames import Row, function_call, read_row
from sc2bot.backends.sc2_process import Launch
from sc2bot.compat import enable_pysc2
from sc2bot.interface import OWN, Snapshot


def _defer_import(name: str) -> None:
    spec = importlib.util.find_spec(name)
    assert spec and spec.loader
    spec.loader = importlib.util.LazyLoader(spec.loader)
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    package, _, attribute = name.rpartition(".")
    setattr(sys.modules[package], attribute, module)


enable_pysc2()
# SC2Env imports its viewer, and with it pygame and SciPy: most of a worker's start-up, and never used.
_defer_import("pysc2.lib.renderer_human")

from pysc2 import run_configs  # noqa: E402
from pysc2.env import sc2_env  # noqa: E402
from pysc2.lib import remote_controller  # noqa: E402
from s2clientprotocol import sc2api_pb2  # noqa: E402

from sc2bot.backends.sc2_env import env_arguments  # noqa: E402
from sc2bot.backends.sc2_spectator import Spectator  # noqa: E402

# Our server's answer to a ping starts its data_version with this. The game's is a hash.
_ENGINE_MARK = "sc2bot"
# These are score details, which the game may go on counting through a restart.
_TOTALS = ("damage_dealt", "collected")


class _ProcessCheck:
    """Tells pysc2 that the game runs, or raises: pysc2 would wait minutes for one that exits at once."""

    def __init__(self, process: Any) -> None:
        self._process = process

    @property
    def running(self) -> bool:
        if not self._process.running:
            raise RuntimeError(f"It exited with status {self._process._proc.returncode}.")
        return True


class _Env(sc2_env.SC2Env):
    """SC2Env on a game that runs already, which can also load its map anew with another seed."""

    def __init__(self, controller: Any, **arguments: Any) -> None:
        self._controller = controller
        super().__init__(**arguments)

    def _launch_game(self) -> None:
        self._ports, self._sc2_procs = [], []  # type: ignore[var-annotated]
        self._controllers = [self._controller]

    def reload(self, seed: int) -> Any:
        self._random_seed = seed
        self._create_join()
        self._episode_count = 0  # or `reset` would restart the fresh game
        return self.reset()


class Game:
    def __init__(self) -> None:
        self._cleanup = contextlib.ExitStack()

    def launch(self, launch: Launch) -> tuple[str, str]:
        """Starts the game, and returns its `Backend.game` and `Backend.build`."""
        self._launch = launch
        process = run_configs.get(launch.version).start(want_rgb=False, connect=False)
        self._cleanup.callback(process.close)
        self._controller = remote_controller.RemoteController(
            process.host, process.port, _ProcessCheck(process), math.ceil(launch.timeout)
        )
        self._cleanup.callback(self._controller.quit)
        ping = self._controller.ping()
        if ping.data_version.startswith(_ENGINE_MARK):
            return "engine", ping.data_version
        return "blizzard", ping.game_version

    def load(self) -> list[str]:
        """Loads the map for the first time. Returns the layers of the view that the game does not send."""
        spec, view = self._launch.spec, self._launch.spec.view
        # Asking for unit counts is the cheapest way to have the game list its units.
        shown = env_arguments(spec, self._launch.map_file, use_unit_counts=True, send_observation_proto=True)
        self._env = _Env(
            self._controller, **shown, ensure_available_actions=False, version=self._launch.version
        )
        self._spectator = Spectator(self._env.game_info[0].start_raw, self._controller.data_raw())
        sent = self._controller.observe().observation.feature_layer_data
        return [
            *(f"screen layer {name}" for name in view.screen_layers if not getattr(sent.renders, name).data),
            *(
                f"minimap layer {name}"
                for name in view.minimap_layers
                if not getattr(sent.minimap_renders, name).data
            ),
        ]

    def reload(self, seed: int) -> Row:
        row = self._show(self._env.reload(seed))
        self._resources_when_loaded = self._count_resources()
        return row

    def restart(self) -> Row:
        """Restart the episode. Return {} if the map must be reloaded, since mined-out fields stay gone."""
        row = self._show(self._env.reset())
        return row if self._count_resources() >= self._resources_when_loaded else {}

    def step(self, call: dict[str, int]) -> Row:
        # The real game's first observation lists no unit commands, and pysc2 must not be sent one.
        is_available = call["function"] in self._observation["available_actions"].tolist()
        return self._show(self._env.step([function_call(call if is_available else {"function": 0})]))

    def spectate(self) -> Snapshot:
        return self._spectator.snapshot(self._response.observation, self._previous, self._observation)

    def replay(self) -> bytes:
        return self._controller.save_replay()

    def close(self) -> None:
        self._cleanup.close()

    def _show(self, time_steps: Any) -> Row:
        (time_step,) = time_steps
        self._observation = observation = time_step.observation
        response = observation["_response_observation"]()
        self._previous = (response if time_step.first() else self._response).observation
        self._response: Any = response
        ending = self._ending() if time_step.last() else Ending.NONE
        row = read_row(time_step, self._launch.spec) | {"ending": int(ending)}
        if time_step.first():
            self._at_start = {name: row[name] for name in _TOTALS}
        return row | {name: row[name] - earlier for name, earlier in self._at_start.items()}

    def _ending(self) -> Ending:
        """Tell a time-out from a real ending. pysc2's discount is 0 for both, and a time-out is a victory."""
        me = self._response.observation.player_common.player_id
        results = [each.result for each in self._response.player_result if each.player_id == me]
        has_units = any(unit.alliance == OWN for unit in self._response.observation.raw_data.units)
        early = self._response.observation.game_loop < self._launch.time_limit
        if results in ([], [sc2api_pb2.Tie]) or (results == [sc2api_pb2.Victory] and has_units and not early):
            return Ending.TIME_UP
        return Ending.FINISHED

    def _count_resources(self) -> int:
        return sum(unit.mineral_contents > 0 for unit in self._response.observation.raw_data.units)
