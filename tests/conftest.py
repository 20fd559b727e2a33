import compileall
import os
import signal
import sys
from pathlib import Path

import freezegun
import pytest
from hypothesis import HealthCheck, settings

import skillsmith
from tests.quick import Quick
from tests.replay import ReplayingProject

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Or else `--durations` reports a frozen test in years.
freezegun.configure(extend_ignore_list=["_pytest.timing"])

# A shell ignores SIGINT in a background job, and the processes that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="run only the first tests of each slow file")


def pytest_configure(config):
    if config.getoption("quick"):
        config.pluginmanager.register(Quick())
    if sys.dont_write_bytecode and not hasattr(config, "workerinput"):
        # Or else each command that a test starts would compile the package afresh.
        compileall.compile_dir(Path(skillsmith.__file__).parent, quiet=1)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A scratch home with a git identity, so that no test sees or touches the real one."""
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
        "[maintenance]\nauto = false\n"  # It is one more process after each commit.
    )
    for name in list(os.environ):
        if name.startswith(
            ("GIT_", "XDG_", "SKILLSMITH_", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME")
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return home


@pytest.fixture
def project(tmp_path, tmp_path_factory):
    return ReplayingProject(tmp_path / "project", tmp_path_factory.mktemp)
