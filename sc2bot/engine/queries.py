"""Reads one game in the terms of the game's protocol."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from sc2bot.engine import abilities, rules, state
from sc2bot.engine.games import Games
from sc2bot.interface import LOOPS_PER_SECOND, OWN

NUM_CONTROL_GROUPS = 10

_ORDER_ABILITIES = {
    state.MOVE: 16, state.FOLLOW: 16, state.ATTACK_MOVE: 23, state.ATTACK: 23, state.PATROL: 17,
    state.HOLD: 18, state.GATHER: 295, state.RETURN: 296, state.REPAIR: 316,
}  # fmt: skip
_SCORE_FIELDS = {
    "collected_minerals": "collected_minerals", "collected_vespene": "collected_gas",
    "collection_rate_minerals": "mineral_rate", "collection_rate_vespene": "gas_rate",
    "spent_minerals": "spent_minerals", "spent_vespene": "spent_gas",
}  # fmt: skip
_CATEGORIES = ("army", "economy", "technology")
_WORTH: WeakKeyDictionary[Games, np.ndarray] = WeakKeyDictionary()
_IDEAL_HARVESTERS = {rules.MINERAL_FIELD: 2, rules.REFINERY: 3}


class Order(NamedTuple):
    ability_id: int
    point: tuple[float, float] | None = None
    target_tag: int = 0
    progress: float = 0.0  # of a unit in training, 0..1


def orders(games: Games, game: int, slot: int) -> list[Order]:
    """A unit's present and queued orders, or a structure's production queue."""
    now, unit, types = games.state[game], games.units[game, slot], games.rules["types"][0]

    def maker(kind: int) -> int:
        return abilities.ABILITIES[types["made_with"][kind]].listed_ids[0]

    def describe(order: int, x: float, y: float, target: int, product: int) -> Order:
        ability_id = _ORDER_ABILITIES.get(order) or maker(product)
        if order == state.HOLD or target:
            return Order(ability_id, target_tag=int(target))
        return Order(ability_id, (float(x), float(y)))

    if unit["training"]:
        first, *others = unit["products"][: unit["training"]]
        progress = float(unit["progress"] / types["build_loops"][first])
        return [Order(maker(first), progress=progress), *(Order(maker(kind)) for kind in others)]
    if unit["order"] == state.IDLE:
        # The game lists a fight that the unit has picked by itself as an order too.
        return [describe(state.ATTACK, 0, 0, unit["foe"], 0)] if unit["foe"] else []
    present = unit[["order", "order_x", "order_y", "order_target", "order_product"]].item()
    queue = now["queue"][: now["queued_count"]]
    later = queue[queue["slot"] == slot][["order", "x", "y", "target", "product"]].tolist()
    return [describe(*each) for each in (present, *later)]


def harvesters(games: Games, game: int, slot: int) -> tuple[int, int]:
    """The assigned and the ideal number of workers of the agent's CommandCenter or Refinery; else 0, 0."""
    base, units = games.units[game, slot], games.units[game, : games.state["top"][game]]
    if base["role"] not in (rules.BASE, rules.REFINERY) or base["alliance"] != OWN or not base["finished"]:
        return 0, 0
    units = units[units["alive"]]
    if base["role"] == rules.BASE:
        near = np.hypot(units["x"] - base["x"], units["y"] - base["y"]) <= games.state["field_search"][game]
        sources = units[near & (units["role"] == rules.MINERAL_FIELD)]
    else:
        sources = units[(units["slot"] == slot) & (units["contents"] > 0)]
    workers = units[(units["order"] == state.GATHER) | (units["order"] == state.RETURN)]
    assigned = int(np.isin(workers["partner"], sources["tag"]).sum())
    return assigned, sum(_IDEAL_HARVESTERS[role] for role in sources["role"].tolist())


def selection(games: Games, game: int) -> np.ndarray:
    """The slots of the selected units, in the order that select_unit counts them."""
    return _in_panel_order(games, game, games.units[game]["selected"])


