"""Shows a recording, a run, a policy or a real replay as a page or a video."""

import base64
import html
import itertools
import os
import re
import sys
import tempfile
import webbrowser
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Any

from sc2bot.agents.registry import BASELINES
from sc2bot.errors import UserError, warn
from sc2bot.recording import folder
from sc2bot.recording.format import RecordedEpisode, is_recording, load_recording
from sc2bot.viewer import video, webpage
from sc2bot.viewer.window import has_display

_OUTPUTS = (".html", ".gif", ".mp4")


@dataclass(frozen=True)
class Shown:
    """The page or video at `path`. A notebook shows it inline."""

    path: Path
    _content: bytes = field(repr=False)  # a later call may replace the file

    def _repr_html_(self) -> str | None:
        if (suffix := self.path.suffix.lower()) == ".html":
            # Without allow-same-origin, the page can reach neither the notebook nor its server.
            frame = 'sandbox="allow-scripts" title="Replay" style="width:100%;height:700px;border:0"'
            return f'<iframe {frame} srcdoc="{html.escape(self._content.decode())}"></iframe>'
        data = base64.b64encode(self._content).decode()
        return {
            ".gif": f'<img alt="Replay" src="data:image/gif;base64,{data}">',
            ".mp4": f'<video controls src="data:video/mp4;base64,{data}"></video>',
        }.get(suffix)


