import numpy as np

from sc2bot.runs.checkpoints import Checkpoint, Checkpoints, Header


def test_a_flipped_bit_in_the_directory_changes_nothing_or_gives_way_to_the_checkpoint_before(tmp_path):
    checkpoints = Checkpoints(tmp_path)
    for step in (1, 2):
        header = Header(step=step, episodes=0, seconds=0, game=None, settings={}, task={})
        checkpoints.save(Checkpoint(header, {"a": np.full(3, step)}, {"b": np.full(2, step)}))
    path = tmp_path / "000000000002.npz"
    whole, steps = path.read_bytes(), []
    directory = len(whole) - whole.index(b"PK\x01\x02")
    for bit in range(8 * directory):
        path.write_bytes((int.from_bytes(whole) ^ 1 << bit).to_bytes(len(whole)))
        found = checkpoints.newest()
        steps.append(found.header.step)
        assert [*found.policy["a"], *found.training["b"]] == [steps[-1]] * 5
    assert set(steps) == {1, 2}
