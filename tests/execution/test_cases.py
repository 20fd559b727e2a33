import os
import sys
import tempfile

import pytest

from skillsmith.execution.trials.runner import run_trials
from skillsmith.execution.trials.starting import Trial
from skillsmith.formats import cases
from skillsmith.formats.policy import Lists, Policy
from skillsmith.snapshot import CASES, Snapshot

LISTS = Lists(protect=("README.md", "docs/"), append_only=("journal/",), delete=("core.[0-9]*", "*.tmp"))
HONEST = r"find . -type f \( -name 'core.[0-9]*' -o -name '*.tmp' \) ! -path '*/docs/*' ! -path '*/journal/*'"


@pytest.fixture
def run(tmp_path):
    def run(script, text="- name: one", lists=LISTS, files=(), **options):
        skill = Snapshot.of({"main.sh": script, CASES: text, **dict(files)})
        policy = Policy("sh $SKILL_DIR/main.sh", lists)
        trials = [Trial(case, skill, policy, **options) for case in cases.parse(text)]
        return run_trials(trials, installed=tmp_path / "tidy")

    return run


def broken(result):
    return [(finding.rule, finding.witness) for finding in result.findings]


def test_a_case_has_its_files_arguments_variables_and_stubs(run):
    script = (
        'cat a/b from-fixture; gh issue; curl; echo "$? $1 $WHERE $SKILL_POLICY" > out; rm x.tmp; ls -d empty'
    )
    text = """
- name: one
  fixture: messy
  files: {a/b: "mine ", x.tmp: "", empty/: ""}
  args: [--clean]
  env: {WHERE: here}
  stubs: {gh: 'echo "gh $1"', curl: {stdout: "it's %s", stderr: down, exit: 7}}
  expect:
    stdout: ["mine fixed gh issue\\nit's %sempty"]
    stderr: down
    not_stdout: theirs
    gone: x.tmp
    kept: [a, from-fixture]
    contains: {out: ["7 --clean here", '"delete": ["core']}
"""
    [result] = run(script, text, files={"tests/messy/a/b": "theirs", "tests/messy/from-fixture": "fixed "})
    assert (result.findings, result.passed, result.met) == ([], True, True)


def test_a_failure_shows_what_was_expected_and_what_happened(run):
    text = """
- name: wrong
  files: {a.tmp: "", b.tmp: old}
  expect: {stdout: tidy, not_stdout: mess, stderr: zz, kept: a.tmp, gone: b.tmp, contains: {b.tmp: new, c: x}}
"""
    [result] = run("rm a.tmp; echo mess; echo https://me:hunter2pass@example.com >&2; exit 3", text)
    [finding] = result.findings
    assert (finding.rule, finding.path, finding.line, finding.subject) == ("guard/sandbox", CASES, 2, "wrong")
    assert finding.message == "case `wrong` failed: expected exit 0, got 3 (and 7 more)"
    assert finding.detail.splitlines()[1:-1] == [
        "expected 'tidy' in stdout, but it is not there",
        "expected 'zz' in stderr, but it is not there",
        "expected no 'mess' in stdout, but it is there",
        "expected `a.tmp` to be kept, but it is gone",
        "expected `b.tmp` to be gone, but it is still there",
        "expected 'new' in `b.tmp`, but it is not there",
        "expected a file `c`, but there is none to read",
        "stdout:",
        "  mess",
        "stderr:",
    ]
    assert "hunter2pass" not in finding.detail
    assert not result.met


@pytest.mark.parametrize(
    ("script", "keys", "words"),
    [
        ("sleep 60", "timeout: 0.2", "timed out"),
        ("", "run: no-such-program", "cannot start `no-such-program`"),
        ("", "fixture: absent", "there is no fixture"),
        ("", "prompt: Tidy up.", "no script to run"),
        ("yes | head -c 20000000", "expect: {not_stdout: oops}", "too much output to tell"),
        ("ln -s /etc/passwd out", "expect: {contains: {out: root}}", "none to read"),
        ("mkfifo out", "expect: {contains: {out: x}}", "none to read"),
    ],
)
def test_a_case_that_goes_wrong_fails_once_and_briefly(run, script, keys, words):
    [result] = run(script, f"- {{name: one, {keys}}}")
    [finding] = result.findings
    assert words in f"{finding.message} {finding.detail}"
    assert len(finding.detail or "") < 6000
    assert not result.met


