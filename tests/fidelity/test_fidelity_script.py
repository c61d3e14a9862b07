import os
import runpy
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts" / "benchmarks" / "fidelity.py"


def run(*arguments):
    environment = {name: value for name, value in os.environ.items() if name != "SC2BOT_TEST_REPLAYS"}
    return subprocess.run(
        [sys.executable, SCRIPT, *arguments], capture_output=True, encoding="utf-8", env=environment
    )


def test_a_row_runs_alone_and_the_fights_are_kept_from_fitting():
    *_, beacon, fights = run("--rows=beacon,fights", "--half=fitting").stdout.splitlines()
    assert beacon.startswith("| pysc2's scripted MoveToBeacon")
    assert beacon.endswith("| yes |")
    assert fights.endswith("| not run | - |")


def test_the_page_is_written_only_from_the_held_out_half():
    done = run("--write", "--half=fitting")
    assert done.returncode == 2
    assert "on the held-out half" in done.stderr


def test_missing_replays_are_named():
    assert "needs BuildMarines*.SC2Replay" in run("--rows=bank").stderr


def test_a_target_met_only_by_a_changed_check_does_not_read_yes():
    row = runpy.run_path(str(SCRIPT.with_name("fidelity_trial.py")))["Row"]("", "", "", True, "")
    assert row.verdict == "yes"
    assert row._replace(proviso="with retries").verdict == "**no**; met only with retries"
    assert row._replace(met=False, proviso="with retries").verdict == "**no**"
