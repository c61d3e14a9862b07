"""Reads what the agent did (commands, selections and camera moves) from the game's events."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sc2bot.sc2replay.abilities import Ability, Link, choose_catalog
from sc2bot.sc2replay.model import AGENT, Point, RealCommand, RealEpisode
from sc2bot.sc2replay.protocol import Event, event_name
from sc2bot.sc2replay.selection import Selection

_QUEUED, _TOGGLES_AUTOCAST = 0x2, 0x40
_RELEASED = 0  # the state of a command that is no longer repeated
_UNITS_PER_CELL, _CAMERA_UNITS_PER_CELL = 4096, 256


class _Order(NamedTuple):
    link: Link | None  # None for a right-click
    flags: int
    point: Point | None
    target: int | None


class _Selected(NamedTuple):
    tags: tuple[int, ...]


class _Camera(NamedTuple):
    centre: Point


Input = _Order | _Selected | _Camera


class Inputs:
    """All inputs of one user in a file, timed in loops from the file's start."""

    def __init__(self, events: Iterable[Event], user: int) -> None:
        self.resets: list[int] = []
        self._inputs = list(self._read(events, user))

    def _read(self, events: Iterable[Event], user: int) -> Iterator[tuple[int, Input]]:
        selection = Selection()
        order: _Order | None = None
        for event in events:
            name, loop = event_name(event), event["_gameloop"]
            if name == "TriggerChatMessage" and event["m_chatMessage"] == b"reset":
                self.resets.append(loop)
            elif event["_userid"]["m_userId"] != user:
                continue
            elif name == "SelectionDelta":
                selection.apply_delta(event)
                yield loop, _Selected(selection.tags)
            elif name == "ControlGroupUpdate":
                selection.update_control_group(event)
                yield loop, _Selected(selection.tags)
            elif name == "CameraUpdate" and event["m_target"]:
                yield loop, _Camera(_point(event["m_target"], _CAMERA_UNITS_PER_CELL))
            elif name == "Cmd":
                order = _order(event)
                yield loop, order
            # A repeated command is written as its new target, if it has one, and then a bare "again".
            elif name == "CmdUpdateTargetPoint" and order:
                order = _Order(order.link, order.flags, _point(event["m_target"]), None)
            elif name == "CmdUpdateTargetUnit" and order:
                order = _Order(order.link, order.flags, *_unit_target(event["m_target"]))
            elif name == "CommandManagerState" and order and event["m_state"] != _RELEASED:
                yield loop, order

    def share_out(self, episodes: Sequence[RealEpisode], build: int) -> None:
        """Gives each episode its commands, selections and camera moves."""
        used = Counter(each.link for _, each in self._inputs if isinstance(each, _Order) and each.link)
        catalog = choose_catalog(build, used)
        place = 0
        selected: tuple[int, ...] = ()
        for episode in episodes:
            player = _Player(episode, catalog, selected)
            while place < len(self._inputs) and self._inputs[place][0] < episode.first_loop + episode.loops:
                loop, each = self._inputs[place]
                player.do(loop - episode.first_loop, each)
                place += 1
            selected = player.selected


class _Player:
    """Adds the inputs of one episode to its RealEpisode."""

    def __init__(self, episode: RealEpisode, catalog: dict[Link, Ability], selected: tuple[int, ...]) -> None:
        self._episode, self._catalog = episode, catalog
        self.selected = selected
        self._own: tuple[int, ...] = ()
        self._fallen: tuple[int, ...] = ()

    def do(self, loop: int, action: Input) -> None:
        if isinstance(action, _Selected):
            self._select(max(loop, 0), action.tags)
        elif isinstance(action, _Camera):
            self._episode.cameras.append((max(loop, 0), action.centre))
        elif loop >= 0:
            self._command(loop, action)

    def _select(self, loop: int, tags: tuple[int, ...]) -> None:
        if tags == self.selected:
            return
        units = self._episode.units
        dropped = [units.get(tag) for tag in set(self.selected).difference(tags)]
        dead = [unit for unit in dropped if unit and unit.killed and not unit.alive_at(loop)]
        by_deaths = len(dead) == len(dropped) and set(tags) <= set(self.selected)
        self._fallen = (
            (*self._fallen, *(unit.tag for unit in dead if unit.owner == AGENT)) if by_deaths else ()
        )
        self.selected = tags
        self._own = tuple(tag for tag in tags if tag in units and units[tag].owner == AGENT)
        self._episode.selections.append((loop, tags))

    def _command(self, loop: int, order: _Order) -> None:
        if order.flags & _TOGGLES_AUTOCAST:
            ability = None
        elif order.link is None:
            ability = Ability.SMART if order.point else None
        else:
            ability = self._catalog.get(order.link)
        target = self._episode.units.get(order.target or 0)
        if target and target.position is None:
            target.position = order.point
        queued = bool(order.flags & _QUEUED)
        self._episode.commands.append(
            RealCommand(
                loop, ability, queued, order.point, target.tag if target else None, self._own, self._fallen
            )
        )


def _order(event: Event) -> _Order:
    data, ability = event["m_data"], event["m_abil"]
    point, target = _unit_target(data["TargetUnit"]) if "TargetUnit" in data else (None, None)
    if "TargetPoint" in data:
        point = _point(data["TargetPoint"])
    link = Link(ability["m_abilLink"], ability["m_abilCmdIndex"], point is not None) if ability else None
    return _Order(link, event["m_cmdFlags"], point, target)


def _unit_target(target: Event) -> tuple[Point, int]:
    return _point(target["m_snapshotPoint"]), target["m_tag"]


def _point(fields: Event, units_per_cell: int = _UNITS_PER_CELL) -> Point:
    return fields["x"] / units_per_cell, fields["y"] / units_per_cell
