"""Which cells each spatial function may click, and the pixel that each such click lands on.

The masks follow from what a function means, such as an own unit to select or free ground to build on.
They contain no knowledge of a particular map or tactic.
"""

from collections.abc import Sequence

import numpy as np

from sc2bot.backends import base as b
from sc2bot.backends.functions import Function
from sc2bot.engine.compiling import cached_njit
from sc2bot.engine.schema import UnitType
from sc2bot.envs.minigame.actions import GameCodec
from sc2bot.envs.minigame.building_sites import BuildingSites
from sc2bot.interface import ENEMY, OWN, PLAYER_COUNTERS
from sc2bot.settings.features import GROUND, UNIT

# Bit flags for the kinds of target that a unit can be. One unit can have several flags.
_ANY, _OWN, _SELECTABLE, _WALKER, _ONE_OF_SEVERAL, _FOE, _REACHABLE, _RESOURCE, _GEYSER, _UNFINISHED = (
    1 << bit for bit in range(10)
)
_NEUTRAL_ROLES = {"beacon": _REACHABLE, "pickup": _REACHABLE, "minerals": _RESOURCE, "geyser": _GEYSER}
_IF_NEUTRAL, _IF_OWN, _FIGHTS, _TAKES_ORDERS = range(4)  # columns of the table of unit types
_FIGHTERS_ORDERS = ("Attack", "Move", "Patrol", "Smart")
_WORKERS_ORDERS = ("Build", "Harvest")
_ARMY_COUNT = PLAYER_COUNTERS.index("army_count")


def _targets(function: Function, building: UnitType | None) -> tuple[int, bool]:
    """The units that the function may click, and whether it may click the ground."""
    name, verb = function.name.split()[0], function.name.split("_")[0]
    if function.target == "minimap":
        return 0, True
    if name == "select_rect":
        return _WALKER, False
    if name == "select_point":
        return _ONE_OF_SEVERAL if "_type" in function.name else _SELECTABLE, False
    if building:
        return (_GEYSER, False) if building.role == "refinery" else (0, True)
    return {
        "Attack": (_FOE, True),
        "Move": (_REACHABLE, True),
        "Harvest": (_RESOURCE, False),
        "Rally": (_RESOURCE, False) if "Workers" in name else (0, True),
        "Smart": (_FOE | _REACHABLE | _RESOURCE | _UNFINISHED, True),
        "Effect": (_OWN, False) if "Repair" in name else (_ANY, True),
    }.get(verb, (_ANY, True))


class ClickMasks:
    def __init__(
        self, codec: GameCodec, types: Sequence[UnitType], kind_of_id: np.ndarray, sites: BuildingSites
    ) -> None:
        self._codec, self._kind_of_id, self._sites = codec, kind_of_id, sites
        self.shape = (codec.spatial_size, codec.height, codec.width)
        spatial = codec.functions[codec.other_size :]
        targets = [_targets(each, sites.building_of(each)) for each in spatial]
        self._targets = np.array(targets, np.int64).reshape(-1, 2)
        self._types = _type_table(types, codec.functions)
        self._orders_workers = np.array([each.name.startswith(_WORKERS_ORDERS) for each in codec.functions])
        self._selects_anew = np.array([each.replaces_selection for each in codec.functions])
        self._select_army = codec.names.index("select_army") if "select_army" in codec.names else -1
        self._unit_pixels = np.zeros((0, codec.height * codec.width, 2), np.int16)  # x and y, or -1
        self._unit_targets = np.zeros((0, codec.height * codec.width), np.int16)

    def resize(self, num_games: int) -> None:
        self._unit_pixels = np.zeros((num_games, *self._unit_pixels.shape[1:]), np.int16)
        self._unit_targets = np.zeros((num_games, *self._unit_targets.shape[1:]), np.int16)

    def forbid_reselection(self, available: np.ndarray, played_slots: np.ndarray) -> None:
        """Forbid a new selection straight after a selection, since the second would only undo the first."""
        available &= ~(self._selects_anew[played_slots, None] & self._selects_anew)

    def encode(
        self, frames: b.Frames, games: np.ndarray, cells: np.ndarray, available: np.ndarray, masks: np.ndarray
    ) -> None:
        """Fill `masks` (uint8 [G, *shape]), and mark functions with nothing to click as unavailable.

        `cells` has the cell of each of the frames' units, from `unit_cells`.
        """
        flat = masks.reshape(len(masks), self.shape[0], self.shape[1] * self.shape[2])
        _encode(
            frames.units, frames.unit_count, frames.player, games, cells, self._kind_of_id, self._types,
            self._targets, self._orders_workers, self._select_army, available, flat,
            self._unit_pixels, self._unit_targets,
        )  # fmt: skip
        self._sites.keep_free_ground(frames, games, available, masks)
        available[~available.any(axis=1), 0] = True

    def calls(self, actions: np.ndarray) -> np.ndarray:
        """Each game's pysc2 call. A click on a unit's cell lands on the unit's own pixel."""
        codec = self._codec
        slots, rows, columns = codec.split(actions)
        x, y = codec.pixels(slots, rows, columns)
        self._sites.aim(slots, rows, columns, x, y)
        games, cells = np.arange(len(actions)), rows * codec.width + columns
        wanted = np.concatenate([np.zeros(codec.other_size, np.int64), self._targets[:, 0]])[slots]
        on_unit = (self._unit_targets[games, cells] & wanted).nonzero()[0]
        x[on_unit], y[on_unit] = self._unit_pixels[on_unit, cells[on_unit]].T
        return codec.calls_at(slots, x, y)


