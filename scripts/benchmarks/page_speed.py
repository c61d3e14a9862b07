"""Measures the size of recordings, and how fast their pages open and scrub, for docs/speed.md."""

import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from _tables import machine, markdown_table, replace_table
from playwright.sync_api import Browser, sync_playwright

from sc2bot.agents.scripted import scripted_policy, scripted_settings
from sc2bot.envs.factory import open_task
from sc2bot.recording.folder import recordings_in
from sc2bot.recording.format import load_recording
from sc2bot.settings.env import EnvSettings
from sc2bot.training.callbacks import open_callbacks
from sc2bot.viewer.webpage import write_page

MAPS = ("CollectMineralShards", "BuildMarines")
OFFLINE = [
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
]  # fmt: skip

# The milliseconds between frames, each of which shows another step.
SCRUB = """async (steps) => {
  const [scrub, times] = [document.getElementById("scrub"), []];
  for (const step of steps) {
    scrub.value = step;
    scrub.dispatchEvent(new Event("input"));
    await new Promise(requestAnimationFrame);
    times.push(performance.now());
  }
  return times.slice(1).map((time, i) => time - times[i]);
}"""


def record(map_name: str, folder: Path) -> Path:
    task = open_task(map_name, EnvSettings(**scripted_settings(map_name)), 1, spectated=True)
    policy, random = scripted_policy(map_name, task.spec, 1, 0), np.random.default_rng(0)
    [saver] = open_callbacks(
        task, title=map_name, value_kind="q", replay_dir=folder, render=False, training=False, episodes=1
    )
    observation, first = task.reset(0), np.ones(1, bool)
    saver.begin(observation)
    while not recordings_in(folder):
        values = random.random((1, task.spec.codec.size), np.float32)
        decision = policy.act(observation, first)._replace(values=values)
        step = task.step(decision.actions)
        saver.see(observation, decision, step)
        observation, first = step.observation, step.terminated | step.truncated
    task.close()
    return recordings_in(folder)[0]


def measure(browser: Browser, map_name: str, folder: Path) -> list[object]:
    recording, path = record(map_name, folder), folder / "page.html"
    started = time.perf_counter()
    [episode] = load_recording(recording).episodes
    write_page([episode], path)
    writing = time.perf_counter() - started

    page = browser.new_page(viewport={"width": 1280, "height": 800})
    started = time.perf_counter()
    page.goto(path.as_uri())
    page.wait_for_selector("body[data-episode]")
    page.evaluate("new Promise(requestAnimationFrame)")
    opening = time.perf_counter() - started
    frames = page.evaluate(SCRUB, np.random.default_rng(0).integers(episode.steps, size=301).tolist())
    page.close()
    return [
        map_name,
        f"{episode.steps:,}",
        episode.arrays["unit_count"].max(),
        f"{recording.stat().st_size / 1e6:.2f} MB",
        f"{path.stat().st_size / 1e6:.2f} MB",
        f"{writing:.2f} s",
        f"{opening:.2f} s",
        f"{np.median(frames):.0f} ms, {np.percentile(frames, 95):.0f} ms",
    ]


def main() -> None:
    chromium = shutil.which("chromium")
    if chromium is None:
        raise SystemExit("This needs chromium on PATH.")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        rows = [measure(browser, name, Path(folder) / name) for name in MAPS]
        setting = f"{machine()}; Chromium {browser.version}. A frame of 17 ms is the browser's 60 a second."
    header = [
        "Map",
        "Steps",
        "Most units",
        "Recording",
        "Page",
        "Writing",
        "Opening",
        "Frame: median, 95th percentile",
    ]
    replace_table("docs/speed.md", "page", f"{markdown_table(header, rows)}\n\n{setting}")


if __name__ == "__main__":
    main()
