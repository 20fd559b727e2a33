"""`test --record` writes a case that passes, and that fails once the behaviour is gone."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import skillsmith
from skillsmith.formats import case_text, cases
from tests.harness import SWEEPER, contents, edit, refusal, rules, write
from tests.mcp.clients import in_process

SAMPLE = {"core.1": "dump", "notes.md": "mine"}


def test_a_recorded_case_holds_the_script_to_what_it_did(project, tmp_path):
    project.adopt()
    write(tmp_path / "sample", SAMPLE)
    options = ["--record", "sweeps", "--files", tmp_path / "sample", "--json"]
    recorded = json.loads(project.cli("test", "sweeper", *options, "--", "-v").stdout)
    [case] = cases.parse(recorded["text"])
    assert (case.args, case.files) == (("-v",), SAMPLE)
    assert case.expect == cases.Expect(stdout=("deleted core.1",), kept=("notes.md",), gone=("core.1",))
    assert (tmp_path / "sample/core.1").exists()
    assert [case.passed for case in project.apply("sweeper").cases] == [True]
    edit(project.draft("sweeper") / "scripts/sweep.py", "path.unlink()", "pass")
    assert "core.1" in refusal(project.apply, "sweeper")[0].message


def test_binary_files_become_a_fixture_and_what_varies_is_left_out(project, tmp_path):
    script = (
        "import os, time\nprint(os.urandom(8).hex())\nprint(time.ctime())\nopen('out', 'w').write('done')\n"
    )
    project.adopt(files={**SWEEPER, "scripts/stamp.py": script, "tests/cases.yaml": "[{name: first}]"})
    write(tmp_path / "sample", {"a.png": b"\x89\0"})
    done = skillsmith.record_case(
        project.library, "sweeper", "stamps", ["stamp.py"], files=tmp_path / "sample"
    )
    assert cases.parse(done.text)[0].expect == cases.Expect(kept=("a.png",), contains={"out": ("done",)})
    assert (done.draft / "tests/fixtures/stamps/a.png").read_bytes() == b"\x89\0"
    ran = skillsmith.run_cases(project.library, "sweeper").cases
    assert [(case.name, case.passed) for case in ran] == [("first", True), ("stamps", True)]


@pytest.mark.parametrize(
    ("script", "name", "files", "rule"),
    [
        ("1 / 0", "new", {}, "guard/sandbox"),
        ("open('README.md', 'w')", "new", {"README.md": "mine"}, "guard/protect"),
        ("", "first", {}, "usage/record"),
        ("", "../up", {}, "usage/record"),
        ("", "new", "no/such/folder", "usage/record"),
        ("", "new", {"../out": "x"}, "cases/invalid"),
    ],
)
def test_nothing_is_recorded_from_a_bad_run_or_request(project, script, name, files, rule):
    project.adopt()
    write(
        draft := project.draft("sweeper"), {"scripts/sweep.py": script, "tests/cases.yaml": "- name: first\n"}
    )
    before = contents(draft)
    assert rules(refusal(skillsmith.record_case, project.library, "sweeper", name, files=files)) == [rule]
    assert contents(draft) == before


@given(st.text(), st.sampled_from(["", "# none\n", "[]", "- name: a", "  - name: a\r\n", "- name: a\n...\n"]))
def test_any_text_survives_in_any_file_of_cases(text, earlier):
    whole = case_text.followed_by(earlier, case_text.item({"name": "b", "files": {"f": text}}))
    *others, added = cases.parse(whole)
    assert (others, added.files) == (cases.parse(earlier), {"f": text})


def test_an_agent_records_through_mcp(project):
    project.adopt()
    with in_process(project) as agent:
        recorded = agent.call("test", name="sweeper", record="sweeps", files=SAMPLE)
        assert cases.parse(recorded["text"])[0].expect.gone == ("core.1",)
        assert [case["passed"] for case in agent.call("test", name="sweeper")["cases"]] == [True]
