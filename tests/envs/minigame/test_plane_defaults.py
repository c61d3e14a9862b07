import pytest

from sc2bot.datafiles import shipped
from sc2bot.envs.catalog import task_config
from sc2bot.envs.opening import open_task
from sc2bot.settings.env import EnvSettings


@pytest.fixture
def defaults(tmp_path):
    def of(text):
        (tmp_path / "mine.yaml").write_text(text)
        return task_config(str(tmp_path / "mine.yaml")).data

    return of


def test_a_small_change_keeps_the_minigames_config(defaults):
    assert (
        defaults("based_on: DefeatRoaches\ngroups: {roaches: {count: 2}}")
        == task_config("DefeatRoaches").data
    )


def test_marines_that_start_unselected_can_be_selected(defaults):
    config = defaults("based_on: DefeatRoaches\ngroups: {marines: {selected: false}}")
    assert {"select_army", "Attack_screen"} <= set(config["functions"])
    assert config["screen_window"] == [1, 1, 23, 17]


def test_an_area_larger_than_the_screen_gets_a_minimap(defaults):
    config = defaults("based_on: MoveToBeacon\nplayable: {x: [5, 60], y: [5, 60]}")
    assert config["minimap_layers"] == ["own", "neutral", "camera"]
    assert "Move_minimap" in config["functions"] and "screen_window" not in config


def test_a_base_gets_counters_and_only_the_buildings_that_it_may_build():
    config = task_config(str(shipped("maps") / "BuildMarines.yaml")).data
    assert "minerals" in config["counters"]
    assert [name for name in config["functions"] if name.startswith("Build")] == [
        "Build_SupplyDepot_screen",
        "Build_Barracks_screen",
    ]


@pytest.mark.parametrize("name", ["Brute", "brute", "Health"])
def test_a_new_unit_gets_a_plane_whatever_its_name(defaults, tmp_path, name):
    config = defaults(
        f"based_on: DefeatRoaches\nunits: {{{name}: {{based_on: Roach, id: 1500}}}}\n"
        f"groups: {{brute: {{unit: {name}, owner: enemy, at: [[33.5, 22.5]]}}}}"
    )
    screen = open_task(str(tmp_path / "mine.yaml"), EnvSettings(**config), 1).reset(0)["screen"]
    assert screen[0, 13, 11, -1] == 255 and screen[0, :, :, -1].sum() <= 5 * 255
