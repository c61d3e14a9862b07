import pytest

from sc2bot.cli.flagfile import expand_flagfiles
from sc2bot.errors import UserError


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    lines = ["--save_dir=mon été ", "", "# a note", "  // another", "--noxla"]
    (tmp_path / "my flags").write_bytes(line_end.join(lines).encode(encoding))
    assert expand_flagfiles(["--flagfile=my flags"]) == ["--save_dir=mon été", "--noxla"]


def test_flags_stand_where_their_file_was_named(tmp_path):
    (tmp_path / "outer").write_text("--b\n--flagfile=inner\n--d")
    (tmp_path / "inner").write_text("--c")
    expanded = expand_flagfiles(["--a", "--flagfile", "outer", "--e", "--", "--flagfile=inner"])
    assert expanded == ["--a", "--b", "--c", "--d", "--e", "--", "--flagfile=inner"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"--flagfile=flags", "include itself"),
        (b"--flagfile", "needs the name of a file"),
        (b"--a\n--b=\xe9", "line 2: this is not UTF-8"),
        ("--a".encode("utf-16"), "line 1: this is not UTF-8"),
        (b"--a\n--b='c", "line 2: expected one flag, with its quotes closed"),
        (b"--a\n" * 10**5, "larger than the limit"),
    ],
    ids=["circular", "nameless", "latin-1", "utf-16", "unclosed", "huge"],
)
def test_a_faulty_file_is_refused(tmp_path, content, message):
    (tmp_path / "flags").write_bytes(content)
    with pytest.raises(UserError, match=message):
        expand_flagfiles(["--flagfile=flags"])


@pytest.mark.parametrize(
    ("line", "flag"),
    [
        ('--save_dir="my run"', "--save_dir=my run"),
        ("--save_dir=runs/a  # first try", "--save_dir=runs/a"),
        ("--save_dir='a #1' # it's mine", "--save_dir=a #1"),
        ("--save_dir=C:\\Bo's\\a#1", "--save_dir=C:\\Bo's\\a#1"),
        ("--trunk='[{kind: places}]'", "--trunk=[{kind: places}]"),
        ('--save_dir="C:\\my runs\\"', "--save_dir=C:\\my runs\\"),
        ("--noxla\t# slow", "--noxla"),
    ],
)
def test_quotes_and_comments_are_dropped_from_every_flag(tmp_path, line, flag):
    (tmp_path / "flags").write_text(line)
    assert expand_flagfiles(["--flagfile=flags"]) == [flag]
