"""The rows of scripts/benchmarks/fidelity.py that play real replays of shards and mining again."""

from collections import Counter, defaultdict
from itertools import pairwise
from statistics import fmean

from fidelity_trial import Row, Trial

from sc2bot.engine import state
from sc2bot.fidelity.agreement import compare
from sc2bot.fidelity.economies import PATIENCE, play_economy
from sc2bot.fidelity.reenactment import Reenactment
from sc2bot.interface import OWN
from sc2bot.sc2replay.abilities import BUILDS, TRAINS
from sc2bot.sc2replay.model import RealEpisode
from sc2bot.sc2replay.scores import mined

BANK_LOOPS = (1599, 3199, 4799)
BANK_RUNS = 20


def shards(trial: Trial) -> Row:
    episodes = trial.episodes("CollectMineralShards_mineral1")
    figures = compare("CollectMineralShards", episodes[: trial.count(len(episodes))], trial.constants).figures
    same, near = figures["same_loop"], figures["within_8_loops"]
    return Row(
        f"{figures['shards_known']} shards: taken in the same loop; within 8 loops",
        "88%; 99%",
        f"{same:.1%}; {near:.1%}. Takes {figures['left_but_taken']} of the {figures['shards_left']} that the "
        "real Marines left",
        same >= 0.88 and near >= 0.99,
    )


def mining(trial: Trial) -> Row:
    game = Reenactment("CollectMineralsAndGas", trial.constants)
    errors, strict_errors = [], []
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
    error, strict_error = fmean(map(abs, errors)), fmean(map(abs, strict_errors))
    return Row(
        f"{len(errors)} CollectMineralsAndGas episodes played again: minerals mined",
        "mean error under 5%",
        f"{strict_error:.1%}; {error:.1%} if a refused command is tried again",
        error < 0.05,
        proviso="" if strict_error < 0.05 else "with the retry",
    )


def bank(trial: Trial) -> Row:
    """There is one such episode, so it has no halves."""
    episode = next(each for each in trial.replays("BuildMarines*")[0].episodes if not each.commands)
    game = Reenactment("BuildMarines", trial.constants)
    runs = [play_economy(game, episode, seed, BANK_LOOPS[-1]).bank for seed in range(BANK_RUNS)]
    real = {totals.loop: totals.minerals for totals in episode.totals}
    engine = {loop: fmean(run[loop] for run in runs) for loop in runs[0]}
    errors = {loop: engine[loop] / real[loop] - 1 for loop in engine}
    return Row(
        "BuildMarines with no actions: bank at loops 1599, 3199, 4799",
        "within 3%",
        ", ".join(f"{errors[loop]:+.1%}" for loop in BANK_LOOPS),
        all(abs(errors[loop]) <= 0.03 for loop in BANK_LOOPS),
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
    exact = sum(min(seen) == engine[what] for what, seen in real.items())
    return Row(
        "Build and training times",
        "exact",
        f"{exact} of {len(real)} exact",
        exact == len(real),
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
