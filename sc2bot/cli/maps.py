"""`sc2bot maps`: lists the minigames, or checks map files."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from sc2bot import datafiles
from sc2bot.analysis.tables import printable
from sc2bot.cli.command import Subcommand
from sc2bot.engine.map_checks import why_it_cannot_score
from sc2bot.engine.maps import load_map
from sc2bot.errors import warn
from sc2bot.interface import MINIGAMES


def main(argv: Sequence[str]) -> int:
    command = Subcommand(
        "maps [FILE.yaml...]",
        "List the minigames. Given map files, check them and list those instead.",
        ["maps", "maps my_map.yaml"],
    )
    names = command.parse(argv)
    table = Table("Map", "Seconds", "Task", box=None, pad_edge=False)
    table.columns[0].overflow = "fold"
    table.columns[1].justify = "right"
    for game_map in map(load_map, names or MINIGAMES):
        table.add_row(_plain(game_map.name), f"{game_map.seconds:g}", _plain(game_map.description))
        if reason := why_it_cannot_score(game_map):
            warn(_plain(f"{game_map.name} cannot score above 0: {reason}.").plain)
    Console().print(table)
    if not names:
        print(
            f"\nTheir files are in {datafiles.shipped('maps')}, and some to start your own from in examples/."
        )
    return 0


def _plain(text: str) -> Text:
    """A file's text is shown as it is, with no markup or terminal codes."""
    return Text(printable(text))
