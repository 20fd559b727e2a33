"""The `skill` and `skillsmith` commands."""

import sys


def main() -> None:
    from skillsmith.cli.app import run

    sys.exit(run(sys.argv[1:]))


if __name__ == "__main__":
    main()
