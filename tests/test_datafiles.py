import pytest

from sc2bot.datafiles import MAX_BYTES, read_yaml
from sc2bot.errors import UserError

TYPED = "rate: 5e-4\nsteps: 1e6\nsize: 10_000\nseed: 010\nname: '12'\nflag: Yes\nnothing:\n"
TYPED += "day: 2020-01-01\n1: OFF\n"
MEANT = {"rate": 0.0005, "steps": 1e6, "size": 10000, "seed": 10, "name": "12", "flag": True, "nothing": None}
MEANT |= {"day": "2020-01-01", "1": False}


def read(tmp_path, content):
    path = tmp_path / "mes réglages.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_yaml(path).data


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_files_are_read_as_people_save_them(tmp_path, encoding, newline):
    assert read(tmp_path, TYPED.replace("\n", newline).encode(encoding)) == MEANT


def test_aliases_work(tmp_path):
    assert read(tmp_path, "a: &x [1]\nb: *x") == {"a": [1], "b": [1]}


def test_a_document_knows_its_lines_and_its_empty_keys(tmp_path):
    (path := tmp_path / "map.yaml").write_text("a:\n  b:\n  c: null\n  d:\n    - ''\n    - e: 1\n")
    document = read_yaml(path)
    assert document.empty == [("a", "b")]
    assert document.where(("a", "d", 1, "e")) == f"{path}, line 6"
    assert document.where(("a", "missing")) == f"{path}, line 1"


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a: 1\nb:\n\t- 2\n", "line 3: a tab"),
        ("a: 1\nb: 2\na: 3\n", 'line 3: found duplicate key "a"'),
        ("a: !!python/name:os.getcwd\n", "line 1: YAML tags are not allowed"),
        ("a: 1\nb:\xa02\nc: 3\n", "line 2: a no-break space"),
        ("a:\n\xa0\xa0b: 2\n", "line 2: a no-break space"),
        ("a: [1\n", "not valid YAML"),
        ("[a]: 1\n", "a key must be a plain name"),
        ("a: 1\n".encode("utf-32"), "Save the file as UTF-8"),
        ("- 1\n", "key: value"),
        (b"a: 1\nb: \xe9\n", "line 2: this is not UTF-8"),
        ('a: "\\U99999999"', "names no character"),
        ("a: \0", "this is not UTF-8 text"),
        pytest.param("a: " + "[" * 5000, "nested deeper", id="deep"),
        pytest.param(LAUGHS, "counting each repetition", id="aliases"),
        pytest.param("a: [" + "1," * 30_000 + "]", "more than the limit of 20000 values", id="long"),
        pytest.param("- 1\n" * 60_000, "yaml: more than the limit of 20000 values", id="longer"),
        ("a: &a [*a]", "nested deeper"),
        pytest.param("#" * (MAX_BYTES + 1), "larger than the limit", id="large"),
    ],
)
def test_a_fault_is_named(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, content)
