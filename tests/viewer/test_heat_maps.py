import io

import numpy as np
import pytest
from PIL import Image, ImageSequence
from playwright.sync_api import expect

from sc2bot.agents.policy import Decision
from sc2bot.interface import ENEMY, OWN
from sc2bot.recording.description import Description
from sc2bot.recording.format import RecordedEpisode, load_recording
from sc2bot.viewer.heat_maps import SteadyHeat
from sc2bot.viewer.looks import COLOURS, HEAT, TEAMS
from sc2bot.viewer.video import write_gif
from sc2bot.viewer.window import Window
from tests.recording.sample_games import (
    BEACON,
    FORMAT_2,
    Chaser,
    Noise,
    agent_settings,
    play,
    saved_episodes,
    siege,
)
from tests.viewer.browsing import BEACON_GREEN, HOTTEST, WHITE, colour_at, find, pixel, point_at, rgb, scrub

# Plays at 60 pictures a second. Gives a canvas's mean opacity in each, and the share of it that changed.
PLAY_AND_MEASURE = """([id, pictures]) => {
  const canvas = document.getElementById(id);
  const [means, changes] = [[], []];
  let before;
  togglePlaying();
  for (let picture = 0; picture < pictures; picture++) {
    cancelAnimationFrame(player.nextTick);
    tick(picture * 1000 / 60);
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    let [sum, change] = [0, 0];
    before ??= data;
    for (let i = 3; i < data.length; i += 4) {
      sum += data[i];
      change += Math.abs(data[i] - before[i]);
    }
    means.push(sum / (data.length / 4));
    changes.push(change / sum);
    before = data;
  }
  togglePlaying();
  return [means, changes];
}"""


class Valued:
    """Greedy on the values that `rate(codec, step)` gives to all actions."""

    def __init__(self, spec, rate):
        self.codec, self.rate, self.steps = spec.codec, rate, 0

    def act(self, observation):
        self.steps += 1
        values = np.where(self.codec.allowed(observation), self.rate(self.codec, self.steps), -np.inf)
        return Decision(values.argmax(axis=1), values)


def valued_episode(folder, env, settings, rate, **watching):
    play(env, settings, lambda spec: Valued(spec, rate), replay_dir=folder, **watching)
    return saved_episodes(folder)[0]


@pytest.fixture(scope="module")
def in_turns(tmp_path_factory):
    """Selects and moves in turn. A selection is not available straight after another."""

    def rate(codec, step):
        slots, rows, _ = codec.split(np.arange(codec.size))
        wanted = codec.names.index("select_point" if step % 2 else "Move_screen")
        return np.where(slots == codec.names.index("Move_screen"), rows, -rows) + 100.0 * (slots == wanted)

    settings = agent_settings("CollectMineralShards", game_steps_per_episode=320)
    episode = valued_episode(tmp_path_factory.mktemp("turns"), "CollectMineralShards", settings, rate)
    assert (np.diff(episode.arrays["slot"].astype(int)) != 0).all()
    return episode


@pytest.mark.parametrize("view", [{}, {"screen_window": (1.5, 2.25, 24, 18)}], ids=["screen", "window"])
def test_the_hottest_cell_is_where_a_greedy_click_landed(show, tmp_path, view):
    play("MoveToBeacon", BEACON | view, Chaser, replay_dir=tmp_path)
    page = show(saved_episodes(tmp_path))
    places = set()
    for step in (1, 20, 39):
        scrub(page, step)
        hottest, area = find(page, "heat", HOTTEST)
        click, beacon = find(page, "clicks", WHITE)[0], find(page, "ground", BEACON_GREEN)[0]
        assert abs(hottest - click).max() < 1.5
        # The policy aims by its planes, and the beacon is drawn from the units: the two must agree.
        assert abs(hottest - beacon).max() < 1.25 * np.sqrt(area)
        expect(page.locator("#manner")).to_contain_text("greedy")
        expect(page.locator(".bar.chosen .name")).to_have_text("Move_screen")
        places.add(tuple(hottest))
    assert len(places) > 1


