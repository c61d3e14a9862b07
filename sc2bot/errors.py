"""The error for anything that the user can put right."""

import contextlib
import difflib
import re
import sys
from collections.abc import Iterable, Iterator


class UserError(ValueError):
    """Bad input or a faulty installation. Commands print the message alone and exit with status 2."""


@contextlib.contextmanager
def cannot(action: str) -> Iterator[None]:
    """Turns an OSError into a UserError that says "Cannot ACTION" and why."""
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot {action}: {error.strerror}.") from None


def warn(message: str) -> None:
    """Prints a warning on stderr."""
    print(f"sc2bot: {escape_controls(message)}", file=sys.stderr)


def escape_controls(text: str) -> str:
    """Escape every control character except newline, so that a name cannot send codes to the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def suggest(name: str, known: Iterable[str]) -> str:
    """Return a hint to append to a message about an unknown name: the nearest name, or else the choices."""
    by_lower_case = {choice.lower(): choice for choice in known}
    nearest = difflib.get_close_matches(name.lower()[:100], by_lower_case, n=1)
    if nearest:
        return f" Did you mean {by_lower_case[nearest[0]]}?"
    if 0 < len(by_lower_case) <= 15:
        return f" Choose from: {', '.join(by_lower_case.values())}."
    return ""
