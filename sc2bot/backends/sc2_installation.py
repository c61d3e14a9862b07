"""Finds the installed game and its maps, where pysc2 looks for them, and says what is missing."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from sc2bot.compat import enable_pysc2
from sc2bot.errors import UserError, suggest
from sc2bot.interface import MINIGAMES

GAME_DOWNLOAD = "https://github.com/Blizzard/s2client-proto#downloads"
MAPS_DOWNLOAD = "https://github.com/google-deepmind/pysc2#get-the-maps"

_FIRST_VERSION_WITH_API = "3.16.1"
_ENGINE_VERSION = (4, 10)
_FIRST_VERSION_WITH_MOVE = (4, 7, 1)  # as ability 3794, which pysc2 sends


@dataclass(frozen=True)
class Installation:
    root: Path
    executable_name: str

    def builds(self) -> list[int]:
        """The installed builds, oldest first."""
        builds = []
        for folder in (self.root / "Versions").glob("Base*"):
            if not re.fullmatch(r"Base[0-9]+", folder.name):
                raise UserError(
                    f"pysc2 takes {folder} for a build of the game, and fails. Move it elsewhere."
                )
            builds.append(int(folder.name.removeprefix("Base")))
        return sorted(builds)

    def executable(self, version: str | None = None) -> Path:
        """What pysc2 will start for `version`, such as "4.10.0". The default is the newest installed."""
        known, builds = _known_builds(), self.builds()
        if version in (None, "latest"):
            if not builds:
                raise UserError(
                    f"The game has no build: expected {self.root / 'Versions' / 'BaseNNNNN'}. "
                    f"SC2PATH must name the folder that holds Versions and Maps. Downloads: {GAME_DOWNLOAD}"
                )
            build = builds[-1]
        else:
            assert version is not None
            name = f"{version}.0" if version.count(".") == 1 else version
            installed = [each for each in known if known[each] in builds]
            if name not in known:
                raise UserError(
                    f"pysc2 does not know the game version '{version}'.{suggest(name, installed)}"
                )
            build = known[name]
        return self.executable_of_build(build, version)

    def executable_of_build(self, build: int, version: str | None) -> Path:
        """`version` is only for the messages."""
        path = self.root / "Versions" / f"Base{build:05d}" / self.executable_name
        if build < _known_builds()[_FIRST_VERSION_WITH_API]:
            raise UserError(
                f"{path} is older than {_FIRST_VERSION_WITH_API}, the first version with the API."
            )
        if not path.is_file() and path.with_suffix(".exe").is_file():
            raise UserError(
                f"{self.root} holds the game for Windows, which pysc2 cannot start from Linux or WSL. "
                f"Install the Linux package ({GAME_DOWNLOAD}), or run sc2bot in Windows itself."
            )
        if not path.is_file():
            what = f"Version {version} of the game" if version else "The game's executable"
            raise UserError(f"{what} is not installed: expected {path}. Downloads: {GAME_DOWNLOAD}")
        if not os.access(path, os.X_OK):
            raise UserError(f"{path} is not executable. Give it the permission with chmod +x.")
        return path

    def find_map(self, name: str) -> Path:
        """A map by its path, by its path under Maps, or by its name anywhere under Maps."""
        maps = self.root / "Maps"
        if name in MINIGAMES:
            expected = maps / "mini_games" / f"{name}.SC2Map"
            for path in (expected, expected.with_name(f"(1){expected.name}")):
                if path.is_file():
                    return path
            raise UserError(
                f"The map {name} is not installed: expected {expected}. "
                f"Unzip mini_games.zip into {maps}. Download: {MAPS_DOWNLOAD}"
            )
        file_name = name if name.lower().endswith(".sc2map") else f"{name}.SC2Map"
        for path in (Path(os.path.expanduser(name)), maps / file_name):
            if os.path.isfile(path):
                return path.absolute()
        installed = sorted(path for path in maps.rglob("*") if path.suffix.lower() == ".sc2map")
        for path in installed:
            if path.name.lower() == file_name.lower():
                return path
        hint = suggest(Path(file_name).stem, (path.stem for path in installed))
        raise UserError(f"There is no map {file_name} here or under {maps}.{hint}")


def find_installation() -> Installation:
    enable_pysc2()
    from pysc2 import run_configs

    # pysc2 does not look into the folder when it is given every field of a version.
    config = run_configs.get(run_configs.lib.Version("any", 99999, "any", "any"))
    root = Path(config.data_dir).absolute()
    if not os.path.isdir(root):
        origin = (
            "SC2PATH names" if os.environ.get("SC2PATH") else "SC2PATH is not set, and pysc2's default is"
        )
        raise UserError(
            f"StarCraft II is not installed: {origin} {root}, which is not a folder. Install the game there "
            f"({GAME_DOWNLOAD}), or set SC2PATH to its folder. --backend=builtin needs no game."
        )
    return Installation(root, config._exec_name)


def version_caveat(game_version: str) -> str | None:
    """Why scores on this version of Blizzard's game, such as "4.1.2.60321", may not match the engine's."""
    numbers = tuple(map(int, re.findall(r"[0-9]+", game_version)))
    if numbers[:2] == _ENGINE_VERSION:
        return None
    if numbers > _ENGINE_VERSION:
        return (
            f"StarCraft II {game_version} is newer than 4.10, whose balance the engine and the shipped "
            "policies follow. Unit stats and starting supply may differ, and so may scores."
        )
    reason = "it may lack feature layers, and its balance may differ from the engine's"
    if numbers < _FIRST_VERSION_WITH_MOVE:
        reason = f"it probably ignores pysc2's Move command, which came with 4.7.1. Also, {reason}"
    return f"StarCraft II {game_version} is older than 4.10: {reason}. Downloads: {GAME_DOWNLOAD}"


def _known_builds() -> dict[str, int]:
    enable_pysc2()
    from pysc2.run_configs.lib import VERSIONS

    return {name: version.build_version for name, version in VERSIONS.items()}
