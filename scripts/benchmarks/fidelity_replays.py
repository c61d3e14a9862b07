"""The rows of scripts/benchmarks/fidelity.py that play real replays again."""

import math
from collections import Counter, defaultdict
from itertools import pairwise
from statistics import fmean, median

from _tables import markdown_table
from fidelity_trial import Interval, Row, Trial

from sc2bot.engine import state
from sc2bot.fidelity.agreement import compare, death_ranges, episodes_to_compare
from sc2bot.fidelity.economies import PATIENCE, play_economy
from sc2bot.fidelity.fights import play_fight, waves_of
from sc2bot.fidelity.reenactment import Reenactment
from sc2bot.interface import OWN
from sc2bot.sc2replay.abilities import BUILDS, TRAINS
from sc2bot.sc2replay.model import RealEpisode
from sc2bot.sc2replay.scores import mined, real_score, scores_at

BANK_LOOPS = (1599, 3199, 4799)
BANK_RUNS = 20
ROACH_RUNS = 40
FIRST_WAVE_RUNS = 200
FIGHTS = ("DefeatRoaches", "DefeatZerglingsAndBanelings", "FindAndDefeatZerglings")


def shards(trial: Trial) -> Row:
    episodes = trial.share(episodes_to_compare(trial.replays("CollectMineralShards*")[0]))
    result = compare("CollectMineralShards", episodes, trial.constants)
    figures = result.figures
    same, near = figures["same_loop"], figures["within_8_loops"]
    left = f"{figures['left_but_taken']} of {figures['shards_left']}"
    details = [
        ("Episodes", len(episodes)),
        ("Shards taken whose exact place is known", figures["shards_known"]),
        ("Taken in the same loop in the engine", f"{same:.1%}"),
        ("Taken within 8 loops", f"{near:.1%}"),
        ("Taken in the engine, of those that the real Marines left", left),
        ("Mean score, real game", f"{result.real_mean:.1f}"),
        ("Mean score, engine, on the same batches", f"{result.engine_mean:.1f}"),
    ]
    return Row(
        "Shards taken in the same loop / within 8 loops",
        "88% / 99%",
        f"{same:.1%} / {near:.1%}; takes {left} that the real Marines left",
        same >= 0.88 and near >= 0.99,
        markdown_table(("Figure", "Value"), details),
    )


def mining(trial: Trial) -> Row:
    game = Reenactment("CollectMineralsAndGas", trial.constants)
    rows, errors, strict_errors = [], [], []
    for number, replay in trial.share(list(enumerate(trial.replays("CollectMineralsAndGas*")))):
        (episode,) = replay.episodes
        last = episode.totals[-1]
        real = mined(episode, last)[0]
        engine, strict = (
            play_economy(game, episode, number, last.loop, patience).mined[last.loop][0]
            for patience in (PATIENCE, 0)
        )
        errors.append(engine / real - 1)
        strict_errors.append(strict / real - 1)
        rows.append((number, real, engine, f"{errors[-1]:+.1%}", f"{strict_errors[-1]:+.1%}"))
    error, strict_error = fmean(map(abs, errors)), fmean(map(abs, strict_errors))
    return Row(
        "CollectMineralsAndGas played again: minerals mined",
        "mean error under 5%",
        f"{strict_error:.1%}; {error:.1%} if a refused command is tried again",
        error < 0.05,
        markdown_table(("Replay", "Real game", "Engine", "Error", "Error with no second tries"), rows),
        "" if strict_error < 0.05 else "with the retry rule, which was added after that miss was seen",
    )


def bank(trial: Trial) -> Row:
    """There is one such episode, so it has no halves."""
    episode = next(each for each in trial.replays("BuildMarines*")[0].episodes if not each.commands)
    game = Reenactment("BuildMarines", trial.constants)
    runs = [play_economy(game, episode, seed, BANK_LOOPS[-1]).bank for seed in range(BANK_RUNS)]
    real = {totals.loop: totals.minerals for totals in episode.totals}
    engine = {loop: fmean(run[loop] for run in runs) for loop in runs[0]}
    errors = {loop: engine[loop] / real[loop] - 1 for loop in engine}
    rows = [
        (loop, real[loop], f"{engine[loop]:.0f}", f"{errors[loop]:+.1%}")
        for loop in (159, 319, 479, 959, *BANK_LOOPS)
    ]
    return Row(
        "BuildMarines with no actions: bank at loops 1599, 3199, 4799",
        "within 3%",
        ", ".join(f"{errors[loop]:+.1%}" for loop in BANK_LOOPS),
        all(abs(errors[loop]) <= 0.03 for loop in BANK_LOOPS),
        markdown_table(("Loop", "Real game", f"Engine, mean of {BANK_RUNS}", "Error"), rows),
    )


def times(trial: Trial) -> Row:
    """Whole numbers of loops, so there is nothing to fit and every replay counts."""
    replays = trial.replays("BuildMarines*") + trial.replays("CollectMineralsAndGas*")
    real: dict[str, Counter[int]] = defaultdict(Counter)
    for episode in (episode for replay in replays for episode in replay.episodes):
        for what, loops in _real_times(episode):
            real[what][loops] += 1
    engine = _engine_times(trial)
    # A halted builder or a lack of supply lengthens a time, and nothing shortens it.
    rows = [
        (what, min(seen), f"{seen[min(seen)]} of {seen.total()}", engine[what])
        for what, seen in sorted(real.items())
    ]
    exact = sum(row[1] == row[3] for row in rows)
    return Row(
        "Build and training times",
        "exact",
        f"{exact} of {len(rows)} exact",
        exact == len(rows),
        markdown_table(("Loops", "Real game, shortest", "Cases with that time", "Engine"), rows),
    )


