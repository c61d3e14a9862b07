import pytest

from sc2bot.engine import abilities, queries, state


@pytest.fixture
def base(arena):
    game = arena("CollectMineralsAndGas")
    game.now["minerals"] = 1000
    game.games.take_events(0)
    game.workers, game.center = game.all("SCV"), game.one("CommandCenter")
    return game


def lay_down(game, name, at, worker=0):
    assert game.order(f"Build_{name}", game.workers[worker], at) == abilities.SUCCESS
    game.until(lambda: game.workers[worker]["order"] == state.CONSTRUCT)
    return game.all(name)[-1]


def test_a_load_is_scored_when_it_is_home_and_spending_keeps_the_score(base):
    worker, field = base.workers[0], base.all("MineralField")[3]
    base.order("Harvest_Gather", worker, field)
    base.until(lambda: worker["harvesting"])
    assert base.until(lambda: worker["carrying"]) == 45
    assert (field["contents"], base.now["score"]) == (1495, 0)
    base.until(lambda: base.now["score"])
    base.order("Train_SCV", base.center)
    assert (base.now["score"], base.now["minerals"]) == (5, 955)
    assert queries.harvesters(base.games, 0, base.center["slot"]) == (1, 16)


def test_workers_sent_to_one_field_spread_out_and_mine_one_at_a_time(base):
    base.order("Smart", base.workers, base.all("MineralField")[4])
    for _ in range(600):
        base.run(1)
        fields = [each["order_target"] for each in base.workers if each["harvesting"]]
        assert len(fields) == len(set(fields))
    mined = [each["contents"] < 1500 for each in base.all("MineralField")]
    assert sum(mined[:8]) >= 6 and not any(mined[8:])


def test_a_mined_out_field_vanishes_and_its_worker_moves_on(base):
    field = base.all("MineralField")[2]
    field["contents"] = 3
    base.order("Smart", base.workers[0], field)
    base.until(lambda: base.now["score"] > 3)
    assert (base.now["score"], field["alive"], base.now["pathable"][29, 24]) == (8, False, 1)


def test_gas_needs_a_refinery_whose_builder_then_works_inside_it(base):
    geyser, worker = base.all("VespeneGeyser")[0], base.workers[0]
    assert base.order("Harvest_Gather", worker, geyser) == abilities.ERROR
    refinery = lay_down(base, "Refinery", geyser)
    assert base.order("Build_Refinery", base.workers[1], (26.5, 34.5)) == abilities.BAD_LOCATION
    base.until(lambda: worker["hidden"])
    assert base.until(lambda: not worker["hidden"]) == 32
    base.until(lambda: base.now["gas"])
    assert (base.now["gas"], base.now["score"], refinery["contents"]) == (4, 4, 1996)
    base.kill(refinery)
    assert (geyser["hidden"], geyser["contents"]) == (False, 1996)


def test_buildings_snap_to_the_grid_and_take_their_time(base):
    assert base.order("Build_Barracks", base.workers[0], (36.219, 27.71)) == abilities.NOT_SUPPORTED
    depot = lay_down(base, "SupplyDepot", (30.505, 21.996))
    assert (base.place(depot), depot["life"], base.now["food_cap"]) == ((31, 22), 40, 15)
    assert base.until(lambda: depot["finished"]) == 480
    assert (depot["life"], base.now["food_cap"], base.workers[0]["order"]) == (400, 23, state.IDLE)
    barracks = lay_down(base, "Barracks", (36.219, 27.71))
    assert base.until(lambda: barracks["finished"]) == 1040
    assert (base.place(barracks), base.now["minerals"]) == ((36.5, 27.5), 750)


@pytest.mark.parametrize(
    ("name", "at", "result"),
    [
        ("SupplyDepot", (33, 27), abilities.BAD_LOCATION),
        ("SupplyDepot", (34, 27), abilities.SUCCESS),
        ("SupplyDepot", (33, 36), abilities.BAD_LOCATION),
        ("CommandCenter", (35.5, 27.5), abilities.SUCCESS),
        ("CommandCenter", (36.5, 27.5), abilities.BAD_LOCATION),
        ("Refinery", (33, 33), abilities.BAD_LOCATION),
    ],
)
def test_where_a_building_may_go(base, name, at, result):
    assert base.order(f"Build_{name}", base.workers, at) == result
    assert (base.now["minerals"] == 1000) == (result != abilities.SUCCESS)
    assert sum(each["order"] == state.BUILD for each in base.workers) == (result == abilities.SUCCESS)


