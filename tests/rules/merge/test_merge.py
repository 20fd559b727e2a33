"""What the merge makes of each kind of change. In the tables, `|` ends a line and `/` a paragraph."""

import pytest

from skillsmith.formats import cases
from skillsmith.formats.skill_md import SkillMd
from skillsmith.rules.merge import conflicts, origins
from skillsmith.rules.merge.folder import merge
from skillsmith.snapshot import CASES, Snapshot
from tests.harness import rules

HEAD = "---\nname: charts\ndescription: Draw charts.\n---\n\n"
SECTION = "\n## Self-reflection\n\nRead LEARNINGS.md.\n"
LOAD, DRAW, SAVE = "Load the table from disk.", "Draw one series per column.", "Save the figure as a file."
LESSON = "Always label the axes."


def page(text):
    return text.replace(" / ", "\n\n").replace(" | ", "\n") + "\n"


def skill(body=LOAD, head=HEAD, tail="", modes=None, **others):
    files = Snapshot.of({"SKILL.md": head + page(body) + tail, **others})
    return Snapshot({**files.modes, **(modes or {})}, files.read)


def merged_body(base, ours, theirs):
    merged = merge(skill(base, tail=SECTION), skill(ours, tail=SECTION), skill(theirs))
    text = merged.files.text("SKILL.md")
    assert text.startswith(HEAD) and text.endswith(SECTION)
    return text.removeprefix(HEAD).removesuffix(SECTION), merged


CLEAN = {
    "both add at the end": (LOAD, f"{LOAD} / {LESSON}", f"{LOAD} / {DRAW}", f"{LOAD} / {LESSON} / {DRAW}"),
    "its paragraph moves": (
        f"{DRAW} / {LOAD} / {SAVE}",
        f"{DRAW} / {LESSON} / {LOAD} / {SAVE}",
        f"{LOAD} / {SAVE} / {DRAW}",
        f"{LOAD} / {SAVE} / {DRAW} / {LESSON}",
    ),
    "its paragraph is reworded and grows": (
        f"{DRAW} / {SAVE}",
        f"{DRAW} / {LESSON} / {SAVE}",
        f"Draw one line per column. | Use colour. / {SAVE}",
        f"Draw one line per column. | Use colour. / {LESSON} / {SAVE}",
    ),
    "an item follows its item": (
        f"- {DRAW} | - {LOAD} | - {SAVE}",
        f"- {DRAW} | - {LESSON} | - {LOAD} | - {SAVE}",
        f"- {LOAD} | - {SAVE} | - {DRAW}",
        f"- {LOAD} | - {SAVE} | - {DRAW} | - {LESSON}",
    ),
    "the author writes where we took out a blank line": (
        f"- {LOAD} / - {SAVE}",
        f"- {LOAD} | - {SAVE}",
        f"- {LOAD} | - {DRAW} | - {SAVE}",
        f"- {LOAD} | - {DRAW} | - {SAVE}",
    ),
    "other words of one line": (
        "Open a pull request against main when the tests pass.",
        "Open a pull request against develop when the tests pass.",
        "Open a draft pull request against | main when all the tests pass.",
        "Open a draft pull request against | develop when all the tests pass.",
    ),
    "both add a sentence": (DRAW, f"{DRAW} {LESSON}", f"{DRAW} {SAVE}", f"{DRAW} {SAVE} {LESSON}"),
    "Chinese": (
        "测试通过后，向主分支提交。",
        "测试通过后，向开发分支提交。",
        "全部测试通过后，向主分支提交。",
        "全部测试通过后，向开发分支提交。",
    ),
    "the author took the lesson": (LOAD, f"{LOAD} / {LESSON}", *[f"{LOAD} / {LESSON} / {SAVE}"] * 2),
    "what we removed stays out": (f"{LOAD} / {DRAW}", LOAD, f"{DRAW} / {SAVE} / {LOAD}", f"{SAVE} / {LOAD}"),
    "our heading takes none of their text": (
        f"{LOAD} / ## Saving / {SAVE}",
        f"{LOAD} / ## Axes / {LESSON} / ## Saving / {SAVE}",
        f"{LOAD} / {DRAW} / ## Saving / {SAVE}",
        f"{LOAD} / {DRAW} / ## Axes / {LESSON} / ## Saving / {SAVE}",
    ),
    "a fence is not split": (
        f"```sh | plot --table data.csv | ``` / {SAVE}",
        f"```sh | plot --table data.csv | ``` / {LESSON} / {SAVE}",
        f"```sh | plot --table data.csv / show it | ``` / {SAVE}",
        f"```sh | plot --table data.csv / show it | ``` / {LESSON} / {SAVE}",
    ),
}