def test_the_heat_map_can_be_turned_off_and_read_under_the_pointer(show, chases):
    page = show(chases)
    scrub(page, 1)
    (x, y), _ = find(page, "heat", HOTTEST)
    page.hover("#stage", position={"x": float(x), "y": float(y)})
    expect(page.locator("#tip")).to_have_text("Beacon Move_screen here: about 0.0, the best")
    page.keyboard.press("h")
    expect(page.locator("#tip")).not_to_contain_text("Move_screen")
    assert find(page, "heat", HOTTEST)[1] == 0
    page.click("#overlay")
    assert find(page, "heat", HOTTEST)[1] > 0


def test_each_spatial_function_has_its_heat_map_on_a_moving_camera(show, tmp_path):
    settings = BEACON | {"functions": ("Attack_screen", "move_camera"), "minimap_resolution": 32}
    play("FindAndDefeatZerglings", settings, Noise, replay_dir=tmp_path)
    [episode] = saved_episodes(tmp_path)
    page = show([episode])
    for name in settings["functions"]:
        step = max(step for step in range(episode.steps) if episode.commands(step)[0].name == name)
        assert episode.snapshot(step).camera != episode.snapshot(0).camera
        scrub(page, step)
        click = find(page, "clicks", WHITE)[0]
        assert abs(find(page, "heat", HOTTEST)[0] - click).max() < 1.5
    page.click("#map-bars .bar:not(.chosen)")
    expect(page.locator(".bar.shown .name")).to_have_text("Attack_screen")
    assert not abs(find(page, "heat", HOTTEST)[0] - click).max() < 1.5


def test_a_small_chance_does_not_read_as_none(show, chases):
    about = chases[0].about.model_dump()
    about["agent"]["value_kind"] = "policy"
    chances = np.resize(np.float32([1 / 84**2 / 4, 1e-9]), chases[0].steps)
    page = show(
        [RecordedEpisode(Description.model_validate(about), chases[0].arrays | {"chosen_value": chances})]
    )
    expect(page.locator("#manner")).to_have_text("chance 0.004%")
    scrub(page, 1)
    expect(page.locator("#manner")).to_have_text("chance <0.001%")


def test_the_tooltip_follows_the_step(show, tmp_path):
    def rate(codec, step):
        return step + np.linspace(0, 0.001, codec.size)

    page = show([valued_episode(tmp_path, "CollectMineralShards", BEACON, rate)])
    scrub(page, 2)
    point_at(page, 33, 28)
    expect(page.locator("#tip")).to_contain_text("Move_screen here: about 3.00")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#tip")).to_contain_text("Move_screen here: about 4.00")


def test_a_pinned_function_says_where_it_cannot_click_and_when_its_map_is_old(show, in_turns):
    page = show([in_turns])
    page.click(".bar:has-text('select_point')")
    scrub(page, 2)
    units = in_turns.snapshot(2).units
    marine = units[(units["unit_type"] == 48) & ~units["selected"]][0]
    point_at(page, marine["x"], marine["y"])
    expect(page.locator("#tip")).to_contain_text("select_point here: about")
    point_at(page, 22.2, 35.8)
    expect(page.locator("#tip")).to_have_text("select_point cannot click here")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#heat-note")).to_have_text("Not available now. This map is from step 2.")


def test_one_value_for_all_cells_is_said_in_place_of_a_scale(show, tmp_path):
    page = show(
        [
            valued_episode(
                tmp_path, "MoveToBeacon", BEACON, lambda codec, _: codec.split(np.arange(codec.size))[0] / 4
            )
        ]
    )
    scrub(page, 2)
    expect(page.locator("#heat-note")).to_have_text("Every cell that it may click has the same value, 0.500.")
    expect(page.locator("#scale")).to_be_hidden()


@pytest.mark.parametrize("pinned", [False, True])
def test_the_heat_map_is_steady_while_the_page_plays(show, in_turns, pinned):
    page = show([in_turns], width=800)
    scrub(page, 1)
    if pinned:
        page.click(".bar:has-text('Move_screen')")
    means = np.array(page.evaluate(PLAY_AND_MEASURE, ["heat", 45])[0])
    expect(page.locator("#position")).to_contain_text("Step 5 of")
    assert means.min() > 0.95 * means.max() > 10


def test_the_heat_map_is_steady_in_a_gif(in_turns, tmp_path):
    write_gif(in_turns, tmp_path / "a.gif", np.arange(1, 12, 0.5))
    with Image.open(tmp_path / "a.gif") as gif:
        reds = np.array(
            [np.mean(frame.convert("RGB").getchannel("R")) for frame in ImageSequence.Iterator(gif)]
        )
    assert reds.min() > 0.95 * reds.max() > 40


