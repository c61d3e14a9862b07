from sc2bot import cores


def test_a_small_batch_is_not_cut(monkeypatch):
    monkeypatch.setattr(cores, "usable_cores", lambda: 16)
    assert [cores.shard_count(rows, 64) for rows in (1, 63)] == [1, 1]
