"""What the rows and columns of the default network's weights stand for, where that depends on the task.

With these labels a weight can move to the network of another map, which has other planes and functions.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sc2bot.envs.task import TaskSpec

if TYPE_CHECKING:
    from sc2bot.networks.two_head import TwoHeadNetwork

WeightLabels = dict[str, dict[int, list[str]]]  # weight name -> axis -> a label for each index


def weight_labels(network: "TwoHeadNetwork", spec: TaskSpec) -> WeightLabels:
    codec, features, width = network.codec, spec.feature_names, network.context_1.units // 2
    towers = [tower for tower in (network.screen, network.minimap) if tower]
    planes = {
        "screen": [f"{name}, {age} ago" for age in reversed(range(spec.frames)) for name in spec.plane_names],
        "minimap": list(spec.minimap_plane_names) or ["blank"],
    }
    if "vector" in spec.observations:
        (size,) = spec.observations["vector"].shape
        features = features | {"vector": spec.vector_names or tuple(_numbered("value", size))}
    inputs = [f"{key}: {name}" for key in ("vector", "history", "summary") for name in features.get(key, ())]
    pooled = [label for tower in towers for label in _numbered(tower.name, tower.pixels.filters)]
    labels: WeightLabels = {}
    if network.units:
        inputs += _numbered("sums", 3 * width)
        pooled += _numbered("units", width)
        labels["units_dense_1/kernel"] = {0: list(features["units"])}
    else:
        inputs += [f"{tower.name}: {name}" for tower in towers for name in planes[tower.name]]
    labels["context_1/kernel"] = {0: inputs}
    labels["context_2/kernel"] = {0: _numbered("context", 2 * width) + pooled}
    labels |= _outputs("other_head", codec.names)
    for tower in towers:
        functions = [codec.names[codec.other_size + at] for at in tower.functions]
        labels[f"{tower.name}_pixels/kernel"] = {2: planes[tower.name]}
        labels[f"{tower.name}_from_place/kernel"] = {0: _numbered("place", tower.from_place.kernel.shape[0])}
        if functions:
            cells = [label for name in functions for label in _numbered(name, tower.patch**2)]
            labels |= _outputs(f"{tower.name}_head_2", cells)
        if network.unit_head and tower is network.screen:
            labels |= _outputs("unit_head", functions)
    return labels


def _numbered(name: str, count: int) -> list[str]:
    return [f"{name} {index}" for index in range(count)]


def _outputs(layer: str, names: Sequence[str]) -> WeightLabels:
    return {f"{layer}/kernel": {1: list(names)}, f"{layer}/bias": {0: list(names)}}
