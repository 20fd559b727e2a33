import json
import re

import pytest

from skillsmith.hooks.install import install, status
from skillsmith.hosts.shell import MAX_CHARACTERS, accepts
from tests.harness import rules
from tests.hooks.hosts import HOSTS, before_shell, send
from tests.hooks.test_install import FILES

APPLY = "apply notes --planned -m 'Add it' -y --accept 1a2b3c4d"


def decision(reply):
    return reply.get("decision") or reply["hookSpecificOutput"]["permissionDecision"]


@pytest.mark.parametrize(
    ("host", "mode", "expected"),
    [
        ("claude", "default", "ask"),
        ("claude", "acceptEdits", "ask"),
        ("claude", "auto", "deny"),
        ("claude", "bypassPermissions", "deny"),
        ("codex", "default", "deny"),
        ("gemini", None, "deny"),
    ],
)
def test_the_host_asks_or_else_denies(project, host, mode, expected):
    event = {**before_shell(host, f"skillsmith {APPLY}"), "permission_mode": mode}
    assert decision(send(project, host, event)) == expected
    assert decision(send(project, host, event, env={"SKILLSMITH_AGENT_RUN": "1"})) == "deny"
    assert send(project, host, before_shell(host, "skillsmith apply notes --planned -m It -y")) is None


@pytest.mark.parametrize(
    "line",
    [
        f"skill {APPLY}",
        f"cd /work && X=1 .venv/bin/skillsmith {APPLY} > out.log 2>&1",
        f"uv run python -m skillsmith {APPLY}",
        f'"$S" {APPLY}',
        'for key in 1a 2b; do keys="$keys --accept $key"; done; skillsmith adopt --all $keys',
        f'bash -lc "skillsmith {APPLY}"',
        f'out="$(skillsmith {APPLY})"',
        f"out=`skillsmith {APPLY}`",
        f'echo "$(skillsmith {APPLY})"',
        f"# It's agreed.\nskillsmith {APPLY}",
        f"cat > notes <<EOF\nIt's here.\nEOF\nskillsmith {APPLY}",
        "skillsmith adopt --all \\\n  --accept=1a2b3c4d",
        "skillsmith apply notes -m 'Fix #12; at last' --accept 1a2b3c4d",
        'skillsmith apply notes -m "$(cat <<\'EOF\'\nIt\'s "done".\nEOF\n)" --accept 1a2b3c4d',
        f"{'true; ' * MAX_CHARACTERS}skillsmith {APPLY}",
    ],
    ids=lambda line: line[:40],
)
def test_an_answer_is_seen_however_it_is_written(line):
    assert accepts(line)


@pytest.mark.parametrize(
    "line",
    [
        "wget --accept pdf example.test",
        "skillsmith list; cd skillsmith && wget --accept pdf example.test",
        "skillsmith run fetch -- --accept-language en",
        "skillsmith observe notes 'the --accept option is unclear'",
        f'git commit -m "Explain skillsmith {APPLY}"',
        "git commit -m 'Explain `--accept`'",
        "grep -r -- --accept skillsmith",
    ],
)
def test_other_talk_of_the_option_is_left_alone(line):
    assert not accepts(line)


@pytest.mark.parametrize("host", HOSTS)
def test_the_installed_hooks_see_the_shell_and_earlier_ones_are_said_to_lack_that(project, host):
    install(host, project.root)
    path, event = project.root / FILES[host], before_shell(host, "")
    whole = path.read_text()
    settings = json.loads(whole)
    groups = settings["hooks"][event["hook_event_name"]]
    (watching,) = (group for group in groups if re.fullmatch(group["matcher"], event["tool_name"]))

    groups.remove(watching)
    path.write_text(json.dumps(settings, indent=2) + "\n")

    assert "hooks/partial" in rules(status(project.root).findings)
    assert install(host, project.root).changed and path.read_text() == whole