def control_groups(games: Games, game: int) -> list[tuple[int, int, int]]:
    """The index, the leader's unit type and the size of each control group in use."""
    units = games.units[game]
    in_use = int(np.bitwise_or.reduce(units["groups"]))
    groups = {
        index: _in_panel_order(games, game, units["groups"] >> index & 1 == 1)
        for index in range(NUM_CONTROL_GROUPS)
        if in_use >> index & 1
    }
    return [(index, int(units["unit_type"][slots[0]]), len(slots)) for index, slots in groups.items()]


def production(games: Games, game: int) -> list[tuple[int, float]]:
    """The production panel: each queued unit's type and progress, if one busy producer is selected."""
    slots = selection(games, game)
    if len(slots) != 1 or not games.units[game, slots[0]]["training"]:
        return []
    products = games.rules["types"][0]["unit_type"][games.units[game, slots[0]]["products"]].tolist()
    return list(zip(products, (each.progress for each in orders(games, game, slots[0])), strict=False))


def listed_abilities(games: Games, game: int) -> list[tuple[int, bool]]:
    """The specific id and `requires_point` of each ability that the selection can use now."""
    available, slots = games.status(game)[0], selection(games, game)
    if not len(slots):
        return []
    role = games.units[game, slots[0]]["role"]
    listed = []
    for row, ability in enumerate(abilities.ABILITIES):
        if available[ability.functions[0]]:
            first = role == (rules.WORKER if row == abilities.HALT else rules.BASE)
            listed.append((ability.listed_ids[0 if first else -1], ability.requires_point))
    return listed


def score_details(games: Games, game: int) -> dict[str, float | dict[str, float]]:
    """The fields of the protocol's ScoreDetails that the engine keeps, by their names there."""
    now, units = games.state[game], games.units[game]
    owned = np.bincount(units["kind"][units["alive"] & (units["alliance"] == OWN)], minlength=state.MAX_TYPES)
    counts = np.array([now["killed"], now["lost"], owned, now["made"]])
    killed, lost, used, made = (counts @ _worth(games)).tolist()
    details: dict[str, float | dict[str, float]] = {
        **{name: float(now[field]) for name, field in _SCORE_FIELDS.items()},
        "idle_production_time": int(now["idle_production_loops"]) / LOOPS_PER_SECOND,
        "idle_worker_time": int(now["idle_worker_loops"]) / LOOPS_PER_SECOND,
        "total_value_units": made[9],
        "total_value_structures": made[10],
        "killed_value_units": killed[9],
        "killed_value_structures": killed[10],
        "food_used": dict(zip(_CATEGORIES, used[6:9], strict=True)),
        "total_damage_dealt": {
            "life": float(now["damage_dealt"]),
            "shields": float(now["shield_damage_dealt"]),
        },
        "total_damage_taken": {
            "life": float(now["damage_taken"]),
            "shields": float(now["shield_damage_taken"]),
        },
        "total_healed": {"life": float(now["life_repaired"])},
    }
    for name, sums in (("killed", killed), ("lost", lost), ("used", used), ("total_used", made)):
        details[f"{name}_minerals"] = dict(zip(_CATEGORIES, sums[:3], strict=True))
        details[f"{name}_vespene"] = dict(zip(_CATEGORIES, sums[3:6], strict=True))
    return details


def _worth(games: Games) -> np.ndarray:
    """[kind, 11]: minerals, gas and supply in each category, then the value as a unit and as a structure."""
    if games not in _WORTH:
        types = games.rules["types"][0]
        structure, value = types["role"] >= rules.STRUCTURE, types["minerals"] + types["gas"]
        economy = (
            (types["role"] == rules.WORKER) | (types["role"] > rules.STRUCTURE) | (types["provides"] > 0)
        )
        categories = (~structure & ~economy, economy, structure & ~economy)
        columns = [types[cost] * members for cost in ("minerals", "gas", "supply") for members in categories]
        _WORTH[games] = np.column_stack([*columns, value * ~structure, value * structure])
    return _WORTH[games]


def has_enemy(games: Games) -> bool:
    """Whether the map has a second player."""
    return any(group.owner == "enemy" for group in games.map.groups.values())


def _in_panel_order(games: Games, game: int, members: np.ndarray) -> np.ndarray:
    slots = np.flatnonzero(members)
    ranks = games.rules["types"][0]["rank"][games.units[game]["kind"][slots]]
    return slots[np.argsort(ranks, kind="stable")]
