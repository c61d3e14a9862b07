"""What lay under a config file that names old layers or masks. Such a file rarely set every key."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sc2bot.datafiles import Document, read_yaml
from sc2bot.envs.catalog import EnvName
from sc2bot.legacy.upgrade import has_aims
from sc2bot.settings.network import LAYER_LISTS


def needs_old_layers(env: EnvName, agent: str, asked: Mapping[str, Any]) -> bool:
    """On a map, `lstm_units` alone used to bring layer lists. Today's default network has no LSTM."""
    has_network = any(map(asked.get, (*LAYER_LISTS, "network")))
    return agent == "ppo" and env.kind != "gymnasium" and bool(asked.get("lstm_units")) and not has_network


def old_defaults(env: EnvName, agent: str, config: Document) -> Document:
    """To lay over today's defaults."""
    data = {"grid_resolution": None, "click_masks": False, "history": False}
    asked = config.data
    on_planes = has_aims(asked) or any(key in asked for key in (*LAYER_LISTS, "fallback_functions"))
    on_planes |= needs_old_layers(env, agent, asked)
    if env.kind != "gymnasium" and not asked.get("unit_list", not on_planes):
        table = read_yaml(Path(__file__).with_name("defaults.yaml")).data
        for name in ("any", env.label if env.kind == "minigame" else "map_file", agent):
            data |= table.get(name, {})
    return Document("the defaults of an earlier release", data, {})
