import base64
import json
import re
import shutil
import subprocess
import sys
import webbrowser
import zlib

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image

import sc2bot
from sc2bot.cli.main import main
from sc2bot.recording import folder
from sc2bot.training.watch import watch as watch_in_python
from tests.recording.sample_games import BEACON, FORMAT_1, Chaser, play
from tests.sc2replay.synthetic import Script, start_roaches


@pytest.fixture(autouse=True)
def headless(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def run(tmp_path):
    short = BEACON | {"game_steps_per_episode": 24}
    play("MoveToBeacon", short, Chaser, replay_dir=tmp_path / "my rün/replays", training=True)
    play("MoveToBeacon", short, Chaser, until=2, replay_dir=tmp_path / "my rün/replays")
    return tmp_path / "my rün"


def watch(*arguments):
    return main(["watch", *map(str, arguments)])


def manifest(path):
    return json.loads(re.search(r'id="manifest"[^>]*>(.*?)</script>', path.read_text("utf-8"))[1])


def page_arrays(path):
    """Of the first episode."""
    packed = re.search(r'id="episode-0"[^>]*>(.*?)</script>', path.read_text("utf-8"))[1]
    data = zlib.decompress(base64.b64decode(packed))
    return {
        name: np.ndarray(place["shape"], place["dtype"], data, place["offset"])
        for name, place in manifest(path)["episodes"][0]["arrays"].items()
    }


def labels(path):
    return [episode["about"]["label"] for episode in manifest(path)["episodes"]]


def test_a_run_becomes_one_page_whose_path_is_printed(run, capsys):
    assert watch(run) == 0
    printed = capsys.readouterr()
    assert printed.out == f"{run / 'replay.html'}\n"
    assert "No browser can be opened" in printed.err
    assert labels(run / "replay.html") == ["Training, step 0", "Test 1", "Test 2"]
    assert manifest(run / "replay.html")["first"] == 2
    assert watch(run, "--episode=2", "--out=one.html") == 0
    assert labels(run.parent / "one.html") == ["Test 1"]


def test_with_a_display_the_page_is_opened(run, monkeypatch):
    opened = []
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr(webbrowser, "open", opened.append)
    assert watch(run) == watch(run, "--out=quiet.html") == 0
    assert opened == [(run / "replay.html").as_uri()]


def test_a_notebook_gets_the_page_or_the_video_and_no_browser(run, monkeypatch):
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setitem(sys.modules, "ipykernel", None)
    monkeypatch.setattr(webbrowser, "open", pytest.fail)
    first, second = (watch_in_python(run, episode=number) for number in (1, 2))
    assert first.path == second.path == run / "replay.html"
    assert "Training, step 0" in first._repr_html_()
    assert "Training, step 0" not in second._repr_html_()
    for name in ("a.gif", "a.mp4"):
        shown = watch_in_python(run, out=run / name)
        assert base64.b64encode((run / name).read_bytes()).decode() in shown._repr_html_()


@pytest.mark.parametrize("wrong", [{"source": 3}, {"episode": 0}, {"episode": "2"}, {"out": True}])
def test_a_wrong_argument_from_python_is_named(wrong):
    with pytest.raises(sc2bot.UserError, match=r"must be a path|is a whole number"):
        watch_in_python(**{"source": FORMAT_1} | wrong)


def test_only_our_own_page_is_replaced(run):
    (run / "replay.html").write_text("my notes")
    assert watch(run) == watch(run) == 0
    assert sorted(path.name for path in run.glob("*.html")) == ["replay-2.html", "replay.html"]
    assert (run / "replay.html").read_text() == "my notes"


def test_a_damaged_recording_does_not_hide_the_others(run, capsys):
    (run / "replays/test-0002.npz").write_bytes(b"PK")
    assert watch(run) == 0
    assert labels(run / "replay.html") == ["Training, step 0", "Test 1"]
    assert "test-0002.npz is damaged" in capsys.readouterr().err


def test_videos_and_episode_numbers_skip_a_damaged_recording_as_the_page_does(run, tmp_path, capsys):
    assert watch(run / "replays/test-0001.npz", "--out=expected.gif") == 0
    for name in ("train-0000000000.npz", "test-0002.npz"):
        (run / "replays" / name).write_bytes(b"PK")
    assert watch(run, "--out=last.gif") == watch(run, "--episode=1", "--out=one.html") == 0
    assert (tmp_path / "last.gif").read_bytes() == (tmp_path / "expected.gif").read_bytes()
    assert labels(tmp_path / "one.html") == ["Test 1"]
    assert watch(run, "--episode=2") == 2
    assert "holds 1." in capsys.readouterr().err


def test_a_crowded_run_shows_its_newest(run, monkeypatch, capsys):
    monkeypatch.setattr(folder, "PAGE_FILES", 2)
    assert watch(run) == 0
    assert labels(run / "replay.html") == ["Test 1", "Test 2"]
    assert "newest 2 of 3" in capsys.readouterr().err


def test_a_recording_is_known_by_its_content_and_needs_no_tensorflow_or_engine(tmp_path):
    shutil.copy(FORMAT_1, "from server.SC2Replay")
    program = (
        "import sys; from sc2bot.cli.main import main; main(['watch', 'from server.SC2Replay']); "
        "assert not {'tensorflow', 'numba'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", f"import sys; sys.path[:0] = {sys.path}; {program}"], check=True)
    assert len(labels(tmp_path / "from-server-replay.html")) == 3


