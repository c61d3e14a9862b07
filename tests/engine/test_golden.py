"""Seeded games of every minigame, hashed. The hashes change only with RULES_VERSION."""

import hashlib

import numpy as np
import pytest

from sc2bot.agents.scripted import scripted_policy, scripted_settings
from sc2bot.backends.base import GameSpec
from sc2bot.backends.builtin import BuiltinBackend
from sc2bot.engine import RULES_VERSION
from sc2bot.envs.factory import open_task
from sc2bot.interface import CALL, MINIGAMES, MINIMAP_LAYERS, SCREEN_LAYERS, View
from sc2bot.settings.env import EnvSettings

# By the rules' version: each map's hash under random calls, and under its script.
GOLDEN = {
    3: {
        "MoveToBeacon": ("ae88de9a8a5b", "59efe75a28c7"),
        "CollectMineralShards": ("47f344c8e567", "494afb709ff8"),
        "FindAndDefeatZerglings": ("05e439bcf2ca", "323386ad0d04"),
        "DefeatRoaches": ("da971467566a", "f0294f4d05d0"),
        "DefeatZerglingsAndBanelings": ("13aa29d91ee1", "da1e40a7bec3"),
        "CollectMineralsAndGas": ("045023299c1c", "e92ac1677058"),
        "BuildMarines": ("874794d9998f", "73d4218180ee"),
    },
}
GAMES, SIDE = 4, 32


def random_calls_hash(name):
    view = View((SIDE, SIDE), SCREEN_LAYERS, (SIDE, SIDE), MINIMAP_LAYERS)
    games = BuiltinBackend(GameSpec(name, view, GAMES, feature_units=True))
    # NumPy keeps RandomState's stream for good, and not Generator's.
    rng, digest = np.random.RandomState(0), hashlib.sha256()
    frames = games.reset(np.arange(GAMES), np.arange(GAMES))
    for _ in range(500):
        calls = np.zeros(GAMES, CALL)
        calls["function"] = [rng.choice(np.flatnonzero(row)) for row in frames.available]
        for field, limit in {"mode": 2, "index": 3, "x": SIDE, "y": SIDE, "x2": SIDE, "y2": SIDE}.items():
            calls[field] = rng.randint(limit, size=GAMES)
        frames = games.step(calls)
        for shown in (frames.screen, frames.minimap, frames.available, frames.player, frames.score):
            digest.update(shown.tobytes())
        frames = games.reset(np.flatnonzero(frames.ending))
        for units, count in zip(frames.units, frames.unit_count, strict=True):
            digest.update(units[:count].tobytes())
    return digest.hexdigest()[:12]


def scripted_hash(name):
    task, digest = open_task(name, EnvSettings(**scripted_settings(name)), 1), hashlib.sha256()
    policy, observation, first = scripted_policy(name, task.spec, 1, 0), task.reset(0), np.ones(1, bool)
    for _ in range(900):
        step = task.step(policy.act(observation, first).actions)
        observation, first = step.observation, step.terminated | step.truncated
        digest.update(observation["screen"].tobytes() + step.reward.tobytes())
    return digest.hexdigest()[:12]


@pytest.mark.parametrize("name", MINIGAMES)
def test_the_rules_play_as_their_version_says(name):
    assert (random_calls_hash(name), scripted_hash(name)) == GOLDEN[RULES_VERSION][name]
