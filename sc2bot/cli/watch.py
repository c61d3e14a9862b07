"""sc2bot watch: shows a recording, a run, a policy or a real replay as a page or a video."""

from collections.abc import Sequence
from typing import Any

from absl import flags

from sc2bot.cli.command import Subcommand
from sc2bot.errors import UserError
from sc2bot.training.watch import watch


def _command() -> Subcommand:
    command = Subcommand(
        "watch FILE_OR_RUN [FLAGS]",
        "Shows episodes in a page that needs no network, or exports one as a video. Takes a run folder, "
        "a recording, or a .SC2Replay of one of the seven minigames. Given a run with no recording, or "
        "--env, it first plays an episode.",
        [
            "watch model/MoveToBeacon-dqn",
            "watch --env=MoveToBeacon --pretrained",
            "watch --env=DefeatRoaches --agent=scripted --out=roaches.gif",
            "watch game.SC2Replay --episode=2",
        ],
    )
    own: dict[str, Any] = {"flag_values": command.flags}
    flags.DEFINE_string("out", None, "Write this .html, .gif or .mp4 file, and open nothing.", **own)
    flags.DEFINE_integer("episode", None, "Only this episode, counted from 1.", lower_bound=1, **own)
    flags.DEFINE_string("env", None, "A minigame, a map file or a Gymnasium id, in place of a run.", **own)
    flags.DEFINE_alias("map", "env", **own)
    flags.DEFINE_bool("pretrained", False, "Play the shipped policy for --env.", **own)
    flags.DEFINE_string("agent", None, "Play a baseline on --env: random or scripted.", **own)
    flags.DEFINE_string("checkpoint", None, "Play this checkpoint of the run: best, last or a step.", **own)
    flags.DEFINE_integer("seed", None, "Play the episode of this seed.", lower_bound=0, **own)
    backend = "Where to play. With a .SC2Replay, sc2 hands the file to pysc2's player and the real game."
    flags.DEFINE_enum("backend", None, ["builtin", "sc2"], backend, **own)
    flags.DEFINE_bool("randomize", False, "Draw the engine's uncertain constants at random.", **own)
    playing = ["env", "map", "pretrained", "agent", "checkpoint", "seed", "backend", "randomize"]
    command.group("Playing an episode", playing)
    return command


def main(argv: Sequence[str]) -> int:
    command = _command()
    arguments = command.parse(argv)
    if len(arguments) > 1:
        raise UserError(f"Name one thing to watch; got {len(arguments)}.")
    names = ("env", "pretrained", "agent", "checkpoint", "seed", "backend", "randomize", "episode", "out")
    given: dict[str, Any] = {name: command.flags[name].value for name in names}
    print(watch(*arguments, **given).path)
    return 0
