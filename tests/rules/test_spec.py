import pytest

from skillsmith.rules import spec
from skillsmith.snapshot import Snapshot

HEAD = "name: tidy\ndescription: Tidies up.\n"


def check(head, folder="tidy"):
    return spec.check(Snapshot.of({"SKILL.md": f"---\n{head}\n---\n# Tidy\n"}), folder)


@pytest.mark.parametrize(
    "more",
    [
        "",
        "license: MIT\ncompatibility: Needs git\nmetadata:\n  version: 1.10",
        "allowed-tools: Read Bash(git:*)",
        "allowed-tools: [Read, Bash]",
        "allowed-tools:\n  - Read",
        "metadata: {note: a --- b}",
        "argument-hint: [path]\nuser-invocable: false\nhomepage: x\nversion: 1.0.0",
        "metadata:\n  openclaw: {requires: {bins: [git]}}",
        f"compatibility: {'x' * 500}",
        "author: Me\nplatforms: [linux]\nprerequisites:\n  env_vars: [KEY]\nrequired_credential_files: []",
    ],
)
def test_valid(more):
    assert check(HEAD + more) == []


@pytest.mark.parametrize(
    ("name", "folder"),
    [
        ("整理", "整理"),
        ("уборка-2", "уборка-2"),
        ("cafe\u0301", "café"),
        ("a" * 64, "a" * 64),
        ("404", "404"),
        *((name, name) for name in ("हिंदी-अनुवाद", "น้ำ-สรุป", "தமிழ்", "বাংলা")),
    ],
)
def test_valid_names(name, folder):
    assert check(f"name: {name}\ndescription: {'x' * 1024}", folder) == []


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Tidy", "lower case"),
        ("УБОРКА", "lower case"),
        ("-tidy", "hyphens"),
        ("tidy-", "hyphens"),
        ("ti--dy", "hyphens"),
        ("ti_dy", "only letters"),
        ("a-\u093f", "only letters"),
    ],
)
def test_invalid_names(name, words):
    [finding] = check(f"name: {name}\ndescription: x", name)
    assert (finding.rule, finding.subject, finding.line) == ("spec/name", "form", 2)
    assert words in finding.message


@pytest.mark.parametrize(
    ("head", "rule", "subject", "line"),
    [
        ("description: x", "name", "missing", 2),
        ("description: x\nname: other", "name", "folder", 3),
        (f"name: {'a' * 65}\ndescription: x", "name", "length", 2),
        ("name: tidy", "description", "missing", 2),
        ("name: tidy\ndescription: ' '", "description", "missing", 3),
        ("name: tidy\ndescription: [TODO]", "description", "type", 3),
        (f"name: tidy\ndescription: {'x' * 1025}", "description", "length", 3),
        (f"{HEAD}compatibility: {'x' * 501}", "compatibility", "length", 4),
        (f"{HEAD}compatibility: [git]", "compatibility", "type", 4),
        (f"{HEAD}license: [MIT]", "license", "type", 4),
        (f"{HEAD}metadata: x", "metadata", "type", 4),
        (f"{HEAD}allowed-tools: 7", "allowed-tools", "type", 4),
        (f"{HEAD}allowed-tools: [Read, 7]", "allowed-tools", "type", 4),
        (f"{HEAD}allowed-tools: {{Read: yes}}", "allowed-tools", "type", 4),
        (f"{HEAD}allowed_tools: Read", "unknown-key", "allowed_tools", 4),
    ],
)
def test_errors(head, rule, subject, line):
    [finding] = check(head)
    assert finding.identity == (f"spec/{rule}", "SKILL.md", subject)
    assert (finding.severity, finding.line) == ("error", line)


def test_a_key_that_resembles_none_is_a_warning():
    [finding] = check(f"{HEAD}owner: me")
    assert (finding.rule, finding.severity) == ("spec/unknown-key", "warning")


def test_nested_metadata_is_a_warning():
    [finding] = check(f"{HEAD}metadata:\n  owner: me\n  tags: [a]")
    assert (finding.severity, finding.subject, finding.line) == ("warning", "tags", 6)


def test_a_misspelt_key():
    assert [finding.hint for finding in check(f"{HEAD}allowed_tools: Read")] == [
        "did you mean `allowed-tools`?"
    ]


@pytest.mark.parametrize(
    ("content", "rule", "words"),
    [
        ("", "spec/frontmatter", "does not start with frontmatter"),
        ("# Tidy", "spec/frontmatter", "does not start with frontmatter"),
        (f"---\n{HEAD}", "spec/frontmatter", "never closed"),
        (f"\n---\n{HEAD}---", "spec/frontmatter", "very start"),
        (f"---\n{HEAD}---".replace("\n", "\r"), "spec/frontmatter", "bare CR"),
        ("---\n---", "spec/frontmatter", "no `key: value`"),
        ("---\n- a\n---", "spec/frontmatter", "no `key: value`"),
        ("---\ndescription: Use when: asked\n---", "spec/frontmatter", "invalid YAML"),
        (f"---\n{HEAD}name: again\n---", "spec/frontmatter", "twice"),
        (f"---\n{HEAD}---".encode("utf-16"), "file/encoding", "UTF-8"),
        ("x" * 2_000_001, "file/too-large", "limited"),
    ],
    ids=range(11),
)
def test_an_unreadable_file_gets_one_finding(content, rule, words):
    [finding] = spec.check(Snapshot.of({"SKILL.md": content}), "tidy")
    assert (finding.rule, finding.subject) == (rule, "unreadable")
    assert words in finding.message
    assert finding.hint


def test_a_bom_and_crlf():
    text = f"\ufeff---\n{HEAD}---\n".replace("\n", "\r\n")
    assert spec.check(Snapshot.of({"SKILL.md": text}), "tidy") == []


@pytest.mark.parametrize(
    ("path", "severity"), [("skill.md", "warning"), ("SKILL.MD", "error"), ("a.md", "error")]
)
def test_the_file_name(path, severity):
    [finding] = spec.check(Snapshot.of({path: f"---\n{HEAD}---\n"}), "tidy")
    assert (finding.rule, finding.severity) == ("spec/file", severity)
