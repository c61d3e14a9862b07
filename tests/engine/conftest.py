import numpy as np
import pytest

from sc2bot.engine import abilities, queries, state
from sc2bot.engine.games import Games
from sc2bot.interface import CALL, OWN


class Arena:
    """One game, with short ways to set a scene and look at it."""

    def __init__(self, name, seed=0, empty=False, **options):
        self.games = Games(str(name), **options)
        self.games.reset([0], [seed])
        self.now = self.games.state[0]
        if empty:
            self.games.clear(0)
            self.now["refills"] = False

    def add(self, name, x, y, alliance=OWN):
        return self.games.units[0, self.games.slot(0, self.games.spawn(0, name, alliance, x, y))]

    def all(self, name):
        units = self.games.units[0, : self.now["top"]]
        return [
            each for each in units if each["alive"] and each["unit_type"] == self.games.map.units[name].id
        ]

    def one(self, name):
        (unit,) = self.all(name)
        return unit

    def order(self, ability, units, at=None, queued=False):
        ability_id = abilities.ABILITIES[abilities.ROW_BY_NAME[ability]].general_id
        tags = [unit["tag"] for unit in (units if isinstance(units, list) else [units])]
        point, target = (None, int(at["tag"])) if isinstance(at, np.void) else (at, 0)
        return self.games.command(0, ability_id, tags, point, target, queued)

    def call(self, function, mode=0, at=(0, 0), to=(0, 0), index=0):
        return self.games.call(np.array([(function, mode, *at, *to, index)], CALL))[0]

    def run(self, loops):
        self.games.advance(loops)

    def until(self, condition, limit=2000):
        """The number of loops that it took."""
        for loops in range(limit):
            if condition():
                return loops
            self.run(1)
        raise AssertionError(f"It did not happen within {limit} loops.")

    def kill(self, *units):
        for unit in units:
            unit["life"] = 0
        self.now["has_deaths"] = True
        self.run(1)

    def births(self, name):
        events = self.games.take_events(0)
        return events[
            (events["event"] == state.BORN) & (events["unit_type"] == self.games.map.units[name].id)
        ]

    def pixel(self, unit):
        width, height = self.games.screen_size
        x, y = unit["x"] - self.now["camera_x"], self.now["camera_y"] - unit["y"]
        return int(x * width / 24 + width / 2), int(y * width / 24 + height / 2)

    def place(self, unit):
        return float(unit["x"]), float(unit["y"])

    def distance(self, one, other):
        return float(np.hypot(one["x"] - other["x"], one["y"] - other["y"]))

    @property
    def available(self):
        return set(np.flatnonzero(self.games.status(0)[0]).tolist())

    @property
    def selected(self):
        return queries.selection(self.games, 0).tolist()


@pytest.fixture
def arena():
    return Arena


@pytest.fixture
def field():
    """Open ground with nothing on it."""
    return Arena("DefeatRoaches", empty=True)


@pytest.fixture
def map_file(tmp_path):
    def write(text):
        path = tmp_path / "my map.yaml"
        path.write_text(text, encoding="utf-8")
        return str(path)

    return write
