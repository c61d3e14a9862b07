"""What every command does, whatever the terminal and the machine."""

import os
import subprocess
import sys

import pytest

from sc2bot.cli.main import COMMANDS, main

ASCII = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


def sc2bot(*arguments, stdout=subprocess.PIPE, **environment):
    command = [sys.executable, "-m", "sc2bot", *arguments]
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | environment)


def test_an_ascii_locale_gets_utf8_and_keeps_a_paths_bytes(tmp_path):
    path = tmp_path / "été.yaml"
    path.write_text("based_on: MoveToBeacon\ndescription: très loin", "utf-8")
    listed = sc2bot("maps", path, **ASCII)
    assert (listed.returncode, listed.stderr) == (0, b"")
    assert "très loin".encode() in listed.stdout
    path.unlink()
    assert bytes(path) in sc2bot("maps", path, **ASCII).stderr


def test_output_to_a_full_disk_gets_one_message():
    with open("/dev/full", "w") as full:
        done = sc2bot("--version", stdout=full)
    assert (done.returncode, done.stderr) == (2, b"sc2bot: No space left on device.\n")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_and_only_the_commands_own_flags(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    text = capsys.readouterr().out
    assert f"Examples:\n  sc2bot {command}" in text
    assert ("--learning_rate" in text) == (command == "train")
    assert "--logtostderr" not in text
