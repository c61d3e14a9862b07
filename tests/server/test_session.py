"""The status machine and its refusals, through pysc2's own controller."""

import time

import pytest
from pysc2.lib.protocol import ProtocolError
from pysc2.lib.remote_controller import RequestError
from s2clientprotocol import sc2api_pb2 as api

from sc2bot.datafiles import shipped
from sc2bot.server.match import MAX_ACTIONS

PARTICIPANT = {"type": api.Participant}
BEACON = {"map_path": "mini_games/MoveToBeacon.SC2Map"}


def send(player, **request):
    """Past the controller's own check of the status."""
    return player.controller._client.send(**request)


def positions(player):
    return [(unit.pos.x, unit.pos.y) for unit in player.response.observation.raw_data.units]


def test_statuses_from_launch_to_time_out_and_restart(player):
    controller = player.controller
    assert controller.status.name == "launched"
    player.create("MoveToBeacon")
    assert controller.status.name == "init_game"
    player.join()
    assert controller.status.name == "in_game"

    assert controller.step(2**32 - 1).simulation_loop == 1920
    assert controller.status.name == "ended"
    assert list(controller.observe().player_result) == [api.PlayerResult(player_id=1, result=api.Victory)]
    with pytest.raises(ProtocolError, match="Game has already ended"):
        send(player, step={"count": 1})

    controller.restart()
    again = controller.observe()
    assert (controller.status.name, again.observation.game_loop, len(again.player_result)) == (
        "in_game",
        0,
        0,
    )


@pytest.mark.parametrize(
    "kind", ["observation", "step", "action", "game_info", "restart_game", "save_replay"]
)
def test_requests_before_a_game_are_refused(player, kind):
    with pytest.raises(ProtocolError, match="has not been started"):
        send(player, **{kind: {}})
    assert player.controller.status.name == "launched"


def test_join_needs_a_game_that_is_not_yet_joined(player):
    with pytest.raises(ProtocolError, match="no game to join"):
        player.controller.join_game(api.RequestJoinGame())
    player.start("MoveToBeacon")
    with pytest.raises(ProtocolError, match="joined already"):
        send(player, join_game={"race": 1, "options": {}})


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"player_setup": [PARTICIPANT]}, "MissingMap"),
        ({"local_map": BEACON}, "MissingPlayerSetup"),
        ({"local_map": BEACON, "player_setup": [PARTICIPANT] * 2}, "not support two-player"),
        ({"local_map": {"map_path": "Melee/Simple64.SC2Map"}, "player_setup": [PARTICIPANT]}, "no ladder"),
        ({"local_map": {"map_path": "mine.yaml"}, "player_setup": [PARTICIPANT]}, "not sent in local_map"),
        ({"battlenet_map_name": "Acropolis LE", "player_setup": [PARTICIPANT]}, "no ladder"),
        (
            {
                "local_map": {"map_path": "mine.yaml", "map_data": b"a: 1\na: 2"},
                "player_setup": [PARTICIPANT],
            },
            "InvalidMapData: 'mine.yaml, line 2",
        ),
    ],
)
def test_a_refused_create_says_why_and_keeps_the_running_game(player, fields, message):
    player.start("MoveToBeacon")
    player.play()
    with pytest.raises(RequestError, match=message):
        player.controller.create_game(api.RequestCreateGame(**fields))
    assert player.observe().game_loop == 8


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"race": 1, "options": {"render": {"resolution": {"x": 64, "y": 64}}}}, "not support RGB"),
        ({"race": 1, "options": {}, "server_ports": {"game_port": 1}}, "not support two-player"),
        ({"observed_player_id": 1, "options": {}}, "observers"),
        ({"race": 1, "options": {"feature_layer": {"resolution": {"x": 10**6, "y": 1}}}}, "from 1 to 1024"),
        ({"race": 1}, "MissingOptions"),
    ],
)
def test_a_refused_join_says_why_and_can_be_tried_again(player, fields, message):
    player.create("MoveToBeacon")
    with pytest.raises(RequestError, match=message):
        player.controller.join_game(api.RequestJoinGame(**fields))
    assert player.join().game_loop == 0


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"debug": {"debug": [{"draw": {}}, {"kill_unit": {}}]}}, "debug requests for kill_unit"),
        ({"start_replay": {}}, "sc2bot watch"),
        ({"save_map": {}}, "two-player"),
        ({"action": {"actions": [{}] * (MAX_ACTIONS + 1)}}, "the limit is 1000"),
    ],
)
def test_unsupported_requests_say_so(player, request_, message):
    player.start("MoveToBeacon")
    with pytest.raises(ProtocolError, match=message):
        send(player, **request_)
    assert player.play().game_loop == 8


def test_a_seed_fixes_every_episode_and_restarts_draw_afresh(player):
    def two_episodes(seed):
        player.start("CollectMineralShards", seed)
        first = positions(player)
        player.controller.restart()
        player.observe()
        return first, positions(player)

    first, second = two_episodes(5)
    assert two_episodes(5) == (first, second)
    assert first != second and first != two_episodes(6)[0]


def test_a_map_file_is_played_from_the_bytes_sent(player):
    sent = {"map_path": "nowhere/Mine.yaml", "map_data": (shipped("maps") / "MoveToBeacon.yaml").read_bytes()}
    player.controller.create_game(api.RequestCreateGame(local_map=sent, player_setup=[PARTICIPANT]))
    assert sorted(player.join().raw_units[:, "unit_type"]) == [48, 317]


def test_a_sent_map_cannot_name_a_file_on_the_server_as_its_base(player):
    sent = {"map_path": "Mine.yaml", "map_data": f"based_on: {shipped('maps')}/MoveToBeacon.yaml".encode()}
    with pytest.raises(RequestError, match="was not sent with the map"):
        player.controller.create_game(api.RequestCreateGame(local_map=sent, player_setup=[PARTICIPANT]))


def test_a_game_in_real_time_follows_the_clock(player):
    started = time.monotonic()
    player.create("MoveToBeacon", realtime=True)
    player.join()
    loop = player.controller.observe(target_game_loop=5).observation.game_loop
    assert 5 <= loop <= (time.monotonic() - started) * 22.4
    with pytest.raises(ProtocolError, match="steps by itself"):
        player.controller.step()