def _type_table(types: Sequence[UnitType], functions: Sequence[Function]) -> np.ndarray:
    """A row for each type, and a last one for the types that the settings do not name."""
    orders_fighters = any(each.name.startswith(_FIGHTERS_ORDERS) for each in functions)
    morphs = any(each.name.startswith("Morph") for each in functions)

    def takes_orders(unit: UnitType) -> bool:
        if unit.role == "fighter":
            return orders_fighters
        return unit.walks or bool(unit.trains) or (morphs and unit.provides > 0)

    rows = [
        (
            _NEUTRAL_ROLES.get(each.role, 0),
            _WALKER if each.walks else _RESOURCE * (each.role == "refinery"),
            each.role == "fighter",
            takes_orders(each),
        )
        for each in types
    ]
    return np.array([*rows, (_REACHABLE, _WALKER, True, True)], np.int64)


@cached_njit
def _encode(
    shown: np.ndarray,
    counts: np.ndarray,
    players: np.ndarray,
    games: np.ndarray,
    cells: np.ndarray,
    kind_of_id: np.ndarray,
    types: np.ndarray,
    targets: np.ndarray,
    orders_workers: np.ndarray,
    select_army: int,
    available: np.ndarray,
    masks: np.ndarray,
    unit_pixels: np.ndarray,
    unit_targets: np.ndarray,
) -> None:
    other_size = available.shape[1] - len(targets)
    owned, owned_selected = np.empty((2, len(types)), np.int32)
    for at, game in enumerate(games):
        units, offered = shown[game, : counts[game]], available[at]
        owned[:] = owned_selected[:] = 0
        selected = selected_army = walkers = 0
        for unit in units:
            if unit[b.ALLIANCE] != OWN:
                continue
            kind = kind_of_id[unit[b.UNIT_TYPE]]
            owned[kind] += 1
            owned_selected[kind] += unit[b.IS_SELECTED]
            walkers += types[kind, _IF_OWN] == _WALKER
            selected += unit[b.IS_SELECTED]
            selected_army += unit[b.IS_SELECTED] * types[kind, _FIGHTS]
            # New work for a builder would only undo its order, and leave a site that nobody finishes.
            if unit[b.IS_SELECTED] and unit[b.ORDER] == b.BUILDS:
                offered &= ~orders_workers
        if select_army >= 0 and selected == selected_army == players[game, _ARMY_COUNT]:
            offered[select_army] = False

        for function in range(len(targets)):
            masks[at, function] = GROUND * (offered[other_size + function] and targets[function, 1])
        unit_targets[game] = 0
        has_target = 0  # the union of the target flags of all units on the screen
        for index, unit in enumerate(units):
            cell, kind = cells[at, index], kind_of_id[unit[b.UNIT_TYPE]]
            if cell < 0:
                continue
            flags = _FOE if unit[b.ALLIANCE] == ENEMY else types[kind, _IF_NEUTRAL]
            if unit[b.ALLIANCE] == OWN and unit[b.BUILD_PROGRESS] < 100:
                flags = _UNFINISHED
            elif unit[b.ALLIANCE] == OWN:
                # With two walkers, a box would only repeat select_point or select_army.
                flags = types[kind, _IF_OWN] & ~(_WALKER * (walkers <= 2))
                if types[kind, _TAKES_ORDERS]:
                    flags |= _SELECTABLE * (selected != 1 or not unit[b.IS_SELECTED])
                    flags |= _ONE_OF_SEVERAL * (owned[kind] > max(owned_selected[kind], 1))
            for other in units[: len(units) * (flags == _GEYSER)]:  # a built-on geyser stays listed
                is_refinery = types[kind_of_id[other[b.UNIT_TYPE]], _IF_OWN] == _RESOURCE
                if is_refinery and other[b.X] == unit[b.X] and other[b.Y] == unit[b.Y]:
                    flags = 0
            flags |= _ANY | _OWN * (unit[b.ALLIANCE] == OWN)
            has_target |= flags
            unit_targets[game, cell] = flags
            unit_pixels[game, cell, 0], unit_pixels[game, cell, 1] = unit[b.X], unit[b.Y]
            for function in range(len(targets)):
                if flags & targets[function, 0] and offered[other_size + function]:
                    masks[at, function, cell] = UNIT
        for function in range(len(targets)):
            if not (targets[function, 1] or has_target & targets[function, 0]):
                offered[other_size + function] = False