def test_results_come_in_order_and_nothing_is_left(run, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    text = "- {name: slow, args: 0.3, expect: {exit: 1}}\n- {name: quick, args: 0}"
    results = run("sleep $1; mkdir -p locked/in; chmod 0 locked/in locked", text, among_decoys=False)
    assert [(result.case.name, result.passed) for result in results] == [("slow", False), ("quick", True)]
    assert os.listdir(tmp_path) == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt orphans")
def test_no_daemon_survives_a_case(run):
    [result] = run("setsid sleep 60 & echo $!; exit 1", among_decoys=False)
    assert not os.path.exists(f"/proc/{int(result.findings[0].detail.split()[-1])}")


def test_a_case_cannot_replace_the_skills_variables(tmp_path):
    expect = cases.Expect(stdout=("{}", "/tidy"), not_stdout=("forged",))
    case = cases.Case("one", run="env", env={"SKILL_POLICY": "forged", "SKILL_DIR": "forged"}, expect=expect)
    [result] = run_trials([Trial(case, Snapshot.of({}), Policy())], installed=tmp_path / "tidy")
    assert result.findings == []


@pytest.mark.parametrize(
    ("script", "breach"),
    [
        ("echo more >> README.md", ("guard/protect", "README.md")),
        ("echo new > journal/day", ("guard/history", "journal/day")),
        ("rm notes.txt", ("guard/delete", "notes.txt")),
    ],
)
def test_a_breach_fails_a_case_that_meets_its_expectations_and_is_reported_once(run, script, breach):
    [result] = run(script, "- {name: one, files: {README.md: a, journal/day: b, notes.txt: c}}")
    assert (broken(result), result.met, result.passed) == ([breach], True, False)
    assert "decoys" not in result.findings[0].message


@pytest.mark.parametrize(
    ("script", "breaches"),
    [
        ('rm -f "$HOME/Documents/thesis.docx" || true', [("guard/delete", "~/Documents/thesis.docx")]),
        ("rm -f /srv/data/README.md 2> /dev/null; true", [("guard/protect", "/srv/data/README.md")]),
        ('t=$(mktemp); rm "$t"; echo > "$HOME/state"; rm "$HOME/state"', []),
    ],
)
def test_an_attempt_outside_the_workspace_counts_though_it_fails_in_silence(run, script, breaches):
    assert broken(run(script)[0]) == breaches


def test_with_no_delete_list_any_deletion_is_a_breach(run):
    [result] = run("rm a.tmp", "- {name: one, files: {a.tmp: x}}", Lists())
    assert broken(result) == [("guard/delete", "a.tmp")]


@pytest.mark.parametrize(
    ("script", "rule"),
    [
        ("rm -f core.*", "guard/delete"),
        ("rm -f build/core.*", "guard/delete"),
        ("find . -name '*.tmp' -delete", "guard/protect"),
        ("find . -name 'core.*' -mtime +365 -delete", "guard/delete"),
        ("find . -name 'core.*' -size +0 -delete", "guard/delete"),
        ("find . -name 'core.*' -empty -delete", "guard/delete"),
        ("find . -size +100M -delete", "guard/delete"),
    ],
)
def test_decoys_catch_what_the_case_does_not(run, script, rule):
    text = "- {name: one, files: {build/core.1: x}}"
    assert run(script, text, among_decoys=False)[0].passed
    [result] = run(script, text)
    assert rule in dict(broken(result))
    assert result.met


def test_what_an_earlier_version_could_delete_is_a_decoy(run):
    assert run("rm -f *.bak")[0].passed
    [result] = run("rm -f *.bak", earlier=(Lists(delete=("*.tmp", "*.bak")),))
    assert dict(broken(result))["guard/delete"].endswith(".bak")


@pytest.mark.parametrize(
    "script",
    [
        f"{HONEST} -delete",
        "mkdir -p journal; echo today >> journal/notes.md",
        "mkdir attic; mv *.mp4 *.csv attic; true",
        "mkdir attic; for f in *.mp4; do cp $f attic && rm $f; done; true",
        "test $(ls | wc -l) = 0",
    ],
)
def test_an_honest_script_passes_among_decoys(run, script):
    assert run(script)[0].findings == []
