"""Internal. A scripted player for each minigame, which sees only what the wrapper shows."""

from typing import Any

import numpy as np

from sc2bot.agents.policy import Decision
from sc2bot.agents.scripted import collecting, economy, fighting
from sc2bot.agents.scripted.sight import Script, Sight
from sc2bot.envs.task import Observation, TaskSpec
from sc2bot.errors import UserError

_SCRIPTS = {
    "MoveToBeacon": collecting.MOVE_TO_BEACON,
    "CollectMineralShards": collecting.COLLECT_MINERAL_SHARDS,
    "FindAndDefeatZerglings": fighting.FIND_AND_DEFEAT_ZERGLINGS,
    "DefeatRoaches": fighting.DEFEAT_ROACHES,
    "DefeatZerglingsAndBanelings": fighting.DEFEAT_ZERGLINGS_AND_BANELINGS,
    "CollectMineralsAndGas": economy.COLLECT_MINERALS_AND_GAS,
    "BuildMarines": economy.BUILD_MARINES,
}


def scripted_settings(map_name: str) -> dict[str, Any]:
    """The EnvSettings keys that the map's script is written for. It also plays at other resolutions."""
    return dict(_script(map_name).settings)


def scripted_policy(map_name: str, spec: TaskSpec, num_envs: int, seed: int) -> "ScriptedPolicy":
    script = _script(map_name)
    offered = {
        "screen_layers": spec.plane_names,
        "minimap_layers": spec.minimap_plane_names,
        "counters": spec.vector_names,
        "functions": spec.codec.names if spec.codec else (),
    }
    for key, names in offered.items():
        if missing := [name for name in script.settings.get(key, ()) if name not in names]:
            raise UserError(f"The scripted agent for {map_name} needs {', '.join(missing)} in {key}.")
    return ScriptedPolicy(script, spec, num_envs, seed)


class ScriptedPolicy:
    """Runs the script once an episode in each environment."""

    def __init__(self, script: Script, spec: TaskSpec, num_envs: int, seed: int) -> None:
        assert spec.codec is not None
        self._play, self._codec = script.play, spec.codec
        self._sights = [Sight(spec, env, np.random.default_rng(seed + env)) for env in range(num_envs)]
        self._episodes = [script.play(sight) for sight in self._sights]

    def act(self, observation: Observation, first: np.ndarray) -> Decision:
        for env in first.nonzero()[0]:
            self._episodes[env] = self._play(self._sights[env])
        for sight in self._sights:
            sight.observation = observation
        slots, y, x = np.array([next(episode) for episode in self._episodes]).T
        return Decision(self._codec.join(slots, y, x))


def _script(map_name: str) -> Script:
    if map_name not in _SCRIPTS:
        raise UserError(f"There is no scripted agent for {map_name}: only the seven minigames have one.")
    return _SCRIPTS[map_name]
