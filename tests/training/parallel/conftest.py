"""Ray reaches out by itself, so every test that starts it does so in a network that has only loopback."""

import contextlib
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

ROOT = Path(__file__).resolve().parents[3]
PATIENCE_SECONDS = 300


class Namespace:
    def __init__(self, holder, enter, scratch):
        self._holder, self._enter, self.scratch = holder, enter, scratch
        self._started = []
        self.environment = {
            "PYTHONPATH": str(ROOT),
            "RAY_TMPDIR": str(scratch),
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
        }

    def python(self, *arguments, **environment):
        """Starts Python as a shell's job: in a process group of its own. `output()` gives what it printed."""
        log = self.scratch / f"{len(self._started)}.log"
        with log.open("wb") as file:
            process = subprocess.Popen(
                [*self._enter, sys.executable, *map(str, arguments)],
                env=os.environ | self.environment | environment,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )
        process.output = log.read_text
        self._started.append(process)
        return process

    def wait_until(self, condition, *running, seconds=PATIENCE_SECONDS):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            for process in running:
                assert process.poll() is None, process.output()
            assert time.monotonic() < deadline, [each.output() for each in self._started]
            time.sleep(0.25)
        return result

    def processes(self, named=""):
        """All that live in it, even orphans."""
        network, found = os.readlink(f"/proc/{self._holder.pid}/ns/net"), []
        for process in psutil.process_iter():
            with contextlib.suppress(OSError, psutil.Error):
                inside = os.readlink(f"/proc/{process.pid}/ns/net") == network
                if inside and process.pid != self._holder.pid and named in " ".join(process.cmdline()):
                    found.append(process)
        return found

    def listening_addresses(self):
        command = [*self._enter, "ss", "--listening", "--tcp", "--udp", "--numeric", "--no-header"]
        rows = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
        return {row.split()[4].rpartition(":")[0].strip("[]").removeprefix("::ffff:") for row in rows}

    def attempts_to_leave(self):
        """The kernel's count of connections and packets for which it had no route."""
        names, counts = Path(f"/proc/{self._holder.pid}/net/snmp").read_text().splitlines()[:2]
        return int(counts.split()[names.split().index("OutNoRoutes")])

    def kill(self, processes):
        for process in processes:
            with contextlib.suppress(psutil.Error):
                process.kill()

    def close(self):
        while left := self.processes():
            self.kill(left)
        for process in self._started:
            process.wait()


@pytest.fixture
def namespace():
    if missing := [tool for tool in ("unshare", "nsenter", "ip", "ss") if not shutil.which(tool)]:
        pytest.skip(f"Ray is tested only in a loopback-only network namespace, which needs {missing[0]}.")
    make, enter = ([], []) if os.geteuid() == 0 else (["-r"], ["-U", "--preserve-credentials"])
    hold = ["unshare", *make, "-n", "sh", "-c", "ip link set lo up && echo ready && exec cat"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # Ray's sockets need a short path.
    with (
        subprocess.Popen(hold, text=True, **pipes) as holder,
        tempfile.TemporaryDirectory(dir="/tmp") as path,
    ):
        if holder.stdout.readline() != "ready\n":
            pytest.skip(f"Ray is tested only in a loopback-only network namespace: {holder.stderr.read()}")
        with contextlib.closing(
            Namespace(holder, ["nsenter", "-t", str(holder.pid), *enter, "-n"], Path(path))
        ) as made:
            yield made
