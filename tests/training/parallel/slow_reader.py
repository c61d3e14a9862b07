"""For test_on_ray: reads one message and pauses, then breaks its environment. Writes down what it saw."""

import contextlib
import json
import signal
import sys
import time
from pathlib import Path

import gymnasium
from gymnasium.envs.classic_control import CartPoleEnv

from sc2bot.agents.registry import build_agent
from sc2bot.errors import UserError
from sc2bot.runs.config import from_flags, resolve
from sc2bot.training.parallel.actor import LatestPolicy
from sc2bot.training.parallel.experience import TRANSITIONS_PER_MESSAGE
from sc2bot.training.parallel.pool import QUEUE_LENGTH, ActorPool
from sc2bot.training.parallel.portable_task import PortableTask

folder = Path(sys.argv[1])
tally, closed = folder / "tally", folder / "closed"


class Counted(CartPoleEnv):
    """Known to this program only, as a user's own environment is."""

    def reset(self, **options):
        if closed.exists():
            raise RuntimeError("the track is closed")
        return super().reset(**options)

    def step(self, action):
        with tally.open("ab") as file:
            file.write(b".")
        return super().step(action)


gymnasium.register("Counted-v0", Counted)
config = resolve([from_flags({"env": "Counted-v0", "num_envs": 4, "xla": False})])
signal.signal(signal.SIGTERM, signal.default_int_handler)
with contextlib.closing(ActorPool(PortableTask.of(config), 1)) as pool:
    seen = {"sigterm_handler_kept": signal.getsignal(signal.SIGTERM) is signal.default_int_handler}
    pool.publish(
        LatestPolicy(build_agent("dqn", pool.spec, config.agent_settings, config.run).policy_state(), 0)
    )
    while pool.receive() is None:
        pass
    while tally.stat().st_size < QUEUE_LENGTH * TRANSITIONS_PER_MESSAGE:
        time.sleep(0.1)
    time.sleep(1)
    seen["steps_played"] = tally.stat().st_size

    closed.touch()
    try:
        while True:
            pool.receive()
    except UserError as error:
        seen |= {"error": str(error), "replaced": pool.replaced}
(folder / "seen.json").write_text(json.dumps(seen))
