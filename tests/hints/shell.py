"""Typing a command line as it was printed."""

import io
import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from unittest import mock

from skillsmith.cli import app, terminal

OWN_WORDS = {"TEXT": "I compared both reports", "DIR": "theirs"}


def type_in(line, cwd, keys=None, env=None):
    """The exit code, and all that was printed. With `keys`, a person types those at a terminal.

    Our own command runs in this process, and any other line in a shell.
    """
    if not line.startswith("skillsmith "):
        path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
        variables = {**os.environ, "PATH": path, "GIT_EDITOR": "true", **(env or {})}
        pipes = {"input": keys or "", "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(["sh", "-ec", line], cwd=cwd, env=variables, text=True, **pipes)
        return done.returncode, done.stdout
    line, is_piped, _ = line.partition(" <<'EOF'")
    with _streams(keys, is_terminal=keys is not None and not is_piped) as output, chdir(cwd):
        code = app.run(shlex.split(line)[1:])
        output.seek(0)
        return code, output.read()


def filled(template):
    """The command with the reader's own words in place of its placeholders."""
    return " ".join(
        shlex.quote(OWN_WORDS[word]) if word in OWN_WORDS else word for word in template.split(" ")
    )


@contextmanager
def _streams(keys, *, is_terminal):
    typed = io.TextIOWrapper(io.BytesIO((keys or "").encode()))
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8") as output,
        redirect_stdout(output),
        redirect_stderr(output),
        mock.patch.object(sys, "stdin", typed),
        mock.patch.object(terminal, "is_interactive", lambda: is_terminal),
    ):
        yield output
