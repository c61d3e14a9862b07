import json
import xml.etree.ElementTree as ElementTree

import pytest
from PIL import Image

import sc2bot
from sc2bot.analysis.curves import POINTS, band, read_groups
from sc2bot.analysis.plotting import draw_plot
from sc2bot.cli.main import main


def write_run(folder, scores, game=None, **settings):
    folder.mkdir()
    (folder / "run.json").write_text(json.dumps({"format": 1, "stages": [{"from_step": 0, "game": game}]}))
    (folder / "config.yaml").write_text(json.dumps({"env": "CartPole-v1", "agent": "dqn", **settings}))
    rows = [{"step": 100 * i, "seconds": 2 * i, "score": score} for i, score in enumerate(scores, 1)]
    (folder / "metrics.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder


def test_seeds_are_grouped_and_other_settings_are_not(tmp_path):
    runs = [
        write_run(tmp_path / "a", [1, 2], seed=0, gamma=0.9),
        write_run(tmp_path / "b", [3, 8, 9], seed=1, gamma=0.9, log_steps=300),
        write_run(tmp_path / "c", [5], seed=0, gamma=0.99),
        write_run(tmp_path / "d", [5], seed=0, agent="ppo"),
    ]
    groups = read_groups([*runs, runs[0]])
    assert [group.label for group in groups] == ["dqn, gamma=0.9", "dqn, gamma=0.99", "ppo"]
    shared = band([run.curve("step", "score") for run in groups[0].runs])
    assert [part.tolist() for part in shared] == [[100, 200], [2, 5], [1, 2], [3, 8]]

    by_steps, by_time = draw_plot(groups[:1]).axes
    assert [line.get_xydata().tolist() for line in by_steps.lines[:2]] == [
        [[100, 2], [200, 5]],
        [[200, 8], [300, 9]],
    ]
    assert by_time.lines[0].get_xydata().tolist() == [[2, 2], [4, 5]]
    assert len(by_steps.collections) == len(by_time.collections) == 1


def test_runs_of_different_lengths_are_not_seeds_of_one_experiment(tmp_path):
    runs = [write_run(tmp_path / str(n), [1, 2], seed=n, number_steps=n) for n in (200, 300)]
    assert [group.label for group in read_groups(runs)] == ["dqn, number_steps=200", "dqn, number_steps=300"]


def test_the_band_is_the_interval_of_the_mean_and_not_the_range(tmp_path):
    runs = [write_run(tmp_path / str(seed), [seed, seed], seed=seed) for seed in range(11)]
    shown = sc2bot.plot(runs)
    heights = shown.figure.axes[0].collections[0].get_paths()[0].vertices[:, 1]
    assert (heights.min(), heights.max()) == pytest.approx((5 - 1.87, 5 + 1.87), abs=0.2)  # 1.96 sd / sqrt(n)
    assert shown.path is None and shown._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("change", "what", "published"),
    [
        ({"frames": 2}, "observations", True),
        ({"functions": ["select_army", "Move_screen"]}, "actions", True),
        ({"take_turns": True}, "actions", True),  # of a run from an earlier release
        ({"step_mul": 4}, "episode length", False),
    ],
)
def test_unequal_protocols_get_a_warning(tmp_path, monkeypatch, capsys, change, what, published):
    monkeypatch.setattr("sc2bot.analysis.plotting.BASELINE_EPISODES", 1)
    runs = [
        write_run(tmp_path / name, [1], env="MoveToBeacon", **own) for name, own in (("a", {}), ("b", change))
    ]
    for shown in (runs, runs[1:]):
        legend = sc2bot.plot(shown).figure.axes[1].get_legend().get_texts()
        assert any("published" in each.get_text() for each in legend) == published
    assert capsys.readouterr().err.count(f"differ in {what} ({next(iter(change))})") == 1


def test_a_folder_with_nothing_to_draw_does_not_hide_the_others(tmp_path, capsys):
    (tmp_path / "scripted/replays").mkdir(parents=True)
    (tmp_path / "curves.png").touch()
    write_run(tmp_path / "just begun", [])
    run = write_run(tmp_path / "trained", [1, 2])
    [group] = read_groups(list(tmp_path.iterdir()))
    assert [each.folder for each in group.runs] == [run]
    assert capsys.readouterr().err.count("Skipped: ") == 3


def test_a_reference_line_stays_clear_of_the_edge(tmp_path):
    by_steps, _ = draw_plot(read_groups([write_run(tmp_path / "run", [37, 500])])).axes
    random_score, (low, high) = by_steps.lines[-1].get_ydata()[0], by_steps.get_ylim()
    assert random_score < 37
    assert random_score - low > 0.04 * (high - low)


def test_a_long_run_is_averaged_and_rows_without_a_score_are_skipped(tmp_path):
    [group] = read_groups([write_run(tmp_path / "run", [0, 2, None, "x"] * 2 * POINTS)])
    assert group.runs[0].curve("step", "score").y.tolist() == [1] * POINTS


def test_reference_lines_say_whose_game_they_are_from(tmp_path, capsys):
    settings = {"env": "MoveToBeacon", "agent": "$a_b$ <i>", "screen_resolution": 16}
    run = write_run(tmp_path / "run", [1, 20], game="engine", **settings)
    assert main(["plot", str(run), f"--out={tmp_path / 'a.svg'}"]) == 0
    assert capsys.readouterr().out == f"{tmp_path / 'a.svg'}\n"
    texts = [each.text for each in ElementTree.parse(tmp_path / "a.svg").iterfind(".//{*}text")]
    assert {"MoveToBeacon on sc2bot's engine", "$a_b$ <i>", "GrandMaster (published, real game): 28"} <= set(
        texts
    )
    levels = dict(text.split(" (sc2bot's engine): ") for text in texts if "(sc2bot's engine)" in text)
    assert float(levels["random"]) < 5 < 20 < float(levels["scripted"])


def test_a_task_that_cannot_be_played_here_is_still_drawn(tmp_path, capsys):
    run = write_run(tmp_path / "run", [1, 20], env="SomeoneElses-v0")
    assert main(["plot", str(run)]) == 0
    assert "no random or scripted line" in capsys.readouterr().err
    with Image.open(run / "curves.png") as image:
        assert image.format == "PNG"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name at least one run folder"),
        (["empty", "missing"], "There is no run folder at missing"),
        (["~no-such-user/run"], "There is no run folder at ~no-such-user"),
        (["empty/replays"], "replays is not a run folder"),
        (["empty"], "empty has no scores yet"),
        (["empty", "--out=a.bmp"], "--out must end in .png, .svg or .pdf"),
    ],
)
def test_a_mistake_gets_one_message(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    (write_run(tmp_path / "empty", []) / "replays").mkdir()
    assert main(["plot", *arguments]) == 2
    assert message in capsys.readouterr().err
