from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from sc2bot.backends.resource_types import ids_of_the_kind
from sc2bot.engine.maps import load_map
from sc2bot.interface import ENEMY, OWN
from sc2bot.viewer.drawing import draw_snapshot
from sc2bot.viewer.looks import COLOURS, LOOKS, TEAMS, look_of
from tests.recording.sample_games import (
    CHARGE,
    Noise,
    play,
    reinforced_losses,
    saved_episodes,
    scripted_episode,
    siege,
    skirmish,
)
from tests.viewer.browsing import colour_at, find, pixel, point_at, rgb, scrub


def test_each_death_is_marked_at_a_wave_s_end_and_no_survivor_is(show, banelings):
    arrays, page = banelings.arrays, show([banelings])
    page.keyboard.press("h")
    losses = arrays["death_frame"][arrays["death_alliance"] == OWN]
    frame = reinforced_losses(banelings)[0]
    scrub(page, frame)
    now = banelings.snapshot(frame)
    for _, _, alliance, x, y in now.deaths[now.deaths["loop"] == now.loop].tolist():
        assert colour_at(page, "marks", x, y)[3] == 255
        point_at(page, x, y)
        expect(page.locator("#tip")).to_contain_text("Marine, killed" if alliance == OWN else "ling, killed")
    marks = now.deaths[now.deaths["loop"] > now.loop - 24]
    for unit in banelings.snapshot(frame - 1).units:
        if np.hypot(marks["x"] - unit["x"], marks["y"] - unit["y"]).min() > 0.7:
            assert colour_at(page, "marks", unit["x"], unit["y"])[3] == 0
    expect(page.locator(".counter:has-text('Lost') b")).to_have_text(str(np.sum(losses <= frame)))


def test_a_unit_s_tooltip_goes_when_it_dies(show, banelings):
    page, frame = (
        show([banelings]),
        banelings.arrays["death_frame"][banelings.arrays["death_alliance"] == OWN][0],
    )
    before, after = (banelings.snapshot(each).units for each in (frame - 1, frame))
    marine = before[(before["alliance"] == OWN) & ~np.isin(before["tag"], after["tag"])][0]
    scrub(page, frame - 1)
    point_at(page, marine["x"], marine["y"])
    health = f"Marine, health {np.ceil(marine['health']):.0f}/45"
    expect(page.locator("#tip")).to_contain_text(health)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#position")).to_contain_text(f"Step {frame} of")
    expect(page.locator("#tip")).not_to_contain_text(health)


def first_unit(episode, matches):
    for frame in range(episode.steps):
        units = episode.snapshot(frame).units
        for unit in units[matches(units)]:
            return frame, unit
    pytest.fail("The episode has no such unit.")


def test_a_structure_says_what_it_trains_and_a_site_how_far_it_is_built(show, base):
    page = show([base])
    frame, barracks = first_unit(
        base, lambda units: (units["product"] == 48) & (units["product_progress"] > 0.5)
    )
    scrub(page, frame)
    point_at(page, barracks["x"], barracks["y"])
    expect(page.locator("#tip")).to_contain_text(
        f"Training: Marine, {int(100 * barracks['product_progress'])}% done"
    )
    assert find(page, "units", rgb(COLOURS["training"]))[1] > 20
    # A Marine takes 400 loops, so the other half takes 25 steps.
    marines = [np.sum(base.snapshot(frame + later).units["unit_type"] == 48) for later in (23, 26)]
    assert marines[0] == 0 < marines[1]

    frame, site = first_unit(base, lambda units: abs(units["build_progress"] - 0.45) < 0.04)
    scrub(page, frame)
    point_at(page, site["x"], site["y"])
    expect(page.locator("#tip")).to_contain_text(f"SupplyDepot, {int(100 * site['build_progress'])}% built")
    expect(page.locator("#tip")).not_to_contain_text("health")
    expect(page.locator("#legend")).not_to_contain_text("Health bar")


