"""Whoever types something that is stored masked is told so."""

import json

import pytest

import skillsmith
from tests.harness import CLEAR, contents
from tests.mcp.clients import in_process
from tests.secret_samples import CERTAIN

TOKEN = CERTAIN[1]
TYPED = f"it printed {TOKEN} twice"
SEEN = {"category": "slow", "text": "the sync takes a minute", "evidence": "line 7 of the log"}


def observe(library, **fields):
    return skillsmith.observe(library, "notes", **{**SEEN, **fields})


def reflect(library, **answers):
    return skillsmith.reflect(library, "notes", {**CLEAR, **answers})


WAYS = {
    "the text of O002": lambda library: observe(library, text=TYPED),
    "the evidence of O002": lambda library: observe(library, evidence=TYPED),
    "the action of O002": lambda library: reflect(library, noise={"observations": {**SEEN, "action": TYPED}}),
    "the note": lambda library: skillsmith.review(library, "notes", "O001", "holds", TYPED),
    "the rule": lambda library: skillsmith.rule(library, "notes", TYPED, source="O001"),
}


def reports(result):
    return [finding for finding in result.findings if finding.rule == "secret/masked"]


@pytest.mark.parametrize(
    ("field", "store"), [*WAYS.items(), ("the rule", lambda library: reflect(library, rules=[TYPED, TYPED]))]
)
def test_masking_is_reported_once_without_the_value(project, field, store):
    project.prose()
    assert not reports(observe(project.library))
    result = store(project.library)
    (finding,) = reports(result)
    assert finding.message == f"{field} is stored with [redacted] in place of a GitHub token"
    assert (finding.severity, finding.skill, result.ok) == ("warning", "notes", True)
    stored = str(contents(project.folder("notes")))
    assert "it printed [redacted] twice" in stored
    assert TOKEN not in stored + json.dumps(result.to_json())


def test_a_masked_trigger_is_reported(project):
    skillsmith.new(project.library, "counter", "Count files.", script=True)
    ran = skillsmith.run(project.library, "counter", trigger=TYPED)
    assert [finding.subject for finding in reports(ran)] == ["the trigger"]
    assert ran.run.trigger == "it printed [redacted] twice"


def test_the_command_line_and_mcp_say_so_too(project):
    project.prose()
    done = project.cli("rule", "notes", TYPED)
    assert (done.returncode, done.stderr.count("secret/masked")) == (0, 1)
    with in_process(project) as agent:
        reply = agent.call("observe", name="notes", **{**SEEN, "text": TYPED})
    assert [finding["rule"] for finding in reply["findings"]] == ["secret/masked"]


def test_refused_answers_are_kept_masked_and_that_is_reported(project):
    project.prose()
    done = project.cli("reflect", "notes", "--answers", "-", stdin=f"accuracy: {TYPED}")
    assert "the copy of your answers is stored with [redacted]" in done.stderr
    assert TOKEN not in done.stderr
