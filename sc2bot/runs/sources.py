"""Says which of a run's documents a setting comes from."""

from collections.abc import Sequence
from typing import Any

from sc2bot.datafiles import Document, KeyPath

FLAGS = "flags"  # the source of the document that holds the flags


def merged(documents: Sequence[Document]) -> dict[str, Any]:
    """Later documents override earlier ones."""
    return {key: value for each in documents for key, value in each.data.items()}


def source_of_each(documents: Sequence[Document]) -> dict[str, Document]:
    """The document whose value wins, for each key."""
    return {key: each for each in documents for key in each.data}


def where(document: Document, path: KeyPath) -> str:
    """The flag, or the file and the line, to name in a message."""
    return f"--{path[0]}" if document.source == FLAGS else document.where(path)
