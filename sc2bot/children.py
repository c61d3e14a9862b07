"""Internal. How to run one of this package's modules in a fresh Python process."""

import sys
from pathlib import Path


def module_command(module: str) -> list[str]:
    """Return a command like `python -m module` that finds this copy of sc2bot from any folder.

    Unlike multiprocessing's spawn, it does not import the parent's main module, which may load TensorFlow.
    """
    home = str(Path(__file__).resolve().parent.parent)
    # site-packages must keep its place on the path: pysc2 installs an `enum` that would hide Python's.
    code = (
        f"import runpy, sys; home = {home!a}; home in sys.path or sys.path.insert(0, home); "
        f"runpy.run_module({module!r}, run_name='__main__')"
    )
    return [sys.executable, "-P", "-c", code]
