import re

import pytest

from sc2bot.backends.base import GameSpec
from sc2bot.backends.sc2 import Sc2Backend
from sc2bot.backends.sc2_installation import find_installation, version_caveat
from sc2bot.errors import UserError
from sc2bot.interface import View


def add(path, text="", mode=0o755):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)
    return path


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("SC2PATH", str(tmp_path))
    return tmp_path


def open_beacon():
    return Sc2Backend(GameSpec("MoveToBeacon", View((32, 32), ("player_relative",))), 60, None)


def test_no_game_names_the_folder_and_the_way_out(root, monkeypatch):
    monkeypatch.delenv("SC2PATH")
    monkeypatch.setenv("HOME", str(root))
    with pytest.raises(UserError, match=f"not installed.*{root}/StarCraftII.*--backend=builtin"):
        open_beacon()


def test_the_newest_build_is_the_default_and_a_version_picks_another(root):
    old = add(root / "Versions/Base60321/SC2_x64")
    new = add(root / "Versions/Base75689/SC2_x64")
    installation = find_installation()
    assert [installation.executable(each) for each in (None, "4.1.2", "4.10")] == [new, old, new]
    with pytest.raises(UserError, match=f"expected {root}/Versions/Base87702/SC2_x64"):
        installation.executable("5.0.9")
    with pytest.raises(UserError, match=r"Did you mean 4\.1\.2"):
        installation.executable("4.1.22")


@pytest.mark.parametrize(
    ("file", "mode", "message"),
    [
        ("Maps/x", 0o644, "no build: expected {root}/Versions/BaseNNNNN"),
        ("Versions/Base75689/other", 0o755, "expected {root}/Versions/Base75689/SC2_x64"),
        ("Versions/Base75689/SC2_x64", 0o644, "not executable"),
        ("Versions/Base75689/SC2_x64.exe", 0o755, "{root} holds the game for Windows"),
        ("Versions/Base52910/SC2_x64", 0o755, "older than 3.16.1"),
        ("Versions/Base75689 copy/SC2_x64", 0o755, "Base75689 copy for a build"),
        ("Versions/Base75689/SC2_x64", 0o755, "expected {root}/Maps/mini_games/MoveToBeacon.SC2Map"),
    ],
)
def test_each_fault_names_its_path(root, file, mode, message):
    add(root / file, mode=mode)
    with pytest.raises(UserError, match=re.escape(message.format(root=root))):
        open_beacon()


def test_only_the_engines_own_version_has_no_caveat():
    assert version_caveat("4.10.0.75689") is None and version_caveat("4.10.4.76811") is None
    assert "Move" in version_caveat("4.7.0.70154") and "Move" in version_caveat("3.16.1.55958")
    assert "older" in version_caveat("4.7.1.70326") and "Move" not in version_caveat("4.7.1.70326")
    assert "newer" in version_caveat("4.11.0.77379") and "supply" in version_caveat("5.0.16.97000")


def test_maps_are_found_by_name_or_path(root):
    mine = add(root / "Maps/custom/Kiting.SC2Map")
    numbered = add(root / "Maps/mini_games/(1)DefeatRoaches.SC2Map")
    installation = find_installation()
    for name in ("kiting", "Kiting.SC2Map", "custom/Kiting", str(mine)):
        assert installation.find_map(name) == mine
    assert installation.find_map("DefeatRoaches") == numbered
    with pytest.raises(UserError, match="Did you mean Kiting"):
        installation.find_map("Kitng")
    with pytest.raises(UserError, match="There is no map ~Kitng"):
        installation.find_map("~Kitng")


def test_too_many_games_are_refused_before_any_is_started(root):
    with pytest.raises(UserError, match=r"at most 64 games at once; got 65\. Lower --num_envs"):
        Sc2Backend(GameSpec("MoveToBeacon", View((32, 32), ()), num_games=65), 60, None)


def test_a_failed_launch_shows_the_games_own_output(root):
    add(root / "Versions/Base75689/SC2_x64", "#!/bin/sh\necho 'libstdc++.so.6: no such file' >&2\nexit 127\n")
    add(root / "Maps/mini_games/MoveToBeacon.SC2Map")
    with pytest.raises(UserError, match=r"(?s)did not start.*status 127.*libstdc\+\+\.so\.6: no such file"):
        open_beacon()
