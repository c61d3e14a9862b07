import numpy as np
import pytest
from playwright.sync_api import expect

from sc2bot.recording.description import Description
from sc2bot.recording.format import RecordedEpisode, load_recording
from sc2bot.training.watch import watch
from sc2bot.viewer.webpage import write_page
from tests.recording.sample_games import FORMAT_1, Noise, play, saved_episodes, scripted_episode, siege
from tests.sc2replay.synthetic import Script, start_roaches
from tests.viewer.browsing import FIND_COLOUR, HOTTEST, PINK, WHITE, find, scrub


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


def test_an_exploratory_action_is_flagged(show, chases):
    page = show(chases)
    scrub(page, 4)
    expect(page.locator("#manner")).to_contain_text("exploratory")
    expect(page.locator(".entry.current")).to_contain_class("explored")
    assert find(page, "clicks", PINK)[1] > 0 == find(page, "clicks", WHITE)[1]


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
    picture = "document.getElementById('ground').toDataURL()"
    page.wait_for_function(f"() => ({FIND_COLOUR})(['ground', {WHITE}])[2] > 100000")
    before = page.evaluate(picture)
    scrub(page, 8)
    page.wait_for_function(f"(before) => {picture} !== before", arg=before)
    assert find(page, "ground", WHITE)[1] > 100_000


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
    expect(page.locator("#note")).to_contain_text("holds no deaths or production")


def test_the_address_keeps_the_episode_and_the_step(show, chases):
    page = show(chases)
    page.keyboard.press("]")
    expect(page.locator("body")).to_have_attribute("data-episode", "1")
    scrub(page, 17)
    page.wait_for_url("**/page.html#episode=2&step=17")
    page.reload()
    expect(page.locator("body")).to_have_attribute("data-episode", "1")
    expect(page.locator("#position")).to_have_text("Step 17 of 40")
    expect(page.locator("#play")).to_have_text("Play")
    page.evaluate("location.hash = 'episode=nine&step=1000'")
    expect(page.locator("body")).to_have_attribute("data-episode", "0")
    expect(page.locator("#position")).to_have_text("Step 40 of 40")


def test_space_plays_whatever_control_was_clicked_and_enter_works_that_control(show, chases):
    page = show(chases)
    page.select_option("#speed", "0.25")
    state = "[player.pinned, player.field.view.zoom, byId('overlay').checked]"
    for control in (
        "#forward",
        "#back",
        "#zoom-in",
        "#map-bars .bar",
        "#overlay",
        ".entry >> nth=1",
        "#scrub",
    ):
        page.click(control)
        before = page.evaluate(state)
        for label in ("Pause", "Play"):
            page.keyboard.press("Space")
            expect(page.locator("#play")).to_have_text(label)
            assert page.evaluate(state) == before
    page.press("#speed", "Space")
    expect(page.locator("#play")).to_have_text("Pause")
    scrub(page, 0)
    page.press("#forward", "Enter")
    expect(page.locator("#position")).to_have_text("Step 1 of 40")
    page.press("#overlay", "Enter")
    expect(page.locator("#overlay")).to_be_checked()


def test_the_gain_beside_the_score_belongs_to_the_highlighted_row(show, tmp_path):
    episode = scripted_episode("CollectMineralShards", tmp_path, max_steps=40)
    page = show([episode])
    stops = page.evaluate("""() => Array.from({ length: 41 }, (_, step) => {
      pauseAt(step);
      return ["#score", "#gain", ".entry.current .reward"]
        .map((each) => document.querySelector(each)?.textContent ?? "");
    })""")
    scores, gains, rewards = zip(*stops, strict=True)
    assert gains == tuple(reward and f"{reward} from this step" for reward in rewards)
    assert [int(reward or 0) for reward in rewards[:-1]] == np.diff(np.int32(scores)).tolist()
    assert 3 < sum(map(bool, gains)) < 30


def test_a_loss_of_score_is_red_and_has_its_own_row_even_with_no_shaped_reward(show, chases):
    score = np.float32([0, 10, 10, *[9] * (chases[0].steps - 2)])
    arrays = chases[0].arrays | {"score": score, "reward": np.zeros_like(chases[0].arrays["reward"])}
    page = show([RecordedEpisode(chases[0].about, arrays)])
    expect(page.locator("#gain.good")).to_have_text("+10 from this step")
    scrub(page, 2)
    expect(page.locator("#gain.bad")).to_have_text("-1 from this step")
    expect(page.locator(".entry.current .step")).to_have_text("2")
    scrub(page, 3)
    expect(page.locator("#gain")).to_be_empty()
    expect(page.locator(".entry.current .step")).to_have_text("3")


def test_the_end_gives_the_outcome_and_its_cause_and_the_clock_the_time_limit(show, tmp_path):
    for zerglings in (1, 4):
        name = siege(tmp_path, "win_by_lasting: true\nlose_when_gone: [depot]", zerglings=zerglings)
        play(name, {"functions": ["no_op"]}, Noise, replay_dir=tmp_path)
    page = show([*saved_episodes(tmp_path), load_recording(FORMAT_1).episodes[0]])
    for index, (ending, limit) in enumerate([
        ("Victory: the agent lasted until the time limit, 0:06", "of 0:06"),
        ("Defeat: the group 'depot' (SupplyDepot) was lost", "of 0:06"),
        ("End of the episode", ""),
    ]):  # fmt: skip
        expect(page.locator("body")).to_have_attribute("data-episode", str(index))
        expect(page.locator("#time-limit")).to_have_text(limit)
        page.keyboard.press("End")
        expect(page.locator("#action")).to_have_text(ending)
        page.keyboard.press("]")


def test_one_episode_of_a_real_replay_says_which_it_is(show, tmp_path):
    script = Script("DefeatRoaches")
    for loop in (0, 100, 200):
        marines, roaches = start_roaches(script, loop + (loop > 0))
        script.reset(loop + 100)
        for unit in marines + roaches:
            script.died(loop + 101, unit)
    script.loops = 301
    watch(script.save(tmp_path / "game.SC2Replay"), episode=2, out=tmp_path / "page.html")
    page = show(None)
    expect(page.locator("#note")).to_contain_text("Episode 2 of 3")
    expect(page.locator("#label")).to_have_text("Episode 2")


def test_a_notebook_s_frame_plays_the_page(browser, tmp_path):
    with browser.new_page() as page:
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.set_content(watch(FORMAT_1, out=tmp_path / "page.html")._repr_html_())
        frame = page.frame_locator("iframe")
        expect(frame.locator("body")).to_have_attribute("data-episode", "0")
        expect(frame.locator("#position")).to_have_text("Step 8 of 8")
        frame.locator("#back").click()
        expect(frame.locator("#position")).to_have_text("Step 7 of 8")
        assert faults == []
