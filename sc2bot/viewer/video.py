"""Writes an episode as a GIF or an MP4, with no display."""

import dataclasses
import io
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from sc2bot import storage
from sc2bot.errors import UserError
from sc2bot.interface import Snapshot
from sc2bot.recording.format import RecordedEpisode
from sc2bot.viewer import presentation
from sc2bot.viewer.drawing import draw_snapshot, with_captions
from sc2bot.viewer.heat_maps import HeatMap, SteadyHeat

GIF_WIDTH, GIF_FRAMES_PER_SECOND, GIF_MAX_SECONDS = 480, 12.5, 30
MP4_WIDTH, MP4_FRAMES_PER_SECOND, MP4_MAX_SECONDS = 800, 24, 60

_PALETTE_SAMPLES = 12
_ENDING_SECONDS = 1.5  # the last frame stays, so that the outcome can be read
_GAMES: dict[str | None, str] = {"engine": " (engine)", "blizzard": " (real game)"}


def write_gif(episode: RecordedEpisode, path: Path, positions: np.ndarray | None = None) -> None:
    """`positions` are the moments to show, counted in steps. By default they span the episode."""
    if positions is None:
        positions = _positions(episode, GIF_FRAMES_PER_SECOND, GIF_MAX_SECONDS)
    samples = positions[:: math.ceil(len(positions) / _PALETTE_SAMPLES)]
    palette = _palette(Image.fromarray(np.concatenate(list(_pictures(episode, samples, GIF_WIDTH, 1)))))
    frames = (
        Image.fromarray(picture).quantize(palette=palette, dither=Image.Dither.NONE)
        for picture in _pictures(episode, positions, GIF_WIDTH, GIF_FRAMES_PER_SECOND)
    )
    with storage.atomic_write(path) as file:
        duration = 1000 / GIF_FRAMES_PER_SECOND
        next(frames).save(file, "GIF", save_all=True, append_images=frames, duration=duration, loop=0)


def write_mp4(episode: RecordedEpisode, path: Path) -> None:
    require_mp4()
    import imageio_ffmpeg

    positions = _positions(episode, MP4_FRAMES_PER_SECOND, MP4_MAX_SECONDS)
    pictures = _pictures(episode, positions, MP4_WIDTH, MP4_FRAMES_PER_SECOND)
    first = next(pictures)
    with storage.atomic_write(path) as file, tempfile.TemporaryDirectory() as folder:
        encoded = Path(folder) / "video.mp4"
        writer = imageio_ffmpeg.write_frames(
            str(encoded),
            first.shape[1::-1],
            fps=MP4_FRAMES_PER_SECOND,
            macro_block_size=2,
            output_params=["-movflags", "+faststart", "-preset", "veryfast"],
            ffmpeg_log_level="error",
        )
        try:
            writer.send(None)
            writer.send(first)
            for picture in pictures:
                writer.send(picture)
        except OSError:
            raise UserError(f"Cannot write {path}: ffmpeg stopped. Is {folder} on a full disk?") from None
        finally:
            writer.close()
        file.write(encoded.read_bytes())


def require_mp4() -> None:
    try:
        import imageio_ffmpeg

        imageio_ffmpeg.get_ffmpeg_exe()
    except (ImportError, RuntimeError):
        raise UserError(
            "MP4 needs imageio-ffmpeg: pip install imageio-ffmpeg. GIF needs nothing more."
        ) from None


def _palette(sheet: Image.Image) -> Image.Image:
    """One palette for the whole GIF, so that a still pixel keeps its colour and is stored once."""
    # The first method serves large areas well, and the second small bright marks.
    methods = (Image.Quantize.MEDIANCUT, Image.Quantize.MAXCOVERAGE)
    palette = Image.new("P", (1, 1))
    palette.putpalette([level for each in methods for level in sheet.quantize(127, each).getpalette() or []])
    return palette


def _positions(episode: RecordedEpisode, frames_per_second: float, max_seconds: float) -> np.ndarray:
    seconds = episode.steps / presentation.steps_per_second(episode) / presentation.opening_speed(episode)
    held = round(_ENDING_SECONDS * frames_per_second) if episode.about.outcome else 0
    moving = min(math.ceil(seconds * frames_per_second), int(max_seconds * frames_per_second) - held)
    return np.append(np.linspace(0, episode.steps, moving + 1), [episode.steps] * held)


def _pictures(
    episode: RecordedEpisode, positions: np.ndarray, width: int, rate: float
) -> Iterator[np.ndarray]:
    if episode.about.playable is None:
        size = _decode(episode.png(0)).size
        yield from (_image(episode, int(position), size) for position in positions)
        return
    origin, bounds = episode.about.origin, presentation.view_bounds(episode)
    title = origin.title + (" (reconstruction)" if origin.reconstruction else _GAMES.get(origin.game, ""))
    for position, heat in zip(positions, _heat_maps(episode, positions, rate), strict=True):
        step = int(position)
        yield draw_snapshot(
            _between(episode, step, position - step),
            width,
            bounds=bounds,
            commands=episode.commands(step),
            explored=any(episode.arrays.get("explored", ())[step : step + 1]),
            heat=heat,
            title=title,
            ending=presentation.ending(episode) if step == episode.steps else "",
        )


def _heat_maps(episode: RecordedEpisode, positions: np.ndarray, rate: float) -> Iterator[HeatMap | None]:
    arrays, agent, pool = episode.arrays, episode.about.agent, episode.about.heat_pool
    if not (agent.value_kind and agent.areas):
        yield from [None] * len(positions)
        return
    steady, added = SteadyHeat(agent), 0
    for position in positions:
        while added <= position and added < episode.steps:
            levels = arrays["heat"][added].repeat(pool, axis=1).repeat(pool, axis=2)
            camera = tuple(arrays["camera"][added].tolist())
            steady.add(int(arrays["slot"][added]), levels[:, : agent.grid[0], : agent.grid[1]], camera)
            added += 1
        yield steady.picture(1 / rate)


def _between(episode: RecordedEpisode, frame: int, part: float) -> Snapshot:
    """Return a frame with its units moved the fraction `part` of the way to the next frame."""
    now, then = episode.snapshot(frame), episode.snapshot(min(frame + 1, episode.steps))
    _, rows, later_rows = np.intersect1d(now.units["tag"], then.units["tag"], return_indices=True)
    dx, dy = (then.units[axis][later_rows] - now.units[axis][rows] for axis in "xy")
    walked = np.hypot(dx, dy) <= 1 + presentation.TOP_SPEED * (then.loop - now.loop)
    units = now.units.copy()
    units["x"][rows] += part * dx * walked
    units["y"][rows] += part * dy * walked
    return dataclasses.replace(now, units=units)


def _image(episode: RecordedEpisode, step: int, size: tuple[int, int]) -> np.ndarray:
    doing = ", ".join(command.name for command in episode.commands(step))
    if "control" in episode.arrays and step < episode.steps:
        doing = ", ".join(f"{value:+.2f}" for value in episode.arrays["control"][step])
    if step == episode.steps:
        doing = presentation.ending(episode)
    status = f"Score {episode.arrays['score'][step]:.0f}"
    picture = _decode(episode.png(step)).resize(size)
    return with_captions(picture, episode.about.origin.title, status, doing, f"Step {step}")


def _decode(png: bytes) -> Image.Image:
    try:
        return Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGB")
    except (OSError, SyntaxError, ValueError):
        raise storage.DamagedFileError("An image in this recording is damaged.") from None
