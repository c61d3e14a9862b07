"""Reading a player's rule off the commands, and playing it."""

import numpy as np
import pytest

from sc2bot.fidelity.agreement import compare
from sc2bot.fidelity.closed_loop import FocusFire, play_rule, read_rule
from sc2bot.fidelity.fights import waves_of
from sc2bot.fidelity.reenactment import Reenactment
from sc2bot.interface import ENEMY
from tests.sc2replay.synthetic import Script, focus_fire, start_roaches

MOVE, ATTACK = (42, 0), (45, 0)


def test_the_rule_is_the_order_of_targets_and_the_pace_of_commands(read):
    script = Script("DefeatRoaches")
    _, roaches = focus_fire(script)
    (episode,) = read(script).episodes
    assert read_rule(waves_of(episode)[0]) == FocusFire(8, 8, tuple(reversed(roaches)))


@pytest.mark.parametrize(
    "stray",
    [
        lambda script, marines, roaches: script.command(20, MOVE, (23, 21)),
        lambda script, marines, roaches: script.command(20, ATTACK, (40, 28)),
        lambda script, marines, roaches: script.command(20, ATTACK, (40, 28), roaches[0]),
        lambda script, marines, roaches: script.command(20, ATTACK, (40, 28), roaches[-1], queued=True),
        lambda script, marines, roaches: script.select(20, marines[:4]),
    ],
    ids=["a move", "the ground", "a second living target", "queued", "half the army"],
)
def test_other_play_shows_no_rule(read, stray):
    script = Script("DefeatRoaches")
    stray(script, *focus_fire(script))
    (episode,) = read(script).episodes
    assert read_rule(waves_of(episode)[0]) is None


def test_the_rule_waits_for_the_engines_deaths_and_not_the_replays(read):
    script = Script("DefeatRoaches")
    _, roaches = start_roaches(script)
    for number, roach in enumerate(roaches, 1):
        script.command(8 * number, ATTACK, (40, 28), roach)
        script.died(8 * number + 1, roach, killer=1)
    script.loops = 50
    (episode,), game = read(script).episodes, Reenactment("DefeatRoaches")
    kills = play_rule(game, episode, read_rule(waves_of(episode)[0]), 0)[ENEMY]
    # Nine Marines need over 40 loops for one Roach, so a spread fire would bunch the kills.
    assert len(kills) == 4 and min(np.diff(kills)) > 40


def test_a_file_without_a_rule_has_no_closed_loop(read):
    script = Script("DefeatRoaches")
    start_roaches(script)
    script.command(8, ATTACK, (40, 28))
    script.loops = 40
    assert "closed_loop" not in compare("DefeatRoaches", read(script).episodes).figures
