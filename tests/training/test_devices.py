"""What training says about GPUs, and does without XLA. The driver and the plug-in are stand-ins."""

import os

import pytest
import tensorflow as tf

import sc2bot
from sc2bot.networks import devices
from sc2bot.runs.metrics import read_metrics

SHORT = {"number_steps": 32, "num_envs": 4, "eval_episodes": 0, "training_start": 8, "learn_freq": 8}
LONG_COMPILE = "CUDA kernels will be jit-compiled from PTX, which could take 30 minutes or longer."


@pytest.fixture(autouse=True)
def as_in_a_new_process():
    cached = devices.warn_of_gpu_trouble, devices.has_xla
    for function in cached:
        function.cache_clear()
    yield
    for function in cached:
        function.cache_clear()


@pytest.fixture
def driver(tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


def test_an_unusable_gpu_is_named_once_with_tensorflows_reason(driver, tmp_path, tiny_agent, capsys):
    if tf.config.list_physical_devices("GPU") or not tf.test.is_built_with_cuda():
        pytest.skip("needs a CUDA build of TensorFlow and no usable GPU")
    for steps in (1, 2):
        sc2bot.train("CartPole-v1", agent="Tiny", save_dir=tmp_path / "run", number_steps=steps, num_envs=1)
    said = capsys.readouterr().err
    [warning] = [line for line in said.splitlines() if line.startswith("sc2bot: ")]
    assert "can use no GPU" in warning and ("cuInit" in warning or "dlopen" in warning)
    assert said.count("Device: CPU (") == 2


@pytest.mark.parametrize("hidden", ["", "-1"])
def test_gpus_that_the_user_hid_are_not_mentioned(driver, monkeypatch, capsys, hidden):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", hidden)
    devices.warn_of_gpu_trouble()
    assert capsys.readouterr().err == ""


def test_a_usable_gpus_warning_of_a_long_compile_is_passed_on(driver, tmp_path, monkeypatch, capsys):
    log = (
        f"I0000 00:00:1.2 3 port.cc:153] oneDNN is on.\nW0000 00:00:1.2 3 gpu_device.cc:2431] {LONG_COMPILE}"
    )
    (tmp_path / "tensorflow.py").write_text(f"raise SystemExit({log!r})")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(tf.config, "list_physical_devices", lambda kind: [kind])
    devices.warn_of_gpu_trouble()
    assert capsys.readouterr().err == f"sc2bot: TensorFlow says of the GPU: {LONG_COMPILE}\n"


def test_this_machines_device_has_xla():
    assert devices.has_xla()


def test_training_starts_on_a_device_without_xla(tmp_path, monkeypatch, capsys):
    def as_on_metal(function, jit_compile=None, trace=tf.function, **options):
        if jit_compile:
            raise tf.errors.NotFoundError(None, None, "could not find registered platform with id: 0x1")
        return trace(function, **options)

    monkeypatch.setattr(tf, "function", as_on_metal)
    sc2bot.train("CartPole-v1", save_dir=tmp_path, xla=True, quiet=True, **SHORT)
    [warning] = capsys.readouterr().err.splitlines()
    assert "runs without it" in warning and "registered platform" in warning
    assert read_metrics(tmp_path)[-1]["updates"] == 3
