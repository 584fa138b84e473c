"""The entry point. It imports late, so that even the earliest Ctrl-C gives no traceback."""

import sys


def start() -> None:
    try:
        from localagent.cli.main import main

        main()
    except KeyboardInterrupt:
        sys.exit("\nAborted!")


if __name__ == "__main__":
    start()
