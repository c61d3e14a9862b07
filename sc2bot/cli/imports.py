"""--import, which every command takes. It is read before the other flags, since a module can add some."""

from collections.abc import Sequence

from sc2bot.errors import UserError


def load_imports(argv: Sequence[str]) -> list[str]:
    """Imports the user's modules, and returns the other arguments."""
    names, rest, arguments = [], [], iter(argv)
    for argument in arguments:
        flag, equals, value = argument.partition("=")
        if flag in ("--import", "-import"):
            names.append(value if equals else next(arguments, ""))
        else:
            rest += [argument, *arguments] if argument == "--" else [argument]
    if "" in names:
        raise UserError("--import needs the name of a module or of a .py file.")
    for name in names:
        from sc2bot.runs.user_code import add_import

        add_import(name)
    return rest
