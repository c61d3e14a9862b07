import os
from unittest import mock

import pytest

from sc2bot.compat import enable_pysc2
from sc2bot.server.installation import write_installation

enable_pysc2()

from pysc2 import run_configs  # noqa: E402
from pysc2.lib import actions, features, remote_controller  # noqa: E402
from s2clientprotocol import sc2api_pb2 as api  # noqa: E402


class Player:
    """pysc2's own controller and feature code on a running server, which SC2Env would launch anew."""

    def __init__(self, controller):
        self.controller = controller

    def create(self, map_name, seed=0, **fields):
        request = api.RequestCreateGame(random_seed=seed, **fields)
        request.local_map.map_path = f"mini_games/{map_name}.SC2Map"
        request.player_setup.add(type=api.Participant)
        self.controller.create_game(request)

    def join(self, screen=(84, 84), minimap=(64, 64), raw_actions=False, raw_crop=False, **layer_options):
        options = api.InterfaceOptions(
            raw=True, score=True, raw_affects_selection=True, raw_crop_to_playable_area=raw_crop
        )
        options.feature_layer.MergeFrom(api.SpatialCameraSetup(**{"width": 24, **layer_options}))
        options.feature_layer.resolution.x, options.feature_layer.resolution.y = screen
        options.feature_layer.minimap_resolution.x, options.feature_layer.minimap_resolution.y = minimap
        self.controller.join_game(api.RequestJoinGame(race=1, options=options))
        self.features = features.features_from_game_info(
            self.controller.game_info(),
            use_feature_units=True,
            use_raw_units=True,
            action_space=actions.ActionSpace.RAW if raw_actions else None,
        )
        return self.observe()

    def start(self, map_name, seed=0, disable_fog=False, **options):
        self.create(map_name, seed, disable_fog=disable_fog)
        return self.join(**options)

    def observe(self):
        self.response = self.controller.observe()
        return self.features.transform_obs(self.response)

    def play(self, *calls, loops=8):
        observation = self.response.observation
        sent = [self.features.transform_action(observation, call, skip_available=True) for call in calls]
        self.results = list(self.controller.actions(api.RequestAction(actions=sent)).result)
        self.controller.step(loops)
        return self.observe()


@pytest.fixture(scope="session")
def launch(tmp_path_factory):
    """Starts a server as pysc2 starts the game."""
    root = write_installation(tmp_path_factory.mktemp("a gamé's folder"))
    with mock.patch.dict(os.environ, SC2PATH=str(root)):
        config = run_configs.get()
    return lambda: config.start(want_rgb=False, connect=False)


@pytest.fixture(scope="session")
def server(launch):
    process = launch()
    remote_controller.RemoteController(process.host, process.port, process).close()
    yield process
    process.close()


@pytest.fixture
def player(server):
    controller = remote_controller.RemoteController(server.host, server.port, server)
    if controller.status.name == "init_game":
        Player(controller).join()
    if controller.status.name != "launched":
        controller.leave()
    yield Player(controller)
    controller.close()
