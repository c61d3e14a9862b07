"""A trained policy as an ordinary pysc2 agent."""

import os
import shlex
from collections.abc import Callable
from typing import Any

import numpy as np

from sc2bot.agents.base import Agent
from sc2bot.backends.base import Frames, GameSpec
from sc2bot.backends.sc2_env import env_arguments
from sc2bot.backends.sc2_frames import function_call, read_row, store_row
from sc2bot.backends.sc2_installation import find_installation
from sc2bot.compat import enable_pysc2
from sc2bot.envs.minigame.observations import ObservationEncoder
from sc2bot.envs.task import TaskSpec
from sc2bot.errors import UserError, warn
from sc2bot.interface import MINIGAMES
from sc2bot.runs.loading import StoredPolicy
from sc2bot.runs.player import find_policy
from sc2bot.runs.seeds import Purpose, game_seed

enable_pysc2()

from pysc2.agents import base_agent  # noqa: E402
from pysc2.env import sc2_env  # noqa: E402

RUN_VARIABLE = "SC2BOT_RUN"


class Pysc2Agent(base_agent.BaseAgent):
    """A pysc2 agent that plays a trained policy. It takes the arguments of `sc2bot.load`.

    Without arguments, as under pysc2.bin.agent, it plays the run in $SC2BOT_RUN or the map's shipped policy.
    """

    def __init__(
        self,
        run_dir: str | os.PathLike[str] | None = None,
        *,
        checkpoint: str | int = "best",
        seed: int = 0,
        pretrained: bool = False,
        agent: type[Agent] | None = None,
        network: Callable[[TaskSpec], Any] | None = None,
    ) -> None:
        super().__init__()
        self._seed = game_seed(Purpose.TEST, seed)
        self._player: _Player | None = None
        if run_dir := run_dir or (None if pretrained else os.environ.get(RUN_VARIABLE)):
            self._player = _Player(find_policy(run_dir, checkpoint, pretrained, agent, network), self._seed)

    def make_env(self, **options: Any) -> Any:
        """Make an SC2Env for this agent, seeded as `sc2bot test`'s first game. `options` go to SC2Env."""
        if self._player is None:
            raise UserError("make_env needs an agent made with a run, or with a map and pretrained=True.")
        spec = self._player.spec
        arguments = env_arguments(spec, find_installation().find_map(spec.map))
        return sc2_env.SC2Env(**arguments | {"random_seed": self._seed} | options)

    def step(self, obs: Any) -> Any:
        no_op = super().step(obs)
        if self._player is None:
            if (name := obs.observation["map_name"]) not in MINIGAMES:
                raise UserError(f"No trained policy is shipped for {name}. Name a run in ${RUN_VARIABLE}.")
            self._player = _Player(find_policy(name, pretrained=True), self._seed)
        return no_op if obs.last() else self._player.act(obs, self.action_spec)


class _Player:
    """Observes and acts as MinigameTask does, but it is pysc2's loop that steps the game."""

    def __init__(self, source: StoredPolicy, seed: int) -> None:
        env, settings = source.config.env, source.config.env_settings
        if env.kind == "gymnasium":
            raise UserError(f"The run's task, {env.name}, is a Gymnasium task, so pysc2 cannot play it.")
        self._encoder = settings.version_of(ObservationEncoder)(env.name, settings)
        self._codec = self._encoder.codec
        self.spec = GameSpec(
            env.name,
            self._encoder.view,
            step_mul=settings.step_mul,
            game_steps_per_episode=settings.game_steps_per_episode,
            feature_units=self._encoder.needs_units,
        )
        self._uses_minimap = bool(settings.minimap_layers) or any(self._codec.on_minimap)
        self._frames = Frames.blank(self.spec)
        agent = source.agent(self._encoder.spec)
        self._policy = agent.policy(1, agent.default_test_epsilon, seed)
        self._played: np.ndarray | None = None
        self._has_warned = False

    def act(self, time_step: Any, action_spec: Any) -> Any:
        frames, loop_before = self._frames, self._frames.loop[0]
        played = None if time_step.first() else self._played
        if played is None:
            self._check_interface(time_step.observation, action_spec)
        store_row(frames, 0, read_row(time_step, self.spec))
        if played is None:
            observation = self._encoder.start(frames)
        else:
            self._check_pace(frames.loop[0] - loop_before)
            observation = self._encoder.advance(frames, played)
        actions = self._policy.act(observation, np.array([played is None])).actions
        # Action 0 is no_op. pysc2 raises at a function that is not available.
        self._played = actions * self._codec.allows(actions, observation)
        (call,) = self._encoder.calls(self._played)
        return function_call(dict(zip(call.dtype.names, call.item(), strict=True)))

    def _check_interface(self, observation: Any, action_spec: Any) -> None:
        view, needs = self.spec.view, []
        images = {"screen": view.screen_size} | ({"minimap": view.minimap_size} if self._uses_minimap else {})
        for name, (width, height) in images.items():
            if np.shape(observation.get(f"feature_{name}"))[1:] != (height, width):
                needs.append(f"a feature {name} of {width} x {height}")
        if self.spec.feature_units and "feature_units" not in observation:
            needs.append("feature units")
        is_raw = "available_actions" not in observation
        if is_raw or (not needs and action_spec and action_spec.types.screen.sizes != view.screen_size):
            needs.append("the action space FEATURES")
        if needs:
            raise UserError(f"The policy needs {' and '.join(needs)}. {self._advice()}")

    def _check_pace(self, loops: int) -> None:
        """Warn of an unexpected step length. It is no error, since a real-time game has uneven steps."""
        if loops != self.spec.step_mul and not self._has_warned:
            self._has_warned = True
            warn(
                f"The policy was trained at {self.spec.step_mul} loops a step, not {loops}. {self._advice()}"
            )

    def _advice(self) -> str:
        spec = self.spec
        flags = [
            "--feature_screen_size={},{}".format(*spec.view.screen_size),
            "--feature_minimap_size={},{}".format(*spec.view.minimap_size),
            "--action_space=FEATURES",
            f"--step_mul={spec.step_mul}",
        ]
        if spec.feature_units:
            flags.append("--use_feature_units")
        if spec.game_steps_per_episode:
            flags.append(f"--game_steps_per_episode={spec.game_steps_per_episode}")
        return f"In Python, use the agent's make_env(). For pysc2.bin.agent, give: {shlex.join(flags)}"
