"""Writes measured tables into the docs."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def markdown_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])


def _split(path: Path, name: str) -> list[str]:
    """The page before the table, the table, and the page after it."""
    page, mark = path.read_text("utf-8"), f"<!-- table {name} -->\n"
    if page.count(mark) != 1 or "<!-- end -->" not in page.partition(mark)[2]:
        raise SystemExit(f"{path} must have exactly one table named {name}.")
    start = page.index(mark) + len(mark)
    end = page.index("<!-- end -->", start)
    return [page[:start], page[start:end], page[end:]]


def replace_table(doc_path: Path | str, name: str, text: str) -> None:
    """Puts `text` between `<!-- table NAME -->` and the next `<!-- end -->`, and prints it."""
    print(text)
    before, _, after = _split(ROOT / doc_path, name)
    (ROOT / doc_path).write_text(f"{before}{text}\n{after}", "utf-8")


def update_row(doc_path: str, name: str, header: Sequence[object], row: Sequence[object]) -> None:
    """Replaces the row that has the same first cell, or adds it."""
    lines = _split(ROOT / doc_path, name)[1].splitlines()[2:]
    published = [line[2:-2].split(" | ") for line in lines if line.startswith("|")]
    rows = {each[0]: each for each in (*published, row)}
    replace_table(doc_path, name, markdown_table(header, rows.values()))


def machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return f"{os.cpu_count()} cores, {model[1] if model else platform.processor()}"
