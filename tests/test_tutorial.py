"""Executes the tutorial in a real kernel, with a few steps of training."""

import subprocess
import sys
from pathlib import Path

import nbformat

TUTORIAL = Path(__file__).parent.parent / "docs/tutorial.ipynb"
SHORT = """
TRAINING = dict(number_steps=8, num_envs=2, game_steps_per_episode=16, eval_episodes=1, xla=False)
ABLATION = {}
EPISODES = 1
"""


def test_the_tutorial_runs_and_shows_a_replay_a_plot_and_a_table(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    notebook = nbformat.read(TUTORIAL, 4)
    [settings] = [cell for cell in notebook.cells if cell.id == "settings"]
    settings.source += SHORT
    nbformat.write(notebook, copy := tmp_path / TUTORIAL.name)
    # In another process: importing nbclient would make this one look like a notebook to `watch`.
    execute = [sys.executable, "-c", "from nbclient.cli import main; main()", "--inplace", copy]
    subprocess.run(execute, check=True)

    notebook = nbformat.read(copy, 4)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output.data for output in outputs if output.output_type == "execute_result"]
    replay, table = (each["text/html"] for each in shown if "text/html" in each)
    assert replay.startswith("<iframe") and "DefeatRoaches" in replay
    assert sum("image/png" in each for each in shown) == 1
    assert all(f"<td>{agent}</td><td>2</td>" in table for agent in ("dqn", "ppo"))
    assert any(
        "dueling=false" in output.get("text", "").lower() and "IQM" in output.text for output in outputs
    )
    assert not [output.text for output in outputs if "sc2bot: " in output.get("text", "")]
