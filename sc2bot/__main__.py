import sys

from sc2bot.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
