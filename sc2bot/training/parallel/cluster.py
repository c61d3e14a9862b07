"""Starts a Ray that stays on this machine, or joins a cluster."""

import contextlib
import logging
import os
import signal
import socket
import threading
from collections.abc import Iterator
from typing import Any
from unittest import mock
from urllib.parse import urlsplit

import grpc
import psutil
import ray

from sc2bot.errors import UserError

_ANSWER_SECONDS = 3
_EXIT_SECONDS = 3

_LOCAL_ENVIRONMENT = {
    # Despite its name, this keeps every platform's Ray on 127.0.0.1.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    # Actors have an environment of their own, so they could not use workers started beforehand.
    "RAY_enable_worker_prestart": "0",
    "RAY_prestart_worker_first_driver": "0",
}


def connected(address: str | None, actors: int) -> contextlib.AbstractContextManager[None]:
    """Connect to Ray for the block. If the calling program is connected, reuse that and leave it open."""
    if ray.is_initialized():
        if address is not None:
            raise UserError("This program is already connected to Ray. Leave out ray_address to use that.")
        return contextlib.nullcontext()
    return _local(actors) if address is None else _joined(address)


@contextlib.contextmanager
def _local(actors: int) -> Iterator[None]:
    from ray._private import node, ray_constants

    this_process = psutil.Process()
    earlier = set(this_process.children())
    started: set[psutil.Process] = set()
    try:
        with (
            mock.patch.dict(os.environ, _LOCAL_ENVIRONMENT),
            mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),  # read when Ray was imported
            # Without a dashboard, all this server does is usage reporting, and it queries the clouds'
            # metadata addresses even when that is off.
            mock.patch.object(node.Node, "start_api_server", lambda *_, **__: None),
        ):
            try:
                # Looking for TPUs can lead to a metadata address too.
                _init("local", num_cpus=actors, num_gpus=0, resources={"TPU": 0}, include_dashboard=False)
            except Exception as error:  # Ray raises many kinds
                raise UserError(f"Ray did not start: {error}") from None
            finally:
                started = set(this_process.children()) - earlier
        yield
    finally:
        _shut_down(started)


def _shut_down(started: set[psutil.Process]) -> None:
    """Shut Ray down, then kill and wait for its processes and their children, which Ray leaves."""
    for process in list(started):
        with contextlib.suppress(psutil.Error):
            started.update(process.children(recursive=True))
    try:
        ray.shutdown()
    finally:
        for process in started:
            with contextlib.suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(started, _EXIT_SECONDS)


@contextlib.contextmanager
def _joined(address: str) -> Iterator[None]:
    _check_answers(address)
    try:
        try:
            _init(address)
        except Exception as error:  # Ray raises many kinds
            raise UserError(
                f"Cannot join the Ray cluster at {address}. This machine must be one of its nodes, with the "
                f"same Python and Ray. Ray says: {error.__cause__ or error}"
            ) from None
        yield
    finally:
        ray.shutdown()


def _check_answers(address: str) -> None:
    """Fail fast if no Ray cluster answers. Ray itself would keep trying for minutes."""
    parts = urlsplit(f"//{address}")
    try:
        socket.create_connection((parts.hostname, parts.port or 0), _ANSWER_SECONDS).close()
        # Another program may hold the port: Redis has the same default. A plain channel cannot check TLS.
        if os.environ.get("RAY_USE_TLS", "0").lower() not in ("1", "true"):
            with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
                grpc.channel_ready_future(channel).result(_ANSWER_SECONDS)
        return
    except grpc.FutureTimeoutError:
        reason = "something else listens there"
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error)
    raise UserError(
        f"No Ray cluster answers at {address}: {reason}. Give the address that `ray start --head` printed, "
        "or leave out --ray_address to start Ray on this machine."
    )


def _init(address: str, **options: Any) -> None:
    handler = signal.getsignal(signal.SIGTERM)
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR, **options)
    finally:
        # Ray's own handler exits at once, without a checkpoint.
        if handler is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)
