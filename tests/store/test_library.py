import os
import time

import pytest

from skillsmith import Library
from tests.harness import refusal, rules, write


def skills(root, *folders):
    write(root, {f"{folder}/SKILL.md": "text" for folder in folders})


def selected(library, *names, **options):
    return [skill.shown(".") for skill in library.select(names, **options).skills]


def test_finds_each_skill_once(project):
    root = project.root / "skills"
    skills(root, "a", "a/inner", "a/tests/fixture", "a/node_modules/dep", ".curated/b", "../vendor/c")
    write(root, {"d/skill.md": "", "e/README.md": "", "f/SKILL.md/not-a-file": "", "alias/keep": ""})
    for link, target in {
        "c": "../vendor/c",
        "again": "a",
        "up": "..",
        "alias/SKILL.md": "../a/SKILL.md",
    }.items():
        (root / link).symlink_to(target)

    assert selected(project.library) == [
        "skills/.curated/b",
        "skills/a",
        "skills/a/inner",
        "skills/d",
        "vendor/c",
    ]


def test_a_link_that_leads_nowhere_is_one_warning(project):
    write(project.root, {"skills/good/SKILL.md": "", "skills/hollow/keep": ""})
    for link, target in {"loop": "loop", "gone": "../nowhere", "hollow/SKILL.md": "nowhere"}.items():
        (project.root / "skills" / link).symlink_to(target)

    selection = project.library.select()
    assert [skill.name for skill in selection.skills] == ["good"]
    assert [f.path for f in selection.problems] == ["skills/gone", "skills/hollow/SKILL.md", "skills/loop"]
    assert {(f.rule, f.severity) for f in selection.problems} == {("skill/dangling-link", "warning")}


def test_the_library_is_the_option_then_the_variable_then_the_nearest(project, monkeypatch):
    root = project.root
    skills(root, "skills/a", "app/.claude/skills/b", "app/src/c")
    assert Library(cwd=root / "app/src").folder == root / "app/.claude/skills"
    assert Library(cwd=root / "skills/a").folder == root / "skills"

    monkeypatch.setenv("SKILLSMITH_SKILLS", "app")
    assert (Library(cwd=root).folder, Library("skills", cwd=root).folder) == (root / "app", root / "skills")


def test_the_search_stops_at_the_repository(project):
    skills(project.root, "../skills/outside", "top-level")
    (finding,) = refusal(project.library.select)
    assert (finding.rule, "`--skills .`" in finding.hint) == ("skill/no-library", True)


def test_a_name_is_the_librarys_skill_before_it_is_a_folder(project, home):
    skills(project.root, "skills/docs", "docs/example", "plugins/x", "plugins/x/y")
    skills(home, ".claude/skills/mine")

    assert selected(project.library, "docs") == ["skills/docs"]
    assert selected(project.library, "./docs", "docs/example/SKILL.md") == ["docs/example"]
    assert selected(project.library, "plugins") == ["plugins/x", "plugins/x/y"]
    assert selected(project.library, "plugins/x", nested=False) == ["plugins/x"]
    assert project.library.find("mine").folder == home / ".claude/skills/mine"


@pytest.mark.parametrize(
    ("name", "rule", "words"),
    [
        ("pdf", "skill/ambiguous", "skills/a/pdf and skills/b/pdf"),
        ("ntoes", "skill/not-found", "did you mean `notes`?"),
        ("skills/none", "skill/not-found", "there is no skill at skills/none"),
    ],
)
def test_a_name_that_is_not_one_skill(project, name, rule, words):
    skills(project.root, "skills/a/pdf", "skills/b/pdf", "skills/notes")
    findings = refusal(project.library.select, [name])
    assert rules(findings) == [rule]
    assert words in f"{findings[0].message} {findings[0].hint}"


def test_handles_and_scope_name_the_same_skills_again(project):
    skills(project.root, "skills/a/pdf", "skills/b/pdf", "skills/notes", "skills/-2chat", "my skills/x")
    handles = [skill.handle for skill in project.library.select().skills]
    assert handles == ["./skills/-2chat", "./skills/a/pdf", "./skills/b/pdf", "notes"]
    assert project.library.scope() == ""
    assert Library("my skills", cwd=project.root).scope(["x"]) == " x --skills 'my skills'"


def test_many_names_take_one_walk(project, monkeypatch):
    names = [f"skill-{number}" for number in range(20)]
    skills(project.root / "skills", *names)
    read = watch_reads(monkeypatch)

    assert len(selected(project.library, *names)) == 20
    assert len(read) == len(set(read))


def watch_reads(monkeypatch):
    """The list that each folder goes into when its entries are read."""
    read, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda folder: read.append(str(folder)) or scandir(folder))
    return read


MONOREPO = (
    *(".agents/skills/b", ".claude/skills/deploy", ".gemini/skills/g", "apps/api/.agents/skills/migrate"),
    *("apps/web/.claude/skills/deploy", "plugins/x/skills/p", "skills/a"),
)


