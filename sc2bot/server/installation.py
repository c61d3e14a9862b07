"""A folder laid out like an installed game, whose executable is our server. Point SC2PATH at it."""

import hashlib
import platform
import shlex
from pathlib import Path

import platformdirs

from sc2bot.children import module_command
from sc2bot.compat import enable_pysc2
from sc2bot.errors import UserError
from sc2bot.storage import atomic_write

_FIRST_BUILD_WITH_API = 55958
_PLACEHOLDER = b"sc2bot's engine knows its maps by name. This file only has to exist.\n"


def write_installation(root: Path) -> Path:
    """Fills `root` and returns it. Any number of processes may do this at once."""
    if platform.system() == "Windows":
        raise UserError(
            "The stand-in for the game cannot work on Windows, where pysc2 starts only a real .exe. "
            "Use WSL, or install the game and add --real_game."
        )
    enable_pysc2()
    from pysc2 import maps
    from pysc2.run_configs.lib import VERSIONS

    executable = "SC2.app/Contents/MacOS/SC2" if platform.system() == "Darwin" else "SC2_x64"
    # A folder for every version that pysc2 knows, so that a program which names one still runs.
    for build in {version.build_version for version in VERSIONS.values()}:
        if build >= _FIRST_BUILD_WITH_API:
            _write(root / "Versions" / f"Base{build}" / executable, _launcher(), mode=0o755)
    # Include the ladder maps, so that the server itself can say that it cannot play them.
    for path in {each().path for each in maps.get_maps().values() if each.filename}:
        _write(root / "Maps" / path, _PLACEHOLDER, mode=0o644)
    return root


def shared_installation() -> Path:
    """Return this Python environment's stand-in, in the user's data folder. Stand-ins share Replays."""
    data = platformdirs.user_data_path("sc2bot", appauthor=False)
    root = data / "stand-in" / hashlib.sha256(_launcher()).hexdigest()[:12]
    replays = root / "Replays"
    # The link is made last, so it marks a complete installation.
    if not replays.exists():
        write_installation(root)
        try:
            (data / "Replays").mkdir(exist_ok=True)
            replays.symlink_to(data / "Replays")
        except FileExistsError:
            pass
        except OSError as error:
            raise UserError(f"Cannot write {replays}: {error.strerror}.") from None
    return root


def _launcher() -> bytes:
    # The script uses `exec`, because pysc2 watches and signals the very process that it started.
    # The shell passes the parent's id, because the parent may be gone before Python has started.
    script = f'#!/bin/sh\nexec {shlex.join(module_command("sc2bot.server"))} -parent "$PPID" "$@"\n'
    return script.encode(errors="surrogateescape")


def _write(path: Path, content: bytes, mode: int) -> None:
    with atomic_write(path) as file:
        file.write(content)
        Path(file.name).chmod(mode)
