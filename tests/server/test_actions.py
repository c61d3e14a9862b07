"""Actions as pysc2 encodes them, and as a faulty client might."""

import random

import numpy as np
import pytest
from pysc2.agents.random_agent import RandomAgent
from pysc2.env.environment import TimeStep
from pysc2.lib.actions import FUNCTIONS as F
from pysc2.lib.actions import RAW_FUNCTIONS as RAW
from s2clientprotocol import sc2api_pb2 as api

from sc2bot.engine.abilities import ROW_BY_ID
from sc2bot.interface import MINIGAMES

SUCCESS, NOT_SUPPORTED, ERROR = 1, 2, 3


def own(player):
    return sorted(
        (unit for unit in player.response.observation.raw_data.units if unit.alliance == 1),
        key=lambda unit: unit.tag,
    )


@pytest.mark.parametrize("raw_crop", [False, True])
def test_a_raw_move_ends_at_its_point_and_selects_its_unit(player, raw_crop):
    player.start("CollectMineralShards", raw_actions=True, raw_crop=raw_crop)
    mover, other = own(player)
    move = api.Action()
    move.action_raw.unit_command.MergeFrom(
        type(move.action_raw.unit_command)(ability_id=3794, unit_tags=[mover.tag])
    )
    goal = move.action_raw.unit_command.target_world_space_pos
    goal.x, goal.y = (3, 2) if raw_crop else (25, 22)

    player.play(move, loops=1)
    (order,) = own(player)[0].orders
    assert (order.ability_id, order.target_world_space_pos.x) == (16, goal.x)
    player.play(loops=300)
    moved, still = own(player)
    assert (moved.pos.x, moved.pos.y) == pytest.approx((goal.x, goal.y), abs=0.1)
    assert (moved.is_selected, still.is_selected, still.pos) == (True, False, other.pos)


def test_a_raw_attack_hurts_the_unit_named(player):
    seen = player.start("DefeatRoaches", raw_actions=True)
    marines = [unit.tag for unit in own(player)]
    target = next(unit.tag for unit in seen.raw_units if unit.alliance == 4)
    seen = player.play(RAW.Attack_unit("now", marines, target), loops=90)
    hurt = [unit.tag for unit in seen.raw_units if unit.alliance == 4 and unit.health < 145]
    assert hurt == [target]

    player.play(RAW.Move_pt("now", [target], (30, 30)), RAW.Effect_Stim_quick("now", marines))
    assert player.results == [ERROR, NOT_SUPPORTED]


def test_a_raw_action_from_a_feature_agent_reads_back_as_a_screen_action(player):
    player.start("MoveToBeacon")
    command = {
        "ability_id": 16,
        "unit_tags": [own(player)[0].tag],
        "target_world_space_pos": {"x": 30.5, "y": 28.5},
    }
    seen = player.play(api.Action(action_raw={"unit_command": command}))
    assert seen.last_actions.tolist() == [F.Move_screen.id]
    assert player.features.reverse_action(player.response.actions[0]).arguments[1] == [33, 29]


def test_the_camera_moves_only_where_the_map_allows(player):
    def camera_after_a_move(map_name):
        player.start(map_name)
        player.play(F.move_camera((26, 34)))
        camera = player.response.observation.raw_data.player.camera
        return camera.x, camera.y

    assert camera_after_a_move("FindAndDefeatZerglings") == (26.5, 29.5)
    assert camera_after_a_move("MoveToBeacon") == (33, 25)


def test_a_click_beyond_the_screen_counts_as_its_edge(player):
    player.start("MoveToBeacon")
    player.play(F.select_army("select"))
    player.play(F.Move_screen("now", (200, 30)), loops=300)
    assert player.results == [SUCCESS] and own(player)[0].pos.x > 43


def test_chat_comes_back(player):
    player.start("MoveToBeacon")
    player.controller.chat("gl <b>hf</b>")
    player.observe()
    assert [each.message for each in player.response.chat] == ["gl <b>hf</b>"]


@pytest.mark.parametrize("map_name", MINIGAMES)
def test_pysc2s_random_agent_reads_back_what_it_did(player, map_name):
    np.random.seed(0)
    seen, agent, echoed = player.start(map_name), RandomAgent(), set()
    agent.setup(player.features.observation_spec(), player.features.action_spec())
    while agent.steps < 50 and not player.controller.status_ended:
        call = agent.step(TimeStep(None, 0, 1, seen))
        seen = player.play(call)
        succeeded = call.function != 0 and player.results == [SUCCESS]
        assert seen.last_actions.tolist() == ([call.function] if succeeded else [])
        echoed.update(seen.last_actions.tolist())
    assert len(echoed) > 2


def scramble(message, rng, tags):
    """Sets a random half of a message's fields to ordinary and to extreme values."""
    for field in rng.sample(list(message.DESCRIPTOR.fields), len(message.DESCRIPTOR.fields)):
        if rng.random() < 0.3 and field.name not in ("ability_id", "unit_tags"):
            continue
        if field.message_type:
            part = getattr(message, field.name)
            scramble(part.add() if field.is_repeated else part, rng, tags)
            if message.DESCRIPTOR.name == "Action":
                return
        elif field.name == "unit_tags":
            message.unit_tags.extend(rng.choices([*tags, 0, 2**64 - 1], k=4))
        else:
            choices = {
                field.TYPE_ENUM: field.enum_type and list(field.enum_type.values_by_number),
                field.TYPE_INT32: [-(2**31), -1, 0, 3, 30, 40, 50, 2**31 - 1],
                field.TYPE_UINT32: [0, 1, 9, 10, 2**32 - 1],
                field.TYPE_UINT64: [*tags, 0, 2**64 - 1],
                field.TYPE_FLOAT: [-1e38, 25, 30.5, 33, float("inf"), float("nan")],
                field.TYPE_BOOL: [False, True],
                field.TYPE_STRING: ["", "é" * 1000],
            }[field.type]
            setattr(
                message, field.name, rng.choice([*ROW_BY_ID, -1] if field.name == "ability_id" else choices)
            )


@pytest.mark.parametrize("map_name", ["CollectMineralsAndGas", "FindAndDefeatZerglings"])
def test_any_action_gets_a_result_and_leaves_a_sound_game(player, map_name):
    rng, results = random.Random(0), set()
    player.start(map_name)
    for _ in range(60):
        tags = [unit.tag for unit in player.response.observation.raw_data.units]
        actions = [api.Action() for _ in range(30)]
        for action in actions:
            scramble(action, rng, tags)
        player.play(*actions, loops=4)
        assert len(player.results) == len(actions)
        results.update(player.results)
        assert all(0 < unit.pos.x < 64 and 0 < unit.pos.y < 64 for unit in own(player))
        if player.response.player_result:  # the Marines can be told to shoot each other
            player.start(map_name)
    assert {SUCCESS, NOT_SUPPORTED, ERROR} <= results
