"""A map file and its bases as one string of bytes, for the `map_data` of the game's API."""

import base64
import os
import tempfile
from pathlib import Path, PureWindowsPath

import pydantic

from sc2bot.engine.maps import MAX_FILES, GameMap, copies_of, load_map
from sc2bot.errors import UserError

# A map that needs no other file is sent as it is. Any other is sent as this mark and then JSON.
_SEVERAL_FILES = b"\0sc2bot map files\n"
_FILES = pydantic.TypeAdapter(dict[str, str])  # each file's bytes in Base64, by name


def pack_map(file: Path) -> bytes:
    copies = copies_of(str(file))
    if len(copies) == 1:
        return copies[file.name]
    return _SEVERAL_FILES + _FILES.dump_json({k: base64.b64encode(v).decode() for k, v in copies.items()})


def unpack_map(name: str, data: bytes) -> GameMap:
    """Loads the map called `name` from `data` alone, so that its sender cannot make us read a file."""
    files = {name: data}
    if data.startswith(_SEVERAL_FILES):
        sent = _FILES.validate_json(data.removeprefix(_SEVERAL_FILES))
        files = {PureWindowsPath(k).name: base64.b64decode(v) for k, v in sent.items()}
    if len(files) > MAX_FILES:
        raise UserError(f"The map has more than the limit of {MAX_FILES} files.")
    with tempfile.TemporaryDirectory(prefix="sc2bot-map-") as made:
        folder = Path(made)
        for each, content in files.items():
            (folder / each).write_bytes(content)
        try:
            return load_map(str(folder / name), within=folder)
        except UserError as error:
            raise UserError(str(error).replace(made + os.sep, "")) from None
