"""Decodes a replay's parts with s2protocol, which has one module for each build of the game."""

import importlib.util
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import islice, pairwise
from pathlib import Path
from types import ModuleType
from typing import Any

import s2protocol
from s2protocol import decoders

from sc2bot.sc2replay.archive import DamageError

Event = dict[str, Any]

_FOLDER = Path(s2protocol.__file__).parent / "versions"
_SAMPLED_EVENTS = 2000


class _BoundedDecoder(decoders.VersionedDecoder):
    def _vint(self) -> int:
        """Read a variable-length integer with a length limit. s2protocol's can take hours on bad bytes."""
        digits = 0
        for shift in range(0, 70, 7):
            byte = self._buffer.read_bits(8)
            digits |= (byte & 0x7F) << shift
            if byte < 0x80:
                return -(digits >> 1) if digits & 1 else digits >> 1
        raise decoders.CorruptedError(self)


@cache
def known_builds() -> tuple[int, ...]:
    return tuple(sorted(int(path.stem.removeprefix("protocol")) for path in _FOLDER.glob("protocol*.py")))


@cache
def load_protocol(build: int) -> ModuleType:
    """Import a build's module by path, since `s2protocol.versions` fails to import on Python 3.12+."""
    spec = importlib.util.spec_from_file_location(f"protocol{build}", _FOLDER / f"protocol{build}.py")
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    vars(module)["VersionedDecoder"] = _BoundedDecoder
    return module


@contextmanager
def decoding(what: str) -> Iterator[None]:
    """Turn the many errors that damaged bytes cause, in s2protocol or in its events, into a DamageError."""
    try:
        yield
    except (
        decoders.CorruptedError,
        decoders.TruncatedError,
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
    ):
        raise DamageError(f"its {what} cannot be decoded") from None


def decode_header(data: bytes) -> Event:
    """The header describes itself, so any build's module reads it."""
    return load_protocol(known_builds()[-1]).decode_replay_header(data)


def choose_protocol(build: int, game_events: bytes) -> ModuleType:
    """Return the build's module. If s2protocol lacks it, use a neighbour that decodes the commands."""
    earlier = [known for known in known_builds() if known <= build][-1:]
    later = [known for known in known_builds() if known > build][:1]
    if earlier == [build]:
        return load_protocol(build)
    for neighbour in earlier + later:
        if _numbers_commands_in_order(load_protocol(neighbour), game_events):
            return load_protocol(neighbour)
    raise DamageError(f"its commands cannot be decoded, or build {build} needs a newer s2protocol")


def _numbers_commands_in_order(protocol: ModuleType, game_events: bytes) -> bool:
    # Builds differ by one bit in a command's flags. The wrong module may garble the rest without failing.
    try:
        with decoding("commands"):
            events = islice(protocol.decode_replay_game_events(game_events), _SAMPLED_EVENTS)
            numbers = [event["m_sequence"] for event in events if event.get("m_sequence") is not None]
    except DamageError:
        return False
    steps = [later - earlier for earlier, later in pairwise([0, *numbers])]
    return 2 * sum(0 < step < 16 for step in steps) >= len(steps)


def event_name(event: Event) -> str:
    """Such as "UnitBorn" for NNet.Replay.Tracker.SUnitBornEvent."""
    return _short_name(event["_event"])


@cache
def _short_name(full: str) -> str:
    return full.rpartition(".")[2].removeprefix("S").removesuffix("Event")