def test_a_policy_s_probabilities_read_as_percentages(show, tmp_path):
    def rate(codec, step):
        chances = np.zeros(codec.size)
        chances[[0, 1]] = 0.1, 0.9 if step == 1 else 0.15
        chances[codec.join(2, [10, 12], [16, 16])] = 0.5, 0.25
        return chances

    episode = valued_episode(tmp_path, "MoveToBeacon", BEACON, rate, value_kind="policy")
    page = show([episode])
    scrub(page, 1)
    expect(page.locator("#manner")).to_have_text("chance 50.0%")
    expect(page.locator(".bar .value")).to_have_text(["75.0%", "10.0%", "15.0%"])
    assert abs(find(page, "heat", HOTTEST)[0] - find(page, "clicks", WHITE)[0]).max() < 1.5
    x, y = episode.commands(1)[0].point
    point_at(page, x, y - 2 * 24 / 32)
    expect(page.locator("#tip")).to_contain_text("Move_screen here: about 25.0%")


def test_a_minimap_click_is_in_the_middle_of_the_hottest_cell(show, tmp_path):
    name = "FindAndDefeatZerglings"
    settings = agent_settings(name, functions=["Attack_minimap"])
    play(name, settings, Noise, max_steps=8, replay_dir=tmp_path)
    [episode] = saved_episodes(tmp_path)
    assert episode.about.agent.grid > episode.about.agent.areas[0].pixels
    page, steady = show([episode]), SteadyHeat(episode.about.agent)
    for step in range(1, episode.steps):
        scrub(page, step)
        x, y = episode.commands(step)[0].point
        assert abs(find(page, "heat", HOTTEST)[0] - find(page, "clicks", WHITE)[0]).max() < 1.5
        point_at(page, x + 0.8, y - 0.8)
        expect(page.locator("#tip")).to_contain_text(", the best")

        steady.add(episode.arrays["slot"][step], episode.arrays["heat"][step], (0, 0))
        heat = steady.picture(100)
        [(row, column)] = np.argwhere(heat.levels == 255)
        assert (heat.area.left + 2 * column + 1, heat.area.top - 2 * row - 1) == (x, y)


def test_the_crosshair_stands_for_the_chosen_cell_when_its_unit_is_in_another(show, tmp_path):
    name = "DefeatZerglingsAndBanelings"
    play(name, agent_settings(name, functions=["Attack_screen"]), Noise, max_steps=25, replay_dir=tmp_path)
    [episode] = saved_episodes(tmp_path)
    page, elsewhere = show([episode]), 0
    for step in range(1, episode.steps):
        scrub(page, step)
        click = episode.commands(step)[0].point
        if colour_at(page, "heat", *click)[3] < HEAT["q"][255, 3]:
            elsewhere += 1
            point_at(page, *click)
            expect(page.locator("#tip")).to_contain_text(", the best")
    assert elsewhere


def test_large_q_values_that_lie_close_together_can_be_told_apart(show, tmp_path):
    def rate(codec, step):
        slots, rows, _ = codec.split(np.arange(codec.size))
        clicks = 1345.95 + 0.04 * rows / (codec.height - 1)
        return np.float32(np.where(slots >= codec.other_size, clicks, 1300 + 90 * (step == 1) * slots))

    page = show([valued_episode(tmp_path, "MoveToBeacon", BEACON, rate, max_steps=9)])
    scrub(page, 3)
    expect(page.locator("#low")).to_have_text("best \N{MINUS SIGN} 0.04")
    expect(page.locator("#high")).to_have_text("best 1345.990")
    area = page.evaluate("player.field.shown.heat")
    point_at(page, 33, area["top"] - 15.5 * area["cellHeight"])
    expect(page.locator("#tip")).to_contain_text("about 1345.969, 0.021 below the best")


def test_a_few_cells_of_the_grid_are_filled_too_and_the_rest_are_bare(show, in_turns):
    page = show([in_turns])
    cell = (pixel(page, 31, 30) - pixel(page, 30, 30))[0]
    assert in_turns.commands(0)[0].name == "select_point"
    assert find(page, "heat", HOTTEST)[1] == pytest.approx(cell**2, rel=0.15)
    assert colour_at(page, "heat", 22.2, 35.8)[3] == 0
    scrub(page, 1)
    assert colour_at(page, "heat", 22.2, 35.8)[3] > 100, "even the worst cell that it may click is filled"


