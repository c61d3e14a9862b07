"""Plays real episodes with a policy whose values are known, for the tests of recordings and their viewers."""

import math
from functools import partial
from pathlib import Path

import numpy as np

from sc2bot.agents.policy import Decision
from sc2bot.agents.scripted import scripted_policy, scripted_settings
from sc2bot.engine.maps import load_map
from sc2bot.envs.factory import open_task
from sc2bot.envs.minigame.defaults import default_settings
from sc2bot.interface import OWN, PLAYER_COUNTERS
from sc2bot.recording.folder import recordings_in
from sc2bot.recording.format import load_recording
from sc2bot.settings.env import EnvSettings
from sc2bot.settings.features import UNIT
from sc2bot.training.callbacks import open_callbacks

FORMAT_1 = Path(__file__).parent / "format_1.npz"
FORMAT_2 = Path(__file__).parent / "format_2.npz"
FORMAT_3 = Path(__file__).parent / "format_3.npz"
BEACON = {
    "screen_resolution": 32,
    "screen_layers": ("own", "neutral"),
    "functions": ("no_op", "select_army", "Move_screen"),
    "game_steps_per_episode": 320,
}
CHARGE = {
    "screen_resolution": 32,
    "screen_layers": ("own", "enemy"),
    "functions": ("Attack_screen",),
    "click_masks": True,
    "game_steps_per_episode": 400,
}


def short_waves(folder):
    """A map whose waves end soon, and often with a Baneling's blast."""
    path = folder / "ShortWaves.yaml"
    path.write_text(
        "based_on: DefeatZerglingsAndBanelings\ngroups: {zerglings: {count: 2}, banelings: {count: 3}}"
    )
    return str(path)


def skirmish(folder):
    """A map with a wall, shields, the units that no minigame has, and a structure of the map's own."""
    path = folder / "Skirmish.yaml"
    path.write_text("""
description: A fight <b>beside</b> a wall.
seconds: 10
playable: {x: [22, 44], y: [20, 36]}
walls: [{x: [24, 26], y: [20, 23]}]
units: {FusionCore: {id: 30, based_on: Barracks, trains: []}}
groups:
  core: {unit: FusionCore, owner: own, at: [[24.5, 33.5]]}
  stalker: {unit: Stalker, owner: own, at: [[30, 29]], selected: true}
  marauder: {unit: Marauder, owner: own, at: [[30, 26]], selected: true}
  zealot: {unit: Zealot, owner: enemy, at: [[37, 29]], order: attack}
  hydralisk: {unit: Hydralisk, owner: enemy, at: [[37, 31]], order: attack}
  crawler: {unit: SpineCrawler, owner: enemy, at: [[42, 22]]}
score: {damage_dealt: 1}
""")
    return str(path)


def siege(folder, rules, zerglings=1):
    """A map on which Zerglings attack a frail depot, far from the one Marine. `rules` say how it ends."""
    path = folder / "Siege.yaml"
    path.write_text(f"""
seconds: 6
playable: {{x: [22, 44], y: [20, 36]}}
units: {{SupplyDepot: {{life: 100}}}}
groups:
  depot: {{unit: SupplyDepot, owner: own, at: [[40, 22]]}}
  marine: {{unit: Marine, owner: own, at: [[23, 32]], selected: true}}
  zerglings: {{unit: Zergling, owner: enemy, at: {[[37, 21 + i] for i in range(zerglings)]}, order: attack}}
score: {{second: 1}}
{rules}
""")
    return str(path)


def agent_settings(name, **changes):
    """What the default DQN sees and may do on a map."""
    return default_settings(load_map(name)) | {"grid_resolution": 24, "click_masks": True} | changes


class Chaser:
    """Values the first click by its nearness to the beacon, and explores on every `explore_every`th step."""

    def __init__(self, spec, explore_every=0):
        self.spec, self.explore_every = spec, explore_every
        self.random, self.steps = np.random.default_rng(0), 0

    def act(self, observation):
        codec, screens = self.spec.codec, observation["screen"]
        values = np.full((len(screens), codec.size), -100, np.float32)
        values[:, codec.names.index("select_army")] = -50
        rows, columns = np.indices((codec.height, codec.width))
        for env, screen in enumerate(screens):
            y, x = np.argwhere(screen[..., self.spec.plane_names.index("neutral")]).mean(axis=0)
            nearness = -np.hypot(rows - round(y), columns - round(x))
            values[env, codec.other_size : codec.other_size + nearness.size] = nearness.ravel()
        self.steps += 1
        explored = np.full(len(screens), bool(self.explore_every) and self.steps % self.explore_every == 0)
        ranks = self.random.random(values.shape) if explored[0] else values
        ranks = np.where(codec.allowed(observation), ranks, -np.inf)
        return Decision(ranks.argmax(axis=1), values, explored)


class Noise:
    """Any available action, with values that cannot be compressed. With click masks, it prefers units."""

    def __init__(self, spec):
        self.spec, self.random = spec, np.random.default_rng(0)

    def act(self, observation):
        count, codec = len(next(iter(observation.values()))), self.spec.codec
        if codec is None:
            low, high = self.spec.action_bounds
            return Decision(self.random.uniform(low, high, (count, len(low))).astype(np.float32))
        values = self.random.random((count, codec.size), np.float32)
        if "click_masks" in observation:
            values[:, codec.other_size :] += observation["click_masks"].reshape(count, -1) == UNIT
        return Decision(np.where(codec.allowed(observation), values, -1).argmax(axis=1), values)


class Scripted:
    """A minigame's script, with values of noise."""

    def __init__(self, name, spec):
        self.policy, self.noise, self.steps = scripted_policy(name, spec, 1, 0), Noise(spec), 0

    def act(self, observation):
        self.steps += 1
        decision = self.policy.act(observation, np.array([self.steps == 1]))
        return decision._replace(values=self.noise.act(observation).values)


def play(env, settings, make_policy, *, num_envs=1, until=1, max_steps=math.inf, **watching):
    """Plays until that many episodes have ended. Returns each step's observation, decision and outcome."""
    task = open_task(env, EnvSettings(**settings), num_envs, spectated=True)
    defaults = {"title": env, "value_kind": "q", "replay_dir": None, "render": False, "training": False}
    callbacks = open_callbacks(task, **{**defaults, "episodes": until, **watching})
    policy, observation, history = make_policy(task.spec), task.reset(seed=3), []
    for callback in callbacks:
        callback.begin(observation)
    while until > 0 and len(history) < max_steps:
        decision = policy.act(observation)
        step = task.step(decision.actions)
        for callback in callbacks:
            callback.see(observation, decision, step)
        history.append((observation, decision, step))
        observation, until = step.observation, until - len(step.episodes)
    for callback in callbacks:
        callback.close()
    task.close()
    return history


def scripted_episode(name, folder, settings=None, **watching):
    play(
        name,
        scripted_settings(name) | (settings or {}),
        partial(Scripted, name),
        replay_dir=folder,
        **watching,
    )
    return saved_episodes(folder)[0]


def reinforced_losses(episode):
    """The frames at which an own unit has just died, and yet the army has grown."""
    arrays = episode.arrays
    army = arrays["player"][:, PLAYER_COUNTERS.index("army_count")]
    return [
        frame
        for frame in arrays["death_frame"][arrays["death_alliance"] == OWN]
        if army[frame] > army[frame - 1]
    ]


def saved_episodes(folder):
    return [episode for path in recordings_in(folder) for episode in load_recording(path).episodes]
