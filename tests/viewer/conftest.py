import shutil

import pytest
from playwright.sync_api import sync_playwright

from sc2bot.viewer.webpage import write_page
from tests.recording.sample_games import (
    BEACON,
    CHARGE,
    Chaser,
    Noise,
    play,
    reinforced_losses,
    saved_episodes,
    scripted_episode,
    short_waves,
)

QUIET = [
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
]  # fmt: skip


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def show(browser, tmp_path):
    """Opens episodes, paused. At the end there must have been no error, and no request but for the page."""
    page, faults = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: "/page.html" in request.url or faults.append(request.url))

    def open_page(episodes, autoplay=False, width=1280):
        if episodes is not None:  # else the test has written page.html
            write_page(episodes, tmp_path / "page.html")
        page.set_viewport_size({"width": width, "height": 720})
        page.goto((tmp_path / "page.html").as_uri() + ("" if autoplay else "#step=0"))
        page.wait_for_selector("body[data-episode]")
        return page

    yield open_page
    assert page.locator("#fault").is_hidden()
    page.close()
    assert faults == []


@pytest.fixture(scope="session")
def chases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chases")
    play("MoveToBeacon", BEACON, lambda spec: Chaser(spec, explore_every=5), until=2, replay_dir=folder)
    return saved_episodes(folder)


@pytest.fixture(scope="session")
def banelings(tmp_path_factory):
    """An episode in which Marines die in the step that ends a wave."""
    folder = tmp_path_factory.mktemp("banelings")
    play(short_waves(folder), CHARGE, Noise, num_envs=8, until=8, replay_dir=folder)
    return next(episode for episode in saved_episodes(folder) if reinforced_losses(episode))


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    return scripted_episode("BuildMarines", tmp_path_factory.mktemp("base"), max_steps=700)
