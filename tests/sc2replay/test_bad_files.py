import bz2
import random

import pytest

from sc2bot.errors import UserError
from sc2bot.sc2replay.archive import MAX_FILE_BYTES, MAX_UNPACKED_BYTES
from sc2bot.sc2replay.reader import read_replay
from tests.sc2replay.synthetic import SINGLE_UNIT, Script, archive, single_block, start_roaches


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a game.SC2Replay"


def fight(**options):
    script = Script("DefeatRoaches", **options)
    marines, roaches = start_roaches(script)
    script.command(8, (45, 0), (40, 28), roaches[0])
    script.died(90, marines[0], killer=2)
    return script


def with_part(path, name, block):
    script = fight()
    blocks = {each: single_block(data) for each, data in script.parts().items()} | {name: block}
    path.write_bytes(archive(script.header(), {each: block for each, block in blocks.items() if block}))
    return path


def refusal(path):
    with pytest.raises(UserError) as caught:
        read_replay(path)
    assert str(path) in str(caught.value)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "it is empty"),
        (b"<html>", "not a StarCraft II replay"),
        (b"PK\x03\x04", "sc2bot watch"),
        (b"MPQ\x1b", "cut short"),
        (b"MPQ\x1b" + bytes(MAX_FILE_BYTES), "limit of 16 MB"),
    ],
    ids=["empty", "text", "recording", "cut", "large"],
)
def test_what_is_no_replay(path, contents, cause):
    path.write_bytes(contents)
    assert cause in refusal(path)


def test_a_missing_file_and_a_folder(path):
    assert "No such file" in refusal(path)
    assert "not a file" in refusal(path.parent)


def test_another_map(path):
    script = Script("Abyssal\nReef", title="Abyssal Reef LE")
    assert "'Abyssal\\nReef', which is not one of the seven minigames" in refusal(script.save(path))


def test_an_edited_minigame(path):
    script = fight()
    script.born(0, "Zealot", 2, 40, 20)
    assert "changed DefeatRoaches" in refusal(script.save(path))


def test_a_game_older_than_the_api(path):
    assert "from 3.16 on" in refusal(fight(build=54518).save(path))


def test_a_replay_saved_before_the_first_step(path):
    script = fight()
    script.loops = 0
    assert "nothing to play" in refusal(script.save(path))


def test_a_missing_part(path):
    assert "replay.tracker.events is missing" in refusal(with_part(path, "replay.tracker.events", None))


@pytest.mark.parametrize(("size", "cause"), [(MAX_UNPACKED_BYTES + 1, "limit of 64 MB"), (1000, "unpacked")])
def test_a_part_is_never_unpacked_past_its_stated_size_or_the_limit(path, size, cause):
    block = b"\x10" + bz2.compress(bytes(2**20)), size, SINGLE_UNIT
    assert cause in refusal(with_part(path, "replay.game.events", block))


def test_an_endless_number(path):
    block = single_block(b"\x03" + b"\xff" * 2**22)
    assert "cannot be decoded" in refusal(with_part(path, "replay.tracker.events", block))


def test_any_damage_is_read_or_refused_with_a_message(path):
    whole = fight().save(path, pack=lambda data: (data, len(data), SINGLE_UNIT)).read_bytes()
    places = [*range(120), *range(1024, len(whole))]  # between them is padding
    rng, refused = random.Random(0), 0
    for _ in range(600):
        damaged = bytearray(whole)
        for place in rng.sample(places, rng.choice([1, 1, 5])):
            damaged[place] = rng.randrange(256)
        path.write_bytes(damaged[: rng.choice([len(whole)] * 9 + [rng.randrange(len(whole))])])
        try:
            assert read_replay(path).map == "DefeatRoaches"
        except UserError:
            refused += 1
    assert 200 < refused < 600