def test_zooming_in_follows_the_fight_and_dragging_moves_the_field(show, banelings):
    page, frame = show([banelings]), banelings.arrays["death_frame"][0]
    scrub(page, frame)
    marines, size = rgb(TEAMS[OWN]["body"]), page.locator("#stage").bounding_box()
    whole, cell = find(page, "units", marines)[1], pixel(page, 31, 30) - pixel(page, 30, 30)
    page.click("#zoom-in")
    assert pixel(page, 31, 30) - pixel(page, 30, 30) == pytest.approx(2 * cell)
    assert find(page, "units", marines)[1] > 3 * whole

    start, before = (size["x"] + 300, size["y"] + 200), pixel(page, 30, 30)
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(start[0], start[1] + 30, steps=3)
    page.mouse.up()
    assert pixel(page, 30, 30) - before == pytest.approx([0, 30], abs=1)
    page.keyboard.press("Shift+Z")
    assert find(page, "units", marines)[1] == whole


def own_units_in_view(page, episode, frame):
    units, size = episode.snapshot(frame).units, page.locator("#stage").bounding_box()
    places = [pixel(page, unit["x"], unit["y"]) for unit in units[units["alliance"] == OWN]]
    return sum(0 < x < size["width"] and 0 < y < size["height"] for x, y in places)


def test_the_wheel_zooms_in_on_the_pointer_and_play_goes_back_to_the_fight(show, banelings):
    page = show([banelings])
    point_at(page, 33, 21)
    before = pixel(page, 33, 21)
    for _ in range(5):
        page.mouse.wheel(0, -120)
    page.wait_for_function("() => player.field.view.zoom > 5")
    assert pixel(page, 33, 21)[0] == pytest.approx(before[0], abs=6)
    assert own_units_in_view(page, banelings, 0) == 0
    page.keyboard.press("Space")
    page.wait_for_function("() => player.position > 3")
    page.keyboard.press("Space")
    for frame in (page.evaluate("player.shown"), banelings.arrays["death_frame"][0]):
        scrub(page, frame)
        assert sum(find(page, "units", rgb(team["body"]))[1] for team in TEAMS.values()) > 1000


def test_zoomed_in_on_a_scattered_army_the_view_keeps_a_unit_in_it(show, tmp_path):
    path = siege(tmp_path, "")
    Path(path).write_text(Path(path).read_text().replace(", selected: true", ""))
    play(path, {"functions": ["no_op"]}, Noise, max_steps=1, replay_dir=tmp_path)
    page = show(episodes := saved_episodes(tmp_path))
    for _ in range(3):
        page.keyboard.press("z")
    assert own_units_in_view(page, episodes[0], 0) == 1


def test_a_shard_s_tooltip_has_no_amount_and_a_mineral_field_s_has(show, base, tmp_path):
    episodes = [scripted_episode("CollectMineralShards", tmp_path, max_steps=1), base]
    page = show(episodes)
    for index, episode in enumerate(episodes):
        expect(page.locator("body")).to_have_attribute("data-episode", str(index))
        page.uncheck("#overlay")
        _, unit = first_unit(episode, lambda units: np.isin(units["unit_type"], (1680, 341)))
        assert unit["contents"] > 0
        point_at(page, unit["x"], unit["y"])
        amount = f", {unit['contents']} left" * index
        expect(page.locator("#tip")).to_have_text(episode.about.type_names[unit["unit_type"]] + amount)
        page.keyboard.press("]")


def test_the_legend_has_the_selection_box_and_each_side_s_deaths(show, banelings, tmp_path):
    play("DefeatRoaches", {"functions": ["select_rect 4"]}, Noise, max_steps=2, replay_dir=tmp_path)
    page = show([banelings, *saved_episodes(tmp_path)])
    for name, alliance in (("Own unit lost", OWN), ("Enemy killed", ENEMY)):
        swatch = page.locator(f"#legend > span:text-is('{name}') canvas")
        middle = swatch.evaluate("(canvas) => [...canvas.getContext('2d').getImageData(22, 22, 1, 1).data]")
        assert middle[:3] == rgb(TEAMS[alliance]["body"])
    page.keyboard.press("]")
    expect(page.locator("#legend")).to_contain_text("Selection box")
    expect(page.locator("#legend")).not_to_contain_text("Own unit lost")


