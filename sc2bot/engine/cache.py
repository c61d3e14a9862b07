"""Keeps compiled code in the user's cache folder.

Numba's own cache goes by one file's path and date, so it would miss a change in a function called from
another file, and site-packages may be read-only. Ours goes by a hash of all the sources.
"""

import contextlib
import hashlib
import os
import re
import shutil
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import caching, serialize

KEPT_DAYS = 30  # after its last use; several installations may share the cache

_FOLDER_NAME = re.compile(r"\w+-[0-9a-f]{16}")


def cache_folder(name: str, sources: Iterable[Path]) -> Path | None:
    """The folder for what these sources compile to, or None if it cannot be written."""
    digest = hashlib.sha256(f"{sys.version} {numba.__version__} {np.__version__}".encode())
    for source in sources:
        digest.update(source.read_bytes())
    folder = platformdirs.user_cache_path("sc2bot") / f"{name}-{digest.hexdigest()[:16]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    with contextlib.suppress(OSError):
        os.utime(folder)
        _remove_unused(folder.parent)
    return folder


def _remove_unused(root: Path) -> None:
    oldest = time.time() - KEPT_DAYS * 86_400
    for folder in root.iterdir():
        if _FOLDER_NAME.fullmatch(folder.name) and folder.stat().st_mtime < oldest:
            shutil.rmtree(folder, ignore_errors=True)


def function_cache(function: Callable[..., Any], folder: Path) -> Any:
    """A cache for a dispatcher. A damaged file or a full disk costs a compile, and no more."""

    class Locator(caching._CacheLocator):
        def get_cache_path(self) -> str:
            return str(folder)

        def get_source_stamp(self) -> str:
            return folder.name

        def get_disambiguator(self) -> str:
            return "0"

        @classmethod
        def from_function(cls, function: Any, source: str) -> "Locator":
            return cls()

    class Implementation(_Checksummed):
        _locator_classes = (Locator,)

    class Cache(_Forgiving):
        _impl_class = Implementation

    return Cache(function)


class _Checksummed(caching.CompileResultCacheImpl):
    """Damaged machine code would load, and then crash or play wrongly. zlib's checksum tells."""

    def reduce(self, result: Any) -> bytes:
        return zlib.compress(serialize.dumps(super().reduce(result)), 1)

    def rebuild(self, context: Any, stored: bytes) -> Any:
        return super().rebuild(context, serialize.loads(zlib.decompress(stored)))


class _Forgiving(caching.FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged file can raise anything
            self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(signature, result)

    def flush(self) -> None:
        with contextlib.suppress(OSError):
            super().flush()