@pytest.mark.parametrize("name", CLEAN)
def test_edits_of_both_sides_are_kept(name):
    *sides, wanted = CLEAN[name]
    body, merged = merged_body(*sides)
    assert (body, merged.conflicts, merged.findings) == (page(wanted), [], [])


@pytest.mark.parametrize("ours", [f"{DRAW} / {LESSON}", f"{DRAW} {LESSON}"])
def test_an_addition_whose_paragraph_is_gone_stays_in_its_section_and_is_pointed_out(ours):
    body, merged = merged_body(*(f"# Plot / {one} / # Keep / {SAVE}" for one in (DRAW, ours, "Use bars.")))
    assert body == page(f"# Plot / Use bars. / {LESSON} / # Keep / {SAVE}")
    assert [(f.rule, f.line) for f in merged.findings] == [("update/adrift", 10)]


def test_the_same_words_conflict():
    body, merged = merged_body(
        *(f"{LOAD} / Target the {one} branch." for one in ("main", "develop", "trunk"))
    )
    sides = "<<<<<<< ours | Target the develop branch. | ======= | Target the trunk branch."
    assert body == page(f"{LOAD} / {sides} | >>>>>>> the author's")
    assert merged.conflicts == [conflicts.Conflict("SKILL.md", "text", 8)]


def test_a_lesson_follows_its_paragraph_into_another_file():
    theirs = skill(LOAD, **{"drawing.md": page(f"# Drawing / {DRAW} / {SAVE}")})
    merged = merge(skill(f"{LOAD} / {DRAW}"), skill(f"{LOAD} / {DRAW} / {LESSON}"), theirs)
    assert merged.files.changes_from(theirs) == ["drawing.md"]
    assert merged.files.text("drawing.md") == page(f"# Drawing / {DRAW} / {LESSON} / {SAVE}")


def test_the_authors_line_ends_and_bom_are_no_edit_and_are_kept():
    def windows(files):
        return files.replacing({"SKILL.md": "\ufeff" + files.text("SKILL.md").replace("\n", "\r\n")})

    merged = merge(skill(LOAD), skill(f"{LOAD} / {LESSON}", tail=SECTION), windows(skill(f"{DRAW} / {LOAD}")))
    wanted = windows(skill(f"{DRAW} / {LOAD} / {LESSON}", tail=SECTION))
    assert merged.files.read("SKILL.md") == wanted.read("SKILL.md")


@pytest.mark.parametrize(("theirs", "wanted"), [("1.0.0", "1.0.3"), ("1.0.2", "1.0.3"), ("2.0.0", "2.0.0")])
def test_the_frontmatter_merges_by_key_and_the_higher_version_stays(theirs, wanted):
    def head(description, version, more=""):
        return skill(
            head=f'---\nname: charts\ndescription: {description}\n{more}version: "{version}"\n---\n\n'
        )

    merged = merge(
        head("Draw charts.", "1.0.0"),
        head("Draw charts. Use for plots.", "1.0.3"),
        head("Draw fine charts.", theirs, "license: MIT\n"),
    )
    assert merged.files.changes_from(head("Draw fine charts. Use for plots.", wanted, "license: MIT\n")) == []


def policy(protect):
    return f"```yaml skill-policy | protect: [{protect}] | ```"


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "wanted", "warned"),
    [
        (None, "a", None, "a", []),
        ("a", "a", None, "a", []),
        ("a", "a", "a, b", "a, b", []),
        ("a", "a, c", "a, b", "a, c", ["update/kept-ours"]),
        (None, "a", "b", "a", ["update/kept-ours"]),
    ],
)
def test_the_policy_never_conflicts(base, ours, theirs, wanted, warned):
    texts = zip((LOAD, LOAD, DRAW), (base, ours, theirs), strict=True)
    body, merged = merged_body(*(f"{text} / {policy(one)}" if one else text for text, one in texts))
    assert (body, merged.conflicts) == (page(f"{DRAW} / {policy(wanted)}"), [])
    assert rules(merged.findings) == warned


def test_the_policy_stays_in_the_main_file_when_its_paragraph_leaves():
    theirs = skill(LOAD, **{"drawing.md": page(DRAW)})
    merged = merge(skill(f"{LOAD} / {DRAW}"), skill(f"{LOAD} / {DRAW} / {policy('a')}"), theirs)
    assert merged.files.changes_from(theirs) == ["SKILL.md"]
    assert SkillMd.of(merged.files).policy.lists.protect == ("a",)


