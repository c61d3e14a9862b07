"""Our server, answering a ping as the real game does and losing mineral fields as its maps do."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from sc2bot.engine import rules
from sc2bot.server import __main__ as server
from sc2bot.server.match import Match
from sc2bot.server.session import Session

restart = Match.restart


def restart_without_a_mined_out_field(match, seed=None):
    restart(match, seed)
    units = match.games.units[0]
    units["selected"] = units["alive"] & (units["role"] == rules.WORKER)
    if seed is None:
        match.games.remove(0, units["tag"][units["alive"] & (units["role"] == rules.MINERAL_FIELD)][0])
    match._snapshot = None


def ping_as_blizzard(session, request, response):
    response.game_version, response.data_version = "4.1.2.60321", "33D9FE28909573253B7FC352CE7AEA40"


Match.restart = restart_without_a_mined_out_field
Session._ping = ping_as_blizzard
server.main()
