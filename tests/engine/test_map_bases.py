"""Maps that are based on the user's own files."""

import shutil

import pytest

from sc2bot.engine.maps import MAX_FILES, copies_of, load_map, rules_as_written
from sc2bot.errors import UserError


@pytest.fixture
def write(tmp_path):
    def to_file(name, text):
        path = tmp_path / "maps" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return to_file


def test_each_file_changes_its_base_which_is_found_beside_it(write):
    first = write(
        "shared/first.yaml", "based_on: DefeatRoaches\ndescription: One\ngroups: {roaches: {count: 2}}"
    )
    second = write("shared/second.yaml", "based_on: first.yaml\nseconds: 30\nunits: {Zealot: {life: 5}}")
    third = write("third.yaml", "based_on: shared\\second.yaml\ngroups: {roaches: {unit: Zealot}}")
    game_map = load_map(str(third))
    assert (game_map.name, game_map.based_on, game_map.description) == ("third", "DefeatRoaches", "")
    assert (game_map.seconds, game_map.groups["roaches"].size, game_map.groups["roaches"].refill) == (
        30,
        2,
        2,
    )
    assert (game_map.units["Zealot"].life, game_map.units["Zealot"].shields) == (5, 50)
    assert list(copies_of(str(third))) == [third.name, second.name, first.name]
    before = rules_as_written(str(third))
    first.write_text(first.read_text().replace("One", "Two"))
    assert rules_as_written(str(third)) == before
    first.write_text(first.read_text().replace("2", "3"))
    assert rules_as_written(str(third)) != before


@pytest.mark.parametrize(
    ("name", "in_the_base"),
    [
        ("Roach", "{weapon: {damage: 1}}"),
        ("Roach", "{weapon: null}"),
        ("Sniper", "{id: 50, based_on: Marine, weapon: {damage: 1}}"),
    ],
)
def test_a_null_removes_a_figure_from_every_base(write, name, in_the_base):
    write("base.yaml", f"based_on: DefeatRoaches\nunits: {{{name}: {in_the_base}}}")
    mine = write("mine.yaml", f"based_on: base.yaml\nunits: {{{name}: {{weapon: null}}}}")
    assert load_map(str(mine)).units[name].weapon is None


def test_a_fault_is_blamed_on_the_file_that_has_it(write):
    write("base.yaml", "based_on: DefeatRoaches\n\nsecnds: 3")
    with pytest.raises(UserError, match=r"base\.yaml, line 3: unknown key 'secnds'"):
        load_map(str(write("mine.yaml", "based_on: base.yaml")))


def test_a_circle_and_a_chain_past_the_limit_are_refused(write):
    write("b.yaml", "based_on: ../maps/a.yaml")
    with pytest.raises(UserError, match=r"b\.yaml, line 1: .*in a circle: a\.yaml, b\.yaml, a\.yaml"):
        load_map(str(write("a.yaml", "based_on: b.yaml")))
    files = [write("0.yaml", "based_on: MoveToBeacon")]
    files += [write(f"{n + 1}.yaml", f"based_on: {n}.yaml") for n in range(MAX_FILES)]
    assert load_map(str(files[-2])).based_on == "MoveToBeacon"
    with pytest.raises(UserError, match="limit of 16 files"):
        load_map(str(files[-1]))


def test_the_copies_are_the_same_map_without_the_originals(write, tmp_path):
    root = write("elsewhere/root.yaml", "based_on: DefeatRoaches\nseconds: 9  # short")
    write("a/arena.yaml", f"based_on: {root}\nunits: {{Roach: {{weapon: null, life: }}}}")
    write("b/arena.yaml", "based_on: ../a/arena.yaml\nscore: {second: 1e-7}")
    mine = write("b/mine.yaml", "based_on: arena.yaml  # beside it\ndescription: très loin")
    expected, copies = load_map(str(mine)), copies_of(str(mine))
    assert next(iter(copies.items())) == ("mine.yaml", mine.read_bytes())
    shutil.rmtree(tmp_path / "maps")
    for name, content in copies.items():
        (tmp_path / name).write_bytes(content)
    assert load_map(str(tmp_path / "mine.yaml")) == expected
    assert copies_of(str(tmp_path / "mine.yaml")) == copies
