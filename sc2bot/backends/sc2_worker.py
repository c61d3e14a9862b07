"""The other end of a GameProcess: reads calls on stdin and answers on stdout, until stdin closes."""

import contextlib
import os
import pickle
import shutil
import sys
import tempfile
from typing import IO


def main() -> None:
    tempfile.tempdir = scratch = sys.argv[1]
    # The game inherits the standard streams, and must neither read the calls nor print into the replies.
    calls, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    try:
        _serve(calls, replies)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _serve(calls: IO[bytes], replies: IO[bytes]) -> None:
    from sc2bot.backends.sc2_game import Game

    with contextlib.closing(Game()) as game, contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            method, arguments = pickle.load(calls)
            try:
                reply = True, getattr(game, method)(*arguments)
            except Exception as error:  # pysc2 raises many kinds, and the remedy is always a new game
                reply = False, str(error) or type(error).__name__
            pickle.dump(reply, replies)
            replies.flush()


if __name__ == "__main__":
    main()
