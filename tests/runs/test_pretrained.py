import pytest

import sc2bot
from sc2bot.runs.loading import pretrained_path

# Well under the published means, for a few episodes, and far above chance.
FLOORS = {
    "MoveToBeacon": 23,
    "CollectMineralShards": 110,
    "FindAndDefeatZerglings": 35,
    "DefeatRoaches": 60,
    "DefeatZerglingsAndBanelings": 80,
    "CollectMineralsAndGas": 4100,
    "BuildMarines": 75,
}


def test_every_shipped_policy_is_small_and_is_tested_here():
    shipped = list(pretrained_path("any").parent.glob("*.npz"))
    assert {each.stem for each in shipped} == FLOORS.keys()
    assert all(each.stat().st_size < 10**6 for each in shipped)


@pytest.mark.parametrize("name", FLOORS)
def test_a_shipped_policy_plays_well(name):
    assert sc2bot.evaluate(env=name, pretrained=True, episodes=10).mean > FLOORS[name]
