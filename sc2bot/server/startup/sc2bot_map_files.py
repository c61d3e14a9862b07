"""Internal. Lets pysc2 and python-sc2 name one of the engine's map files wherever they name a map.

Only the standard library is imported at start-up, as in sitecustomize.py.
"""

import os
from pathlib import Path
from typing import Any


def _is_map_file(name: Any) -> bool:
    return isinstance(name, str | os.PathLike) and str(name).lower().endswith((".yaml", ".yml"))


def _map_data(name: Any, maps_folder: Any) -> bytes:
    from sc2bot.engine.map_data import pack_map

    for path in (Path(os.path.expanduser(name)), Path(maps_folder, name)):
        if os.path.isfile(path):
            return pack_map(path)
    raise ValueError(f"There is no map file {os.path.abspath(os.path.expanduser(name))}.")


def _patch_pysc2_maps(lib: Any) -> None:
    get, registered_path = lib.get, lib.Map.path.fget

    class MapFile(lib.Map):
        """Its `filename` is set on instances alone, so that pysc2 does not register the class."""

        players, score_index = 1, 0

        def __init__(self, file: Any) -> None:
            self.filename = os.fspath(file)

        @property
        def name(self) -> str:
            return Path(self.filename).stem

    def path(self: Any) -> Any:
        is_ours = _is_map_file(self.filename)
        return os.path.join(self.directory, self.filename) if is_ours else registered_path(self)

    lib.Map.path = property(path)
    lib.get = lambda map_name: MapFile(map_name) if _is_map_file(map_name) else get(map_name)


def _patch_pysc2_run_config(lib: Any) -> None:
    installed_map_data = lib.RunConfig.map_data

    def map_data(self: Any, map_name: str, players: int | None = None) -> bytes:
        if _is_map_file(map_name):
            return _map_data(map_name, Path(self.data_dir, "Maps"))
        try:
            return installed_map_data(self, map_name, players)
        except ValueError:
            return b""  # installing the map would not help, so let the server say what it plays

    lib.RunConfig.map_data = map_data


def _patch_python_sc2_maps(maps: Any) -> None:
    if not hasattr(maps, "Paths"):  # some other package named sc2
        return
    installed = maps.get

    def get(name: str) -> Any:
        try:
            return maps.Map(Path(name)) if _is_map_file(name) else installed(name)
        except KeyError:
            return maps.Map(Path(f"{name}.SC2Map"))  # as above, for the server to refuse

    maps.get = get


def _patch_python_sc2_protocol(protocol: Any) -> None:
    """python-sc2 sends only a map's path, and the server reads no file that a client names."""
    if not hasattr(getattr(protocol, "Protocol", None), "_execute"):
        return
    execute = protocol.Protocol._execute

    async def execute_with_map_data(self: Any, **request: Any) -> Any:
        if "create_game" in request and _is_map_file((sent := request["create_game"].local_map).map_path):
            sent.map_data = _map_data(sent.map_path, Path(os.environ["SC2PATH"], "Maps"))
        return await execute(self, **request)

    protocol.Protocol._execute = execute_with_map_data


PATCHES = {
    "pysc2.maps.lib": _patch_pysc2_maps,
    "pysc2.run_configs.lib": _patch_pysc2_run_config,
    "sc2.maps": _patch_python_sc2_maps,
    "sc2.protocol": _patch_python_sc2_protocol,
}
