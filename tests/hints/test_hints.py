"""A command in a hint is a plain template, or else it is run as it was printed."""

from collections import Counter

import pytest

from tests.hints.desk import Desk
from tests.hints.situations import SITUATIONS
from tests.hints.source import hints, hints_in

NO_HINTS = [
    "agents.endings.garbled: gemini --acp",  # How a command in the settings might look.
    "cli.app._invoke: run",
    "cli.app._print_version: {}",
    "cli.reference.reference: {}",
    "cli.reference: make docs",
    "cli.story._apart: demo",
    "cli.story.scene: {}",
    "hooks.screen.serve: hooks run {}",
    "logs.seal.to_line: {} -->",
    "rules.drift.bundle._citations: run",
    r"rules.drift.citations.through_skillsmith: run {}{} +--(?=\s)",
    r"rules.drift.new_options._is_mentioned: run)\b.*[ \[])",
    "store.git.commits.wait_for_orphan: git commit",
]
"""Patterns, titles and messages that name a command without proposing it."""

IN_INTEROP = [
    "agents.presets: npm install -g @agentclientprotocol/claude-agent-acp",
    "agents.presets: npm install -g @agentclientprotocol/codex-acp",
    "agents.presets: npm install -g @google/gemini-cli",
    "agents.presets: claude-agent-acp --cli auth login",
    "agents.presets: codex-acp cli login",
    "hooks.install._uncallable: pipx install .",
    "store.git.filters.require_filters: git lfs install",
    "store.git.filters.require_filters: git-crypt unlock",
]
"""tests/interop runs these with the real programs."""

UNTRIED_AGENTS = ["agents.presets: opencode auth login", "agents.presets: goose configure"]
"""Neither printed nor run: no test starts these two agents."""


def test_each_complete_command_has_a_situation():
    """Add a row to situations.py under the key that this names, or give the command a placeholder."""
    complete = Counter(hint.key for hint in hints() if not hint.is_template)
    excused = Counter([*NO_HINTS, *IN_INTEROP, *UNTRIED_AGENTS])
    assert list(complete - excused - Counter(situation.hint for situation in SITUATIONS)) == []
    assert list(excused - complete) == []


def test_commands_are_found_however_they_are_written():
    source = '''
def fail(name):
    """Not `skillsmith list`."""
    say(f"Next: skillsmith show {name}    (to read it)")
    return "`revise` it, or else `git stash`, then " "`skillsmith apply {skill} -m TEXT`"
'''
    found = list(hints_in(source, "here"))
    assert [(hint.key, hint.is_template) for hint in found] == [
        ("here.fail: show {}", False),
        ("here.fail: git stash", False),
        ("here.fail: apply {} -m TEXT", True),
    ]
    assert found[0].printed_in("Next: skillsmith show 'a b'    (to read it)") == "skillsmith show 'a b'"
    assert found[0].printed_in("Or: skillsmith show a") is None


@pytest.mark.parametrize(
    ("situation", "seat"),
    [pytest.param(one, seat, id=f"{one.hint} ({seat})") for one in SITUATIONS for seat in one.seats],
)
def test_a_hint_does_what_it_says(project, monkeypatch, situation, seat):
    situation.play(Desk(project, seat, monkeypatch), [hint for hint in hints() if hint.key == situation.hint])
