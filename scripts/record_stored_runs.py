"""Records tests/legacy/stored/COMMIT with a checkout of that release.

    python scripts/record_stored_runs.py CHECKOUT COMMIT [NAME...]

Each fixture is a run folder, `run/`, and `golden.npz`: what the release saw and computed in some play.
The run folder of a shipped policy is made here, around a copy of its checkpoint.
"""

import argparse
import copy
import dataclasses
import hashlib
import importlib
import json
import runpy
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from ruamel.yaml import YAML

TESTS = Path(__file__).resolve().parents[1] / "tests" / "legacy"
FIRST, SECOND = "757459b", "383505b"
GAMES = 2
KEPT_STEPS = (1, 2, 3, 40, 41, 42, 200, 201, 202)  # consecutive, for observations with a history
LATE_STEPS = (600, 601)  # by then the economies have buildings
KEPT_VALUES = 128  # for each game and moment
CONFIGS = (
    "BuildMarines",
    "CollectMineralShards",
    "DefeatRoaches",
    "DefeatZerglingsAndBanelings",
    "MoveToBeacon",
)

yaml = YAML(typ="safe", pure=True)


def recipes(checkout: Path, commit: str) -> dict[str, dict[str, Any]]:
    """The arguments of `sc2bot.train` for each tiny run."""
    run = {"number_steps": 64, "num_envs": 2, "log_steps": 16, "eval_episodes": 0}
    dqn = run | {
        "agent": "dqn",
        "mem_size": 64,
        "batch_size": 8,
        "learn_freq": 8,
        "training_start": 16,
        "n_step": 4,
    }
    ppo = run | {"agent": "ppo", "n_step": 8, "batch_size": 16, "epochs": 1}
    convs = [{"kind": "conv", "filters": 4, "kernel": 5}, {"kind": "conv", "filters": 4, "kernel": 3}]
    dense = [{"kind": "dense", "units": 16}]
    map_file = str(checkout / "maps/examples/DefeatHydralisks.yaml")

    def config(name: str, **changes: Any) -> dict[str, Any]:
        return {"config": yaml.load(checkout / "configs" / f"{name}.yaml") | changes}

    shared = {
        "cartpole_dqn": dqn | {"env": "CartPole-v1", "config": {"trunk": dense}},
        "recurrent_ppo": ppo | {"env": "sc2bot/CartPoleNoVelocity-v0", "lstm_units": 8},
    }
    if commit == FIRST:
        head = [{"kind": "pool", "stride": 8}, *dense]
        return shared | {
            "map_file_dqn": dqn | {"env": map_file},
            "fullyconv_dqn": dqn
            | {"env": "MoveToBeacon", "screen_resolution": 16}
            | config("dqn/classic", trunk=convs, other_head=head),
            "layers_ppo": ppo | {"env": "DefeatRoaches", "frames": 2},
        }
    trunk = [*convs, {"kind": "shared", "units": 4}]
    small = {"env": "DefeatRoaches", "screen_resolution": 16, "minimap_resolution": 16}
    narrow = {"width": 16}
    return shared | {
        "default_dqn": dqn | narrow | {"env": "FindAndDefeatZerglings"},
        "map_file_dqn": dqn | narrow | {"env": map_file},
        "max_rule_dqn": dqn | narrow | {"env": "CollectMineralShards", "learning_rule": "max"},
        "default_ppo": ppo | narrow | {"env": "DefeatRoaches"},
        "fullyconv_dqn": dqn | small | config("dqn/fullyconv", trunk=trunk),
        "fullyconv_ppo": ppo | small | config("ppo/fullyconv", trunk=trunk),
        "own_network": dqn | {"env": "DefeatRoaches", "network": own_network()},
        "wrapped_map": dqn | {"env": "WrappedMap-v0", "width": 4},
        "wrapped_beacon": dqn | {"env": "WrappedBeacon-v0", "config": {"trunk": convs}},
        "stacked_frames": dqn
        | {"env": "StackedFrames-v0", "config": {"trunk": [{"kind": "dense", "units": 2}]}},
    }


def own_network() -> Any:
    return runpy.run_path(str(TESTS / "own_network.py"))["small"]


def train(run: Path, arguments: dict[str, Any]) -> None:
    import sc2bot

    with tempfile.TemporaryDirectory() as scratch:
        if "config" in arguments:
            path = Path(scratch) / "config.yaml"
            yaml.dump(arguments["config"], path)
            arguments = arguments | {"config": path}
        sc2bot.train(save_dir=run, quiet=True, **arguments)
    shutil.rmtree(run / "tensorboard")  # its file names hold the host's
    (run / ".lock").unlink(missing_ok=True)
    for path in (run / "checkpoints").iterdir():
        if not path.name.startswith(f"{arguments['number_steps']:012}"):
            path.unlink()


