from sc2bot.cli.main import main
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
