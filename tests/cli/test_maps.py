import pytest

from sc2bot.cli.main import main
from sc2bot.datafiles import shipped
from sc2bot.interface import MINIGAMES


def test_it_lists_the_minigames(capsys):
    assert main(["maps"]) == 0
    assert set(MINIGAMES) <= set(capsys.readouterr().out.split())


def test_it_checks_a_file_and_shows_its_text_as_text(tmp_path, capsys):
    path = tmp_path / "mine.yaml"
    path.write_text('based_on: MoveToBeacon\ndescription: "[red]far[/oops]\\e[2J"')
    assert main(["maps", str(path)]) == 0
    assert "[red]far[/oops] [2J" in capsys.readouterr().out
    path.write_text("based_on: MoveToBeacon\nseconds: soon")
    assert main(["maps", str(path)]) == 2
    assert "line 2: seconds should be a valid number" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("score: {killed: null}", "nothing under 'score' wins points"),
        ("groups: {roaches: {unit: Zealot}}", "with these units, score.killed.Roach can never happen"),
        ("units: {Marine: {weapon: null}}", "with these units, score.killed.Roach can never happen"),
        ("score: {killed: null, mined: 1}", "with these units, score.mined can never happen"),
    ],
)
def test_it_warns_of_a_map_that_cannot_score(tmp_path, capsys, text, reason):
    path = tmp_path / "mine.yaml"
    path.write_text(f"based_on: DefeatRoaches\n{text}")
    assert main(["maps", str(path)]) == 0
    assert f"mine cannot score above 0: {reason}." in capsys.readouterr().err


def test_every_shipped_map_can_score(capsys):
    assert main(["maps", *MINIGAMES, *map(str, (shipped("maps") / "examples").glob("*.yaml"))]) == 0
    assert not capsys.readouterr().err
