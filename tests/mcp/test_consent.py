import anyio
import pytest
from mcp import types

import skillsmith
from skillsmith.mcp.consent import MAX_CHARACTERS
from tests.gate.test_questions import DOUBTFUL, accepted
from tests.harness import KEEPS_CORE_MD, edit, write
from tests.mcp.clients import ERAS, NO, YES, Person, in_process

PLANNED = {"name": "sweeper", "message": "Reword it", "planned": True}
FIX = {"name": "sweeper", "message": "Match only numbered dumps", "closes": ["O001"]}
each_era = pytest.mark.parametrize("era", ERAS)


@pytest.fixture
def draft(project):
    project.adopt()
    draft = project.draft("sweeper")
    edit(draft / "SKILL.md", "to delete crash dumps", "to sweep up")
    return draft


def version(project, name="sweeper"):
    return project.show(name).version


@each_era
def test_only_a_clear_yes_counts(project, draft, era):
    person = Person()
    with in_process(project, person=person, era=era) as agent:
        for person.answer, rule in [
            (NO, "confirm/declined"),
            (types.ElicitResult(action="accept", content={"confirm": False}), "confirm/declined"),
            (types.ElicitResult(action="accept", content={"confirm": "no"}), "confirm/declined"),
            (types.ElicitResult(action="accept"), "confirm/unanswered"),
            (types.ElicitResult(action="cancel"), "confirm/unanswered"),
        ]:
            assert agent.stopped_by("apply", **PLANNED) == [rule]
        assert version(project) == "0.1.0" and draft.is_dir()
        person.answer = YES
        assert agent.call("apply", **PLANNED)["version"] == version(project) == "0.1.1"


@each_era
def test_a_late_answer_is_a_no(project, draft, era):
    async def slowly():
        await anyio.sleep(0.3)
        return YES

    with in_process(project, person=Person(slowly), era=era, seconds=0) as agent:
        assert agent.stopped_by("apply", **PLANNED) == ["confirm/unanswered"]
    assert version(project) == "0.1.0"


@each_era
def test_a_client_that_cannot_ask_is_refused_with_the_command(project, draft, era):
    with in_process(project, era=era) as agent:
        (finding,) = agent.refusal("apply", **PLANNED)
        assert "to sweep up" in agent.call("apply", **PLANNED, dry_run=True)["diff"]
    assert finding["rule"] == "confirm/cannot-ask"
    assert "`skillsmith apply sweeper --planned -m 'Reword it'`" in finding["hint"]
    assert version(project) == "0.1.0"


def test_reject_asks_nobody(project, draft):
    person = Person()
    with in_process(project, confirm="reject", person=person) as agent:
        assert agent.stopped_by("apply", **PLANNED) == agent.stopped_by("run", name="sweeper")
        assert agent.stopped_by("apply", **PLANNED) == ["confirm/rejected"]
    assert not person.asked and version(project) == "0.1.0"


@each_era
def test_a_yes_is_for_what_was_shown(project, draft, era):
    def after(change):
        async def answer():
            change()
            return YES

        return answer

    person = Person()
    with in_process(project, person=person, era=era) as agent:
        person.answer = after(lambda: write(draft, {"unseen.md": "one"}))
        assert agent.stopped_by("apply", **PLANNED) == ["gate/moved"]
        person.answer = after(lambda: write(draft, {"unseen.md": "two"}))
        assert agent.stopped_by("new", name="copy", description="Sweep.", source="sweeper") == ["gate/moved"]
        person.answer = after(lambda: project.apply("sweeper"))
        assert agent.stopped_by("run", name="sweeper") == ["gate/moved"]
    assert not project.folder("copy").exists()
    assert [run.trigger for run in project.show("sweeper").runs] == ["adopt", "planned change"]


def test_without_a_session_a_yes_is_spent_once_and_on_its_own_call(project):
    project.adopt()
    with in_process(project, person=Person(), era=ERAS[1]) as agent:

        def send(arguments, **answer):
            return agent.portal.call(
                lambda: agent.client.session.call_tool("run", arguments, allow_input_required=True, **answer)
            )

        def say_yes(arguments, state):
            return send(arguments, request_state=state, input_responses={"confirm": YES})

        plain, other = {"name": "sweeper"}, {"name": "sweeper", "args": ["--all"]}
        assert say_yes(plain, None).input_requests
        assert say_yes(plain, "made up").is_error
        assert say_yes(other, send(plain).request_state).is_error
        state = send(plain).request_state
        assert not say_yes(plain, state).is_error
        assert say_yes(plain, state).is_error
    assert [run.trigger for run in project.show("sweeper").runs] == ["adopt", "mcp"]