def test_a_real_replay_is_shown_as_a_reconstruction(tmp_path):
    script = Script("DefeatRoaches")
    start_roaches(script)
    script.loops = 200
    script.save(tmp_path / "game.SC2Replay")
    assert watch("game.SC2Replay") == 0
    [episode] = manifest(tmp_path / "game-replay.html")["episodes"]
    assert episode["about"]["origin"]["reconstruction"]
    assert set(episode["about"]["type_names"].values()) >= {"Marine", "Roach"}
    assert episode["source"].endswith("re-enacted in sc2bot's engine")


def test_a_run_without_a_recording_plays_its_checkpoint(tmp_path):
    sc2bot.train(env="CartPole-v1", save_dir="run", number_steps=50, eval_episodes=1)
    assert watch("run") == 0
    [episode] = manifest(tmp_path / "run/replay.html")["episodes"]
    assert episode["about"]["agent"]["value_kind"] == "q"
    assert episode["score"] == sc2bot.evaluate("run", episodes=1).mean
    assert not (tmp_path / "run/replays").exists()


def test_the_shipped_policy_clicks_on_its_hottest_cell(tmp_path, capsys):
    assert watch("--env=MoveToBeacon", "--pretrained") == 0
    page = tmp_path / "MoveToBeacon-replay.html"
    assert capsys.readouterr().out == f"{page}\n"
    assert list(tmp_path.iterdir()) == [page]
    [episode] = manifest(page)["episodes"]
    assert episode["score"] > 15
    arrays = page_arrays(page)
    spatial = arrays["slot"].astype(int) - len(episode["about"]["agent"]["slots"]) + arrays["heat"].shape[1]
    greedy = np.flatnonzero((spatial >= 0) & (arrays["explored"] == 0))
    assert len(greedy) > 200
    assert (arrays["heat"][greedy, spatial[greedy], *arrays["cell"][greedy].T] == 255).all()


def test_a_policy_gradient_run_shows_probabilities(tmp_path):
    short = {"game_steps_per_episode": 80, "num_envs": 1, "number_steps": 10, "eval_episodes": 1}
    sc2bot.train(env="MoveToBeacon", agent="ppo", save_dir="run", save_replay=True, **short)
    assert watch("run", "--episode=1") == 0
    [episode] = manifest(tmp_path / "run/replay.html")["episodes"]
    assert episode["about"]["agent"]["value_kind"] == "policy"
    arrays = page_arrays(tmp_path / "run/replay.html")
    assert arrays["slot_value"].sum(axis=1) == pytest.approx(np.ones(10), abs=1e-4)
    assert (arrays["chosen_value"] > 0).all()


