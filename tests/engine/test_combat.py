import numpy as np
import pytest

from sc2bot.engine import abilities, state
from sc2bot.interface import ENEMY


def test_a_marine_fires_at_its_period_with_a_random_extra_and_armour_counts(field):
    marine, target = field.add("Marine", 25, 28), field.add("CommandCenter", 31.5, 28.5, ENEMY)
    lives = []
    for _ in range(1500):
        field.run(1)
        lives.append(target["life"])
    blows = np.flatnonzero(np.diff(lives))
    assert set(np.diff(lives)[blows]) == {-5}
    assert np.diff(blows).mean() == pytest.approx(0.8608 * 16 + 0.5, abs=0.25)
    assert set(np.diff(blows)) <= set(range(12, 17)) and np.ptp(np.diff(blows)) >= 2
    assert field.place(marine) == (25, 28)


@pytest.mark.parametrize(("apart", "is_hit"), [(5.74, True), (5.76, False)])
def test_range_is_from_edge_to_edge(field, apart, is_hit):
    field.order("HoldPosition", field.add("Marine", 25, 28))
    target = field.add("SCV", 25 + apart, 28, ENEMY)
    field.run(12)
    assert (target["life"] < 45) == is_hit


def test_a_move_ignores_enemies_and_an_attack_move_takes_them_on(arena):
    lives = {}
    for ability in ("Move", "Attack"):
        game = arena("DefeatRoaches", empty=True)
        marine, depot = game.add("Marine", 23, 28), game.add("SupplyDepot", 33, 31, ENEMY)
        game.order(ability, marine, (43, 28))
        game.run(100)
        lives[ability] = depot["life"]
    assert lives["Move"] == 400 > lives["Attack"]


def test_a_threat_comes_before_a_nearer_structure_unless_ordered(field):
    marine = field.add("Marine", 30, 28)
    depot, roach = field.add("SupplyDepot", 28, 28, ENEMY), field.add("Roach", 35, 28, ENEMY)
    field.run(10)
    assert marine["foe"] == roach["tag"] and depot["life"] == 400
    field.order("Attack", marine, depot)
    field.run(24)
    assert depot["life"] < 400


def test_a_roachs_missile_takes_time_to_arrive(field):
    worker, _ = field.add("SCV", 30, 28), field.add("Roach", 34.5, 28, ENEMY)
    field.until(lambda: field.now["missile_count"])
    assert field.until(lambda: worker["life"] < 45) == 4
    assert worker["life"] == 45 - 16


def test_zerg_regenerate_and_marines_do_not(field):
    marine, roach = field.add("Marine", 23, 22), field.add("Roach", 43, 34, ENEMY)
    marine["life"] = roach["life"] = 20
    field.run(160)
    assert (marine["life"], roach["life"]) == pytest.approx((20, 22.734))
    assert field.place(roach) == (43, 34)


def test_a_killed_baneling_explodes_once_and_spares_its_own_side(arena):
    game = arena("DefeatZerglingsAndBanelings", empty=True)
    near, far = game.add("Marine", 32.55, 28), game.add("Marine", 27.4, 28)
    depot, zergling = game.add("SupplyDepot", 30, 31), game.add("Zergling", 30, 27, ENEMY)
    baneling = game.add("Baneling", 30, 28, ENEMY)
    for marine in (near, far):
        game.order("Move", marine, game.place(marine))
        marine["cooldown"] = 20
    game.kill(baneling)
    game.run(2)
    assert [each["life"] for each in (near, far, depot, zergling)] == [10, 45, 320, 35]
    assert game.now["score"] == 5


def test_a_baneling_that_blows_itself_up_scores(arena):
    game = arena("DefeatZerglingsAndBanelings", empty=True)
    marine, baneling = game.add("Marine", 30, 28), game.add("Baneling", 32, 28, ENEMY)
    game.until(lambda: not baneling["alive"], 20)
    assert (marine["life"], game.now["score"]) == (10, 5)


def test_a_victim_calls_only_the_friends_that_are_near(field):
    field.order("HoldPosition", field.add("Marine", 24, 28))
    victim, near, far = (field.add("Zergling", x, 28, ENEMY) for x in (29.7, 33, 41))
    field.run(14)
    assert victim["life"] < 35 and near["x"] < 33 and field.place(far) == (41, 28)


def test_a_chaser_whose_target_dies_walks_back_to_its_post(arena):
    game = arena("DefeatZerglingsAndBanelings", empty=True)
    marine, _ = game.add("Marine", 35, 28), game.add("Marine", 22.5, 35.5)
    baneling = game.add("Baneling", 40, 28, ENEMY)
    game.order("Move", marine, (23, 21))
    game.until(lambda: baneling["x"] < 33)
    game.kill(marine)
    game.run(100)
    assert game.place(baneling) == pytest.approx((40, 28)) and baneling["order"] == state.IDLE


def test_a_chaser_turns_to_a_nearer_enemy(arena):
    game = arena("DefeatZerglingsAndBanelings", empty=True, constants={"target_noise": 0})
    first, zergling = game.add("SCV", 35, 28), game.add("Zergling", 40, 28, ENEMY)
    game.until(lambda: zergling["foe"] == first["tag"])
    nearer = game.add("SCV", 40, 31)
    game.run(8)
    assert zergling["foe"] == nearer["tag"]


def test_an_idle_worker_flees(field):
    worker, _ = field.add("SCV", 33, 28), field.add("Roach", 37.5, 28, ENEMY)
    field.until(lambda: worker["life"] < 45)
    assert worker["order"] == state.MOVE and worker["order_x"] == pytest.approx(28, abs=1e-3)


def test_a_marine_can_be_told_to_shoot_a_friend(field):
    shooter, friend = field.add("Marine", 30, 28), field.add("Marine", 33, 28)
    field.order("Attack", shooter, friend)
    field.until(lambda: not friend["alive"], 130)
    assert (shooter["life"], field.now["score"], field.now["food_used"]) == (45, -1, 1)


def test_the_fog_hides_what_is_out_of_sight_and_remembers_the_ground(arena):
    game = arena("FindAndDefeatZerglings", empty=True)
    marine, zergling = game.add("Marine", 20, 28), game.add("Zergling", 40.5, 28, ENEMY)
    game.run(8)
    assert not zergling["visible"] and game.order("Attack", marine, zergling) == abilities.ERROR
    assert game.now["visibility"][28, [20, 40, 50]].tolist() == [2, 1, 0]
    game.order("Move", marine, (32.5, 28))
    game.run(100)
    assert zergling["visible"]
    assert game.now["visibility"][28, [20, 40, 50]].tolist() == [1, 2, 0]


def test_the_fog_can_be_turned_off(arena):
    for disabled, shown in ((False, range(1, 4)), (True, [25])):
        game = arena("FindAndDefeatZerglings", disable_fog=disabled)
        assert sum(each["visible"] for each in game.all("Zergling")) in shown
