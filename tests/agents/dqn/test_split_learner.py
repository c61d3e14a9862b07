"""On logical CPU devices."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import sc2bot
from sc2bot.runs.loading import from_run
from sc2bot.runs.metrics import read_metrics

HERE = Path(__file__).resolve().parent


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("devices")
    environment = os.environ | {"PYTHONPATH": str(HERE.parents[2]), "CUDA_VISIBLE_DEVICES": "-1"}
    subprocess.run([sys.executable, HERE / "split_and_single.py", folder], env=environment, check=True)
    return folder


@pytest.mark.parametrize("case", ["clipped", "unclipped", "adam"])
def test_the_split_update_equals_the_single_one(results, case):
    with np.load(results / f"{case}.npz") as found:
        assert found["used"].tolist() == ["CPU:0", "CPU:1", "CPU:2"]
        np.testing.assert_allclose(found["split"], found["single"], atol=1e-4)  # losses and TD errors
        change = np.linalg.norm(found["single_change"])
        assert change > 1e-4
        assert np.linalg.norm(found["split_change"] - found["single_change"]) < 1e-3 * change


def test_the_soft_rule_s_split_update_is_near_the_single_one(results):
    states = [from_run(results / f"soft_{index}").checkpoint.policy for index in range(3)]
    first, single, split = (
        np.concatenate([x.ravel() for n, x in each.items() if "network" in n]) for each in states
    )
    assert 0 < np.linalg.norm(split - single) < 0.3 * np.linalg.norm(single - first)


def test_a_run_on_two_devices_goes_on_with_one(results):
    updates = read_metrics(results / "run")[-1]["updates"]
    assert updates > 0
    sc2bot.train(save_dir=results / "run", number_steps=1600 + 320, learn_freq=16, quiet=True)
    assert read_metrics(results / "run")[-1]["updates"] == updates + 20


def test_too_many_devices_are_refused(results):
    too_late, too_small = json.loads((results / "refusals.json").read_text())
    assert "cannot split the CPU into 4 devices" in too_late
    assert "batch_size (2) must be at least --devices (3)" in too_small
