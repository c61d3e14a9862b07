import os
import shlex
import sys
from pathlib import Path

import pytest

# They start Ray or a browser, or train or play for a score. `scripts/test --all` runs them.
SLOW = (
    "agents/dqn/test_dqn_learning.py",
    "runs/test_pretrained_scores.py",
    "training/parallel/test_on_ray.py",
)
SLOW_FIXTURES = {"browser"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    slow_files = {Path(__file__).parent / name for name in SLOW}
    for item in items:
        if item.path in slow_files or SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="module")
def tiny_agent():
    """Makes `--agent=Tiny` known, also to child processes, and keeps TensorFlow from loading for it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SC2BOT_IMPORT", "tests.tiny_agent")
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)
        patch.setenv("TF_CPP_MIN_LOG_LEVEL", "2")
        yield


@pytest.fixture
def stand_in(monkeypatch, tmp_path):
    """Points the sc2 backend at our own server."""
    from sc2bot.server.installation import write_installation

    root = write_installation(tmp_path / "game")
    monkeypatch.setenv("SC2PATH", str(root))
    return root


@pytest.fixture
def quirky_game(stand_in):
    """Makes the stand-in's version 4.1.2 behave like Blizzard's."""
    command = shlex.join([sys.executable, str(Path(__file__).parent / "backends/quirky_game.py")])
    (stand_in / "Versions/Base60321/SC2_x64").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
