"""Makes the README's GIF: the start of one test episode, with the agent's values as a heat map.

Usage: python scripts/readme_gif.py [RUN]. Without a run, the shipped policy plays.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import sc2bot
from sc2bot.recording.folder import recordings_in
from sc2bot.recording.format import load_recording
from sc2bot.viewer.video import write_gif

ROOT = Path(__file__).resolve().parents[1]
MAP = "CollectMineralShards"
STEPS = 64


def main() -> None:
    player = {"save_dir": sys.argv[1]} if sys.argv[1:] else {"env": MAP, "pretrained": True}
    with tempfile.TemporaryDirectory() as folder:
        sc2bot.evaluate(**player, episodes=1, save_replay=True, replay_dir=folder)
        [episode] = load_recording(recordings_in(Path(folder))[0]).episodes
    path = ROOT / "docs" / "images" / "agent.gif"
    write_gif(episode, path, np.arange(0, STEPS, 2 / 3))
    print(f"{path}: {path.stat().st_size // 1000} KB; the whole episode scored {episode.score:g}.")


if __name__ == "__main__":
    main()
