import pytest
from playwright.sync_api import expect

from sc2bot.recording.format import RecordedEpisode, load_recording
from tests.recording.sample_games import FORMAT_1, Noise, agent_settings, play, saved_episodes
from tests.viewer.browsing import scrub

# The headings and rows that take up room and have nothing to show.
EMPTY_PARTS = """() => {
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.offsetHeight);
  const isBlank = (each) => !each?.innerText.trim();
  const bare = shown("h2").filter(({ nextElementSibling: next }) => (
    isBlank(next) && isBlank(next.nextElementSibling)
  ));
  const blank = shown(".bar, .entry .name, .counter, .badge, #note, #legend").filter(isBlank);
  return [...bare, ...blank].map((each) => each.outerHTML);
}"""


@pytest.mark.parametrize("width", [800, 1280])
def test_the_controls_are_in_view_and_the_wheel_scrolls_the_log(show, base, width):
    page = show([base], width=width)
    for control in ("#play", "#back", "#speed", "#scrub", "#position", "#zoom-in", "#legend", "#log"):
        expect(page.locator(control)).to_be_in_viewport(ratio=0.99)
    assert page.locator("#log").bounding_box()["height"] >= 7 * 19
    page.hover("#log")
    page.mouse.wheel(0, 300)
    expect(page.locator(".entry:has(.step:text-is('0'))")).not_to_be_in_viewport()
    expect(page.locator("#position")).to_contain_text("Step 0 of")


@pytest.mark.parametrize("name", ["CollectMineralsAndGas", "FindAndDefeatZerglings"])
def test_the_planes_the_bars_and_the_log_are_all_in_view_at_720_high(show, tmp_path, name):
    play(name, agent_settings(name), Noise, max_steps=150, replay_dir=tmp_path)
    page = show(saved_episodes(tmp_path) * 2)
    assert page.locator(".bar").count() >= 8
    for part in page.locator("#planes figure, #vector div, .bar, #scale:visible, #log").all():
        expect(part).to_be_in_viewport(ratio=0.99)


def test_the_field_keeps_its_size_while_the_counters_change(show, base):
    player, score = base.arrays["player"].copy(), base.arrays["score"].copy()
    player[100:, 1:], score[101:] = 12345, 12345
    page = show([RecordedEpisode(base.about, base.arrays | {"player": player, "score": score})])
    sizes = """() => [0, 99, 100, 101, 700].map((step) => {
      pauseAt(step);
      return `${byId("field").offsetTop} ${byId("field").offsetHeight} ${byId("clock").offsetLeft}`;
    })"""
    for width in range(900, 1401, 50):
        page.set_viewport_size({"width": width, "height": 720})
        assert len(set(page.evaluate(sizes))) == 1, width


def test_a_long_action_can_be_read_whole(show, chases):
    name = "Build_SupplyDepot_screen off own off MineralField off VespeneGeyser off selected"
    about = chases[0].about.model_copy(update={"command_names": (name,) * 3})
    page = show([RecordedEpisode(about, chases[0].arrays)], width=800)
    scrub(page, 1)
    text = "{} at {:.1f}, {:.1f}".format(name, *chases[0].commands(1)[0].point)
    expect(page.locator("#action")).to_have_text(text)
    assert page.locator("#action").evaluate(
        "(box) => box.scrollHeight <= box.clientHeight && box.scrollWidth <= box.clientWidth"
    )
    assert page.get_attribute(".entry.current", "title").startswith(text)
    expect(page.locator(".entry.current .place")).to_be_in_viewport(ratio=0.99)


def test_a_log_row_stays_put_under_a_double_click(show, base):
    page = show([base])
    scrub(page, 300)
    box = page.locator("#log").bounding_box()
    x, y = box["x"] + 60, box["y"] + box["height"] - 25
    under_pointer = f"document.elementFromPoint({x}, {y}).closest('.entry').firstChild.textContent"
    step = page.evaluate(under_pointer)
    assert step != "300"
    page.mouse.dblclick(x, y, delay=30)
    expect(page.locator("#position")).to_contain_text(f"Step {step} of")
    assert page.evaluate(under_pointer) == step


def test_the_log_takes_the_keyboard(show, banelings):
    page = show([banelings])
    steps = page.locator(".entry .step").all_inner_texts()
    page.locator("#map-bars .bar").last.focus()
    for _ in range(4):  # past the panels that scroll, which some browsers stop at
        page.keyboard.press("Tab")
        if page.locator(".entry:focus").count():
            break
    for key, row in (("ArrowDown", 1), ("ArrowDown", 2), ("ArrowUp", 1), ("PageDown", 11)):
        page.keyboard.press(key)
        expect(page.locator("#position")).to_contain_text(f"Step {steps[row]} of")
        expect(page.locator(".entry.current:focus")).to_be_in_viewport()


def test_no_heading_or_row_is_empty(show, tmp_path, banelings):
    play("Pendulum-v1", {}, Noise, max_steps=3, replay_dir=tmp_path)
    play("MoveToBeacon", {"functions": ["select_army"]}, Noise, max_steps=3, replay_dir=tmp_path)
    play("MoveToBeacon", {}, Noise, max_steps=3, replay_dir=tmp_path, value_kind=None)
    episodes = [*saved_episodes(tmp_path), *load_recording(FORMAT_1).episodes, banelings]
    page = show(episodes)
    for index, episode in enumerate(episodes):
        page.select_option("#episode", str(index))
        expect(page.locator("body")).to_have_attribute("data-episode", str(index))
        for step in (0, episode.steps):
            scrub(page, step)
            assert page.evaluate(EMPTY_PARTS) == []
