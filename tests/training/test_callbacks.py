import os
import shutil
import subprocess

import numpy as np
import pytest
from PIL import ImageGrab

from sc2bot.agents.policy import Decision
from sc2bot.recording.columns import DEATHS
from sc2bot.recording.folder import numbered
from sc2bot.recording.format import load_recording
from sc2bot.training import record_callback, render_callback
from sc2bot.viewer import window
from tests.recording.sample_games import (
    BEACON,
    CHARGE,
    Chaser,
    Noise,
    play,
    reinforced_losses,
    saved_episodes,
    short_waves,
    skirmish,
)

SHORT = BEACON | {"game_steps_per_episode": 24}


def test_a_recording_holds_what_each_environment_saw_and_did(tmp_path):
    history = play("MoveToBeacon", BEACON | {"frames": 2}, Noise, num_envs=2, until=2, replay_dir=tmp_path)
    episodes = saved_episodes(tmp_path)
    assert [each.score for each in episodes] == [each.score for each in history[-1][2].episodes]
    for env, episode in enumerate(episodes):
        assert (episode.steps, episode.about.complete, episode.about.origin.game) == (40, True, "engine")
        assert episode.arrays["loop"].tolist() == list(range(0, 321, 8))
        for step, (observation, decision, outcome) in enumerate(history):
            newest = observation["screen"][env, :, :, 2:]
            assert np.array_equal(episode.arrays["planes"][step], newest.transpose(2, 0, 1))
            assert episode.arrays["chosen_value"][step] == decision.values[env, decision.actions[env]]
            assert episode.arrays["reward"][step] == outcome.reward[env]


def test_the_marine_stops_where_the_recording_says_it_was_sent(tmp_path):
    class OneClick:
        def __init__(self, spec):
            self.actions = iter([1, int(spec.codec.join(2, y=11, x=13))])

        def act(self, observation):
            return Decision(np.array([next(self.actions, 0)]))

    play("MoveToBeacon", BEACON | {"screen_window": (1.5, 2.25, 24, 18)}, OneClick, replay_dir=tmp_path)
    [episode] = saved_episodes(tmp_path)
    units = episode.snapshot(episode.steps).units
    [marine] = units[units["unit_type"] == 48]
    assert episode.commands(1)[0].point == pytest.approx((marine["x"], marine["y"]), abs=0.15)


def test_a_policy_s_bars_add_up_its_cells(tmp_path):
    history = play("MoveToBeacon", SHORT, Chaser, replay_dir=tmp_path, value_kind="policy")
    [episode] = saved_episodes(tmp_path)
    assert episode.arrays["slot_value"][1, 2] == pytest.approx(history[1][1].values[0, 2:].sum(), rel=1e-5)


@pytest.mark.parametrize(("value_kind", "summary"), [("policy", np.sum), ("q", np.max)])
def test_a_masked_function_s_bar_counts_only_the_cells_that_it_may_click(tmp_path, value_kind, summary):
    class Masked:
        def __init__(self, spec):
            self.codec, self.random = spec.codec, np.random.default_rng(0)

        def act(self, observation):
            allowed = self.codec.allowed(observation)
            values = np.where(allowed, self.random.random(allowed.shape), 0 if value_kind == "policy" else 9)
            return Decision(allowed.argmax(axis=1), values)

    settings = SHORT | {"functions": ["select_point"], "click_masks": True}
    history = play("MoveToBeacon", settings, Masked, replay_dir=tmp_path, value_kind=value_kind)
    (observation, decision, _), [episode] = history[0], saved_episodes(tmp_path)
    on_marine = decision.values[0, 1:][observation["click_masks"][0].ravel() > 0]
    assert 0 < len(on_marine) < 10
    assert episode.arrays["slot_value"][0, 1] == pytest.approx(summary(on_marine), rel=1e-5)


def test_a_gymnasium_episode_ends_on_its_own_score_and_last_image(tmp_path):
    history = play("CartPole-v1", {"reward_scaling": 0.5}, Noise, until=2, replay_dir=tmp_path)
    first, second = saved_episodes(tmp_path)
    assert [first.score, second.score] == [each.score for *_, step in history for each in step.episodes]
    assert first.png(first.steps) != second.png(0)


@pytest.mark.parametrize("max_steps", [4, 500], ids=["cut short", "whole"])
def test_a_gymnasium_score_is_never_the_shaped_reward(tmp_path, max_steps):
    shaping = {"reward_scaling": 0.25, "time_cost": 0.5}
    play("CartPole-v1", shaping, Noise, max_steps=max_steps, replay_dir=tmp_path)
    [episode] = saved_episodes(tmp_path)
    assert episode.arrays["score"].tolist() == list(range(episode.steps + 1))
    assert set(episode.arrays["reward"].tolist()) == {-0.25}


def test_the_window_shows_a_gymnasium_task_s_own_score(monkeypatch):
    statuses, draw = [], render_callback.with_captions

    def note_and_draw(picture, title, status, doing):
        statuses.append(status)
        return draw(picture, title, status, doing)

    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(render_callback, "with_captions", note_and_draw)
    play("CartPole-v1", {"reward_scaling": 0.1, "game_steps_per_episode": 3}, Noise, until=2, render=True)
    assert statuses == ["Score 0", "Score 1", "Score 2"] * 2


def test_a_later_test_keeps_the_earlier_one_s_episodes(tmp_path, monkeypatch):
    monkeypatch.setattr(record_callback, "TEST_EPISODES", 3)
    play("MoveToBeacon", SHORT, Chaser, num_envs=4, until=2, replay_dir=tmp_path)
    play("MoveToBeacon", SHORT, Chaser, until=5, replay_dir=tmp_path)
    assert list(numbered(tmp_path, "test")) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(("training", "name"), [(False, "test-0001"), (True, "train")])
