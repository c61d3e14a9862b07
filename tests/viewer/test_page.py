import io
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from sc2bot.recording.description import Description
from sc2bot.recording.format import RecordedEpisode, load_recording
from sc2bot.viewer.webpage import write_page
from tests.recording.sample_games import BEACON, FORMAT_1, Chaser, Noise, play, saved_episodes

QUIET = [
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
]  # fmt: skip

# The middle of the pixels of a canvas that have (nearly) this colour, and how many they are.
FIND_COLOUR = """([id, colour]) => {
  const canvas = document.getElementById(id);
  const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let [x, y, count] = [0, 0, 0];
  for (let i = 0; i < data.length / 4; i++) {
    if (data[4 * i + 3] < 200 || colour.some((value, c) => Math.abs(data[4 * i + c] - value) > 3)) continue;
    [x, y, count] = [x + (i % width), y + Math.floor(i / width), count + 1];
  }
  return [x / count, y / count, count];
}"""
HOTTEST, WHITE, PINK, BEACON_GREEN = [255, 250, 205], [255, 255, 255], [255, 122, 217], [39, 156, 96]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def show(browser, tmp_path):
    """Opens episodes, paused. At the end there must have been no error, and no request but for the page."""
    page, faults = browser.new_page(viewport={"width": 1100, "height": 700}), []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.endswith("/page.html") or faults.append(request.url))

    def open_page(episodes, autoplay=False):
        write_page(episodes, tmp_path / "page.html")
        page.emulate_media(reduced_motion="no-preference" if autoplay else "reduce")
        page.goto((tmp_path / "page.html").as_uri())
        page.wait_for_selector("body[data-episode]")
        return page

    yield open_page
    assert page.locator("#fault").is_hidden()
    page.close()
    assert faults == []


@pytest.fixture(scope="module")
def chases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chases")
    play("MoveToBeacon", BEACON, lambda spec: Chaser(spec, explore_every=5), until=2, replay_dir=folder)
    return saved_episodes(folder)


def scrub(page, step):
    page.locator("#scrub").fill(str(step))
    expect(page.locator("#position")).to_contain_text(f"Step {step} of")


def find(page, canvas, colour):
    x, y, count = page.evaluate(FIND_COLOUR, [canvas, colour])
    return np.array([x, y]), count


def test_it_plays_to_the_end_and_pauses(show, chases):
    page = show(chases, autoplay=True)
    expect(page.locator("#play")).to_have_text("Pause")
    page.select_option("#speed", "32")
    expect(page.locator("#position")).to_have_text("Step 40 of 40")
    expect(page.locator("#play")).to_have_text("Play")
    assert int(page.inner_text("#score")) == chases[0].score > 0

    page.select_option("#speed", "0.25")
    page.click("#play")
    expect(page.locator("#position")).not_to_have_text("Step 40 of 40")
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_text("Play")


def test_buttons_keys_and_the_mouse_move_through_it(show, chases):
    page = show(chases)
    for move, step in [
        (lambda: page.click("#forward"), 1),
        (lambda: page.keyboard.press("Shift+ArrowRight"), 11),
        (lambda: page.keyboard.press("ArrowLeft"), 10),
        (lambda: page.click("#back"), 9),
        (lambda: page.keyboard.press("End"), 40),
        (lambda: page.click("#scrub"), 20),
        (lambda: page.keyboard.press("Home"), 0),
        (lambda: page.click(".entry >> nth=1"), 1),
    ]:
        move()
        expect(page.locator("#position")).to_have_text(f"Step {step} of 40")
    page.keyboard.press("+")
    expect(page.locator("#speed")).to_have_value("4")
    page.keyboard.press("]")
    expect(page.locator("body")).to_have_attribute("data-episode", "1")
    scrub(page, 40)
    assert int(page.inner_text("#score")) == chases[1].score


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
    expect(page.locator("#tip")).to_contain_text("Move_screen here: about 0.000")
    page.click("#overlay")
    assert find(page, "heat", HOTTEST)[1] == 0
    page.keyboard.press("h")
    assert find(page, "heat", HOTTEST)[1] > 0


def test_an_exploratory_action_is_flagged(show, chases):
    page = show(chases)
    scrub(page, 4)
    expect(page.locator("#manner")).to_contain_text("exploratory")
    expect(page.locator(".entry.current")).to_contain_class("explored")
    assert find(page, "clicks", PINK)[1] > 0 == find(page, "clicks", WHITE)[1]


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


def test_the_planes_are_those_that_the_agent_saw(show, chases):
    page = show(chases)
    scrub(page, 7)
    expect(page.locator("figcaption")).to_have_text(["own", "neutral"])
    lit = page.locator("figure canvas >> nth=1").evaluate(
        "canvas => [...canvas.getContext('2d').getImageData(0, 0, 32, 32).data].filter((_, i) => i % 4 == 0)"
    )
    assert any(lit)
    assert np.array_equal(np.reshape(lit, (32, 32)) > 0, chases[0].arrays["planes"][7, 1] > 0)


def test_names_from_a_file_stay_text(show, chases):
    text = '</script><b id="made">$script &amp; "x"</b><!-- é'
    about = chases[0].about.model_dump()
    about["origin"] |= {"title": text, "note": text, "game": "blizzard", "build": text}
    about["agent"] |= {"slots": [text] * 3, "planes": [text] * 2}
    about |= {"label": text, "command_names": [text] * 3, "type_names": {9999: text}}
    arrays = chases[0].arrays | {"units.unit_type": np.full_like(chases[0].arrays["units.unit_type"], 9999)}
    page = show([RecordedEpisode(Description.model_validate(about), arrays)])
    for place in (
        "#title",
        "#note",
        "#source",
        "#episode",
        "#action",
        "#legend",
        "#log",
        "#planes",
        "#values",
    ):
        expect(page.locator(place)).to_contain_text(text)
    assert page.locator("#made").count() == 0


@pytest.mark.parametrize("env", ["CartPole-v1", "Pendulum-v1"])
def test_a_gymnasium_episode_shows_its_images(show, tmp_path, env):
    play(env, {}, Noise, max_steps=10, replay_dir=tmp_path, value_kind="policy")
    page = show(saved_episodes(tmp_path))
    before = page.locator("#stage").screenshot()
    scrub(page, 8)
    after = page.locator("#stage").screenshot()
    assert before != after
    assert np.median(Image.open(io.BytesIO(after)).convert("L")) > 200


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


def test_a_damaged_image_is_reported_for_its_own_episode_alone(browser, tmp_path):
    beacon, _, cart = load_recording(FORMAT_1).episodes
    damaged = RecordedEpisode(cart.about, cart.arrays | {"png": np.zeros_like(cart.arrays["png"])})
    write_page([damaged, beacon], tmp_path / "page.html")
    with browser.new_page(reduced_motion="reduce") as page:
        page.goto((tmp_path / "page.html").as_uri())
        expect(page.locator("#fault")).to_contain_text("This episode cannot be shown")
        page.keyboard.press("]")
        expect(page.locator("body")).to_have_attribute("data-episode", "1")
        expect(page.locator("#fault")).to_be_hidden()


def test_a_recording_of_format_1_opens(show):
    page = show(load_recording(FORMAT_1).episodes)
    scrub(page, 3)
    assert find(page, "heat", HOTTEST)[1] > 0
