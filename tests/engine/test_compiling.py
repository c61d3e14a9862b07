import os
import shutil
import subprocess
import sys
from pathlib import Path

import filelock

from sc2bot.engine.games import Games
from sc2bot.engine.kernel import entries

PLAY = """
from sc2bot.engine.games import Games

games = Games("BuildMarines")
games.reset([0], [0])
print(games.state["minerals"][0])
"""

KERNEL = """
from sc2bot.engine.compiling import cached_njit

@cached_njit
def answer():
    return {}

print(answer(), sum(answer.stats.cache_hits.values()))
"""


def run(*arguments, **environment):
    return subprocess.run(
        [sys.executable, *arguments], env=os.environ | environment, capture_output=True, text=True, check=True
    )


def test_a_second_process_waits_for_the_first_ones_compile_and_then_loads_it(tmp_path):
    Games("MoveToBeacon")
    ours = Path(entries.reset._cache.cache_path)
    folder = shutil.copytree(ours, tmp_path / "sc2bot" / ours.name, ignore=shutil.ignore_patterns("complete"))
    with filelock.FileLock(folder / "lock"):
        second = subprocess.Popen(
            [sys.executable, "-c", PLAY],
            env=os.environ | {"XDG_CACHE_HOME": str(tmp_path)},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        message = second.stderr.readline()
        (folder / "complete").touch()
    assert second.communicate() == ("50\n", "")
    assert message.startswith("Waiting for another process")


def test_the_cache_goes_by_content_and_not_by_path_or_date(tmp_path):
    def answer(folder, value, cache="cache"):
        source = tmp_path / folder / "kernel.py"
        source.parent.mkdir(exist_ok=True)
        source.write_text(KERNEL.format(value))
        os.utime(source, (0, 0) if folder == "here" else None)
        return run(source, XDG_CACHE_HOME=str(tmp_path / cache)).stdout.split()

    assert answer("here", 1) == ["1", "0"]
    assert answer("there", 1) == ["1", "1"]
    assert answer("here", 2) == ["2", "0"]
    assert answer("here", 2, cache="here/kernel.py/unwritable") == ["2", "0"]