def wrap_policy(run: Path, policy: Path, commit: str) -> None:
    checkpoints = importlib.import_module(f"sc2bot.{'training' if commit == FIRST else 'runs'}.checkpoints")
    (run / "checkpoints").mkdir(parents=True)
    shutil.copyfile(policy, run / "checkpoints/best.npz")
    yaml.dump(checkpoints.read_checkpoint(policy).header.settings, run / "config.yaml")
    stage = {"from_step": 0, "backend": "builtin", "game": "engine"}
    (run / "run.json").write_text(json.dumps({"format": 1 if commit == FIRST else 2, "stages": [stage]}))


class FirstPlayer:
    """The first release's player has no batches and no `values`, so this asks its agent."""

    def __init__(self, run: Path) -> None:
        import sc2bot
        from sc2bot.training import trained

        self._player = sc2bot.load(run)
        self._agent = trained.from_run(run, "best").agent(self._player._spec)
        self.reset()

    def make_env(self, games: int) -> Any:
        import gymnasium

        with self._player.make_env() as env:
            return gymnasium.make_vec(env.spec.id, games, **env.spec.kwargs)

    def reset(self) -> None:
        self._policy, self._first = self._agent.policy(GAMES, 0.0, 0), np.ones(GAMES, bool)

    def values(self, observation: Any, mask: Any) -> np.ndarray:
        """Also takes the step, which `act` then reports."""
        if mask is None:
            rows = [self._player._of_gymnasium(row) for row in observation]
        else:
            arrays = named(observation)
            rows = [self._player._of_map({k: v[i] for k, v in arrays.items()}, mask[i]) for i in range(GAMES)]
        batch = {key: np.concatenate([row[key] for row in rows]) for key in rows[0]}
        self._decision = self._policy.act(batch, self._first)
        self._first = np.zeros(GAMES, bool)
        return np.asarray(self._decision.values)

    def act(self, observation: Any, mask: Any) -> np.ndarray:
        return self._decision.actions


def named(observation: Any) -> dict[str, np.ndarray]:
    return observation if isinstance(observation, dict) else {"screen": observation}


def digest(array: np.ndarray) -> str:
    return f"{array.dtype}{list(array.shape)} {hashlib.sha256(array.tobytes()).hexdigest()[:16]}"


def play(player: Any, steps: tuple[int, ...]) -> tuple[Any, list[Any]]:
    """The backend's spec, and its frames at the reset and after `steps`, but for an episode's last."""
    from sc2bot.backends.builtin import BuiltinBackend

    kept, count, spec = [], 0, None
    real_reset, real_step = BuiltinBackend.reset, BuiltinBackend.step

    def reset(backend: Any, *arguments: Any) -> Any:
        nonlocal spec
        frames, spec = real_reset(backend, *arguments), backend.spec
        if not kept:
            kept.append(copy.deepcopy(frames))
        return frames

    def step(backend: Any, calls: np.ndarray) -> Any:
        nonlocal count
        frames = real_step(backend, calls)
        count += 1
        if count in steps and not frames.ending.any():
            kept.append(copy.deepcopy(frames))
        return frames

    with mock.patch.multiple(BuiltinBackend, reset=reset, step=step):
        env = player.make_env(GAMES)
        observation, info = env.reset(seed=1)
        while count < max(steps):
            if isinstance(player, FirstPlayer):
                player.values(observation, info["action_mask"])
            observation, _, _, _, info = env.step(player.act(observation, info["action_mask"]))
        env.close()
    return spec, kept


