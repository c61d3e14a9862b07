"""Commands train and test the run that the user means, and lose no checkpoint."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

import sc2bot
from sc2bot.cli.main import main
from sc2bot.engine import RULES_VERSION
from sc2bot.runs.checkpoints import Checkpoints
from sc2bot.runs.loading import from_run

pytestmark = pytest.mark.usefixtures("tiny_agent")

TINY = "--agent=Tiny --num_envs=2 --number_steps=8 --eval_episodes=1 --game_steps_per_episode=16"
BEACON = "based_on: MoveToBeacon\nscore: {reached: {Beacon: %d}}\n"
ENEMY = "groups: {roach: {unit: Roach, owner: enemy, count: 1}}\n"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def train(flags):
    return main(f"train {TINY} {flags}".split())


def write(path, text):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(text)


def stored():
    return {path: path.read_bytes() for path in Path("model").rglob("*") if path.is_file()}


def played_folder(capsys):
    return json.loads(capsys.readouterr().out)["save_dir"]


def test_a_best_checkpoint_from_after_the_point_of_resuming_is_retired(capsys):
    assert train("--env=MoveToBeacon --save_dir=run --save_steps=4") == 0
    checkpoints = Checkpoints(Path("run/checkpoints"))
    best = checkpoints.best()
    best.header.eval_score = 1000
    checkpoints.save_best(best)
    Path("run/checkpoints/000000000008.npz").unlink()  # as a kill after the evaluation leaves it
    assert train("--env=MoveToBeacon --save_dir=run --gain=0") == 0
    assert "1000" not in capsys.readouterr().err
    assert from_run("run").checkpoint.policy["weight"] == 4
    assert from_run("run", "best.1").checkpoint.policy["weight"] == 8


def test_a_rerun_takes_no_setting_from_an_attempt_that_never_saved():
    assert train("--env=MoveToBeacon --save_dir=run --time_cost=0.5") == 0
    for name in ("000000000008.npz", "best.npz"):
        Path("run/checkpoints", name).unlink()
    assert train("--env=MoveToBeacon --save_dir=run") == 0
    assert from_run("run").config.env_settings.time_cost == 0


def test_test_on_a_training_line_never_plays_another_seed_s_run(capsys):
    assert train("--env=MoveToBeacon") == 0
    assert main(["train", "--env=MoveToBeacon", "--agent=Tiny", "--seed=3", "--test"]) == 2
    assert "no run in model/MoveToBeacon-Tiny-seed3" in capsys.readouterr().err


def test_every_earlier_best_is_kept_and_plays_with_its_own_settings(capsys):
    for steps, length in ((8, 16), (12, 24), (16, 32)):
        assert (
            train(
                f"--env=MoveToBeacon --save_dir=run --number_steps={steps} --game_steps_per_episode={length}"
            )
            == 0
        )
    shutil.copy(
        "run/checkpoints/best.1.npz", "run/checkpoints/best.previous.npz"
    )  # as older releases named it
    for name, length in {"best.1": 16, "best.previous": 16, "best.2": 24, "best": 32}.items():
        assert from_run("run", name).config.env_settings.game_steps_per_episode == length
    assert main(["test", "--save_dir=run", "--checkpoint=best.2", "--episodes=1"]) == 0
    assert "at step 12" in capsys.readouterr().out


@pytest.mark.parametrize("flags", ["", "--number_steps=12", "--test", "--save_dir=model/arena-Tiny"])
def test_another_map_of_the_same_name_does_not_take_over_a_run(flags, capsys):
    write("a/arena.yaml", BEACON % 1)
    write("b/arena.yaml", BEACON % 2)
    assert train("--env=a/arena.yaml") == 0
    before = stored()
    assert train(f"--env=b/arena.yaml {flags}") == 2
    assert "a/arena.yaml, not " in capsys.readouterr().err
    assert main(["test", "--env=b/arena.yaml", "--agent=Tiny"]) == 2
    assert stored() == before


def test_an_edited_or_a_moved_map_is_the_same_task():
    write("a/arena.yaml", BEACON % 1)
    assert train("--env=a/arena.yaml") == 0
    assert train("--save_dir=model/arena-Tiny --number_steps=10") == 0
    write("a/arena.yaml", BEACON % 2)
    assert train("--env=a/arena.yaml --number_steps=12") == 0
    Path("a").rename("b")
    assert train("--env=b/arena.yaml --number_steps=16") == 0
    assert from_run("model/arena-Tiny", "last").checkpoint.policy["weight"] == 16


def test_a_run_keeps_the_files_that_its_map_is_based_on():
    write("a/base.yaml", BEACON % 1)
    write("arena.yaml", "based_on: a/base.yaml")
    assert train("--env=arena.yaml --save_dir=run") == 0
    shutil.rmtree("a")
    assert train("--save_dir=run --number_steps=12") == 0
    assert sc2bot.evaluate("run", episodes=1).env == "arena"


@pytest.mark.parametrize(("first", "second"), [("a", "b"), ("a", "empty"), ("a", None), (None, "a")])
def test_another_config_does_not_take_over_a_default_folder(first, second, capsys):
    for name, text in {"a": "gain: 2", "b": "gain: 3", "empty": ""}.items():
        write(f"{name}.yaml", text)
    first, second = (
        f"--env=CartPole-v1 --config={x}.yaml" if x else "--env=CartPole-v1" for x in (first, second)
    )
    assert train(first) == 0
    before = stored()
    assert train(f"{second} --number_steps=12") == 2
    assert "differs in gain" in capsys.readouterr().err
    assert stored() == before
    assert train(f"{first} --number_steps=12") == 0
    assert train(f"{second} --number_steps=16 --save_dir=model/CartPole-v1-Tiny") == 0


@pytest.mark.parametrize("edited", ["arena.yaml", "model/arena-Tiny/map/arena.yaml"])
def test_a_map_that_gained_enemies_is_not_played_blind(edited, capsys):
    write("arena.yaml", BEACON % 1)
    assert train("--env=arena.yaml") == 0
    write(edited, BEACON % 1 + ENEMY)
    assert train(f"--env={edited} --number_steps=12") == 2
    said = capsys.readouterr().err
    assert "enemy" in said and "--init_from=model/arena-Tiny" in said


def test_a_test_plays_the_run_of_its_seed_and_names_the_folder(capsys):
    assert train("--env=CartPole-v1") == train("--env=CartPole-v1 --seed=1") == 0
    test = ["test", "--env=CartPole-v1", "--agent=Tiny", "--episodes=1"]
    for seed, folder in {0: "Tiny", 1: "Tiny-seed1", 2: "Tiny"}.items():
        assert main([*test, f"--seed={seed}", "--json"]) == 0
        assert played_folder(capsys) == f"model/CartPole-v1-{folder}"
    assert main([*test, "--seed=1"]) == 0
    assert "the run in model/CartPole-v1-Tiny-seed1" in capsys.readouterr().out


def test_adding_test_to_a_training_line_tests_that_run(capsys):
    write("mine.yaml", "env: MoveToBeacon\nseed: 3")
    line = "--config=mine.yaml --gain=2 --time_cost=0.1 --max_minutes=5"
    assert train(line) == 0
    before = stored()
    assert train(f"{line} --test --episodes=2 --json") == 0
    assert played_folder(capsys) == "model/MoveToBeacon-Tiny-seed3"
    assert train(f"{line} --test --gain=5") == 2
    assert "was trained with gain 2" in capsys.readouterr().err
    assert stored() == before


def test_escape_codes_in_names_reach_neither_the_terminal_nor_a_plot(capsys):
    write("keys.yaml", 'based_on: MoveToBeacon\n"\\e[2J": 1')
    write("\x1b[2J.yaml", BEACON % 1 + 'description: "\\e[2J"')
    assert main(["maps", "keys.yaml"]) == 2
    assert main(["maps", "\x1b[2J.yaml"]) == 0
    for folder in ("\x1b[31ma", "\x9b31mb"):
        assert train(f"--env=\x1b[2J.yaml --save_dir={folder}") == 0
        assert main(["test", f"--save_dir={folder}", "--episodes=1"]) == 0
    assert main(["plot", "\x1b[31ma"]) == 0
    sc2bot.plot("\x1b[31ma", "\x9b31mb", out="curves.svg")
    assert "31ma" in "".join(ElementTree.parse("curves.svg").getroot().itertext())
    said = "".join(capsys.readouterr())
    assert "\\x1b[2J" in said and not {"\x1b", "\x9b"} & set(said)


def test_a_run_and_its_report_record_the_version_of_the_rules(tmp_path, capsys):
    flags = "--env=MoveToBeacon --agent=Tiny --save_dir=run --number_steps=1 --eval_episodes=0"
    assert main(["train", *flags.split()]) == 0
    assert json.loads((tmp_path / "run/run.json").read_text())["stages"][0]["rules_version"] == RULES_VERSION
    assert main(["test", "--env=MoveToBeacon", "--agent=random", "--episodes=1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["rules_version"] == RULES_VERSION
