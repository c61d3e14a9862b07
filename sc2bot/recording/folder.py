"""A folder of recordings: how its files are named, and which of them make a page."""

import re
from pathlib import Path

from sc2bot.recording.format import SUFFIX

PAGE_FILES = 40
PAGE_BYTES = 40 * 2**20


def file_name(kind: str, number: int) -> str:
    """`kind` is "train", numbered by the step at which the episode began, or "test", numbered in turn."""
    return f"{kind}-{number:0{10 if kind == 'train' else 4}}{SUFFIX}"


def numbered(folder: Path, kind: str) -> dict[int, Path]:
    matches = ((re.fullmatch(rf"{kind}-([0-9]+)", path.stem), path) for path in folder.glob(f"*{SUFFIX}"))
    return dict(sorted((int(match[1]), path) for match, path in matches if match))


def recordings_in(folder: Path) -> list[Path]:
    """The training recordings in order, then the test recordings."""
    return [*numbered(folder, "train").values(), *numbered(folder, "test").values()]


def newest(files: list[Path]) -> list[Path]:
    """The newest files that fit in a page. A file that a running training has just deleted is skipped."""
    found = []
    for order, path in enumerate(files):
        try:
            status = path.stat()
        except OSError:
            continue
        found.append((status.st_mtime, order, status.st_size, path))
    kept: list[Path] = []
    total = 0
    for _, _, size, path in sorted(found, reverse=True)[:PAGE_FILES]:
        total += size
        if kept and total > PAGE_BYTES:
            break
        kept.append(path)
    return [path for path in files if path in kept]
