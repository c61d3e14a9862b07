import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from sc2bot.cli.main import main
from tests.sc2replay.synthetic import Script, start_roaches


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
    assert -9 < first["engine_mean"] < 40
    assert (first["commands"], first["commands_unsupported"], first["engine_mean_loops"]) == (2, 1, 160)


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
    ("pattern", "real_mean", "tolerance"),
    [
        ("MoveToBeacon_2018*", None, None),
        ("DefeatRoaches_2017*", pytest.approx(2.29, abs=0.01), 3.8),  # the real mean's 95% interval
        ("CollectMineralsAndGas_2019-05-20-19-10*", 2385, 119),
        ("BuildMarines_2018*", 11, 0),
    ],
)
def test_real_replays(pattern, real_mean, tolerance, capsys):
    folder = os.environ.get("SC2BOT_TEST_REPLAYS")
    path = next(Path(folder).glob(pattern), None) if folder else None
    if path is None:
        pytest.skip(f"SC2BOT_TEST_REPLAYS names no folder with the real replay {pattern}")
    assert main(["verify", "--json", str(path)]) == 0
    (report,) = json.loads(capsys.readouterr().out)["files"]
    assert (report["map"], report["real_mean"]) == (pattern.partition("_")[0], real_mean)
    assert report["engine_mean"] == pytest.approx(report["real_mean"], abs=tolerance)
