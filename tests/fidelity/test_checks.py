"""Quick forms of the checks in docs/fidelity.md, held to the same targets.

They make a fifth of the runs, and take both halves of the episodes to make up for it.
"""

import importlib
import os
from pathlib import Path

import pytest

from sc2bot.errors import UserError

ROOT = Path(__file__).parents[2]


@pytest.fixture
def check(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts" / "benchmarks")
    fidelity, folder = importlib.import_module("fidelity"), os.environ.get("SC2BOT_TEST_REPLAYS")

    def run(name, **constants):
        try:
            return fidelity.ROWS[name](fidelity.Trial(folder and Path(folder), "all", constants, quick=True))
        except UserError as error:
            if folder and Path(folder).is_dir():
                raise
            pytest.skip(f"SC2BOT_TEST_REPLAYS names no folder. {error}")

    return run


@pytest.mark.parametrize(
    "name",
    [
        "closed_loop",
        "shards",
        "banelings",
        "roach_script",
        "marine_script",
        "mining",
        "bank",
        "times",
        "roaches",
        "beacon",
    ],
)
def test_a_check_is_still_met(check, name):
    row = check(name)
    assert row.met, row


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("closed_loop", {"delay_max": 3}),  # shots half a loop further apart
        ("shards", {"pickup_period": 4}),
        ("bank", {"mineral_pause": 16}),
    ],
)
def test_a_small_fault_in_the_engine_misses_a_check(check, name, fault):
    assert check(name, **fault).met is False
