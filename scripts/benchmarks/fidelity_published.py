"""The rows of fidelity.py that hold the engine against published figures. They need no replays."""

from collections.abc import Callable
from statistics import fmean

import numpy as np
from _tables import markdown_table
from fidelity_trial import Interval, Row, Trial

from sc2bot.compat import enable_pysc2
from sc2bot.engine import state
from sc2bot.engine.games import Games, layer_codes
from sc2bot.interface import CALL, MINIGAMES, NEUTRAL, NUM_FUNCTIONS, OWN, PLAYER_COUNTERS

STEP_MUL = 8
RANDOM_EPISODES = {"BuildMarines": 100}
USUAL_EPISODES = 500
BEACON_EPISODES = 1000

# Vinyals et al. 2017, table 1, in the order of MINIGAMES. BuildMarines is given as "<1".
PUBLISHED_RANDOM = dict(zip(MINIGAMES, (1, 17, 4, 1, 23, 12, 0), strict=True))
# A second measurement, from github.com/starcraft2-ai/comparison.
REMEASURED_RANDOM = dict(zip(MINIGAMES, (1.2, 18.5, 5, 1.8, 18.1), strict=False))

# Resolution, unit, what is measured, the real game's figure. At 64 they are from the notebooks of
# github.com/nicoladainese96/SC2-RL, and at 84 from github.com/alkurbatov/athene.
REAL_FOOTPRINTS = (
    (64, "Marine", "pixels", 4),
    (64, "SCV", "pixels", 4),
    (64, "Zergling", "pixels", 4),
    (64, "CommandCenter", "pixels", 177),
    (64, "VespeneGeyser", "width", 8),
    (64, "MineralField", "width", 6),
    (84, "Marine", "pixels", 9),
    (84, "SCV", "pixels", 12),
    (84, "MineralField", "pixels", 44),
    (84, "SupplyDepot", "pixels", 69),
    (84, "VespeneGeyser", "pixels", 97),
    (84, "Refinery", "pixels", 112),
    (84, "CommandCenter", "pixels", 287),
)
SMALL_UNITS = ("Marine", "SCV", "Zergling")


def play_episodes(games: Games, choose: Callable[[np.ndarray], np.ndarray]) -> list[int]:
    """One episode in each game. `choose` turns the available functions into a call for each."""
    count = len(games.state)
    games.reset(range(count), range(count))
    available = np.empty((count, NUM_FUNCTIONS), np.bool_)
    player = np.empty((count, len(PLAYER_COUNTERS)), np.int32)
    while (games.state["outcome"] == state.PLAYING).any():
        games.observe(available, player)
        games.call(choose(available))
        games.advance(STEP_MUL)
    return games.state["score"].tolist()


def _argument_sizes(resolution: int) -> dict[str, np.ndarray]:
    """For each field of a call, how many values it has in each of pysc2's functions."""
    enable_pysc2()
    from pysc2.lib import actions

    sizes = {field: np.ones(NUM_FUNCTIONS, int) for field in CALL.names or () if field != "function"}
    for function in actions.FUNCTIONS:
        for argument in function.args:
            if len(argument.sizes) == 2:
                for field in ("x2", "y2") if argument.name == "screen2" else ("x", "y"):
                    sizes[field][function.id] = resolution
            else:
                sizes["index" if argument.name.endswith("_id") else "mode"][function.id] = argument.sizes[0]
    return sizes


def _uniform_chooser(resolution: int = 64) -> Callable[[np.ndarray], np.ndarray]:
    """As pysc2's RandomAgent: any available function, with any arguments."""
    sizes, random = _argument_sizes(resolution), np.random.default_rng(0)

    def choose(available: np.ndarray) -> np.ndarray:
        counts = available.sum(axis=1)
        offered = np.flatnonzero(available) % NUM_FUNCTIONS
        calls = np.zeros(len(available), CALL)
        calls["function"] = offered[np.cumsum(counts) - counts + random.integers(counts)]
        for field, size in sizes.items():
            calls[field] = random.integers(size[calls["function"]])
        return calls

    return choose


def _scores_until_lift(trial: Trial, episodes: int) -> list[int]:
    """The real CommandCenter has two more buttons. This supposes that once lifted it never lands."""
    rally_workers, lift, load_all = 343, 281, 294
    games, uniform = Games("CollectMineralsAndGas", episodes, constants=trial.constants), _uniform_chooser()

    def choose(available: np.ndarray) -> np.ndarray:
        available[:, lift] = available[:, load_all] = available[:, rally_workers]
        calls = uniform(available)
        games.state["outcome"][calls["function"] == lift] = state.VICTORY
        return calls

    return play_episodes(games, choose)


