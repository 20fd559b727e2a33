"""A skill opens pull requests against `main`. The user says "No, we target `develop`", and says it once."""

import json
import re
import shlex
import subprocess

import pytest

import skillsmith
from tests.harness import COMMAND, Project
from tests.hooks.hosts import context, prompt, send, shell, stop, use

PULL_REQUESTS = {
    "SKILL.md": "---\nname: open-pr\ndescription: Open a pull request. Use when asked to.\n---\n\n"
    "Open it with `gh pr create --base main`.\n"
}
SAID = "No, we target develop."
RULE = "Open pull requests against develop."


def learning(reminder):
    """The command that a reminder gives, filled in."""
    command = re.search(r"`skillsmith (learn .*?)`", reminder)[1]
    return shlex.split(command.replace("RULE", shlex.quote(RULE)).replace("THEIR_WORDS", shlex.quote(SAID)))


def read_only(*folders):
    """Starts a command as a host's sandbox does, with these folders mounted read-only."""
    mounts = [f"mount --bind -o ro {shlex.join([str(one)] * 2)}" for one in folders]
    return ["unshare", "--map-root-user", "--mount", "sh", "-ec", "; ".join([*mounts, 'exec "$@"']), "sh"]


@pytest.mark.parametrize("host", ["claude", "codex"])
@pytest.mark.parametrize("where", ["root", "subfolder", "worktree", "read-only"])
def test_a_correction_is_given_once(project, home, tmp_path, host, where):
    project.adopt("open-pr", PULL_REQUESTS)
    skillsmith.link(project.library, ["open-pr"])
    project.commit_all()
    root, sandbox = project.root, []
    if where == "worktree":
        project.git("worktree", "add", "--quiet", str(root := tmp_path / "side"))
    if where == "read-only":
        sandbox = read_only(root / "skills", root / ".git", home)
        if subprocess.run(shlex.join([*sandbox, "true"]), shell=True, capture_output=True).returncode:
            pytest.skip("this system gives no mount namespace")
    place = Project(root / "src/web" if where == "subfolder" else root, init=False)
    load = use(host, "open-pr") if host == "claude" else shell(f"cat {root}/.agents/skills/open-pr/SKILL.md")

    assert RULE not in context(send(place, host, load))
    assert place.git("status", "--porcelain") == ""
    reminder = context(send(place, host, prompt(host, SAID)))
    subprocess.run([*sandbox, *COMMAND, *learning(reminder)], cwd=place.root, check=True, capture_output=True)
    ledger = root / "skills/open-pr/LEARNINGS.md"
    assert (RULE in ledger.read_text()) == (where != "read-only")
    assert send(place, host, stop(host)) is None
    assert RULE in ledger.read_text()

    assert f"- {RULE}" in json.dumps(send(place, host, load, "the next day"))
    shown = place.show("open-pr")
    assert [(row.evidence, row.run) for row in shown.observations] == [(SAID, shown.runs[-1].id)]
    assert shown.versions[0].uses == 2
