"""Sets up the random and the scripted agent for a test."""

from sc2bot.agents.policy import Policy
from sc2bot.agents.random_agent import RandomPolicy
from sc2bot.envs.catalog import EnvName
from sc2bot.envs.task import Task
from sc2bot.errors import UserError
from sc2bot.runs.config import from_flags, resolve_env_settings
from sc2bot.settings.env import EnvSettings


def baseline_settings(agent: str, env: EnvName, settings: dict[str, object]) -> EnvSettings:
    if agent == "random":
        return resolve_env_settings(env, [from_flags(settings)], agent)
    if env.kind != "minigame":
        raise UserError(
            f"There is a scripted agent for each of the seven minigames, but none for {env.label}."
        )
    from sc2bot.agents.scripted import scripted_settings

    needed = scripted_settings(env.name)
    if fixed := sorted(needed.keys() & settings.keys() - {"screen_resolution"}):
        raise UserError(f"The scripted agent chooses its own {fixed[0]}. Leave out --{fixed[0]}.")
    return resolve_env_settings(env, [from_flags(needed | settings)], agent)


def baseline_policy(agent: str, env: EnvName, task: Task, seed: int) -> Policy:
    if agent == "random":
        return RandomPolicy(task.spec, seed)
    from sc2bot.agents.scripted import scripted_policy

    return scripted_policy(env.name, task.spec, task.num_envs, seed)
