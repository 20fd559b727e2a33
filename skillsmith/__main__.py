"""The `skill` and `skillsmith` commands."""

import os
import sys


def main() -> None:
    args = sys.argv[1:]
    # An agent's hook is called on every step that it takes, so it skips the command line's imports.
    if args[:2] == ["hooks", "run"] and not {"git", "-h", "--help"}.intersection(args):
        from skillsmith.hooks.screen import serve

        serve(args[2:])

    import atexit
    import gc

    # Most of a short command is imports, which make no garbage.
    gc.set_threshold(300_000)
    codes: list[int] = []
    atexit.register(_leave, codes)  # The first to be registered is the last to run.
    from skillsmith.cli.app import run

    codes.append(run(args))
    sys.exit(codes[0])


def _leave(codes: list[int]) -> None:
    """End a command that has returned, without freeing each object. Threads and exit handlers are done."""
    if codes:
        try:
            sys.stdout.flush()
            sys.stderr.flush()
        finally:
            os._exit(codes[0])


if __name__ == "__main__":
    main()
