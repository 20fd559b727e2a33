import datetime
import json
import shlex
import shutil
import subprocess

import pytest
from freezegun import freeze_time

import skillsmith
from skillsmith.survey import library_faults
from tests.harness import Project, edit, rules, write
from tests.hooks.hosts import send, start, use
from tests.mcp.clients import in_process

FOLDERS = ("skills/a", ".agents/skills/b", ".claude/skills/group/c", "apps/web/.claude/skills/d")


def make(root, *folders):
    for folder in folders:
        name = str(folder).rpartition("/")[2]
        text = f"---\nname: {name}\ndescription: Does job {name}.\n---\n\nSteps.\n"
        write(root, {f"{folder}/SKILL.md": text})


@pytest.fixture
def monorepo(project):
    make(project.root, *FOLDERS)
    assert sorted(skillsmith.adopt(project.library).adopted) == list("abcd")
    return project


def test_each_folder_gets_union_merges_and_nothing_is_wrong(monorepo):
    attributes = monorepo.git("ls-files", "*.gitattributes").split()
    tops = (".agents/skills", ".claude/skills", "apps/web/.claude/skills", "skills")
    assert attributes == [f"{top}/.gitattributes" for top in tops]
    for folder in FOLDERS:
        assert monorepo.git("check-attr", "merge", f"{folder}/LEARNINGS.md").endswith("union")
    skillsmith.link(monorepo.library, [])
    result = skillsmith.check(monorepo.library)
    assert (result.checked, result.findings) == (4, [])


def test_an_ungated_edit_is_seen_in_every_folder(monorepo):
    for folder in FOLDERS:
        edit(monorepo.root / folder / "SKILL.md", "Steps.", "Other steps.")
    monorepo.commit_all()
    audited = skillsmith.audit(monorepo.library).findings
    for findings in (monorepo.check(), monorepo.check(since="HEAD~1"), audited):
        assert sorted(f.skill for f in findings if f.rule == "guard/trace") == list("abcd")


def test_hooks_mcp_and_completion_see_a_packages_skill(monorepo):
    monorepo.observe("d", "security", "it prints the token")
    assert "it prints the token" in json.dumps(send(monorepo, "claude", start()))
    for name in ("d", "apps/web:d"):
        assert "skillsmith learn d " in json.dumps(send(monorepo, "claude", use("claude", name), name))
    with in_process(monorepo) as agent:
        assert agent.call("show", name="apps/web:d")["skill"] == "d"
        assert agent.call("check")["checked"] == 4
    asking = {"_SKILLSMITH_COMPLETE": "complete_bash", "COMP_WORDS": "skillsmith show ", "COMP_CWORD": "2"}
    assert sorted(monorepo.cli(env=asking).stdout.split()) == list("abcd")


def test_since_holds_a_folder_with_its_own_repository_to_its_seals(project):
    write(project.root, {".gitignore": ".claude/\n"})
    make(project.root, "skills/a", ".claude/skills/b")
    skillsmith.adopt(project.library)
    project.git("tag", "start")
    assert project.check(since="start") == []
    edit(project.root / ".claude/skills/b/SKILL.md", "Steps.", "Other steps.")
    assert [(f.skill, f.rule) for f in project.check(since="start")] == [("b", "guard/trace")]


