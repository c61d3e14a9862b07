import re
from pathlib import Path

import pytest

import sc2bot
from sc2bot.interface import MINIGAMES
from sc2bot.runs.loading import from_package, from_run, pretrained_path

ROOT = Path(__file__).parents[2]
# A fight's episodes differ far more than the others', so it gets more of them and a wider margin.
FIGHTS = ("DefeatRoaches", "DefeatZerglingsAndBanelings")


@pytest.mark.parametrize("per_map", [False, True])
def test_each_minigame_has_a_small_policy(per_map):
    shipped = list(pretrained_path("any", per_map).parent.glob("*.npz"))
    assert {each.stem for each in shipped} == set(MINIGAMES)
    assert all(each.stat().st_size < 10**6 for each in shipped)


def assert_plays_as_published(page, name, **policy):
    seed_0 = float(re.search(rf"^\| {name} \| ([\d.]+)", (ROOT / page).read_text("utf-8"), re.MULTILINE)[1])
    episodes, margin = (100, 0.15) if name in FIGHTS else (16, 0.07)
    assert sc2bot.evaluate(episodes=episodes, **policy).mean == pytest.approx(seed_0, rel=margin)


@pytest.mark.parametrize("name", MINIGAMES)
def test_a_shipped_policy_plays_near_its_published_score(name):
    assert_plays_as_published("docs/results.md", name, env=name, pretrained=True)


@pytest.mark.parametrize("name", MINIGAMES)
def test_a_per_map_config_starts_from_its_own_policy(name, tmp_path):
    short = {"number_steps": 1, "num_envs": 1, "eval_episodes": 0, "mem_size": 1000, "xla": False}
    # A setting of the max rule brings the per-map config.
    sc2bot.train(name, save_dir=tmp_path, init_from="pretrained", double_q=False, **short)
    started = from_run(tmp_path)
    assert (
        started.checkpoint.policy.keys()
        == from_package(started.config.env, per_map=True).checkpoint.policy.keys()
    )
    assert_plays_as_published("configs/pretrained/README.md", name, save_dir=tmp_path)
