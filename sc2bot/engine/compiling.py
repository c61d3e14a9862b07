"""Compiles functions with Numba, or loads them from the cache."""

import contextlib
import inspect
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin

import filelock
import numba
import numpy as np

from sc2bot.engine.cache import cache_folder, function_cache

Function = TypeVar("Function", bound=Callable[..., Any])

_ENGINE = Path(__file__).parent
_LAYOUT_FILES = ("abilities.py", "compiling.py", "rules.py", "state.py", "../interface.py")
# Their constants are frozen into the compiled functions outside the engine.
_CONSTANT_FILES = ("../interface.py", "../backends/base.py", "../settings/features.py", "state.py")
_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}

# The engine allocates nothing, so it needs no reference counts. Its arrays have fixed sizes, which makes
# bounds checks cheap enough to leave on: no map or call can write outside an array.
_OPTIONS = {"_nrt": False, "boundscheck": True, "error_model": "numpy", "no_cfunc_wrapper": True}

_inner: list[Any] = []
_entries: list[Any] = []
_loading = threading.Lock()


def compiled(function: Function) -> Function:
    """For a function that only compiled code calls. It must come after those that it calls."""
    _inner.append(numba.njit(function, no_cpython_wrapper=True, **_OPTIONS))
    return _inner[-1]


def inlined(function: Function) -> Function:
    """For one that returns part of an array, which a function without reference counts may not."""
    return numba.njit(function, inline="always")


def entry(function: Function) -> Function:
    """For a function that Python calls, after `load_engine`. It runs without the GIL."""
    _entries.append(numba.njit(function, nogil=True, **_OPTIONS))
    return _entries[-1]


def cached_njit(function: Function) -> Function:
    """For a function outside the engine that calls nothing in another file. It runs without the GIL."""
    dispatcher = numba.njit(function, nogil=True)
    sources = [Path(inspect.getfile(function)), *(_ENGINE / name for name in _CONSTANT_FILES)]
    if folder := cache_folder(function.__name__, sources):
        dispatcher._cache = function_cache(function, folder)
    return dispatcher


def load_engine() -> None:
    """Load the entry points from the cache, or compile them while other first users wait."""
    with _loading:
        if all(each.signatures for each in _entries):
            return
        sources = [*sorted(_ENGINE.glob("kernel/*.py")), *(_ENGINE / name for name in _LAYOUT_FILES)]
        folder = cache_folder("engine", sources)
        if folder is None:
            _compile("It cannot be kept, since the cache folder is not writable.")
            return
        for each in _entries:
            each._cache = function_cache(each.py_func, folder)
        complete = folder / "complete"
        with contextlib.ExitStack() as stack:
            if not complete.exists():
                stack.enter_context(_wait_for(filelock.FileLock(folder / "lock")))
            if complete.exists() and _load_cached():
                return
            for each in _entries:
                each._cache.flush()
            _compile(f"It is kept in {folder}.")
            with contextlib.suppress(OSError):
                complete.touch()


def _wait_for(lock: filelock.BaseFileLock) -> Any:
    try:
        return lock.acquire(timeout=1)
    except filelock.Timeout:
        print("Waiting for another process to compile the engine.", file=sys.stderr, flush=True)
        return lock.acquire()


def _load_cached() -> bool:
    loaded = [each._cache.load_overload(_signature(each), each.targetctx) for each in _entries]
    if not all(loaded):
        return False
    for each, result in zip(_entries, loaded, strict=True):
        each.add_overload(result)
        each.disable_compile()
    return True


def _compile(note: str) -> None:
    print(f"Compiling the engine, which takes up to a minute. {note}", file=sys.stderr, flush=True)
    # One declared signature each: left to itself, Numba compiles anew for every width of integer.
    for each in _inner + _entries:
        if not each.signatures:
            each.compile(_signature(each))
            each.disable_compile()


def _signature(dispatcher: Any) -> tuple[Any, ...]:
    def numba_type(annotation: Any) -> Any:
        if get_origin(annotation) is tuple:
            return numba.types.Tuple([numba_type(each) for each in get_args(annotation)])
        if get_origin(annotation) is not Annotated:
            return _SCALARS[annotation]
        _, dtype, *dimensions = get_args(annotation)
        element = numba.from_dtype(np.dtype(dtype))
        return numba.types.Array(element, dimensions[0], "C") if dimensions else element

    return tuple(
        numba_type(each.annotation) for each in inspect.signature(dispatcher.py_func).parameters.values()
    )
