"""What the comparisons with Stable-Baselines3 share."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib import metadata
from typing import Any


def sb3_name() -> str:
    try:
        return f"Stable-Baselines3 {metadata.version('stable-baselines3')}"
    except metadata.PackageNotFoundError:
        raise SystemExit("This needs Stable-Baselines3: pip install -e '.[benchmark]'") from None


def fresh_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with fresh_process() as pool:
        return pool.submit(function, *arguments).result()
