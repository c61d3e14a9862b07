"""Writes a policy as a TensorFlow SavedModel, which plays without sc2bot."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from sc2bot.envs.gym.env import public_keys
from sc2bot.envs.minigame.actions import GameCodec
from sc2bot.envs.task import ArraySpec, TaskSpec
from sc2bot.errors import UserError, cannot
from sc2bot.runs.loading import StoredPolicy

DESCRIPTION = "description.json"


def export(source: StoredPolicy, folder: Path) -> None:
    with cannot(f"write to {folder}"):
        is_our_export = all((folder / name).exists() for name in ("saved_model.pb", DESCRIPTION))
        if folder.exists() and any(folder.iterdir()) and not is_our_export:
            raise UserError(
                f"{folder} holds other files and no exported policy. Choose a new or empty --out."
            )
    spec = source.task_spec()
    play = source.agent(spec).greedy_graph()
    import tensorflow as tf

    codec, inputs = spec.codec, _inputs(source, spec)

    def play_on_a_map(given: dict[str, Any]) -> dict[str, Any]:
        """Play from a Gymnasium observation and its action mask."""
        assert codec is not None
        mask = given["action_mask"] > 0
        clicks = tf.reshape(mask[:, codec.other_size :], [-1, codec.spatial_size, codec.height, codec.width])
        arrays = given | {
            "vector": given.get("counters"),
            "available": tf.concat([mask[:, : codec.other_size], tf.reduce_any(clicks, [2, 3])], 1),
            "click_masks": tf.cast(clicks, tf.uint8) * given.get("click_masks", 1),
        }
        return play({name: arrays[name] for name in spec.observations})

    module = tf.Module()
    function = play_on_a_map if "action_mask" in inputs else play
    module.play = tf.function(lambda **given: function(given), autograph=False)
    specs = {name: tf.TensorSpec([None, *shape], dtype, name) for name, (shape, dtype) in inputs.items()}
    signature = module.play.get_concrete_function(**specs)
    module.captured = list(signature.variables)  # a SavedModel must own each variable that it reads
    try:
        tf.saved_model.save(module, str(folder), signatures=signature)
    except tf.errors.OpError as error:
        raise UserError(f"Cannot write to {folder}: {error.message:.300}") from None
    with cannot(f"write to {folder}"):
        (folder / DESCRIPTION).write_text(json.dumps(_description(source, spec), indent=1), "utf-8")


def _inputs(source: StoredPolicy, spec: TaskSpec) -> dict[str, ArraySpec]:
    """Return the model's inputs: the Gymnasium environment's arrays on a map, and otherwise the agent's."""
    if source.config.env.kind == "gymnasium" or spec.codec is None:
        return spec.observations
    keys = public_keys(spec, source.config.env_settings)
    arrays = {public: spec.observations[key] for key, public in keys.items()}
    return arrays | {"action_mask": ArraySpec((spec.codec.size,), np.dtype(np.int8))}


def _description(source: StoredPolicy, spec: TaskSpec) -> dict[str, Any]:
    inputs = {
        name: {"shape": shape, "dtype": dtype.name} for name, (shape, dtype) in _inputs(source, spec).items()
    }
    names = {"screen": spec.plane_names, "minimap": spec.minimap_plane_names, "counters": spec.vector_names}
    names |= spec.feature_names
    for name in inputs.keys() & names.keys():
        inputs[name]["last_axis"] = names[name]
    settings = source.config.env_settings.model_dump(mode="json")
    return {
        "task": source.config.env.label,
        "inputs": inputs,
        "actions": _actions(spec),
        "settings": settings,
    }


def _actions(spec: TaskSpec) -> dict[str, Any]:
    if (codec := spec.codec) is None:
        assert spec.action_bounds is not None
        return {"low": spec.action_bounds[0].tolist(), "high": spec.action_bounds[1].tolist()}
    actions: dict[str, Any] = {"count": codec.size, "non_spatial": codec.names[: codec.other_size]}
    if isinstance(codec, GameCodec):
        actions |= {
            "spatial": codec.names[codec.other_size :],
            "index": "len(non_spatial) + (function * height + y) * width + x",
            "height": codec.height,
            "width": codec.width,
            "pysc2_ids": {name: each.id for name, each in zip(codec.names, codec.functions, strict=True)},
            "screen_window": codec.window,
            "minimap_window": codec.minimap_window,
        }
    return actions
