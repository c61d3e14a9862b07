"""Internal. Reads the files that people type, with limits and messages that name the line."""

import json
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args

import pydantic
from ruamel import yaml

from sc2bot.errors import UserError, cannot, suggest

MAX_BYTES = 256 * 1024
MAX_DEPTH = 16
MAX_VALUES = 20_000  # counted after aliases are expanded

KeyPath = tuple[str | int, ...]
Model = TypeVar("Model", bound=pydantic.BaseModel)


def shipped(folder: str) -> Path:
    """The "configs" or "maps" folder: inside an installed package, and beside it in a checkout."""
    package = Path(__file__).parent
    installed = package / f"_{folder}"
    return installed if installed.is_dir() else package.parent / folder


@dataclass(frozen=True)
class Document:
    """A YAML mapping, and the line of each key in it."""

    source: str
    data: dict[str, Any]
    lines: dict[KeyPath, int]
    empty: Sequence[KeyPath] = ()  # keys with nothing after them, which read as null

    def where(self, path: Sequence[str | int]) -> str:
        """The file and the line of `path`, or of the nearest key above it."""
        known: KeyPath = ()
        for key in path:
            if (*known, key) in self.lines:
                known = (*known, key)
        return f"{self.source}, line {self.lines[known]}" if known else self.source


def read_text(path: Path) -> str:
    with cannot(f"read {path}"), path.open("rb") as file:
        raw = file.read(MAX_BYTES + 1)
    if len(raw) > MAX_BYTES:
        raise UserError(f"{path} is larger than the limit of {MAX_BYTES // 1024} KB.")
    try:
        return raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        line = raw[: error.start].count(b"\n") + 1
        raise UserError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None


def read_yaml(path: Path) -> Document:
    if os.path.exists(path) and not os.path.isfile(path):
        raise UserError(f"{path} is not a file.")
    data, lines, empty = _parse(read_text(path), str(path))
    if not isinstance(data, dict | None):
        raise UserError(f"{path}: expected lines of the form 'key: value'.")
    return Document(str(path), data or {}, lines, empty)


def parse_value(text: str, source: str) -> Any:
    """One value written as in a file, such as a flag's."""
    return _parse(text, source)[0]


def validate(model: type[Model], data: Any, where: Callable[[KeyPath], str]) -> Model:
    """`data` as a `model`, or a UserError for its first fault. `where` names the source of a key."""
    try:
        return model.model_validate(data)
    except pydantic.ValidationError as error:
        # A misspelt key also shows as a missing one, and the spelling is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    path = _path_in(data, fault["loc"])
    key = ".".join(map(str, path))
    if fault["type"] == "extra_forbidden":
        problem = f"unknown key '{key}'.{suggest(str(path[-1]), _keys_beside(model, path))}"
    elif fault["type"] == "missing":
        problem = f"the key '{'.'.join(map(str, (*path, fault['loc'][-1])))}' is missing."
    elif fault["type"] == "value_error":
        problem = (f"{key}: " if key else "") + str(fault["ctx"]["error"]).rstrip(".")
        problem += "" if problem.endswith("?") else "."
    else:
        expected = fault["msg"].removeprefix("Input ")
        problem = f"{key} {expected[0].lower()}{expected[1:]}; got {fault['input']!r:.60}."
        if fault["type"] == "literal_error":
            hint = suggest(str(fault["input"]), re.findall(r"'([^']*)'", expected))
            problem += hint if hint.endswith("?") else ""
    raise UserError(f"{where(path)}: {problem}")


def _path_in(data: Any, location: Sequence[str | int]) -> KeyPath:
    """pydantic's location without the labels that it adds for the members of a union."""
    path = []
    for key in location:
        in_list = isinstance(data, list | tuple) and isinstance(key, int) and key < len(data)
        if in_list or (isinstance(data, dict) and key in data):
            path.append(key)
            data = data[key]
    return tuple(path)


