"""The real game gives mineral fields and geysers another type id for each look and size."""

from sc2bot.compat import enable_pysc2


def ids_of_the_kind(type_id: int) -> tuple[int, ...]:
    """Return the ids of all mineral fields or all geysers. For any other type, return only its own id."""
    enable_pysc2()
    from pysc2.lib.units import Neutral

    word = {Neutral.MineralField: "MineralField", Neutral.VespeneGeyser: "Geyser"}.get(type_id)
    return tuple(unit.value for unit in Neutral if word in unit.name) if word else (type_id,)