def test_a_building_is_paid_at_the_command_and_refunded_if_never_begun(base):
    worker = base.workers[0]
    base.order("Build_SupplyDepot", worker, (33, 20))
    base.order("Build_SupplyDepot", worker, (35, 20), queued=True)
    assert base.now["minerals"] == 800
    base.order("Stop", worker)
    assert (base.now["minerals"], base.now["spent_minerals"]) == (1000, 0)


def test_a_site_needs_a_builder_and_refunds_three_quarters(base):
    depot = lay_down(base, "SupplyDepot", (33, 33))
    base.run(100)
    base.order("Halt", depot)
    base.run(100)
    assert depot["progress"] == 100
    base.order("Smart", base.workers[1], depot)
    base.until(lambda: depot["progress"] > 100)
    base.order("Cancel", depot)
    assert (base.now["minerals"], depot["alive"], base.now["buildable"][33, 33]) == (975, False, 1)


def test_a_builder_finishes_before_it_obeys_its_last_order(base):
    worker, depot = base.workers[0], lay_down(base, "SupplyDepot", (33, 33))
    base.order("Build_SupplyDepot", worker, (36, 33))
    assert base.now["minerals"] == 800
    base.order("Move", worker, (36, 22))
    assert base.until(lambda: depot["finished"]) == 480
    assert (base.now["minerals"], worker["order"]) == (900, state.MOVE)


def test_score_details_count_what_was_made_spent_and_lost(base):
    base.order("Train_Marine", base.add("Barracks", 37.5, 31.5))
    base.run(400)
    base.kill(base.workers[0])
    details = queries.score_details(base.games, 0)
    assert (details["total_value_units"], details["total_value_structures"]) == (650, 550)
    assert details["used_minerals"] == {"army": 50, "economy": 950, "technology": 150}
    assert details["food_used"] == {"army": 1, "economy": 11, "technology": 0}
    assert (details["spent_minerals"], details["lost_minerals"]["economy"]) == (50, 50)
    assert details["idle_worker_time"] == pytest.approx(12 * 25, abs=1)


def test_training_times_the_queue_limit_and_the_wait_for_supply(base):
    results = [base.order("Train_SCV", base.center) for _ in range(6)]
    assert results == [abilities.SUCCESS] * 5 + [abilities.QUEUE_IS_FULL]
    base.run(1500)
    births = base.births("SCV")
    assert births["loop"].tolist() == [272, 543, 814]
    assert (int(births["x"][0]), int(births["y"][0])) == (30, 24)
    base.order("Cancel_Last", base.center)
    assert (base.center["training"], base.now["minerals"]) == (1, 800)
    base.add("SupplyDepot", 36, 33)
    assert base.until(lambda: len(base.all("SCV")) == 16) == 272


def test_the_least_busy_producer_takes_the_order(base):
    both = [base.add("Barracks", 37.5, 24.5), base.add("Barracks", 37.5, 31.5)]
    for _ in range(3):
        base.order("Train_Marine", both)
    assert [each["training"] for each in both] == [2, 1]


def test_new_units_go_to_the_rally_point(base):
    barracks = base.add("Barracks", 37.5, 31.5)
    base.order("Rally_Units", barracks, (33, 20))
    base.order("Smart", base.center, base.all("MineralField")[0])
    base.order("Train_Marine", barracks)
    base.order("Train_SCV", base.center)
    base.run(600)
    assert base.place(base.one("Marine")) == pytest.approx((33, 20))
    assert base.now["collected_minerals"] > 0


def test_repair_restores_life_for_a_share_of_the_price(base):
    depot = base.add("SupplyDepot", 33, 33)
    depot["life"] = 70
    base.order("Effect_Repair", base.workers[0], depot)
    base.until(lambda: depot["life"] == 400)
    assert base.now["minerals"] == 980
