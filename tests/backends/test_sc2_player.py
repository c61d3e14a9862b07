import os
import re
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


def test_a_build_that_pysc2s_table_lacks_is_started_with_the_replays_data_version(
    stand_in, real_replay, capfd
):
    retail = next(
        Path(os.environ["SC2BOT_TEST_REPLAYS"]).glob("FindAndDefeatZerglings_2026-02-10*")
    )  # 5.0.15
    executable = shutil.copytree(stand_in / "Versions/Base75689", stand_in / "Versions/Base95841") / "SC2_x64"
    executable.write_text(executable.read_text().replace("exec ", 'echo "$0 $*" >&2\nexec ', 1))
    assert play_replay(retail) == 2
    errors = capfd.readouterr().err
    assert re.search("Base95841/SC2_x64 .*-dataVersion 536442325AEC578B31B2482F733396D5", errors)
    assert "does not support playing replays" in errors


def test_a_missing_build_is_named(stand_in, real_replay):
    shutil.rmtree(stand_in / "Versions")
    with pytest.raises(UserError, match=r"only in the version that recorded it, \d.*expected .*/Base\d+/"):
        play_replay(real_replay)


def test_another_file_is_refused(stand_in, tmp_path):
    (tmp_path / "notes.SC2Replay").write_text("hello")
    with pytest.raises(UserError, match="not a StarCraft II replay"):
        play_replay(tmp_path / "notes.SC2Replay")
