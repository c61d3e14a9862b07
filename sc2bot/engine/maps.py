"""Finds and reads map files. Needs no Numba."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from sc2bot import datafiles
from sc2bot.datafiles import Document
from sc2bot.engine.map_checks import faults
from sc2bot.engine.map_merging import common_file, merged, refusal, written
from sc2bot.engine.schema import GameMap, MapFile
from sc2bot.errors import UserError, cannot, suggest
from sc2bot.interface import MAP_SUFFIXES, MINIGAMES

__all__ = ["GameMap", "common_file", "copies_of", "find_map", "load_map", "rules_as_written"]

MAX_FILES = 16  # of the user's, in one chain of bases


def find_map(name: str) -> Path | None:
    """The file of a minigame (in any letter case), or the path if it names a YAML file; else None."""
    for minigame in MINIGAMES:
        if name.lower() == minigame.lower():
            return datafiles.shipped("maps") / f"{minigame}.yaml"
    return Path(os.path.expanduser(name)) if name.lower().endswith(MAP_SUFFIXES) else None


def load_map(name: str, within: Path | None = None) -> GameMap:
    """A minigame, or the map in a file. Any fault is a UserError that names the file, line and key.

    Given `within`, the map's bases must be minigames, or files in that folder.
    """
    chain, files, minigame = _chain(name, within)
    # The user's bases come first, so that a fault is blamed on the file that has it.
    for index in reversed(range(len(files))):
        game_map = _checked(chain[index:], files[index].stem, minigame)
    return game_map


def rules_as_written(name: str) -> list[tuple[str, object]]:
    """The keys of the map's file and of the user's bases, less descriptions and paths. For a digest."""
    chain, files, _ = _chain(name)
    rules: list[tuple[str, object]] = []
    for index, document in enumerate(chain[: len(files)]):
        keys = document.data | ({"based_on": "a file"} if index + 1 < len(files) else {})
        rules += [item for item in keys.items() if item[0] != "description"]
    return rules


def copies_of(name: str) -> dict[str, bytes]:
    """Files by name that are the same map when kept together in any folder. The map's own is first."""
    chain, files, _ = _chain(name)
    names: list[str] = []
    for file in files:
        unique = file.name
        while unique.lower() in map(str.lower, names):
            unique = f"base of {unique}"
        names.append(unique)
    copies = {}
    for document, file, own_name, base in zip(chain, files, names, [*names[1:], None], strict=False):
        with cannot(f"read {file}"):
            copies[own_name] = file.read_bytes()
        if base not in (None, document.data.get("based_on")):
            # JSON is YAML, and it tells a null from an empty key.
            copies[own_name] = json.dumps(written(document) | {"based_on": base}, ensure_ascii=False).encode()
    return copies


def _chain(name: str, within: Path | None = None) -> tuple[list[Document], list[Path], str | None]:
    """The map with all its bases, the files of the map and the user's bases, and any minigame under them."""
    path = find_map(name)
    if path is None:
        hint = suggest(name, MINIGAMES)
        raise UserError(f"Unknown map '{name}': expected a minigame or a .yaml file.{hint}")
    chain, files = [datafiles.read_yaml(path)], [path]
    while (base := chain[-1].data.get("based_on")) is not None:
        if minigame := {each.lower(): each for each in MINIGAMES}.get(str(base).lower()):
            return chain + _chain(minigame)[0], files, minigame
        files.append(_base_file(chain[-1], base, files, within))
        chain.append(datafiles.read_yaml(files[-1]))
    return chain, files, None


def _base_file(document: Document, base: object, files: Sequence[Path], within: Path | None) -> Path:
    """A base is looked for beside the last of `files`, which names it."""
    named = find_map(base.replace("\\", "/")) if isinstance(base, str) else None
    path = files[-1].parent / (named or "")
    if named is None:
        problem = f"expected a minigame or a .yaml file; got {base!r:.60}.{suggest(str(base), MINIGAMES)}"
    elif within is not None and not (path.parent == within and os.path.isfile(path)):
        problem = f"{base!r:.300} was not sent with the map."
    elif not os.path.isfile(path):
        problem = f"there is no file {str(path)!r:.300}."
    elif any(path.samefile(each) for each in files):
        problem = (
            f"the maps are based on each other in a circle: {', '.join(p.name for p in (*files, path))}."
        )
    elif len(files) == MAX_FILES:
        problem = f"the chain of bases is longer than the limit of {MAX_FILES} files."
    else:
        return path
    raise refusal(document, ("based_on",), problem)


def _checked(chain: Sequence[Document], name: str, minigame: str | None) -> GameMap:
    fields = dict(datafiles.validate(MapFile, merged(chain) | {"based_on": minigame}, chain[0].where))
    fields["camera"] = fields["camera"].fitted_to(fields["playable"])
    game_map = GameMap.model_construct(name=name, **fields)
    for key, problem in faults(game_map, common_file("more_units").data):
        raise refusal(chain[0], key, problem)
    return game_map
