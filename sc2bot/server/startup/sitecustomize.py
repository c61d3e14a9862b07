"""Applies sc2bot.compat at start-up, in each Python process that has this folder on PYTHONPATH."""

import importlib.machinery
import importlib.util
import os
import sys


def _load(spec: "importlib.machinery.ModuleSpec | None") -> object:
    if spec is None or spec.loader is None:
        return None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


_here = os.path.dirname(os.path.abspath(__file__))

# compat.py is loaded by path, because importing the package would slow down every process.
_compat = os.path.join(_here, os.pardir, os.pardir, "compat.py")
_names = vars(_load(importlib.util.spec_from_file_location("_sc2bot_compat", _compat)))
if os.environ.get("SC2PATH", "") == os.environ.get("SC2BOT_STAND_IN"):
    _names["_PATCHES"].update(importlib.import_module("sc2bot_map_files").PATCHES)
_names["enable_pysc2"]()

# Python runs only the first sitecustomize that it finds, so run the one that this file hides.
_last_place = max(place for place, folder in enumerate(sys.path) if os.path.abspath(folder) == _here)
_load(importlib.machinery.PathFinder.find_spec("sitecustomize", sys.path[_last_place + 1 :]))
