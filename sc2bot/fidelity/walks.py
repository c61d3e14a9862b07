"""Plays the commands of MoveToBeacon and CollectMineralShards again, with no correction."""

from dataclasses import dataclass

from sc2bot.engine import state
from sc2bot.fidelity.reenactment import Reenactment
from sc2bot.sc2replay.model import SHARD, Cell, RealCommand, RealEpisode, Unit

LATE = 8  # loops that a shard stays for the engine's Marines after the real ones have cleared its batch


@dataclass(frozen=True)
class Walk:
    """How a run went in the engine. Keys are the real units' tags."""

    score: int
    taken: dict[int, int]  # the loop in which each shard vanished
    last_cells: dict[int, Cell]  # of the Marines


def play_walk(game: Reenactment, episode: RealEpisode, seed: int) -> Walk:
    """Each batch of shards appears when and where the real one did."""
    game.start(episode, seed, refills=False)
    batches: dict[int, list[Unit]] = {}
    for shard in episode.of_kind(SHARD):
        batches.setdefault(shard.born, []).append(shard)
    refills = list(batches)[1:]
    clearances = {loop + LATE: batch for loop, batch in zip(refills, batches.values(), strict=False)}
    commands: dict[int, list[RealCommand]] = {}
    for command in episode.commands:
        commands.setdefault(command.loop, []).append(command)

    vanished: dict[int, int] = {}

    def note_pickups() -> None:
        vanished.update({each.tag: each.loop for each in game.take_events() if each.event == state.DIED})

    for loop in sorted({*refills, *clearances, *commands, episode.loops}):
        if loop > episode.loops:
            break
        game.advance_to(loop)
        if loop in clearances:
            note_pickups()
            for shard in clearances[loop]:
                game.leave(shard)
            game.take_events()
        if loop in refills:
            for shard in batches[loop]:
                game.enter(shard)
        for command in commands.get(loop, ()):
            game.issue(command)
    note_pickups()

    slots = {marine.tag: game.slot_of(marine.tag) for marine in episode.of_kind("Marine")}
    return Walk(
        score=int(game.now["score"]),
        taken={real: vanished[tag] for real, tag in game.cast.items() if tag in vanished},
        last_cells={
            tag: (int(game.units["x"][slot]), int(game.units["y"][slot]))
            for tag, slot in slots.items()
            if slot is not None
        },
    )
