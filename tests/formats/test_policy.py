import pytest

from skillsmith.findings import Unusable
from skillsmith.formats import policy
from skillsmith.formats.policy import Lists, Policy


def parse(text):
    return policy.parse(text, "SKILL.md", 10)


def test_every_key():
    read = parse(
        'run: python3 "$SKILL_DIR/a b.py"\nprotect: [README.md, 1.10]\nappend_only:\n  - journal/\n'
        'delete: ["*.tmp"]\nsettings: {keep: 12, since: 2027-01-04, 1: true}\n'
    )
    assert read.to_json() == {
        "run": 'python3 "$SKILL_DIR/a b.py"',
        "protect": ["README.md", "1.10"],
        "append_only": ["journal/"],
        "delete": ["*.tmp"],
        "settings": {"keep": 12, "since": "2027-01-04", "1": True},
    }
    assert read.lines == {"run": 10, "protect": 11, "append_only": 12, "delete": 14, "settings": 15}


def test_deleting_nothing_differs_from_not_saying():
    assert parse("# nothing yet\n") == Policy()
    assert parse("delete: []\n").lists == Lists(delete=())
    assert parse("delete: []\n").to_json() == {"delete": []}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("protcet: [a]", "did you mean `protect`"),
        ("protect: a", "not a list"),
        ("delete:", "not a list"),
        ("delete: [*.tmp]", "quotes"),
        ("protect: [!keep.md]", "quotes"),
        ('protect: [a, " "]', "item 2"),
        ('protect: ["a\\nb"]', "item 1"),
        (f"protect: [{'a' * 501}]", "at most 500"),
        (f"protect: [{'a, ' * 1000}a]", "over 1000"),
        ("run: python 'open", "not a command line"),
        ("settings: [a]", "not a mapping"),
        ("settings: {separator: =}", "put it in quotes"),
        ("settings: {a: !!bool maybe}", "cannot read a value"),
        ("settings: {1: a, 01: b}", "duplicate key"),
        (f"settings: {{a: 0x{'f' * 5000}}}", "cannot read a value"),
        ("- a", "its keys are"),
        ("protect: [README.md，docs/]", "comma"),
        ("protect: [文档、报告]", "comma"),
        ("protect: [“README.md”]", "curly quotes"),
        ('protect: ["a",\xa0"b"]', "unusual space"),
        ("protect: [a\n  b]", "run together"),
        ('protect: ["a"，"b"]', "full-width"),
        ('protect：["a"]', "full-width"),
        ("settings: {keep: 1, protect: [a]}", "guards nothing"),
    ],
    ids=lambda value: value[:20],
)
def test_invalid(text, words):
    with pytest.raises(Unusable) as raised:
        parse(f"{text}\n")
    [finding] = raised.value.findings
    assert (finding.rule, finding.line) == ("policy/invalid", 10)
    assert words in f"{finding.message} {finding.hint}"


def test_an_odd_name_in_straight_quotes_is_taken_as_meant():
    read = parse("protect: ['a，b', \"“c”\", it’s here.md]\nsettings: {delete: true}\n")
    assert (read.lists.protect, read.settings) == (("a，b", "“c”", "it’s here.md"), {"delete": True})


def test_a_setting_that_cannot_be_read_is_reported_on_its_line():
    with pytest.raises(Unusable) as raised:
        parse("settings:\n  keep: 1\n  separator: =\n")
    assert [finding.line for finding in raised.value.findings] == [12]


@pytest.mark.parametrize("name", ["文档/", "a\x85b", "a\x7fb"])
def test_a_block_that_we_write_reads_back(name):
    written = Policy(lists=Lists(protect=(name,)))
    assert parse("\n".join(policy.policy_block(written).split("\n")[1:-2])) == written


def test_all_faults_come_at_once():
    with pytest.raises(Unusable) as raised:
        parse("protect: a\nrun: ok\ndelet: []\n")
    assert [finding.line for finding in raised.value.findings] == [10, 12]
