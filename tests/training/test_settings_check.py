import pytest

from sc2bot.interface import MINIGAMES
from sc2bot.training.plan import plan_run
from sc2bot.training.settings_check import check_settings


@pytest.fixture
def warnings_of(tmp_path, capsys):
    def check(**settings):
        check_settings(plan_run(tmp_path, **settings).config)
        return capsys.readouterr().err

    return check


def test_no_way_to_select_a_unit(warnings_of):
    assert "No unit can ever" in warnings_of(env="MoveToBeacon", functions="Move_screen")


def test_no_way_to_give_an_order(warnings_of):
    assert "lists none" in warnings_of(env="MoveToBeacon", config="classic", functions="no_op,select_army")


@pytest.mark.parametrize("name", MINIGAMES)
def test_the_shipped_settings_get_no_warning(warnings_of, name):
    assert warnings_of(env=name) == ""


def test_a_map_that_cannot_score(warnings_of, tmp_path):
    (tmp_path / "mine.yaml").write_text("based_on: DefeatRoaches\ngroups: {roaches: {unit: Zealot}}")
    assert "mine cannot score above 0" in warnings_of(env=str(tmp_path / "mine.yaml"))
