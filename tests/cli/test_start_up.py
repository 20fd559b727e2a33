import subprocess
import sys

import pytest
import typer

from skillsmith.cli.app import COMMANDS, app

WORDS = ["", "text", "en", "json", "EN", "1", "-1", "0.5", ".", "no/such/file", True, False, None]


def outcome(converter, value, param, ctx):
    try:
        return repr(converter.coerce(value, param=param, ctx=ctx))
    except typer.BadParameter as error:
        return error.format_message()
    except Exception as error:
        return type(error)


@pytest.mark.parametrize("name", COMMANDS)
def test_values_convert_as_typer_converts_them(name):
    command = typer.main.get_command(app).commands[name]
    ctx = typer.Context(command)
    for param in command.get_params(ctx):
        ours, typers = param.get_runtime_param(), type(param).get_runtime_param(param)
        words = [word for word in WORDS if isinstance(word, str) or not param.type_descriptor.is_path]
        for value in [(), *((word,) for word in words)] if param.type_descriptor.is_variadic else words:
            assert outcome(ours, value, param, ctx) == outcome(typers, value, param, ctx), (param.name, value)


def imports(project, *args):
    argv = [sys.executable, "-X", "importtime", "-m", "skillsmith", *args]
    done = subprocess.run(argv, cwd=project.root, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


@pytest.mark.parametrize("line", ["check --skills skills --format json", "list", "show sweeper"])
def test_looking_does_not_import_pydantic(project, line):
    project.adopt()
    found = imports(project, *line.split())
    assert "typer" in found and "pydantic" not in found


def test_the_quick_exit_waits_for_threads_and_exit_handlers_and_their_output():
    program = """if True:
        import atexit, threading, skillsmith.__main__, skillsmith.cli.app

        def run(args):
            atexit.register(print, "handler")
            threading.Timer(0.1, print, ["thread"]).start()
            return 3

        skillsmith.cli.app.run = run
        skillsmith.__main__.main()
    """
    done = subprocess.run([sys.executable, "-E", "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()) == (3, ["thread", "handler"])
