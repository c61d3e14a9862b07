import json
import re

import pytest

from sc2bot.cli import doctor
from sc2bot.cli.main import main


def test_a_full_report_with_one_map_missing(stand_in, capsys):
    missing = stand_in / "Maps/mini_games/MoveToBeacon.SC2Map"
    missing.unlink()
    assert main(["doctor", "--json"]) == 2
    report = json.loads(capsys.readouterr().out)
    checks = {check["name"]: check for check in report["checks"]}

    assert not report["ok"]
    assert [name for name in checks if checks[name]["status"] == "fault"] == ["MoveToBeacon"]
    assert f"expected {missing}. Unzip" in checks["MoveToBeacon"]["detail"]
    assert re.match(r"On [CG]PU .* the default agent made [1-9]\d* update", checks["Training"]["detail"])
    assert checks["TensorFlow"]["detail"].startswith("2.") and "native" in checks["pysc2"]["detail"]
    assert "not Blizzard's game" in checks["Game version"]["detail"]


def test_a_crashing_tensorflow_is_a_fault_and_no_game_is_not(tmp_path, monkeypatch, capsys):
    (tmp_path / "tensorflow.py").write_text("import os; os.kill(os.getpid(), 9)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("SC2PATH", raising=False)
    assert main(["doctor"]) == 2
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[:2] for line in lines[1:4]] == [
        ["fault", "TensorFlow"],
        ["ok", "pysc2"],
        ["note", "SC2PATH"],
    ]
    assert "crashed with status -9" in lines[1] and "pip install" in lines[1]
    assert str(tmp_path / "StarCraftII") in lines[3] and lines[-1] == "Faults: 1."


def test_a_tensorflow_that_loads_but_cannot_train_is_a_fault(tmp_path, monkeypatch):
    (tmp_path / "tensorflow.py").write_text("def get_logger(): raise RuntimeError('libdevice not found')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.delenv("TF_CPP_MIN_LOG_LEVEL", raising=False)
    check = doctor.check_training()
    assert check.status == "fault" and check.detail.endswith("RuntimeError: libdevice not found")


def test_an_old_game_is_a_note(quirky_game):
    *_, check = doctor.check_game("4.1.2")
    assert (
        check.status == "note"
        and "played MoveToBeacon" in check.detail
        and "ignores pysc2's Move" in check.detail
    )


@pytest.mark.parametrize(("folder", "faulty"), [("nowhere", 1), ("", 8)])
def test_a_wrong_sc2path_is_a_fault(tmp_path, monkeypatch, folder, faulty):
    monkeypatch.setenv("SC2PATH", str(tmp_path / folder))
    faults = [check for check in doctor.check_game(None) if check.status == "fault"]
    assert len(faults) == faulty and all(str(tmp_path / folder) in check.detail for check in faults)
