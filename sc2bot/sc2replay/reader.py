"""Reads a .SC2Replay of one of the seven minigames."""

from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

from sc2bot.errors import UserError
from sc2bot.sc2replay import minigames
from sc2bot.sc2replay.archive import Archive, DamageError
from sc2bot.sc2replay.inputs import Inputs
from sc2bot.sc2replay.model import AGENT, RealEpisode, Replay
from sc2bot.sc2replay.protocol import (
    Event,
    choose_protocol,
    decode_header,
    decoding,
    event_name,
    known_builds,
    load_protocol,
)
from sc2bot.sc2replay.tracker import Tracker

FIRST_BUILD = 55505  # 3.16, the first with the game's API
MAX_EPISODES = 5000


def read_replay(path: Path) -> Replay:
    """Raises a UserError for a file that is damaged, past a limit or of another map."""
    try:
        return _read(path)
    except DamageError as damage:
        raise UserError(f"{path} is a damaged replay: {damage}.") from None


def _read(path: Path) -> Replay:
    archive = Archive(path)
    with decoding("header"):
        header = decode_header(archive.replay_header)
        numbers = header["m_version"]
        version = ".".join(str(numbers[f"m_{part}"]) for part in ("major", "minor", "revision", "build"))
        build, last_loop = numbers["m_baseBuild"], header["m_elapsedGameLoops"]
    with decoding("description of the map"):
        describer = load_protocol(known_builds()[-1])
        details = describer.decode_replay_details(archive.part("replay.details", "replay.details.backup"))
        map_file, title = (details[key].decode(errors="replace") for key in ("m_mapFileName", "m_title"))
    names = minigames.candidates(path, map_file, title)
    if build < FIRST_BUILD:
        raise UserError(f"{path} is from game version {version}. Replays from 3.16 on can be read.")

    game_events, tracker_events = archive.part("replay.game.events"), archive.part("replay.tracker.events")
    protocol = choose_protocol(build, game_events)
    with decoding("record of units"):
        user = _agents_user(protocol.decode_replay_tracker_events(tracker_events))
    with decoding("commands"):
        inputs = Inputs(protocol.decode_replay_game_events(game_events), user)
    if len(inputs.resets) > MAX_EPISODES:
        raise UserError(f"{path} holds more than the limit of {MAX_EPISODES} episodes.")
    tracker = Tracker(inputs.resets, last_loop)
    with decoding("record of units"):
        tracker.read(protocol.decode_replay_tracker_events(tracker_events))
    if not tracker.episodes:
        raise DamageError("it records no unit of the player's")

    name = minigames.identify(path, names, tracker.episodes[0].starting_units())
    episodes = _played(tracker.episodes, minigames.REAL_MAPS[name].loops)
    if not episodes:
        raise UserError(f"{path} ends before the game's first step, so there is nothing to play.")
    inputs.share_out(episodes, build)
    return Replay(name, version, tuple(episodes))


def _agents_user(events: Iterable[Event]) -> int:
    """Return the agent's user id, which may not be 0 because observers are users too."""
    for event in takewhile(lambda event: event_name(event) == "PlayerSetup", events):
        if event["m_playerId"] == AGENT and event["m_userId"] is not None:
            return event["m_userId"]
    return 0


def _played(episodes: list[RealEpisode], limit: int) -> list[RealEpisode]:
    """Drop empty episodes, and decide whether the last, which has no reset after it, is whole."""
    played = [episode for episode in episodes if episode.loops > 0]
    for episode in played:
        episode.loops = min(episode.loops, limit)
        army_lost = all(unit.gone is not None for unit in episode.units.values() if unit.owner == AGENT)
        step_limit = episode is not played[0] and all(other.loops == episode.loops for other in played[:2])
        episode.whole |= episode.loops == limit or army_lost or step_limit
    return played
