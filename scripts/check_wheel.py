"""Builds the wheel, checks that it holds every file, and uses it from outside the checkout.

Usage: python scripts/check_wheel.py               # the wheel, on this environment's dependencies
       python scripts/check_wheel.py --installed   # only use the sc2bot that this Python has installed
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PLACE_IN_WHEEL = {"sc2bot": "sc2bot", "configs": "sc2bot/_configs", "maps": "sc2bot/_maps"}
PRETRAINED_FLOOR = 20  # the random agent scores 1

# In one process, since each would spend most of its time loading TensorFlow.
TRAIN_TEST_AND_WATCH = """
import sc2bot
from sc2bot.cli.main import main

print(sc2bot.__file__)
for command in (
    "train --env=MoveToBeacon --number_steps=200 --num_envs=4 --training_start=100 --learn_freq=50 "
    "--batch_size=32 --eval_episodes=0 --noxla",
    "test --env=MoveToBeacon --pretrained --episodes=4 --json",
    "watch --env=MoveToBeacon --pretrained --out=page.html",
):
    if status := main(command.split()):
        raise SystemExit(status)
"""
PYSC2_AGENT = "pysc2 -m pysc2.bin.agent --map=MoveToBeacon --norender --max_episodes=1"


def require(holds: object, fault: str) -> None:
    if not holds:
        raise SystemExit(f"FAILED: {fault}")


def run(*command: str | Path, folder: Path) -> str:
    """Its stdout, and then its stderr."""
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    require(done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}")
    return done.stdout + done.stderr


def build(scratch: Path) -> Path:
    # From a copy, since setuptools would also pack what an earlier build left in the checkout.
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", folder=ROOT)
    files = [name for name in listed.split("\0") if (ROOT / name).is_file()]
    for name in files:
        (scratch / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, scratch / "source" / name)
    run(sys.executable, "-m", "build", "--outdir", scratch, "source", folder=scratch)
    (wheel,) = scratch.glob("*.whl")

    parts = (name.partition("/") for name in files)
    wanted = {f"{PLACE_IN_WHEEL[top]}/{rest}" for top, _, rest in parts if top in PLACE_IN_WHEEL}
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    require(packed == wanted, f"the wheel lacks {wanted - packed} and adds {packed - wanted}; see setup.cfg")
    print(f"{wheel.name} holds all {len(wanted)} files.")
    return wheel


def use(command: Path, folder: Path) -> None:
    location, result, *_ = run(sys.executable, "-c", TRAIN_TEST_AND_WATCH, folder=folder).splitlines()
    require(not Path(location).is_relative_to(ROOT), f"{location} is the checkout's, not an installed copy")
    require(any(folder.glob("model/MoveToBeacon-dqn/checkpoints/*.npz")), "training left no checkpoint")
    score = json.loads(result)["mean"]
    require(score >= PRETRAINED_FLOOR, f"the shipped policy scored {score}")
    require("<canvas" in (folder / "page.html").read_text("utf-8"), "the page has no field")
    said = run(command, *PYSC2_AGENT.split(), folder=folder)
    require("Episode 1 finished" in said, f"the pysc2 agent finished no episode:\n{said}")
    print(f"{Path(location).parent} trains, scores {score:.1f}, makes a page and runs a pysc2 agent.")


def main(arguments: list[str]) -> None:
    require(arguments in ([], ["--installed"]), __doc__)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        os.environ["XDG_DATA_HOME"] = str(scratch / "data")
        os.environ.pop("PYTHONPATH", None)
        if arguments:
            use(Path(sys.executable).with_name("sc2bot"), scratch)
            return
        target = scratch / "site"
        run(
            sys.executable,
            "-m",
            "pip",
            "install",
            "--no-deps",
            "--target",
            target,
            build(scratch),
            folder=scratch,
        )
        os.environ["PYTHONPATH"] = str(target)
        use(target / "bin" / "sc2bot", scratch)


if __name__ == "__main__":
    main(sys.argv[1:])
