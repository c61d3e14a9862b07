"""sc2bot watch: shows a recording, a run, a policy or a real replay as a page or a video."""

import itertools
import os
import re
import sys
import tempfile
import webbrowser
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from absl import flags

import sc2bot
from sc2bot.agents.registry import BASELINES
from sc2bot.cli.command import Subcommand
from sc2bot.errors import UserError
from sc2bot.recording import folder
from sc2bot.recording.format import RecordedEpisode, is_recording, load_recording
from sc2bot.viewer import video, webpage
from sc2bot.viewer.window import has_display

_OUTPUTS = (".html", ".gif", ".mp4")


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
    command.group(
        "Playing an episode", ["env", "map", "pretrained", "agent", "checkpoint", "seed", "backend"]
    )
    return command


def main(argv: Sequence[str]) -> int:
    command = _command()
    arguments = command.parse(argv)
    given = command.flags
    if len(arguments) + (given.env is not None) != 1:
        raise UserError("Name one thing to watch: a run folder, a recording, a .SC2Replay or --env=NAME.")
    source = Path(os.path.expanduser(arguments[0])) if arguments else None
    if source is not None and not (os.path.isfile(source) or os.path.isdir(source)):
        raise UserError(f"There is no file or folder at {source}. For a task, use --env=NAME --pretrained.")
    play = {name: given[name].value for name in ("env", "agent", "checkpoint", "seed", "backend")}
    play = {name: value for name, value in play.items() if value is not None}
    play |= {"pretrained": True} if given.pretrained else {}
    out = _checked_output(given.out, source)

    if source is not None and source.is_file():
        if unused := sorted(play.keys() - {"backend"}):
            raise UserError(f"--{unused[0]} chooses an episode to play, but {source} is already recorded.")
        if given.backend == "sc2":
            return _hand_to_the_game(source, out, given.episode)
        _show(_read_file(source, given.episode), out, Path(), source.stem)
    elif source is not None and not play and (files := _recordings(source)):
        if given.episode is None and _is_video(out):
            _show([next(_read_files(files[::-1]))], out, source, "")
        else:
            _show(_pick(_read_files(files), given.episode, source), out, source, "", first=-1)
    else:
        if given.episode not in (None, 1):
            raise UserError("--episode chooses among recorded episodes. To play another, use --seed.")
        episode = _play(source, play)
        _show([episode], out, source or Path(), "" if source else episode.about.origin.task)
    return 0


def _checked_output(name: str | None, source: Path | None) -> Path | None:
    if name is None:
        return None
    out = Path(os.path.expanduser(name))
    if out.suffix.lower() not in _OUTPUTS:
        raise UserError(f"--out must end in .html, .gif or .mp4; got '{name}'.")
    if source is not None and out.resolve() == source.resolve():
        raise UserError(f"--out would overwrite {source}.")
    if out.suffix.lower() == ".mp4":
        video.require_mp4()
    return out


def _hand_to_the_game(path: Path, out: Path | None, episode: int | None) -> int:
    from sc2bot.backends.sc2_player import play_replay

    if out is not None or episode is not None:
        flag = "--out" if out else "--episode"
        raise UserError(f"--backend=sc2 shows the replay in pysc2's player, which takes no {flag}.")
    if is_recording(path):
        raise UserError(f"{path} is sc2bot's own recording, which the game cannot play. Leave out --backend.")
    return play_replay(path)


def _read_file(path: Path, number: int | None) -> Iterable[RecordedEpisode]:
    if is_recording(path):
        return _pick(load_recording(path).episodes, number, path)
    from sc2bot.fidelity import reconstruct
    from sc2bot.sc2replay.archive import is_real_replay

    if not is_real_replay(path):
        raise UserError(f"{path} is neither a recording of sc2bot's nor a StarCraft II replay.")
    return reconstruct(path, None if number is None else [number - 1]).episodes


def _recordings(source: Path) -> Sequence[Path]:
    files = folder.recordings_in(source / "replays") or folder.recordings_in(source)
    kept = folder.newest(files)
    if len(kept) < len(files):
        _tell(f"Taking the newest {len(kept)} of {len(files)} recordings. Name a file to watch an older one.")
    return kept


def _read_files(files: Sequence[Path]) -> Iterator[RecordedEpisode]:
    """One at a time, to spare memory. A faulty file is skipped, so long as there is another to show."""
    shown = False
    for path in files:
        try:
            yield from load_recording(path).episodes
            shown = True
        except UserError as error:
            if path == files[-1] and not shown:
                raise
            _tell(f"Skipped: {error}")


def _pick(episodes: Iterable[RecordedEpisode], number: int | None, source: Path) -> Iterable[RecordedEpisode]:
    if number is None:
        return episodes
    count = 0
    for count, episode in enumerate(episodes, 1):
        if count == number:
            return [episode]
    raise UserError(f"There is no episode {number}: {source} holds {count}.")


def _check_player(run: Path | None, play: dict[str, Any]) -> None:
    """Said here, since the messages of a test speak of flags that this command lacks."""
    from sc2bot.runs.folder import RunFolder

    players = sorted(play.keys() & {"pretrained", "agent"})
    if run is not None:
        if players:
            raise UserError(f"--{players[0]} goes with --env=NAME. A run plays its own agent.")
        if RunFolder(run).stored_config() is None:
            lacks = "run, and so no checkpoint to play" if play else "run and no recordings"
            raise UserError(f"{run} holds no {lacks}.")
    elif len(players) != 1 or not ("pretrained" in play or play["agent"] in BASELINES):
        raise UserError(
            "Say who is to play: one of --pretrained, --agent=scripted and --agent=random. "
            "For an agent that you trained, name its run folder in place of --env."
        )
    elif "checkpoint" in play:
        raise UserError("--checkpoint chooses among a run's. Name the run folder in place of --env.")


def _play(run: Path | None, play: dict[str, Any]) -> RecordedEpisode:
    _check_player(run, play)
    # Not kept in the run, where it would stand in for the checkpoints that come later.
    with tempfile.TemporaryDirectory() as played:
        sc2bot.evaluate(run, episodes=1, save_replay=True, replay_dir=Path(played), **play)
        for path in folder.recordings_in(Path(played)):
            return load_recording(path).episodes[0]
    raise UserError("The episode was played, but could not be recorded.")


def _is_video(out: Path | None) -> bool:
    return out is not None and out.suffix.lower() != ".html"


def _show(
    episodes: Iterable[RecordedEpisode], out: Path | None, place: Path, name: str, first: int = 0
) -> None:
    """Without `out`, the page goes into `place` and is opened."""
    path = out or _page_path(place, name)
    if _is_video(out):
        write = video.write_gif if path.suffix.lower() == ".gif" else video.write_mp4
        write(list(episodes)[first], path)
    else:
        webpage.write_page(episodes, path, first)
    print(path.resolve())
    # With no display, Python would fall back on a text browser, which cannot show the page.
    if out is None and not (has_display() and webbrowser.open(path.resolve().as_uri())):
        _tell("No browser can be opened here. Copy that file anywhere and open it: it needs nothing else.")


def _page_path(place: Path, name: str) -> Path:
    if not os.access(place, os.W_OK):
        place = Path(tempfile.mkdtemp(prefix="sc2bot-"))
    stem = "-".join([*re.findall(r"\w+", name[:60]), "replay"])
    paths = (place / f"{stem}{f'-{count}' * (count > 1)}.html" for count in itertools.count(1))
    # Only a page of our own is replaced.
    return next(path for path in paths if not path.exists() or webpage.is_page(path))


def _tell(message: str) -> None:
    print(message, file=sys.stderr)
