"""Internal. Atomic writes, and the archive format of checkpoints and recordings.

An archive is a .npz file: a zip of .npy arrays, without pickle, and a `header.json` that names its
kind, its format version and its arrays.
"""

import contextlib
import json
import math
import os
import secrets
import shutil
import tempfile
import tokenize
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

from sc2bot.errors import UserError, cannot

PARTIAL_SUFFIX = ".partial"
MAX_HEADER_BYTES = 16 * 2**20
MAX_ARRAYS = 10_000

_HEADER = "header.json"
_NAMES = "array_names"
_SMALLEST_MAPPED = 2**16
_ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, KeyError, RuntimeError, OverflowError)
_ARRAY_DAMAGE = (ValueError, TypeError, SyntaxError, tokenize.TokenError)


class DamagedFileError(UserError):
    """The file is cut short or corrupt, as opposed to being of a newer version or too large."""


@contextlib.contextmanager
def atomic_write(path: Path) -> Iterator[IO[bytes]]:
    """A file that replaces `path` only once it is whole and on disk."""
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}{PARTIAL_SUFFIX}")
    try:
        with cannot(f"write {path}"):
            path.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            os.replace(partial, path)
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def dump_archive(
    file: IO[bytes], kind: str, version: int, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(
            _HEADER, json.dumps({"kind": kind, "format": version, **header, _NAMES: list(arrays)})
        )
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)


def write_archive(
    path: Path, kind: str, version: int, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> None:
    with atomic_write(path) as file:
        dump_archive(file, kind, version, header, arrays)


def read_archive(
    path: Path,
    kind: str,
    newest_version: int,
    max_bytes: int,
    wanted: Callable[[str], bool] | None = None,
    max_bytes_in_memory: float = math.inf,
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The header and the `wanted` arrays (default: all), if they unpack to at most `max_bytes`.

    Past `max_bytes_in_memory`, the arrays are memory-mapped from temporary files beside `path`.
    """
    with cannot(f"read {path}"):
        file = path.open("rb")
    try:
        with file, zipfile.ZipFile(file) as archive:
            header = _read_header(archive, path, kind, newest_version)
            if len(archive.infolist()) > MAX_ARRAYS + 1:
                raise UserError(f"{path} holds more than the limit of {MAX_ARRAYS:,} arrays.")
            members = {each.filename.removesuffix(".npy"): each for each in archive.infolist()}
            del members[_HEADER]
            _check_members(archive, members, header.pop(_NAMES, None))
            members = {name: each for name, each in members.items() if wanted is None or wanted(name)}
            size = sum(each.file_size for each in members.values())
            if size > max_bytes:
                raise UserError(f"{path} unpacks to more than the limit of {max_bytes // 2**20} MB.")
            scratch = path.parent if size > max_bytes_in_memory else None
            return header, {name: _read_array(archive, each, scratch) for name, each in members.items()}
    except UserError:
        raise
    except (*_ZIP_DAMAGE, *_ARRAY_DAMAGE) as error:
        raise DamagedFileError(f"{path} is damaged or is not a {kind} ({error}).") from None


def _read_header(archive: zipfile.ZipFile, path: Path, kind: str, newest_version: int) -> dict[str, Any]:
    if archive.getinfo(_HEADER).file_size > MAX_HEADER_BYTES:
        raise ValueError("its header is too large")
    with archive.open(_HEADER) as member:
        header = json.loads(member.read(MAX_HEADER_BYTES))
    if not isinstance(header, dict) or header.get("kind") != kind or type(header.get("format")) is not int:
        raise ValueError("its header names another kind of file, or no format")
    if header["format"] > newest_version:
        raise UserError(
            f"{path} is a {kind} of format {header['format']}, from a newer sc2bot; this one reads up to "
            f"format {newest_version}. Upgrade sc2bot."
        )
    return header


def _check_members(archive: zipfile.ZipFile, members: dict[str, zipfile.ZipInfo], names: object) -> None:
    """Check the zip's directory, which has no checksum: one wrong bit can hide or resize entries."""
    for member in members.values():
        with archive.open(member) as stream:
            _read_layout(stream, member)
    # An older archive lists no names. There, hidden entries show as the comment of the one before.
    entries = archive.infolist()
    is_whole = len(entries) == len(members) + 1 and not any(each.comment for each in entries)
    if not is_whole or names not in (None, list(members)):
        raise ValueError("entries are missing")


def _read_layout(stream: IO[bytes], member: zipfile.ZipInfo) -> tuple[tuple[int, ...], bool, np.dtype]:
    # NumPy allocates whatever the array's header claims, so compare that with the entry's size first.
    if np.lib.format.read_magic(stream) != (1, 0):
        raise ValueError(f"{member.filename} has an unknown layout")
    shape, by_column, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.hasobject or math.prod(shape) * dtype.itemsize != member.file_size - stream.tell():
        raise ValueError(f"{member.filename} is not a plain array")
    return shape, by_column, dtype


def _read_array(archive: zipfile.ZipFile, member: zipfile.ZipInfo, scratch: Path | None) -> np.ndarray:
    with archive.open(member) as stream:
        if scratch is None or member.file_size < _SMALLEST_MAPPED:
            return np.lib.format.read_array(stream, allow_pickle=False)
        shape, by_column, dtype = _read_layout(stream, member)
        unpacking = cannot(f"unpack {member.file_size / 2**30:.1f} GB into {scratch}")
        with unpacking, tempfile.TemporaryFile(dir=scratch) as file:
            shutil.copyfileobj(stream, file)
            file.flush()
            return np.memmap(file, dtype, "r", shape=shape, order="F" if by_column else "C")
