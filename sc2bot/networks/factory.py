"""Builds the network that the settings ask for: the user's own, one of layer lists, or the default."""

from sc2bot.envs.minigame.actions import GameCodec
from sc2bot.envs.task import TaskSpec
from sc2bot.networks.builder import NetworkBuilder
from sc2bot.networks.keras_model import from_keras_model
from sc2bot.networks.network import Network
from sc2bot.networks.two_head import TwoHeadNetwork
from sc2bot.networks.weight_labels import weight_labels
from sc2bot.settings.network import AgentSettings


class NetworkFactory:
    def __init__(self, spec: TaskSpec, settings: AgentSettings) -> None:
        self.spec, self.settings = spec, settings

    @property
    def uses_layer_lists(self) -> bool:
        """Only maps have a default network. On other tasks, empty layer lists give a linear network."""
        is_map = isinstance(self.spec.codec, GameCodec)
        return not self.spec.network and (self.settings.has_layer_lists or not is_map)

    def builder(self, seed: int) -> NetworkBuilder:
        return self.settings.version_of(NetworkBuilder)(self.spec, self.settings, seed)

    def build(self, seed: int, with_value: bool, first_output_scale: float) -> Network:
        """Build a network that returns an output for each action, and the state's value or None."""
        spec, settings = self.spec, self.settings
        if self.uses_layer_lists:
            builder = self.builder(seed)
            trunk = builder.trunk()
            actions = builder.actions(trunk, first_output_scale)
            return builder.model(actions, builder.value(trunk, first_output_scale) if with_value else None)
        if spec.network:
            return from_keras_model(spec, spec.network, seed, with_value)
        network = from_keras_model(
            spec,
            lambda _: TwoHeadNetwork(spec, settings.filters, settings.depth, settings.width, with_value),
            seed,
            with_value,
        )
        network.names = [each.path.removeprefix("two_head/") for each in network.variables]
        network.labels = weight_labels(network.model, spec)
        return network


def network_factory(spec: TaskSpec, settings: AgentSettings) -> NetworkFactory:
    return settings.version_of(NetworkFactory)(spec, settings)
