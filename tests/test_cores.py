import pytest

from sc2bot import cores


@pytest.mark.parametrize(
    ("usable", "learning", "acting"), [(1, 2, 2), (2, 2, 2), (6, 4, 4), (8, 8, 4), (64, 8, 4)]
)
def test_the_default_batches_are_cut_into_equal_shards_for_all_cores(monkeypatch, usable, learning, acting):
    monkeypatch.setattr(cores, "usable_cores", lambda: usable)
    assert (cores.shard_count(256, 128), cores.shard_count(128, 64)) == (learning, acting)


def test_a_small_batch_is_not_cut(monkeypatch):
    monkeypatch.setattr(cores, "usable_cores", lambda: 16)
    assert [cores.shard_count(rows, 64) for rows in (1, 63)] == [1, 1]
