"""How an episode is presented, alike in the page and in a video: its view, its pace and its captions."""

import math

import numpy as np

from sc2bot.engine.maps import load_map
from sc2bot.interface import MINIGAMES
from sc2bot.recording.description import Description, Origin
from sc2bot.recording.format import RecordedEpisode
from sc2bot.viewer.looks import MARGIN, Bounds

# The game's "Faster" speed, at which people play it.
LOOPS_PER_REAL_SECOND = 22.4
IMAGES_PER_SECOND = 30.0
# World units per loop. A unit that moves faster than this was respawned, so it jumps and does not glide.
TOP_SPEED = 0.4

_LONG_SECONDS = 180
_FARTHEST_CLICK = 12
_FLOAT32_DIGITS = 7


def view_bounds(episode: RecordedEpisode) -> Bounds:
    """The playable area, widened to take in the agent's clicks, so that the best cell is in view."""
    assert episode.about.playable is not None
    low, high = np.reshape(episode.about.playable, (2, 2))
    points = np.array([low, high])
    if episode.about.agent.value_kind:
        clicks = episode.arrays["command_place"][:, :2]
        clicks = clicks[~np.isnan(clicks[:, 0])].clip(low - _FARTHEST_CLICK, high + _FARTHEST_CLICK)
        points = np.concatenate([points, clicks])
    (x0, y0), (x1, y1) = (points.min(axis=0) - MARGIN).tolist(), (points.max(axis=0) + MARGIN).tolist()
    return x0, y0, x1, y1


def steps_per_second(episode: RecordedEpisode) -> float:
    """How many steps play in a second at 1x speed."""
    if episode.about.playable is None:
        return IMAGES_PER_SECOND
    loops = int(episode.arrays["loop"][-1]) - int(episode.arrays["loop"][0])
    return LOOPS_PER_REAL_SECOND * max(episode.steps, 1) / max(loops, episode.steps, 1)


def opening_speed(episode: RecordedEpisode) -> int:
    if episode.about.playable is None:
        return 1
    return 8 if episode.steps / steps_per_second(episode) > _LONG_SECONDS else 2


def q_decimals(episode: RecordedEpisode) -> int:
    """How many decimals tell a typical step's Q values apart. They may lie very close together."""
    if episode.about.agent.value_kind != "q" or not episode.steps:
        return 0
    values = np.ma.array(episode.arrays["slot_value"].astype(float), mask=episode.arrays["available"] == 0)
    between_functions = np.ma.ptp(values, axis=1).filled(0)
    between_cells = np.diff(episode.arrays["heat_range"].astype(float))
    size = max(np.abs(values.filled(0)).max(), 1e-3)
    spreads = [each[each > 0] for each in (between_functions, between_cells) if each.any()]
    usual = min(map(np.median, spreads), default=size)
    whole_digits = math.floor(math.log10(size)) + 1
    wanted = max(1 - math.floor(math.log10(usual)), 4 - max(whole_digits, 1))
    return max(min(wanted, _FLOAT32_DIGITS - max(whole_digits, 1)), 0)


def ending(episode: RecordedEpisode) -> str:
    """The caption of the last frame."""
    if outcome := episode.about.outcome:
        return f"{outcome.result}: {outcome.cause}"
    return "End of the episode" if episode.about.complete else "The recording stops before the episode's end"


def source(origin: Origin) -> str:
    """The name of the game or the library in which the episode was played."""
    if origin.game == "blizzard":
        game = f"StarCraft II {origin.build or ''}".strip()
        return f"{game} replay, re-enacted in sc2bot's engine" if origin.reconstruction else game
    return "sc2bot's engine" if origin.game else "Gymnasium" if origin.backend == "gymnasium" else ""


def goal(about: Description) -> str:
    """The map's description. A recording of the real game or of an early release holds none."""
    if about.map_description or about.origin.task not in MINIGAMES:
        return about.map_description
    return load_map(about.origin.task).description