def random_agent(trial: Trial) -> Row:
    rows, misses = [], []
    for name, published in PUBLISHED_RANDOM.items():
        episodes = trial.count(RANDOM_EPISODES.get(name, USUAL_EPISODES))
        score = Interval.of(
            play_episodes(Games(name, episodes, constants=trial.constants), _uniform_chooser())
        )
        near = abs(score.mean - published) <= max(1, published / 4)
        misses += [] if near else [name]
        second = REMEASURED_RANDOM.get(name, "-")
        rows.append((name, published or "<1", second, f"{score:.1f}", episodes))
    lifted = Interval.of(_scores_until_lift(trial, episodes := trial.count(USUAL_EPISODES)))
    rows.append(("CollectMineralsAndGas, if Lift ended the mining", 12, "-", f"{lifted:.1f}", episodes))
    header = ("Map", "Published", "Measured by others", "Engine (95% interval)", "Episodes")
    return Row(
        "Uniform random agent over all pysc2 functions, on each map",
        "within 1 or 25% of the published score",
        f"{len(PUBLISHED_RANDOM) - len(misses)} of {len(PUBLISHED_RANDOM)} maps",
        not misses,
        markdown_table(header, rows),
    )


def scripted_beacon(trial: Trial) -> Row:
    """The rule of pysc2's scripted agent: select the army, then move to the mean of the beacon's pixels."""
    side, move_screen, select_army = 16, 331, 7
    games = Games("MoveToBeacon", BEACON_EPISODES, screen_size=(side, side), constants=trial.constants)
    images, layers = np.empty((BEACON_EPISODES, 1, side, side), np.int16), layer_codes(["player_relative"])

    def choose(available: np.ndarray) -> np.ndarray:
        games.draw(images, layers, False)
        beacon = images[:, 0] == NEUTRAL
        pixels = beacon.sum(axis=(1, 2))
        calls = np.zeros(len(available), CALL)
        calls["function"] = np.where(available[:, move_screen], move_screen * (pixels > 0), select_army)
        for field, across in (("x", 1), ("y", 2)):
            calls[field] = np.rint(beacon.sum(axis=across) @ np.arange(side) / np.maximum(pixels, 1))
        return calls

    scores = play_episodes(games, choose)
    score = Interval.of(scores)
    return Row(
        f"pysc2's scripted MoveToBeacon agent at 16 pixels, {len(scores)} episodes",
        "25.9 ± 0.5",
        f"{score:.2f}",
        abs(score.mean - 25.9) <= 0.5,
    )


def footprints(trial: Trial) -> Row:
    misses = []
    for resolution, kind, measure, real in REAL_FOOTPRINTS:
        figures = [
            int(mask.sum() if measure == "pixels" else mask.any(axis=0).sum())
            for mask in _masks(trial, resolution, kind)
        ]
        mean = fmean(figures)
        if abs(mean - real) > (3 if kind in SMALL_UNITS else 0.15 * real):
            misses.append(f"{kind} at {resolution}: {mean:.0f} for {real}")
    count = len(REAL_FOOTPRINTS)
    return Row(
        "Pixel footprints at 64 and 84",
        "structures within 15%, small units within 3 pixels",
        ". ".join([f"{count - len(misses)} of {count}", *misses]),
        not misses,
    )


def _masks(trial: Trial, resolution: int, kind: str) -> list[np.ndarray]:
    """The pixels of one unit alone, at 200 places where it could stand."""
    name = "DefeatZerglingsAndBanelings" if kind == "Zergling" else "CollectMineralsAndGas"
    games = Games(name, screen_size=(resolution, resolution), constants=trial.constants)
    games.reset([0], [0])
    masks = []
    for place in np.random.default_rng(0).uniform((27, 24), (39, 32), (200, 2)):
        if kind not in SMALL_UNITS:
            place = np.floor(place) + {"SupplyDepot": (0, 0), "MineralField": (0, 0.5)}.get(kind, (0.5, 0.5))
        games.clear(0)
        games.spawn(0, kind, NEUTRAL if kind in ("MineralField", "VespeneGeyser") else OWN, *place)
        masks.append(games.screen(0, ["unit_type"])[0] == games.map.units[kind].id)
    return masks
