import pytest

from sc2bot.datafiles import validate
from sc2bot.errors import UserError
from sc2bot.settings.env import EnvSettings


def read(**keys):
    return validate(EnvSettings, keys, lambda path: "config")


def test_settings_are_spelled_one_way_and_survive_being_stored():
    settings = read(
        screen_resolution="32X16",
        minimap_resolution="20x20",
        screen_layers="Own, Marine",
        minimap_layers=None,
        counters=["Minerals"],
        functions="move_screen, select_unit 1",
        screen_window="1,1,23,9",
    )
    assert (settings.screen_size, settings.minimap_resolution) == ((32, 16), 20)
    assert settings.screen_layers == ("own", "Marine")
    assert settings.functions == ("Move_screen", "select_unit select 1")
    assert read(**settings.model_dump(mode="json")) == settings


@pytest.mark.parametrize(
    ("resolution", "pixels"),
    [(24, (1, 1, 23, 17)), (48, (2, 2, 46, 34)), (32, (1, 1, 31, 23)), ("48x20", (2, 2, 46, 20))],
)
def test_the_window_is_rounded_outward_and_stays_on_the_screen(resolution, pixels):
    assert read(screen_resolution=resolution, screen_window=[1, 1, 23, 17]).window_pixels == pixels


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"screen_resolution": 4}, "screen_resolution: .*8 to 256"),
        ({"screen_resolution": "64x"}, "WIDTHxHEIGHT"),
        ({"minimap_resolution": 10**30}, "minimap_resolution: .*8 to 256"),
        ({"screen_layers": ["enemey"]}, "Did you mean enemy"),
        ({"screen_layers": []}, "at least one plane"),
        ({"screen_layers": ["own", "OWN"]}, "listed twice"),
        ({"screen_layers": {"own": 1}}, "a list of names"),
        ({"screen_layers": list(range(1, 40))}, "at most 32"),
        ({"minimap_layers": ["health"]}, "no minimap plane 'health'"),
        ({"counters": ["mineral"]}, "Did you mean minerals"),
        ({"functions": ["Move_screen", "Move_screen now"]}, "listed twice"),
        ({"functions": ["select_arm"]}, "functions: .*Did you mean select_army"),
        ({"screen_window": [5, 1, 5, 17]}, "holds no pixel"),
        ({"minimap_window": [70, 0, 80, 10]}, "holds no pixel of the minimap"),
        ({"grid_resolution": 4}, "grid_resolution"),
        ({"functions": ["select_point select on own"]}, "too many arguments"),
        ({"screen_window": [1, 2, 3]}, "screen_window: .*four numbers"),
        ({"step_mul": 0}, "step_mul"),
        ({"action_cost": float("nan")}, "action_cost"),
        ({"game_version": 4.1}, "such as 4.10.0"),
    ],
)
def test_a_faulty_setting_names_the_cause(keys, message):
    with pytest.raises(UserError, match=message):
        read(**keys)
