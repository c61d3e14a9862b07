"""The protocol's message classes, importable on today's protobuf, and the way to refuse a request."""

from sc2bot.compat import enable_pysc2

enable_pysc2()

from pysc2.lib import units as known_units  # noqa: E402
from s2clientprotocol import common_pb2 as common  # noqa: E402
from s2clientprotocol import data_pb2 as data  # noqa: E402
from s2clientprotocol import raw_pb2 as raw  # noqa: E402
from s2clientprotocol import sc2api_pb2 as api  # noqa: E402

__all__ = ["AGENT_ID", "ENEMY_ID", "NEUTRAL_ID", "Refusal", "api", "common", "data", "known_units", "raw"]

AGENT_ID, ENEMY_ID, NEUTRAL_ID = 1, 2, 16


class Refusal(Exception):
    """A refused request, which changes nothing. `code` names a value of the response's Error enum."""

    def __init__(self, reason: str, code: str | None = None) -> None:
        super().__init__(reason)
        self.code = code
