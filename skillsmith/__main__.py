"""The `skill` and `skillsmith` commands."""

import sys


def main() -> None:
    args = sys.argv[1:]
    # An agent's hook is called on every step that it takes, so it skips the command line's imports.
    if args[:2] == ["hooks", "run"] and not {"git", "-h", "--help"}.intersection(args):
        from skillsmith.hooks.screen import serve

        serve(args[2:])

    import gc

    # Most of a short command is imports, which make no garbage; and there is no need to tidy up at the end.
    gc.set_threshold(100_000)
    from skillsmith.cli.app import run

    code = run(args)
    gc.freeze()
    sys.exit(code)


if __name__ == "__main__":
    main()
