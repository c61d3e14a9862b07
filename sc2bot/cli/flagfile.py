"""absl's --flagfile. absl itself would read the file in the locale's encoding, and without limits."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from sc2bot.datafiles import read_text
from sc2bot.errors import UserError

MAX_FILES = 16

_DIRECTIVE = re.compile(r"--?flagfile(?:=(.*))?", re.DOTALL)


def expand_flagfiles(argv: Sequence[str]) -> list[str]:
    """`argv` with each --flagfile replaced by the flags in it."""
    expanded: list[str] = []
    waiting, files = list(reversed(argv)), 0
    while waiting and waiting[-1] != "--":
        directive = _DIRECTIVE.fullmatch(argument := waiting.pop())
        if directive is None:
            expanded.append(argument)
            continue
        if directive[1] is None and not waiting:
            raise UserError("--flagfile needs the name of a file.")
        name = waiting.pop() if directive[1] is None else directive[1]
        if (files := files + 1) > MAX_FILES:
            raise UserError(f"More than the limit of {MAX_FILES} flag files. Does {name} include itself?")
        waiting += reversed(_flags_in(name) if name else [])
    return expanded + waiting[::-1]


def _flags_in(name: str) -> list[str]:
    try:
        text = read_text(Path(os.path.expanduser(name)))
    except UserError as error:
        raise UserError(f"Cannot read the --flagfile. {error}") from None
    lines = (line.strip() for line in text.splitlines())
    return [line for line in lines if line and not line.startswith(("#", "//"))]
