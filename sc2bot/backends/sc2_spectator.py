"""What a spectator sees of a game that is played through its API. Only workers import this."""

from typing import Any

import numpy as np
from s2clientprotocol import data_pb2, raw_pb2

from sc2bot.interface import DEATH, ENEMY, MINIMAP_LAYERS, NEUTRAL, OWN, SPECTATED_UNIT, Snapshot

_CARRYING = {271: 1, 273: 2}  # buff id: minerals, gas
_VISIBLE = 2


class Spectator:
    def __init__(self, start_raw: Any, data: Any) -> None:
        """`data` is the game's ResponseData."""
        self._size, area = start_raw.map_size, start_raw.playable_area
        self._playable = area.p0.x, area.p0.y, area.p1.x, area.p1.y
        self._inside = np.zeros((self._size.y, self._size.x), bool)
        self._inside[area.p0.y : area.p1.y, area.p0.x : area.p1.x] = True
        self._walls = self._find_walls(start_raw.pathing_grid, start_raw.placement_grid)
        self._names = {each.unit_id: each.name for each in data.units}
        self._costs = {each.unit_id: each.mineral_cost for each in data.units}
        self._structures = {each.unit_id for each in data.units if data_pb2.Structure in each.attributes}
        self._refineries = {each.unit_id for each in data.units if each.has_vespene}
        self._products = {
            each.ability_id: each.unit_id
            for each in data.units
            if each.ability_id and each.unit_id not in self._structures
        }

    def snapshot(self, observation: Any, previous: Any, features: Any) -> Snapshot:
        """Build a snapshot from two Observations a step apart, and pysc2's features of the later one."""
        camera = observation.raw_data.player.camera
        listed = sorted(observation.raw_data.units, key=lambda unit: unit.tag)
        # The game also lists the geyser under a refinery, which nobody sees.
        refineries = {
            _place(unit) for unit in listed if unit.unit_type in self._refineries and unit.alliance != NEUTRAL
        }
        listed = [unit for unit in listed if unit.alliance != NEUTRAL or _place(unit) not in refineries]
        units = np.array([self._unit(unit) for unit in listed], SPECTATED_UNIT)
        deaths = self._deaths(observation, previous)
        types = np.concatenate([units["unit_type"], units["product"], deaths["unit_type"]]).tolist()
        return Snapshot(
            loop=observation.game_loop,
            score=observation.score.score,
            camera=(camera.x, camera.y),
            playable=self._playable,
            player=np.array(features["player"], np.int32),
            units=units,
            type_names={each: self._names.get(each, f"Unit{each}") for each in types if each},
            visibility=self._visibility(np.asarray(features["feature_minimap"])),
            deaths=deaths,
            walls=self._walls,
        )

    def _unit(self, unit: Any) -> tuple[Any, ...]:
        queue = [order for order in unit.orders if order.ability_id in self._products]
        values = {
            "tag": unit.tag,
            "unit_type": unit.unit_type,
            "alliance": OWN if unit.alliance == raw_pb2.Ally else unit.alliance,
            "x": unit.pos.x,
            "y": unit.pos.y,
            "radius": unit.radius,
            "facing": unit.facing,
            "health": unit.health,
            "health_max": unit.health_max,
            "build_progress": unit.build_progress,
            "selected": unit.is_selected,
            "visible": unit.display_type != raw_pb2.Hidden,
            "target_tag": unit.engaged_target_tag,
            "weapon_cooldown": unit.weapon_cooldown,
            "contents": unit.mineral_contents + unit.vespene_contents,
            "carrying": max((_CARRYING.get(buff, 0) for buff in unit.buff_ids), default=0),
            "shields": unit.shield,
            "shields_max": unit.shield_max,
            "product": self._products[queue[0].ability_id] if queue else 0,
            "product_progress": queue[0].progress if queue else 0,
            "queue_length": len(queue),
            "is_structure": unit.unit_type in self._structures,
        }
        return tuple(values[name] for name in SPECTATED_UNIT.names or ())

    def _deaths(self, observation: Any, previous: Any) -> np.ndarray:
        tags = set(observation.raw_data.event.dead_units)
        gone = sorted(
            (unit for unit in previous.raw_data.units if unit.tag in tags), key=lambda unit: unit.tag
        )
        dead = [unit for unit in gone if unit.alliance == ENEMY]
        # The API also lists the survivors that a map replaces at a wave's end. The score tells how many
        # died, but not which, so the weakest are assumed to have died.
        lost = _lost_minerals(observation) - _lost_minerals(previous)
        for unit in sorted(gone, key=lambda each: each.health):
            if unit.alliance == OWN and (cost := self._costs.get(unit.unit_type, 0)) <= lost:
                lost -= cost
                dead.append(unit)
        loop = observation.game_loop
        return np.array(
            [(loop, each.unit_type, each.alliance, each.pos.x, each.pos.y) for each in dead], DEATH
        )

    def _visibility(self, minimap: np.ndarray) -> np.ndarray | None:
        """Read visibility from the minimap, whose rows run the same way in every version of the game."""
        layer, size = minimap[MINIMAP_LAYERS.index("visibility_map")], self._size
        side = max(size.x, size.y)
        rows = (np.arange(size.y)[::-1] + 0.5) * layer.shape[0] / side
        columns = (np.arange(size.x) + 0.5) * layer.shape[1] / side
        cells = layer[np.ix_(rows.astype(int), columns.astype(int))].astype(np.uint8)
        return None if (cells[self._inside] == _VISIBLE).all() else cells

    def _find_walls(self, *grids: Any) -> np.ndarray | None:
        """Find ground that is neither walkable nor buildable. Return None for old versions' byte grids."""
        walls = self._inside.copy()
        for grid in grids:
            if grid.bits_per_pixel != 1:
                return None
            walls &= (
                np.unpackbits(np.frombuffer(grid.data, np.uint8), count=walls.size).reshape(walls.shape) == 0
            )
        return walls if walls.any() else None


def _place(unit: Any) -> tuple[float, float]:
    return unit.pos.x, unit.pos.y


def _lost_minerals(observation: Any) -> float:
    return sum(value for _, value in observation.score.score_details.lost_minerals.ListFields())
