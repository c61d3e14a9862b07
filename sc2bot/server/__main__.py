"""What pysc2 starts in place of the game's executable."""

import argparse
import os
import signal
import sys
import threading
import time

from sc2bot.server.transport import LOOPBACK, Listener

_PARENT_CHECK_SECONDS = 0.5


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="sc2bot's stand-in for the game", allow_abbrev=False, add_help=False
    )
    parser.add_argument("-listen", default=LOOPBACK[0], choices=LOOPBACK)
    parser.add_argument("-port", type=int, required=True)
    parser.add_argument("-parent", type=int, default=os.getppid())
    arguments, _ignored = parser.parse_known_args()
    # Ctrl-C reaches the whole process group, and the program may still want to save a replay.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, args=(arguments.parent,), daemon=True).start()
    try:
        listener = Listener(arguments.listen, arguments.port)
    except (OSError, OverflowError) as error:
        sys.exit(f"sc2bot: cannot listen on {arguments.listen}, port {arguments.port}: {error}")

    from sc2bot.server.session import Session

    listener.serve(Session())


def _exit_with_parent(parent: int) -> None:
    """Ends the server if its client is killed, since no `quit` comes then."""
    while os.getppid() == parent:
        time.sleep(_PARENT_CHECK_SECONDS)
    os._exit(0)


if __name__ == "__main__":
    main()
