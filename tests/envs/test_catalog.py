import sys

import gymnasium
import pytest

from sc2bot.datafiles import shipped
from sc2bot.envs.catalog import EnvName, default_task, find_env
from sc2bot.envs.factory import open_task
from sc2bot.errors import UserError
from sc2bot.interface import MINIGAMES
from sc2bot.settings.env import EnvSettings

MAP_FILES = [*shipped("maps").glob("*.yaml"), *shipped("maps").glob("examples/*.yaml")]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("movetobeacon", EnvName("minigame", "MoveToBeacon", "MoveToBeacon")),
        ("sc2bot/BuildMarines-v0", EnvName("minigame", "BuildMarines", "BuildMarines")),
        ("cartpole", EnvName("gymnasium", "CartPole-v1", "CartPole-v1")),
        ("phys2d/Pendulum-v0", EnvName("gymnasium", "phys2d/Pendulum-v0", "phys2d_Pendulum-v0")),
        ("Melee/Flat32.SC2Map", EnvName("installed_map", "Melee/Flat32.SC2Map", "Flat32")),
    ],
)
def test_a_name_is_made_canonical(typed, expected):
    assert find_env(typed) == find_env(expected.name) == expected


def test_a_map_file_gets_an_absolute_path_and_a_safe_label(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "..my été: map.YAML"
    path.touch()
    assert find_env(path.name) == EnvName("map_file", str(path), "my_été_map")


def test_an_installed_map_is_found_by_its_bare_name_and_needs_the_game(tmp_path, monkeypatch):
    monkeypatch.setenv("SC2PATH", str(tmp_path))
    (tmp_path / "Maps/Melee").mkdir(parents=True)
    (tmp_path / "Maps/Melee/Flat32.SC2Map").touch()
    assert find_env("flat32") == find_env("Melee/Flat32.SC2Map")
    with pytest.raises(UserError, match="needs --backend=sc2"):
        open_task("flat32", EnvSettings(), 1)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("MoveToBacon", "Did you mean MoveToBeacon"),
        ("CartPole-v9", "Did you mean CartPole-v"),
        ("nowhere/mine.yaml", "no map file /.*nowhere/mine.yaml"),
        (".", "must end in .yaml"),
        ("", "Expected a minigame"),
        ("x" * 3000, "is not a minigame"),
    ],
    ids=lambda text: text[:20],
)
def test_an_unknown_name_gets_a_message(typed, message):
    with pytest.raises(UserError, match=message):
        find_env(typed)


def test_a_module_named_in_an_id_is_not_imported(tmp_path, monkeypatch):
    (tmp_path / "someones_module.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(UserError, match="names a module"):
        find_env("someones_module:CartPole-v1")
    assert "someones_module" not in sys.modules


@pytest.mark.parametrize("env", [*MINIGAMES, *MAP_FILES], ids=lambda env: getattr(env, "name", env))
def test_a_default_config_shows_the_agent_its_units_and_lets_it_act(env):
    task = open_task(find_env(env), EnvSettings(**default_task(find_env(env)).data), 2)
    task.reset(0)
    observation = task.step([0, 0]).observation
    assert {key: (each.shape[1:], each.dtype) for key, each in observation.items()} == task.spec.observations
    assert observation["screen"].any(axis=(1, 2, 3)).all()
    assert observation["available"][:, 1:].any(axis=1).all()


def test_a_unit_type_in_lower_case_is_told_to_begin_with_a_capital():
    with pytest.raises(UserError, match=r"no plane 'zergling'\. A unit type begins with a capital"):
        gymnasium.make("sc2bot/DefeatZerglingsAndBanelings-v0", screen_layers="own, zergling")
