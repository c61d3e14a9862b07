import pytest

from sc2bot.backends.functions import Function, parse_function
from sc2bot.compat import enable_pysc2
from sc2bot.errors import UserError


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("move_SCREEN", Function("Move_screen", 331, "screen")),
        ("Move_screen now", Function("Move_screen", 331, "screen")),
        ("Attack_minimap queued", Function("Attack_minimap queued", 13, "minimap", mode=1)),
        ("select_unit 3", Function("select_unit select 3", 5, index=3)),
        ("select_control_group  set 9", Function("select_control_group set 9", 4, mode=1, index=9)),
        ("select_point select_all_type", Function("select_point select_all_type", 2, "screen", mode=2)),
        ("select_rect", Function("select_rect", 3, "screen", box_radius=1)),
        ("select_rect add 0", Function("select_rect add 0", 3, "screen", mode=1, box_radius=0)),
        ("build_queue", Function("build_queue 0", 11)),
    ],
)
def test_arguments_are_read_and_spelled_one_way(text, expected):
    assert parse_function(text) == expected
    assert parse_function(expected.name) == expected


def test_every_function_of_pysc2_is_read_or_points_to_its_general_form():
    enable_pysc2()
    from pysc2.lib.actions import FUNCTIONS

    for function in FUNCTIONS:
        if function.general_id:
            with pytest.raises(UserError, match="general form"):
                parse_function(function.name)
        else:
            assert parse_function(function.name).id == function.id


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Move_scren", "Did you mean Move_screen"),
        ("", "no function"),
        ("Attack_Attack_screen", "Use Attack_screen"),
        ("select_point togle", "Did you mean toggle"),
        ("select_control_group set 10", "from 0 to 9"),
        ("select_unit -1", "from 0 to 499"),
        ("Move_screen 3", r"The form is: Move_screen \[now\|queued\]"),
        ("no_op now", "too many arguments"),
    ],
)
def test_a_faulty_function_names_the_cause(text, message):
    with pytest.raises(UserError, match=message):
        parse_function(text)