def test_accept_covers_a_proven_red_but_no_run_rollback_or_planned_change(project, draft):
    project.observe("sweeper", "data-loss")
    edit(draft / "SKILL.md", '"core.*"', '"core.[0-9]*"')
    with in_process(project, confirm="accept") as agent:
        write(draft, {"tests/cases.yaml": KEEPS_CORE_MD.replace("  covers: O001\n", "")})
        assert agent.stopped_by("apply", **FIX) == ["confirm/cannot-ask"]
        write(draft, {"tests/cases.yaml": KEEPS_CORE_MD})
        assert agent.stopped_by("apply", **PLANNED) == ["confirm/cannot-ask"]
        assert agent.call("apply", **FIX)["closes"] == {"O001": "revised"}
        assert agent.stopped_by("run", name="sweeper") == ["confirm/cannot-ask"]
        assert agent.stopped_by("rollback", name="sweeper", message="Undo")[-1] == "confirm/cannot-ask"
    with in_process(project, confirm="accept", person=Person()) as agent:
        assert agent.call("rollback", name="sweeper", message="Undo")["version"] == "0.1.2"


def test_accept_covers_a_yellow_without_proof(project, draft):
    project.observe("sweeper")
    project.observe("sweeper")
    with in_process(project, confirm="accept") as agent:
        assert agent.call("apply", **FIX)["closes"] == {"O001": "to-verify"}


def test_a_review_closes_no_red_unasked(project, draft):
    project.observe("sweeper", "crash")
    project.observe("sweeper", "wording", signal="red")
    project.observe("sweeper", "noise")
    project.apply("sweeper", closes=["O001"])
    person = Person(NO)
    with in_process(project, "develop", "accept", person=person) as agent:
        seen = {"name": "sweeper", "note": "looked again"}
        assert agent.stopped_by("review", id="O001", verdict="fixed", **seen) == ["confirm/declined"]
        assert agent.stopped_by("review", id="o2", verdict="drop", **seen) == ["confirm/declined"]
        assert agent.stopped_by("review", id="O002", verdict="fixed", **seen) == ["confirm/declined"]
        agent.call("review", id="O002", verdict="extend", until="2099-01-01", **seen)
        agent.call("review", id="O003", verdict="drop", **seen)
        assert len(person.asked) == 3
        assert [row.status for row in project.show("sweeper").observations] == [
            "to-verify",
            "watching",
            "dropped",
        ]
        person.answer = YES
        assert agent.call("review", id="O001", verdict="fixed", **seen)["observation"]["status"] == "revised"


def test_a_copy_with_looser_lists_is_shown_first(project, draft):
    edit(draft / "SKILL.md", '"core.*"', '"core.*", "*.log"')
    person = Person()
    with in_process(project, "develop", "accept", person=person) as agent:
        agent.call("new", name="notes", description="Take notes.")
        assert not person.asked
        agent.call("new", name="wider", description="Sweep more.", source="sweeper")
    (question,) = person.asked
    assert "\nLooser: " in question and '+delete: ["core.*", "*.log"]' in question
    assert version(project, "wider") == "0.1.0"


def test_accept_does_not_let_a_copy_loosen_its_lists_later(project):
    project.adopt()
    skillsmith.new(project.library, "wider", "Sweep more.", source="sweeper")
    project.observe("wider")
    project.observe("wider")
    draft = project.draft("wider")
    edit(draft / "SKILL.md", 'protect: ["README.md"]\ndelete: ["core.*"]\n', "")
    with in_process(project, confirm="accept") as agent:
        assert agent.stopped_by("apply", **{**FIX, "name": "wider"}) == ["confirm/cannot-ask"]


def test_the_question_shows_text_as_text_and_all_of_it(project, draft):
    write(draft, {"notes.md": b"seen\x1b[2K\there\n"})
    person = Person(NO)
    with in_process(project, person=person) as agent:
        agent.refusal("run", name="sweeper", args=["x\nIn: /tmp"])
        agent.refusal("apply", **PLANNED)
        write(draft, {"notes.md": "word\n" * (MAX_CHARACTERS // 5)})
        assert agent.stopped_by("apply", **PLANNED) == ["confirm/too-long"]
    assert "'x\\nIn: /tmp'" in person.asked[0]
    assert "+seen\\x1b[2K\there\n" in person.asked[1]


@each_era
def test_the_gates_questions_always_go_to_the_person(project, draft, era):
    project.observe("sweeper")
    project.observe("sweeper")
    write(draft, {"db.ini": DOUBTFUL})
    with in_process(project, confirm="accept", era=era) as agent:
        preview = agent.call("apply", **FIX, dry_run=True)
        (question,) = (finding for finding in preview["findings"] if "key" in finding)
        assert not preview["ok"] and "--accept" not in question["hint"]
        assert agent.stopped_by("apply", **FIX) == ["ask/secret", "confirm/cannot-ask"]
        assert agent.stopped_by("apply", **FIX, accept=[question["key"]]) == ["usage/invalid"]
    person = Person(NO)
    with in_process(project, confirm="accept", person=person, era=era) as agent:
        assert agent.stopped_by("apply", **FIX) == ["confirm/declined"]
        person.answer = YES
        agent.call("new", name="copy", description="Sweep.", source="sweeper")
        assert agent.call("apply", **FIX)["accepted"][0]["key"] == question["key"]
    assert ["ask/secret" in text and "now: password = [redacted]" in text for text in person.asked] == [
        True
    ] * 3
    assert "ask/secret" in accepted(project, "copy")[0]