def test_cases_merge_by_name_and_stay_where_the_author_has_none():
    def suite(**named):
        return skill(**{CASES: "".join(f"- name: {n}\n  args: [{arg}]\n" for n, arg in named.items())})

    base, ours = suite(a="x", b="x"), suite(a="ours", b="x", c="x")
    merged = merge(base, ours, suite(a="theirs", b="theirs", d="x"))
    assert cases.of(merged.files) == cases.of(suite(a="ours", b="theirs", c="x", d="x"))
    assert (merged.conflicts, rules(merged.findings)) == ([], ["update/kept-ours"])
    assert merge(base, base, skill()).files.changes_from(base) == []


SCRIPT = "".join(f"step({n})\n" for n in range(8))
OURS, THEIRS = SCRIPT.replace("(1)", "(ours)"), SCRIPT.replace("(6)", "(theirs)")
BOTH = OURS.replace("(6)", "(theirs)")

FILES = {
    "added": ({}, {"a": "1"}, {"b": "2"}, {"a": "1", "b": "2"}, None),
    "removed": ({"a": "1", "b": "2"}, {"a": "1"}, {"b": "2"}, {}, None),
    "code": ({"a.py": SCRIPT}, {"a.py": OURS}, {"a.py": THEIRS}, {"a.py": BOTH}, None),
    "they rename": ({"a.py": SCRIPT}, {"a.py": OURS}, {"b.py": THEIRS}, {"b.py": BOTH}, None),
    "we rename": ({"a.py": SCRIPT}, {"b.py": OURS}, {"a.py": THEIRS}, {"b.py": BOTH}, None),
    "binary, renamed": ({"a": "\0"}, {"a": "\0o"}, {"b": "\0"}, {"b": "\0o"}, None),
    "not UTF-8": (
        {"a": b"\xff\n1\n2\n"},
        {"a": b"\xfe\n1\n2\n"},
        {"a": b"\xff\n1\n3\n"},
        {"a": b"\xfe\n1\n3\n"},
        None,
    ),
    "binary, both": (
        {"a": "\0"},
        {"a": "\0o"},
        {"a": "\0t"},
        {"a.conflict-ours": "\0o", "a.conflict-theirs": "\0t"},
        "binary",
    ),
    "they remove ours": ({"a": "1"}, {"a": "2"}, {}, {"a.conflict-ours": "2"}, "author-removed"),
    "they remove our page": (
        {"a.md": "1\n"},
        {"a.md": "1\n\n2\n"},
        {},
        {"a.md.conflict-ours": "1\n\n2\n"},
        "author-removed",
    ),
    "we removed theirs": ({"a": "1"}, {}, {"a": "2"}, {"a.conflict-theirs": "2"}, "we-removed"),
    "file and folder": (
        {},
        {"a": "1"},
        {"a/b": "2"},
        {"a.conflict-ours": "1", "a/b": "2"},
        "file-and-folder",
    ),
    "both add": (
        {},
        {"a": "1"},
        {"a": "2"},
        {"a": "<<<<<<< ours\n1\n=======\n2\n>>>>>>> the author's\n"},
        "text",
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_files(name):
    *sides, wanted, kind = FILES[name]
    merged = merge(*(skill(**side) for side in sides))
    assert merged.files.changes_from(skill(**wanted)) == []
    assert [conflict.kind for conflict in merged.conflicts] == [kind] * bool(kind)
    assert bool(conflicts.unsettled(merged.files)) == bool(kind)


@pytest.mark.parametrize("swapped", [False, True])
def test_one_sides_mode_meets_the_others_edit(swapped):
    sides = [skill(a="1", modes={"a": "executable"}), skill(a="2")]
    merged = merge(skill(a="1"), *(reversed(sides) if swapped else sides)).files
    assert (merged.modes["a"], merged.text("a")) == ("executable", "2")


def test_a_link_is_merged_whole():
    merged = merge(skill(a="1"), skill(a="1"), skill(a="SKILL.md", modes={"a": "link"})).files
    assert (merged.modes["a"], merged.text("a")) == ("link", "SKILL.md")


def test_a_seal_keeps_the_authors_words_but_no_secret_of_theirs():
    secret = "export GITHUB_TOKEN=ghp_" + "r8Kq2Lm9Xw4Tz7Bn1Vc5Hj3Pd6Fs0Gy8Ae2U"
    theirs = skill(f"{LOAD} / {secret} / {DRAW} / {SAVE}")
    origin = origins.record(skill(DRAW), theirs, is_authors=True)
    assert origin.lines == (LOAD, SAVE)
    assert origins.trace_back(skill(DRAW), [origin], [theirs]).changes_from(theirs) == []
