import shutil
from pathlib import Path

import pytest

import skillsmith
from tests.harness import Project, contents, edit, refusal, rules, write
from tests.reports.sample import skill_md

ODD = {
    "lower/skill.md": skill_md("lower"),
    "upper/SKILL.MD": skill_md("upper"),
    "crlf/SKILL.md": skill_md("crlf").replace("\n", "\r\n"),
    "bom/SKILL.md": "\ufeff" + skill_md("bom"),
    "colon/SKILL.md": skill_md("colon", "Use when: asked: twice"),
    "bare/SKILL.md": "No frontmatter, and no line end",
    "empty/SKILL.md": "",
    "fence/SKILL.md": skill_md("fence", body="```sh\nleft open\n"),
    "outer/SKILL.md": skill_md("outer"),
    "outer/skills/inner/SKILL.md": skill_md("inner"),
    "周报 2/SKILL.md": skill_md("other-name"),
}

LEARNINGS = """\
    ## [LRN-20270104-001] correction
    **Status**: pending
    ### Summary
    Say "folder" | not "directory"

    ## [LRN-20270105-002] knowledge_gap
    **Status**: resolved
    ### Summary
    Settled long ago
    """


def adopt(project, *names, **options):
    return skillsmith.adopt(project.library, names, **options)


def plain(project, *names):
    write(project.root, {f"skills/{name}/SKILL.md": skill_md(name) for name in names})


@pytest.mark.parametrize("git", ["none", "untracked", "committed"])
def test_odd_skills_keep_their_bytes_and_their_faults(tmp_path, git):
    project = Project(tmp_path / "project", init=git != "none")
    write(project.root / "skills", {path: text.encode() for path, text in ODD.items()})
    if git == "committed":
        project.commit_all()
    faults = project.check()

    result = adopt(project)
    assert (len(result.adopted), len(result.commits), result.ok) == (len(ODD), 1, True)
    after = contents(project.root / "skills")
    assert all(
        after[path].startswith(text.encode()) and b"Self-ref" in after[path] for path, text in ODD.items()
    )
    assert after["crlf/SKILL.md"].count(b"\n") == after["crlf/SKILL.md"].count(b"\r\n")
    assert [f.identity for f in project.check()] == [f.identity for f in faults]

    again = adopt(project)
    assert (again.adopted, again.commits, again.findings, len(again.already)) == ([], [], [], len(ODD))
    assert contents(project.root / "skills") == after


@pytest.mark.parametrize(
    ("files", "rule"),
    [
        ({"SKILL.md": b"caf\xe9"}, "file/encoding"),
        ({"SKILL.md": skill_md("bad", body="```yaml skill-policy\nprotct: []\n```\n")}, "policy/invalid"),
        ({"LEARNINGS.md": b"caf\xe9"}, "file/encoding"),
        ({"CHANGELOG.md": b"caf\xe9"}, "file/encoding"),
        ({"LEARNINGS.md/2026.md": "notes"}, "file/unusable"),
        ({"model.bin": bytes(3000)}, "file/too-large"),
    ],
)
def test_one_bad_skill_is_left_alone_and_stops_no_other(project, monkeypatch, files, rule):
    monkeypatch.setattr("skillsmith.store.files.MAX_FILE_BYTES", 2900)
    plain(project, "bad", "good")
    write(project.folder("bad"), files)
    project.commit_all()
    before = contents(project.folder("bad"))

    result = adopt(project)
    assert (result.adopted, [(f.skill, f.rule) for f in result.findings]) == (["good"], [("bad", rule)])
    assert contents(project.folder("bad")) == before


def test_never_writes_through_a_linked_skill_md(project):
    write(project.root, {"commands/deploy.md": skill_md("deploy")})
    project.folder("deploy").mkdir(parents=True)
    (project.folder("deploy") / "SKILL.md").symlink_to("../../commands/deploy.md")

    assert rules(adopt(project).findings) == ["file/link"]
    assert (project.root / "commands/deploy.md").read_text() == skill_md("deploy")


def test_a_linked_skill_is_committed_where_it_lives_and_a_stuck_repository_stops_no_other(project, tmp_path):
    plain(project, "own")
    others = {name: Project(tmp_path / name) for name in ("a-stuck", "z-shared")}
    for name, other in others.items():
        plain(other, name)
        other.commit_all()
        project.folder(name).symlink_to(other.folder(name))
    others["a-stuck"].git("switch", "--quiet", "--detach")

    result = adopt(project)
    assert (result.adopted, rules(result.findings)) == (["own", "z-shared"], ["git/detached"])
    assert others["z-shared"].git("log", "-1", "--format=%s") == "chore(z-shared): adopt the skill"


