"""Holds the engine against the real game, and writes the tables of docs/fidelity.md.

    python scripts/benchmarks/fidelity.py --replays=FOLDER --write
    python scripts/benchmarks/fidelity.py --rows=closed_loop,mining --half=fitting --constant=NAME=VALUE

Constants are fitted on the fitting half, which is the even-numbered episodes. The page reports the others.
"""

import argparse
import os
import sys
import time
from pathlib import Path

import fidelity_agents as agents
import fidelity_fights as fights
import fidelity_published as published
import fidelity_replays as replays
from _tables import markdown_table, replace_table
from fidelity_trial import HALVES, Trial

from sc2bot.errors import UserError

PAGE = "docs/fidelity.md"
ROWS = {
    "closed_loop": fights.closed_loop,
    "shards": replays.shards,
    "banelings": fights.banelings,
    "roach_script": agents.roach_script,
    "marine_script": agents.marine_script,
    "mining": replays.mining,
    "bank": replays.bank,
    "times": replays.times,
    "roaches": fights.roaches,
    "fights": fights.fights,
    "random": published.random_agent,
    "beacon": published.scripted_beacon,
    "footprints": published.footprints,
}


def constant(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    return name, float(value)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--replays",
        type=Path,
        default=os.environ.get("SC2BOT_TEST_REPLAYS"),
        help=f"the folder of the replays that {PAGE} lists (default: $SC2BOT_TEST_REPLAYS)",
    )
    parser.add_argument("--rows", default=",".join(ROWS), help="some of: %(default)s")
    parser.add_argument("--half", choices=HALVES, default="held-out")
    parser.add_argument(
        "--constant",
        type=constant,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="try another value for one of maps/common/constants.yaml",
    )
    parser.add_argument("--quick", action="store_true", help="a fifth of the runs")
    parser.add_argument("--write", action="store_true", help=f"rewrite the tables of {PAGE}")
    arguments = parser.parse_args()
    arguments.rows = arguments.rows.split(",")
    if unknown := [row for row in arguments.rows if row not in ROWS]:
        parser.error(f"there is no row {unknown[0]!r}; choose from {', '.join(ROWS)}")
    if arguments.write and (
        arguments.rows != list(ROWS) or arguments.half != "held-out" or arguments.constant or arguments.quick
    ):
        parser.error("--write reports every row, on the held-out half, with the engine's own constants")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    trial = Trial(arguments.replays, arguments.half, dict(arguments.constant), arguments.quick)
    tables, summary = {}, []
    for name in arguments.rows:
        began = time.process_time()
        row = ROWS[name](trial)
        print(f"{name}: {time.process_time() - began:.0f} s of CPU", file=sys.stderr)
        if row.details:
            tables[name] = row.details
        summary.append((row.check, row.target, row.measured, row.verdict))
    tables["summary"] = markdown_table(("Check", "Target", "Engine", "Met"), summary)
    for name, table in tables.items():
        print()
        if arguments.write:
            replace_table(PAGE, name, table)
        else:
            print(table)


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(str(error))