def test_a_baseline_is_played_first(tmp_path):
    assert watch("--map=movetobeacon", "--agent=scripted") == 0
    [episode] = manifest(tmp_path / "MoveToBeacon-replay.html")["episodes"]
    assert (episode["steps"], episode["source"]) == (240, "sc2bot's engine")
    assert episode["score"] > 15


@pytest.mark.parametrize("episode", [1, 2, 3], ids=["heat", "fog", "Gymnasium"])
def test_videos_move(tmp_path, episode):
    assert watch(FORMAT_1, f"--episode={episode}", "--out=a.gif") == 0
    with Image.open(tmp_path / "a.gif") as gif:
        first = np.array(gif.convert("RGB"))
        gif.seek(gif.n_frames - 1)
        assert (first != np.array(gif.convert("RGB")))[40:-40].any()
        assert gif.n_frames > 2

    assert watch(FORMAT_1, f"--episode={episode}", "--out=-new folder/a.MP4") == 0
    about, *frames = imageio_ffmpeg.read_frames(str(tmp_path / "-new folder/a.MP4"))
    assert (about["codec"], about["pix_fmt"][:7]) == ("h264", "yuv420p")
    assert (
        abs(np.frombuffer(frames[0], np.uint8).astype(int) - np.frombuffer(frames[-1], np.uint8)).max() > 100
    )


def test_mp4_names_its_missing_package(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    assert watch(FORMAT_1, "--out=a.mp4") == 2
    assert "pip install imageio-ffmpeg" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name one thing to watch"),
        ([FORMAT_1, "--env=MoveToBeacon"], "Name one thing to watch"),
        ([FORMAT_1, FORMAT_1], "Name one thing to watch"),
        (["missing"], "There is no file or folder at missing"),
        (["notes.txt"], "neither a recording of sc2bot's nor a StarCraft II replay"),
        (["cut.SC2Replay"], "cut.SC2Replay is a damaged replay"),
        ([FORMAT_1, "--out=a.avi"], "--out must end in .html, .gif or .mp4"),
        ([FORMAT_1, "--out=notes.txt/a.gif"], "Cannot write"),
        ([FORMAT_1, "--episode=4"], "There is no episode 4"),
        ([FORMAT_1, "--pretrained"], "is already recorded"),
        ([FORMAT_1, "--backend=sc2"], "the game cannot play"),
        (["cut.SC2Replay", "--backend=sc2", "--episode=2"], "takes no --episode"),
        (["~no-such-user/run"], "There is no file or folder at ~no-such-user"),
        (["."], ". holds no run and no recordings"),
        ([".", "--seed=1"], "no checkpoint to play"),
        ([".", "--agent=scripted"], "--agent goes with --env"),
        (["--env=MoveToBeacon"], "Say who is to play"),
        (["--env=MoveToBeacon", "--agent=ppo"], "name its run folder"),
        (["--env=MoveToBeacon", "--agent=random", "--pretrained"], "one of --pretrained"),
        (
            ["--env=MoveToBeacon", "--pretrained", "--checkpoint=7"],
            "--checkpoint picks a run's checkpoint",
        ),
        (["--env=MoveToBacon", "--agent=random"], "Did you mean MoveToBeacon?"),
    ],
)
def test_a_mistake_gets_one_message(tmp_path, capsys, arguments, message):
    (tmp_path / "notes.txt").write_text("hello")
    (tmp_path / "cut.SC2Replay").write_bytes(b"MPQ\x1b" + bytes(40))
    assert watch(*arguments) == 2
    printed = capsys.readouterr()
    assert message in printed.err
    assert (printed.out, printed.err.count("\n")) == ("", 1)
