"""For test_on_ray: a worker node. `ray start --address` refuses to run while Ray is held to loopback."""

import signal
import sys

from ray._private.node import Node
from ray._private.parameter import RayParams

ports = {"min_worker_port": 0, "max_worker_port": 0, "dashboard_agent_listen_port": 0}
node = Node(RayParams(gcs_address=sys.argv[1], num_cpus=2, **ports), head=False)
print("Ray runtime started", flush=True)
signal.pause()
