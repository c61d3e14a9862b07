"""Packs feature layers and world grids as the protocol's images, with the real game's bit depths."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sc2bot.engine.games import BLANK_LAYERS, Games, layer_codes
from sc2bot.interface import MINIMAP_LAYERS, SCREEN_LAYERS
from sc2bot.server.messages import api

_ONE_BIT = {
    "creep", "power", "selected", "hallucinations", "cloaked", "blip", "active", "pathable", "buildable",
    "placeholder", "camera", "alerts",
}  # fmt: skip
_32_BITS = {"unit_type", "unit_hit_points", "unit_energy", "unit_shields", "buffs"}


def image(pixels: np.ndarray, bits: int) -> dict[str, Any]:
    """The fields of an ImageData."""
    height, width = pixels.shape
    return {"bits_per_pixel": bits, "size": {"x": width, "y": height}, "data": _pack(pixels[None], bits)[0]}


class FeatureLayers:
    """Draws every layer of the screen and the minimap."""

    def __init__(self, games: Games, cheating_layers: bool) -> None:
        minimap = [name for name in MINIMAP_LAYERS if cheating_layers or name != "unit_type"]
        self._blank = api.Observation().feature_layer_data
        self._screen = _Surface(games, self._blank.renders, SCREEN_LAYERS, minimap=False)
        self._minimap = _Surface(games, self._blank.minimap_renders, minimap, minimap=True)

    def fill(self, layers: Any) -> None:
        layers.CopyFrom(self._blank)
        self._screen.fill(layers.renders)
        self._minimap.fill(layers.minimap_renders)


class _Surface:
    def __init__(self, games: Games, blank: Any, names: Sequence[str], minimap: bool) -> None:
        self._games, self._minimap = games, minimap
        width, height = games.minimap_size if minimap else games.screen_size
        for name in names:
            empty = image(np.zeros((height, width), np.int16), _bits(name))
            getattr(blank, name).MergeFrom(type(blank.creep)(**empty))
            if name not in BLANK_LAYERS:
                getattr(blank, name).ClearField("data")
        # In order of depth, so that each depth is packed in one go.
        self._drawn = sorted((name for name in names if name not in BLANK_LAYERS), key=_bits)
        depths = [_bits(name) for name in self._drawn]
        self._codes = layer_codes(self._drawn)
        self._pixels = np.zeros((1, len(self._drawn), height, width), np.int16)
        self._by_depth = {
            bits: self._pixels[0, depths.index(bits) :][: depths.count(bits)] for bits in sorted(set(depths))
        }

    def fill(self, layers: Any) -> None:
        self._games.draw(self._pixels, self._codes, self._minimap)
        packed = [data for bits, pixels in self._by_depth.items() for data in _pack(pixels, bits)]
        for name, data in zip(self._drawn, packed, strict=True):
            getattr(layers, name).data = data


def _bits(layer: str) -> int:
    return 1 if layer in _ONE_BIT else 32 if layer in _32_BITS else 8


def _pack(layers: np.ndarray, bits: int) -> list[bytes]:
    rows = layers.reshape(len(layers), -1).astype("<i4" if bits == 32 else np.uint8)
    return [row.tobytes() for row in (np.packbits(rows, axis=1) if bits == 1 else rows)]
