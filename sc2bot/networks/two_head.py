"""The default network: convolutions over the screen, a map head for the x/y grid, and a head for the rest.

B is the batch, H x W the grid, h x w its patches of 3 x 3 world cells, U the listed units and F the spatial
functions. A patch has `filters` features, a unit has `width`, and the context has twice `width`.
"""

import math
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from sc2bot.envs.minigame.actions import GameCodec
from sc2bot.envs.task import TaskSpec
from sc2bot.interface import CAMERA_WIDTH
from sc2bot.networks.matmul_layers import Conv2D, Dense
from sc2bot.settings.features import HISTORY_FEATURES, PLACE_SCALE, UNIT_COLUMN

relu = tf.nn.relu
_PATCH = 3  # world cells a side
_HEAD_GAIN = 0.05  # of the heads' first weights, so that all actions start about equal
_REACH = 7 / PLACE_SCALE  # of a unit's neighbours


class TwoHeadNetwork(keras.Model):
    """Gives an output for each combined action, [B, actions], and if asked the state's value, [B]."""

    def __init__(self, spec: TaskSpec, filters: int, depth: int, width: int, with_value: bool) -> None:
        super().__init__(name="two_head")
        assert isinstance(spec.codec, GameCodec)
        self.codec = codec = spec.codec
        self.units = UnitEncoder(width) if "units" in spec.observations else None
        self.screen = MapTower(spec, "screen", filters, depth)
        has_minimap = "minimap" in spec.observations or any(codec.on_minimap)
        self.minimap = MapTower(spec, "minimap", filters, depth) if has_minimap else None
        self.context_1, self.context_2 = _dense("context_1", 2 * width), _dense("context_2", 2 * width)
        self.other_head = _dense("other_head", codec.num_slots, _HEAD_GAIN)
        self.unit_head = (
            _dense("unit_head", len(self.screen.functions), _HEAD_GAIN)
            if self.units and self.screen.functions
            else None
        )
        self.value_head = (_dense("value_1", 2 * width), _dense("value_2", 1, 0.3)) if with_value else None

    def build(self, shapes: Any) -> None:
        """Each layer makes its weights when it is first called."""

    def call(self, observation: dict[str, Any]) -> Any:
        towers = [tower for tower in (self.screen, self.minimap) if tower]
        planes = [tower.planes(observation) for tower in towers]  # each [B, H, W, C]

        # The context, [B, 2 x width], starts from all that has no place on the grid.
        global_features = [
            observation[name] for name in ("vector", "history", "summary") if name in observation
        ]
        units = self.units.by_neighbours(observation["units"]) if self.units else None
        if self.units:
            global_features.append(_sums_by_side(observation["units"], units))
        else:
            global_features += [tf.sqrt(tf.reduce_mean(each, [1, 2])) for each in planes]
        context = relu(_layer_norm(self.context_1(tf.concat(global_features, 1))))
        if self.units:
            units = self.units.in_context(observation["units"], units, context)  # [B, U, width]

        # The convolutions give [B, h, w, filters] for the screen and for the minimap. The context sees both.
        patches = [
            tower.convolve(each, observation, context, units if tower is self.screen else None)
            for tower, each in zip(towers, planes, strict=True)
        ]
        pooled = [tf.reduce_mean(each, [1, 2]) for each in patches]
        pooled += [tf.reduce_max(units, 1)] if self.units else []
        context += relu(_layer_norm(self.context_2(tf.concat([context, *pooled], 1))))

        # The other head values each non-spatial action, and each spatial function as a whole.
        other, functions = tf.split(self.other_head(context), [self.codec.other_size, -1], 1)

        # The map head says where to click, [B, F, H, W]. A listed unit adds to the value of its own cell.
        maps = [
            tower.map_head(each, context)
            for tower, each in zip(towers, patches, strict=True)
            if tower.functions
        ]
        if self.unit_head:
            maps[0] = _add_at_cells(maps[0], self.unit_head(units), observation["unit_cells"])
        actions = other
        if maps:
            cells, order = tf.concat(maps, 1), np.argsort([at for tower in towers for at in tower.functions])
            cells = (tf.gather(cells, order, axis=1) if len(maps) > 1 else cells) + functions[..., None, None]
            actions = tf.concat([other, tf.reshape(cells, [-1, self.codec.size - self.codec.other_size])], 1)
        if self.value_head is None:
            return actions
        hidden, last = self.value_head
        return actions, last(relu(hidden(context)))[:, 0]


