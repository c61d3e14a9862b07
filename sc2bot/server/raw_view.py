"""The raw interface: the units that the agent can see, and the world's grids."""

import random
from typing import Any

import numpy as np

from sc2bot.engine import queries, rules, spectator, state
from sc2bot.engine.games import Games
from sc2bot.interface import ENEMY, NEUTRAL, OWN, Snapshot
from sc2bot.server.geometry import Geometry
from sc2bot.server.images import image
from sc2bot.server.messages import AGENT_ID, ENEMY_ID, NEUTRAL_ID, raw

_OWNERS = {OWN: AGENT_ID, ENEMY: ENEMY_ID, NEUTRAL: NEUTRAL_ID}
_CARGO_BUFFS = {state.MINERALS: 271, state.GAS: 273}
_INNER = ["slot", "role", "order", "training", "kind", "shields"]
GROUND_HEIGHT = 8


def fill_raw(message: Any, games: Games, geometry: Geometry, snapshot: Snapshot) -> None:
    camera_x, camera_y = snapshot.camera
    message.player.camera.MergeFrom(type(message.player.camera)(**geometry.to_raw(camera_x, camera_y)))
    visibility = (
        np.full((state.WORLD,) * 2, state.IN_SIGHT) if snapshot.visibility is None else snapshot.visibility
    )
    cells = geometry.raw_grid(visibility)
    grids = raw.MapState(visibility=image(cells, 8), creep=image(np.zeros_like(cells), 1))
    message.map_state.MergeFrom(grids)

    names = snapshot.units.dtype.names or ()
    outer, inner = snapshot.units.tolist(), spectator.living(games, 0)[_INNER].tolist()
    if len(geysers := spectator.covered_geysers(games, 0)):  # the game goes on listing them
        outer += spectator.describe(games, geysers).tolist()
        inner += geysers[_INNER].tolist()
    full_shields = games.rules["types"][0]["shields"].tolist()
    units = list(zip(outer, inner, strict=True))
    # The real game's order changes from step to step, and scripts that click "the first SCV" rely on that.
    random.Random(int(games.state["random"][0]) + snapshot.loop).shuffle(units)
    for values, (slot, role, order, training, kind, shields) in units:
        shown = dict(zip(names, values, strict=True))
        if not shown["visible"]:
            continue
        unit = message.units.add(
            display_type=raw.Visible,
            cloak=raw.NotCloaked,
            alliance=shown["alliance"],
            owner=_OWNERS[shown["alliance"]],
            tag=shown["tag"],
            unit_type=shown["unit_type"],
            pos={**geometry.to_raw(shown["x"], shown["y"]), "z": GROUND_HEIGHT},
            facing=shown["facing"],
            radius=shown["radius"],
            build_progress=shown["build_progress"],
            is_selected=shown["selected"] and snapshot.loop > 0,  # the game marks none at loop 0
        )
        if shown["alliance"] != OWN and visibility[int(shown["y"]), int(shown["x"])] != state.IN_SIGHT:
            unit.display_type = raw.Snapshot  # a structure or resource, remembered under the fog
            continue
        unit.health, unit.health_max = shown["health"], shown["health_max"]
        if full_shields[kind]:
            unit.shield, unit.shield_max = shields, full_shields[kind]
        unit.is_active = bool(order != state.IDLE or training or shown["target_tag"])
        unit.is_on_screen = (
            abs(shown["x"] - camera_x) < geometry.camera_width / 2
            and abs(shown["y"] - camera_y) < geometry.camera_height / 2
        )
        if role == rules.MINERAL_FIELD:
            unit.mineral_contents = shown["contents"]
        elif role in (rules.GEYSER, rules.REFINERY):
            unit.vespene_contents = shown["contents"]
        if shown["carrying"]:
            unit.buff_ids.append(_CARGO_BUFFS[shown["carrying"]])
        # The real game shows these fields only to the unit's owner.
        if shown["alliance"] == OWN:
            unit.weapon_cooldown, unit.engaged_target_tag = shown["weapon_cooldown"], shown["target_tag"]
            if unit.is_active:
                _add_orders(unit, queries.orders(games, 0, slot), geometry)
            if role in (rules.BASE, rules.REFINERY):
                unit.assigned_harvesters, unit.ideal_harvesters = queries.harvesters(games, 0, slot)


def _add_orders(unit: Any, orders: list[queries.Order], geometry: Geometry) -> None:
    for order in orders:
        unit.orders.add(
            ability_id=order.ability_id,
            progress=order.progress or None,
            target_unit_tag=order.target_tag or None,
            target_world_space_pos=geometry.to_raw(*order.point) if order.point else None,
        )