def watch(
    source: str | os.PathLike[str] | None = None,
    *,
    env: str | os.PathLike[str] | None = None,
    pretrained: bool = False,
    agent: str | type | None = None,
    network: Callable[..., Any] | None = None,
    checkpoint: str | int | None = None,
    seed: int | None = None,
    backend: str | None = None,
    randomize: bool = False,
    episode: int | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Shown:
    """Show episodes, as `sc2bot watch` does. `source` is a run folder, a recording or a .SC2Replay."""
    if (source is None) == (env is None):
        raise UserError("Name one thing to watch: a run folder, a recording, a .SC2Replay or --env=NAME.")
    if episode is not None and not (isinstance(episode, Integral) and episode >= 1):
        raise UserError(f"--episode is a whole number from 1; got {episode!r}.")
    path = None if source is None else _path(source, "The thing to watch")
    if path is not None and not (os.path.isfile(path) or os.path.isdir(path)):
        raise UserError(f"There is no file or folder at {path}. For a task, use --env=NAME --pretrained.")
    play: dict[str, Any] = {"env": env, "agent": agent, "network": network, "checkpoint": checkpoint}
    play |= {
        "seed": seed,
        "backend": backend,
        "pretrained": pretrained or None,
        "randomize": randomize or None,
    }
    play = {name: value for name, value in play.items() if value is not None}
    out = _checked_output(out, path)

    if path is not None and path.is_file():
        if unused := sorted(play.keys() - {"backend"}):
            raise UserError(f"--{unused[0]} chooses an episode to play, but {path} is already recorded.")
        if backend == "sc2":
            return _play_in_the_game(path, out, episode)
        return _show(_read_file(path, episode), out, Path(), path.stem)
    if path is not None and not play and (files := _recordings(path)):
        if episode is None and _is_video(out):
            return _show([next(_read_files(files[::-1]))], out, path, "")
        return _show(_pick(_read_files(files), episode, path), out, path, "", first=-1)
    if episode not in (None, 1):
        raise UserError("--episode chooses among recorded episodes. To play another, use --seed.")
    played = _play(path, play)
    return _show([played], out, path or Path(), "" if path else played.about.origin.task)


def _path(name: object, what: str) -> Path:
    if not isinstance(name, str | os.PathLike):
        raise UserError(f"{what} must be a path; got {type(name).__name__}.")
    return Path(os.path.expanduser(name))


def _checked_output(name: object, source: Path | None) -> Path | None:
    if name is None:
        return None
    out = _path(name, "--out")
    if out.suffix.lower() not in _OUTPUTS:
        raise UserError(f"--out must end in .html, .gif or .mp4; got '{name}'.")
    if source is not None and out.resolve() == source.resolve():
        raise UserError(f"--out would overwrite {source}.")
    if out.suffix.lower() == ".mp4":
        video.require_mp4()
    return out


def _play_in_the_game(path: Path, out: Path | None, episode: int | None) -> Shown:
    from sc2bot.backends.sc2_player import play_replay

    if out is not None or episode is not None:
        flag = "--out" if out else "--episode"
        raise UserError(f"--backend=sc2 shows the replay in pysc2's player, which takes no {flag}.")
    if is_recording(path):
        raise UserError(f"{path} is sc2bot's own recording, which the game cannot play. Leave out --backend.")
    if status := play_replay(path):
        raise UserError(f"pysc2's player exited with status {status}.")
    return Shown(path.resolve(), b"")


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
        warn(f"Taking the newest {len(kept)} of {len(files)} recordings. Name a file to watch an older one.")
    return kept


def _read_files(files: Sequence[Path]) -> Iterator[RecordedEpisode]:
    """Reads one file at a time, to spare memory. A damaged file is skipped if there is another to show."""
    shown = False
    for path in files:
        try:
            yield from load_recording(path).episodes
            shown = True
        except UserError as error:
            if path == files[-1] and not shown:
                raise
            warn(f"Skipped: {error}")


def _pick(episodes: Iterable[RecordedEpisode], number: int | None, source: Path) -> Iterable[RecordedEpisode]:
    if number is None:
        return episodes
    count = 0
    for count, episode in enumerate(episodes, 1):
        if count == number:
            return [episode]
    raise UserError(f"There is no episode {number}: {source} holds {count}.")


def _check_player(run: Path | None, play: dict[str, Any]) -> None:
    """Checked here, since the messages of `sc2bot test` name flags that `watch` does not have."""
    from sc2bot.runs.folder import RunFolder

    players = sorted(play.keys() & {"pretrained", "agent"})
    if run is not None:
        if players and ("pretrained" in play or isinstance(play["agent"], str)):  # not the run's own class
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
        raise UserError("--checkpoint picks a run's checkpoint. Name the run folder in place of --env.")


def _play(run: Path | None, play: dict[str, Any]) -> RecordedEpisode:
    from sc2bot.training.evaluation import evaluate

    _check_player(run, play)
    # A recording kept in the run would make a later `watch` show it in place of a newer checkpoint.
    with tempfile.TemporaryDirectory() as played:
        evaluate(run, episodes=1, save_replay=True, replay_dir=Path(played), **play)
        for path in folder.recordings_in(Path(played)):
            return load_recording(path).episodes[0]
    raise UserError("The episode was played, but could not be recorded.")


def _is_video(out: Path | None) -> bool:
    return out is not None and out.suffix.lower() != ".html"


def _show(
    episodes: Iterable[RecordedEpisode], out: Path | None, place: Path, name: str, first: int = 0
) -> Shown:
    """Without `out`, the page goes into `place` and is opened, unless a notebook shows it."""
    path = out or _page_path(place, name)
    if _is_video(out):
        write = video.write_gif if path.suffix.lower() == ".gif" else video.write_mp4
        write(list(episodes)[first], path)
    else:
        webpage.write_page(episodes, path, first)
    opens = out is None and "ipykernel" not in sys.modules
    # With no display, Python would fall back on a text browser, which cannot show the page.
    if opens and not (has_display() and webbrowser.open(path.resolve().as_uri())):
        warn("No browser can be opened here. Copy that file anywhere and open it: it needs nothing else.")
    return Shown(path.resolve(), path.read_bytes())


def _page_path(place: Path, name: str) -> Path:
    if not os.access(place, os.W_OK):
        place = Path(tempfile.mkdtemp(prefix="sc2bot-"))
    stem = "-".join([*re.findall(r"\w+", name[:60]), "replay"])
    paths = (place / f"{stem}{f'-{count}' * (count > 1)}.html" for count in itertools.count(1))
    # Only a page of our own is replaced.
    return next(path for path in paths if not path.exists() or webpage.is_page(path))