@pytest.mark.parametrize("engine_id", [341, 342], ids=["mineral fields", "geysers"])
def test_the_real_game_s_other_resource_types_look_like_the_engine_s(engine_id):
    ids = ids_of_the_kind(engine_id)
    from pysc2.lib.units import Neutral

    assert len(ids) > 5
    assert all(look_of(each, True, Neutral(each).name) == LOOKS[engine_id] for each in ids)


def test_the_legend_names_what_this_episode_shows_and_nothing_else(show, chases, tmp_path):
    page = show([scripted_episode("FindAndDefeatZerglings", tmp_path, max_steps=80), chases[0]])
    shown = set(page.locator("#legend > span").all_inner_texts())
    assert shown >= {
        "Zergling (enemy)",
        "Fog: unexplored",
        "Fog: seen before",
        "Health bar",
        "Trail",
        "Enemy killed",
    }
    page.keyboard.press("]")
    expect(page.locator("#legend")).to_contain_text("Beacon")
    assert not {"Fog: unexplored", "Health bar", "Enemy killed", "Selection box"} & set(
        page.locator("#legend > span").all_inner_texts()
    )


@pytest.fixture(scope="module")
def fight(tmp_path_factory):
    folder = tmp_path_factory.mktemp("skirmish")
    play(skirmish(folder), CHARGE, Noise, replay_dir=folder, value_kind=None)
    return saved_episodes(folder)[0]


def half_shielded(units):
    return (units["shields"] > 0.2 * units["shields_max"]) & (units["shields"] < 0.8 * units["shields_max"])


def test_the_page_shows_walls_shields_and_each_type_of_a_map(show, fight):
    page, (frame, unit) = show([fight]), first_unit(fight, half_shielded)
    expect(page.locator("#note")).to_have_text("A fight <b>beside</b> a wall.")
    assert set(page.locator("#legend > span").all_inner_texts()) >= {
        "Fusion Core", "Stalker", "Marauder", "Zealot (enemy)", "Hydralisk (enemy)", "Spine Crawler (enemy)",
        "Wall", "Shields",
    }  # fmt: skip
    assert abs(find(page, "ground", rgb(COLOURS["cliff"]))[0] - pixel(page, 25, 21.5)).max() < 2
    point_at(page, 25.9, 22.9)
    expect(page.locator("#tip")).to_have_text("Wall")
    assert find(page, "units", rgb(COLOURS["shields"]))[1] == 0
    scrub(page, frame)
    assert find(page, "units", rgb(COLOURS["shields"]))[1] > 5
    point_at(page, unit["x"], unit["y"])
    expect(page.locator("#tip")).to_contain_text(
        f"shields {np.ceil(unit['shields']):.0f}/{unit['shields_max']:.0f}"
    )


def test_videos_and_the_window_draw_walls_shields_and_deaths(fight):
    def count(snapshot, colour):
        return (draw_snapshot(snapshot, 800) == rgb(COLOURS[colour])).all(axis=2).sum()

    first, shielded = fight.snapshot(0), fight.snapshot(first_unit(fight, half_shielded)[0])
    assert count(first, "cliff") == pytest.approx(6 * (800 / 24) ** 2, rel=0.05)
    assert count(first, "shields") == 0 < count(shielded, "shields")
    death = fight.snapshot(fight.arrays["death_frame"][0])
    assert count(death, "text") > count(replace(death, deaths=first.deaths), "text") + 20


def test_each_of_the_engine_s_types_has_its_own_look_and_any_other_structure_its_name(fight):
    types = load_map("MoveToBeacon").type_names
    assert types.keys() <= LOOKS.keys()
    [core] = fight.snapshot(0).units[fight.snapshot(0).units["unit_type"] == 30]
    look = look_of(30, core["is_structure"], fight.about.type_names[30])
    assert (look.name, look.captioned) == ("Fusion Core", True)
