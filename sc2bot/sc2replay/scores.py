"""The score of a real episode. A replay does not hold it, so it is worked out from what happened."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from sc2bot.sc2replay.abilities import BUILDS, TRAINS, Ability
from sc2bot.sc2replay.minigames import REAL_MAPS
from sc2bot.sc2replay.model import AGENT, RealCommand, RealEpisode, Totals

_MINERAL_COST = {
    "SCV": 50,
    "Marine": 50,
    "CommandCenter": 400,
    "SupplyDepot": 100,
    "Refinery": 75,
    "Barracks": 150,
}
_PRODUCER = {"SCV": "CommandCenter", "Marine": "Barracks"}
_STARTING_MINERALS = 50
_QUEUE_LENGTH = 5
_LONGEST_WALK = 240  # loops; a free builder that has not begun by then has given up, and the cost came back


def real_score(map_name: str, episode: RealEpisode) -> int | None:
    """None on MoveToBeacon. On CollectMineralsAndGas it is the score at `scored_until`."""
    return None if map_name == "MoveToBeacon" else scores_at(map_name, episode, [episode.loops])[0]


def scores_at(map_name: str, episode: RealEpisode, loops: Sequence[int]) -> list[int]:
    """On CollectMineralsAndGas, scores between two totals are interpolated."""
    if map_name == "CollectMineralsAndGas":
        known = [0, *(totals.loop for totals in episode.totals)]
        scores = [0, *(sum(mined(episode, totals)) for totals in episode.totals)]
        return [int(score) for score in np.interp(loops, known, scores)]
    if map_name == "BuildMarines":
        gains = [(marine.born, 1) for marine in episode.of_kind("Marine")]
    else:
        points = REAL_MAPS[map_name].points
        killed = (unit for unit in episode.units.values() if unit.killed)
        gains = [(unit.gone, points.get(unit.kind, 0)) for unit in killed if unit.gone is not None]
    return [sum(gain for when, gain in gains if when <= loop) for loop in loops]


def scored_until(map_name: str, episode: RealEpisode) -> int:
    """The last loop whose score is known. The economy's totals come only every 160 loops."""
    if map_name == "CollectMineralsAndGas":
        return min(episode.totals[-1].loop, episode.loops) if episode.totals else 0
    return episode.loops


def mined(episode: RealEpisode, totals: Totals) -> tuple[int, int]:
    """The minerals and the gas that had been brought in when `totals` were taken."""
    given = _STARTING_MINERALS + sum(_MINERAL_COST.get(unit.kind, 0) for unit in episode.starting_units())
    waiting = _in_queues(episode, totals) + _on_the_way(episode, totals.loop)
    return totals.minerals + totals.minerals_spent + waiting - given, totals.gas + totals.gas_spent


def _in_queues(episode: RealEpisode, totals: Totals) -> int:
    """Minerals paid for units that wait for their turn or for supply: the totals show them nowhere."""
    loop = totals.loop
    events: list[tuple[int, int | RealCommand]] = [
        (unit.born, unit.producer)
        for unit in episode.units.values()
        if unit.producer is not None and unit.born <= loop
    ]
    events += [
        (command.loop, command)
        for command in episode.commands
        if command.loop < loop and (command.ability in TRAINS or command.ability == Ability.CANCEL_TRAINING)
    ]
    queues: Counter[int] = Counter()
    for when, event in sorted(events, key=lambda each: each[0]):
        if isinstance(event, int):
            queues[event] = max(queues[event] - 1, 0)
        elif event.ability in TRAINS:
            producers = [
                unit.tag
                for unit in (episode.units[tag] for tag in event.units)
                if unit.kind == _PRODUCER[TRAINS[event.ability]]
                and (not unit.constructed or (unit.finished is not None and unit.finished <= when))
            ]
            if producers:
                shortest = min(producers, key=queues.__getitem__)
                queues[shortest] = min(queues[shortest] + 1, _QUEUE_LENGTH)
        elif event.units:
            longest = max(event.units, key=queues.__getitem__)
            queues[longest] = max(queues[longest] - 1, 0)
    living = {tag: unit for tag, unit in episode.units.items() if unit.alive_at(loop)}
    in_training = max(totals.supply - sum(unit.kind in _PRODUCER for unit in living.values()), 0)
    queued = sum(length for tag, length in queues.items() if tag in living)
    return max(queued - in_training, 0) * _MINERAL_COST["SCV"]  # a Marine costs the same


def _on_the_way(episode: RealEpisode, loop: int) -> int:
    """Minerals paid for structures whose builders are on the way: the totals do not show them either."""
    recent = [command for command in episode.commands if command.loop < loop]
    begun = [unit for unit in episode.units.values() if unit.constructed and unit.owner == AGENT]
    cost = 0
    for place, command in enumerate(recent):
        if command.ability not in BUILDS:
            continue
        # A builder finishes what it has begun before it follows another order.
        sites = [unit.finished or loop for unit in begun if unit.born <= command.loop]
        if loop > max([command.loop, *sites]) + _LONGEST_WALK:
            continue
        stands = any(site.born <= loop for site in episode.sites_of(command))
        called_off = any(
            not later.queued and set(command.units) <= set(later.units) for later in recent[place + 1 :]
        )
        if not stands and not called_off:
            cost += _MINERAL_COST[BUILDS[command.ability]]
    return cost
