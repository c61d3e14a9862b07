"""The game's state machine: turns each request into its response."""

import traceback
from collections.abc import Callable
from typing import Any

from google.protobuf.message import DecodeError

from sc2bot.engine import BUILD
from sc2bot.engine.maps import GameMap
from sc2bot.interface import MINIGAMES
from sc2bot.server import admission, static_data
from sc2bot.server.match import MAX_ACTIONS, Match
from sc2bot.server.messages import AGENT_ID, Refusal, api
from sc2bot.server.query import answer_query

# The version whose rules the engine follows. Clients tell us from the real game by data_version.
_GAME_VERSION, _BASE_BUILD = "4.10.0.75689", 75689

_NO_REPLAYS = "sc2bot's engine does not support playing replays through the API. Use `sc2bot watch FILE`."
_UNSUPPORTED = {
    "start_replay": _NO_REPLAYS,
    "replay_info": _NO_REPLAYS,
    "save_map": admission.ONE_PLAYER_ONLY,
}


class Session:
    def __init__(self) -> None:
        self.has_quit = False
        self._created: tuple[GameMap, Any] | None = None
        self._match: Match | None = None
        self._last_request: str | None = None
        self._observes_each_step = False
        self._handlers: dict[str, Callable[[Any, Any], None]] = {
            "ping": self._ping,
            "available_maps": self._available_maps,
            "create_game": self._create_game,
            "join_game": self._join_game,
            "restart_game": self._restart_game,
            "leave_game": self._leave_game,
            "game_info": self._game_info,
            "data": self._data,
            "observation": self._observation,
            "action": self._action,
            "query": self._query,
            "debug": self._debug,
            "step": self._step,
            "save_replay": self._save_replay,
            "quit": self._quit,
        }

    def answer(self, message: bytes) -> bytes:
        response = api.Response()
        try:
            self._dispatch(api.Request.FromString(message), response)
        except DecodeError:
            response.error.append("The message is not a Request of the StarCraft II API.")
        except Exception as error:  # the client must get an answer, even from a bug
            traceback.print_exc()
            response = api.Response(id=response.id, error=[f"sc2bot's server failed: {error!r}"])
        response.status = self._status()
        view = self._joined().view() if response.HasField("observation") else []
        return b"".join([response.SerializeToString(), *view])

    def work_ahead(self) -> None:
        """Works while the client reads a response, so that it waits less for the next."""
        if self._match and self._last_request == "observation":
            self._match.record()
        elif self._match and self._last_request == "step" and self._observes_each_step:
            self._match.view()

    def _dispatch(self, request: Any, response: Any) -> None:
        response.id = request.id
        kind = request.WhichOneof("request")
        if self._last_request == "step":
            self._observes_each_step = kind == "observation"
        self._last_request = kind
        if kind is None:
            response.error.append("The request is empty, or of a kind that sc2bot's engine does not know.")
            return
        body = getattr(response, kind)
        body.SetInParent()
        try:
            if kind not in self._handlers:
                raise Refusal(_UNSUPPORTED.get(kind, f"sc2bot's engine does not support {kind} requests."))
            self._handlers[kind](getattr(request, kind), body)
        except Refusal as refusal:
            if refusal.code:
                body.error, body.error_details = refusal.code, str(refusal)
            else:
                response.ClearField(kind)
                response.error.append(str(refusal))

    def _status(self) -> int:
        if self.has_quit:
            return api.quit
        if self._match:
            return api.ended if self._match.has_ended else api.in_game
        return api.init_game if self._created else api.launched

    def _joined(self) -> Match:
        if self._match is None:
            raise Refusal("A game has not been started yet: send create_game, then join_game.")
        return self._match

    def _playing(self) -> Match:
        match = self._joined()
        if match.create.realtime:
            match.follow_clock()
        if match.has_ended:
            raise Refusal("Game has already ended")  # pysc2 matches this exact text
        return match

    def _ping(self, request: Any, response: Any) -> None:
        response.game_version, response.data_version = _GAME_VERSION, BUILD
        response.base_build = response.data_build = _BASE_BUILD

    def _available_maps(self, request: Any, response: Any) -> None:
        response.local_map_paths.extend(f"mini_games/{name}.SC2Map" for name in MINIGAMES)

    def _create_game(self, request: Any, response: Any) -> None:
        self._created, self._match = (admission.check_create(request), request), None

    def _join_game(self, request: Any, response: Any) -> None:
        if self._match:
            raise Refusal("The game has been joined already: send create_game or restart_game.")
        if self._created is None:
            raise Refusal("There is no game to join: send create_game first.")
        admission.check_join(request)
        self._match = Match(*self._created, request)
        response.player_id = AGENT_ID

    def _restart_game(self, request: Any, response: Any) -> None:
        self._joined().restart()

    def _leave_game(self, request: Any, response: Any) -> None:
        self._joined()
        self._created = self._match = None

    def _game_info(self, request: Any, response: Any) -> None:
        response.MergeFrom(static_data.game_info(self._joined()))

    def _data(self, request: Any, response: Any) -> None:
        response.MergeFrom(static_data.catalog(self._joined().games, request))

    def _observation(self, request: Any, response: Any) -> None:
        match = self._joined()
        if request.disable_fog and match.games.rules["fog"][0]:
            raise Refusal("sc2bot's engine does not support disable_fog here: set it in create_game.")
        if match.create.realtime:
            match.follow_clock(request.game_loop)
        match.view()  # `answer` appends it, but a fault in it must surface here
        match.report(response)

    def _action(self, request: Any, response: Any) -> None:
        match = self._playing()
        if len(request.actions) > MAX_ACTIONS:
            raise Refusal(f"The request has {len(request.actions)} actions; the limit is {MAX_ACTIONS}.")
        response.result.extend([match.act(action) for action in request.actions])

    def _query(self, request: Any, response: Any) -> None:
        match = self._joined()
        answer_query(request, response, match.games, match.geometry)

    def _debug(self, request: Any, response: Any) -> None:
        """Accept and ignore drawing commands, which many bots send at every step. Refuse the rest."""
        self._joined()
        if others := {command.WhichOneof("command") for command in request.debug} - {"draw", None}:
            raise Refusal(f"sc2bot's engine does not support debug requests for {min(others)}.")

    def _step(self, request: Any, response: Any) -> None:
        match = self._playing()
        if match.create.realtime:
            raise Refusal("A game in real time steps by itself.")
        match.step(request.count or 1)
        response.simulation_loop = match.loop

    def _save_replay(self, request: Any, response: Any) -> None:
        response.data = self._joined().replay()

    def _quit(self, request: Any, response: Any) -> None:
        self.has_quit = True
