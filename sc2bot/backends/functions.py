"""pysc2's functions by name, with every argument fixed but the point: "select_unit deselect 2"."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from sc2bot.compat import enable_pysc2
from sc2bot.errors import UserError, suggest

MAX_BOX_RADIUS = 256

# pysc2's argument types that take a name, and the enum in pysc2.lib.actions that lists the names.
_MODES = {
    "queued": "Queued",
    "select_add": "SelectAdd",
    "select_point_act": "SelectPointAct",
    "select_unit_act": "SelectUnitAct",
    "select_worker": "SelectWorker",
    "control_group_act": "ControlGroupAct",
}
_POINTS = ("screen", "screen2", "minimap")


@dataclass(frozen=True)
class Function:
    name: str  # with its arguments, spelled in one way whatever was typed
    id: int
    target: Literal["screen", "minimap"] | None = None
    mode: int = 0
    index: int = 0
    box_radius: int | None = None  # select_rect: pixels on each side of the point

    @property
    def selects(self) -> bool:
        return self.name.startswith("select_")

    @property
    def replaces_selection(self) -> bool:
        name, *words = self.name.split()
        if name == "select_control_group":
            return {"set", "append", "set_and_steal", "append_and_steal"}.isdisjoint(words)
        narrows = name == "select_unit" or any(word.startswith(("add", "toggle")) for word in words)
        return self.selects and not narrows


NO_OP = Function("no_op", 0)


def parse_function(text: str) -> Function:
    """Reads "NAME [MODE] [NUMBER]". The mode defaults to pysc2's first."""
    name, *words = text.split() or [""]
    function = _find(name)
    kinds = {argument.name: argument for argument in function.args}
    modes = next((_mode_names(kind) for kind in kinds if kind in _MODES), [])
    indexed = next((kinds[kind] for kind in kinds if kind not in _MODES and kind not in _POINTS), None)
    is_box = "screen2" in kinds
    largest = MAX_BOX_RADIUS if is_box else indexed.sizes[0] - 1 if indexed else None

    mode, number = 0, int(is_box)
    if words and modes and not words[0].lstrip("-").isdecimal():
        word = words.pop(0)
        if word.lower() not in modes:
            raise UserError(f"{function.name} has no mode '{word}'.{suggest(word, modes)}")
        mode = modes.index(word.lower())
    if words and largest is not None:
        word = words.pop(0)
        if not (word.isdecimal() and len(word) < 9 and int(word) <= largest):
            raise UserError(f"{function.name} takes a number from 0 to {largest}; got '{word}'.")
        number = int(word)
    if words:
        form = [function.name, f"[{'|'.join(modes)}]" if modes else "", "[NUMBER]" if largest else ""]
        raise UserError(f"'{text}' has too many arguments. The form is: {' '.join(filter(None, form))}.")

    parts = [function.name]
    if mode or (indexed and modes):
        parts.append(modes[mode])
    if indexed or number != is_box:
        parts.append(str(number))
    return Function(
        name=" ".join(parts),
        id=int(function.id),
        target="screen" if "screen" in kinds else "minimap" if "minimap" in kinds else None,
        mode=mode,
        index=number if indexed else 0,
        box_radius=number if is_box else None,
    )


def _find(name: str) -> Any:
    functions = _functions_by_lower_case_name()
    if name.lower() not in functions:
        offered = (function.name for function in functions.values() if not function.general_id)
        raise UserError(f"pysc2 has no function '{name}'.{suggest(name, offered)}")
    function = functions[name.lower()]
    if function.general_id:
        general = next(
            each.name
            for each in functions.values()
            if each.ability_id == function.general_id and each.function_type == function.function_type
        )
        raise UserError(f"pysc2 never offers {function.name}, only its general form. Use {general}.")
    return function


def _mode_names(kind: str) -> list[str]:
    return [mode.name for mode in getattr(_actions(), _MODES[kind])]


@cache
def _functions_by_lower_case_name() -> dict[str, Any]:
    return {function.name.lower(): function for function in _actions().FUNCTIONS}


def _actions() -> Any:
    enable_pysc2()
    from pysc2.lib import actions

    return actions
