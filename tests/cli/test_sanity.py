import re

import pytest

from sc2bot.cli import sanity
from sc2bot.cli.main import main


def test_an_agent_that_has_not_learned_fails(capsys):
    assert main(["sanity", "--agent=reinforce", "--number_steps=16"]) == 1
    printed = capsys.readouterr().out
    assert re.search(r"reinforce +16 +\d+\.\d +\d+  FAIL", printed)
    assert "0 of 1 passed" in printed


def test_the_status_is_zero_when_the_score_is_reached(capsys, monkeypatch):
    monkeypatch.setattr(sanity, "PASS_SCORE", 8)
    assert main(["sanity", "--agent=A2C", "--number_steps=16"]) == 0
    assert re.search(r"a2c .* pass\n\n1 of 1 passed", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("argument", "message"),
    [("--agent=pppo", "Did you mean ppo?"), ("--seed=-1", "--seed"), ("ppo", "only flags")],
)
def test_a_mistake_is_named_before_any_training(capsys, argument, message):
    assert main(["sanity", argument]) == 2
    printed = capsys.readouterr()
    assert message in printed.err
    assert not printed.out
