"""Turns a real replay into a recording: the engine plays its commands, corrected by its recorded events.

Units appear and die when the real ones did, and the score and resources are the real ones. Paths, shots
and health are the engine's.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from sc2bot.engine import spectator, state
from sc2bot.fidelity.fights import Wave, cast_wave, waves_of
from sc2bot.fidelity.reenactment import ALLIANCES, Reenactment
from sc2bot.interface import DEATH, LOOPS_PER_SECOND, PLAYER_COUNTERS, SPECTATED_UNIT, Snapshot
from sc2bot.recording.description import Origin
from sc2bot.recording.format import RecordedCall, Recording
from sc2bot.recording.recorder import Recorder
from sc2bot.sc2replay.abilities import BUILDS, TRAINS, Ability
from sc2bot.sc2replay.model import BEACON, RealCommand, RealEpisode, Replay, Totals, Unit
from sc2bot.sc2replay.scores import scores_at

LOOPS_PER_FRAME = 8

_FOOD_CAP = PLAYER_COUNTERS.index("food_cap")


def record(replay: Replay, places: Sequence[int]) -> Recording:
    origin = Origin(
        title=replay.map,
        game="blizzard",
        build=replay.version,
        reconstruction=True,
        note=_note(replay, places),
    )
    recorder, game = Recorder(origin), Reenactment(replay.map)
    for place in places:
        episode = replay.episodes[place]
        playback = _Playback(game, episode)
        loops = [*range(0, episode.loops, LOOPS_PER_FRAME), episode.loops]
        scores = scores_at(replay.map, episode, loops)
        playback.play_to(0)
        recorder.begin(playback.snapshot(scores[0]), f"Episode {place + 1}")
        for loop, score in zip(loops[1:], scores[1:], strict=True):
            commands = playback.play_to(loop)
            recorder.step(playback.snapshot(score), [_recorded_call(command) for command in commands])
        recorder.end(complete=episode.whole)
    return recorder.recording()


def _note(replay: Replay, places: Sequence[int]) -> str:
    sentences = ["Commands, births and deaths are the real game's. Paths, shots and health are the engine's."]
    if replay.map == "MoveToBeacon":
        sentences.append(
            "A replay holds neither the score nor the beacon's moves, so only its first place shows."
        )
    if any(command.ability is None for place in places for command in replay.episodes[place].commands):
        sentences.append("Abilities and units that the engine lacks are left out.")
    if len(places) < len(replay.episodes):
        first, last = places[0] + 1, places[-1] + 1
        shown = f"Episode {first}" if first == last else f"Episodes {first} to {last}"
        sentences.append(f"{shown} of {len(replay.episodes)}; --episode=N opens another.")
    return " ".join(sentences)


def _recorded_call(command: RealCommand) -> RecordedCall:
    name = command.ability.name.replace("_", " ").capitalize() if command.ability else "Another ability"
    return RecordedCall(name.replace("scv", "SCV") + " (queued)" * command.queued, command.point)


class _Playback:
    """Plays one episode in the engine, and corrects it at each recorded event."""

    def __init__(self, game: Reenactment, episode: RealEpisode) -> None:
        self._game, self._episode = game, episode
        self._loop = -1
        self._last_seen: dict[int, np.void] = {}  # by the real tag
        self._building: dict[int, Unit] = {}  # the latest site, by its builder's tag
        self._products: dict[int | None, list[Unit]] = defaultdict(list)  # by their producer's tag
        for unit in episode.units.values():
            if not unit.constructed:
                self._products[unit.producer].append(unit)
        self._selected: Sequence[int] = ()
        self._commands: dict[int, list[RealCommand]] = defaultdict(list)
        self._events: dict[int, list[Callable[[], object]]] = defaultdict(list)
        game.start(episode, episode.number, refills=False)
        game.now["scripted"] = True
        self._waves = {wave.start: wave for wave in waves_of(episode)[1:]}
        self._schedule_events()

    def play_to(self, last: int) -> list[RealCommand]:
        """Play up to loop `last` and return the commands given. Commands at `last` wait for later."""
        given = []
        for loop in range(self._loop + 1, last + 1):
            for command in self._commands.get(loop - 1, ()):
                self._issue(command)
                given.append(command)
            if loop in self._waves:
                self._spawn_wave(self._waves[loop])
            elif loop in self._events or loop in self._commands or loop + 1 in self._waves or loop == last:
                self._game.advance_to(loop)
            for event in self._events.get(loop, ()):
                event()
        self._loop = last
        return given

    def snapshot(self, score: int) -> Snapshot:
        game = self._game
        game.units["selected"] = False
        game.units["selected"][
            [slot for tag in self._selected if (slot := game.slot_of(tag)) is not None]
        ] = True
        seen = spectator.snapshot(game.games, 0)
        rows, player = [], seen.player.copy()
        by_tag = dict(zip(seen.units["tag"].tolist(), seen.units, strict=True))
        for real, tag in game.cast.items():
            unit = self._episode.units[real]
            if not unit.alive_at(self._loop):
                continue
            if tag in by_tag:
                row = self._last_seen[real] = by_tag[tag]
            elif game.slot_of(real) is None and real in self._last_seen and unit.kind != BEACON:
                row = self._last_seen[real]  # picked up or mined out before its time
            else:
                continue
            if unit.constructed and (unit.finished is None or self._loop < unit.finished):
                facts = game.games.map.units[unit.kind]
                row["build_progress"] = self._progress(unit, facts.build_seconds * LOOPS_PER_SECOND)
                player[_FOOD_CAP] -= facts.provides
            row["product"], row["product_progress"], row["queue_length"] = self._training(unit)
            rows.append(row)
        units = np.array(rows, SPECTATED_UNIT)
        return replace(seen, loop=self._loop, score=score, player=player, units=units, deaths=self._deaths())

    def _deaths(self) -> np.ndarray:
        """Return the real deaths so far, each placed where its engine unit was last seen."""
        deaths, types = [], self._game.games.map.units
        for unit in self._episode.units.values():
            if (
                unit.killed
                and (unit.gone or 0) <= self._loop
                and unit.owner in ALLIANCES
                and unit.kind in types
            ):
                row, (x, y) = self._last_seen.get(unit.tag), unit.last_cell or unit.cell
                place = (x + 0.5, y + 0.5) if row is None else (row["x"], row["y"])
                deaths.append((unit.gone, types[unit.kind].id, ALLIANCES[unit.owner], *place))
        return np.array(deaths, DEATH)

    def _training(self, producer: Unit) -> tuple[int, float, int]:
        """Infer (product, progress, queue length) from the next birth, since a replay holds no queues."""
        for unit in self._products.get(producer.tag, ()):
            if unit.born > self._loop and (facts := self._game.games.map.units.get(unit.kind)):
                left = (unit.born - self._loop) / (facts.build_seconds * LOOPS_PER_SECOND)
                return (facts.id, 1 - left, 1) if left <= 1 else (0, 0, 0)
        return 0, 0, 0

    def _progress(self, site: Unit, usual_loops: float) -> float:
        loops = usual_loops if site.finished is None else site.finished - site.born
        return min((self._loop - site.born) / loops, 0.99)

    def _schedule_events(self) -> None:
        episode, game, events = self._episode, self._game, self._events
        for unit in episode.units.values():
            if unit.gone is not None:
                events[unit.gone].append(partial(game.leave, unit))
        for unit in episode.units.values():
            if unit.born > 0:
                events[unit.born].append(partial(self._spawn, unit))
            for loop, cell in unit.sightings:
                events[loop].append(partial(game.nudge_into, unit, cell))
        for totals in episode.totals:
            events[totals.loop].append(partial(self._set_bank, totals))
        for loop, centre in episode.cameras:
            events[loop].append(partial(game.games.move_camera, 0, *centre))
        for loop, tags in episode.selections:
            events[loop].append(partial(setattr, self, "_selected", tags))
        for beacon in episode.of_kind(BEACON):
            for loop in range(episode.loops):
                events[loop].append(partial(self._hide_once_reached, beacon))
        for command in episode.commands:
            self._commands[command.loop].append(command)

    def _issue(self, command: RealCommand) -> None:
        """New units appear when the replay says, so a builder only walks to the site and waits there."""
        game = self._game
        if command.ability in BUILDS or command.ability in TRAINS:
            cost = game.games.map.units[(BUILDS | TRAINS)[command.ability]].minerals
            game.now["minerals"] = max(game.now["minerals"] - cost, 0)
        if command.ability in TRAINS:
            return
        if command.ability in BUILDS:
            site = next(iter(self._episode.sites_of(command)), None)
            command = command._replace(ability=Ability.SMART, target=None, units=command.units[:1], fallen=())
        else:
            site = None
        free = []
        for tag in command.units:
            present = self._building.get(tag)
            if present and present.finished and present.born <= command.loop < present.finished:
                self._events[present.finished].append(partial(game.issue, command._replace(units=(tag,))))
            else:
                free.append(tag)
            if site:
                self._building[tag] = site
        game.issue(command._replace(units=tuple(free)))

    def _spawn_wave(self, wave: Wave) -> None:
        """Clears the enemies away, so that the map's own rule replaces the survivors and lines them up."""
        game = self._game
        for unit in self._episode.units.values():
            if unit.killed and unit.gone == wave.start:
                game.leave(unit)
        game.take_events()
        game.now["refills"] = True
        game.advance_to(wave.start)
        game.now["refills"] = False
        cast_wave(game, wave, [each for each in game.take_events() if each.event == state.BORN])

    def _spawn(self, unit: Unit) -> None:
        game = self._game
        if unit.tag in game.cast:
            return
        game.enter(unit)
        slot = game.slot_of(unit.producer or 0)
        if slot is not None and unit.tag in game.cast and (producer := game.units[slot])["rallies"]:
            rally = float(producer["rally_x"]), float(producer["rally_y"])
            game.games.command(0, Ability.SMART, [game.cast[unit.tag]], rally, int(producer["rally_target"]))

    def _set_bank(self, totals: Totals) -> None:
        self._game.now["minerals"], self._game.now["gas"] = totals.minerals, totals.gas

    def _hide_once_reached(self, beacon: Unit) -> None:
        if self._game.now["score"] > 0:
            self._game.leave(beacon)
