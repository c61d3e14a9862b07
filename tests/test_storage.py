import contextlib
import errno
import io
import tracemalloc
import zipfile

import numpy as np
import pytest

from sc2bot.errors import UserError
from sc2bot.storage import DamagedFileError, atomic_write, read_archive, write_archive


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "thing.npz"
    write_archive(path, "thing", 2, {"name": "é"}, {"a/b": np.arange(1000), "one": np.float32(3)})
    return path


def test_what_is_written_is_read(path):
    header, arrays = read_archive(path, "thing", 2, 10**6)
    assert header == {"kind": "thing", "format": 2, "name": "é"}
    assert arrays["a/b"].tolist() == list(range(1000))
    assert arrays["one"] == 3


def test_a_newer_format_and_an_oversized_file_are_refused(path):
    with pytest.raises(UserError, match="from a newer sc2bot"):
        read_archive(path, "thing", 1, 10**6)
    with pytest.raises(UserError, match="more than the limit"):
        read_archive(path, "thing", 2, 1000)


def test_a_cut_file_is_damaged(path):
    whole = path.read_bytes()
    for length in range(0, len(whole), 97):
        path.write_bytes(whole[:length])
        with pytest.raises(DamagedFileError):
            read_archive(path, "thing", 2, 10**6)


@pytest.mark.parametrize("lists_its_arrays", [True, False], ids=["new", "old"])
def test_a_wrong_bit_in_the_directory_is_harmless_or_seen_as_damage(path, lists_its_arrays):
    arrays = {name: np.arange(3) for name in "abc"}
    write_archive(path, "thing", 2, {}, arrays)
    if not lists_its_arrays:
        np.savez_compressed(path, **arrays)
        with zipfile.ZipFile(path, "a") as archive:
            archive.writestr("header.json", '{"kind": "thing", "format": 2}')
            archive.filelist.insert(0, archive.filelist.pop())  # the header has always come first
    whole = path.read_bytes()
    assert read_archive(path, "thing", 2, 1000)[1].keys() == arrays.keys()
    for bit in range(8 * whole.index(b"PK\1\2"), 8 * len(whole)):
        damaged = bytearray(whole)
        damaged[bit // 8] ^= 1 << bit % 8
        path.write_bytes(damaged)
        with contextlib.suppress(DamagedFileError):
            np.testing.assert_equal(read_archive(path, "thing", 2, 1000)[1], arrays)


def test_a_pickled_array_is_not_loaded(path):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}], object), allow_pickle=True)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("header.json", '{"kind": "thing", "format": 2}')
        archive.writestr("object.npy", pickled.getvalue())
    with pytest.raises(DamagedFileError, match="not a plain array"):
        read_archive(path, "thing", 2, 10**6)


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing(path):
    before = path.read_bytes()
    with pytest.raises(UserError, match="No space left"), atomic_write(path) as file:
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_large_archive_waits_on_the_disk_and_leaves_no_file(path):
    large = np.arange(10**6).reshape(1000, -1)
    write_archive(path, "thing", 2, {}, {"rows": large, "columns": large.T, "none": large[:0]})
    tracemalloc.start()
    arrays = read_archive(path, "thing", 2, 10**8, max_bytes_in_memory=10**6)[1]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < large.nbytes / 4
    assert np.array_equal(arrays["rows"], large) and np.array_equal(arrays["columns"], large.T)
    assert list(path.parent.iterdir()) == [path]
