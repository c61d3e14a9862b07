"""Internal. Reads the files that people type, with limits and messages that name the line."""

import itertools
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args

import pydantic
from ruamel import yaml

from sc2bot.errors import UserError, cannot, suggest

MAX_BYTES = 256 * 1024
MAX_DEPTH = 16
MAX_VALUES = 20_000  # counted after aliases are expanded

_TAG = "tag:yaml.org,2002:"
_BOOLEANS = ("true", "yes", "on", "false", "no", "off")
_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels."

KeyPath = tuple[str | int, ...]
Model = TypeVar("Model", bound=pydantic.BaseModel)


def shipped(folder: str) -> Path:
    """The "configs" or "maps" folder: inside an installed package, and beside it in a checkout."""
    package = Path(__file__).parent
    installed = package / f"_{folder}"
    return installed if installed.is_dir() else package.parent / folder


@dataclass(frozen=True)
class Document:
    """A YAML mapping, which can say on which line a key stands."""

    source: str
    data: dict[str, Any]
    root: Any = None  # ruamel's node, if the mapping was read from a file

    @property
    def empty(self) -> list[KeyPath]:
        """The keys with nothing after them, which read as null."""
        return [path for path, _, node in _walk(self.root) if node.value == "" and not node.style]

    def where(self, path: Sequence[str | int]) -> str:
        """The file and the line of `path`, or of the nearest key above it."""
        node, place = self.root, self.source
        for name in path:
            if name in (children := {name: (key, value) for name, key, value in _children(node)}):
                key, node = children[name]
                place = f"{self.source}, line {key.start_mark.line + 1}"
        return place


def read_bytes(path: Path) -> bytes:
    with cannot(f"read {path}"), path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise UserError(f"{path} is larger than the limit of {MAX_BYTES // 1024} KB.")
    return content


def read_yaml(path: Path) -> Document:
    if os.path.exists(path) and not os.path.isfile(path):
        raise UserError(f"{path} is not a file.")
    data, root = _parse(read_bytes(path), str(path))
    if not isinstance(data, dict | None):
        raise UserError(f"{path}: expected lines of the form 'key: value'.")
    return Document(str(path), data or {}, root)


def parse_value(text: str, source: str) -> Any:
    """Parse one YAML value, such as a flag's."""
    return _parse(text.encode(errors="backslashreplace"), source)[0]


def validate(model: type[Model], data: Any, where: Callable[[KeyPath], str]) -> Model:
    """Return `data` as a `model`, or raise a UserError for its first fault. `where` locates a key."""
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


def _children(node: Any) -> list[tuple[str | int, Any, Any]]:
    """The name, key node and value node of each entry. An item of a list is its own key node."""
    if isinstance(node, yaml.MappingNode):
        return [(str(key.value), key, value) for key, value in node.value if isinstance(key, yaml.ScalarNode)]
    if isinstance(node, yaml.SequenceNode):
        return [(index, item, item) for index, item in enumerate(node.value)]
    return []


def _walk(node: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any, Any]]:
    """Every entry below `node`, with aliases expanded."""
    for name, key, value in _children(node):
        yield (*path, name), key, value
        yield from _walk(value, (*path, name))


def _fault(at: Any, problem: str) -> Exception:
    return yaml.error.MarkedYAMLError(problem_mark=at.start_mark, note=problem)


def _make_plain(root: Any) -> None:
    """Check the limits, and retag nodes as people mean them: keys and dates as text, and yes as true."""
    for count, (path, key, node) in enumerate(itertools.chain([((), root, root)], _walk(root))):
        if count > MAX_VALUES:
            raise _fault(node, f"more than the limit of {MAX_VALUES} values, counting each repetition.")
        if len(path) > MAX_DEPTH:
            raise _fault(node, _TOO_DEEP)
        kind = str(node.tag).removeprefix(_TAG)
        if kind in ("timestamp", "merge", "value"):
            node.tag = _TAG + "str"
        elif kind not in ("map", "seq", "str", "int", "float", "bool", "null"):
            raise _fault(node, "YAML tags are not allowed: this file holds data only.")
        elif kind == "str" and not node.style and str(node.value).lower() in _BOOLEANS:
            node.tag = _TAG + "bool"
        if kind == "map" and len(_children(node)) < len(node.value):
            raise _fault(node, "a key must be a plain name.")
        if key is not node:
            key.tag = _TAG + "str"


def _parse(content: bytes, source: str) -> tuple[Any, Any]:
    """The data, and its root node."""
    # Text copied from a web page has no-break spaces. YAML reads one as part of a key, and fails later.
    if found := re.search(rb"^ *(\w+:)?\xc2\xa0", content, re.MULTILINE):
        line = content.count(b"\n", 0, found.end()) + 1
        raise UserError(f"{source}, line {line}: a no-break space stands where YAML needs a plain one.")
    if content.count(b",") + content.count(b"- ") > 2 * MAX_VALUES:  # parsing this many would take seconds
        raise UserError(f"{source}: more than the limit of {MAX_VALUES} values.")
    reader = yaml.YAML(typ="safe", pure=True)
    reader.max_depth = MAX_DEPTH + 1
    try:
        if (root := reader.compose(content)) is None:
            return None, None
        _make_plain(root)
        return reader.constructor.construct_document(root), root
    except yaml.composer.MaxDepthExceededError as error:
        line, problem = error.problem_mark.line + 1, _TOO_DEEP
    except yaml.constructor.DuplicateKeyError as error:
        line, problem = error.problem_mark.line + 1, f"{error.problem.partition(' with value')[0]:.100}."
    except yaml.error.MarkedYAMLError as error:
        line, problem = error.problem_mark.line + 1, error.note or f"not valid YAML: {error.problem}."
        problem = "a tab is not allowed in YAML: use spaces." if "'\\t'" in problem else problem
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        problem = f"this is not UTF-8 text ({error.reason}). Save the file as UTF-8."
    except (ValueError, OverflowError, LookupError, AssertionError):
        raise UserError(
            f"{source}: a number or a %YAML line is malformed, or an escape such as \\U names no character."
        ) from None
    raise UserError(f"{source}, line {line}: {problem}")
