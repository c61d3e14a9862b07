"""The reader on replays made by the real game."""

from collections import Counter
from statistics import mean

import numpy as np
import pytest

from sc2bot.sc2replay.abilities import Ability
from sc2bot.sc2replay.scores import mined, real_score


@pytest.mark.parametrize(
    ("part", "map_name", "version", "whole", "score"),
    [
        ("CollectMineralShards", "CollectMineralShards", "3.19.1", 88, 141.1),
        ("DefeatRoaches_2017", "DefeatRoaches", "3.17.0", 31, 2.3),
        ("DefeatRoaches_2026", "DefeatRoaches", "5.0.15", 1, 151),
        ("Banelings", "DefeatZerglingsAndBanelings", "5.0.15", 1, 369),
        ("FindAndDefeat", "FindAndDefeatZerglings", "5.0.15", 1, 24),
        ("Gas_2019-05-20-18-50", "CollectMineralsAndGas", "4.7.1", 1, 2235),
        ("BuildMarines", "BuildMarines", "3.16.1", 1, 11),
        ("MoveToBeacon", "MoveToBeacon", "4.4.1", 3, None),
    ],
)
def test_episodes_scores_and_commands(sample, part, map_name, version, whole, score):
    replay = sample(part)
    scores = [real_score(replay.map, episode) for episode in replay.episodes if episode.whole]
    assert (replay.map, replay.version.rpartition(".")[0], len(scores)) == (map_name, version, whole)
    assert (None if None in scores else round(mean(scores), 1)) == score
    # The game records no command for the dead, so a selection that has drifted shows here.
    for episode in replay.episodes:
        for command in episode.commands:
            assert command.ability is not None
            assert command.units
            assert all(episode.units[tag].alive_at(command.loop) for tag in command.units)


def test_a_random_agent_queues_half_of_each_command(sample):
    commands = [command for episode in sample("DefeatRoaches_2017").episodes for command in episode.commands]
    queued = Counter(command.ability for command in commands if command.queued)
    for ability, count in Counter(command.ability for command in commands).items():
        assert 0.4 < queued[ability] / count < 0.6
    assert set(queued) == {Ability(number) for number in (1, 4, 16, 17, 18, 23)}


def test_a_mask_of_more_than_eight_places(sample):
    # Only these three leave the selection as they die; the other six die without a change to it.
    episode = next(each for each in sample("DefeatRoaches_2017").episodes if each.first_loop == 7756)
    assert [tag >> 18 for tag in dict(episode.selections)[200]] == [30, 36, 38]


def test_minerals_mined_rise_steadily_whatever_is_bought(sample):
    episode = sample("BuildMarines").episodes[0]
    income = np.diff([mined(episode, totals)[0] for totals in episode.totals[1:]])
    assert 55 <= income.min() <= income.max() <= 100
