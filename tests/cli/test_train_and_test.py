import json
import os
import signal
import subprocess
import sys
import time

import pytest

from sc2bot.cli.main import COMMANDS, main
from sc2bot.engine import RULES_VERSION
from sc2bot.runs.checkpoints import Checkpoints
from sc2bot.runs.metrics import read_metrics


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_train_then_test_in_the_default_folder(tmp_path, capsys):
    (tmp_path / "flags").write_text("# mine\n--map=cartpole-v1\n--number_steps=1e2\n--noxla\n")
    assert main(["train", "--flagfile=flags", "--eval_episodes", "1", "--num_envs=16"]) == 0
    assert "step 112/100" in capsys.readouterr().err
    assert main(["train", "--test", "--env=CartPole-v1", "--episodes=3", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert list(result) == [
        "env",
        "backend",
        "game",
        "episodes",
        "epsilon",
        "mean",
        "std",
        "min",
        "max",
        "scores",
        "rules_version",
        "randomize",
        "save_dir",
    ]
    assert result["mean"] == pytest.approx(sum(result["scores"]) / 3)
    assert [each.name for each in (tmp_path / "model").iterdir()] == ["CartPole-v1-dqn"]


def test_a_score_stands_beside_the_baselines_and_names_its_game(capsys):
    assert main(["test", "--env=MoveToBeacon", "--agent=random", "--episodes=4"]) == 0
    heading, own, beside = capsys.readouterr().out.splitlines()
    assert (
        heading
        == f"MoveToBeacon (backend builtin, sc2bot's engine, rules version {RULES_VERSION}), 4 episodes"
    )
    assert all(word in own for word in ("random", "mean", "deviation", "minimum", "maximum"))
    assert beside.startswith("scripted agent: mean 2")


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        ("trian", "Did you mean train?"),
        ("train", "Name a task with --env"),
        ("train MoveToBeacon", "such as --env=MoveToBeacon"),
        ("train --env=MoveToBacon", "Did you mean MoveToBeacon?"),
        ("train --env=MoveToBeacon --gama=1", "Did you mean --gamma?"),
        ("train --env=MoveToBeacon --gamma=high", "--gamma: gamma should be a valid number"),
        ("train --env=MoveToBeacon --backend=sc3", "Did you mean sc2?"),
        ("train --env=MoveToBeacon --backend=sc2", "SC2PATH"),
        ("train --env=MoveToBeacon --config=clasic", "Did you mean classic?"),
        ("train --env=MoveToBeacon --flagfile=none", "Cannot read the --flagfile"),
        ("train --env=MoveToBeacon --agent=random", "does not learn"),
        ("train --env=Pendulum-v1", "needs discrete actions"),
        ("train --env=MoveToBeacon --map=DefeatRoaches", "Give only one"),
        ("train --env=MoveToBeacon --config=~no-such-user/mine.yaml", "There is no config file"),
        ("train --env=MoveToBeacon --config=classic --test", "There is no run"),
        ("maps ~no-such-user/mine.yaml", "No such file"),
        ("test --save_dir=~no-such-user/run", "There is no run"),
        ("test --agent=random", "Name the task for the random agent with --env"),
        (
            "test --env=MoveToBeacon --agent=scripted --test_epsilon=0.9",
            "--test_epsilon would have no effect",
        ),
        ("test --env=MoveToBeacon --agent=scripted --checkpoint=banana", "--checkpoint would have no effect"),
        ("test --env=MoveToBeacon --agent=random --save_dir=run", "--save_dir would have no effect"),
        ("test --env=MoveToBeacon --agent=random --pretrained", "--pretrained would have no effect"),
        ("test --env=MoveToBeacon --pretrained --checkpoint=123", "--checkpoint would have no effect"),
        ("test --env=MoveToBeacon --pretrained --time_cost=1", "--time_cost would have no effect"),
        ("train --env=MoveToBeacon --test=false --episodes=1", "--episodes needs --test"),
        ("test --env=MoveToBeacon", "no checkpoint"),
        ("test --env=MoveToBeacon --agent=random --episodes=0", "--episodes"),
        ("test --env=CartPole-v1 --agent=scripted", "none for CartPole-v1"),
        ("test --env=CartPole-v1 --pretrained", "No trained policy is shipped"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_no_run(argv, message, capsys, tmp_path, monkeypatch):
    monkeypatch.setenv("SC2PATH", str(tmp_path / "no game"))
    assert main(argv.split()) == 2
    out, err = capsys.readouterr()
    assert message in err
    assert (out, err.count("sc2bot: ")) == ("", 1)
    assert not list(tmp_path.iterdir())


def test_a_reader_that_leaves_early_causes_no_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "sc2bot", "test", "--env=CartPole-v1", "--agent=random", "--episodes=1"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


def test_help_loads_neither_tensorflow_nor_numba():
    program = f"""
import contextlib, sys
from sc2bot.cli.main import main
for command in {list(COMMANDS)}:
    with contextlib.suppress(SystemExit):
        main([command, "--help"])
sys.exit(", ".join({{"tensorflow", "numba"}} & set(sys.modules)) or 0)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("Usage: sc2bot") == len(COMMANDS)


@pytest.mark.parametrize(("stop", "agent"), [(signal.SIGINT, "dqn"), (signal.SIGTERM, "Tiny")])
def test_a_signal_saves_first_and_tensorflow_says_nothing(tmp_path, stop, agent, request):
    if agent == "Tiny":
        request.getfixturevalue("tiny_agent")
    flags = "--env=CartPole-v1 --save_dir=run --number_steps=1e9 --save_steps=1e9 --log_steps=1200 --noxla"
    with subprocess.Popen(
        [sys.executable, "-m", "sc2bot", "train", f"--agent={agent}", *flags.split()],
        stderr=subprocess.PIPE,
        text=True,
    ) as trainer:
        try:
            deadline = time.monotonic() + 300
            while (
                not read_metrics(tmp_path / "run") and trainer.poll() is None and time.monotonic() < deadline
            ):
                time.sleep(0.1)
            trainer.send_signal(stop)
            lines = trainer.communicate(timeout=120)[1].splitlines()
        finally:
            trainer.kill()
    assert trainer.returncode == 128 + stop
    assert Checkpoints(tmp_path / "run/checkpoints").steps() == [read_metrics(tmp_path / "run")[-1]["step"]]
    assert {line.split()[0] for line in lines} - {"Device:"} == {"Training", "step", "Saved", "Test"}