class UnitEncoder(keras.Layer):
    """A graph convolution over the unit list, [B, U, features] to [B, U, width]."""

    def __init__(self, width: int) -> None:
        super().__init__(name="units")
        self.first, self.second, self.third = (_dense(f"units_dense_{at}", width) for at in (1, 2, 3))
        self.from_neighbours = _dense("units_from_neighbours", width, 0.7)
        self.from_context = _dense("units_from_context", width, 0.5)

    def by_neighbours(self, listed: tf.Tensor) -> tf.Tensor:
        x, y, present = (listed[..., getattr(UNIT_COLUMN, name)] for name in ("x", "y", "present"))
        squares = (x[:, None] - x[..., None]) ** 2 + (y[:, None] - y[..., None]) ** 2
        near = relu(1 - squares / _REACH**2) ** 2 * present[:, None] * (1 - tf.eye(listed.shape[1]))
        near *= tf.math.rsqrt(1 + tf.reduce_sum(near, -1, keepdims=True))  # n neighbours weigh as sqrt(n)
        units = relu(self.first(listed))
        return relu(self.second(units) + self.from_neighbours(near @ units))

    def in_context(self, listed: tf.Tensor, units: tf.Tensor, context: tf.Tensor) -> tf.Tensor:
        present = listed[..., UNIT_COLUMN.present, None]
        return relu(self.third(units) + self.from_context(context)[:, None]) * present


