"""The rows of fidelity.py that play the first waves of real fights again."""

from statistics import fmean

from fidelity_trial import Interval, Row, Trial

from sc2bot.fidelity.agreement import death_ranges, episodes_to_compare
from sc2bot.fidelity.closed_loop import compare_rules
from sc2bot.fidelity.fights import play_fight, play_first_wave, waves_of
from sc2bot.fidelity.reenactment import Reenactment, seed_of
from sc2bot.sc2replay.scores import scores_at

CLOSED_LOOP_RUNS = 4000  # shared among the waves
RUNS_OF_A_WAVE = 200
RUNS_OF_AN_EPISODE = 40
FIGHTS = ("DefeatRoaches", "DefeatZerglingsAndBanelings", "FindAndDefeatZerglings")


def closed_loop(trial: Trial) -> Row:
    episodes = trial.episodes("DefeatRoaches_2019*")
    game, waves = Reenactment("DefeatRoaches", trial.constants), [waves_of(each)[0] for each in episodes]
    figures = compare_rules(game, episodes, waves, trial.count(CLOSED_LOOP_RUNS))
    assert figures is not None
    limits = {"lost": 0.3, "first_loss": 6, "last_kill": 12}
    is_near = all(
        abs(figures[f"engine_{key}"] - figures[f"real_{key}"]) <= most for key, most in limits.items()
    )

    def describe(source: str) -> str:
        lost, first, last, won = (figures[f"{source}_{key}"] for key in (*limits, "won"))
        return f"{lost:.2f}, {first:.0f}, {last:.0f}, {won:.1%}"

    return Row(
        f"{figures['waves']} Roach first waves, closed loop: Marines lost, loops of the first loss and of "
        "the last kill, share won",
        f"{describe('real')} in the real game; within 0.3, 6 and 12, and 98% won",
        describe("engine"),
        is_near and figures["engine_won"] >= 0.98,
    )


def banelings(trial: Trial) -> Row:
    game, real, engine, ranges = Reenactment("DefeatZerglingsAndBanelings", trial.constants), [], [], []
    for episode in trial.episodes("DefeatZerglingsAndBanelings_2019*"):
        wave = waves_of(episode)[0]
        if not wave.aims_at_units:
            # In half of these the player walks away from the enemy, and a few runs show that nothing happens.
            count = trial.count(RUNS_OF_A_WAVE, 40) if any(wave.real_deaths.values()) else 4
            runs = [play_first_wave(game, episode, wave, seed_of(episode, run)) for run in range(count)]
            real.append(wave.is_won(wave.real_deaths))
            engine.append(fmean(map(wave.is_won, runs)))
            ranges += death_ranges(wave, runs)
    inside = fmean(each.holds for each in ranges)
    return Row(
        f"{len(real)} Baneling first waves with no unit targets: share won; real deaths inside the engine's "
        "5-95% range of times",
        f"within 7 points of {fmean(real):.1%}; 80%",
        f"{fmean(engine):.1%}; {inside:.0%} of {len(ranges)}",
        abs(fmean(engine) - fmean(real)) <= 0.07 and inside >= 0.8,
    )


def roaches(trial: Trial) -> Row:
    episodes = trial.episodes("DefeatRoaches_2017*")
    score = Interval.of([scores_at("DefeatRoaches", episode, [episode.loops])[0] for episode in episodes])
    length = Interval.of([episode.loops for episode in episodes])
    game = Reenactment("DefeatRoaches", trial.constants)
    runs = [
        play_fight(game, episode, waves, 1000 * episode.number + run)
        for episode, waves in zip(episodes, map(waves_of, episodes), strict=True)
        for run in range(trial.count(RUNS_OF_AN_EPISODE))
    ]
    mean_score, mean_length = fmean(run.score for run in runs), fmean(run.loops for run in runs)
    return Row(
        f"{len(episodes)} DefeatRoaches episodes of random play, played again: mean score, mean length",
        f"{score.low:.1f} to {score.high:.1f}, {length.low:.0f} to {length.high:.0f} loops",
        f"{mean_score:.1f}, {mean_length:.0f} loops",
        score.holds(mean_score) and length.holds(mean_length),
    )


def fights(trial: Trial) -> Row:
    """Single episodes: they are for reporting, and nothing may be fitted on them."""
    if trial.half == "fitting":
        return Row("First waves of the three 2026 fights", "never fitted on", "not run", None)
    rows, everything = [], []
    for name in FIGHTS:
        (episode,) = episodes_to_compare(trial.replays(f"{name}_2026*")[0])
        game, wave = Reenactment(name, trial.constants), waves_of(episode)[0]
        runs = [play_first_wave(game, episode, wave, seed) for seed in range(trial.count(RUNS_OF_A_WAVE, 20))]
        ranges = death_ranges(wave, runs)
        rows.append(f"{sum(each.holds for each in ranges)} of {len(ranges)}")
        everything += ranges
    inside = fmean(each.holds for each in everything)
    return Row(
        "First waves of three skilled fights of 2026 (Roaches, Banelings, Zerglings): real deaths in range",
        "80%",
        f"{inside:.0%} ({', '.join(rows)})",
        inside >= 0.8,
    )
