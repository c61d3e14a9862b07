import os
import subprocess
import sys

from sc2bot.engine.games import Games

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


def test_a_second_process_loads_the_engine_without_compiling():
    Games("MoveToBeacon")
    result = run(
        "-c",
        "from sc2bot.engine.games import *; g = Games('BuildMarines'); "
        "g.reset([0], [0]); print(g.status(0)[1][1])",
    )
    assert (result.stdout, result.stderr) == ("50\n", "")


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