def _keys_beside(model: type[pydantic.BaseModel], path: KeyPath) -> list[str]:
    def models_in(annotation: Any) -> list[type[pydantic.BaseModel]]:
        if isinstance(annotation, type) and issubclass(annotation, pydantic.BaseModel):
            return [annotation]
        return [found for part in get_args(annotation) for found in models_in(part)]

    models = [model]
    for key in path[:-1]:
        fields = [each.model_fields[str(key)] for each in models if key in each.model_fields]
        models = [found for field in fields for found in models_in(field.annotation)] or models
    return [field.alias or name for each in models for name, field in each.model_fields.items()]


def _fault(at: Any, problem: str) -> Exception:
    return yaml.error.MarkedYAMLError(problem_mark=at.start_mark, note=problem)


class _Composer(yaml.composer.Composer):
    """Refuses tags, and stops at the limits without reading the rest."""

    nodes = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.parser.peek_event()
        is_key = isinstance(parent, yaml.MappingNode) and index is None
        self.nodes += not is_key
        if self.depth > MAX_DEPTH:
            raise _fault(event, f"nested deeper than the limit of {MAX_DEPTH} levels.")
        if self.nodes > MAX_VALUES:
            raise _fault(event, f"more than the limit of {MAX_VALUES} values.")
        if getattr(event, "ctag", None):
            raise _fault(event, "YAML tags are not allowed: this file holds data only.")
        node = super().compose_node(parent, index)
        if isinstance(node, yaml.ScalarNode) and not node.style:
            # YAML 1.2 has no yes or on, and would make a date of a name.
            if is_key or str(node.tag).endswith(("timestamp", "merge", "value")):
                node.tag = "tag:yaml.org,2002:str"
            elif node.value.lower() in ("true", "yes", "on", "false", "no", "off"):
                node.tag = "tag:yaml.org,2002:bool"
        return node


def _note_lines(node: Any, path: KeyPath, lines: dict[KeyPath, int], empty: list[KeyPath]) -> None:
    if len(lines) > MAX_VALUES or len(path) > MAX_DEPTH:
        raise _fault(node, f"aliases expand past {MAX_VALUES} values or {MAX_DEPTH} levels.")
    for index, item in enumerate([] if isinstance(node, yaml.ScalarNode) else node.value):
        key, value, name = (*item, item[0].value) if isinstance(item, tuple) else (item, item, index)
        if isinstance(name, list):
            raise _fault(key, "a key must be a plain name.")
        if (*path, name) in lines:
            raise _fault(key, f"the key '{name}' is already set on line {lines[*path, name]}.")
        lines[*path, name] = key.start_mark.line + 1
        if value.value == "" and not value.style:
            empty.append((*path, name))
        _note_lines(value, (*path, name), lines, empty)


def _parse(text: str, source: str) -> tuple[Any, dict[KeyPath, int], list[KeyPath]]:
    # It comes with text copied from a web page. YAML takes it for part of the key, and fails further on.
    if found := re.search(r"^ *(\w+:)?\xa0", text, re.MULTILINE):
        line = text.count("\n", 0, found.end()) + 1
        raise UserError(f"{source}, line {line}: a no-break space stands where YAML needs a plain one.")
    reader = yaml.YAML(typ="safe", pure=True)
    reader.Composer = _Composer
    lines: dict[KeyPath, int] = {}
    empty: list[KeyPath] = []
    try:
        if (root := reader.compose(text)) is None:
            return None, lines, empty
        _note_lines(root, (), lines, empty)
        return reader.constructor.construct_document(root), lines, empty
    except yaml.error.MarkedYAMLError as error:
        line, problem = error.problem_mark.line + 1, error.note or f"not valid YAML: {error.problem}."
        problem = "a tab is not allowed in YAML: use spaces." if "'\\t'" in problem else problem
    except yaml.reader.ReaderError as error:
        line, problem = text.count("\n", 0, error.position) + 1, f"this is not text: {error.reason}."
    except (ValueError, OverflowError, IndexError, AssertionError):
        raise UserError(
            f"{source}: a number or a %YAML line is malformed, or an escape such as \\U names no character."
        ) from None
    raise UserError(f"{source}, line {line}: {problem}")
