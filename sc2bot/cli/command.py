"""One command's own absl flags, and its help."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from absl import flags

from sc2bot.cli.flagfile import expand_flagfiles
from sc2bot.cli.imports import load_imports
from sc2bot.errors import UserError, suggest

_WIDTH = 100
_NAME_COLUMN = 28


class Subcommand:
    """Define flags with `option` and `switch`, then call `parse`.

    pysc2's programs define `map`, `agent`, `render` and more globally, so nothing here is global.
    """

    def __init__(self, usage: str, summary: str, examples: Sequence[str]) -> None:
        self.flags = flags.FlagValues()
        self.flags.set_gnu_getopt(True)
        self._usage, self._summary, self._examples = usage, summary, examples
        self._groups: dict[str, list[str]] = {}

    def option(self, name: str, description: str) -> None:
        flags.DEFINE_string(name, None, description, flag_values=self.flags)

    def repeatable(self, name: str, description: str) -> None:
        flags.DEFINE_multi_string(name, None, description, flag_values=self.flags)

    def switch(self, name: str, description: str) -> None:
        flags.DEFINE_bool(name, False, description, flag_values=self.flags)

    def group(self, heading: str, names: Iterable[str]) -> None:
        """List these flags under `heading` in the help."""
        self._groups.setdefault(heading, []).extend(names)

    def parse(self, argv: Sequence[str]) -> list[str]:
        """Sets the flags and returns the other arguments. Exits after printing the help, if asked for."""
        argv = load_imports(expand_flagfiles(argv))
        if {"--help", "-h"} & set(argv):
            print(self._help())
            raise SystemExit(0)
        try:
            return self.flags(["sc2bot", *argv])[1:]
        except flags.UnrecognizedFlagError as error:
            hint = suggest(f"--{error.flagname}", (f"--{name}" for name in self.flags))
            raise UserError(f"Unknown flag --{error.flagname}.{hint}") from None
        except flags.Error as error:
            raise UserError(str(error)) from None

    def given(self) -> Mapping[str, Any]:
        """The flags that the user set."""
        return {name: self.flags[name].value for name in self.flags if self.flags[name].present}

    def _help(self) -> str:
        grouped = {name for names in self._groups.values() for name in names}
        groups = {"Flags": [name for name in self.flags if name not in grouped], **self._groups}
        parts = [f"Usage: sc2bot {self._usage}", textwrap.fill(self._summary, _WIDTH)]
        parts.append("Examples:\n" + "\n".join(f"  sc2bot {example}" for example in self._examples))
        for heading, names in groups.items():
            if names:
                parts.append(f"{heading}:\n" + "\n".join(self._describe(name) for name in names))
        parts.append(
            "--flagfile=FILE reads flags from a file, one a line.\n"
            "--import=MODULE loads your own agents, networks, rewards or environments. It may be a .py file."
        )
        return "\n\n".join(parts)

    def _describe(self, name: str) -> str:
        flag = self.flags[name]
        default = f" Default: {flag.default}." if flag.default not in (None, False, "", []) else ""
        return textwrap.fill(
            f"{flag.help}{default}",
            _WIDTH,
            initial_indent=f"  --{name} ".ljust(_NAME_COLUMN),
            subsequent_indent=" " * _NAME_COLUMN,
        )
