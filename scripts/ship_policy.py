"""Puts a run's best policy into the package, for --pretrained.

.venv/bin/python scripts/ship_policy.py RUN

A test holds each policy to its published score; configs/pretrained/README.md says which runs to ship.
"""

import sys

from sc2bot.runs.checkpoints import Checkpoint, write_checkpoint
from sc2bot.runs.loading import from_run, pretrained_path


def main() -> None:
    (run,) = sys.argv[1:]
    best = from_run(run)
    path = pretrained_path(best.config.env.label)
    write_checkpoint(
        path, Checkpoint(best.checkpoint.header.model_copy(update={"agent": {}}), best.checkpoint.policy)
    )
    print(f"{path}: {best.title}, {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
