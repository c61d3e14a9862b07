"""Shows a real .SC2Replay in pysc2's own player, which needs the very build that recorded it."""

import subprocess
import sys
from pathlib import Path

from sc2bot.backends.sc2_installation import find_installation
from sc2bot.children import module_command
from sc2bot.compat import enable_pysc2
from sc2bot.errors import UserError
from sc2bot.sc2replay.archive import Archive, DamageError
from sc2bot.sc2replay.protocol import decode_header, decoding


def play_replay(path: Path) -> int:
    """Returns the player's exit status, once its window is closed or the replay has ended."""
    installation = find_installation()
    if path.suffix.lower() != ".sc2replay":
        raise UserError(f"pysc2's player opens only files named *.SC2Replay. Rename {path}.")
    version, build = _recorded_version(path)
    try:
        installation.executable_of_build(build, version)
    except UserError as error:
        raise UserError(f"{path} plays only in the version that recorded it, {version}. {error}") from None
    # In a child, because the player defines global flags and owns a window.
    return subprocess.call([*module_command(__name__), f"--replay={path.absolute()}", "--nosave_replay"])


def _recorded_version(path: Path) -> tuple[str, int]:
    try:
        archive = Archive(path)
        with decoding("header"):
            numbers = decode_header(archive.replay_header)["m_version"]
            version = ".".join(str(numbers[part]) for part in ("m_major", "m_minor", "m_revision"))
            return version, int(numbers["m_baseBuild"])
    except DamageError as damage:
        raise UserError(f"{path} is a damaged replay: {damage}.") from None


def _run_player() -> None:
    enable_pysc2()
    from pysc2.bin import play
    from pysc2.lib import protocol, remote_controller, sc_process

    try:
        play.entry_point()
    except (
        remote_controller.ConnectError,
        remote_controller.RequestError,
        protocol.ConnectionError,
        protocol.ProtocolError,
        sc_process.SC2LaunchError,
        ValueError,  # the replay's map is not installed
    ) as error:
        print(f"sc2bot: The game could not play the replay. {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    _run_player()
