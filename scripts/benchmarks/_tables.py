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


def replace_table(doc_path: Path | str, name: str, text: str) -> None:
    """Puts `text` between `<!-- table NAME -->` and the next `<!-- end -->`, and prints it."""
    print(text)
    path = ROOT / doc_path
    marked = re.compile(rf"(<!-- table {re.escape(name)} -->\n).*?(<!-- end -->)", re.DOTALL)
    page, count = marked.subn(lambda found: f"{found[1]}{text}\n{found[2]}", path.read_text("utf-8"))
    if count != 1:
        raise SystemExit(f"{path} must have exactly one table named {name}.")
    path.write_text(page, "utf-8")


def machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return f"{os.cpu_count()} cores, {model[1] if model else platform.processor()}"
