"""absl's --flagfile, but for reading the file: absl would use the locale's encoding, and no limits."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path

from absl import flags

from sc2bot.datafiles import read_text
from sc2bot.errors import UserError

MAX_FILES = 16

_QUOTED = re.compile(r"""(--?\w+=)?(["'])((?:(?!\2).)*)\2(?:\s+#.*)?""")


def expand_flagfiles(argv: Sequence[str]) -> list[str]:
    """`argv` with each --flagfile replaced by the flags in it."""
    files = itertools.count(1)

    class Reader(flags.FlagValues):
        def _get_flag_file_lines(self, filename: str, parsed_file_stack: object = None) -> list[str]:
            if next(files) > MAX_FILES:
                raise UserError(f"Over the limit of {MAX_FILES} flag files. Does {filename} include itself?")
            lines = map(str.strip, read_text(Path(filename)).splitlines() if filename else [])
            kept = (line for line in lines if line and not line.startswith(("#", "//")))
            return self.read_flags_from_files([_as_typed(line) for line in kept])

    try:
        return Reader().read_flags_from_files(argv)
    except flags.IllegalFlagValueError:
        raise UserError("--flagfile needs the name of a file.") from None
    except UserError as error:
        raise UserError(f"Cannot read the --flagfile. {error}") from None


def _as_typed(line: str) -> str:
    """Without the quotes around its value or a comment after it, as a shell would pass it on."""
    if quoted := _QUOTED.fullmatch(line):
        return (quoted[1] or "") + quoted[3]
    return re.split(r"\s#", line, maxsplit=1)[0].rstrip()
