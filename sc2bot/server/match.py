"""A joined game, episode after episode: its actions, its observations and its recording."""

import secrets
import time
from collections import deque
from typing import Any

from sc2bot.engine import BUILD, abilities, queries, spectator, state
from sc2bot.engine.games import Games
from sc2bot.engine.maps import GameMap
from sc2bot.interface import MINIMAP_LAYERS, PLAYER_COUNTERS, SCREEN_LAYERS, Snapshot
from sc2bot.recording.description import Origin
from sc2bot.recording.format import RecordedCall
from sc2bot.recording.recorder import Recorder
from sc2bot.server.actions import ActionHandler
from sc2bot.server.geometry import Geometry
from sc2bot.server.images import FeatureLayers
from sc2bot.server.messages import AGENT_ID, ENEMY_ID, api
from sc2bot.server.panels import fill_panels
from sc2bot.server.raw_view import fill_raw
from sc2bot.server.scores import Details, score_details

MAX_ACTIONS = 1000  # in one request, and remembered from one observation to the next
_REALTIME_LOOPS_PER_SECOND = 22.4
_MAX_CHAT_LENGTH = 255
_RESULTS = {
    state.VICTORY: (api.Victory, api.Defeat),
    state.DEFEAT: (api.Defeat, api.Victory),
    state.TIE: (api.Tie, api.Tie),
}


