"""Turns the settings that releases 0.1 and 0.2 stored into today's. The functions are pure."""

from collections.abc import Mapping
from typing import Any

import pydantic

from sc2bot.legacy.settings import OLD_KINDS, LegacyBlock, split_aims
from sc2bot.settings.dqn import OF_THE_MAX_RULE, OF_THE_SOFT_RULE
from sc2bot.settings.network import LAYER_LISTS

RETIRED = ("demonstration_steps", "imitation_temperature", "mirror", "max_change")
_ONLY_THE_MAX_RULE_HAD = (*OF_THE_MAX_RULE, "demonstration_steps", "imitation_temperature", "mirror")
_USUAL_TD_STD = 0.25
OLD_MASKS = ("fallback_functions", "take_turns")
# The soft rule had no target network and none of these switches. This is the nearest that today's has.
_OF_A_SOFT_RUN = {
    "target_update": 16,
    "double_q": False,
    "dueling": True,
    "prioritized": False,
    "loss": "squared",
    "gap_weight": 0.0,
    "normalize_returns": True,
    "final_sharpness": 1.0,  # the sharpness reached is now a part of the stored network
}


def upgrade(settings: Mapping[str, Any]) -> dict[str, Any]:
    """For all the settings of a run or a checkpoint. Today's come back unchanged."""
    if "click_masks" in settings:
        return dict(settings)
    new = {key: value for key, value in settings.items() if key not in RETIRED}
    new |= {"legacy": True, "grid_resolution": None, "click_masks": False, "history": False}
    new.setdefault("unit_list", 0)
    new |= {key: _with_later_keys(new[key]) for key in LAYER_LISTS if key in new}
    if new.get("agent") != "dqn":
        return new
    new["fresh_share"] = 0.0
    if new.setdefault("learning_rule", "max") == "soft":
        new |= _OF_A_SOFT_RUN
        if isinstance(new.get("temperature"), float):  # it was a share of the TD errors' deviation
            new["temperature"] = round(new["temperature"] * _USUAL_TD_STD, 6)
        sizes = [new.get(key) for key in ("mem_size", "batch_size", "num_envs", "frames")]
        if all(isinstance(each, int) for each in sizes):
            memory, batch, games, frames = sizes
            new["mem_size"] = max(memory, batch, 2 * games * (frames + 1))  # type: ignore[operator,type-var]
        return new
    new |= {"td_lambda": 1.0, "normalize_returns": False}
    new["double_q"] = new.get("target_update") not in (None, 0, 1) and new.get("double_q", True)
    if "network" in new or (new["unit_list"] and not any(map(new.get, LAYER_LISTS))):
        new["dueling"] = True  # whatever the setting said, a model's value head was used
    return new


def upgrade_config(config: Mapping[str, Any]) -> dict[str, Any]:
    """For a user's config file, which names no release. One that today's settings can hold is unchanged."""
    if "take_turns" in config and "game_timeout" in config and "seed" in config:  # a run's own config.yaml
        return upgrade(config)
    new = {key: value for key, value in config.items() if key not in RETIRED}
    if _needs_old_parts(config):
        new["legacy"] = True
    elif "legacy" not in new:
        new = {key: value for key, value in new.items() if key not in OLD_MASKS}
    if "learning_rule" not in new and any(key in config for key in _ONLY_THE_MAX_RULE_HAD):
        new["learning_rule"] = "max"  # such a key used to choose the rule
    elif "learning_rule" in new and "click_masks" not in new and new != config:
        unused = OF_THE_MAX_RULE if new["learning_rule"] == "soft" else OF_THE_SOFT_RULE
        new = {key: value for key, value in new.items() if key not in unused}
    return new


def has_aims(config: Mapping[str, Any]) -> bool:
    functions = config.get("functions")
    names = functions if isinstance(functions, list) else str(functions).split(",")
    return any(split_aims(str(name))[1] for name in names)


def _needs_old_parts(config: Mapping[str, Any]) -> bool:
    lists = [config[key] for key in LAYER_LISTS if isinstance(config.get(key), list)]
    layers = [layer for each in lists for layer in each if isinstance(layer, dict)]
    has_old_layers = any(
        each.get("kind") in OLD_KINDS or each.get("padding") == "circular" for each in layers
    )
    return has_old_layers or has_aims(config) or any(map(config.get, OLD_MASKS))


def _with_later_keys(layers: Any) -> Any:
    """A stored list of layers, with the keys that their kinds gained later. Anything else as it is."""
    try:
        return [layer.as_written() for layer in pydantic.TypeAdapter(LegacyBlock).validate_python(layers)]
    except pydantic.ValidationError:
        return layers
