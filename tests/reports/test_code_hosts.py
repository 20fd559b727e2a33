import json
import os
from pathlib import Path

import pytest

from skillsmith import Finding
from skillsmith.reports import github, sarif
from tests.harness import write
from tests.reports.sample import skill_md

PLACES = {"cwd": Path("/repo/app"), "root": Path("/repo")}


def result(finding):
    return json.loads(sarif.log([finding], **PLACES))["runs"][0]["results"][0]


def test_an_annotation_is_one_line_whatever_it_quotes():
    finding = Finding(
        "drift/x", "100%0A\r\n::error::no", "note", path="a,b:c/SKILL.md", line=3, hint="mend it"
    )
    assert list(github.commands([finding, Finding("git/x", "nowhere", line=2)], **PLACES)) == [
        "::notice file=app/a%2Cb%3Ac/SKILL.md,line=3,title=drift/x"
        "::app/a,b:c/SKILL.md:3: 100%250A%0D%0A::error::no%0Ahint: mend it",
        "::error title=git/x::nowhere",
    ]


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        ("skills/a/SKILL.md", "app/skills/a/SKILL.md"),
        ("/repo/skills/a b#1/周.md", "skills/a%20b%231/%E5%91%A8.md"),
        (os.fsdecode(b"caf\xe9"), "app/caf%E9"),
        ("/elsewhere/SKILL.md", "file:///elsewhere/SKILL.md"),
        (None, "."),
    ],
)
def test_sarif_paths_count_from_the_repository(path, uri):
    (location,) = result(Finding("spec/name", "wrong", path=path))["locations"]
    assert location["physicalLocation"]["artifactLocation"]["uri"] == uri


@pytest.mark.parametrize(
    ("message", "text"),
    [("core.[0-9]*", "core.[0-9]*"), ("{baseDir}/{0}", "{{baseDir}}/{{0}}"), ("[a](0)", r"\[a\](0)")],
)
def test_a_sarif_message_holds_no_placeholder_and_no_link(message, text):
    assert result(Finding("drift/x", message))["message"] == {"text": text}


@pytest.mark.parametrize(
    ("cwd", "library"), [(".", "skills"), ("app/src", "../../skills"), ("..", "project/skills")]
)
def test_paths_are_the_same_from_any_folder(project, cwd, library):
    write(project.root, {"skills/notes/SKILL.md": skill_md("other"), "app/src/main.c": ""})
    annotated, logged = (
        project.cli("check", "--skills", library, "--format", form, cwd=project.root / cwd)
        for form in ("github", "sarif")
    )

    assert (annotated.returncode, logged.returncode) == (1, 1)
    assert annotated.stdout.startswith("::error file=skills/notes/SKILL.md,line=2,title=spec/name::")
    assert json.loads(logged.stdout)["runs"][0]["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "skills/notes/SKILL.md", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 2},
    }
