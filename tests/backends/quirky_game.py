"""Our server with the faults of an old Blizzard build: it loses mineral fields, lacks the `active` layer,
and fails if two games load a map at once."""

import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from sc2bot.engine import rules
from sc2bot.server import __main__ as server
from sc2bot.server import match as match_module
from sc2bot.server.match import Match
from sc2bot.server.messages import Refusal
from sc2bot.server.session import Session

restart, create_game = Match.restart, Session._create_game
shared_map_file = Path(sys.argv[sys.argv.index("-dataDir") + 1]) / "TempLaunchMap.SC2Map"


def restart_without_a_mined_out_field(match, seed=None):
    restart(match, seed)
    units = match.games.units[0]
    units["selected"] = units["alive"] & (units["role"] == rules.WORKER)
    if seed is None:
        match.games.remove(0, units["tag"][units["alive"] & (units["role"] == rules.MINERAL_FIELD)][0])
    match._snapshot = None


def ping_as_blizzard(session, request, response):
    response.game_version, response.data_version = "4.1.2.60321", "33D9FE28909573253B7FC352CE7AEA40"


def create_game_through_one_file(session, request, response):
    try:
        shared_map_file.touch(exist_ok=False)
    except FileExistsError:
        raise Refusal("Another game is using the temporary map.", "InvalidMapData") from None
    time.sleep(0.3)
    create_game(session, request, response)
    shared_map_file.unlink()


match_module.SCREEN_LAYERS = tuple(name for name in match_module.SCREEN_LAYERS if name != "active")
Session._create_game = create_game_through_one_file
Match.restart = restart_without_a_mined_out_field
Session._ping = ping_as_blizzard
server.main()
