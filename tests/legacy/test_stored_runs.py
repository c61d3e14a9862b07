"""What 757459b and 383505b stored still sees, computes, resumes and plots as it did.

scripts/record_stored_runs.py made `stored/` with those releases. Never record it again with later code.
The games' frames are replayed, so a change to the engine's rules does not reach the comparisons.
"""

import hashlib
import json
import re
import runpy
import shutil
import zipfile
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import sc2bot
from sc2bot.agents.registry import build_agent
from sc2bot.backends.base import UNIT_COLUMNS, Frames
from sc2bot.backends.builtin import BuiltinBackend
from sc2bot.cli.main import main
from sc2bot.envs.factory import open_task
from sc2bot.runs.checkpoints import Checkpoints
from sc2bot.runs.loading import from_run
from tests.legacy.own_envs import SPECS

STORED = Path(__file__).parent / "stored"
FIXTURES = sorted(f"{each.parts[-3]}/{each.parts[-2]}" for each in STORED.glob("*/*/golden.npz"))
TRAINED = [name for name in FIXTURES if "shipped" not in name]
CONFIGS = sorted(each.relative_to(STORED).as_posix() for each in STORED.glob("*/configs/*.yaml"))
GAMES = 2


@pytest.fixture(autouse=True)
def own_envs(monkeypatch):
    for name, spec in SPECS.items():
        monkeypatch.setitem(gymnasium.registry, name, spec)


def user_code(name):
    if not name.endswith("own_network"):
        return {}
    return {"network": runpy.run_path(str(STORED.parent / "own_network.py"))["small"]}


def copy_of(name, tmp_path):
    return shutil.copytree(STORED / name / "run", tmp_path / "run")


def digest(array):
    return f"{array.dtype}{list(array.shape)} {hashlib.sha256(array.tobytes()).hexdigest()[:16]}"


def replay_frames(monkeypatch, golden, about):
    """Makes the builtin backend show the recorded frames. Returns the list that its calls are added to."""
    recorded = {key.removeprefix("frames/"): each for key, each in golden.items() if "frames/" in key}
    calls = []

    def show(backend, *_):
        frames, view = Frames.blank(backend.spec), backend.spec.view
        assert backend.spec.step_mul == about["step_mul"]
        now = {key: each[len(calls)] for key, each in recorded.items()}
        # Layers and columns go by name, so their order may change. A new column stays 0.
        for key, layers in (("screen", view.screen_layers), ("minimap", view.minimap_layers)):
            held = now.pop(key)
            for index, layer in enumerate(layers):
                getattr(frames, key)[:, index] = held[:, about[key].index(layer)]
        if (units := now.pop("units", None)) is not None and units.size:
            for index, column in enumerate(about["units"]):
                frames.units[:, : units.shape[1], UNIT_COLUMNS.index(column)] = units[..., index]
        for key, each in now.items():
            getattr(frames, key)[:] = each
        return frames

    def step(backend, made):
        calls.append(made.copy())
        return show(backend)

    monkeypatch.setattr(BuiltinBackend, "__init__", lambda backend, spec: setattr(backend, "spec", spec))
    monkeypatch.setattr(BuiltinBackend, "reset", show)
    monkeypatch.setattr(BuiltinBackend, "step", step)
    return calls


def moments_on_a_map(player, golden, about, calls):
    env = player.make_env(GAMES)
    observation, info = env.reset(seed=1)
    for index, digests in enumerate(about["digests"]):
        if index:
            observation, reward, _, _, info = env.step(golden["actions"][index - 1])
            assert calls[-1].tolist() == golden["calls"][index - 1].tolist(), f"calls at moment {index}"
            np.testing.assert_allclose(reward, golden["rewards"][index - 1], atol=1e-5, err_msg="rewards")
        arrays = observation if isinstance(observation, dict) else {"screen": observation}
        seen = {key: digest(each) for key, each in (arrays | {"mask": info["action_mask"]}).items()}
        assert seen == digests, f"observation at moment {index}"
        yield observation, info["action_mask"]
    env.close()


