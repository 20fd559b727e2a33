import pytest

from skillsmith import Library
from skillsmith.store import library as finding_skills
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
    walks, discover = [], finding_skills.discover
    monkeypatch.setattr(finding_skills, "discover", lambda *args: walks.append(args) or discover(*args))

    assert (len(selected(project.library, *names)), len(walks)) == (20, 1)
