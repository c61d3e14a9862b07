import os
from functools import cache
from pathlib import Path

import pytest

from sc2bot.sc2replay.reader import read_replay


@pytest.fixture(scope="session")
def sample_path():
    """Finds a replay of the real game by a part of its name. docs/fidelity.md says where they are from."""

    def find(part):
        folder = os.environ.get("SC2BOT_TEST_REPLAYS")
        found = sorted(Path(folder).glob(f"*{part}*.SC2Replay")) if folder else []
        if not found:
            pytest.skip(f"SC2BOT_TEST_REPLAYS names no folder with the real replay *{part}*.SC2Replay")
        return found[0]

    return find


@pytest.fixture(scope="session")
def sample(sample_path):
    return cache(lambda part: read_replay(sample_path(part)))


@pytest.fixture
def read(tmp_path):
    return lambda script, **options: read_replay(script.save(tmp_path / "game.SC2Replay", **options))
