"""The user's own agent, network and reward: given as objects, or found by name in the --import modules.

A run stores only their names. Nothing is imported unless the user names it.
"""

import functools
import importlib
import inspect
import os
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from sc2bot.agents.base import Agent
from sc2bot.errors import UserError
from sc2bot.networks.runtime import configure_tensorflow

# The list of modules is kept in the environment, so that the processes that we start inherit it.
IMPORTS_VARIABLE = "SC2BOT_IMPORT"
PARAMETERS = {
    "agent": ("spec", "settings", "run"),
    "network": ("spec",),
    "reward": ("observation", "next_observation", "reward"),
    "callback": ("metrics",),
}


def add_import(name: str) -> None:
    """Import a module, given by name or as the path of a .py file, and record it for child processes."""
    _import(name)
    os.environ[IMPORTS_VARIABLE] = os.pathsep.join(dict.fromkeys([*import_names(), name]))


def imported() -> dict[str, Any]:
    """Return the functions and classes that the --import modules define, by name."""
    return {
        name: value
        for module in map(_import, import_names())
        for name, value in vars(module).items()
        if callable(value) and getattr(value, "__module__", None) == module.__name__
    }


def imported_agents() -> dict[str, type[Agent]]:
    return {name: each for name, each in imported().items() if is_agent(each)}


def is_agent(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Agent)


def name_of(code: Any) -> str:
    if isinstance(code, functools.partial):
        return name_of(code.func)
    return code if isinstance(code, str) else getattr(code, "__name__", type(code).__name__)


def find(role: str, code: Any) -> Callable[..., Any]:
    """Return `code`, or the object that it names, after checking that it takes the role's arguments."""
    if isinstance(code, str) and role != "callback":
        if code not in imported():
            raise UserError(
                f"The {role} '{code:.60}' is your own code, and is not loaded. Name the file that defines it "
                f"with --import=FILE.py, or pass it in Python as {role}={code:.60}."
            )
        code = imported()[code]
    expected = f"{'a subclass of sc2bot.Agent' if role == 'agent' else 'a function'} that takes"
    try:
        inspect.signature(code).bind(*PARAMETERS[role])
    except (TypeError, ValueError):
        got = f"{name_of(code)}, which does not" if callable(code) else f"{code!r:.60}"
        raise UserError(
            f"The {role} should be {expected} ({', '.join(PARAMETERS[role])}); got {got}."
        ) from None
    if inspect.isabstract(code):
        raise UserError(f"The {role} {name_of(code)} lacks {', '.join(sorted(code.__abstractmethods__))}.")
    return code


def import_names() -> list[str]:
    return [name for name in os.environ.get(IMPORTS_VARIABLE, "").split(os.pathsep) if name]


def _import(name: str) -> ModuleType:
    path = Path(os.path.abspath(os.path.expanduser(name)))
    is_file = name.endswith(".py")
    folder, module_name = (path.parent, path.stem) if is_file else (Path.cwd(), name)
    missing = UserError(f"--import: there is no {'file' if is_file else 'module'} '{name:.200}'.")
    if not (os.path.isfile(path) if is_file else all(part.isidentifier() for part in name.split("."))):
        raise missing
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))  # as Python does for a script, so that it finds its neighbours
    configure_tensorflow()  # the module may import Keras before we do
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        if not f"{module_name}.".startswith(f"{error.name}."):
            raise  # a fault inside the user's module keeps its traceback
        if not is_file:
            raise missing from None
        module = None
    if module is None or (
        is_file and Path(getattr(module, "__file__", None) or "").resolve() != path.resolve()
    ):
        raise UserError(f"--import: Python takes '{module_name}' for another module. Rename {name}.")
    return module
