"""The default rewards for damage and mining, worked out from a map's score.

Scores count kills and units made, long after the shots and the mining that led to them. The game reports
only total damage and total mined, so each is rewarded only on maps where all of it leads to points.
"""

from sc2bot.engine.maps import GameMap

_DAMAGE_REWARD = 0.03
_MINING_REWARD = 0.01
_MOST_PER_POINT = 1.25  # the most shaping reward per point of score, so that the score stays the goal


def default_shaping(game_map: GameMap) -> dict[str, float]:
    """Return the map's damage_reward and mining_reward, as EnvSettings keys."""
    worth_of_damage = min(_worth_of_damage(game_map).values(), default=0)
    worth_of_mining = min(
        (_worth_of_mining(game_map, each) for each in _mined_resources(game_map)), default=0
    )
    return {
        "damage_reward": _rounded(min(_DAMAGE_REWARD, _MOST_PER_POINT * worth_of_damage)),
        "mining_reward": _rounded(min(_MINING_REWARD, _MOST_PER_POINT * worth_of_mining)),
    }


def wants_damage(game_map: GameMap) -> bool:
    """Whether hurting some enemy wins points."""
    return any(_worth_of_damage(game_map).values())


def _worth_of_mining(game_map: GameMap, resource: str) -> float:
    """Return the points that one unit of "minerals" or "gas" earns, by its best use that surely scores."""
    score, units = game_map.score, game_map.units
    if score.mined:
        return max(score.mined, 0)
    products = {made for name in game_map.types_of("own") for made in game_map.makes(name)}
    # An army also earns points if the map rewards surviving or winning.
    needs_army = wants_damage(game_map) or (game_map.has_enemies and (score.second > 0 or score.victory > 0))
    points = {
        name: score.made.get(name)
        or (needs_army and units[name].role != "worker" and bool(units[name].weapon))
        for name in products
    }
    wanted = [name for name in products if points[name] > 0]
    for name in wanted:  # the list grows by each entry's prerequisites: a structure, a maker and supply
        for other in sorted(products - set(wanted)):
            gives_supply = units[name].supply and units[other].provides
            if other == units[name].requires or name in game_map.makes(other) or gives_supply:
                wanted.append(other)
    prices = [units[name].minerals + units[name].gas for name in wanted]
    best = max((points[name] / price for name, price in zip(wanted, prices, strict=True) if price), default=0)
    return max(best, 0) if any(getattr(units[name], resource) for name in wanted) else 0


def _worth_of_damage(game_map: GameMap) -> dict[str, float]:
    """By enemy type, the points that one point of damage leads to. It is 0 if hurting the type can cost."""
    score, groups = game_map.score, game_map.groups
    if not any(game_map.units[name].weapon for name in game_map.types_of("own")):
        return {}
    enemies = sum(group.size for group in groups.values() if group.owner == "enemy")
    victory = score.victory / enemies if game_map.win_when_cleared and enemies else 0
    vital = {groups[name].unit for name in game_map.lose_when_gone if groups[name].owner == "enemy"}
    worth = {}
    for name in game_map.types_of("enemy"):
        unit, kill = game_map.units[name], score.killed.get(name, 0)
        can_cost = min(kill, victory, score.damage_dealt) < 0 or name in vital
        worth[name] = 0 if can_cost else score.damage_dealt + (kill + victory) / (unit.life + unit.shields)
    return worth


def _mined_resources(game_map: GameMap) -> list[str]:
    """List the resources that the default task can mine. It builds a refinery only if that can score."""
    own = game_map.types_of("own")
    placed = {game_map.units[group.unit].role for group in game_map.groups.values() if group.appears}
    if not {"worker", "base"} <= {game_map.units[name].role for name in own}:
        return []
    has_gas = "refinery" in placed or wants_refinery(game_map)
    return ["minerals"] * ("minerals" in placed) + ["gas"] * has_gas


def wants_refinery(game_map: GameMap) -> bool:
    """Whether a refinery can be built, and it or its gas may lead to points."""
    units, own = game_map.units, game_map.types_of("own")
    refineries = {made for name in own for made in game_map.makes(name) if units[made].role == "refinery"}
    has_site = any(units[name].role == "geyser" for name in game_map.types_of("neutral"))
    is_needed = any(game_map.score.made.get(name, 0) > 0 for name in refineries) or any(
        units[name].requires in refineries for name in own
    )
    return bool(refineries) and has_site and (is_needed or _worth_of_mining(game_map, "gas") > 0)


def _rounded(reward: float) -> float:
    """Round to two significant digits, since people read the value in a run's settings."""
    return float(f"{reward:.2g}")
