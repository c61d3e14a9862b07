"""The reader on replays written here. test_samples.py holds it against the real game's."""

import pytest

from sc2bot.sc2replay.abilities import Ability
from sc2bot.sc2replay.scores import mined, real_score
from tests.sc2replay.synthetic import Script, sectored_block, start_base, start_roaches

SET, APPEND, RECALL, CLEAR = range(4)


@pytest.mark.parametrize(
    ("build", "written_as", "stop", "attack"),
    [
        (55505, 55505, 36, 45),
        (59587, 59587, 40, 45),
        (64469, 64469, 40, 45),
        (76811, 76114, 40, 45),
        # No table or module says which side of a change the builds of 4.12 are on.
        (79998, 78285, 40, 45),
        (79998, 80669, 40, 45),
        (80188, 78285, 41, 46),
        (80188, 80669, 41, 46),
        (81433, 81009, 41, 46),
        (95841, 95299, 41, 46),
        (999999, 95299, 41, 46),
    ],
)
def test_commands_mean_the_same_in_every_build(read, build, written_as, stop, attack):
    script = Script("DefeatRoaches", build, written_as)
    _, roaches = start_roaches(script)
    script.command(8, (stop, 0))
    script.command(16, (stop + 2, 0), (30.25, 21.5), queued=True)
    script.command(24, (stop + 2, 1), (31, 22))
    script.command(32, (stop + 2, 2))
    script.command(40, (attack, 0), (40.5, 28.5), roaches[0])
    script.command(48, None, (23, 24))
    commands = read(script).episodes[0].commands
    assert [command[:5] for command in commands] == [
        (8, Ability.STOP, False, None, None),
        (16, Ability.MOVE, True, (30.25, 21.5), None),
        (24, Ability.PATROL, False, (31, 22), None),
        (32, Ability.HOLD_POSITION, False, None, None),
        (40, Ability.ATTACK, False, (40.5, 28.5), roaches[0]),
        (48, Ability.SMART, False, (23, 24), None),
    ]


@pytest.mark.parametrize(("build", "expected"), [(75689, Ability.LOWER_DEPOT), (81009, Ability.TRAIN_SCV)])
def test_a_link_that_two_builds_use_is_read_by_the_replays_own(read, build, expected):
    script = Script("BuildMarines", build)
    start_base(script)
    script.command(8, (157, 0))
    script.command(16, (3000, 0))
    assert [command.ability for command in read(script).episodes[0].commands] == [expected, None]


def test_a_repeated_command_keeps_its_ability_and_flags(read):
    script = Script("DefeatRoaches")
    _, roaches = start_roaches(script)
    script.command(8, (45, 0), (30, 30), queued=True)
    script.repeat(16, (40.25, 28.5), roaches[0])
    script.repeat(24)
    script.repeat(32, (22, 20))
    (episode,) = read(script).episodes
    assert {(command.ability, command.queued) for command in episode.commands} == {(Ability.ATTACK, True)}
    assert [command.target for command in episode.commands] == [None, roaches[0], roaches[0], None]
    assert episode.commands[-1].point == (22, 20)
    assert episode.units[roaches[0]].position == (40.25, 28.5)


def test_commands_go_to_the_selection_of_the_moment(read):
    script = Script("DefeatRoaches")
    marines, roaches = start_roaches(script)
    changes = [
        (lambda loop: script.select(loop, [], {"OneIndices": [0, 8]}), marines[1:8]),
        (lambda loop: script.control_group(loop, 3, SET), marines[1:8]),
        (lambda loop: script.select(loop, [], {"Mask": (3, 0b101)}), [marines[2], *marines[4:8]]),
        (lambda loop: script.select(loop, [marines[0]], {"ZeroIndices": [1]}), [marines[0], marines[4]]),
        (lambda loop: script.control_group(loop, 3, APPEND, {"OneIndices": [0]}), [marines[0], marines[4]]),
        (lambda loop: script.select(loop, [], {"OneIndices": [1]}, group=3), [marines[0], marines[4]]),
        (lambda loop: script.select(loop, [marines[8]], user=1), [marines[0], marines[4]]),
        (lambda loop: script.control_group(loop, 3, RECALL), [marines[0], *marines[3:8]]),
        (lambda loop: script.select(loop, [roaches[0]]), []),
        (lambda loop: (script.control_group(loop, 3, CLEAR), script.control_group(loop, 3, RECALL)), []),
    ]
    for loop, (change, _) in enumerate(changes, 1):
        change(loop)
        script.command(loop, (40, 0))
    script.command(50, (40, 0), user=1)
    commands = read(script).episodes[0].commands
    assert [list(command.units) for command in commands] == [expected for _, expected in changes]