def test_the_users_own_skills_are_checked_and_drafted_out_of_sight(project, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    make(home, "work/skills/mine", ".codex/skills/too")
    skillsmith.adopt(skillsmith.Library(cwd=project.root, user=True))
    assert project.json("check", "--user")["checked"] == project.json("audit", "--user")["audited"] == 2
    assert [skill["governed"] for skill in project.json("list", "--user")["skills"]] == [True, True]
    assert not project.draft("mine").is_relative_to(home / "work")


def test_a_shadow_is_named_with_who_loads_which(project, home):
    make(project.root, ".agents/skills/x", ".claude/skills/x", ".claude/skills/y", home / ".claude/skills/y")
    x, y = sorted(project.check(), key=lambda finding: finding.skill)
    assert rules([x, y]) == ["library/shadowed"]
    assert "Claude Code loads .claude/skills/x; Codex and Gemini CLI load .agents/skills/x" in x.message
    assert f"Claude Code loads {home}/.claude/skills/y" in y.message


@pytest.mark.parametrize("cwd", [".", "web"])
def test_a_packages_namesake_is_no_shadow_but_its_own_two_copies_are(project, cwd):
    library = skillsmith.Library(cwd=project.root / cwd)
    make(project.root, ".claude/skills/x", "web/.claude/skills/x")
    assert skillsmith.check(library).findings == []
    make(project.root, "web/.agents/skills/x")
    assert rules(skillsmith.check(library).findings) == ["library/shadowed"]


@pytest.mark.parametrize("user", [False, True])
def test_a_link_that_an_installer_replaced_is_named(project, home, user):
    project.prose()
    *_, link = skillsmith.link(project.library, ["notes"], user=user).links
    link.unlink()
    assert project.check() == []
    make(link.parent, "notes")

    (replaced,) = project.check()
    assert (replaced.rule, ".claude/skills/notes" in replaced.message) == ("link/replaced", True)
    shutil.rmtree(link)
    assert project.cli(*shlex.split(replaced.hint.split("`")[3])[1:]).returncode == 0
    assert (link.is_symlink(), project.check()) == (True, [])


def removals(findings):
    return [finding.path for finding in findings if finding.subject == "removed"]


@pytest.mark.parametrize("stage", ["on disk", "staged", "committed"])
@pytest.mark.parametrize("path", ["apps", "apps/web/.claude/skills/d/SKILL.md"])
def test_a_removed_skill_is_named_until_it_is_restored(monorepo, stage, path):
    monorepo.observe("d", "security", "it prints the token")
    monorepo.commit_all()
    skillsmith.audit(monorepo.library)
    monorepo.git("rm", "-rq", path)
    if stage == "on disk":
        monorepo.git("reset", "--quiet")
    elif stage == "committed":
        monorepo.commit_all()

    audited = skillsmith.audit(monorepo.library)
    assert (removals(audited.news), audited.gone) == ([FOLDERS[-1]], [])
    assert removals(library_faults.staged_removals(monorepo.library)) == [FOLDERS[-1]] * (stage == "staged")
    (gone,) = monorepo.check()
    assert monorepo.cli(*shlex.split(gone.hint.split("`")[1])[1:]).returncode == 0
    assert removals(monorepo.check()) == []


def test_a_fresh_clone_names_a_whole_library_that_is_gone(project, tmp_path):
    project.prose()
    project.git("rm", "-rq", "skills")
    project.commit_all()
    assert removals(project.clone(tmp_path / "clone").check()) == ["skills/notes"]


def test_the_audit_page_names_a_removed_skill(monorepo):
    shutil.rmtree(monorepo.root / "skills/a")
    monorepo.cli("audit", "--html", "audit.html")
    assert "the governed skill skills/a is gone" in (monorepo.root / "audit.html").read_text()


def test_a_deliberate_removal_is_confirmed_or_lapses(monorepo):
    monorepo.git("rm", "-rq", "skills/a", ".agents/skills/b", "apps")
    monorepo.commit_all("Drop three skills\n\nRemoved-skill: a")
    first, _ = monorepo.check()
    monorepo.git(*shlex.split(first.hint.split("`")[3])[1:])
    assert removals(monorepo.check()) == [FOLDERS[-1]]
    with freeze_time(datetime.datetime.now() + datetime.timedelta(32)):
        assert monorepo.check() == []


def test_a_move_and_a_sparse_checkout_remove_nothing(monorepo):
    monorepo.git("mv", "skills/a", ".agents/skills/renamed")
    assert removals([*monorepo.check(), *library_faults.staged_removals(monorepo.library)]) == []
    narrowed = skillsmith.Library("skills", cwd=monorepo.root)
    assert removals(skillsmith.check(narrowed).findings) == []
    monorepo.commit_all()
    monorepo.git("sparse-checkout", "set", ".agents")
    assert not (monorepo.root / "apps").exists()
    assert removals(monorepo.check()) == []


def test_a_narrowed_library_misses_only_its_own(monorepo):
    shutil.rmtree(monorepo.root / "apps")
    shutil.rmtree(monorepo.root / "skills/a")
    narrowed = skillsmith.Library("skills", cwd=monorepo.root)
    assert removals(skillsmith.check(narrowed).findings) == ["skills/a"]


def test_outside_git_both_folders_are_adopted(tmp_path):
    project = Project(tmp_path / "plain", init=False)
    make(project.root, ".agents/skills/a", ".claude/skills/b")
    assert skillsmith.adopt(project.library).adopted == ["a", "b"]
    shutil.rmtree(project.root / ".claude/skills/b")
    assert removals(project.check()) == [".claude/skills/b"]


def test_adopt_and_evolve_take_the_users_own(project, home):
    make(project.root, "skills/a", home / ".claude/skills/mine")
    assert project.json("adopt", "--all", "--user")["adopted"] == ["mine"]
    project.observe("mine", "security", "it prints the token")
    assert [f["skill"] for f in project.json("evolve", "--list", "--user")["findings"]] == ["mine"]


def test_the_git_hook_names_a_removal_and_lets_it_through(monorepo):
    shutil.rmtree(monorepo.root / "apps")
    assert monorepo.cli("hooks", "install", "git").returncode == 0
    done = subprocess.run(
        ["git", "commit", "-am", "Drop it"], cwd=monorepo.root, capture_output=True, text=True
    )
    assert (done.returncode, f"Removed-skill: {FOLDERS[-1]}" in done.stderr) == (0, True)


def test_since_names_a_removal_that_a_namesake_would_hide(monorepo):
    make(monorepo.root, ".claude/skills/a")
    monorepo.git("rm", "-rq", "skills/a")
    monorepo.commit_all("Swap it\n\nRemoved-skill: a")
    assert removals(monorepo.check(since="HEAD~1")) == ["skills/a"]


def test_show_takes_the_skill_that_the_host_loads(project, home):
    make(project.root, ".claude/skills/x", home / ".claude/skills/x")
    assert project.show("x").path == home / ".claude/skills/x"
