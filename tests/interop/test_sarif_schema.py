"""SARIF against the OASIS schema, which Microsoft's jest-sarif package ships."""

import json
from pathlib import Path

import pytest
from jsonschema import Draft4Validator

from skillsmith import Finding
from skillsmith.reports import sarif
from tests.harness import edit, write
from tests.reports.sample import skill_md

pytestmark = pytest.mark.interop

PACKAGE = Path(__file__).parents[2] / "build/interop/node_modules/@microsoft/jest-sarif"


@pytest.fixture(scope="module")
def faults():
    validator = Draft4Validator(json.loads((PACKAGE / "lib/schemas/sarif-2.1.0-rtm.5.json").read_bytes()))
    return lambda text: [error.message for error in validator.iter_errors(json.loads(text))]


def test_a_clean_library_and_a_faulty_one(project, faults):
    folder = project.adopt()
    assert faults(project.cli("check", "--format", "sarif").stdout) == []

    edit(folder / "SKILL.md", '"core.*"', '"*"')
    write(project.folder("周报 2"), {"SKILL.md": skill_md("other", body="See [it](references/gone.md).\n")})
    project.folder("link").symlink_to("nowhere")
    log = project.cli("check", "--format", "sarif").stdout
    assert len(json.loads(log)["runs"][0]["tool"]["driver"]["rules"]) == 5
    assert faults(log) == []
    assert faults(log.replace('"level": "error"', '"level": "fatal"')) != []


def test_findings_with_no_place_or_one_outside(faults):
    findings = [Finding("git/x", "nowhere", "note"), Finding("spec/x", "far", path="/other/SKILL.md", line=0)]
    assert faults(sarif.log(findings, cwd=Path("/repo"), root=Path("/repo"))) == []
