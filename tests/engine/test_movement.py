import itertools

import pytest

from sc2bot.engine import abilities, queries, state
from sc2bot.interface import ENEMY


def is_idle(*units):
    return lambda: all(unit["order"] == state.IDLE for unit in units)


def test_a_marine_walks_at_its_speed_from_the_first_loop_and_stops_on_the_point(field):
    marine = field.add("Marine", 25, 25)
    field.order("Move", marine, (31, 33))
    field.run(16)
    assert field.place(marine) == pytest.approx((25 + 0.6 * 2.25, 25 + 0.8 * 2.25))
    field.until(is_idle(marine))
    assert field.place(marine) == pytest.approx((31, 33))


def test_a_worker_has_to_gather_speed(field):
    worker = field.add("SCV", 24, 25)
    field.order("Move", worker, (43, 25))
    field.run(16)
    assert worker["x"] - 24 == pytest.approx(2.5 / 2, abs=0.1)
    field.run(16)
    before = worker["x"]
    field.run(16)
    assert worker["x"] - before == pytest.approx(2.8125)


def test_a_point_outside_the_playable_area_counts_as_its_edge(field):
    marine = field.add("Marine", 40, 30)
    field.order("Move", marine, (63, 63))
    field.until(is_idle(marine), 80)
    assert 43.5 < marine["x"] <= 44 and 35.5 < marine["y"] <= 36


def test_queued_orders_run_in_turn_and_a_plain_one_replaces_them(field):
    marine = field.add("Marine", 25, 25)
    for point in [(30, 25), (30, 30), (25, 30)]:
        field.order("Move", marine, point, queued=True)
    assert [each.point for each in queries.orders(field.games, 0, 0)] == [(30, 25), (30, 30), (25, 30)]
    field.run(54)
    assert field.place(marine) == pytest.approx((30, 27.5), abs=0.1)
    field.order("Move", marine, (35, 27))
    field.until(is_idle(marine))
    assert field.place(marine) == pytest.approx((35, 27))


def test_a_full_order_queue_refuses_more(field):
    marine = field.add("Marine", 25, 25)
    results = [field.order("Move", marine, (30, 30), queued=True) for _ in range(state.MAX_ORDERS + 2)]
    assert results == [abilities.SUCCESS] * (state.MAX_ORDERS + 1) + [abilities.ERROR]


def test_a_patrol_goes_back_and_forth(field):
    marine = field.add("Marine", 25, 25)
    field.order("Patrol", marine, (30, 25))
    for x in (30, 25, 30):
        assert field.until(lambda x=x: abs(marine["x"] - x) < 1e-3) == 36


def test_a_follower_keeps_up_with_its_leader(field):
    leader, follower = field.add("Marine", 28, 25), field.add("Marine", 25, 25)
    field.order("Smart", follower, leader)
    field.order("Move", leader, (40, 33))
    field.run(200)
    assert field.distance(leader, follower) < 1 and follower["order"] == state.FOLLOW


def test_a_small_group_keeps_its_shape(field):
    pair = [field.add("Marine", 25, 25), field.add("Marine", 25, 28)]
    field.order("Move", pair, (35, 30))
    field.until(is_idle(*pair))
    assert [*field.place(pair[0]), *field.place(pair[1])] == pytest.approx([35, 28.5, 35, 31.5])


def test_a_wide_group_gathers_without_overlap_and_comes_to_rest(field):
    marines = [field.add("Marine", 24, 22 + 1.5 * row) for row in range(9)]
    field.order("Move", marines, (35, 28))
    field.until(is_idle(*marines), 200)
    field.run(32)
    assert not any(each["restless"] for each in marines)
    assert max(field.distance(each, {"x": 35, "y": 28}) for each in marines) < 2.5
    assert min(field.distance(*pair) for pair in itertools.combinations(marines, 2)) > 0.7


@pytest.mark.parametrize(("holds", "moved"), [(False, True), (True, False)])
def test_an_idle_friend_gives_way_and_one_holding_position_does_not(field, holds, moved):
    walker, friend = field.add("Marine", 25, 25), field.add("Marine", 28, 25)
    if holds:
        field.order("HoldPosition", friend)
    field.order("Move", walker, (33, 25))
    assert field.until(is_idle(walker)) < 70
    assert field.place(walker) == pytest.approx((33, 25))
    assert (field.place(friend) != (28, 25)) == moved


def test_an_enemy_is_not_pushed(field):
    walker, enemy = field.add("Marine", 25, 25), field.add("SCV", 28, 25.1, ENEMY)
    field.order("Move", walker, (43, 25))
    field.run(60)
    assert walker["x"] > 31 and field.place(enemy) == (28, 25.1)


def test_a_walker_finds_the_way_out_of_a_pocket(field):
    walls = [field.add("SupplyDepot", 32, y) for y in range(24, 33, 2)]
    walls += [field.add("SupplyDepot", x, y) for x in (28, 30) for y in (24, 32)]
    marine = field.add("Marine", 30, 28)
    field.order("Move", marine, (36, 28))

    def has_arrived():
        assert min(field.distance(marine, wall) for wall in walls) > 1.3
        return marine["order"] == state.IDLE

    assert field.until(has_arrived) < 170
    assert field.place(marine) == pytest.approx((36, 28))


def test_a_wall_stops_a_walker_until_a_depot_is_lowered(field):
    wall = [field.add("SupplyDepot", 32, y) for y in range(21, 36, 2)]
    marine = field.add("Marine", 26, 28)
    field.order("Move", marine, (38, 28))
    field.until(is_idle(marine), 150)
    assert 30 < marine["x"] < 31.5
    field.order("Morph_SupplyDepot_Lower", wall[1])
    field.order("Move", marine, (38, 28))
    field.until(is_idle(marine), 150)
    assert wall[1]["unit_type"] == 47 and field.place(marine) == pytest.approx((38, 28))


@pytest.mark.parametrize(("point", "spread"), [((40, 28), 6), ((50, 28), 0)])
def test_a_group_keeps_its_shape_unless_it_is_sent_off_the_map(field, point, spread):
    marines = [field.add("Marine", 25, y) for y in (25, 28, 31)]
    field.order("Move", marines, point)
    assert marines[2]["order_y"] - marines[0]["order_y"] == spread


@pytest.mark.parametrize("seed", range(3))
def test_a_crowd_pushes_nobody_through_a_row_of_depots(arena, map_file, seed):
    text = f"""
playable: {{x: [22, 44], y: [20, 36]}}
seconds: 600
regions: {{left: {{x: [22, 30]}}}}
groups:
  wall: {{unit: SupplyDepot, owner: own, at: {[[33, y] for y in range(21, 36, 2)]}}}
  crowd: {{unit: Marine, owner: own, count: 100, region: left}}
"""
    game = arena(map_file(text), seed)
    for _ in range(60):
        game.order("Move", game.all("Marine"), (42, 28))
        game.run(16)
    assert 31 < max(each["x"] for each in game.all("Marine")) < 33
