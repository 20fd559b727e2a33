"""The `skill` and `skillsmith` commands."""

import sys


def main() -> None:
    args = sys.argv[1:]
    # An agent's hook is called on every step that it takes, so it goes round the command line's imports.
    if args[:2] == ["hooks", "run"] and not {"git", "-h", "--help"}.intersection(args):
        from skillsmith.hooks.screen import serve

        serve(args[2:])

    from skillsmith.cli.app import run

    sys.exit(run(args))


if __name__ == "__main__":
    main()
