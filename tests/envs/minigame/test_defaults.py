"""The default task, worked out from a map."""

import shutil

import pytest

from sc2bot.datafiles import shipped
from sc2bot.engine.maps import load_map
from sc2bot.envs.minigame.defaults import default_settings
from sc2bot.interface import MINIGAMES
from sc2bot.runs.config import from_flags, resolve


def config(env, *documents, **flags):
    return resolve([*documents, from_flags({"env": env} | flags)])


@pytest.mark.parametrize("name", MINIGAMES)
def test_a_copy_under_another_name_gets_the_same_task(name, tmp_path):
    copy = shutil.copy(shipped("maps") / f"{name}.yaml", tmp_path / "mine.yaml")
    assert config(copy).env_settings == config(name).env_settings


@pytest.mark.parametrize("agent", ["dqn", "ppo", "a2c"])
def test_only_the_number_of_steps_and_the_discount_differ_by_map(agent):
    configs = [config(name, agent=agent) for name in MINIGAMES]
    assert len({each.agent_settings.model_copy(update={"gamma": 1}) for each in configs}) == 1
    assert len({each.run.model_copy(update={"number_steps": 1}) for each in configs}) == 1
    assert [each.env_settings for each in configs] == [config(name).env_settings for name in MINIGAMES]
    assert not configs[0].agent_settings.has_layer_lists


def test_functions_follow_from_what_is_on_the_map():
    functions = {name: set(default_settings(load_map(name))["functions"]) for name in MINIGAMES}
    assert functions["MoveToBeacon"] == {"no_op", "select_army", "Move_screen"}
    assert "Attack_screen" in functions["DefeatRoaches"] - functions["CollectMineralShards"]
    assert "move_camera" in functions["FindAndDefeatZerglings"] - functions["DefeatRoaches"]
    assert "Build_Refinery_screen" in functions["CollectMineralsAndGas"] - functions["BuildMarines"]
    assert {"Build_Barracks_screen", "Train_Marine_quick"} <= functions["BuildMarines"]


def test_walls_shields_and_timed_waves_are_seen_where_a_map_has_them():
    ramp, kite = (
        default_settings(load_map(str(shipped("maps") / "examples" / f"{name}.yaml")))
        for name in ("HoldTheRamp", "KiteZealots")
    )
    assert set(ramp["screen_layers"]) - set(kite["screen_layers"]) == {"pathable"}
    assert set(kite["screen_layers"]) - set(ramp["screen_layers"]) == {"shields"}
    assert (ramp["unit_list"], kite["unit_list"]) == (32, 2)


def test_one_more_shard_is_one_more_entry(tmp_path):
    (tmp_path / "more.yaml").write_text("based_on: CollectMineralShards\ngroups: {shards: {count: 21}}\n")
    base, more = config("CollectMineralShards"), config(tmp_path / "more.yaml")
    assert more.env_settings == base.env_settings.model_copy(update={"unit_list": 23})


@pytest.mark.parametrize(
    "flags", [{"learning_rule": "max"}, {"trunk": [{"kind": "conv", "filters": 2}]}, {"network": lambda _: 0}]
)
def test_any_rule_and_any_network_get_the_same_task(flags):
    assert config("DefeatRoaches", **flags).env_settings == config("DefeatRoaches").env_settings


def test_leaving_out_the_unit_list_changes_nothing_else():
    assert config("DefeatRoaches", unit_list=0).flat() == config("DefeatRoaches").flat() | {"unit_list": 0}
