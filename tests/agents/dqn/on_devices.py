"""For test_devices: TensorFlow's devices are fixed once it runs, so this needs its own process."""

import json
import sys
from pathlib import Path
from unittest import mock

import numpy as np

import sc2bot
from sc2bot.errors import UserError
from sc2bot.networks.devices import find_devices

folder, devices = Path(sys.argv[1]), find_devices(3)

import keras  # noqa: E402
import tensorflow as tf  # noqa: E402

from sc2bot.networks.optimizers import create_optimizer  # noqa: E402
from tests.agents.dqn.test_learner import ACTIONS, STATES, random_batch, tabular  # noqa: E402
from tests.agents.dqn.test_switches import SMALL  # noqa: E402


def compare(rule):
    """One batch of 8 runs, which three devices share unevenly."""
    tables = np.random.default_rng(0).normal(size=(2, STATES, ACTIONS))
    learner, batch = tabular(*tables, n_step=2, batch_size=16, learning_rule=rule), random_batch(2, 8)
    results, used, compute = {}, [], learner._compiled_gradient

    def watched(*arguments):
        outputs = compute(*arguments)
        used.append(outputs[0].device[-5:])
        return outputs

    for name, learner.devices in (("single", []), ("split", devices)):
        used.clear()
        with mock.patch.object(learner, "_compiled_gradient", watched):
            results[name] = np.concatenate(
                [np.ravel(each) for each in tf.nest.flatten(learner.compute_gradient(batch, 0.5, 1.0))]
            )
    np.savez(folder / rule, used=sorted(used), **results)


def soap_devices():
    """Where SOAP's state and eigendecompositions lie when the weights are on another device."""
    with tf.device("CPU:1"):
        weights = keras.Variable(np.ones((3, 2), np.float32))
        optimizer = create_optimizer("soap", [weights])
        step = tf.function(lambda: optimizer.apply([tf.ones((3, 2))], [weights]), autograph=False)
        step()
    operations = step.get_concrete_function().graph.get_operations()
    return {
        "state": sorted({each.value.device[-5:] for each in optimizer.variables if each.ndim == 2}),
        "refreshes": sorted({each.device[-5:] for each in operations if each.type == "If"}),
        "weights": [weights.value.device[-5:], bool((weights.numpy() < 1).any())],
    }


(folder / "soap.json").write_text(json.dumps(soap_devices()))
compare("max")
compare("soft")
for count in (1, 2):
    # SOAP's eigenvectors would magnify the rounding in which the two runs differ.
    sc2bot.train(save_dir=folder / f"on_{count}", devices=count, **SMALL | {"optimizer": "adam"})
refusals = []
for settings in ({"devices": 4}, {"devices": 3, "batch_size": 6}):
    try:
        sc2bot.train(save_dir=folder / "refused", **SMALL | settings)
    except UserError as error:
        refusals.append(str(error))
(folder / "refusals.json").write_text(json.dumps(refusals))
