"""Checks what create_game and join_game ask for against what the engine can play."""

from pathlib import PureWindowsPath
from typing import Any

from sc2bot.engine.map_data import unpack_map
from sc2bot.engine.maps import GameMap, load_map
from sc2bot.interface import MAP_SUFFIXES, MINIGAMES
from sc2bot.server.messages import Refusal, api

MAX_RESOLUTION = 1024
MAX_CAMERA_WIDTH = 256
ONE_PLAYER_ONLY = "sc2bot's engine does not support two-player games or observers."


def check_create(request: Any) -> GameMap:
    """The map that the request names."""
    kinds = [player.type for player in request.player_setup]
    if api.Participant not in kinds:
        raise Refusal("player_setup has no Participant.", "MissingPlayerSetup")
    if len(kinds) - kinds.count(api.Computer) > 1:
        raise Refusal(ONE_PLAYER_ONLY, "MultiplayerUnsupported")
    name = request.battlenet_map_name or request.local_map.map_path
    if not name or not isinstance(name, str):
        raise Refusal("The request names no map: sc2bot's engine needs local_map.map_path.", "MissingMap")

    path = PureWindowsPath(name)  # which takes either kind of slash
    if path.suffix.lower() in MAP_SUFFIXES:
        return _load_sent_map(path, request.local_map.map_data)
    minigame = path.stem.removeprefix("(1)")
    if minigame not in MINIGAMES:
        raise Refusal(
            f"sc2bot's engine does not support the map {name[:200]}. It plays no ladder, melee or custom "
            f".SC2Map maps, only {', '.join(MINIGAMES)} and its own .yaml map files. "
            "Use the real game for others.",
            "InvalidMapPath",
        )
    return load_map(minigame)


def check_join(request: Any) -> None:
    if request.HasField("observed_player_id") or request.HasField("server_ports") or request.client_ports:
        raise Refusal(ONE_PLAYER_ONLY, "FeatureUnsupported")
    if not request.HasField("race"):
        raise Refusal("The request names no race.", "MissingParticipation")
    if not request.HasField("options"):
        raise Refusal("The request has no interface options.", "MissingOptions")
    if request.options.HasField("render"):
        raise Refusal(
            "sc2bot's engine does not support RGB rendering. Ask for feature layers or raw units only "
            "(for pysc2.bin.play: --rgb_screen_size=0).",
            "FeatureUnsupported",
        )
    if request.options.HasField("feature_layer"):
        layers = request.options.feature_layer
        sides = [side for size in (layers.resolution, layers.minimap_resolution) for side in (size.x, size.y)]
        if not all(1 <= side <= MAX_RESOLUTION for side in sides):
            raise Refusal(
                f"Resolutions must be from 1 to {MAX_RESOLUTION}; got {sides}.", "FeatureUnsupported"
            )
        if not 1 <= layers.width <= MAX_CAMERA_WIDTH:
            raise Refusal(
                f"The camera's width must be from 1 to {MAX_CAMERA_WIDTH}; got {layers.width:g}.",
                "FeatureUnsupported",
            )


def _load_sent_map(path: PureWindowsPath, content: bytes) -> GameMap:
    """Loads the bytes in the request, so that a client cannot make the server read a file."""
    if not content:
        raise Refusal(
            f"{path.as_posix()[:200]} is empty, or its bytes were not sent in local_map.map_data.",
            "InvalidMapData",
        )
    try:
        return unpack_map(path.name, content)
    except (OSError, ValueError) as error:
        raise Refusal(str(error), "InvalidMapData") from None
