"""How well the engine, given a real replay's commands, agrees with what the real game did."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from sc2bot.fidelity.closed_loop import compare_rules
from sc2bot.fidelity.economies import PATIENCE, play_economy
from sc2bot.fidelity.fights import Deaths, Wave, play_fight, waves_of
from sc2bot.fidelity.reenactment import Reenactment, seed_of
from sc2bot.fidelity.walks import LATE, play_walk
from sc2bot.interface import ENEMY, OWN
from sc2bot.sc2replay.model import SHARD, RealEpisode, Replay
from sc2bot.sc2replay.scores import mined, real_score, scored_until

FIGHT_RUNS = 200  # shared among a file's episodes
CLOSED_LOOP_RUNS = 1000  # also shared among a file's episodes
RUNS_FOR_RANGES = 20  # fewer runs of an episode say nothing of its 5-95% ranges

Figures = dict[str, Any]


@dataclass(frozen=True)
class Agreement:
    map: str
    episodes: int
    real_mean: float | None  # the mean score; None on MoveToBeacon
    engine_mean: float | None
    figures: Figures  # the metrics specific to this map; an unknown one is None


class DeathRange(NamedTuple):
    """When the n-th death on one side came in the real game, and in 5-95% of the engine's runs."""

    real: int
    earliest: float
    latest: float  # infinite where more than 5% of the runs had no such death

    @property
    def holds(self) -> bool:
        return self.earliest <= self.real <= self.latest


def episodes_to_compare(replay: Replay) -> list[RealEpisode]:
    """The whole episodes, or the only one where the file ends before it does."""
    return [episode for episode in replay.episodes if episode.whole] or list(replay.episodes)


def compare(
    map_name: str,
    episodes: Sequence[RealEpisode],
    constants: Mapping[str, float] | None = None,
) -> Agreement:
    """Play the episodes in the engine and measure the agreement. The runs are seeded, so they repeat."""
    engine_mean, figures = _COMPARISONS[map_name](Reenactment(map_name, constants), episodes)
    scores = [score for episode in episodes if (score := real_score(map_name, episode)) is not None]
    commands = [command for episode in episodes for command in episode.commands]
    figures["commands"] = len(commands)
    figures["commands_unsupported"] = sum(command.ability is None for command in commands)
    return Agreement(map_name, len(episodes), fmean(scores) if scores else None, engine_mean, figures)


def death_ranges(wave: Wave, runs: Sequence[Deaths]) -> list[DeathRange]:
    ranges = []
    for side in (OWN, ENEMY):
        for nth, real in enumerate(wave.deaths(side)):
            loops = sorted(run[side][nth] if nth < len(run[side]) else math.inf for run in runs)
            tail = len(loops) // 20
            ranges.append(DeathRange(real, loops[tail], loops[-1 - tail]))
    return ranges


def _fraction(part: float, whole: int) -> float | None:
    return part / whole if whole else None


def _beacon(game: Reenactment, episodes: Sequence[RealEpisode]) -> tuple[None, Figures]:
    """Compare only where the Marine ended. A replay lacks the beacon's moves, so scores are unknown."""
    apart = []
    for episode in episodes:
        walk = play_walk(game, episode, seed_of(episode))
        for marine in episode.of_kind("Marine"):
            if marine.last_cell and marine.tag in walk.last_cells:
                apart.append(math.dist(marine.last_cell, walk.last_cells[marine.tag]))
    return None, {"last_cells_known": len(apart), "last_cell_same": _fraction(apart.count(0), len(apart))}


def _shards(game: Reenactment, episodes: Sequence[RealEpisode]) -> tuple[float, Figures]:
    scores, lags, left, left_but_taken = [], [], 0, 0
    for episode in episodes:
        walk = play_walk(game, episode, seed_of(episode))
        scores.append(walk.score)
        for shard in episode.of_kind(SHARD):
            if not shard.killed or shard.gone is None:
                left += 1
                left_but_taken += shard.tag in walk.taken
            elif shard.position:
                lags.append(abs(walk.taken.get(shard.tag, math.inf) - shard.gone))
    return fmean(scores), {
        "shards_known": len(lags),
        "same_loop": _fraction(lags.count(0), len(lags)),
        "within_8_loops": _fraction(sum(lag <= LATE for lag in lags), len(lags)),
        "shards_left": left,
        "left_but_taken": left_but_taken,
    }