class Match:
    def __init__(self, game_map: GameMap, create: Any, join: Any) -> None:
        self.create, self.join = create, join
        options = join.options
        self.geometry = Geometry(options, game_map.bounds)
        self.games = Games(
            game_map,
            screen_size=self.geometry.screen_size,
            minimap_size=self.geometry.minimap_size,
            camera_width=self.geometry.camera_width,
            crop_minimap=options.feature_layer.crop_to_playable_area,
            disable_fog=create.disable_fog,
        )
        # The raw placement grid shows the terrain alone, and python-sc2 finds its bases on it.
        self.games.reset([0], [0])
        self.games.clear(0)
        self.buildable_terrain = self.games.state["buildable"][0].copy()
        self._handler = ActionHandler(self.games, self.geometry, options)
        self._layers: list[FeatureLayers] = []
        if options.HasField("feature_layer"):
            cheating = options.feature_layer.allow_cheating_layers
            on_minimap = [name for name in MINIMAP_LAYERS if cheating or name != "unit_type"]
            self._layers.append(FeatureLayers(self.games, SCREEN_LAYERS, minimap=False))
            self._layers.append(FeatureLayers(self.games, on_minimap, minimap=True))
        self._recorder = Recorder(Origin(title=game_map.name, backend="sc2", game="engine", build=BUILD))
        self._succeeded: deque[Any] = deque(maxlen=MAX_ACTIONS)
        self._failed: deque[Any] = deque(maxlen=MAX_ACTIONS)
        self._chat: deque[str] = deque(maxlen=MAX_ACTIONS)
        self._commands: deque[RecordedCall] = deque(maxlen=MAX_ACTIONS)
        self._snapshot: Snapshot | None = None
        self._view: list[Any] | None = None
        self._step_unrecorded = False
        self._earlier_details: Details = {}
        self.restart(create.random_seed if create.HasField("random_seed") else secrets.randbits(32))

    @property
    def loop(self) -> int:
        return int(self.games.state["loop"][0])

    @property
    def has_ended(self) -> bool:
        return bool(self.games.state["outcome"][0] != state.PLAYING)

    def restart(self, seed: int | None = None) -> None:
        self._before_change()
        self._earlier_details = score_details(self.games, self._earlier_details) if seed is None else {}
        self.games.reset([0], None if seed is None else [seed])
        for pending in (self._succeeded, self._failed, self._chat, self._commands):
            pending.clear()
        self._recorder.begin(self._current_snapshot())
        self._started_at = time.monotonic()

    def act(self, action: Any) -> int:
        if action.HasField("action_chat"):
            message = action.action_chat.message  # bytes, if it is not UTF-8
            self._chat.append(message[:_MAX_CHAT_LENGTH] if isinstance(message, str) else "")
        self._before_change()
        outcome = self._handler.apply(action)
        if outcome.result != abilities.SUCCESS:
            ability_id = max(outcome.ability_id, 0)  # the field is signed in a request, unsigned here
            self._failed.append(api.ActionError(ability_id=ability_id, result=outcome.result))
        elif outcome.command:
            action.game_loop = self.loop
            # Stored as bytes, since a part of a message keeps the whole request in memory.
            self._succeeded.append(action.SerializeToString())
            self._commands.append(outcome.command)
        return outcome.result

    def step(self, loops: int) -> None:
        self._before_change()
        self.games.advance(loops)
        self._step_unrecorded = True

    def follow_clock(self, until_loop: int = 0) -> None:
        """In real time: catches up with the clock, after waiting for `until_loop`."""
        while not self.has_ended:
            due = int((time.monotonic() - self._started_at) * _REALTIME_LOOPS_PER_SECOND)
            if due > self.loop:
                self.step(due - self.loop)
            if self.loop >= until_loop:
                return
            time.sleep(0.25 / _REALTIME_LOOPS_PER_SECOND)

    def view(self) -> list[Any]:
        """The observation, as buffers to append to a serialized Response. Cached until the game changes."""
        if self._view is None:
            options = self.join.options
            counters = dict(zip(PLAYER_COUNTERS, self.games.status(0)[1].tolist(), strict=True))
            fields: dict[str, Any] = {"game_loop": self.loop, "player_common": counters}
            if options.score:
                score, details = (
                    int(self.games.state["score"][0]),
                    score_details(self.games, self._earlier_details),
                )
                fields["score"] = {"score_type": "Curriculum", "score": score, "score_details": details}
            response = api.Response(observation={"observation": fields})
            observation = response.observation.observation
            if options.raw:
                fill_raw(observation.raw_data, self.games, self.geometry, self._current_snapshot())
            if self._layers:
                fill_panels(observation.ui_data, self.games)
                for ability_id, requires_point in queries.listed_abilities(self.games, 0):
                    observation.abilities.add(ability_id=ability_id, requires_point=requires_point)
            self._view = [
                response.SerializeToString(),
                *(part for each in self._layers for part in each.draw()),
            ]
        return self._view

    def report(self, response: Any) -> None:
        """Add what has happened since the last observation to `response`."""
        if self.join.options.raw:
            events = self.games.take_events(0)
            dead = events["tag"][events["event"] == state.DIED]
            response.observation.raw_data.event.dead_units.extend(dead.tolist())
        while self._succeeded:
            response.actions.add().MergeFromString(self._succeeded.popleft())
        while self._failed:
            response.action_errors.append(self._failed.popleft())
        while self._chat:
            response.chat.add(player_id=AGENT_ID, message=self._chat.popleft())
        if self.has_ended:
            ours, theirs = _RESULTS[self.games.state["outcome"][0]]
            response.player_result.add(player_id=AGENT_ID, result=ours)
            if queries.has_enemy(self.games):
                response.player_result.add(player_id=ENEMY_ID, result=theirs)

    def record(self) -> None:
        """Adds the latest step to the recording."""
        if self._step_unrecorded:
            self._step_unrecorded = False
            self._recorder.step(self._current_snapshot(), list(self._commands))
            self._commands.clear()
            if self.has_ended:
                self._recorder.end()

    def replay(self) -> bytes:
        self.record()
        return self._recorder.recording().to_bytes()

    def _before_change(self) -> None:
        self.record()
        self._snapshot = self._view = None

    def _current_snapshot(self) -> Snapshot:
        if self._snapshot is None:
            self._snapshot = spectator.snapshot(self.games, 0)
        return self._snapshot
