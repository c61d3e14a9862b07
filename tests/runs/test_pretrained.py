import re
from pathlib import Path

import pytest

import sc2bot
from sc2bot.interface import MINIGAMES
from sc2bot.runs.loading import from_package, from_run, pretrained_path

RESULTS = (Path(__file__).parents[2] / "docs/results.md").read_text("utf-8")
# A fight's episodes differ far more than the others', so it gets more of them and a wider margin.
FIGHTS = ("DefeatRoaches", "DefeatZerglingsAndBanelings")


@pytest.mark.parametrize("per_map", [False, True])
def test_each_minigame_has_a_small_policy(per_map):
    shipped = list(pretrained_path("any", per_map).parent.glob("*.npz"))
    assert {each.stem for each in shipped} == set(MINIGAMES)
    assert all(each.stat().st_size < 10**6 for each in shipped)


@pytest.mark.parametrize("name", MINIGAMES)
def test_a_shipped_policy_plays_near_its_published_score(name):
    seed_0 = float(re.search(rf"^\| {name} \| ([\d.]+)", RESULTS, re.MULTILINE)[1])
    episodes, margin = (100, 0.15) if name in FIGHTS else (16, 0.07)
    tested = sc2bot.evaluate(env=name, pretrained=True, episodes=episodes)
    assert tested.mean == pytest.approx(seed_0, rel=margin)


def test_a_per_map_config_starts_from_its_own_policy(tmp_path):
    short = {"number_steps": 1, "num_envs": 1, "eval_episodes": 0, "mem_size": 1000, "xla": False}
    sc2bot.train("MoveToBeacon", save_dir=tmp_path, init_from="pretrained", double_q=False, **short)
    started = from_run(tmp_path)
    assert (
        started.checkpoint.policy.keys()
        == from_package(started.config.env, per_map=True).checkpoint.policy.keys()
    )
    assert sc2bot.evaluate(tmp_path, episodes=4).mean > 23
