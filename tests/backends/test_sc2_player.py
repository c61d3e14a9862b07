import os
import shutil
from pathlib import Path

import pytest

from sc2bot.backends.sc2_player import play_replay
from sc2bot.errors import UserError


@pytest.fixture
def real_replay():
    folder = os.environ.get("SC2BOT_TEST_REPLAYS")
    replays = sorted(Path(folder).rglob("*.SC2Replay")) if folder else []
    if not replays:
        pytest.skip("SC2BOT_TEST_REPLAYS does not name a folder of real replays")
    return replays[0]


def test_pysc2s_player_launches_the_installed_game_and_offers_it_the_replay(stand_in, real_replay, capfd):
    # Our server's refusal shows how far it got: only Blizzard's game can go further.
    assert play_replay(real_replay) == 2
    errors = capfd.readouterr().err
    assert "could not play the replay" in errors and "does not support playing replays" in errors
    assert "Traceback" not in errors


def test_a_missing_build_is_named(stand_in, real_replay):
    shutil.rmtree(stand_in / "Versions")
    with pytest.raises(UserError, match=r"only in the version that recorded it, \d.*expected .*/Base\d+/"):
        play_replay(real_replay)


def test_another_file_is_refused(stand_in, tmp_path):
    (tmp_path / "notes.SC2Replay").write_text("hello")
    with pytest.raises(UserError, match="not a StarCraft II replay"):
        play_replay(tmp_path / "notes.SC2Replay")