def judge(player: Any, observation: Any, mask: Any, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """The values of the greedy action and of a sample of the allowed ones."""
    values = player.values(observation, mask)
    player.act(observation, mask)
    allowed = np.ones(values.shape, bool) if mask is None else mask
    greedy = np.where(allowed, values, -np.inf).argmax(1)
    sample = np.array([np.resize(rng.permutation(np.flatnonzero(row)), KEPT_VALUES) for row in allowed])
    sample[:, 0] = greedy
    return {
        "greedy": greedy,
        "sample": sample.astype(np.int32),
        "values": np.take_along_axis(values, sample, 1),
    }


def record_map(player: Any, steps: tuple[int, ...]) -> dict[str, Any]:
    """Plays, then shows the kept frames again one after the other, as the test will."""
    from sc2bot.backends import base
    from sc2bot.backends.builtin import BuiltinBackend

    spec, kept = play(player, steps)
    shown, calls = iter(copy.deepcopy(kept)), []

    def step(_: Any, made: np.ndarray) -> Any:
        calls.append(made.copy())
        return next(shown)

    rng, moments, digests, actions, rewards = np.random.default_rng(0), [], [], [], []
    player.reset()
    with mock.patch.multiple(BuiltinBackend, reset=lambda *_: next(shown), step=step):
        env = player.make_env(GAMES)
        observation, info = env.reset(seed=1)
        for index in range(len(kept)):
            if index:
                # Game 0 is greedy and game 1 is random.
                actions.append(moments[-1]["sample"][[0, 1], [0, 1]])
                observation, reward, _, _, info = env.step(actions[-1])
                rewards.append(np.array(reward))
            mask = info["action_mask"]
            digests.append({key: digest(each) for key, each in (named(observation) | {"mask": mask}).items()})
            moments.append(judge(player, observation, mask, rng))
        env.close()
    about = {
        "digests": digests,
        "screen": list(spec.view.screen_layers),
        "minimap": list(spec.view.minimap_layers),
        "units": list(getattr(base, "UNIT_COLUMNS", ())),
        "step_mul": spec.step_mul,
    }
    frames = {f"frames/{key}": each for key, each in stacked(list(map(dataclasses.asdict, kept))).items()}
    played = {"actions": actions, "calls": calls, "rewards": rewards, "about": json.dumps(about)}
    return stacked(moments) | frames | played


def record_gymnasium(player: Any) -> dict[str, Any]:
    env, rng, moments = player.make_env(GAMES), np.random.default_rng(0), []
    observation, _ = env.reset(seed=1)
    for _ in range(8):
        moments.append(judge(player, observation, None, rng) | {"observations": observation.copy()})
        observation, *_ = env.step(rng.integers(2, size=GAMES))
    env.close()
    return stacked(moments)


def record_own_env(player: Any) -> dict[str, Any]:
    """Keeps the observations themselves, which may be dicts, and any masks."""
    env, rng, moments = player.make_env(GAMES), np.random.default_rng(0), []
    observation, info = env.reset(seed=1)
    for _ in range(4):
        seen = named(observation) | {key: each for key, each in info.items() if key == "action_mask"}
        moment = judge(player, observation, info.get("action_mask"), rng)
        moments.append(moment | {f"seen/{key}": each.copy() for key, each in seen.items()})
        observation, *_, info = env.step(moment["sample"][:, 1])
    env.close()
    return stacked(moments)


def stacked(rows: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    return {key: np.stack([row[key] for row in rows]) for key in rows[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("commit", choices=(FIRST, SECOND))
    parser.add_argument("names", nargs="*", help="the fixtures to record; by default all")
    flags = parser.parse_args()
    checkout, out = flags.checkout.resolve(), TESTS / "stored" / flags.commit
    sys.path.insert(0, str(checkout))
    import gymnasium

    import sc2bot

    own_envs = runpy.run_path(str(TESTS / "own_envs.py"))["SPECS"]
    gymnasium.registry.update(own_envs)
    if not Path(sc2bot.__file__).is_relative_to(checkout):
        parser.error(f"{checkout} is not a checkout of sc2bot")
    policies = {f"shipped_{each.stem}": each for each in sorted(checkout.glob("configs/pretrained/*.npz"))}
    runs = recipes(checkout, flags.commit)
    for name in flags.names or [*runs, *policies]:
        run = out / name / "run"
        shutil.rmtree(run.parent, ignore_errors=True)
        if name in policies:
            wrap_policy(run, policies[name], flags.commit)
        else:
            train(run, runs[name])
        own = {"network": own_network()} if name == "own_network" else {}
        player = FirstPlayer(run) if flags.commit == FIRST else sc2bot.load(run, **own)
        if "CartPole" in runs.get(name, {}).get("env", ""):
            golden = record_gymnasium(player)
        elif runs.get(name, {}).get("env") in own_envs:
            golden = record_own_env(player)
        else:
            is_economy = name.endswith(("BuildMarines", "CollectMineralsAndGas"))
            golden = record_map(player, KEPT_STEPS + LATE_STEPS * is_economy)
        np.savez_compressed(run.parent / "golden.npz", **golden)
        print("Recorded", name, flush=True)
    (out / "configs").mkdir(exist_ok=True)
    for name in CONFIGS if flags.commit == FIRST else ("FindAndDefeatZerglings",):
        shutil.copyfile(checkout / f"configs/dqn/{name}.yaml", out / f"configs/{name}.yaml")


if __name__ == "__main__":
    main()