def test_the_library_is_what_agents_load_here_above_and_below(project):
    root = project.root
    skills(root, *MONOREPO)
    skills(root, "tests/data/skills/no", "node_modules/x/skills/no", "dist/.claude/skills/no")
    skills(root, ".claude/worktrees/w/.claude/skills/no", "clone/skills/no")
    write(root, {".gitignore": "dist\n.claude\n", "clone/.git/HEAD": ""})
    (root / ".claude/skills/a").symlink_to("../../skills/a")

    assert selected(project.library) == list(MONOREPO)
    assert selected(Library(".claude/skills", cwd=root)) == [".claude/skills/deploy", "skills/a"]
    in_api = Library(cwd=root / "apps/api").select().skills
    assert [skill.name for skill in in_api] == ["b", "deploy", "g", "migrate", "a"]


def test_a_linked_folder_of_skills_counts_once(project):
    skills(project.root, ".agents/skills/a")
    (project.root / ".claude").mkdir()
    (project.root / ".claude/skills").symlink_to("../.agents/skills")
    assert [skill.handle for skill in project.library.select().skills] == ["a"]
    assert project.library.find("a").folder == project.root / ".agents/skills/a"


def test_a_second_look_reads_only_the_folders_that_changed(project, monkeypatch):
    root = project.root
    monkeypatch.setattr("skillsmith.store.library.packages.is_settled", lambda *_: True)
    skills(root, "skills/a", "out/app/skills/built")
    write(root, {"src/deep/code.py": "", "apps/web/index.js": "", ".gitignore": "out\n"})
    time.sleep(0.02)  # Past the file system's tick, as `is_settled` would see to.
    assert selected(project.library) == ["skills/a"]

    skills(root, "apps/web/.claude/skills/new")
    read = watch_reads(monkeypatch)
    assert selected(project.library) == ["apps/web/.claude/skills/new", "skills/a"]
    assert not {str(root / name) for name in ("src", "src/deep", "apps", "out")} & set(read)

    write(root, {".gitignore": "apps\n"})
    assert selected(project.library) == ["out/app/skills/built", "skills/a"]


def test_a_name_is_found_without_a_look_at_the_packages(project, monkeypatch):
    skills(project.root, *MONOREPO)
    read = watch_reads(monkeypatch)
    assert project.library.find("deploy").folder == project.root / ".claude/skills/deploy"
    assert not [folder for folder in read if "apps" in folder.removeprefix(str(project.root))]


@pytest.mark.parametrize(
    ("cwd", "name", "folder"),
    [
        (".", "apps/web:deploy", "apps/web/.claude/skills/deploy"),
        ("apps", "web:deploy", "apps/web/.claude/skills/deploy"),
        ("apps/api", "apps/web:deploy", "apps/web/.claude/skills/deploy"),
        ("apps/web", "deploy", "apps/web/.claude/skills/deploy"),
        ("apps/web", "a", "skills/a"),
        (".", "migrate", "apps/api/.agents/skills/migrate"),
    ],
)
def test_names_in_a_monorepo(project, cwd, name, folder):
    skills(project.root, *MONOREPO)
    assert Library(cwd=project.root / cwd).find(name).folder == project.root / folder


@pytest.mark.parametrize(
    "folders",
    [
        (".agents/skills", ".claude/skills"),
        ("skills", ".claude/skills"),
        (".claude/skills", "~/.claude/skills"),
        (".agents/skills", "~/.codex/skills"),
        ("~/.agents/skills", "~/.claude/skills"),
        ("apps/api/.claude/skills", "apps/web/.claude/skills"),
    ],
)
def test_a_name_that_could_mean_two_skills_picks_neither(project, folders):
    places = [project.root / os.path.expanduser(folder) for folder in folders]
    skills(project.root, *(place / "x" for place in places))
    assert rules(refusal(project.library.find, "x")) == ["skill/ambiguous"]
    assert [Library(place, cwd=project.root).find("x").folder.parent for place in places] == places


def test_to_be_read_a_name_means_what_the_hosts_agree_on(project, home):
    skills(project.root, ".claude/skills/x", home / ".claude/skills/x")
    assert project.library.find("x", to_read=True).folder == home / ".claude/skills/x"
    assert [skill.handle for skill in project.library.select().skills] == ["./.claude/skills/x"]


def test_the_users_own_are_where_each_host_keeps_them(project, home, monkeypatch):
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.setenv(variable, str(home / variable))
    skills(home, ".agents/skills/a", "CLAUDE_CONFIG_DIR/skills/b", "CODEX_HOME/skills/c")
    skills(home, "GEMINI_CLI_HOME/.gemini/skills/d", ".claude/skills/no", "CODEX_HOME/skills/.system/no")
    skills(project.root, "skills/no")
    library = Library(cwd=project.root, user=True)

    assert [skill.handle for skill in library.select().skills] == ["a", "b", "c", "d"]
    assert library.scope() == " --user"
    assert project.library.find("b").folder == home / "CLAUDE_CONFIG_DIR/skills/b"
