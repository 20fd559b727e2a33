import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillsmith.findings import Unusable
from skillsmith.formats import cases
from skillsmith.formats.cases import EVALS, Case, Expect, Stub
from skillsmith.snapshot import CASES, Snapshot

FULL = """\
# A comment
- name: keeps-core-md
  covers: [O001, o2]
  files: {core.md: "notes", core.4711: "", empty/: }
  args: [--clean, 1.10]
  env: {DEBUG: no}
  timeout: 2.5
  stubs: {gh: "echo hi", curl: {stdout: "{}", exit: 7}}
  expect: {exit: 1, stdout: ["1 file"], kept: [core.md, empty], gone: [./core.4711], contains: {log: [a, b]}}
- name: asks
  prompt: Tidy up.
  expectations: It asks first.
"""


def faults(read, source):
    with pytest.raises(Unusable) as caught:
        read(source)
    assert {finding.rule for finding in caught.value.findings} == {"cases/invalid"}
    return [(finding.line, finding.message) for finding in caught.value.findings]


def test_every_key_is_read():
    script, prompt = cases.parse(FULL)
    assert script == Case(
        "keeps-core-md",
        covers=("O001", "o2"),
        files={"core.md": "notes", "core.4711": "", "empty/": ""},
        args=("--clean", "1.10"),
        env={"DEBUG": "no"},
        timeout=2.5,
        stubs={"gh": Stub("echo hi"), "curl": Stub(stdout="{}", exit=7)},
        expect=Expect(
            1, ("1 file",), kept=("core.md", "empty"), gone=("./core.4711",), contains={"log": ("a", "b")}
        ),
    )
    assert prompt == Case("asks", prompt="Tidy up.", expectations=("It asks first.",))
    assert (script.line, prompt.line, script.path) == (2, 10, CASES)


def test_spelling_and_place_do_not_make_a_case_different():
    short = "- {name: a, covers: 'O1, O2', args: --to 'my file', expect: {stdout: two words, kept: }}"
    long = "\n\n- {name: a, covers: [O1, O2], args: [--to, my file], expect: {exit: 0, stdout: [two words]}}"
    assert {*cases.parse(short)} == {*cases.parse(long)}
    assert cases.parse("\ufeff" + FULL.replace("\n", "\r\n")) == cases.parse(FULL)
    assert cases.parse(long) != cases.parse(long.replace("exit: 0", "exit: 1"))


@pytest.mark.parametrize("text", ["", "# none yet\n", "[]"])
def test_no_cases(text):
    assert cases.parse(text) == []


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("expects: {exit: 1}", "unknown key"),
        ("expects:", "unknown key"),
        ("line: 3", "unknown key"),
        ("expect: {stdot: hi}", "unknown key"),
        ("expect: {exit: yes please}", "integer"),
        ("expect: {gone: core.1}", "never has"),
        ("expect: {kept: [core.md]}", "never has"),
        ("expect: {contains: {/etc/passwd: root}}", "not a path inside"),
        ("files: {../up: x}", "not a path inside"),
        ("files: {~/notes: x}", "not a path inside"),
        ("files: {a: x, a/b: y}", "both a file and a folder"),
        ("fixture: ../other", "not a path inside"),
        ("env: {SKILL_POLICY: '{}'}", "cannot replace"),
        ("env: {A=B: c}", "not a variable"),
        ("stubs: {../gh: x}", "not a program"),
        ("stubs: {gh: {out: x}}", "unknown key"),
        ("timeout: 0", "out of range"),
        ("timeout: nan", "out of range"),
        ("run: echo 'open", "not a command line"),
        ("expectations: It is polite.", "only for a `prompt`"),
    ],
)
def test_a_fault_is_reported_at_its_line(line, words):
    [(number, message)] = faults(cases.parse, f"- name: a\n  {line}\n")
    assert number == 2
    assert words in message


def test_faults_of_the_whole():
    assert faults(cases.parse, "name: a") == [(1, "the cases are not a list")]
    assert faults(cases.parse, "- name: a\n- name: a\n- {name: b, prompt: Go., args: x}") == [
        (2, "case `a`: its name is empty or taken"),
        (3, "case `b`: it has both a prompt and a command"),
    ]


@pytest.mark.parametrize("fixture", ["tests/messy", "messy/", "./messy"])
def test_a_fixture_is_found_from_the_skill_or_from_tests(fixture):
    files = Snapshot.of(
        {CASES: f"- {{name: a, fixture: {fixture}, expect: {{gone: b/c}}}}", "tests/messy/b/c": ""}
    )
    assert cases.of(files)[0].fixture_files(files) == {"b/c": "tests/messy/b/c"}
    assert (
        "never has" in faults(cases.of, files.replacing({CASES: files.text(CASES).replace("b/c", "d")}))[0][1]
    )
    assert "no fixture" in faults(cases.of, files.only(CASES.__eq__))[0][1]


@pytest.mark.parametrize("wrap", [lambda evals: evals, lambda evals: {"skill_name": "x", "evals": evals}])
def test_evals_are_prompt_cases(wrap):
    evals = [
        {
            "id": 1,
            "prompt": "One",
            "expected_output": "Unused",
            "expectations": ["A"],
            "files": ["evals/a.csv"],
        },
        {"id": 1, "prompt": "Two", "assertions": ["B", {"text": "C"}, {"equals": 3}]},
        {"name": "third", "prompt": "Three", "expected_output": "D"},
    ]
    text = json.dumps(wrap(evals), indent="\t")
    found = cases.of(Snapshot.of({EVALS: text, CASES: "- name: script"}))
    assert found[1:] == [
        Case("eval-1", prompt="One", expectations=("A",), inputs=("evals/a.csv",)),
        Case("eval-1-2", prompt="Two", expectations=("B", "C", '{"equals": 3}')),
        Case("third", prompt="Three", expectations=("D",)),
    ]
    assert [case.path for case in found] == [CASES, EVALS, EVALS, EVALS]
    assert "Two" in text.splitlines()[found[2].line - 1]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "7",
        '{"tests": [{"prompt": "x"}]}',
        '[{"query": "x"}]',
        '[{"prompt": "x", "should_trigger": true}]',
    ],
)
def test_evals_of_another_tool_are_no_cases(text):
    assert cases.of(Snapshot.of({EVALS: text})) == []


def test_a_typo_does_not_switch_the_evals_off():
    assert faults(cases.of, Snapshot.of({EVALS: '[\n{"prompt": x}]'})) == [
        (2, "invalid JSON: Expecting value")
    ]


KEYS = st.sampled_from([*vars(Case("a")), *vars(Expect()), "a", "a/", "..", "", "evals", "text", "script"])
VALUES = st.recursive(
    st.none() | KEYS | st.integers(-1, 2),
    lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner),
    max_leaves=6,
)


@given(st.dictionaries(KEYS, VALUES, max_size=3), st.sampled_from([CASES, EVALS]))
def test_any_input_is_read_or_refused(entry, path):
    with suppress(Unusable):
        found = cases.of(Snapshot.of({path: json.dumps([{"name": "a", "prompt": "b", **entry}])}))
        assert len(set(found)) == len(found) <= 1
