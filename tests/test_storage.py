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


def test_a_pickled_array_is_not_loaded(path):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}], object), allow_pickle=True)
    with zipfile.ZipFile(path, "a") as archive:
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
