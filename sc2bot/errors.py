"""The error for anything that the user can put right."""

import difflib
import sys
from collections.abc import Iterable


class UserError(ValueError):
    """Bad input or a faulty installation. Commands print the message alone and exit with status 2."""


def warn(message: str) -> None:
    """Says on stderr that something went wrong which the program can go on from."""
    print(f"sc2bot: {message}", file=sys.stderr)


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a message about an unknown name: the nearest one, or else the choices."""
    by_lower_case = {choice.lower(): choice for choice in known}
    nearest = difflib.get_close_matches(name.lower()[:100], by_lower_case, n=1)
    if nearest:
        return f" Did you mean {by_lower_case[nearest[0]]}?"
    if 0 < len(by_lower_case) <= 15:
        return f" Choose from: {', '.join(by_lower_case.values())}."
    return ""
