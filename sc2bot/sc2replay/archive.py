"""The MPQ archive around a replay, opened within limits."""

import bz2
import io
import struct
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import mpyq

from sc2bot.errors import UserError, cannot

MAX_FILE_BYTES = 16 * 2**20
MAX_UNPACKED_BYTES = 64 * 2**20  # of one part
MAX_TABLE_ENTRIES = 1024

MAGIC = b"MPQ\x1b"
_DECOMPRESSORS: dict[int, Callable[[], Any]] = {2: zlib.decompressobj, 16: bz2.BZ2Decompressor}


class DamageError(Exception):
    """What is wrong with a file, as the end of a sentence. The reader adds the file's name."""


def is_real_replay(path: Path) -> bool:
    """Check the content, not the name, since the engine's server also saves recordings as *.SC2Replay."""
    return _read(path, len(MAGIC)) == MAGIC


def _read(path: Path, count: int) -> bytes:
    with cannot(f"read {path}"):
        if path.exists() and not path.is_file():
            raise UserError(f"{path} is not a file.")
        with path.open("rb") as file:
            return file.read(count)


class Archive(mpyq.MPQArchive):
    """Uses mpyq to find the parts, but unpacks them here, since mpyq has no size limit."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._data = _read(path, MAX_FILE_BYTES + 1)
        if self._data.startswith(b"PK"):
            raise UserError(
                f"{path} is not a replay of the real game. If it is one of sc2bot's own recordings, "
                "open it with `sc2bot watch`."
            )
        if not self._data.startswith(MAGIC):
            cause = "it does not begin like one" if self._data else "it is empty"
            raise UserError(f"{path} is not a StarCraft II replay: {cause}.")
        if len(self._data) > MAX_FILE_BYTES:
            raise UserError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB for a replay.")
        try:
            super().__init__(io.BytesIO(self._data), listfile=False)
        except struct.error:
            raise DamageError("it is cut short, or its table of contents is broken") from None

    @property
    def replay_header(self) -> bytes:
        return self.header["user_data_header"]["content"]

    def read_table(self, table_type: str) -> list:
        if self.header[f"{table_type}_table_entries"] > MAX_TABLE_ENTRIES:
            raise DamageError("its table of contents is broken")
        return super().read_table(table_type)

    def part(self, *names: str) -> bytes:
        """The contents of the first of `names` that the archive holds."""
        for name in names:
            entry = self.get_hash_table_entry(name)
            if entry is not None and entry.block_table_index < len(self.block_table):
                try:
                    return self._unpack(name, self.block_table[entry.block_table_index])
                except (OSError, EOFError, zlib.error, struct.error, LookupError):
                    raise DamageError(f"its part {name} cannot be unpacked") from None
        raise DamageError(f"its part {names[0]} is missing")

    def _unpack(self, name: str, block: mpyq.MPQBlockTableEntry) -> bytes:
        if block.size > MAX_UNPACKED_BYTES:
            raise UserError(
                f"{self._path}: {name} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20} MB."
            )
        start = self.header["offset"] + block.offset
        packed = self._data[start : start + block.archived_size]
        if block.flags & mpyq.MPQ_FILE_SINGLE_UNIT or not block.flags & mpyq.MPQ_FILE_COMPRESS:
            return _inflate(packed, block.size)
        sector = 512 << self.header["sector_size_shift"]
        starts = range(0, block.size, sector)
        bounds = struct.unpack_from(f"<{len(starts) + 1}I", packed)
        return b"".join(
            _inflate(packed[bounds[index] : bounds[index + 1]], min(sector, block.size - start))
            for index, start in enumerate(starts)
        )


def _inflate(packed: bytes, size: int) -> bytes:
    """Data that would not shrink is stored as it is. Otherwise its first byte names the method."""
    if len(packed) == size:
        return packed
    decompressor = _DECOMPRESSORS[packed[0]]()
    unpacked = decompressor.decompress(packed[1:], size + 1)
    if len(unpacked) != size or not decompressor.eof:
        raise EOFError
    return unpacked
