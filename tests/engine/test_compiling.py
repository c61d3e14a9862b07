import os
import shutil
import subprocess
import sys
from pathlib import Path

import filelock
import pytest

from sc2bot.engine.cache import cache_folder
from sc2bot.engine.compiling import cached_njit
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


def flip_a_bit(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize(("pattern", "damage"), [("*.nbi", lambda whole: whole[:20]), ("*.nbc", flip_a_bit)])
def test_a_damaged_file_is_compiled_anew_and_replaced(tmp_path, monkeypatch, pattern, damage):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    def answer():
        return 42

    def answer_and_hits():
        function = cached_njit(answer)
        return function(), sum(function.stats.cache_hits.values())

    answer_and_hits()
    (path,) = tmp_path.rglob(pattern)
    path.write_bytes(damage(path.read_bytes()))
    assert [answer_and_hits(), answer_and_hits()] == [(42, 0), (42, 1)]


def test_a_damaged_engine_is_not_played(tmp_path):
    Games("MoveToBeacon")
    ours = Path(entries.reset._cache.cache_path)
    (path,) = shutil.copytree(ours, tmp_path / "sc2bot" / ours.name).glob("*advance*.nbc")
    path.write_bytes(flip_a_bit(path.read_bytes()))
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", PLAY], env=environment, stderr=subprocess.PIPE) as player:
        message = player.stderr.readline()
        player.kill()
    assert message.startswith(b"Compiling the engine")


def test_folders_that_have_long_been_unused_are_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    used, unused, recent = (cache_folder(name, []) for name in ("used", "unused", "recent"))
    (foreign := used.with_name("notes")).mkdir()
    for folder in (used, unused, foreign):
        os.utime(folder, (0, 0))
    cache_folder("used", [])
    assert set(used.parent.iterdir()) == {used, recent, foreign}
