"""Makes pysc2 4.0.0 work on today's Python and protobuf, without changing its files.

Only the standard library is imported here: `sc2bot pysc2` loads this file into every Python
process that a program starts.
"""

import ast
import importlib
import importlib.abc
import importlib.machinery
import re
import runpy
import sys
import types
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

__all__ = ["enable_pysc2"]

_OLD_DESCRIPTOR = re.compile(r"^\s*serialized_pb=(?:_b\(|b)('.*')\)?,?\s*$", re.MULTILINE)


def enable_pysc2() -> None:
    """Call this before importing pysc2. It is cheap, and calling it again does nothing.

    pysc2 and s2clientprotocol then import beside TensorFlow, with protobuf's native parser, and
    `SC2Env` works whether or not absl's flags have been parsed.
    """
    # Compare class names, since this file may have been loaded a second time under another name.
    if any(type(finder).__name__ == _Pysc2Finder.__name__ for finder in sys.meta_path):
        return
    sys.meta_path.insert(0, _Pysc2Finder())
    # A failed `import pysc2.env.sc2_env`, as in a notebook, leaves some modules loaded.
    for name, patch in _PATCHES.items():
        if name in sys.modules:
            patch(sys.modules[name])


class _Pysc2Finder(importlib.abc.MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: types.ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        generated = name.startswith("s2clientprotocol.") and name.endswith("_pb2")
        if not generated and name not in _PATCHES:
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path, target)
        if spec and spec.origin and isinstance(spec.loader, importlib.machinery.SourceFileLoader):
            spec.loader = (_ProtobufLoader if generated else _PatchingLoader)(name, spec.origin)
        return spec


class _ProtobufLoader(importlib.machinery.SourceFileLoader):
    """protobuf 4 and later refuse old generated code, so this builds the module from its descriptor."""

    def exec_module(self, module: types.ModuleType) -> None:
        from google.protobuf import __version__ as protobuf_version

        found = _OLD_DESCRIPTOR.search(Path(self.path).read_text("utf-8"))
        if not found or protobuf_version.startswith("3."):
            super().exec_module(module)
            return

        from google.protobuf import descriptor_pb2, descriptor_pool
        from google.protobuf.internal import builder

        serialized = ast.literal_eval(f"b{found[1]}")
        for dependency in descriptor_pb2.FileDescriptorProto.FromString(serialized).dependency:
            importlib.import_module(dependency.removesuffix(".proto").replace("/", ".") + "_pb2")
        names = vars(module)
        names["DESCRIPTOR"] = descriptor_pool.Default().AddSerializedFile(serialized)
        builder.BuildTopDescriptorsAndMessages(names["DESCRIPTOR"], module.__name__, names)


class _PatchingLoader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: types.ModuleType) -> None:
        # Python 3.12 removed `imp`. The one function that uses it is replaced below.
        lend_imp = self.name == "s2protocol.versions" and "imp" not in sys.modules
        if lend_imp:
            sys.modules["imp"] = types.ModuleType("imp")
        try:
            super().exec_module(module)
        finally:
            if lend_imp:
                del sys.modules["imp"]
        _PATCHES[self.name](module)


def _restore_fixed_shuffle(colors: Any) -> None:
    """pysc2 shuffles its palettes with an argument that Python 3.11 removed."""

    def shuffle(items: list[Any], draw: Callable[[], float]) -> None:
        for last in range(len(items) - 1, 0, -1):
            other = int(draw() * (last + 1))
            items[last], items[other] = items[other], items[last]

    if "random.shuffle(palette, " in Path(colors.__file__).read_text("utf-8"):
        colors.random = types.SimpleNamespace(shuffle=shuffle)


def _accept_newer_replays(replay: Any) -> None:
    """Fill in every field of a replay's version, so that pysc2 skips its own table, which ends at 5.0.9."""
    read_version = getattr(replay, "get_replay_version", None)

    def get_replay_version(data: bytes) -> Any:
        # In the wheel for Linux, the package pysc2/lib/replay/ hides pysc2/lib/replay.py.
        hidden = Path(replay.__file__).parent.with_suffix(".py")
        read = read_version or runpy.run_path(str(hidden))["get_replay_version"]
        return read(data)._replace(binary="installed")

    replay.get_replay_version = get_replay_version


def _allow_unparsed_flags(protocol: Any) -> None:
    """pysc2 reads absl's flags, which raises until they are parsed. A program can still parse them later."""
    protocol.FLAGS.mark_as_parsed()


def _import_without_imp(versions: Any) -> None:
    versions._import_protocol = lambda _folder, name: importlib.import_module(f"{versions.__name__}.{name}")


_PATCHES: dict[str, Callable[[Any], None]] = {
    "pysc2.lib.colors": _restore_fixed_shuffle,
    "pysc2.lib.protocol": _allow_unparsed_flags,
    "pysc2.lib.replay": _accept_newer_replays,
    "s2protocol.versions": _import_without_imp,
}
