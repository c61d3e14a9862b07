"""Internal. Spreads work on a batch of games over the cores that this process may use."""

import functools
import itertools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# With fewer games, or fewer rows of a network's batch, handing them to a thread costs more than it saves.
_FEWEST_GAMES, _FEWEST_ROWS = 64, 32


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def even_parts(count: int, parts: int) -> list[slice]:
    return [slice(*ends) for ends in itertools.pairwise(count * at // parts for at in range(parts + 1))]


def shard_count(rows: int, most_rows: int) -> int:
    """Count the shards: each has at most `most_rows` rows, and they are halved while cores are spare."""
    count = -(-rows // most_rows)
    while 0 < 2 * count <= min(usable_cores(), rows // _FEWEST_ROWS):
        count *= 2
    return count


def parts_for_cores(count: int) -> list[slice]:
    return even_parts(count, max(1, min(usable_cores(), count // _FEWEST_GAMES)))


def in_parts(work: Callable[[slice], None], count: int) -> None:
    """Run `work` in parallel on slices of `count` games. This is faster only if `work` releases the GIL."""
    map_on_cores(work, parts_for_cores(count))


def map_on_cores(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Map `work` over the items, split evenly among the cores. The results keep the items' order."""

    def run_part(part: slice) -> list[Result]:
        return [work(item) for item in items[part]]

    first, *others = even_parts(len(items), min(usable_cores(), len(items)))
    jobs = [_threads(os.getpid()).submit(run_part, part) for part in others]
    return run_part(first) + [result for job in jobs for result in job.result()]


@functools.cache
def _threads(process: int) -> ThreadPoolExecutor:
    """One pool a process, since a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(thread_name_prefix="sc2bot")
