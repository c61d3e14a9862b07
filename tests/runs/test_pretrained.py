from sc2bot.envs.catalog import find_env
from sc2bot.interface import MINIGAMES
from sc2bot.runs.loading import from_package, pretrained_path


def test_each_minigame_has_a_small_policy_of_its_own():
    shipped = list(pretrained_path("any").parent.rglob("*.npz"))
    assert sorted(each.stem for each in shipped) == sorted(MINIGAMES)
    assert all(each.stat().st_size < 10**6 for each in shipped)
    for name in MINIGAMES:
        checkpoint = from_package(find_env(name)).checkpoint
        assert checkpoint.header.settings["env"] == name and not checkpoint.training
