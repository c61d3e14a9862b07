import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sc2bot.envs.minigame.actions import ActionCodec, GameCodec
from sc2bot.interface import NUM_FUNCTIONS
from sc2bot.settings.env import EnvSettings


def game_codec(*functions, **keys):
    return GameCodec(EnvSettings(functions=functions, **keys))


def test_the_index_is_others_then_function_then_row_then_column():
    codec = ActionCodec(["a", "b"], ["c", "d"], height=3, width=5)
    assert (codec.size, codec.num_slots) == (32, 4)
    assert codec.join([0, 1, 2, 3], [2, 2, 0, 1], [4, 4, 0, 2]).tolist() == [0, 1, 2, 2 + 15 + 5 + 2]
    assert [part.item() for part in codec.split([24])] == [3, 1, 2]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers(1, 5), st.integers(0, 4), st.integers(1, 9), st.integers(1, 9), st.integers(0, 999))
def test_split_join_and_mask_agree_on_every_action(others, spatial, height, width, seed):
    codec = ActionCodec(["o"] * others, ["s"] * spatial, height, width)
    actions = np.arange(codec.size)
    slots, y, x = codec.split(actions)
    assert (codec.join(slots, y, x) == actions).all()
    assert (y < height).all() and (x < width).all()
    assert (np.bincount(slots) == codec.slot_sizes).all()
    available = np.random.default_rng(seed).random((3, codec.num_slots)) < 0.5
    assert (codec.allowed({"available": available}) == available[:, slots]).all()


def test_a_cell_of_a_cropped_oblong_grid_is_clicked_as_x_and_y_on_the_screen():
    codec = game_codec("Move_screen queued", screen_resolution="48x40", screen_window=[1, 2, 23, 17])
    assert (codec.height, codec.width) == (30, 44)
    assert codec.calls(codec.join([1], 3, 40)).tolist() == [(331, 1, 42, 7, 0, 0, 0)]


def test_a_box_surrounds_its_cell_and_stops_at_the_screen():
    codec = game_codec("select_rect 2", screen_resolution="16x8")
    boxes = codec.calls(codec.join(1, np.array([4, 0, 7]), np.array([9, 0, 15])))[["x", "y", "x2", "y2"]]
    assert boxes.tolist() == [(7, 2, 11, 6), (0, 0, 2, 2), (13, 5, 15, 7)]


def test_the_grid_is_stretched_over_the_whole_minimap():
    codec = game_codec("move_camera", screen_resolution="16x8", minimap_resolution=64)
    calls = codec.calls(codec.join(1, np.array([0, 7]), np.array([0, 15])))
    assert calls[["x", "y"]].tolist() == [(2, 4), (62, 60)]


def test_an_unlisted_no_op_is_available_only_when_nothing_else_is():
    functions = np.zeros((2, NUM_FUNCTIONS), bool)
    functions[:, 0] = functions[1, 331] = True
    assert game_codec("Move_screen").available(functions).tolist() == [[True, False], [False, True]]
    assert game_codec("Move_screen", "no_op").available(functions).tolist() == [[True, False], [True, True]]


@pytest.mark.parametrize("actions", [[-1, 0], [0, 3], [0], [0.0, 1.0], [[0], [1]]])
def test_actions_outside_the_space_are_refused(actions):
    with pytest.raises(ValueError, match=r"outside the action space|Expected 2 whole-number"):
        ActionCodec(["a", "b", "c"]).checked(actions, 2)


def test_allowed_allows_and_random_clicks_agree_under_click_masks():
    codec, rng = ActionCodec("ab", "cd", 3, 5), np.random.default_rng(0)
    masks = rng.integers(3, size=(1, 2, 3, 5), dtype=np.uint8).repeat(codec.size, 0)
    observation = {"available": np.tile([True, False, True, False], (codec.size, 1)), "click_masks": masks}
    expected = [True, False, *(masks[0, 0].ravel() > 0), *[False] * 15]
    assert codec.allowed(observation)[0].tolist() == expected
    assert codec.allows(np.arange(codec.size), observation).tolist() == expected
    drawn = [codec.random_clicks(np.arange(codec.size) % 2 * 2, observation, rng) for _ in range(10)]
    assert set(np.ravel(drawn)) == set(np.flatnonzero(expected))
