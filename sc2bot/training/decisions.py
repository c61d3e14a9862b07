"""Describes an agent's decision for a recording: the command, its place in the world, and the values."""

from typing import Literal

import numpy as np

from sc2bot.agents.policy import Decision
from sc2bot.envs.minigame.actions import GameCodec
from sc2bot.envs.minigame.wrapper import MinigameTask
from sc2bot.envs.task import Observation, Task, TaskSpec
from sc2bot.interface import Snapshot
from sc2bot.recording.description import MAX_NAMES, AgentInfo, Area
from sc2bot.recording.format import RecordedCall
from sc2bot.recording.recorder import Choice, Frame, minimap_area, pixel_centre, screen_area

_SELECT_RECT = 3
_MAX_VECTOR = 64


class DecisionDescriber:
    def __init__(self, spec: TaskSpec, value_kind: Literal["q", "policy"] | None) -> None:
        self._spec, self._codec, self.value_kind = spec, spec.codec, value_kind
        # A Gymnasium task may have too many actions to list. Then only the action taken is recorded.
        self._listed = spec.codec if spec.codec and spec.codec.num_slots <= MAX_NAMES else None
        self.areas: tuple[Area, ...] = ()
        if isinstance(codec := spec.codec, GameCodec):
            screen = screen_area(codec.screen_size, codec.window)
            minimap = minimap_area(codec.minimap_size, codec.minimap_window)
            self.areas = tuple(minimap if each else screen for each in codec.on_minimap)
        self._grid = (spec.codec.height, spec.codec.width) if spec.codec and self.areas else (1, 1)
        vector = spec.observations.get("vector")
        self._vector_size = min(len(spec.vector_names) or vector.shape[0], _MAX_VECTOR) if vector else 0

    def agent(self, has_values: bool) -> AgentInfo:
        codec = self._listed
        return AgentInfo(
            value_kind=self.value_kind if has_values and codec else None,
            slots=tuple(codec.names) if codec else (),
            areas=self.areas,
            grid=self._grid,
            planes=self._spec.plane_names,
            minimap_planes=self._spec.minimap_plane_names,
            vector=self._spec.vector_names[:_MAX_VECTOR] or tuple(map(str, range(self._vector_size))),
        )

    def command(self, task: Task, decision: Decision, env: int, frame: Frame) -> RecordedCall:
        """Call this after `task.step`. `frame` is the one on which the decision was made."""
        if (codec := self._codec) is None:
            return RecordedCall("control")
        action = decision.actions[env : env + 1]
        slot = int(codec.split(action)[0][0])
        name = codec.names[slot]
        if not (isinstance(frame, Snapshot) and isinstance(codec, GameCodec)):
            return RecordedCall(name)
        call, spatial = codec.calls(action)[0], slot - codec.other_size
        # The task may have moved the click from the middle of its cell to a unit or a building site.
        if isinstance(task, MinigameTask) and task.calls[env]["function"] == call["function"]:
            call = task.calls[env]
        if spatial >= 0 and codec.on_minimap[spatial]:
            area, size = minimap_area(), codec.minimap_size
        else:
            area, size = screen_area(codec.screen_size), codec.screen_size
        point = pixel_centre(area, size, frame.camera, int(call["x"]), int(call["y"]))
        if call["function"] == _SELECT_RECT:
            return RecordedCall(
                name, point, pixel_centre(area, size, frame.camera, int(call["x2"]), int(call["y2"]))
            )
        return RecordedCall(name, point if spatial >= 0 else None)

    def choice(self, observation: Observation, decision: Decision, env: int) -> Choice | None:
        if (codec := self._listed) is None:
            return None
        slot, row, column = (int(part[0]) for part in codec.split(decision.actions[env : env + 1]))
        cell = (row, column) if slot >= codec.other_size else (0, 0)
        explored = decision.explored is not None and bool(decision.explored[env])
        choice = Choice(slot, cell, observation["available"][env], explored)
        if decision.values is None or not self.value_kind:
            return choice
        other_values, map_values = np.split(np.asarray(decision.values[env]), [codec.other_size])
        mask = codec.allowed({name: rows[env] for name, rows in observation.items()})
        shape = (len(self.areas), *self._grid)
        allowed = mask[codec.other_size :].reshape(shape)
        return choice._replace(
            other_values=other_values, map_values=map_values.reshape(shape), allowed=allowed
        )

    def inputs(self, observation: Observation, decision: Decision, env: int) -> dict[str, np.ndarray]:
        """The step's other arrays. Of stacked frames, only the newest is kept."""
        inputs = {}
        for name, key, planes in (
            ("planes", "screen", self._spec.plane_names),
            ("minimap_planes", "minimap", self._spec.minimap_plane_names),
        ):
            if planes:
                inputs[name] = observation[key][env, :, :, -len(planes) :].transpose(2, 0, 1)
        if self._vector_size:
            inputs["vector"] = observation["vector"][env, : self._vector_size]
        if self._codec is None:
            inputs["control"] = decision.actions[env, :_MAX_VECTOR]
        return inputs