def _real_times(episode: RealEpisode) -> list[tuple[str, int]]:
    found = [
        (f"{unit.kind}, from laying down", unit.finished - unit.born)
        for unit in episode.units.values()
        if unit.finished is not None
    ]
    for ability, kind in TRAINS.items():
        ordered = [command.loop for command in episode.commands if command.ability == ability]
        born = [unit.born for unit in episode.of_kind(kind) if unit.born > 0]
        # Each of these replays has one producer of a kind.
        for (before, birth), order in zip(pairwise([0, *born]), ordered, strict=False):
            waited = order < before
            found.append(
                (f"{kind}, {'from a queue' if waited else 'from the command'}", birth - max(order, before))
            )
    return found


def _engine_times(trial: Trial) -> dict[str, int]:
    game = Reenactment("BuildMarines", trial.constants)
    game.games.reset([0], [0])
    game.now["minerals"] = 1000
    tags = {game.kind_of(unit["unit_type"]): int(unit["tag"]) for unit in game.units[game.slots(OWN)]}
    ability_of = {kind: ability for ability, kind in (BUILDS | TRAINS).items()}
    found = {}

    def wait_for(kind: str) -> list[tuple[int, int]]:
        game.advance_to(game.loop + 1500)
        events = [each for each in game.take_events() if game.kind_of(each.unit_type) == kind]
        return [(each.tag, each.loop) for each in events if each.event != state.DIED]

    game.take_events()
    for kind, place in (("SupplyDepot", (36, 33)), ("Barracks", (38.5, 27.5))):
        game.games.command(0, ability_of[kind], [tags["SCV"]], place)
        (tags[kind], begun), (_, finished) = wait_for(kind)
        found[f"{kind}, from laying down"] = finished - begun
    for kind, producer in (("SCV", "CommandCenter"), ("Marine", "Barracks")):
        ordered = game.loop
        for _ in range(2):
            game.games.command(0, ability_of[kind], [tags[producer]])
        first, second = dict(wait_for(kind)).values()
        found[f"{kind}, from the command"], found[f"{kind}, from a queue"] = first - ordered, second - first
    return found


def roaches(trial: Trial) -> Row:
    episodes = trial.share(episodes_to_compare(trial.replays("DefeatRoaches_2017*")[0]))
    score = Interval.of([scores_at("DefeatRoaches", episode, [episode.loops])[0] for episode in episodes])
    length = Interval.of([episode.loops for episode in episodes])
    game = Reenactment("DefeatRoaches", trial.constants)
    means = {}
    for repeat in (True, False):
        runs = [
            play_fight(game, episode, waves, 1000 * episode.number + run, repeat)
            for episode, waves in zip(episodes, map(waves_of, episodes), strict=True)
            for run in range(ROACH_RUNS)
        ]
        means[repeat] = fmean(run.score for run in runs), fmean(run.loops for run in runs)
    rows = [
        (f"Real game, {len(episodes)} episodes (95% interval)", f"{score:.1f}", f"{length:.0f}"),
        (f"Engine, {ROACH_RUNS} runs of each", f"{means[True][0]:.1f}", f"{means[True][1]:.0f}"),
        (
            "Engine, with no orders once the recorded ones run out",
            f"{means[False][0]:.1f}",
            f"{means[False][1]:.0f}",
        ),
    ]
    return Row(
        "DefeatRoaches (2017) played again: mean score, mean length",
        f"{score.low:.1f} to {score.high:.1f}, {length.low:.0f} to {length.high:.0f} loops",
        f"{means[True][0]:.1f}, {means[True][1]:.0f} loops",
        score.holds(means[True][0]) and length.holds(means[True][1]),
        markdown_table(("", "Mean score", "Mean length, loops"), rows),
    )


def fights(trial: Trial) -> Row:
    """Single episodes: they are for reporting, and nothing may be fitted on them."""
    if trial.half == "fitting":
        return Row("First waves of the three 2026 fights", "never fitted on", "not run", None, "")
    rows, everything = [], []
    for name in FIGHTS:
        (episode,) = trial.replays(f"{name}_2026*")[0].episodes
        game, waves = Reenactment(name, trial.constants), waves_of(episode)
        runs = [play_fight(game, episode, waves, seed) for seed in range(FIRST_WAVE_RUNS)]
        ranges = death_ranges(waves[0], runs)
        widths = [each.latest - each.earliest for each in ranges if each.latest < math.inf]
        rows.append(
            (
                name,
                f"{sum(each.holds for each in ranges)} of {len(ranges)}",
                f"{median(widths):.0f} ({min(widths):.0f} to {max(widths):.0f})" if widths else "-",
                len(ranges) - len(widths),
                real_score(name, episode),
                f"{fmean(run.score for run in runs):.0f}",
            )
        )
        everything += ranges
    inside = fmean(each.holds for each in everything)
    closed = [each for each in everything if each.latest < math.inf]
    header = ("Map", "Deaths in range", "Width in loops: median (least to most)", "Ranges with no end")
    return Row(
        "First waves of the three 2026 fights: real deaths inside the engine's 5-95% range",
        "80%",
        f"{inside:.0%} of {len(everything)}; {sum(each.holds for each in closed)} of the {len(closed)} "
        "whose range has an end",
        inside >= 0.8,
        markdown_table((*header, "Whole episode: real score", "Engine's mean"), rows),
    )
