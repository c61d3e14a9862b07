"""Real Ray, each time in a network namespace of its own."""

import json
import os
import platform
import signal
from pathlib import Path

import psutil
import pytest

import sc2bot
from sc2bot.runs.checkpoints import Checkpoints
from sc2bot.runs.metrics import read_metrics
from sc2bot.training.parallel.experience import TRANSITIONS_PER_MESSAGE
from tests.training.default_learner import runs_the_default_learner

pool = pytest.importorskip("sc2bot.training.parallel.pool", reason="Ray is not installed.")

HERE = Path(__file__).parent
HEAD = "127.0.0.1:6379"


def train(namespace, run, *flags):
    return namespace.python("-m", "sc2bot", "train", f"--save_dir={run}", *flags)


def latest(run, key):
    rows = read_metrics(run)
    return rows[-1].get(key, 0) if rows else 0


def start_node(namespace, *command, **environment):
    node = namespace.python("-u", *command, **environment)
    namespace.wait_until(lambda: "Ray runtime started" in node.output(), node)
    return node


def start_head(namespace):
    # With this file Ray asks no metadata address, and its one report goes to a closed port.
    (namespace.scratch / "ray_bootstrap_config.yaml").write_text("{}")
    namespace.environment |= {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:1/",
        "RAY_enable_worker_prestart": "0",
        "RAY_health_check_period_ms": "500",
    }
    flags = [
        "--head",
        "--block",
        "--num-cpus=2",
        "--port=6379",
        "--include-dashboard=false",
        "--disable-usage-stats",
    ]
    return start_node(namespace, "-m", "ray.scripts.scripts", "start", *flags, HOME=str(namespace.scratch))


def family(process):
    parent = psutil.Process(process.pid)
    return {parent, *parent.children(recursive=True)}


def test_a_run_moves_to_a_cluster_outlives_a_node_and_its_learner_and_moves_back(namespace, tmp_path):
    run = tmp_path / "run"
    head = start_head(namespace)
    settings = {"training_start": 512, "learn_freq": 32, "num_envs": 8, "eval_episodes": 0, "quiet": True}
    settings |= {"trunk": [{"kind": "dense", "units": 16}], "xla": False}
    sc2bot.train("CartPole-v1", save_dir=run, number_steps=1024, log_steps=512, save_steps=1024, **settings)
    second = start_node(namespace, HERE / "second_node.py", HEAD)

    learner = train(namespace, run, "--actors=2", f"--ray_address={HEAD}", "--number_steps=1e9")
    namespace.wait_until(lambda: latest(run, "actors") == 2, learner, head, second)
    assert "Resuming from step 1,024" in learner.output()
    assert len(family(second) & set(namespace.processes("ray::Actor"))) == 1

    namespace.kill(family(second))
    # Ray may put the first replacement on the dead node, before it has missed its heartbeats.
    namespace.wait_until(lambda: latest(run, "actors_replaced") >= 1 and latest(run, "actors") == 2, learner)
    replaced_at = latest(run, "step")
    namespace.wait_until(lambda: latest(run, "step") > replaced_at + 4096, learner)
    assert len(family(head) & set(namespace.processes("ray::Actor"))) == 2
    assert "is replaced" in learner.output()

    learner.kill()
    namespace.wait_until(lambda: not namespace.processes("ray::Actor"), head, seconds=120)
    saved = Checkpoints(run / "checkpoints").steps()[-1]
    assert saved > replaced_at
    assert sc2bot.train(save_dir=run, number_steps=saved + 512, quiet=True).steps == saved + 512
    rows = read_metrics(run)
    assert [row["step"] for row in rows] == list(range(512, saved + 513, 512))
    assert [row["updates"] for row in rows] == [(row["step"] - 512) // 32 for row in rows]
    assert runs_the_default_learner(Checkpoints(run / "checkpoints").newest().header.settings)
    assert "actors" not in (run / "config.yaml").read_text()

    head.terminate()
    namespace.wait_until(lambda: not namespace.processes(), seconds=120)
    assert namespace.attempts_to_leave() == 0


def test_a_local_ray_stays_on_loopback_and_ctrl_c_saves_and_leaves_nothing(namespace, stand_in, tmp_path):
    run = tmp_path / "run"
    flags = ["--env=MoveToBeacon", "--backend=sc2", "--num_envs=1", "--log_steps=64", "--mem_size=1000"]
    learner = train(namespace, run, "--actors=1", "--training_start=1e9", "--noxla", *flags)
    namespace.wait_until(lambda: latest(run, "step"), learner)
    assert namespace.listening_addresses() == {"127.0.0.1"}
    [game], [actor] = namespace.processes("sc2bot.server"), namespace.processes("ray::Actor")
    assert actor in game.parents()

    os.killpg(learner.pid, signal.SIGINT)
    assert learner.wait(120) == 130, learner.output()
    assert namespace.processes() == []
    assert namespace.attempts_to_leave() == 0
    assert Checkpoints(run / "checkpoints").steps() == [latest(run, "step")]
    assert json.loads((run / "run.json").read_text())["stages"][0]["game"] == "engine"
    assert "Traceback" not in learner.output()


def test_queues_are_bounded_and_an_actor_that_keeps_failing_ends_the_run(namespace, tmp_path):
    program = namespace.python(HERE / "slow_reader.py", tmp_path)
    assert program.wait(600) == 0, program.output()
    seen = json.loads((tmp_path / "seen.json").read_text())
    assert seen["steps_played"] == pool.QUEUE_LENGTH * TRANSITIONS_PER_MESSAGE
    assert seen["replaced"] == pool.MAX_REPLACEMENTS
    assert "without sending any experience" in seen["error"]
    assert "the track is closed" in seen["error"]
    assert seen["sigterm_handler_kept"]
    assert namespace.processes() == []


def test_an_actor_without_the_game_gets_one_message(namespace, tmp_path, monkeypatch):
    monkeypatch.setenv("SC2PATH", str(tmp_path / "nowhere"))
    learner = train(namespace, tmp_path / "run", "--env=MoveToBeacon", "--actors=1", "--backend=sc2")
    assert learner.wait(600) == 2, learner.output()
    [line] = learner.output().splitlines()
    assert f"An actor on {platform.node()} could not open its games. StarCraft II is not installed" in line
    assert namespace.processes() == []


def test_an_address_that_does_not_answer_gets_one_message(namespace, tmp_path):
    learner = train(namespace, tmp_path / "run", "--env=CartPole-v1", "--actors=1", f"--ray_address={HEAD}")
    assert learner.wait(120) == 2
    [line] = learner.output().splitlines()
    assert line.startswith(f"sc2bot: No Ray cluster answers at {HEAD}: Connection refused.")
    assert not (tmp_path / "run").exists()


def test_a_port_that_another_program_holds_is_refused(namespace, tmp_path):
    other = namespace.python("-u", "-m", "http.server", "--bind=127.0.0.1", f"--directory={tmp_path}", 6379)
    namespace.wait_until(lambda: "Serving" in other.output(), other)
    learner = train(namespace, tmp_path / "run", "--env=CartPole-v1", "--actors=1", f"--ray_address={HEAD}")
    assert learner.wait(120) == 2
    [line] = learner.output().splitlines()
    assert "something else listens there" in line
