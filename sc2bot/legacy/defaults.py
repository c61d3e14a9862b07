"""What lay under a config file that names old layers or masks. Such a file rarely set every key."""

from pathlib import Path

from sc2bot.datafiles import Document, read_yaml
from sc2bot.envs.catalog import EnvName
from sc2bot.legacy.upgrade import has_aims
from sc2bot.settings.network import LAYER_LISTS


def old_defaults(env: EnvName, agent: str, config: Document) -> Document:
    """To lay over today's defaults."""
    data = {"grid_resolution": None, "click_masks": False, "history": False}
    asked = config.data
    on_planes = has_aims(asked) or any(key in asked for key in (*LAYER_LISTS, "fallback_functions"))
    if env.kind != "gymnasium" and not asked.get("unit_list", not on_planes):
        table = read_yaml(Path(__file__).with_name("defaults.yaml")).data
        for name in ("any", env.label if env.kind == "minigame" else "map_file", agent):
            data |= table.get(name, {})
    return Document("the defaults of an earlier release", data, {})
