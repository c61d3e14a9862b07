"""`sc2bot pysc2` with unmodified pysc2 programs."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from sc2bot.children import module_command
from sc2bot.cli.main import main
from sc2bot.recording.format import load_recording

SCRIPTED = ("MoveToBeacon", "CollectMineralShards", "DefeatRoaches")


@pytest.fixture(scope="module")
def data_home(tmp_path_factory):
    return tmp_path_factory.mktemp("data") / "Zoë's home"


@pytest.fixture
def sc2bot_pysc2(data_home, tmp_path):
    def run(*arguments, **variables):
        environment = {**os.environ, "XDG_DATA_HOME": str(data_home), "SDL_VIDEODRIVER": "dummy", **variables}
        command = [*module_command("sc2bot"), "pysc2", *arguments]
        return subprocess.run(
            command, capture_output=True, text=True, cwd=tmp_path, env=environment, timeout=600
        )

    return run


@pytest.mark.slow
def test_pysc2s_own_easy_scripted_test_passes(sc2bot_pysc2):
    result = sc2bot_pysc2("-m", "pysc2.tests.easy_scripted_test")
    assert result.returncode == 0, result.stderr[-3000:]
    assert re.search(r"Ran 6 tests.*\sOK\s", result.stderr, re.DOTALL)


@pytest.mark.parametrize("map_name", [*SCRIPTED, "CollectMineralsAndGas"])
def test_pysc2s_agent_program_plays_and_saves_a_replay(sc2bot_pysc2, data_home, map_name):
    # Its scripted agent where it has one. tests/server plays its random agent on every map.
    agent = [f"--agent=pysc2.agents.scripted_agent.{map_name}"] if map_name in SCRIPTED else []
    render = "--render" if map_name == "CollectMineralsAndGas" else "--norender"
    result = sc2bot_pysc2(
        "-m", "pysc2.bin.agent", f"--map={map_name}", "--max_agent_steps=40", render, *agent
    )
    assert result.returncode == 0 and "Traceback" not in result.stderr, result.stderr[-3000:]

    (saved,) = (data_home / "sc2bot" / "Replays").glob(f"*/{map_name}_*.SC2Replay")
    episodes = load_recording(saved).episodes
    assert episodes[0].about.origin.title == map_name and episodes[0].about.command_names


def test_pysc2_plays_a_map_file_by_its_path_and_hears_what_else_the_engine_plays(sc2bot_pysc2, tmp_path):
    (tmp_path / "base.yaml").write_text("based_on: DefeatRoaches")
    (tmp_path / "my map.yaml").write_text("based_on: base.yaml\ngroups: {roaches: {count: 6}}")
    (tmp_path / "program.py").write_text("""
from pysc2.env import sc2_env
from pysc2.maps import lib

class ByFilename(lib.Map):
    filename, players = "my map.yaml", 1

class Arena(lib.Map):
    directory, filename, players = "Mine", "Arena", 1

interface = sc2_env.AgentInterfaceFormat(use_raw_units=True, use_raw_actions=True)
players = [sc2_env.Agent(sc2_env.Race.terran)]
for name in ("ByFilename", "Arena", "mistyped.yaml"):
    try:
        with sc2_env.SC2Env(map_name=name, players=players, agent_interface_format=interface) as env:
            print(len(env.reset()[0].observation.raw_units))
    except Exception as error:
        print(error)
""")
    *_, units, refusal, missing = sc2bot_pysc2("program.py").stdout.splitlines()
    assert units == "15" and "sc2bot's engine does not support the map Mine/Arena" in refusal
    assert missing == f"There is no map file {tmp_path / 'mistyped.yaml'}."

    result = sc2bot_pysc2("-m", "pysc2.bin.agent", "--map=my map.yaml", "--max_agent_steps=5", "--norender")
    assert result.returncode == 0 and re.search(r"Wrote replay to: .*/my map_", result.stderr), result.stderr[
        -3000:
    ]


@pytest.fixture
def python_sc2(sc2bot_pysc2):
    """Plays tests/cli/python_sc2_bot.py on some maps, and returns what it has at the end of each."""
    folder = Path(sys.prefix) / "python-sc2"
    if not folder.is_dir():
        pytest.skip("burnysc2 is not installed: scripts/test does that")
    search_path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))

    def run(*maps):
        result = sc2bot_pysc2(
            str(Path(__file__).with_name("python_sc2_bot.py")), *maps, PYTHONPATH=search_path
        )
        output = result.stdout + result.stderr
        assert result.returncode == 0 and "Warning: " not in result.stderr, output[-3000:]
        return [json.loads(line) for line in result.stdout.splitlines() if line.startswith("{")]

    return run


def test_python_sc2_fights_trains_and_builds(python_sc2, tmp_path):
    (tmp_path / "Gas.yaml").write_text("based_on: CollectMineralsAndGas\nminerals: 400")
    fight, economy = python_sc2("DefeatRoaches", "Gas.yaml")
    assert fight["score"] > 0
    assert [economy[name] for name in ("SupplyDepot", "Refinery", "Barracks")] == [1, 1, 1]
    assert economy["Marine"] >= 2 and economy["SCV"] >= 12 and economy["gas"] > 0


def test_python_sc2_plays_the_example_maps(python_sc2):
    examples = Path(__file__).parents[2] / "maps/examples"
    names = ("BuildMarauders", "KiteZealots", "HoldTheRamp", "ShardMaze")
    marauders, *others = python_sc2(*(str(examples / f"{name}.yaml") for name in names))
    assert marauders["Armory"] == 1 and marauders["Marauder"] >= 1
    assert len(others) == 3 and others[0]["score"] > 0


def test_arguments_status_and_fixes_reach_the_program_and_its_children(sc2bot_pysc2, tmp_path):
    (tmp_path / "my agent.py").write_text(
        "import os, subprocess, sys\n"
        "print(sys.argv[1:], os.environ['SC2PATH'], os.environ['MINE'], flush=True)\n"
        "subprocess.run([sys.executable, '-c', 'import pysc2.lib.features'], check=True)\n"
        "sys.exit(7)\n"
    )
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text("import os; os.environ['MINE'] = 'ran'")
    arguments = ["--help", "--real_game", "a b; $HOME"]
    result = sc2bot_pysc2(
        "--real_game", "my agent.py", *arguments, SC2PATH="/my/game", PYTHONPATH=str(tmp_path / "site")
    )
    assert (result.returncode, result.stdout) == (7, f"{arguments} /my/game ran\n"), result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name a program"),
        (["-m"], "Name a program"),
        (["pysc2.bin.agent"], "no script pysc2.bin.agent. For a module, put -m"),
        (["-m", "pysc3.bin.agent"], "no module 'pysc3.bin.agent'"),
        (["--realgame", "x.py"], "Did you mean --real_game"),
    ],
)
def test_mistakes_get_one_message(arguments, message, capsys):
    assert main(["pysc2", *arguments]) == 2
    assert message in capsys.readouterr().err


def test_windows_is_told_what_to_use_instead(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr("platform.system", lambda: "Windows")
    assert main(["pysc2", sys.executable]) == 2
    assert "Use WSL" in capsys.readouterr().err
