"""Scripts for the three maps with enemies."""

import numpy as np

from sc2bot.agents.scripted.sight import MAP_WIDTH, WAIT, Moves, Script, Sight, distances, nearest

_HUNTING_GROUND = (11, 21), (53, 51)  # corners on the minimap


def _find_and_defeat_zerglings(sight: Sight) -> Moves:
    """Attacks the nearest enemy on the minimap, or else walks to the nearest ground not yet searched."""
    height, width = sight.minimap("own").shape
    rows, columns = np.indices((height, width))
    cells = np.stack([(columns + 0.5) / width, (rows + 0.5) / height], axis=-1) * MAP_WIDTH
    ground = ((cells > _HUNTING_GROUND[0]) & (cells < _HUNTING_GROUND[1])).all(axis=-1)
    unsearched = ground.copy()
    while True:
        visible = sight.minimap("visibility") == 255
        unsearched &= ~visible
        if not unsearched.any():
            unsearched = ground & ~visible
        enemies, marines = sight.minimap("enemy") > 0, sight.minimap("own") > 0
        goals = cells[enemies if enemies.any() else unsearched]
        if marines.any() and len(goals):
            yield sight.call("Attack_minimap", nearest(goals, cells[marines].mean(axis=0)))
        else:
            yield WAIT


def _defeat_roaches(sight: Sight) -> Moves:
    """Every Marine fires at the weakest Roach, starting from the end of their line."""
    while True:
        roaches = sight.plane("enemy") > 0
        if roaches.any():
            health = sight.plane("health")
            yield sight.call("Attack_screen", sight.points(roaches & (health == health[roaches].min()))[0])
        else:
            yield WAIT


def _defeat_zerglings_and_banelings(sight: Sight) -> Moves:
    """Sends the Marine at the end of the line ahead to draw the Banelings, then attacks with the rest."""
    while True:
        marines, banelings, enemies = sight.points("own"), sight.points("Baneling"), sight.points("enemy")
        if not (len(marines) and len(enemies)):
            yield WAIT
        elif len(banelings):
            yield sight.call("select_point", nearest(marines, banelings.mean(axis=0)))
            for _ in range(4):
                banelings = sight.points("Baneling")
                yield sight.call("Move_screen", banelings.mean(axis=0)) if len(banelings) else WAIT
        else:
            yield sight.call("select_army")
            enemies = sight.points("enemy")
            if len(enemies):
                yield sight.call("Attack_screen", enemies[distances(enemies, marines.mean(axis=0)).argmin()])


FIND_AND_DEFEAT_ZERGLINGS = Script(
    _find_and_defeat_zerglings,
    {
        "minimap_resolution": 32,
        "minimap_layers": ("own", "enemy", "visibility"),
        "functions": ("no_op", "Attack_minimap"),
    },
)
DEFEAT_ROACHES = Script(
    _defeat_roaches,
    {
        "screen_resolution": 24,
        "screen_window": None,
        "screen_layers": ("enemy", "health"),
        "functions": ("no_op", "Attack_screen"),
    },
)
DEFEAT_ZERGLINGS_AND_BANELINGS = Script(
    _defeat_zerglings_and_banelings,
    {
        "screen_resolution": 24,
        "screen_window": None,
        "screen_layers": ("own", "enemy", "Baneling"),
        "functions": ("no_op", "select_army", "select_point", "Attack_screen", "Move_screen"),
    },
)
