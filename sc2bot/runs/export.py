"""Writes a policy as a TensorFlow SavedModel, which plays without sc2bot."""

import json
from pathlib import Path
from typing import Any

from sc2bot.envs.minigame.actions import GameCodec
from sc2bot.envs.task import TaskSpec
from sc2bot.errors import UserError, cannot
from sc2bot.runs.loading import StoredPolicy

DESCRIPTION = "description.json"


def export(source: StoredPolicy, folder: Path) -> None:
    with cannot(f"write to {folder}"):
        if folder.exists() and any(folder.iterdir()) and not (folder / DESCRIPTION).exists():
            raise UserError(
                f"{folder} holds other files and no exported policy. Choose a new or empty --out."
            )
    spec = source.task_spec()
    play = source.agent(spec).greedy_graph()
    import tensorflow as tf

    from sc2bot.networks.graphs import input_signature

    inputs = {
        name: tf.TensorSpec(each.shape, each.dtype, name) for name, each in input_signature(spec).items()
    }
    module = tf.Module()
    module.play = tf.function(lambda **observation: play(observation), autograph=False)
    signature = module.play.get_concrete_function(**inputs)
    module.captured = list(signature.variables)  # a SavedModel must own each variable that it reads
    with cannot(f"write to {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / DESCRIPTION).write_text(json.dumps(_description(source, spec), indent=1), "utf-8")
    tf.saved_model.save(module, str(folder), signatures=signature)


def _description(source: StoredPolicy, spec: TaskSpec) -> dict[str, Any]:
    inputs = {
        name: {"shape": shape, "dtype": dtype.name} for name, (shape, dtype) in spec.observations.items()
    }
    names = {"screen": spec.plane_names, "minimap": spec.minimap_plane_names, "vector": spec.vector_names}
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
