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
    subprocess.run([sys.executable, HERE / "on_devices.py", folder], env=environment, check=True)
    return folder


@pytest.mark.parametrize("rule", ["max", "soft"])
def test_devices_give_the_same_gradient_loss_and_errors(results, rule):
    with np.load(results / f"{rule}.npz") as found:
        assert found["used"].tolist() == ["CPU:0", "CPU:1", "CPU:2"]
        assert np.count_nonzero(found["single"]) > 10
        np.testing.assert_allclose(found["split"], found["single"], atol=1e-5)


def test_a_run_on_two_devices_learns_the_same_weights(results):
    single, split = (from_run(results / f"on_{count}").checkpoint.policy for count in (1, 2))
    for name, weights in single.items():
        np.testing.assert_allclose(split[name], weights, atol=1e-3, err_msg=name)


def test_a_run_on_two_devices_goes_on_with_one(results):
    updates = read_metrics(results / "on_2")[-1]["updates"]
    assert updates > 0
    sc2bot.train(save_dir=results / "on_2", number_steps=200 + 320, learn_freq=16, quiet=True)
    assert read_metrics(results / "on_2")[-1]["updates"] == updates + 20


def test_soap_stays_on_the_cpu_and_moves_weights_on_another_device(results):
    found = json.loads((results / "soap.json").read_text())
    assert found == {"state": ["CPU:0"], "refreshes": ["CPU:0"], "weights": ["CPU:1", True]}


def test_too_many_devices_are_refused(results):
    too_late, too_small = json.loads((results / "refusals.json").read_text())
    assert "cannot split the CPU into 4 devices" in too_late
    assert "batch_size (6) must hold a sequence of n_step (3) steps for each of --devices (3)" in too_small
