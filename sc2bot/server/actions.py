"""Carries out the protocol's actions in the engine."""

import math
from typing import Any, NamedTuple

import numpy as np

from sc2bot.engine import abilities, queries, rules
from sc2bot.engine.abilities import ERROR, NOT_SUPPORTED, SUCCESS
from sc2bot.engine.games import Games
from sc2bot.engine.state import MAX_UNITS
from sc2bot.interface import CALL, OWN
from sc2bot.recording.format import RecordedCall
from sc2bot.server.geometry import Geometry, Point


class Outcome(NamedTuple):
    result: int
    command: RecordedCall | None = None  # how a recording shows it
    ability_id: int = 0


class ActionHandler:
    def __init__(self, games: Games, geometry: Geometry, options: Any) -> None:
        self._games, self._geometry = games, geometry
        self._has_layers = options.HasField("feature_layer")
        self._has_raw, self._raw_selects = options.raw, options.raw_affects_selection

    def apply(self, action: Any) -> Outcome:
        """A raw action also gains its feature-layer form, without which pysc2 cannot read it back."""
        if action.HasField("action_raw"):
            return self._raw(action) if self._has_raw else Outcome(NOT_SUPPORTED)
        if action.HasField("action_feature_layer"):
            return self._spatial(action.action_feature_layer) if self._has_layers else Outcome(NOT_SUPPORTED)
        if action.HasField("action_ui"):
            return self._ui(action.action_ui)
        return Outcome(NOT_SUPPORTED if action.HasField("action_render") else SUCCESS)

    def _spatial(self, action: Any) -> Outcome:
        match action.WhichOneof("action"):
            case "unit_command":
                return self._unit_command(action.unit_command)
            case "camera_move":
                at = action.camera_move.center_minimap
                command = RecordedCall("move_camera", self._geometry.from_minimap(at.x, at.y))
                return Outcome(self._call(abilities.MOVE_CAMERA, x=at.x, y=at.y), command)
            case "unit_selection_point":
                at, mode = (
                    action.unit_selection_point.selection_screen_coord,
                    action.unit_selection_point.type,
                )
                command = RecordedCall("select_point", self._under(at))
                return Outcome(self._call(abilities.SELECT_POINT, mode - 1, at.x, at.y), command)
            case "unit_selection_rect":
                outcome, add = Outcome(ERROR), action.unit_selection_rect.selection_add
                for box in action.unit_selection_rect.selection_screen_coord[:MAX_UNITS]:
                    result = self._call(abilities.SELECT_RECT, add, box.p0.x, box.p0.y, box.p1.x, box.p1.y)
                    outcome = Outcome(
                        result, RecordedCall("select_rect", self._under(box.p0), self._under(box.p1))
                    )
                    add = True
                return outcome
        return Outcome(ERROR)

    def _unit_command(self, command: Any) -> Outcome:
        ability, queued = _ability(command.ability_id), command.queue_command
        if ability is None:
            return Outcome(NOT_SUPPORTED, ability_id=command.ability_id)
        target, result, point = command.WhichOneof("target"), ERROR, None
        if target is None and not ability.requires_point:
            result = self._call(ability.functions[0], queued)
        elif target == "target_screen_coord" and ability.requires_point:
            at = command.target_screen_coord
            result, point = self._call(ability.functions[0], queued, at.x, at.y), self._under(at)
        elif target == "target_minimap_coord" and len(ability.functions) > 1:
            at = command.target_minimap_coord
            result = self._call(ability.functions[1], queued, at.x, at.y)
            point = self._geometry.from_minimap(at.x, at.y)
        return Outcome(result, RecordedCall(ability.name, point), command.ability_id)

    def _ui(self, action: Any) -> Outcome:
        kind = action.WhichOneof("action")
        part: Any = getattr(action, kind) if kind else None
        match kind:
            case "select_army":
                return Outcome(self._call(abilities.SELECT_ARMY, part.selection_add), RecordedCall(kind))
            case "select_idle_worker":
                return Outcome(self._call(abilities.SELECT_IDLE, part.type - 1), RecordedCall(kind))
            case "control_group" if part.control_group_index < queries.NUM_CONTROL_GROUPS:
                result = self._call(abilities.CONTROL_GROUP, part.action - 1, index=part.control_group_index)
                return Outcome(result, RecordedCall("select_control_group"))
            case "multi_panel":
                result = self._call(abilities.SELECT_UNIT, part.type - 1, index=part.unit_index)
                return Outcome(result, RecordedCall("select_unit"))
            case "production_panel":
                return Outcome(
                    self._call(abilities.BUILD_QUEUE, index=part.unit_index), RecordedCall("build_queue")
                )
            case "toggle_autocast" if abilities.ROW_BY_ID.get(part.ability_id) == abilities.DO_REPAIR:
                return Outcome(self._call(abilities.REPAIR_AUTOCAST), RecordedCall("Effect_Repair_autocast"))
        return Outcome(NOT_SUPPORTED)

    def _raw(self, action: Any) -> Outcome:
        match action.action_raw.WhichOneof("action"):
            case "unit_command":
                return self._raw_command(action)
            case "camera_move":
                point = self._geometry.from_raw(action.action_raw.camera_move.center_world_space)
                if math.isnan(sum(point)):
                    return Outcome(ERROR)
                self._games.move_camera(0, *point)
                if self._has_layers:
                    at = action.action_feature_layer.camera_move.center_minimap
                    at.x, at.y = self._geometry.to_minimap(point)
                return Outcome(SUCCESS, RecordedCall("move_camera", point))
            case "toggle_autocast":
                return self._raw_autocast(action)
        return Outcome(ERROR)

    def _raw_command(self, action: Any) -> Outcome:
        command, units = action.action_raw.unit_command, self._games.units[0]
        ability, slots = _ability(command.ability_id), self._own_slots(command.unit_tags)
        if ability is None or not slots:
            return Outcome(ERROR if ability else NOT_SUPPORTED, ability_id=command.ability_id)
        point = None
        if command.HasField("target_world_space_pos"):
            point = self._geometry.from_raw(command.target_world_space_pos)
        elif command.HasField("target_unit_tag"):
            target = self._slot(command.target_unit_tag)
            if target is None or not units["visible"][target]:
                return Outcome(ERROR, ability_id=command.ability_id)
            point = float(units["x"][target]), float(units["y"][target])
        result = self._games.command(
            0, command.ability_id, units["tag"][slots], point, command.target_unit_tag, command.queue_command
        )
        if result == SUCCESS and self._raw_selects:
            units["selected"] = False
            units["selected"][slots] = True
        if result == SUCCESS and self._has_layers:
            spatial = action.action_feature_layer.unit_command
            spatial.ability_id, spatial.queue_command = command.ability_id, command.queue_command
            if point and ability.requires_point:
                at = spatial.target_screen_coord
                at.x, at.y = self._geometry.to_screen(self._camera(), point)
        return Outcome(result, RecordedCall(ability.name, point), command.ability_id)

    def _raw_autocast(self, action: Any) -> Outcome:
        toggle, units = action.action_raw.toggle_autocast, self._games.units[0]
        workers = [slot for slot in self._own_slots(toggle.unit_tags) if units["role"][slot] == rules.WORKER]
        if abilities.ROW_BY_ID.get(toggle.ability_id) != abilities.DO_REPAIR or not workers:
            return Outcome(NOT_SUPPORTED, ability_id=toggle.ability_id)
        # The engine toggles autocast only for the selection, so select the workers for this one call.
        selected = units["selected"].copy()
        units["selected"] = False
        units["selected"][workers] = True
        result = self._call(abilities.REPAIR_AUTOCAST)
        units["selected"] = selected
        action.action_ui.toggle_autocast.ability_id = toggle.ability_id
        return Outcome(result, RecordedCall("Effect_Repair_autocast"), toggle.ability_id)

    def _call(
        self, function: int, mode: int = 0, x: int = 0, y: int = 0, x2: int = 0, y2: int = 0, index: int = 0
    ) -> int:
        if not 0 <= index < 2**31:
            return ERROR
        return int(self._games.call(np.array([(function, mode, x, y, x2, y2, index)], CALL))[0])

    def _slot(self, tag: int) -> int | None:
        return self._games.slot(0, tag) if tag < 2**63 else None

    def _own_slots(self, tags: Any) -> list[int]:
        alliance = self._games.units["alliance"][0]
        slots = (self._slot(tag) for tag in dict.fromkeys(tags[: 2 * MAX_UNITS]))
        return [slot for slot in slots if slot is not None and alliance[slot] == OWN]

    def _camera(self) -> Point:
        return float(self._games.state["camera_x"][0]), float(self._games.state["camera_y"][0])

    def _under(self, pixel: Any) -> Point:
        return self._geometry.from_screen(self._camera(), pixel.x, pixel.y)


def _ability(ability_id: int) -> abilities.Ability | None:
    row = abilities.ROW_BY_ID.get(ability_id)
    return None if row is None else abilities.ABILITIES[row]
