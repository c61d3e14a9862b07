"""How much more memory this process may take."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import psutil

# For cgroups v2 and v1: the folder, the files of the limit and the usage, and the prefix in memory.stat.
_CGROUPS = {
    "": ("sys/fs/cgroup", "memory.max", "memory.current", ""),
    "memory": ("sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}


def free_memory(root: Path = Path("/")) -> int:
    """Return the free bytes of the machine, or less under a container's limit, which psutil misses."""
    return max(0, min([psutil.virtual_memory().available, *_left_by_cgroups(root)]))


def _left_by_cgroups(root: Path) -> Iterator[int]:
    membership = root / "proc/self/cgroup"
    for line in membership.read_text("utf-8").splitlines() if membership.exists() else []:
        _, controller, group = line.split(":", 2)
        if controller not in _CGROUPS:
            continue
        mount, limit, usage, prefix = _CGROUPS[controller]
        own = Path(group.lstrip("/"))
        for folder in (root / mount / each for each in (own, *own.parents)):
            # A container sees only some of the levels, and one without a limit says "max".
            with contextlib.suppress(OSError, ValueError, KeyError):
                stat = dict(row.split() for row in (folder / "memory.stat").read_text().splitlines())
                cache = int(stat[f"{prefix}active_file"]) + int(stat[f"{prefix}inactive_file"])
                yield int((folder / limit).read_text()) - int((folder / usage).read_text()) + cache