def moments_of_an_own_env(player, golden):
    """The recorded observations, which must still fit the environment that the run makes."""
    seen = {key.removeprefix("seen/"): each for key, each in golden.items() if "seen/" in key}
    masks, space = seen.pop("action_mask", None), player.make_env(GAMES).observation_space
    for index in range(len(golden["values"])):
        observation = {key: each[index] for key, each in seen.items()}
        observation = observation if len(observation) > 1 else observation["screen"]
        assert space.contains(observation)
        yield observation, None if masks is None else masks[index]


def check_against_golden(name, run, monkeypatch):
    with np.load(STORED / name / "golden.npz") as file:
        golden = dict(file)
    if "about" in golden:
        about = json.loads(golden["about"].item())
        calls = replay_frames(monkeypatch, golden, about)
        player = sc2bot.load(run, **user_code(name))
        moments = moments_on_a_map(player, golden, about, calls)
    elif "seen/screen" in golden:
        player = sc2bot.load(run)
        moments = moments_of_an_own_env(player, golden)
    else:
        player = sc2bot.load(run)
        moments = ((each, None) for each in golden["observations"])

    tolerance = 1e-4 * np.abs(golden["values"]).max()
    is_greedy = []
    for index, (observation, mask) in enumerate(moments):
        values, expected = player.values(observation, mask), golden["values"][index]
        sampled = np.take_along_axis(values, golden["sample"][index], 1)
        np.testing.assert_allclose(sampled, expected, rtol=0, atol=tolerance, err_msg="values differ")
        # The sample begins with the greedy action. Others may tie with it.
        np.testing.assert_allclose(
            values.max(1), expected[:, 0], rtol=0, atol=tolerance, err_msg="best value"
        )
        actions = player.act(observation, mask)
        assert mask is None or mask[range(GAMES), actions].all()
        is_greedy.extend(values[range(GAMES), actions] >= expected[:, 0] - 2 * tolerance)
    assert len(is_greedy) == GAMES * len(golden["values"])
    if "ppo" not in name:  # PPO samples, and the DQN takes one random action in a hundred
        assert is_greedy.count(False) <= 2


def test_every_fixture_is_there():
    assert (len(FIXTURES), len(TRAINED), len(CONFIGS)) == (31, 17, 6)


@pytest.mark.parametrize("name", FIXTURES)
def test_a_stored_policy_sees_and_computes_what_it_did(name, tmp_path, monkeypatch):
    check_against_golden(name, copy_of(name, tmp_path), monkeypatch)


def perturb(weights):
    rng = np.random.default_rng(0)
    return {key: (each * rng.normal(1, 0.01, each.shape)).astype(each.dtype) for key, each in weights.items()}


def swap_two(weights):
    """Of one shape, so that only the outputs can tell."""
    kernels = [key for key, each in weights.items() if each.ndim > 1]
    one, other = next(
        (a, b) for a in kernels for b in kernels if a < b and weights[a].shape == weights[b].shape
    )
    return {one: weights[other], other: weights[one]}


@pytest.mark.parametrize(
    ("name", "change"),
    [("757459b/shipped_DefeatRoaches", perturb), ("383505b/shipped_DefeatRoaches", swap_two)],
)
def test_wrong_weights_are_noticed(name, change, tmp_path, monkeypatch):
    run = copy_of(name, tmp_path)
    original = STORED / name / "run/checkpoints/best.npz"
    with np.load(original) as file:
        changed = change({key: file[key] for key in file if key.startswith("policy/")})
    with zipfile.ZipFile(original) as source, zipfile.ZipFile(run / "checkpoints/best.npz", "w") as target:
        for member in source.namelist():
            with target.open(member, "w") as file:
                if (key := member.removesuffix(".npy")) in changed:
                    np.save(file, changed[key])
                else:
                    file.write(source.read(member))
    with pytest.raises(AssertionError, match="values differ"):
        check_against_golden(name, run, monkeypatch)


def network_weights(checkpoint):
    with np.load(checkpoint) as file:
        return np.concatenate(
            [file[key].ravel() for key in sorted(file) if key.startswith("policy/network/")]
        )


