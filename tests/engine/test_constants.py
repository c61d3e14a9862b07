import numpy as np

from sc2bot.backends.base import GameSpec
from sc2bot.backends.builtin import BuiltinBackend
from sc2bot.datafiles import shipped
from sc2bot.engine.constants import best_values, ranges
from sc2bot.engine.games import Games
from sc2bot.interface import View


def test_each_guessed_or_fitted_constant_has_a_range_that_holds_its_value():
    lines = (shipped("maps") / "common" / "constants.yaml").read_text(encoding="utf-8").splitlines()
    uncertain = {line.partition(":")[0] for line in lines if "# [guess]" in line or "# [fitted]" in line}
    assert uncertain == set(ranges())
    assert all(low <= best_values({})[name] <= high for name, (low, high) in ranges().items())


def test_randomized_games_fill_each_range_and_leave_the_data_alone():
    games = Games("DefeatRoaches", 200, randomize=True, constants={"sidestep": 3})
    games.reset(range(200), range(200))
    for name, best in best_values({"sidestep": 3}).items():
        low, high = ranges()[name] if name in ranges() and name != "sidestep" else (best, best)
        drawn = games.state[name]
        assert (
            low <= drawn.min() <= low + (high - low) / 10 and high - (high - low) / 10 <= drawn.max() <= high
        )


def test_the_draw_follows_a_games_seed_and_is_new_for_each_episode():
    def draws(count, game, randomize=True):
        backend = BuiltinBackend(GameSpec("DefeatRoaches", View((24, 24), ()), count, randomize=randomize))
        found = []
        for seeds in (np.array([7]), None):
            backend.reset(np.array([game]), seeds)
            found.append(backend._games.state["crowd_drag"][game])
        return found

    first, second = draws(1, 0)
    assert first != second and draws(3, 2) == [first, second]
    assert draws(1, 0, randomize=False) == [best_values({})["crowd_drag"]] * 2
