"""The rows of fidelity.py that play other people's scripts, restated here. Nothing is fitted to them."""

import itertools
from collections.abc import Iterator
from statistics import fmean

import numpy as np
from fidelity_published import STEP_MUL, play_episodes
from fidelity_trial import Interval, Row, Trial

from sc2bot.backends.functions import parse_function
from sc2bot.engine import state
from sc2bot.engine.games import Games, layer_codes
from sc2bot.interface import CALL, ENEMY, PLAYER_COUNTERS

SIDE = 84
ROACH_EPISODES = 500
MARINE_EPISODES = 20

Call = tuple[int, ...]

# The BuildMarines script's places, in pixels, and its limits.
_BASE, _FIELD, _KILLING_GROUND = (35, 29), (14, 14), (60, 29)
_DEPOTS = [(x, 5) for x in range(20, 49, 7)]
_BARRACKS = [(x, 60) for x in range(15, 82, 11)] + [(x, 49) for x in range(26, 49, 11)]
_FIRST_WORKERS, _MOST_WORKERS, _MOST_MARINES = 12, 30, 5


def _call(text: str, at: tuple[int, int] = (0, 0), to: tuple[int, int] = (0, 0)) -> Call:
    function = parse_function(text)
    return function.id, function.mode, *at, *to, function.index


def _lowest_enemy_scores(games: Games) -> list[int]:
    """pysc2's DefeatRoaches agent: attack the first pixel of the lowest row that shows an enemy."""
    attack, select_army = parse_function("Attack_screen").id, parse_function("select_army").id
    images = np.empty((len(games.state), 1, SIDE, SIDE), np.int16)

    def choose(available: np.ndarray) -> np.ndarray:
        games.draw(images, layer_codes(["player_relative"]), False)
        enemy = (images[:, 0, ::-1] == ENEMY).reshape(len(images), -1)
        calls = np.zeros(len(available), CALL)
        calls["function"] = np.where(available[:, attack], attack * enemy.any(axis=1), select_army)
        from_bottom, calls["x"] = np.divmod(enemy.argmax(axis=1), SIDE)
        calls["y"] = SIDE - 1 - from_bottom
        return calls

    return play_episodes(games, choose)


def roach_script(trial: Trial) -> Row:
    count, scores = trial.count(ROACH_EPISODES), {}
    for randomize in (False, True):
        games = Games(
            "DefeatRoaches", count, screen_size=(SIDE, SIDE), constants=trial.constants, randomize=randomize
        )
        scores[randomize] = Interval.of(_lowest_enemy_scores(games))
    return Row(
        f"pysc2's scripted DefeatRoaches agent, {count} episodes",
        "88 to 118 (published: 97 and 108)",
        f"{scores[False]:.0f}; {scores[True]:.0f} with `--randomize`",
        88 <= scores[False].mean <= 118,
    )


def _marine_script(games: Games) -> Iterator[Call]:
    """It never sets a rally point or looks for idle workers, and it shoots its own Marines to free supply."""
    depots, barracks, workers = list(_DEPOTS), list(_BARRACKS), _FIRST_WORKERS
    builders, has_barracks = itertools.cycle(range(_FIRST_WORKERS)), False

    def offers(text: str) -> bool:
        return bool(games.status(0)[0][parse_function(text).id])

    def build(text: str, places: list[tuple[int, int]]) -> Iterator[Call]:
        yield _call("select_control_group recall 0")
        yield _call(f"select_unit select {next(builders)}")
        if offers(text):
            yield _call(text, places.pop(0))
            yield _call("Harvest_Gather_screen queued", _FIELD)
        else:
            yield _call("no_op")

    yield _call("select_rect", (0, 0), (SIDE - 1, SIDE - 1))
    yield _call("select_control_group set 0")
    while True:
        player = dict(zip(PLAYER_COUNTERS, games.status(0)[1].tolist(), strict=True))
        minerals, room = player["minerals"], player["food_cap"] - player["food_used"]
        kind, progress = games.screen(0, ["unit_type", "build_progress"])[:, *_BARRACKS[0][::-1]]
        has_barracks = has_barracks or (kind == games.map.units["Barracks"].id and not progress)
        if depots and minerals >= 100 and room <= 2:
            yield from build("Build_SupplyDepot_screen", depots)
        elif minerals >= 50 and room > 0 and workers < min(_MOST_WORKERS, player["food_workers"] + 5):
            yield _call("select_point", _BASE)
            workers += offers("Train_SCV_quick")
            yield _call("Train_SCV_quick")
        elif barracks and minerals >= 150 and player["food_cap"] >= 23:
            yield from build("Build_Barracks_screen", barracks)
        elif player["army_count"] > _MOST_MARINES:
            yield _call("select_army")
            yield _call("Attack_screen queued", _KILLING_GROUND)
        elif minerals >= 50 and room > 0 and has_barracks:
            yield _call("select_point select_all_type", _BARRACKS[0])
            yield _call("Train_Marine_quick")
        else:
            yield _call("no_op")


def marine_script(trial: Trial) -> Row:
    games, scores = Games("BuildMarines", screen_size=(SIDE, SIDE), constants=trial.constants), []
    for seed in range(trial.count(MARINE_EPISODES)):
        games.reset([0], [seed])
        script = _marine_script(games)
        while games.state["outcome"][0] == state.PLAYING:
            games.call(np.array([next(script)], CALL))
            games.advance(STEP_MUL)
        scores.append(int(games.state["score"][0]))
    return Row(
        f"A BuildMarines script that sets no rally point, {len(scores)} episodes",
        "145 to 170 (published: about 160)",
        f"{fmean(scores):.0f} ({min(scores)} to {max(scores)})",
        145 <= fmean(scores) <= 170,
    )
