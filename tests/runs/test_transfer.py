"""A policy of the default network on another map: as a test, and as the start of a new run."""

from pathlib import Path

import numpy as np
import pytest
from ruamel.yaml import YAML

import sc2bot
from sc2bot.runs.loading import from_run
from sc2bot.runs.transfer import transferred

SMALL = {
    "num_envs": 2,
    "batch_size": 8,
    "n_step": 2,
    "learn_freq": 8,
    "mem_size": 64,
    "eval_episodes": 0,
    "xla": False,
    "quiet": True,
}
PLAIN = """
seconds: 4
playable: {x: [22, 44], y: [20, 36]}
groups:
  marine: {unit: Marine, owner: own, at: [[26, 28]], selected: true}
  shards: {unit: MineralShard, owner: neutral, at: [[30, 24], [36, 31]]}
score:
  reached: {MineralShard: 1}
"""
# The Roach is never placed at the start, so both maps begin with the same units.
GUARDED = PLAIN.replace(
    "score:", "  guard: {unit: Roach, owner: enemy, count: 0, refill: 1, every: 3}\nscore:"
)
WIDE = GUARDED.replace("x: [22, 44]", "x: [12, 54]")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("curriculum")
    for name, text in {"plain": PLAIN, "guarded": GUARDED, "wide": WIDE}.items():
        (folder / f"{name}.yaml").write_text(text)
    sc2bot.train(
        folder / "plain.yaml",
        save_dir=folder / "first",
        number_steps=48,
        training_start=8,
        optimizer="adam",
        **SMALL,
    )
    return folder


def start_from_first(folder, name):
    """Without any update."""
    run = folder / f"on_{name}"
    sc2bot.train(folder / f"{name}.yaml", save_dir=run, init_from=folder / "first", number_steps=2, **SMALL)
    return run, YAML(typ="safe").load(run / "config.yaml")


def first_values(run):
    player = sc2bot.load(run)
    with player.make_env() as env:
        env.reset(seed=0)
        observation, *_, info = env.step(0)  # no unit is selected before the first step
        return player.values(observation, info["action_mask"])


def test_a_new_run_gets_what_its_map_needs_and_values_old_actions_as_before(folder):
    run, settings = start_from_first(folder, "guarded")
    assert {"enemy", "health"} <= set(settings["screen_layers"]) and "Roach" in settings["unit_types"]
    assert settings["functions"][-2:] == ["Attack_screen", "Move_screen"]

    before, after = first_values(folder / "first"), first_values(run)
    cells = 22 * 16
    moves_before, moves_after = before[-cells:], after[-cells:]
    assert np.ptp(moves_before) > 0
    np.testing.assert_allclose(
        moves_after - moves_after.max(), moves_before - moves_before.max(), atol=0.02 * np.ptp(moves_before)
    )
    assert after[-2 * cells : -cells].max() < moves_after.max()


@pytest.mark.parametrize(("name", "steps_counted"), [("guarded", 2), ("plain", 50)])
def test_the_scale_of_the_returns_is_measured_anew_only_on_another_map(folder, name, steps_counted):
    run, _ = start_from_first(folder, name)
    assert from_run(run, "last").checkpoint.policy["returns/count"] == pytest.approx(steps_counted, abs=1.5)


def test_a_map_with_a_minimap_takes_the_weights_of_one_without(folder):
    run, settings = start_from_first(folder, "wide")
    assert settings["minimap_layers"] and "move_camera" in settings["functions"]
    new, old = (from_run(each, "last").checkpoint.policy for each in (run, folder / "first"))
    kernels = [key for key in old if "/screen_conv" in key]
    assert kernels and all(np.array_equal(new[key], old[key]) for key in kernels)


def test_a_network_that_cannot_take_in_what_the_map_needs_is_refused(folder):
    old = Path(__file__).parent / "format_2"
    with pytest.raises(sc2bot.UserError, match=r"needs what the run in .* lacks: enemy, health, Roach"):
        sc2bot.train(folder / "guarded.yaml", save_dir=folder / "refused", init_from=old)
    assert not (folder / "refused").exists()


def test_a_test_on_another_map_says_what_the_policy_lacks(folder, capsys):
    result = sc2bot.evaluate(folder / "first", env=folder / "guarded.yaml", episodes=2)
    assert (result.env, result.episodes) == ("guarded", 2)
    said = capsys.readouterr().err
    assert all(
        each in said for each in ("cannot see enemy, health", "cannot see Roach", "cannot call Attack_screen")
    )


def test_weights_follow_their_labels():
    stored = {"layer": np.array([[1.0, 2.0], [3.0, 4.0]]), "shared": np.array([7.0])}
    fresh = {"layer": np.full((3, 2), 9.0), "shared": np.array([9.0]), "new": np.array([5.0])}
    arrays = transferred(stored, {"layer": {0: ["a", "b"]}}, fresh, {"layer": {0: ["b", "c", "a"]}})
    assert {name: each.tolist() for name, each in arrays.items()} == {
        "layer": [[3, 4], [0, 0], [1, 2]],
        "shared": [7],
        "new": [5],
    }
    with pytest.raises(sc2bot.UserError, match="does not fit its labels"):
        transferred(stored, {"layer": {0: ["a"]}}, fresh, {"layer": {0: ["b", "c", "a"]}})
