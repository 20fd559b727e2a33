import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillsmith.findings import Unusable
from skillsmith.formats.skill_md import SkillMd
from skillsmith.snapshot import Snapshot

BLOCK = '```yaml skill-policy\nprotect: ["docs/"]\n```\n'
SECTION = "## Self-reflection\n\nRead LEARNINGS.md first.\n"

LINES = [
    "",
    "# Title",
    "text",
    "- item",
    "  more",
    "> quote",
    "```",
    "~~~~",
    "```sh",
    "    code",
    "| a |",
    "中文\u2028",
    "---",
]
BODIES = st.lists(
    st.sampled_from([*LINES, "<!--", "-->", "<pre>", "<div>", "  ```", "> ```"]), max_size=8
).map("\n".join)
NEWLINES = st.sampled_from(["\n", "\r\n"])
BOMS = st.sampled_from(["", "\ufeff"])


def test_a_snapshot_is_parsed_once():
    files = Snapshot.of({"skill.md": "---\ndescription: ' Tidies. '\n---\n"})
    assert SkillMd.of(files) is SkillMd.of(files)
    assert (SkillMd.of(files).path, SkillMd.of(files).description) == ("skill.md", "Tidies.")
    assert SkillMd.of(files.replacing({"skill.md": ""})).description == ""


def test_broken_frontmatter_does_not_hide_the_policy():
    skill = SkillMd(f"---\na: b: c\n---\n{BLOCK}")
    assert skill.fields == {}
    assert (skill.policy.lists.protect, skill.policy.lines) == (("docs/",), {"protect": 5})


@pytest.mark.parametrize("fence", ["~~~yaml skill-policy", "``` YML  Skill-Policy", "````yaml skill-policy"])
def test_ways_to_open_the_block(fence):
    assert SkillMd(f"{fence}\ndelete: []\n").policy.lists.delete == ()


def test_a_block_in_a_sample_is_no_policy():
    assert SkillMd(f"````markdown\n{BLOCK}````\n").policy_block is None


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (BLOCK + BLOCK, 4),
        (BLOCK.replace("skill-policy", "skill_policy"), 1),
        (BLOCK.replace("skill-policy", "skil-polcy"), 1),
        (BLOCK.replace("yaml ", ""), 1),
    ],
)
def test_a_second_or_misspelt_block_is_an_error(text, line):
    with pytest.raises(Unusable) as raised:
        _ = SkillMd(text).policy
    assert [(finding.rule, finding.line) for finding in raised.value.findings] == [("policy/invalid", line)]


def test_the_section_is_the_one_about_the_ledger():
    assert SkillMd(f"## Self-reflection\nThink.\n{SECTION}## Next\n").section == SECTION
    assert SkillMd(f"```\n{SECTION}```\n").section is None


@pytest.mark.parametrize("version", ["1.10", "v1.2.3", "2027-01"])
def test_other_versions_are_left_alone(version):
    skill = SkillMd(f"---\nversion: {version}\n---\n")
    assert (skill.version, skill.with_version("2.0.0").text) == (None, skill.text)


@given(BOMS, NEWLINES, st.sampled_from(["@", '"@"', "'@'  # semantic"]), BODIES)
def test_a_new_version_changes_nothing_else(bom, newline, spelling, body):
    head = f"description: 整理 😀 1.2.3\nversion: {spelling}\nmetadata:\n  version: {spelling}"
    text = f"{bom}---\n{head}\n---\n{body}".replace("\n", newline)
    assert SkillMd(text.replace("@", "1.2.3")).with_version("1.10.0").text == text.replace("@", "1.10.0")


@given(
    NEWLINES,
    st.sampled_from([" old", " 'old'", " >\n  old\n  text", " old\n  text", "", " [a]", "\n  - a", " *n"]),
    st.text(),
)
def test_any_text_survives_as_a_field(newline, old, value):
    text = f"---\nname: &n tidy\ndescription:{old}\nlicense: MIT\n---\nBody\n".replace("\n", newline)
    skill = SkillMd(text).with_field("description", value)
    assert skill.fields == {"name": "tidy", "description": value, "license": "MIT"}
    assert skill.text.count("---") == 2
    assert skill.text.endswith(f"{newline}license: MIT{newline}---{newline}Body{newline}")


@given(BOMS, NEWLINES, BODIES)
def test_what_is_appended_can_be_read_and_keeps_the_rest(bom, newline, body):
    text = f"{bom}---\nname: tidy\n---\n{body}".replace("\n", newline)
    skill = SkillMd(text).with_policy_block(BLOCK).with_appended(SECTION)
    assert skill.text.startswith(text)
    assert skill.policy_block == BLOCK.replace("\n", newline)
    assert skill.section == SECTION.replace("\n", newline)


@given(BOMS, NEWLINES, BODIES, BODIES)
def test_replacing_the_block_changes_nothing_else(bom, newline, above, below):
    text = SkillMd(f"{bom}# Tidy\n{above}".replace("\n", newline)).with_policy_block(BLOCK).text + below
    assert SkillMd(text).with_policy_block(BLOCK.replace("docs", "notes")).text == text.replace(
        "docs", "notes"
    )
