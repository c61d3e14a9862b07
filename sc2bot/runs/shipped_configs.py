"""The configs that come with the package, and which of them a new run starts from."""

from collections.abc import Sequence
from pathlib import Path

from sc2bot.datafiles import Document, read_yaml, shipped
from sc2bot.engine.maps import load_map
from sc2bot.envs.catalog import EnvName, default_task, task_config
from sc2bot.envs.gym.task import wrapped_map
from sc2bot.settings.dqn import OF_THE_MAX_RULE
from sc2bot.settings.env import REAL_GAMES
from sc2bot.settings.network import LAYER_LISTS

_WRAPPED_GAMES = 32  # each is stepped by itself


def configs_by_name(agent: str) -> dict[str, Path]:
    """What `--config` takes in place of a file, in lower case."""
    return {each.stem.lower(): each for each in sorted((shipped("configs") / agent).glob("*.yaml"))}


def default_configs(env: EnvName, agent: str, given: Sequence[Document]) -> list[Document]:
    """What lies under `given`, the user's config and flags."""
    if env.kind == "gymnasium":
        return _of_a_wrapper(env, agent, given) or _of_the_agent(agent, "gymnasium", env.label)
    task = [each for each in [default_task_for(env, given)] if each]
    if per_map_cause(given):
        return task + _of_the_agent(agent, "minigame", *[env.label] * (env.kind == "minigame"))
    return [*task, *_of_the_agent(agent, "default"), _number_steps(env)]


def default_task_for(env: EnvName, given: Sequence[Document]) -> Document | None:
    if env.kind == "gymnasium":
        return Document("the defaults", {"as_map": wrapped_map(env.name) is not None}, {})
    return task_config(env) if per_map_cause(given) else default_task(env)


def _of_a_wrapper(env: EnvName, agent: str, given: Sequence[Document]) -> list[Document]:
    """The configs of the map inside it, if there is one."""
    asked = {key: value for each in given for key, value in each.data.items()}
    # A dense trunk leaves no image for the map head: it was written for a flat list of actions.
    trunk = asked["trunk"] if isinstance(asked.get("trunk"), list) else []
    is_flat = "map_head" not in asked and any(isinstance(x, dict) and x.get("kind") == "dense" for x in trunk)
    if not asked.get("as_map", not is_flat) or (found := wrapped_map(env.name)) is None:
        return []
    inner, has_choices = found
    own = {"as_map": True, "num_envs": REAL_GAMES if inner.settings.backend == "sc2" else _WRAPPED_GAMES}
    last = Document("the defaults", own | {"randomize": False}, {})  # that is up to the map inside
    if has_choices and not per_map_cause(given):
        return [*_of_the_agent(agent, "default"), _number_steps(inner.name), last]
    return [*_of_the_agent(agent, "minigame"), last]


def _of_the_agent(agent: str, *names: str) -> list[Document]:
    paths = (shipped("configs") / agent / f"{name}.yaml" for name in names)
    return [read_yaml(path) for path in paths if path.is_file()]


def per_map_cause(given: Sequence[Document]) -> str | None:
    """A setting that only the per-map configs can use, and not the default task, network or rule."""
    asked = {key: value for each in given for key, value in each.data.items()}
    if "unit_list" in asked:
        return "unit_list" if asked["unit_list"] in (0, "0") else None
    causes = {*LAYER_LISTS, "lstm_units", *(() if "learning_rule" in asked else OF_THE_MAX_RULE)}
    # These name planes and functions of the per-map task, unless their own are given.
    words = str(asked.get("functions")).lower().split()
    if "functions" not in asked:
        causes.add("fallback_functions")
    elif "screen_layers" not in asked and ("on" in words or "off" in words):
        causes.add("functions")
    return next((key for key in asked if key in causes), None)


def _number_steps(env: EnvName) -> Document:
    table = read_yaml(shipped("configs") / "number_steps.yaml")
    minigame = None if env.kind == "installed_map" else load_map(env.name).based_on
    steps = table.data[env.label if env.kind == "minigame" else minigame or "other"]
    return Document(table.source, {"number_steps": steps}, {})
