import importlib.util
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def run_fresh(code):
    """In a new interpreter, where nothing has enabled or imported pysc2 yet."""
    result = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)], capture_output=True, text=True, cwd=ROOT, timeout=120
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()[-1]


def test_pysc2_imports_with_the_native_parser_even_after_a_failed_attempt():
    printed = run_fresh("""
        import random, sys
        try:
            import pysc2.env.sc2_env
        except TypeError:
            pass
        else:
            sys.exit("pysc2 imports by itself, so this test shows nothing")

        from sc2bot.compat import enable_pysc2
        shuffle, finders = random.shuffle, len(sys.meta_path)
        enable_pysc2()
        enable_pysc2()
        assert len(sys.meta_path) == finders + 1

        import pysc2.env.sc2_env
        from google.protobuf.internal import api_implementation
        from s2clientprotocol import sc2api_pb2 as api
        request = api.Request(step=api.RequestStep(count=8), id=3)
        assert api.Request.FromString(request.SerializeToString()).step.count == 8
        assert (api.Victory, api.ActionChat.Team) == (1, 2)
        assert random.shuffle is shuffle
        print(api_implementation.Type())
    """)
    assert printed == "upb"


def test_flags_work_unparsed_and_can_still_be_parsed():
    printed = run_fresh("""
        from sc2bot.compat import enable_pysc2
        enable_pysc2()
        from absl import flags
        from pysc2 import run_configs
        before = flags.FLAGS.sc2_timeout
        flags.FLAGS(["program", "--sc2_timeout=7"])
        print(before, flags.FLAGS.sc2_timeout)
    """)
    assert printed == "360 7"


def test_the_replay_tools_import():
    printed = run_fresh("""
        from sc2bot.compat import enable_pysc2
        enable_pysc2()
        from pysc2.lib import replay
        from s2protocol import versions
        print(callable(replay.get_replay_version), versions.build(75689).__name__)
    """)
    assert printed == "True s2protocol.versions.protocol75689"


@pytest.mark.parametrize("left_out", [(), ("replay",)], ids=["Linux", "macOS and Windows"])
def test_a_replay_newer_than_pysc2s_table_has_a_whole_version_in_either_wheel(tmp_path, left_out):
    # The wheels for macOS and Windows lack the package pysc2/lib/replay/.
    installed = importlib.util.find_spec("pysc2").submodule_search_locations[0]
    shutil.copytree(installed, tmp_path / "pysc2", ignore=shutil.ignore_patterns("converter", *left_out))
    printed = run_fresh(f"""
        import json, sys
        from unittest import mock
        sys.path.insert(0, {str(tmp_path)!r})
        from sc2bot.compat import enable_pysc2
        enable_pysc2()
        from pysc2.lib import replay
        from pysc2.run_configs.lib import RunConfig
        metadata = dict(GameVersion="5.0.15.95841", BaseBuild="Base95841", DataVersion="5364")
        with mock.patch("mpyq.MPQArchive") as archive:
            archive().extract.return_value = {{b"replay.gamemetadata.json": json.dumps(metadata).encode()}}
            version = RunConfig("", "", "", replay.get_replay_version(b"")).version
        print(hasattr(replay, "__path__"), version.game_version, version.build_version)
    """)
    assert printed == f"{not left_out} 5.0.15 95841"
