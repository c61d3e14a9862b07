"""Opens a task of any kind. Cheap to import: each kind is loaded when it is opened."""

from sc2bot.envs.catalog import EnvName, check_num_envs, find_env, open_map_task
from sc2bot.envs.task import Task
from sc2bot.settings.env import EnvSettings


def open_task(env: EnvName | str, settings: EnvSettings, num_envs: int, spectated: bool = False) -> Task:
    env = env if isinstance(env, EnvName) else find_env(env)
    if env.kind != "gymnasium":
        return open_map_task(env, settings, num_envs, spectated)
    check_num_envs(num_envs)
    from sc2bot.envs.gym.task import GymnasiumTask

    return GymnasiumTask(env.name, settings, num_envs, spectated)
