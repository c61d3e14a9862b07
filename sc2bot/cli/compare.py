"""sc2bot compare"""

from collections.abc import Sequence

from sc2bot.analysis.tables import FORMATS, check_format
from sc2bot.cli.command import Subcommand
from sc2bot.cli.setting_flags import given_settings


def main(argv: Sequence[str]) -> int:
    command = Subcommand(
        "compare RUN... [FLAGS]",
        "Tests the runs, and groups those that differ only in their seed. Gives each group's mean and "
        "interquartile mean with a 95% bootstrap interval over the seeds, and its steps and minutes.",
        ["compare model/DefeatRoaches-dqn-sweep", "compare model/dqn model/ppo --format=markdown"],
    )
    command.option("format", f"{', '.join(FORMATS)}. Default: table.")
    command.option("episodes", "Episodes in each run's test. Default: 100.")
    command.option("seed", "Chooses the games, which are the same for every run. Default: 0.")
    command.option("checkpoint", "best, last or a step. Default: best.")
    runs = command.parse(argv)
    settings = given_settings(command)
    check_format(table_format := str(settings.pop("format", "table")).lower())

    from sc2bot.analysis.comparison import compare

    print(compare(*runs, **settings).text(table_format))
    return 0
