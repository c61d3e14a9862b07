"""Expands --flagfile. absl's own would use the locale's encoding, and keep quotes and comments."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from sc2bot.datafiles import read_bytes
from sc2bot.errors import UserError

MAX_FILES = 16


def expand_flagfiles(argv: Sequence[str]) -> list[str]:
    """`argv` with each --flagfile replaced by the flags in it."""
    expanded, pending, files = [], list(reversed(argv)), 0
    while pending and pending[-1] != "--":
        flag, equals, name = (argument := pending.pop()).partition("=")
        if flag not in ("--flagfile", "-flagfile"):
            expanded.append(argument)
            continue
        if not (name := name if equals or not pending else pending.pop()):
            raise UserError("--flagfile needs the name of a file.")
        if (files := files + 1) > MAX_FILES:
            raise UserError(f"Over the limit of {MAX_FILES} flag files. Does {name} include itself?")
        try:
            pending += reversed(list(_read_flags(Path(os.path.expanduser(name)))))
        except UserError as error:
            raise UserError(f"Cannot read the --flagfile. {error}") from None
    return expanded + pending[::-1]


def _read_flags(path: Path) -> Iterator[str]:
    text = read_bytes(path).decode("utf-8-sig", "replace")
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if {"\ufffd", "\0"} & set(line):
            raise UserError(f"{path}, line {number}: this is not UTF-8 text. Save the file as UTF-8.")
        if line and not line.startswith(("#", "//")):
            try:
                yield _as_typed(line)
            except ValueError:
                raise UserError(
                    f"{path}, line {number}: expected one flag, with its quotes closed."
                ) from None


def _as_typed(line: str) -> str:
    """Strip the quotes around a flag's value and a comment after it. An unquoted value keeps spaces."""
    if not (line.partition("=")[2] or line).startswith(("'", '"')):
        return re.split(r"\s#", line, maxsplit=1)[0].rstrip()
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.escape = True, ""  # a backslash is part of a Windows path
    [flag] = words
    return flag
