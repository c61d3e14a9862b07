"""The optimisers that every agent can use, by the names of the setting `optimizer`."""

from collections.abc import Callable, Sequence
from typing import Any

import keras

from sc2bot.networks.soap import Soap

_OPTIMIZERS: dict[str, Callable[[], keras.Optimizer]] = {
    "adam": lambda: keras.optimizers.Adam(epsilon=1e-5),
    "rmsprop": lambda: keras.optimizers.RMSprop(rho=0.99, epsilon=1e-8),
    "sgd": keras.optimizers.SGD,
    "soap": Soap,
}


def create_optimizer(name: str, variables: Sequence[Any]) -> keras.Optimizer:
    optimizer = _OPTIMIZERS[name]()
    optimizer.build(variables)
    return optimizer