def policy_weights(run):
    newest = max((run / "checkpoints").glob("*[0-9].npz"))
    return network_weights(newest)


@pytest.mark.parametrize("name", TRAINED)
def test_a_stored_run_resumes_and_learns_and_names_each_setting_that_is_gone(name, tmp_path, capsys):
    run = copy_of(name, tmp_path)
    weights, rows = policy_weights(run), (run / "metrics.jsonl").read_text().splitlines()
    keys = keys_of(run)
    # Compiling would take longer than all of the rest.
    result = sc2bot.train(save_dir=run, number_steps=112, xla=False, quiet=True, **user_code(name))
    assert result.steps == 112
    assert 0 < np.abs(policy_weights(run) - weights).max() < 0.1
    rows_after = (run / "metrics.jsonl").read_text().splitlines()
    assert len(rows_after) > len(rows)
    assert rows_after[: len(rows)] == rows
    assert not list(run.rglob("*.damaged"))
    gone = re.findall(r"The setting (\w+) no longer exists", capsys.readouterr().err)
    assert sorted(gone) == sorted(keys - keys_of(run))
    assert ("mirror" in gone) == ("ppo" not in name)


def keys_of(run):
    return set(re.findall(r"^(\w+):", (run / "config.yaml").read_text(), re.MULTILINE))


@pytest.mark.parametrize(
    "name",
    ["757459b/cartpole_dqn", "757459b/map_file_dqn", "383505b/max_rule_dqn", "383505b/wrapped_beacon"],
)
def test_the_memory_of_a_max_rule_run_is_loaded(name, tmp_path):
    run = copy_of(name, tmp_path)
    checkpoint, config = Checkpoints(run / "checkpoints").newest(resuming=True), from_run(run).config
    stored = checkpoint.memory
    spec = open_task(config.env, config.env_settings, 1).spec
    agent = build_agent("dqn", spec, config.agent_settings, config.run)
    checkpoint.restore(agent)
    assert len(agent.memory) == 64
    rng, replayed = np.random.default_rng(0), set()
    for _ in range(300):
        serials, batch = agent.memory.sample(1.0, rng)
        steps, rows = np.nonzero(serials >= 0), serials[serials >= 0] % 64
        observation = {key: each[steps] for key, each in batch.observation.items()}
        assert spec.codec.allows(batch.action[steps], observation).all()
        assert np.array_equal(batch.reward[steps], stored["reward"][rows])
        for key in stored.keys() & observation.keys() - {"available"}:
            assert np.array_equal(observation[key][..., -stored[key].shape[-1] :], stored[key][rows])
        if "wrapped" in name:
            assert not spec.codec.allowed(observation)[:, 2::3].any()
        replayed |= set(rows)
    assert replayed == set(np.flatnonzero(stored["priority"])) and len(replayed) > 50


# The runs on maps are shorter than an episode, so they have no score to plot.
@pytest.mark.parametrize(
    "name", [name for name in TRAINED if name.endswith(("cartpole_dqn", "recurrent_ppo"))]
)
def test_a_stored_run_plots(name, tmp_path):
    assert main(["plot", str(copy_of(name, tmp_path)), f"--out={tmp_path / 'curves.svg'}"]) == 0
    assert "<svg" in (tmp_path / "curves.svg").read_text()


@pytest.mark.parametrize("name", CONFIGS)
def test_a_stored_config_starts_a_run(name, tmp_path):
    config = STORED / name
    small = {"number_steps": 8, "num_envs": 2, "mem_size": 512, "eval_episodes": 0}
    assert sc2bot.train(config.stem, config=config, save_dir=tmp_path / "run", quiet=True, **small).steps == 8
    # The config's own layers and actions were used: the shipped policy of that release had the same.
    shipped = STORED / "757459b" / f"shipped_{config.stem}" / "run"
    if name.startswith("757459b"):
        assert policy_weights(tmp_path / "run").size == network_weights(shipped / "checkpoints/best.npz").size