def _fights(game: Reenactment, episodes: Sequence[RealEpisode]) -> tuple[float, Figures]:
    runs = math.ceil(FIGHT_RUNS / len(episodes))
    # Death ranges need many runs of an episode, so only the first few episodes of a long file get them.
    ranged = episodes[: FIGHT_RUNS // RUNS_FOR_RANGES]
    scores, lengths, ranges = [], [], []
    for episode in episodes:
        waves = waves_of(episode)
        count = max(runs, RUNS_FOR_RANGES) if episode in ranged else runs
        fights = [play_fight(game, episode, waves, seed_of(episode, run)) for run in range(count)]
        scores.append(fmean(fight.score for fight in fights))
        lengths.append(fmean(fight.loops for fight in fights))
        if episode in ranged:
            ranges += death_ranges(waves[0], [fight.first_wave_deaths for fight in fights])
    widths = [each.latest - each.earliest for each in ranges if each.latest < math.inf]
    closed_loop = compare_rules(game, episodes, [waves_of(each)[0] for each in episodes], CLOSED_LOOP_RUNS)
    return fmean(scores), {
        **({"closed_loop": closed_loop} if closed_loop else {}),
        "runs_per_episode": runs,
        "real_mean_loops": fmean(episode.loops for episode in episodes),
        "engine_mean_loops": fmean(lengths),
        "first_wave_deaths": len(ranges),
        "deaths_in_range": _fraction(sum(each.holds for each in ranges), len(ranges)),
        "median_range_loops": float(np.median(widths)) if widths else None,
        "open_ranges": len(ranges) - len(widths),
    }


def _economies(game: Reenactment, episodes: Sequence[RealEpisode]) -> tuple[float, Figures]:
    map_name = game.games.map.name
    scores, refused, made, made_too = [], 0, 0, 0
    real_mined, engine_mined, mined_without_retries = [], [], []
    for episode in episodes:
        economy, strict = (
            play_economy(game, episode, seed_of(episode), scored_until(map_name, episode), patience)
            for patience in (PATIENCE, 0)
        )
        scores.append(economy.score)
        refused += len(economy.refused)
        made += sum(unit.born > 0 for unit in episode.units.values())
        made_too += len(economy.born)
        last = [totals for totals in episode.totals if totals.loop in economy.mined][-1:]
        real_mined.append(mined(episode, last[0]) if last else (0, 0))
        engine_mined.append(economy.mined[last[0].loop] if last else (0, 0))
        mined_without_retries.append(strict.mined[last[0].loop] if last else (0, 0))
    real, engine, unaided = np.array(real_mined), np.array(engine_mined), np.array(mined_without_retries)
    some = real[:, 0] > 0

    def error(mined: np.ndarray) -> float | None:
        return _fraction(float(np.abs(mined[some, 0] / real[some, 0] - 1).sum()), int(some.sum()))

    return fmean(scores), {
        "real_minerals": float(real[:, 0].mean()),
        "engine_minerals": float(engine[:, 0].mean()),
        "minerals_error": error(engine),
        "engine_minerals_without_retries": float(unaided[:, 0].mean()),
        "minerals_error_without_retries": error(unaided),
        "real_gas": float(real[:, 1].mean()),
        "engine_gas": float(engine[:, 1].mean()),
        "units_made": made,
        "units_made_too": made_too,
        "commands_refused": refused,
    }


_COMPARISONS: dict[str, Callable[[Reenactment, Sequence[RealEpisode]], tuple[float | None, Figures]]] = {
    "MoveToBeacon": _beacon,
    "CollectMineralShards": _shards,
    "FindAndDefeatZerglings": _fights,
    "DefeatRoaches": _fights,
    "DefeatZerglingsAndBanelings": _fights,
    "CollectMineralsAndGas": _economies,
    "BuildMarines": _economies,
}
