import re
from pathlib import Path

import pytest

import sc2bot
from sc2bot.interface import MINIGAMES

RESULTS = Path(__file__).parents[2] / "docs/results.md"
# A fight's episodes differ far more than the others', so it gets more of them and a wider margin.
FIGHTS = ("DefeatRoaches", "DefeatZerglingsAndBanelings")
SEARCH = "FindAndDefeatZerglings"  # a lost army makes a rare low score, which 8 episodes do not average out


@pytest.mark.parametrize("name", MINIGAMES)
def test_a_shipped_policy_plays_near_its_published_score(name):
    """That is the first figure of the map's last row, which is its long run if it has one."""
    published = float(re.findall(rf"^\| {name} \| ([\d.]+)", RESULTS.read_text("utf-8"), re.MULTILINE)[-1])
    episodes, margin = (64, 0.2) if name in FIGHTS else (64 if name == SEARCH else 8, 0.1)
    tested = sc2bot.evaluate(env=name, pretrained=True, episodes=episodes)
    assert tested.mean == pytest.approx(published, rel=margin)
