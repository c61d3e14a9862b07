"""Follows a player's selection and control groups, which a replay gives only as changes."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from sc2bot.sc2replay.protocol import Event

_ACTIVE = 10  # the selection, after control groups 0 to 9
_SET, _APPEND, _RECALL, _CLEAR, _SET_AND_STEAL, _APPEND_AND_STEAL = range(6)


class Selection:
    """Changes refer to indices in a list sorted by tag. Dead units stay until a change drops them."""

    def __init__(self) -> None:
        self._groups: dict[int, tuple[int, ...]] = defaultdict(tuple)

    @property
    def tags(self) -> tuple[int, ...]:
        return self._groups[_ACTIVE]

    def apply_delta(self, event: Event) -> None:
        group, delta = event["m_controlGroupId"], event["m_delta"]
        self._groups[group] = _joined(
            _kept(self._groups[group], delta["m_removeMask"]), delta["m_addUnitTags"]
        )

    def update_control_group(self, event: Event) -> None:
        # Stealing needs nothing here: the game writes its effect on other groups as further events.
        group, update = event["m_controlGroupIndex"], event["m_controlGroupUpdate"]
        members = _kept(self._groups[group], event["m_mask"])
        if update in (_SET, _SET_AND_STEAL):
            self._groups[group] = self.tags
        elif update in (_APPEND, _APPEND_AND_STEAL):
            self._groups[group] = _joined(members, self.tags)
        elif update == _RECALL:
            self._groups[_ACTIVE] = members
        elif update == _CLEAR:
            self._groups[group] = ()


def _joined(tags: Iterable[int], more: Iterable[int]) -> tuple[int, ...]:
    return tuple(sorted({*tags, *more}))


def _kept(tags: tuple[int, ...], removal: dict[str, Any]) -> tuple[int, ...]:
    ((form, value),) = removal.items()
    if form == "None":
        return tags
    if form == "ZeroIndices":
        return tuple(tag for place, tag in enumerate(tags) if place in value)
    removed = value if form == "OneIndices" else _set_bits(*value)
    return tuple(tag for place, tag in enumerate(tags) if place not in removed)


def _set_bits(length: int, bits: int) -> set[int]:
    """The game writes places 0 to 7 first, and s2protocol reads all the bytes as one big-endian number."""
    places = set()
    for first in range(0, length, 8):
        width = min(8, length - first)
        byte = bits >> (length - first - width)
        places |= {first + bit for bit in range(width) if byte >> bit & 1}
    return places
