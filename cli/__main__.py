"""The program's entry. Ctrl-C is quiet from here on, even while the rest is being imported."""

import sys


def start() -> None:
    try:
        from littletown.cli.main import main
    except KeyboardInterrupt:
        sys.exit(130)
    main()


if __name__ == "__main__":
    start()
