import pytest

from sc2bot.runs.ram import free_memory

V2 = ("0::/pod/box", "", "memory.max", "memory.current", "", "max")
V1 = ("4:memory:/pod/box", "memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_", 2**63)


@pytest.mark.parametrize("limited", ["", "pod", "pod/box"])
@pytest.mark.parametrize(("line", "mount", "limit", "usage", "prefix", "no_limit"), [V1, V2])
def test_a_limit_at_any_level_counts_and_the_file_cache_does_not(
    tmp_path, limited, line, mount, limit, usage, prefix, no_limit
):
    (tmp_path / "proc/self").mkdir(parents=True)
    (tmp_path / "proc/self/cgroup").write_text(f"3:cpu:/\n{line}\n")
    for level in ("", "pod", "pod/box"):
        folder = tmp_path / "sys/fs/cgroup" / mount / level
        folder.mkdir(parents=True)
        (folder / limit).write_text(f"{1000 if level == limited else no_limit}\n")
        (folder / usage).write_text("700\n")
        (folder / "memory.stat").write_text(f"anon 670\n{prefix}active_file 10\n{prefix}inactive_file 20\n")
    assert free_memory(tmp_path) == 330


def test_without_cgroups_the_machine_decides(tmp_path):
    assert free_memory(tmp_path) > 2**20