class MapTower(keras.Layer):
    """The convolutions and the map head of one image, the screen or the minimap."""

    def __init__(self, spec: TaskSpec, image: str, filters: int, depth: int) -> None:
        super().__init__(name=image)
        codec = spec.codec
        assert isinstance(codec, GameCodec)
        self.functions = [at for at, each in enumerate(codec.on_minimap) if each == (image == "minimap")]
        self.grid, self.first_click = (codec.height, codec.width), len(HISTORY_FEATURES) + codec.other_size
        names = spec.plane_names if image == "screen" else spec.minimap_plane_names
        # Counted from the end, where the newest frame is.
        self.centre_planes = [names.index(name) - len(names) for name in ("selected", "own") if name in names]
        cell = codec.window[2] / codec.screen_size[0] * CAMERA_WIDTH / codec.width  # in world cells
        self.patch = patch = max(round(_PATCH / cell), 1)
        self.patch_size = patch * cell / PLACE_SCALE

        def places(count: int, step: int) -> np.ndarray:
            return (np.arange(0, count, step, dtype=np.float32) + (step - count) / 2) * (cell / PLACE_SCALE)

        self.cell_y, self.cell_x = (places(count, 1) for count in self.grid)
        y, x = np.meshgrid(*(places(count, patch) for count in self.grid), indexing="ij")
        self.patch_y, self.patch_x, self.patches = y.ravel(), x.ravel(), y.shape

        self.pixels = Conv2D(
            filters, patch, patch, "same", kernel_initializer=_initializer(1), name=f"{image}_pixels"
        )
        self.convolutions = [
            Conv2D(
                filters, 3, padding="same", kernel_initializer=_initializer(1), name=f"{image}_conv_{at + 1}"
            )
            for at in range(depth)
        ]
        self.from_place, self.from_context = (
            _dense(f"{image}_from_place", filters, 1),
            _dense(f"{image}_from_context", filters, 0.5),
        )
        if image == "screen" and "units" in spec.observations:
            self.from_units = _dense(f"{image}_from_units", 2 * filters, 1)
            self.centre_columns = [spec.feature_names["summary"].index(f"centre_{axis}") for axis in "xy"]
        if self.functions:
            self.head_1, self.head_context = (
                _dense(f"{image}_head_1", filters),
                _dense(f"{image}_head_context", filters, 0.5),
            )
            self.head_2 = _dense(f"{image}_head_2", len(self.functions) * patch**2, _HEAD_GAIN)

    def planes(self, observation: dict[str, Any]) -> tf.Tensor:
        """[B, H, W, C], from 0 to 1. A minimap is stretched over the grid."""
        image = observation.get(self.name)
        if image is None:
            return tf.zeros_like(observation["screen"][..., :1], tf.float32)
        for axis, cells in enumerate(self.grid, 1):
            if image.shape[axis] != cells:
                image = tf.gather(
                    image, (2 * np.arange(cells) + 1) * image.shape[axis] // (2 * cells), axis=axis
                )
        return tf.cast(image, tf.float32) / 255

    def convolve(
        self, planes: tf.Tensor, observation: dict[str, Any], context: tf.Tensor, units: tf.Tensor | None
    ) -> tf.Tensor:
        """[B, H, W, C] to [B, h, w, filters]. `units` has the listed units' features, or is None."""
        if units is not None:  # the list gives the centre more exactly than the planes do
            centre_x, centre_y = (observation["summary"][:, column, None] for column in self.centre_columns)
        else:
            centre_x, centre_y = self._centre(planes)
        dx, dy = self.patch_x - centre_x, self.patch_y - centre_y  # [B, h x w]
        distance = tf.sqrt(dx * dx + dy * dy + 1e-4)
        dx, dy = dx / (distance + 0.05), dy / (distance + 0.05)

        def in_line_with(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
            """[B, K] places to [B, h x w, K]: 1 for the patches in their direction from the centre."""
            x, y = x - centre_x, y - centre_y
            scale = tf.math.rsqrt(x * x + y * y + 2e-3)
            cosine = relu(dx[..., None] * (x * scale)[:, None] + dy[..., None] * (y * scale)[:, None])
            return tf.square(tf.square(tf.square(cosine)))  # the 8th power, for a narrow cone

        # Each patch knows its place: on the grid, from the selected units, and against the last click.
        to_edge = np.minimum(self.cell_x[-1] - abs(self.patch_x), self.cell_y[-1] - abs(self.patch_y))
        place = [dx, dy, distance, relu(1 - 2 * distance)]
        place += [tf.zeros_like(dx) + each for each in (self.patch_x, self.patch_y, to_edge)]
        if (history := observation.get("history")) is not None and self.functions:
            clicked_here = tf.add_n([history[:, self.first_click + each, None] for each in self.functions])
            click_x = history[:, HISTORY_FEATURES.index("click_x"), None] * self.cell_x[-1]
            click_y = history[:, HISTORY_FEATURES.index("click_y"), None] * self.cell_y[-1]
            place.append(clicked_here * in_line_with(click_x, click_y)[..., 0])
        x = self.from_place(tf.stack(place, -1)) + self.from_context(context)[:, None]

        # A listed unit joins the patches where it stands, and those that lie in its direction.
        if units is not None:
            listed = observation["units"]
            unit_x, unit_y = listed[..., UNIT_COLUMN.x], listed[..., UNIT_COLUMN.y]
            near = relu(1 - abs(self.patch_x[:, None] - unit_x[:, None]) / self.patch_size)
            near *= relu(1 - abs(self.patch_y[:, None] - unit_y[:, None]) / self.patch_size)
            here, ahead = tf.split(self.from_units(units) * listed[..., UNIT_COLUMN.present, None], 2, -1)
            x += near @ here + 0.5 * in_line_with(unit_x, unit_y) @ ahead

        x = relu(self.pixels(planes) + tf.reshape(x, [-1, *self.patches, x.shape[-1]]))
        for convolution in self.convolutions:
            x += relu(convolution(x))
        return x

    def map_head(self, patches: tf.Tensor, context: tf.Tensor) -> tf.Tensor:
        """[B, h, w, filters] to [B, F, H, W]. Each patch gives a value for each of its cells."""
        (h, w), (height, width), count = self.patches, self.grid, len(self.functions)
        cells = self.head_2(relu(self.head_1(patches) + self.head_context(context)[:, None, None]))
        cells = tf.transpose(tf.reshape(cells, [-1, h, w, count, self.patch, self.patch]), [0, 3, 1, 4, 2, 5])
        return tf.reshape(cells, [-1, count, h * self.patch, w * self.patch])[:, :, :height, :width]

    def _centre(self, planes: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """x and y, each [B, 1], of the selected units, or else of the agent's, or else of the grid."""
        y, x = np.meshgrid(self.cell_y, self.cell_x, indexing="ij")
        moments = np.zeros((*self.grid, planes.shape[-1], 3), np.float32)
        for plane, weight in zip(self.centre_planes, (1, 1e-4), strict=False):
            moments[:, :, plane] = weight * np.stack([x, y, np.ones_like(x)], -1)
        sums = tf.reshape(planes, [-1, moments.size // 3]) @ moments.reshape(-1, 3)
        return sums[:, :1] / (sums[:, 2:] + 1e-9), sums[:, 1:2] / (sums[:, 2:] + 1e-9)


def _add_at_cells(cells: tf.Tensor, values: tf.Tensor, unit_cells: tf.Tensor) -> tf.Tensor:
    """[B, F, H, W] plus each unit's values, [B, U, F], at its cell, [B, U].

    One flat index would be simpler, but XLA then divides to find each cell, which takes a tenth of an update.
    """
    _, functions, _, width = cells.shape
    cell = tf.maximum(unit_cells, 0)[..., None]
    axes = tf.range(tf.shape(cells)[0])[:, None, None], tf.range(functions), cell // width, cell % width
    places = tf.stack([tf.broadcast_to(each, tf.shape(values)) for each in axes], -1)
    return tf.tensor_scatter_nd_add(cells, places, tf.where(unit_cells[..., None] >= 0, values, 0.0))


def _sums_by_side(listed: tf.Tensor, units: tf.Tensor) -> tf.Tensor:
    """[B, 3 x width]: sums over the own, other and selected units, which grow as the root of their number."""
    present, own, selected = (
        listed[..., getattr(UNIT_COLUMN, name)] for name in ("present", "own", "selected")
    )
    members = tf.stack([own, present - own, selected], 1)
    members *= 0.5 * tf.math.rsqrt(tf.reduce_sum(members, -1, keepdims=True) + 1)
    return tf.reshape(members @ units, [-1, 3 * units.shape[-1]])


def _layer_norm(features: tf.Tensor) -> tf.Tensor:
    features -= tf.reduce_mean(features, -1, keepdims=True)
    return features * tf.math.rsqrt(tf.reduce_mean(features**2, -1, keepdims=True) + 1e-5)


def _dense(name: str, units: int, gain: float = math.sqrt(2)) -> keras.Layer:
    return Dense(units, kernel_initializer=_initializer(gain), name=name)


def _initializer(gain: float) -> keras.Initializer:
    return keras.initializers.VarianceScaling(gain**2)