def test_the_dead_count_as_fallen_until_the_player_selects_anew(read):
    script = Script("DefeatRoaches")
    marines, _ = start_roaches(script)
    script.died(100, marines[2], killer=2)
    script.select(100, [], {"OneIndices": [2]})
    script.command(104, (40, 0))
    script.select(112, [marines[0]])
    script.command(120, (40, 0))
    first, second = read(script).episodes[0].commands
    assert (len(first.units), first.fallen, second.fallen) == (8, (marines[2],), ())


@pytest.mark.parametrize("delay", [1, 4])  # FindAndDefeatZerglings waits before it places its units
def test_resets_divide_a_file_into_episodes(read, delay):
    script = Script("DefeatRoaches")
    marines, roaches = start_roaches(script)
    script.died(90, roaches[0], killer=1)
    script.died(95, marines[0], killer=2)
    script.reset(400)
    for tag in marines[1:] + roaches[1:]:
        script.died(401, tag, 33, 30)
    start_roaches(script, 400 + delay)
    script.command(408 + delay, (40, 0))
    script.loops = 600
    first, second = read(script).episodes
    assert (first.loops, first.whole, real_score("DefeatRoaches", first)) == (400, True, 9)
    assert (first.units[marines[1]].gone, first.units[marines[1]].last_cell) == (None, (33, 30))
    assert (second.loops, second.whole, len(second.starting_units())) == (200 - delay, False, 13)
    assert [(command.loop, len(command.units)) for command in second.commands] == [(8, 9)]


def test_resources_outlast_a_reset_unless_mined_out(read):
    script = Script("BuildMarines")
    fields, *_ = start_base(script)
    script.died(9000, fields[0])
    script.reset(14400)
    start_base(script, 14401, resources="none")
    script.loops = 28801
    second = read(script).episodes[1]
    assert second.whole
    assert [unit.tag for unit in second.of_kind("MineralField")] == fields[1:]


def test_mined_counts_what_the_totals_leave_out(read):
    script = Script("CollectMineralsAndGas")
    _, _, centre, scvs = start_base(script, resources="all")
    script.select(1000, [centre])
    script.command(1008, (155, 0))
    script.repeat(1016)
    script.repeat(1024)
    script.born(1280, "SCV", 1, 30, 24, producer=centre)
    script.select(1400, [scvs[0]])
    script.command(1408, (129, 1), (35, 32))  # replaced by the next, so paid back
    script.command(1416, (129, 3), (36, 27))
    script.totals(
        1440,
        MineralsCurrent=20,
        MineralsUsedCurrentEconomy=1050,
        MineralsUsedInProgressEconomy=50,
        VespeneCurrent=8,
        FoodUsed=14 * 4096,
    )
    (episode,) = read(script).episodes
    # The bank, three SCVs and a Barracks, less the 50 that the map gives.
    assert mined(episode, episode.totals[-1]) == (20 + 150 + 150 - 50, 8)
    assert real_score("CollectMineralsAndGas", episode) == 278


@pytest.mark.parametrize("map_file", ["", r"C:\Games\Maps\mini_games\defeatroaches.SC2Map"])
def test_the_map_is_known_wherever_it_was_loaded_from(read, map_file):
    script = Script("DefeatRoaches")
    script.map_file = map_file
    start_roaches(script)
    assert read(script).map == "DefeatRoaches"


def test_parts_may_be_packed_in_sectors(read):
    script = Script("BuildMarines")
    start_base(script)
    assert len(script.parts()["replay.tracker.events"]) > 512
    assert len(read(script, pack=sectored_block).episodes[0].units) == 21
