import numpy as np
import pytest

from sc2bot.engine.games import BLANK_LAYERS
from sc2bot.interface import ENEMY, MINIMAP_LAYERS, NEUTRAL, SCREEN_LAYERS


def layer(game, name):
    return game.games.screen(0, [name])[0]


@pytest.mark.parametrize(
    ("name", "size", "pixels"),
    [
        ("Marine", 16, 1),
        ("Roach", 32, 1),
        ("Marine", 64, 4),
        ("Marine", 84, 9),
        ("CommandCenter", 64, 177),
        ("SupplyDepot", 84, 69),
        ("VespeneGeyser", 84, 97),
        ("Refinery", 84, 112),
    ],
)
def test_footprints_are_those_of_the_real_game(arena, name, size, pixels):
    game = arena("DefeatRoaches", empty=True, screen_size=(size, size))
    game.add(name, 30.5, 27.5)
    assert np.count_nonzero(layer(game, "unit_type")) == pixels


def test_a_large_disc_has_its_area(arena):
    game = arena("DefeatRoaches", empty=True, screen_size=(256, 256))
    game.add("CommandCenter", 33, 25)
    assert layer(game, "unit_density").sum() == pytest.approx(np.pi * (2.75 * 256 / 24) ** 2, rel=0.02)


@pytest.mark.parametrize("size", [(24, 24), (84, 84), (64, 40), (17, 31)])
def test_a_unit_covers_the_pixel_of_its_centre(arena, size):
    for seed in range(5):
        game = arena("CollectMineralShards", seed, screen_size=size)
        image = layer(game, "player_relative")
        assert image.shape == size[::-1]
        for x, y in map(game.pixel, game.all("Marine") + game.all("MineralShard")):
            assert y < 0 or image[y, x]


def test_the_values_of_each_layer(field):
    marine, roach = field.add("Marine", 25, 30), field.add("Roach", 40, 22, ENEMY)
    field.run(1)
    shard = field.add("MineralShard", 25, 30, NEUTRAL)
    marine["life"], marine["selected"] = 15, True
    images = dict(zip(SCREEN_LAYERS, field.games.screen(0, SCREEN_LAYERS), strict=True))
    expected = {
        "player_relative": (1, 4),
        "player_id": (1, 2),
        "unit_type": (48, 110),
        "selected": (1, 0),
        "unit_hit_points": (15, 145),
        "unit_hit_points_ratio": (85, 255),
        "unit_density": (2, 1),
        "visibility_map": (2, 2),
    }
    for name, values in expected.items():
        assert tuple(images[name][field.pixel(unit)[::-1]] for unit in (marine, roach)) == values, name
    assert set(images["unit_type"].flat) == {0, 48, 110, shard["unit_type"]}
    area = np.pi * (0.375**2 + 2 * 0.5**2) * (64 / 24) ** 2
    assert images["unit_density_aa"].sum() / 16 == pytest.approx(area, rel=0.15)


def test_a_layer_is_the_same_alone_as_among_all_and_only_the_blank_ones_are_blank(arena):
    game = arena("BuildMarines")
    game.now["minerals"] = 100
    game.order("Build_SupplyDepot", game.all("SCV")[0], (34, 32))
    game.call(3, to=(63, 63))
    game.until(lambda: game.all("SupplyDepot") and any(each["carrying"] for each in game.all("SCV")))
    game.run(4)
    for draw, names in ((game.games.screen, SCREEN_LAYERS), (game.games.minimap, MINIMAP_LAYERS)):
        for name, image in zip(names, draw(0, names), strict=True):
            assert np.array_equal(image, draw(0, [name])[0]), name
            assert image.any() != (name in BLANK_LAYERS or "shields" in name), name


def test_the_playable_area_lies_where_the_real_game_shows_it(arena):
    def extent(image):
        rows, columns = image.nonzero()
        return columns.min(), columns.max(), rows.min(), rows.max()

    game = arena("MoveToBeacon")
    assert extent(layer(game, "visibility_map")) == (3, 60, 3, 44)
    assert extent(game.games.minimap(0, ["pathable"])[0]) == (11, 53, 20, 54)
    assert extent(arena("BuildMarines").games.minimap(0, ["visibility_map"])[0] == 2) == (22, 43, 28, 43)
    assert extent(game.games.minimap(0, ["camera"])[0]) == (21, 44, 27, 50)
    cropped = arena("MoveToBeacon", crop_minimap=True, minimap_size=(44, 44))
    assert extent(cropped.games.minimap(0, ["visibility_map"])[0]) == (0, 43, 0, 31)


def test_the_ground_is_low_and_open_beyond_the_playable_area_and_buildable_under_structures(arena):
    game = arena("BuildMarines")
    assert not layer(game, "height_map").any() and not game.games.minimap(0, ["height_map"]).any()
    assert layer(game, "buildable").all() and layer(arena("MoveToBeacon"), "pathable").all()
    x, y = game.pixel(game.one("CommandCenter"))
    assert (layer(game, "pathable")[y, x], layer(game, "pathable")[-1, -1]) == (0, 1)


def test_the_beacon_hides_a_marine(arena):
    game = arena("MoveToBeacon")
    marine, beacon = game.one("Marine"), game.one("Beacon")
    marine["x"], marine["y"] = game.place(beacon)
    assert set(layer(game, "player_relative").flat) == {0, NEUTRAL}


def test_the_selection_does_not_show_in_an_episodes_first_observation(arena):
    game = arena("DefeatRoaches")
    assert not layer(game, "selected").any()
    game.run(1)
    assert layer(game, "selected").sum() == 9 * 4


@pytest.mark.parametrize("width", [7, 24, 50, 64])
def test_a_pixel_shows_the_cell_under_its_centre(arena, width):
    game = arena("FindAndDefeatZerglings", screen_size=(width, width + 3))
    game.now["visibility"][12:44, 10:54] = np.random.default_rng(0).integers(1, 3, (32, 44))
    for x, y in [(22.013, 16.017), (41.307, 39.109)]:
        game.games.move_camera(0, x, y)
        columns = np.floor(x + (np.arange(width) + 0.5 - width / 2) * 24 / width).astype(int)
        rows = np.floor(y - (np.arange(width + 3) + 0.5 - (width + 3) / 2) * 24 / width).astype(int)
        expected = game.now["visibility"][np.ix_(rows, columns)]
        assert np.array_equal(layer(game, "visibility_map"), expected)


def test_units_in_the_fog_are_on_no_layer(arena):
    game = arena("FindAndDefeatZerglings")
    relative, visibility = game.games.minimap(0, ["player_relative", "visibility_map"])
    assert np.count_nonzero(relative == ENEMY) == sum(each["visible"] for each in game.all("Zergling")) < 4
    assert set(visibility[relative > 0]) == {2}
