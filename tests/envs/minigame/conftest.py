import contextlib

import pytest

from sc2bot.envs.catalog import default_task, find_env
from sc2bot.envs.factory import open_task
from sc2bot.settings.env import EnvSettings


@pytest.fixture
def opened(tmp_path):
    """Opens the default task of a minigame, or of a map file's text."""
    with contextlib.ExitStack() as stack:

        def make(env, games=1, **keys):
            if ":" in env:
                (tmp_path / "mine.yaml").write_text(env)
                env = tmp_path / "mine.yaml"
            settings = EnvSettings(**default_task(find_env(env)).data | keys)
            return stack.enter_context(contextlib.closing(open_task(env, settings, games, spectated=True)))

        yield make
