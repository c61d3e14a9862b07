"""Plays the commands of MoveToBeacon and CollectMineralShards again, with no correction."""

from dataclasses import dataclass

from sc2bot.engine import state
from sc2bot.fidelity.reenactment import Reenactment
from sc2bot.sc2replay.model import SHARD, Cell, Command, RealEpisode, Unit

LATE = 8  # loops that a shard waits for the engine's Marines after the real ones have cleared its batch


@dataclass(frozen=True)
class Walk:
    """How a run went in the engine. Keys are the real units' tags."""

    score: int
    taken: dict[int, int]  # the loop in which each shard vanished
    last_cells: dict[int, Cell]  # of the Marines


def play_walk(stage: Reenactment, episode: RealEpisode, seed: int) -> Walk:
    """Each batch of shards appears when and where the real one did."""
    stage.start(episode, seed, refills=False)
    batches: dict[int, list[Unit]] = {}
    for shard in episode.of_kind(SHARD):
        batches.setdefault(shard.born, []).append(shard)
    refills = list(batches)[1:]
    clearances = {loop + LATE: batch for loop, batch in zip(refills, batches.values(), strict=False)}
    commands: dict[int, list[Command]] = {}
    for command in episode.commands:
        commands.setdefault(command.loop, []).append(command)

    vanished: dict[int, int] = {}

    def note_pickups() -> None:
        vanished.update({each.tag: each.loop for each in stage.take_events() if each.event == state.DIED})

    for loop in sorted({*refills, *clearances, *commands, episode.loops}):
        if loop > episode.loops:
            break
        stage.advance_to(loop)
        if loop in clearances:
            note_pickups()
            for shard in clearances[loop]:
                stage.leave(shard)
            stage.take_events()
        if loop in refills:
            for shard in batches[loop]:
                stage.enter(shard)
        for command in commands.get(loop, ()):
            stage.issue(command)
    note_pickups()

    slots = {marine.tag: stage.slot_of(marine.tag) for marine in episode.of_kind("Marine")}
    return Walk(
        score=int(stage.now["score"]),
        taken={real: vanished[tag] for real, tag in stage.cast.items() if tag in vanished},
        last_cells={
            tag: (int(stage.units["x"][slot]), int(stage.units["y"][slot]))
            for tag, slot in slots.items()
            if slot is not None
        },
    )
