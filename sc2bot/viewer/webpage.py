"""Writes episodes into one HTML file that needs nothing else. Its parts are in the page/ folder."""

import base64
import hashlib
import json
import string
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from sc2bot import interface, storage
from sc2bot.recording.columns import UNIT_COLUMNS
from sc2bot.recording.format import RecordedEpisode
from sc2bot.viewer import heat_maps, looks, presentation

_PARTS = Path(__file__).parent / "page"
_SCRIPTS = (
    "episode.js",
    "shapes.js",
    "legend.js",
    "view.js",
    "field.js",
    "tooltip.js",
    "panels.js",
    "log.js",
    "player.js",
)
_MARK = b'<meta name="generator" content="sc2bot">'


def write_page(episodes: Iterable[RecordedEpisode], path: Path, first: int = 0) -> None:
    """The page opens at episode `first`, and unpacks each of the others only when it is chosen."""
    entries, blocks = [], []
    for index, episode in enumerate(episodes):
        entry, packed = _pack(episode)
        entries.append(entry)
        blocks.append(f'<script id="episode-{index}" type="application/octet-stream">{packed}</script>')
    manifest = {**_conventions(), "episodes": entries, "first": range(len(entries))[first]}
    script = "\n".join(['"use strict";', *map(_part, _SCRIPTS)])
    style = _part("page.css")
    page = string.Template(_part("page.html")).substitute(
        # Only this very script may run, and nothing may be fetched.
        policy=f"default-src 'none'; img-src data:; script-src {_hash(script)}; style-src {_hash(style)}",
        style=style,
        script=script,
        # Escaped, so that a name such as "</script>" cannot close the element.
        manifest=json.dumps(manifest, separators=(",", ":")).replace("<", "\\u003c"),
        episodes="\n".join(blocks),
    )
    with storage.atomic_write(path) as file:
        file.write(page.encode())


def is_page(path: Path) -> bool:
    """Whether `write_page` made this file."""
    try:
        with path.open("rb") as file:
            return _MARK in file.read(256)
    except OSError:
        return False


def _part(name: str) -> str:
    return (_PARTS / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _pack(episode: RecordedEpisode) -> tuple[dict[str, Any], str]:
    compressor, chunks, places, offset = zlib.compressobj(), [], {}, 0
    # Widest first, so that every array starts where JavaScript can view it without a copy.
    for name, array in sorted(episode.arrays.items(), key=lambda item: -item[1].itemsize):
        places[name] = {"dtype": array.dtype.name, "shape": array.shape, "offset": offset}
        chunks.append(compressor.compress(array.tobytes()))
        offset += array.nbytes
    about = episode.about
    entry = {
        "about": about.model_dump(mode="json"),
        "arrays": places,
        "steps": episode.steps,
        "score": episode.score,
        "source": presentation.source(about.origin),
        "goal": presentation.goal(about),
        "bounds": about.playable and presentation.view_bounds(episode),
        "steps_per_second": presentation.steps_per_second(episode),
        "speed": presentation.opening_speed(episode),
        "looks": _looks(episode),
        "steady_functions": [],
        "heat_layouts": [],
        "ending": presentation.ending(episode),
        "decimals": presentation.q_decimals(episode),
    }
    if about.agent.value_kind and about.agent.areas:
        steady = heat_maps.SteadyFunction(about.agent)
        entry["steady_functions"] = [steady.update(slot) for slot in episode.arrays["slot"].tolist()]
        entry["heat_layouts"] = [_heat_layout(episode, spatial) for spatial in range(len(about.agent.areas))]
    return entry, base64.b64encode(b"".join([*chunks, compressor.flush()])).decode()


def _heat_layout(episode: RecordedEpisode, spatial: int) -> dict[str, Any]:
    agent = episode.about.agent
    rows, columns = heat_maps.shown_shape(agent, spatial)
    return {
        "rows": rows,
        "columns": columns,
        "row_of": heat_maps.shown_index(agent.grid[0], rows).tolist(),
        "column_of": heat_maps.shown_index(agent.grid[1], columns).tolist(),
        "as_marks": heat_maps.needs_marks(agent, spatial, episode.arrays["heat"][:, spatial]),
    }


def _looks(episode: RecordedEpisode) -> dict[int, dict[str, Any]]:
    if episode.about.playable is None:
        return {}
    types, rows = np.unique(episode.arrays["units.unit_type"], return_index=True)
    names, are_structures = episode.about.type_names, episode.arrays["units.is_structure"][rows].tolist()
    return {
        number: looks.look_of(number, is_structure, names.get(number, f"Type {number}"))._asdict()
        for number, is_structure in zip(types.tolist(), are_structures, strict=True)
    }


def _conventions() -> dict[str, Any]:
    return {
        "colours": looks.COLOURS,
        "teams": looks.TEAMS,
        "heat": {kind: colours.tolist() for kind, colours in looks.HEAT.items()},
        "marks": {kind: colours.tolist() for kind, colours in looks.MARKS.items()},
        "mark_sizes": {kind: sizes.round(3).tolist() for kind, sizes in looks.MARK_SIZES.items()},
        "fog": looks.FOG,
        "unknown_look": looks.UNKNOWN._asdict(),
        "mobile": looks.MOBILE,
        "large_radius": looks.LARGE_RADIUS,
        "death_loops": looks.DEATH_LOOPS,
        "hold_steps": heat_maps.HOLD_STEPS,
        "fade_seconds": heat_maps.FADE_SECONDS,
        "top_speed": presentation.TOP_SPEED,
        "unit_scales": {name: column.scale for name, column in UNIT_COLUMNS.items()},
        "own": interface.OWN,
        "enemy": interface.ENEMY,
        "counters": interface.PLAYER_COUNTERS,
        "camera_width": interface.CAMERA_WIDTH,
        "loops_per_second": interface.LOOPS_PER_SECOND,
    }
