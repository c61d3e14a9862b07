"""The walking distance between two points, on the engine's grid for paths."""

import heapq
import itertools
import math

import numpy as np

from sc2bot.engine.games import Games
from sc2bot.engine.rules import BLOCKED
from sc2bot.engine.state import NODES, WORLD
from sc2bot.server.geometry import Point

Node = tuple[int, int]  # column, row

_PER_CELL = (NODES - 1) / WORLD
_STEPS = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]


class PathFinder:
    def __init__(self, games: Games) -> None:
        self._bounds = x0, y0, x1, y1 = games.map.bounds
        rows, columns = np.nonzero(games.state["clearance"][0] != BLOCKED)
        x, y = columns / _PER_CELL, rows / _PER_CELL
        inside = (x0 <= x) & (x <= x1) & (y0 <= y) & (y <= y1)
        self._open = set(zip(columns[inside].tolist(), rows[inside].tolist(), strict=True))

    def distance(self, start: Point, end: Point) -> float:
        """Return the distance, or 0 if there is no path. A start inside an obstacle first steps out of it."""
        if not (self._is_inside(start) and self._is_inside(end) and _node(end) in self._open):
            return 0.0
        first = _node(start)
        if first not in self._open:
            # Leave the obstacle at a nearby node on the side of the goal.
            first = min(
                self._open, key=lambda at: 2 * math.dist(_point(at), start) + math.dist(_point(at), end)
            )
        path = self._search(first, _node(end))
        if not path:
            return 0.0
        corners = [start, *map(_point, self._corners(path, keep_first=first != _node(start))), end]
        return sum(map(math.dist, corners, corners[1:]))

    def _is_inside(self, point: Point) -> bool:
        x0, y0, x1, y1 = self._bounds
        return x0 <= point[0] <= x1 and y0 <= point[1] <= y1

    def _search(self, first: Node, last: Node) -> list[Node]:
        """Search with A*. Like the engine's units, a diagonal step may not cut a corner."""
        if self._is_clear(first, last):
            return [first, last]
        frontier, came_from = [(0.0, 0.0, first, first)], {}
        while frontier and last not in came_from:
            _, walked, node, previous = heapq.heappop(frontier)
            if node in came_from:
                continue
            came_from[node] = previous
            x, y = node
            for dx, dy in _STEPS:
                step, cost = (x + dx, y + dy), walked + math.hypot(dx, dy)
                if step not in came_from and self._open.issuperset((step, (x + dx, y), (x, y + dy))):
                    heapq.heappush(frontier, (cost + math.dist(step, last), cost, step, node))
        path = [last] if last in came_from else []
        while path and path[-1] != first:
            path.append(came_from[path[-1]])
        return path[::-1]

    def _corners(self, path: list[Node], keep_first: bool) -> list[Node]:
        """Smooth the path: keep only the nodes at which a unit that walks straight lines must turn."""
        corners = path[:1]
        for node, following in itertools.pairwise(path[1:]):
            if not self._is_clear(corners[-1], following):
                corners.append(node)
        return corners if keep_first else corners[1:]

    def _is_clear(self, one: Node, other: Node) -> bool:
        dx, dy = other[0] - one[0], other[1] - one[1]
        samples = 2 * max(abs(dx), abs(dy))
        return all(
            (round(one[0] + dx * at / samples), round(one[1] + dy * at / samples)) in self._open
            for at in range(1, samples)
        )


def _node(point: Point) -> Node:
    return round(point[0] * _PER_CELL), round(point[1] * _PER_CELL)


def _point(node: Node) -> Point:
    return node[0] / _PER_CELL, node[1] / _PER_CELL
