"""Packs feature layers and world grids as the protocol's images, with the real game's bit depths."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from sc2bot.engine.games import BLANK_LAYERS, Games, layer_codes
from sc2bot.server.messages import api

_ONE_BIT = {
    "creep", "power", "selected", "hallucinations", "cloaked", "blip", "active", "pathable", "buildable",
    "placeholder", "camera", "alerts",
}  # fmt: skip
_32_BITS = {"unit_type", "unit_hit_points", "unit_energy", "unit_shields", "buffs"}


def image(pixels: np.ndarray, bits: int) -> dict[str, Any]:
    """The fields of an ImageData."""
    height, width = pixels.shape
    data = _pack(pixels[None], bits).tobytes()
    return {"bits_per_pixel": bits, "size": {"x": width, "y": height}, "data": data}


class FeatureLayers:
    """Draws every layer of the screen or the minimap, straight into the wire format.

    Concatenated protobuf messages parse as one merged message. So each layer is sent as its own Response:
    a header that is serialized once, then the pixels, which protobuf never has to copy.
    """

    def __init__(self, games: Games, names: Sequence[str], minimap: bool) -> None:
        self._games, self._minimap = games, minimap
        width, height = games.minimap_size if minimap else games.screen_size
        # Sorted by bit depth, so that each depth is packed in one call.
        drawn = sorted((name for name in names if name not in BLANK_LAYERS), key=_bits)
        depths = [_bits(name) for name in drawn]
        self._codes = layer_codes(drawn)
        self._pixels = np.zeros((1, len(drawn), height, width), np.int16)
        self._by_depth = {
            bits: self._pixels[0, depths.index(bits) :][: depths.count(bits)] for bits in sorted(set(depths))
        }

        def blank(name: str) -> tuple[bytes, bytes]:
            fields = image(self._pixels[0, 0], _bits(name))
            layers = {"minimap_renders" if minimap else "renders": {name: fields}}
            whole = api.Response(observation={"observation": {"feature_layer_data": layers}})
            return whole.SerializeToString().removesuffix(fields["data"]), fields["data"]

        self._headers = [blank(name)[0] for name in drawn]
        self._blanks = b"".join(part for name in names if name in BLANK_LAYERS for part in blank(name))

    def draw(self) -> list[Any]:
        """Buffers to join onto a serialized Response."""
        self._games.draw(self._pixels, self._codes, self._minimap)
        rows = (row for bits, pixels in self._by_depth.items() for row in _pack(pixels, bits))
        return [self._blanks, *itertools.chain.from_iterable(zip(self._headers, rows, strict=True))]


def _bits(layer: str) -> int:
    return 1 if layer in _ONE_BIT else 32 if layer in _32_BITS else 8


def _pack(layers: np.ndarray, bits: int) -> np.ndarray:
    rows = layers.reshape(len(layers), -1).astype("<i4" if bits == 32 else np.uint8)
    return np.packbits(rows, axis=1) if bits == 1 else rows
