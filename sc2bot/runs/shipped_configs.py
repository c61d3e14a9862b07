"""The configs that come with the package, and which of them a new run starts from."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sc2bot.datafiles import Document, read_yaml, shipped
from sc2bot.engine.maps import load_map
from sc2bot.envs.catalog import EnvName, default_task
from sc2bot.envs.gym.adapter import FOR_THE_MAP_INSIDE
from sc2bot.envs.gym.task import wrapped_map
from sc2bot.runs.sources import merged
from sc2bot.settings.env import REAL_GAMES, EnvSettings

REAL_EVAL_EPISODES = 8  # as many as on the engine would take longer than the training between them
_REAL_SAVE_STEPS = 20_000  # a minute or two of the real game, which is all that a crash should cost
_WRAPPED_GAMES = 32  # games for a Gymnasium wrapper around a map, which are stepped one by one
_DEFAULT_STEP_MUL = EnvSettings.model_fields["step_mul"].default
_HORIZONS_IN_EPISODE, _HORIZON_STEPS = 3, (200, 1000)  # the horizon is 1 / (1 - gamma)


def configs_by_name(agent: str) -> dict[str, Path]:
    """Map the lower-case names that `--config` accepts to the agent's shipped config files."""
    return {each.stem.lower(): each for each in sorted((shipped("configs") / agent).glob("*.yaml"))}


def default_configs(env: EnvName, agent: str, as_map: bool = True) -> list[Document]:
    """Return the defaults that the user's config and flags override, from the task and the agent alone.

    Without `as_map`, a wrapper around a map is a Gymnasium task like any other.
    """
    if env.kind != "gymnasium":
        return [default_task(env), *_for_learning(env, agent)]
    if not as_map or (inner := wrapped_map(env.name)) is None:
        return _agent_configs(agent, "gymnasium", env.label)
    task, *learning = default_configs(inner.name, agent)
    map_defaults = merged([task, *learning])
    # Options that the wrapper passed to gymnasium.make are kept.
    wrapped = {
        key: getattr(inner.settings, key) if key in inner.options else map_defaults.get(key, False)
        for key in FOR_THE_MAP_INSIDE
    }
    wrapped |= {"as_map": True, "num_envs": _WRAPPED_GAMES}
    configs = [*learning, Document("the defaults", wrapped, {})]
    if inner.settings.backend == "sc2":
        configs += few_steps(agent)
        configs.append(for_the_real_game(configs))
    return configs


def for_the_real_game(configs: Sequence[Document]) -> Document:
    """Use few games, since each is a large process, and turn off `randomize`, which needs our engine."""
    below = merged(configs)
    settings: dict[str, Any] = {"num_envs": REAL_GAMES, "randomize": False}
    for key, most in (("eval_episodes", REAL_EVAL_EPISODES), ("save_steps", _REAL_SAVE_STEPS)):
        settings[key] = min(below[key], most) if isinstance(below.get(key), int) else most
    return Document("the defaults for the real game", settings, {})


def few_steps(agent: str) -> list[Document]:
    """What a new run on the real game adds to the defaults, since each of its steps is slow."""
    return _agent_configs(agent, "few_steps")


def task_defaults(env: EnvName) -> list[Document]:
    """Return a task's defaults for an agent that does not learn."""
    if env.kind != "gymnasium":
        return [default_task(env)]
    return [Document("the defaults", {"as_map": wrapped_map(env.name) is not None}, {})]


def _agent_configs(agent: str, *names: str) -> list[Document]:
    paths = (shipped("configs") / agent / f"{name}.yaml" for name in names)
    return [read_yaml(path) for path in paths if path.is_file()]


def _for_learning(env: EnvName, agent: str) -> list[Document]:
    shipped_config = _agent_configs(agent, "default")  # a user's agent has none, and may have no gamma
    return [*([_discount(env)] if shipped_config else []), *shipped_config, _number_steps(env)]


def _discount(env: EnvName) -> Document:
    """A worker in a long game pays for itself only within a long horizon."""
    shortest, longest = _HORIZON_STEPS
    steps = 0 if env.kind == "installed_map" else load_map(env.name).loops / _DEFAULT_STEP_MUL
    horizon = min(max(steps / _HORIZONS_IN_EPISODE, shortest), longest)
    return Document("the defaults", {"gamma": round(1 - 1 / horizon, 4)}, {})


def _number_steps(env: EnvName) -> Document:
    table = read_yaml(shipped("configs") / "number_steps.yaml")
    if env.kind == "minigame":
        steps = table.data[env.label]
    else:
        base = None if env.kind == "installed_map" else load_map(env.name).based_on
        steps = min(table.data[base or "other"], table.data["other"])
    return Document(table.source, {"number_steps": steps}, {})
