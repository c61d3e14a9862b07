"""The result of `compare`, as a terminal table, Markdown, CSV, JSON or HTML."""

import csv
import dataclasses
import html
import io
import json
import re
from dataclasses import dataclass
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from sc2bot.errors import UserError, suggest

FORMATS = ("table", "markdown", "csv", "json")
_HEADINGS = ("Task", "Game", "Agent", "Seeds", "Mean [95%]", "IQM [95%]", "Steps", "Minutes")
_TEXT_COLUMNS = 3


@dataclass(frozen=True)
class Row:
    """Runs that differ only in their seed. One seed gives no interval."""

    env: str
    game: str
    agent: str
    seeds: int
    mean: float
    mean_low: float | None
    mean_high: float | None
    iqm: float
    iqm_low: float | None
    iqm_high: float | None
    steps: int
    minutes: float
    episodes: int  # in each run's test
    runs: list[str]
    scores: list[float]  # each run's test mean


@dataclass(frozen=True, repr=False)
class Comparison:
    """Prints as a table, and shows as one in a notebook."""

    rows: list[Row]

    def text(self, format: str = "table") -> str:
        check_format(format)
        if format == "json":
            return json.dumps([dataclasses.asdict(row) for row in self.rows])
        return {"table": self._table, "markdown": self._markdown, "csv": self._csv}[format]()

    def __repr__(self) -> str:
        return self._table()

    def _repr_html_(self) -> str:
        rows = (
            "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells)
            for tag, cells in [("th", _HEADINGS), *(("td", cells) for cells in self._cells())]
        )
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"

    def _cells(self) -> list[tuple[str, ...]]:
        return [
            (
                *map(printable, (row.env, row.game, row.agent)),
                str(row.seeds),
                _estimate(row.mean, row.mean_low, row.mean_high),
                _estimate(row.iqm, row.iqm_low, row.iqm_high),
                f"{row.steps:,}",
                f"{row.minutes:.1f}",
            )
            for row in self.rows
        ]

    def _table(self) -> str:
        return _render(self._cells(), box=None, pad_edge=False)

    def _markdown(self) -> str:
        rows = [
            (
                *(re.sub(r"[\\`*_\[\]<>|&$~]", r"\\\g<0>", x) for x in row[:_TEXT_COLUMNS]),
                *row[_TEXT_COLUMNS:],
            )
            for row in self._cells()
        ]
        return _render(rows, box=box.MARKDOWN)

    def _csv(self) -> str:
        names = [field.name for field in dataclasses.fields(Row) if field.name not in ("runs", "scores")]
        file = io.StringIO()
        rows = ([_not_a_formula(getattr(row, name)) for name in names] for row in self.rows)
        csv.writer(file, lineterminator="\n").writerows([names, *rows])
        return file.getvalue().rstrip("\n")


def check_format(name: str) -> None:
    if name not in FORMATS:
        raise UserError(f"There is no format '{name!s:.60}'.{suggest(str(name), FORMATS)}")


def _render(rows: list[tuple[str, ...]], **style: Any) -> str:
    table = Table(*_HEADINGS, **style)
    for column in table.columns[_TEXT_COLUMNS:]:
        column.justify = "right"
    for row in rows:
        table.add_row(*row)
    # The width keeps Rich from cutting numbers short. Markup is off because names are the user's text.
    file = io.StringIO()
    Console(file=file, width=10_000, markup=False, emoji=False, color_system=None, force_jupyter=False).print(
        table
    )
    return file.getvalue().strip()


def _estimate(value: float, low: float | None, high: float | None) -> str:
    return f"{value:.1f}" + ("" if low is None else f" [{low:.1f}, {high:.1f}]")


def printable(text: str) -> str:
    """Replace line breaks and terminal codes with spaces."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _not_a_formula(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
