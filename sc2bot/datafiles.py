"""Internal. Reads the files that people type, with limits and messages that name the line."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args

import pydantic
import yaml

from sc2bot.errors import UserError, suggest

MAX_BYTES = 256 * 1024
MAX_DEPTH = 16
MAX_VALUES = 20_000  # counted after aliases are expanded

KeyPath = tuple[str | int, ...]
Model = TypeVar("Model", bound=pydantic.BaseModel)

_NUMBER = re.compile(r"[-+]?(\d[\d_]{0,30}\.?[\d_]{0,30}|\.\d[\d_]{0,30})([eE][-+]?\d{1,3})?", re.ASCII)
_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NULLS = {"", "~", "null"}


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

    def where(self, path: Sequence[str | int]) -> str:
        """The file and the line of `path`, or of the nearest key above it."""
        known: KeyPath = ()
        for key in path:
            if (*known, key) in self.lines:
                known = (*known, key)
        return f"{self.source}, line {self.lines[known]}" if known else self.source


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    if len(raw) > MAX_BYTES:
        raise UserError(f"{path} is larger than the limit of {MAX_BYTES // 1024} KB.")
    try:
        return raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = raw[: error.start].count(b"\n") + 1
        raise UserError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None


def read_yaml(path: Path) -> Document:
    if os.path.exists(path) and not os.path.isfile(path):
        raise UserError(f"{path} is not a file.")
    data, lines = _parse(read_text(path), str(path))
    if not isinstance(data, dict | None):
        raise UserError(f"{path}: expected lines of the form 'key: value'.")
    return Document(str(path), data or {}, lines)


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


def _parse(text: str, source: str) -> tuple[Any, dict[KeyPath, int]]:
    lines: dict[KeyPath, int] = {}
    values = 0

    def refuse(mark: Any, problem: str) -> UserError:
        return UserError(f"{source}, line {mark.line + 1}: {problem}")

    # It comes with text copied from a web page. YAML takes it for part of the key, and fails further on.
    if found := re.search(r"^ *(\w+:)?\xa0", text, re.MULTILINE):
        line = text.count("\n", 0, found.end()) + 1
        raise UserError(f"{source}, line {line}: a no-break space stands where YAML needs a plain one.")

    # Values are built here, not by PyYAML's constructors, so that no tag can make an object.
    def build(node: yaml.Node, path: KeyPath) -> Any:
        nonlocal values
        values += 1
        if values > MAX_VALUES or len(path) > MAX_DEPTH:
            raise refuse(node.start_mark, f"aliases expand past {MAX_VALUES} values or {MAX_DEPTH} levels.")
        if isinstance(node, yaml.ScalarNode):
            return node.value if node.style else _plain_scalar(node.value)
        if isinstance(node, yaml.SequenceNode):
            lines.update({(*path, i): item.start_mark.line + 1 for i, item in enumerate(node.value)})
            return [build(item, (*path, i)) for i, item in enumerate(node.value)]
        mapping = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise refuse(key.start_mark, "a key must be a plain name.")
            if key.value in mapping:
                first = lines[(*path, key.value)]
                raise refuse(key.start_mark, f"the key '{key.value}' is already set on line {first}.")
            lines[(*path, key.value)] = key.start_mark.line + 1
            mapping[key.value] = build(value, (*path, key.value))
        return mapping

    try:
        depth = 0
        for count, event in enumerate(yaml.parse(text, yaml.BaseLoader)):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise refuse(event.start_mark, f"nested deeper than the limit of {MAX_DEPTH} levels.")
            if count > 3 * MAX_VALUES:
                raise refuse(event.start_mark, f"more than the limit of {MAX_VALUES} values.")
            if getattr(event, "tag", None):
                raise refuse(event.start_mark, "YAML tags are not allowed: this file holds data only.")
        root = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        tab = "'\\t'" in str(error.problem)
        problem = "a tab is not allowed in YAML: use spaces." if tab else f"not valid YAML: {error.problem}."
        raise refuse(error.problem_mark, problem) from None
    except yaml.reader.ReaderError as error:
        line = text[: error.position].count("\n") + 1
        raise UserError(f"{source}, line {line}: this is not text: {error.reason}.") from None
    except UserError:
        raise
    except (ValueError, OverflowError):
        raise UserError(f"{source}: an escape such as \\U in double quotes names no character.") from None
    return (None if root is None else build(root, ())), lines


def _plain_scalar(text: str) -> Any:
    """Reads numbers as people write them: YAML 1.1 takes 5e-4 for text and 010 for eight."""
    if text.lower() in _NULLS:
        return None
    if not _NUMBER.fullmatch(text):
        return _WORDS.get(text.lower(), text)
    digits = text.replace("_", "")
    return int(digits) if digits.lstrip("+-").isdigit() else float(digits)