@pytest.mark.parametrize("init", [True, False])
def test_a_folder_that_is_one_skill(tmp_path, init):
    project = Project(tmp_path / "solo", init=init)
    write(project.root, {"SKILL.md": skill_md("solo"), "README.md": "Read me."})

    assert adopt(project).adopted == ["solo"]
    project.observe("solo")
    assert rules(skillsmith.audit(project.library).findings) == ["ledger/unreflected"]
    assert project.show("solo").sealed


def test_an_ignored_library_gets_a_repository_of_its_own(project):
    write(project.root, {".gitignore": ".claude/\n", ".claude/skills/notes/SKILL.md": skill_md("notes")})
    project.commit_all()

    assert rules(adopt(project).findings) == ["git/started"]
    assert (project.root / ".claude/skills/.git").is_dir()
    assert (project.git("status", "--short"), project.git("rev-list", "--count", "HEAD")) == ("", "1")
    assert project.check() == []


def test_no_repository_is_left_or_announced_when_nothing_is_adopted(tmp_path):
    project = Project(tmp_path / "project", init=False)
    write(project.folder("bad"), {"SKILL.md": b"caf\xe9"})

    assert rules(adopt(project).findings) == ["file/encoding"]
    assert [path.name for path in (project.root / "skills").iterdir()] == ["bad"]


def test_free_form_logs_are_kept_whole(project):
    logs = {
        "LEARNINGS.md": "# What I learnt\n\nSlow is smooth.\n\n| Tool | Verdict |\n|--|--|\n| jq | fine |\n",
        "CHANGELOG.md": "# History\n\nBy hand.\n\n## 1.2 (spring)\n\n* Shorter steps\n",
    }
    project.adopt("notes", {"SKILL.md": skill_md("notes"), **logs})

    for name, text in logs.items():
        lines = iter((project.folder("notes") / name).read_text().splitlines())
        assert all(line in lines for line in text.splitlines())
    assert project.check() == []


def test_adopting_again_never_resets_a_baseline(project):
    edit(project.adopt() / "SKILL.md", '"core.*"', '"*"')
    project.commit_all()

    assert rules(adopt(project).findings) == ["guard/trace"]
    assert rules(project.check()) == ["guard/delete", "guard/trace"]


def test_governed_skills_that_are_copied_in_share_one_commit(project, tmp_path):
    plain(project, "one", "two")
    adopt(project)
    other = Project(tmp_path / "other")
    shutil.copytree(project.root / "skills", other.root / "skills", ignore=shutil.ignore_patterns(".git*"))

    assert adopt(other).already == ["one", "two"]
    assert other.git("log", "--format=%s") == "chore(skills): track 2 skills"
    assert (other.git("status", "--short"), other.check()) == ("", [])


@pytest.mark.parametrize("name", ["outer", "skills/outer"])
def test_a_skill_inside_the_named_one_is_not_adopted_with_it(project, name):
    plain(project, "outer", "outer/inner")
    assert adopt(project, name).adopted == ["outer"]
    assert adopt(project).adopted == ["inner"]
    assert project.show("outer").sealed


def test_imports_open_entries_once(project):
    plain(project, "notes")
    write(project.root, {".learnings/LEARNINGS.md": LEARNINGS})

    imported = [adopt(project, "notes", import_from=Path(".learnings/LEARNINGS.md")).imported for _ in "12"]
    (row,) = project.show("notes").observations
    assert (imported, row.text, str(row.date)) == ([1, 0], 'Say "folder" | not "directory"', "2027-01-04")


def test_an_import_that_cannot_work_adopts_nothing(project):
    plain(project, "one", "two")
    write(project.root, {"good.md": LEARNINGS, "other.md": "# Notes\n"})

    assert rules(refusal(adopt, project, import_from=Path("good.md"))) == ["usage/options"]
    assert rules(refusal(adopt, project, "one", import_from=Path("other.md"))) == ["import/no-entries"]
    assert not project.show("one").governed


def test_a_large_library_goes_in_by_several_commits(project, monkeypatch):
    monkeypatch.setattr("skillsmith.loop.adopt.BATCH_SKILLS", 2)
    for name in "abcde":
        write(project.folder(name), {"SKILL.md": f"---\nname: {name}\ndescription: {name}\n---\n"})
    adopted = skillsmith.adopt(project.library)
    assert (adopted.adopted, len(adopted.commits)) == (list("abcde"), 3)
    assert (project.check(), project.git("status", "--short")) == ([], "")
