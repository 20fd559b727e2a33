"""What people type that would be read as something else, or not at all."""

import pytest

import skillsmith
from skillsmith.logs import answers
from skillsmith.rules import misread, spec
from skillsmith.snapshot import Snapshot
from tests.harness import refusal, rules, write

CASE = "- name: counts\n  expect:\n    stdout: 2 files\n"


def skill(head="description: Posts.", body="", **files):
    return Snapshot.of({"SKILL.md": f"---\nname: post\n{head}\n---\n{body}", **files})


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("head", "dropped", "line"),
    [
        ("description: Post to the #releases channel.", "#releases channel.", 3),
        ("description: Explain the # operator", "# operator", 3),
        ("description: Posts. #1 for releases", "#1 for releases", 3),
        ("description: 发布到 #发布 频道", "#发布 频道", 3),
        ("description: Post\n  to #releases", "#releases", 4),
        ("description: Posts.\nwhen_to_use: For PR #12", "#12", 4),
    ],
)
def test_a_hash_cuts_a_description(head, dropped, line, newline):
    text = skill(head).text("SKILL.md").replace("\n", newline)
    [finding] = misread.check(Snapshot.of({"SKILL.md": text}))
    assert (finding.severity, finding.subject, finding.line) == ("warning", dropped, line)


@pytest.mark.parametrize(
    "head",
    [
        'description: "Post to #releases" # quoted',
        "description: >\n  Post to #releases\n",
        "description: Write C# and F#",
        "description: Posts. # keep this short",
        "description: Posts  #short",
        "description: Posts\nlicense: MIT #why",
    ],
)
def test_a_comment_that_is_meant(head):
    assert misread.check(skill(head)) == []


@pytest.mark.parametrize("head", ["description: #1 tool", "description: Post to #releases\n  at once"])
def test_a_hash_that_breaks_the_frontmatter_is_named(head):
    [finding] = spec.check(skill(head), "post")
    assert "#" in finding.message + finding.hint


def test_a_hash_cuts_a_policy_or_a_case():
    block = "```yaml skill-policy\nprotect:\n  - notes #1.md\n  - a.md # mine\n```\n"
    cases = "- name: a\n  timeout: 5 #seconds\n  expect:\n    stdout: closed #12\n    stderr: #13\n"
    found = misread.check(skill(body=block, **{"tests/cases.yaml": cases}))
    assert [(f.rule, f.line, f.subject) for f in found] == [
        ("policy/cut-short", 7, "#1.md"),
        ("cases/cut-short", 4, "#12"),
        ("cases/cut-short", 5, "#13"),
    ]


def test_answers_that_would_lose_words_are_refused():
    text = "noise:\n  observations:\n    - category: noise #ok\n      text: It lists PR #12 twice\n"
    [finding] = refusal(answers.parse, text)
    assert (finding.line, "#12 twice" in finding.message) == (4, True)


@pytest.mark.parametrize(
    "path",
    ["tests/cases.yml", "test/cases.yaml", "Tests/Cases.YAML", "tests/case.yaml", "cases.yaml",
     "tests/cases.yaml.txt", "tests/cases.json"],
)  # fmt: skip
def test_cases_under_another_name(path):
    [finding] = misread.check(skill(**{path: CASE}))
    assert finding.identity[:2] == ("cases/misnamed", path)
    assert finding.hint == "rename it to tests/cases.yaml"


def test_other_files_of_cases_are_left_alone():
    files = {"tests/cases.yaml.bak": CASE, "tests/bases.py": CASE, "tests/cases.json": '[{"input": 1}]'}
    assert misread.check(skill(**files, **{"tests/cases.yaml": CASE})) == []


@pytest.mark.parametrize(
    "path",
    ["skillsmith.yml", ".skillsmith.yaml", "skill-smith.yaml", "skilsmith.yaml", "skillsmith.yaml.txt",
     "skills/skillsmith.yaml", ".skillsmith/config.yaml"],
)  # fmt: skip
def test_settings_under_another_name(project, path):
    write(project.root, {path: "language: zh\n", "skills/post/SKILL.md": skill().text("SKILL.md")})
    assert [(f.rule, f.path) for f in project.check()] == [("settings/misnamed", str(project.root / path))]
    assert rules(refusal(project.prose)) == ["settings/misnamed"]


def test_files_that_only_share_the_name_of_the_settings(project):
    others = {"skillsmith.json": '{"ok": true}', "skillsmith.yml": "on: push\n"}
    write(project.root, {**others, "skillsmith.example.yaml": "language: zh\n"})
    project.prose()
    assert project.check() == []


def test_a_hash_cuts_a_setting(project):
    project.prose()
    write(project.root, {"skillsmith.yaml": "net: copies #sudo\nagents:\n  a:\n    prompt: Watch #alerts\n"})
    assert [(f.rule, f.line) for f in project.check()] == [("settings/invalid", 4)]


def test_a_folder_of_templates_must_hold_some(project):
    project.prose()
    write(project.root, {"skillsmith.yaml": "templates: ours\n"})
    assert [f.message for f in project.check()] == ["templates: `ours` is not a folder"]
    write(project.root, {"ours/SKILL.md.j2": ""})
    assert "no template in en/" in refusal(project.prose, "other")[0].message
    project.observe("notes")  # Work that needs no template goes on.
    write(project.root, {"ours/en/main.py.j2": ""})
    assert project.check() == []


@pytest.mark.parametrize("name", ["हिंदी-अनुवाद", "สรุปข่าว"])
def test_a_name_with_vowel_marks_goes_through_the_loop(project, name):
    skillsmith.new(project.library, name, "Sum up the news.")
    write(project.draft(name), {"notes.txt": "More."})
    project.apply(name)
    assert project.check() == []


def test_a_no_break_space_in_a_command(project):
    project.prose()
    write(project.root, {"skillsmith.yaml": "agents:\n  a:\n    command: agent\xa0--acp\n"})
    assert [(f.line, "no-break space" in f.message) for f in project.check()] == [(3, True)]


def test_a_control_character_is_named_with_its_line():
    [finding] = spec.check(skill("description: \x1b[32mPosts"), "post")
    assert (finding.line, "U+001B" in finding.message) == (3, True)
