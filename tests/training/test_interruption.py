"""Signals, and a progress display whose terminal or pipe has gone."""

import contextlib
import io
import os
import pty
import signal
import sys

import pytest

from sc2bot.training.interruption import Interruption
from sc2bot.training.progress import ProgressDisplay


@pytest.fixture
def hangup_handler():
    before = signal.getsignal(signal.SIGHUP)
    yield lambda handler: signal.signal(signal.SIGHUP, handler)
    signal.signal(signal.SIGHUP, before)


def test_a_closed_terminal_waits_for_the_save(hangup_handler):
    hangup_handler(signal.SIG_DFL)
    seen = []
    with pytest.raises(SystemExit, match="129"), Interruption() as interruption:
        assert signal.getsignal(signal.SIGHUP) != signal.SIG_DFL
        signal.raise_signal(signal.SIGHUP)
        seen.append(interruption.requested())
    assert seen == [True]


def test_under_nohup_a_closed_terminal_changes_nothing(hangup_handler):
    hangup_handler(signal.SIG_IGN)
    with Interruption() as interruption:
        signal.raise_signal(signal.SIGHUP)
        assert not interruption.requested()


@pytest.mark.parametrize("channel", [os.pipe, pty.openpty])
def test_the_display_outlives_its_reader(channel, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    reader, writer = channel()
    stream = io.TextIOWrapper(io.FileIO(writer, "w"), "utf-8")
    monkeypatch.setattr(sys, "stderr", stream)
    display = ProgressDisplay(0, 1000, 60, quiet=False)
    display.update(400, 4, None, final=True)
    display.update(500, 5, 12.34, final=True)
    shown = b""
    while b"left" not in shown:
        shown += os.read(reader, 4096)
    assert b"step 500/1,000  score 12.3  100 steps/s  0:00:05 left" in shown
    assert ("━".encode() in shown) == (channel is pty.openpty)

    os.close(reader)
    display.update(600, 6, 13, final=True)
    display.close()
    display.say("Saved")
    with contextlib.suppress(OSError):
        stream.close()


def test_the_time_left_does_not_count_the_compiling(capsys):
    display = ProgressDisplay(0, 100_100, 3600, quiet=False)
    display.update(100, 10, None)
    display.update(50_100, 20, None)
    assert capsys.readouterr().err.splitlines() == [
        "step 100/100,100  score -",
        "step 50,100/100,100  score -  5,000 steps/s  0:00:10 left",
    ]


def test_a_pipe_gets_plain_lines_even_where_colour_is_forced(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm-color")
    display = ProgressDisplay(0, 100, 1e9, quiet=False)
    for step in range(1, 26):
        display.update(step, seconds=step, score=None)
    display.close()
    lines = capsys.readouterr().err.splitlines()
    assert [line.split()[:2] for line in lines] == [["step", "10/100"], ["step", "20/100"]]
