import pytest

import skillsmith


@pytest.fixture(autouse=True)
def default_host_folders(monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def sweeper(project):
    """A governed skill's folder, linked for the agents."""
    folder = project.adopt()
    skillsmith.link(project.library, ["sweeper"])
    return folder
