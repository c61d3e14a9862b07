"""An exported policy plays in a process that never imports sc2bot."""

import contextlib
import json
import subprocess
import sys

import numpy as np
import pytest

import sc2bot
from sc2bot.cli.main import main

PLAY = """
import sys
import numpy as np
import tensorflow as tf

for folder in sys.argv[1:]:
    play = tf.saved_model.load(f"{folder}/out").signatures["serving_default"]
    np.save(f"{folder}/actions.npy", play(**np.load(f"{folder}/observations.npz"))["action"])
assert "sc2bot" not in sys.modules
"""
RUNS = {
    "dqn": {"env": "DefeatRoaches", "counters": ["army_count"]},
    "ppo": {"env": "DefeatRoaches", "agent": "ppo"},
    "continuous": {"env": "Pendulum-v1", "agent": "ppo", "normalize_observations": True},
}


def test_it_gets_the_same_actions(tmp_path):
    expected = {}
    for name, settings in RUNS.items():
        run = tmp_path / name / "run"
        sc2bot.train(
            save_dir=run, number_steps=8, num_envs=4, eval_episodes=0, xla=False, quiet=True, **settings
        )
        assert main(["export", f"--save_dir={run}", f"--out={tmp_path / name / 'out'}"]) == 0
        player = sc2bot.load(run)
        with contextlib.closing(player.make_env(8)) as envs:
            envs.reset(seed=0)
            observation, *_, info = envs.step(np.zeros_like(envs.action_space.sample()))
        mask = info.get("action_mask")
        inputs = {"vector": observation} if mask is None else observation | {"action_mask": mask}
        np.savez(tmp_path / name / "observations.npz", **inputs)
        is_greedy = settings.get("agent") == "ppo"  # the DQN's test has an epsilon
        expected[name] = (
            player.act(observation, mask) if is_greedy else player.values(observation, mask).argmax(1)
        )
    subprocess.run([sys.executable, "-I", "-c", PLAY, *(tmp_path / name for name in RUNS)], check=True)
    for name, actions in expected.items():
        np.testing.assert_allclose(np.load(tmp_path / name / "actions.npy"), actions, rtol=0, atol=1e-5)
    assert len(set(expected["dqn"])) > 1
    model = sc2bot.load(tmp_path / "dqn/run").model
    assert model.get_layer("screen").pixels.kernel.shape[:2] == (3, 3)

    description = json.loads((tmp_path / "dqn/out/description.json").read_text())
    actions = description["actions"]
    assert actions["count"] == len(actions["non_spatial"]) + len(actions["spatial"]) * 22 * 16
    assert description["inputs"]["screen"]["last_axis"][:2] == ["own", "enemy"]


@pytest.mark.parametrize("flags", [[], ["--env=MoveToBeacon"], ["--save_dir=run", "--pretrained"]])
def test_it_needs_one_policy(flags, tmp_path, capsys):
    assert main(["export", f"--out={tmp_path}", *flags]) == 2
    assert "either --save_dir=RUN or --env=MAP --pretrained" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["thesis.tex", "saved_model.pb"])
def test_it_leaves_a_folder_of_other_files_alone(tmp_path, capsys, name):
    (tmp_path / name).write_text("mine")
    assert main(["export", "--env=MoveToBeacon", "--pretrained", f"--out={tmp_path}"]) == 2
    assert "holds other files" in capsys.readouterr().err
    assert [each.name for each in tmp_path.iterdir()] == [name]
