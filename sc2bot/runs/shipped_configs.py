"""The configs that come with the package, and which of them a new run starts from."""

from pathlib import Path

from sc2bot.datafiles import Document, read_yaml, shipped
from sc2bot.envs.catalog import EnvName, task_config


def configs_by_name(agent: str) -> dict[str, Path]:
    """What `--config` takes in place of a file, in lower case."""
    return {each.stem.lower(): each for each in sorted((shipped("configs") / agent).glob("*.yaml"))}


def default_configs(env: EnvName, agent: str) -> list[Document]:
    names = ["gymnasium" if env.kind == "gymnasium" else "minigame"]
    names += [env.label] if env.kind in ("minigame", "gymnasium") else []
    paths = [shipped("configs") / agent / f"{name}.yaml" for name in names]
    documents = [task_config(env), *(read_yaml(path) for path in paths if path.is_file())]
    return [each for each in documents if each is not None]
