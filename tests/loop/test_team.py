"""Two clones and a bare remote. The teammate has only git."""

import subprocess

import pytest

import skillsmith
from tests.harness import Project, edit, refusal, rules, write

SKILL_MD = """\
---
name: release
description: Cut a release. Use it when asked to ship a version.
---

## Prepare

Update the verison number in the manifest.

Never force-push to a shared branch.

## Publish

Open the pull request against main.

## Announce

Post the notes in the team channel.

```yaml skill-policy
protect: [README.md]
```
"""
MAIN = "skills/release/SKILL.md"


class Team:
    def __init__(self, project, tmp_path):
        project.adopt("release", {"SKILL.md": SKILL_MD})
        remote = tmp_path / "remote.git"
        subprocess.run(["git", "clone", "--quiet", "--bare", project.root, remote], check=True)
        project.git("remote", "add", "origin", str(remote))
        self.owner, self.host = project, Project(remote, init=False).clone(tmp_path / "host")
        write(self.host.root, {".git/info/attributes": "*.md merge=text\n"})  # as GitHub merges

    def branch(self, name):
        self.owner.git("fetch", "--quiet", "origin")
        self.owner.git("switch", "--quiet", "--no-track", "--create", name, "origin/main")

    def revise(self, old, new, **options):
        edit(self.owner.draft("release") / "SKILL.md", old, new)
        self.owner.apply("release", f"Say {new}", **options)
        self.owner.git("push", "--quiet", "origin", "HEAD")

    def edit_on_the_web(self, branch, old, new, message):
        self.host.git("switch", "--quiet", "--create", branch, "main")
        edit(self.host.root / MAIN, old, new)
        self.host.commit_all(message)
        self.host.git("push", "--quiet", "origin", branch)

    def ci(self, branch):
        """The errors of a pull request's check."""
        self.host.git("fetch", "--quiet")
        self.host.git("switch", "--quiet", "--detach", f"origin/{branch}")
        found = self.host.check(since="origin/main", gate=True)
        self.host.git("switch", "--quiet", "main")
        return [finding for finding in found if finding.severity == "error"]

    def merge(self, branch, *options):
        """Merge a pull request, and run the main branch's job."""
        assert self.ci(branch) == []
        self.host.git("merge", "--no-commit", *(options or ["--no-ff"]), f"origin/{branch}")
        self.host.commit_all(f"Merge {branch}")
        done = skillsmith.apply_committed(self.host.library)
        assert (done.ok, done.unsealed, self.host.check()) == (True, [], [])
        self.host.git("push", "--quiet", "origin", "main")
        return [one.message for one in done.sealed]


@pytest.fixture
def team(project, tmp_path):
    return Team(project, tmp_path)


def test_a_month(team):
    owner, host = team.owner, team.host
    team.edit_on_the_web("typo", "verison", "version", "Fix a typo")
    assert rules(host.check(since="origin/main")) == ["guard/trace"]
    assert team.merge("typo") == ["Fix a typo"]

    # Two pull requests on different paragraphs, whose logs conflict. Whoever merges keeps one side.
    team.branch("develop")
    target = skillsmith.learn(owner.library, "release", "Target develop.").observation.id
    team.revise("against main", "against develop", closes=[target])
    team.branch("mail")
    mail = skillsmith.learn(owner.library, "release", "Announce by mail.").observation.id
    team.revise("in the team channel", "to the mailing list", closes=[mail])
    assert team.merge("develop") == []
    assert team.merge("mail", "--no-ff", "-Xours") == ["Seal the merged revisions"]

    team.branch("steps")
    team.revise("in the manifest", "in the manifest and the lock file")
    team.revise("## Announce", "## Tell everyone")
    assert team.merge("steps", "--squash") == []

    team.branch("undo")
    skillsmith.commit(skillsmith.propose_rollback(owner.library, "release", "The lock file is generated"))
    owner.git("push", "--quiet", "origin", "HEAD")
    assert team.merge("undo") == []

    shown, text = host.show("release"), (host.root / MAIN).read_text()
    assert shown.sealed and "lock file" not in text and "## Announce" in text
    assert {row.id for row in shown.observations if row.status != "watching"} == {target, mail}
    assert len(shown.revisions) == 8
    for branch, old, new in (("a", "develop", "main"), ("b", "to the mailing list", "in the team channel")):
        team.edit_on_the_web(branch, old, new, "Tidy up")
        assert rules(team.ci(branch)) == ["ask/lesson"]


def test_an_answer_on_the_branch_holds_after_a_squash_with_other_work(team):
    team.edit_on_the_web("risky", "Never force-push to a shared branch.\n", "", "Shorten it")
    (question,) = team.ci("risky")
    assert f"--committed --accept {question.key}" in question.hint
    team.owner.git("fetch", "--quiet", "origin")
    team.owner.git("switch", "--quiet", "risky")
    assert team.owner.json("apply", "--committed")["unsealed"] == ["release"]
    assert team.owner.cli("apply", "release", "--committed", "--accept", question.key).returncode == 0
    team.owner.git("push", "--quiet")
    team.edit_on_the_web("typo", "verison", "version", "Fix a typo")
    team.host.git("switch", "--quiet", "main")
    team.host.git("merge", "--quiet", "typo")
    team.host.git("push", "--quiet", "origin", "main")
    team.merge("risky", "--squash")


def test_what_fails_the_gate_is_named_and_the_rest_is_sealed(project):
    project.adopt("release", {"SKILL.md": SKILL_MD})
    project.adopt()
    edit(project.root / MAIN, "[README.md]", "[]")
    edit(project.folder("sweeper") / "SKILL.md", "to delete crash", "to clear away crash")
    assert skillsmith.apply_committed(project.library).unsealed == ["release", "sweeper"]
    project.commit_all("Reword")
    assert rules(f for f in project.check(since="HEAD~", gate=True) if f.severity == "error") == [
        "guard/protect"
    ]
    done = project.cli("apply", "--committed")
    assert (done.returncode, "Not sealed: release" in done.stdout) == (1, True)
    assert (project.show("sweeper").sealed, project.show("release").sealed) == (True, False)


def test_a_version_within_a_squash_is_not_blamed_on_the_clone(team):
    team.branch("steps")
    team.revise("verison", "version")
    team.revise("## Announce", "## Tell everyone")
    team.merge("steps", "--squash")
    (finding,) = refusal(skillsmith.propose_rollback, team.host.library, "release", "Back", to="0.1.1")
    assert ("0.1.0" in finding.hint, "unshallow" in finding.hint) == (True, False)


@pytest.mark.parametrize("form", ["text", "github"])
def test_a_reviewer_sees_a_questions_words_once(project, form):
    head = "---\nname: notes\ndescription: Takes notes. Use when asked.\n---\n\nWrite it down.\n\n"
    folder = project.adopt("notes", {"SKILL.md": f"{head}Never delete the old notes.\n"})
    edit(folder / "SKILL.md", "Never delete the old notes.", "")
    project.commit_all()
    shown = project.cli("check", "--since", "HEAD~", "--gate", "--format", form).stdout
    assert shown.count("Never delete the old notes.") == 1
