import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from sc2bot.cli.main import main
from tests.sc2replay.synthetic import Script, focus_fire, start_roaches


@pytest.fixture
def fight(tmp_path):
    script = Script("DefeatRoaches")
    marines, roaches = start_roaches(script)
    script.command(8, (45, 0), (40, 28))
    script.command(16, (3000, 0))
    script.died(100, roaches[0], killer=1)
    script.died(120, marines[0], killer=2)
    script.loops = 160
    return str(script.save(tmp_path / "a [bold]fight.SC2Replay"))


def test_json_is_one_object_and_the_same_each_time(fight, capsys):
    assert main(["verify", fight, fight, "--json"]) == 0
    first, second = json.loads(capsys.readouterr().out)["files"]
    assert first == second
    assert (first["file"], first["map"], first["episodes"], first["real_mean"]) == (
        fight,
        "DefeatRoaches",
        1,
        9,
    )
    # Ten seconds of a fight with no focus: a Marine or two die, and seldom a Roach.
    assert -3 < first["engine_mean"] < 0
    assert (first["commands"], first["commands_unsupported"], first["engine_mean_loops"]) == (2, 1, 160)


def test_a_fight_with_a_rule_leads_with_the_closed_loop_and_says_what_it_was_told(tmp_path, capsys):
    script = Script("DefeatRoaches")
    focus_fire(script)
    path = str(script.save(tmp_path / "focus.SC2Replay"))
    assert main(["verify", path, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["files"][0]["closed_loop"] == {
        "waves": 1,
        "real_won": 1,
        "real_lost": 2,
        "real_first_loss": 317,
        "real_last_kill": 319,
        # Near what the real game's 99 such waves gave.
        "engine_won": pytest.approx(1, abs=0.03),
        "engine_lost": pytest.approx(5.03, abs=0.5),
        "engine_first_loss": pytest.approx(119, abs=10),
        "engine_last_kill": pytest.approx(345, abs=20),
    }
    assert main(["verify", path]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert "by the player's own rule" in lines[2]
    assert any(line.startswith("  Taken from the replay") for line in lines)


def test_a_bad_file_does_not_cost_the_others_their_report(fight, tmp_path, capsys):
    bad = tmp_path / "cut.SC2Replay"
    bad.write_bytes(Path(fight).read_bytes()[:-40])
    assert main(["verify", str(bad), fight]) == 2
    out, err = capsys.readouterr()
    assert err.startswith(f"sc2bot: {bad} is a damaged replay")
    assert out.startswith(f"{fight}\nDefeatRoaches, game 4.10")
    assert "Mean score, engine" in out


def test_no_file(capsys):
    assert main(["verify", "--json"]) == 2
    assert capsys.readouterr() == ("", "sc2bot: Name one or more replays: sc2bot verify FILE.SC2Replay...\n")


def test_a_bad_file_is_refused_without_loading_the_engine(tmp_path):
    program = (
        "import sys; from sc2bot.cli.main import main; "
        "print(main(['verify', sys.argv[1]]), {'numba', 'tensorflow'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", program, tmp_path / "none"], capture_output=True, text=True)
    assert done.stdout == "2 set()\n"


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("MoveToBeacon_2018*", {"real_mean": None, "engine_mean": None, "last_cell_same": 1}),
        (
            # Random play's mean score hardly responds to the engine, but the times of its deaths do.
            # A range drawn from 20 runs holds about 80% of a perfect engine's deaths.
            "DefeatRoaches_2017*",
            {
                "real_mean": pytest.approx(2.29, abs=0.01),
                "deaths_in_range": pytest.approx(0.8, abs=0.1),
                "engine_mean_loops": pytest.approx(634, rel=0.05),
            },
        ),
        (
            "CollectMineralsAndGas_2019-05-20-19-10*",
            {"real_mean": 2385, "engine_minerals_without_retries": pytest.approx(2385, rel=0.02)},
        ),
        ("BuildMarines_2018*", {"real_mean": 11, "engine_mean": 11}),
    ],
)
def test_real_replays(pattern, expected, capsys):
    folder = os.environ.get("SC2BOT_TEST_REPLAYS")
    path = next(Path(folder).glob(pattern), None) if folder else None
    if path is None:
        pytest.skip(f"SC2BOT_TEST_REPLAYS names no folder with the real replay {pattern}")
    assert main(["verify", "--json", str(path)]) == 0
    (report,) = json.loads(capsys.readouterr().out)["files"]
    assert report["map"] == pattern.partition("_")[0]
    assert {key: report[key] for key in expected} == expected