def test_the_sc2_backend_is_recorded_too_beside_the_game_s_own_replay(tmp_path, stand_in, training, name):
    play(
        "MoveToBeacon", SHORT | {"backend": "sc2"}, Chaser, replay_dir=tmp_path / "replays", training=training
    )
    [episode] = saved_episodes(tmp_path / "replays")
    assert (episode.about.origin.backend, episode.steps) == ("sc2", 3)
    [own, *_] = load_recording(tmp_path / f"replays/{name}.SC2Replay").episodes
    assert np.array_equal(np.sort(own.snapshot(3).units["x"]), np.sort(episode.snapshot(3).units["x"]))


def test_deaths_are_the_same_on_the_sc2_backend_and_in_our_server_s_replay(tmp_path, stand_in):
    for backend in ("builtin", "sc2"):
        settings = CHARGE | {"backend": backend, "step_mul": 16, "game_steps_per_episode": 960}
        play(short_waves(tmp_path), settings, Noise, replay_dir=tmp_path / "replays")
    episodes = saved_episodes(tmp_path / "replays")
    episodes.append(load_recording(tmp_path / "replays/test-0002.SC2Replay").episodes[0])
    ours, *others = (
        sorted(zip(*(each.arrays[name].tolist() for name in DEATHS[:3]), strict=True)) for each in episodes
    )
    assert reinforced_losses(episodes[0])
    assert others == [ours, ours]


def test_walls_shields_and_structures_are_the_same_on_the_sc2_backend(tmp_path, stand_in):
    for backend in ("builtin", "sc2"):
        play(skirmish(tmp_path), CHARGE | {"backend": backend}, Noise, replay_dir=tmp_path)
    ours, theirs = (episode.snapshot(6) for episode in saved_episodes(tmp_path))
    assert ours.walls.any()
    assert np.array_equal(ours.walls, theirs.walls)
    fields = ["unit_type", "shields", "shields_max", "is_structure"]
    assert sorted(ours.units[fields].tolist()) == sorted(theirs.units[fields].tolist())


def test_training_records_only_now_and_then(tmp_path, monkeypatch):
    monkeypatch.setattr(record_callback, "TRAINING_PAUSE_SECONDS", 3600)
    play(
        "MoveToBeacon", SHORT, Chaser, num_envs=4, until=40, replay_dir=tmp_path, training=True, first_step=70
    )
    assert [each.about.label for each in saved_episodes(tmp_path)] == ["Training, step 70"]


@pytest.mark.parametrize(("limit", "value", "kept"), [("TRAINING_FILES", 5, 5), ("TRAINING_BYTES", 1, 2)])
def test_training_keeps_a_few_episodes_from_the_whole_run(tmp_path, monkeypatch, limit, value, kept):
    monkeypatch.setattr(record_callback.Periodic, "_pause", lambda self: 0)
    monkeypatch.setattr(record_callback, limit, value)
    play("MoveToBeacon", SHORT, Chaser, until=30, replay_dir=tmp_path, training=True)
    steps = list(numbered(tmp_path, "train"))
    assert (len(steps), steps[0], steps[-1]) == (kept, 0, 87)
    assert max(np.diff(steps)) <= 2 * 87 / (kept - 1)


@pytest.mark.parametrize(("max_steps", "saved"), [(2, [(2, False)]), (5, [(3, True)])])
def test_an_unfinished_episode_is_kept_only_for_want_of_a_whole_one(tmp_path, max_steps, saved):
    play("MoveToBeacon", SHORT, Chaser, until=2, max_steps=max_steps, replay_dir=tmp_path)
    assert [(each.steps, each.about.complete) for each in saved_episodes(tmp_path)] == saved


def test_an_unwritable_folder_does_not_stop_the_run(tmp_path, capsys):
    (tmp_path / "replays").touch()
    assert len(play("MoveToBeacon", SHORT, Chaser, until=2, replay_dir=tmp_path / "replays")) == 6
    assert "An episode was not saved. Cannot write" in capsys.readouterr().err


@pytest.fixture
def no_display(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(name, raising=False)


def test_render_without_a_display_says_so_and_goes_on(no_display, capsys):
    assert len(play("MoveToBeacon", SHORT, Chaser, render=True)) == 3
    assert "There is no display" in capsys.readouterr().err


@pytest.fixture
def display(no_display, monkeypatch):
    xvfb = shutil.which("Xvfb") or pytest.skip("needs Xvfb on PATH")
    command = [xvfb, "-displayfd", "1", "-screen", "0", "1000x800x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        yield
        server.terminate()


@pytest.mark.parametrize(
    ("env", "settings", "policy", "colour"),
    [("MoveToBeacon", SHORT, Chaser, (63, 140, 255)), ("CartPole-v1", {}, Noise, (202, 152, 101))],
    ids=["the Marine", "the pole"],
)
def test_render_shows_the_game_until_the_window_is_closed(
    display, monkeypatch, env, settings, policy, colour
):
    screens, show = [], window.Window.show

    def show_and_look(self, *arguments):
        import pygame

        show(self, *arguments)
        if self.is_open:
            screens.append(np.array(ImageGrab.grab(xdisplay=os.environ["DISPLAY"])))
        if len(screens) == 2 and self.is_open:
            pygame.event.post(pygame.event.Event(pygame.QUIT))

    monkeypatch.setattr(window.Window, "show", show_and_look)
    history = play(env, settings, policy, until=2, render=True)
    assert len(screens) == 2 < len(history)
    assert (screens[-1] == colour).all(axis=2).sum() > 50