def hot_siege(folder, **watching):
    """Every cell but the first has the highest value, so the whole fight lies under the brightest heat."""
    name = siege(folder, "")
    settings = agent_settings(name, functions=["Move_screen"], game_steps_per_episode=48)
    return valued_episode(
        folder,
        name,
        settings,
        lambda codec, _: np.arange(codec.size) > codec.other_size,
        **watching,
    )


def assert_readable(picture):
    """The heat fills the picture, and each thing on the field keeps its own colour."""

    def count(colour):
        return (abs(picture[40:-40, :, :3].astype(int) - colour).max(axis=2) <= 24).sum()

    assert count(HOTTEST) > 0.4 * picture[40:-40, :, 0].size
    parts = {
        "Marine": TEAMS[OWN]["body"],
        "Zergling": TEAMS[ENEMY]["body"],
        "the depot's rim": TEAMS[OWN]["wall"],
        "health bar": COLOURS["healthy"],
        "dark edges": COLOURS["ink"],
    }
    assert {name for name, colour in parts.items() if count(rgb(colour)) < 15} == set()


def test_units_bars_and_labels_stay_readable_on_the_hottest_map(show, tmp_path, monkeypatch):
    pictures = []
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(Window, "show", lambda self, picture, per_second: pictures.append(picture))
    episode = hot_siege(tmp_path, render=True)
    assert_readable(pictures[4])

    write_gif(episode, tmp_path / "a.gif", np.array([4]))
    with Image.open(tmp_path / "a.gif") as gif:
        assert_readable(np.array(gif.convert("RGB")))

    page = show([episode])
    scrub(page, 4)
    screenshot = np.array(Image.open(io.BytesIO(page.locator("#stage").screenshot())))
    assert_readable(screenshot)
    x, y = pixel(page, 40, 22).astype(int)
    label = screenshot[y - 6 : y + 12, x - 14 : x + 14, :3]
    assert min((label.max(axis=2) < 40).sum(), (label[..., 2] > 215).sum()) > 15, "light letters, dark edges"


@pytest.fixture(scope="module")
def few_pixels(tmp_path_factory):
    """As release 0.2's policies do, it values only a few single pixels, and others at each step."""
    folder, random = tmp_path_factory.mktemp("pixels"), np.random.default_rng(0)
    play("MoveToBeacon", BEACON | {"screen_resolution": 64}, Chaser, replay_dir=folder)
    [episode] = saved_episodes(folder)
    heat = episode.arrays["heat"]
    kept = (heat == 255) | (random.random(heat.shape) < 0.01)
    return RecordedEpisode(episode.about, episode.arrays | {"heat": heat * kept})


def test_each_of_a_few_pixels_gets_a_mark_that_can_be_read(show, few_pixels):
    page = show([few_pixels])
    scrub(page, 3)
    assert abs(find(page, "marks", HOTTEST)[0] - find(page, "clicks", WHITE)[0]).max() < 3
    x, y = few_pixels.commands(3)[0].point
    assert colour_at(page, "marks", x, y)[3] == 0, "what lies on the cell stays in sight"
    point_at(page, x + 0.05, y)
    expect(page.locator("#tip")).to_contain_text(", the best")


def test_a_recording_of_format_2_shows_its_values(show):
    page = show(load_recording(FORMAT_2).episodes)
    scrub(page, 1)
    assert find(page, "heat", HOTTEST)[1] + find(page, "marks", HOTTEST)[1] > 0


def test_marks_fade_in_and_out_while_the_page_plays(show, few_pixels):
    page = show([few_pixels], width=800)
    scrub(page, 20)
    _, changes = page.evaluate(PLAY_AND_MEASURE, ["marks", 45])
    assert 0 < max(changes) < 0.25


def test_marks_fade_in_and_out_in_a_video(few_pixels):
    steady, opacities = SteadyHeat(few_pixels.about.agent), []
    for step in range(20, 40):
        steady.add(few_pixels.arrays["slot"][step], few_pixels.arrays["heat"][step], (0, 0))
        opacities += [steady.picture(1 / 24).opacity for _ in range(4)]
    assert np.min(np.sum(opacities, axis=(1, 2))) > 20
    assert 0 < abs(np.diff(opacities, axis=0)).max() < 0.3
