import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillsmith.loop.commission import REVIEW_FORM
from skillsmith.loop.verdicts import Verdict, grades, verdict

TWO = ["The notes give the date.", "The answer is: yes"]


@pytest.mark.parametrize(
    "reply",
    [
        'Warning: slow model. I read it all. {"approve": true, "reasons": "Small, but right."}',
        '```json\n{"approved": true}\n```',
        '{"verdict": "APPROVE", "comments": []}',
        '{"pass": true, "result": "the case holds"}',
        "APPROVE",
        "**Approved.** The case fails before the change and passes after it.",
        "I read the diff and the case.\n\nI approve this change.",
        "The pattern is narrower.\nVerdict: approve\nNothing else changed.",
        "Looks good to me.",
        "Looks good, approved.",
        "LGTM",
        "Yes, the notes give the date.",
    ],
)
def test_a_clear_yes(reply):
    assert verdict(reply).yes


@pytest.mark.parametrize(
    "reply",
    [
        '{"approve": false, "reasons": "Approved cases are missing."}',
        '{"decision": "request_changes"}',
        '{"approved": "no"}',
        "REJECT: there is no case.",
        "Not approved.",
        "Looks good. I don’t approve.",
        "Changes requested\n- add a case",
        "No, the date is missing.",
    ],
)
def test_a_clear_no(reply):
    assert not verdict(reply).yes


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Done.",
        REVIEW_FORM,
        "Approve, once a case is added.",
        "Approved?",
        "Approve with changes.",
        "Looks good. It deletes the user's documents.",
        "LGTM, but the message is wrong.",
        "Approved. On second thought I cannot approve a wider list.",
        "Yes. Well, I wouldn't accept a wider list.",
        "OK, I will read the files now.",
        "Approve\nReject",
        "No issues that I can judge.",
        'The script prints {"passed": true} and exits.',
        'REJECT\n{"approve": true}',
        '{"approve": "perhaps"}',
        '{"approved": true, "verdict": "reject"}',
        '{"status": "ok", "issues": ["no case"]}',
        '{"score": 0.9}',
    ],
)
def test_nothing_is_guessed(reply):
    assert verdict(reply) is None


def test_the_reasons_come_along():
    assert verdict('{"ok": false, "feedback": ["Add a case.", "Say why."]}').reason == "Add a case.\nSay why."
    assert verdict('Add a case.\n{"approve": false}').reason == "Add a case."


@pytest.mark.parametrize(
    "reply",
    [
        'Here: {"grades": [{"number": 2, "met": false}, {"number": 1, "met": true}]}',
        json.dumps({"expectations": [{"text": TWO[1], "passed": False}, {"text": TWO[0], "passed": True}]}),
        '{"pass": false, "results": [{"pass": true}, {"pass": false}]}',
        '{"1": "pass", "2": "fail"}',
        "[true, false]",
        "I read notes.md.\n1. PASS - it says 4 May\n2. **Not met**: it says no",
        f"1. {TWO[0]} Met\n2. {TWO[1]} - unmet",
        "Expectation 1: yes\nExpectation 2: no",
        "PASS\nFAIL",
    ],
)
def test_a_grade_for_each_expectation(reply):
    assert [one.yes for one in grades(reply, TWO)] == [True, False]


@pytest.mark.parametrize(
    "reply",
    [
        '{"grades": []}',
        '{"grades": [{"number": 1, "met": true}]}',
        '{"grades": [{"number": 1, "met": true}, {"number": 1, "met": true}]}',
        '{"grades": [{"number": 1, "met": true}, {"number": 2, "met": null}]}',
        "1. PASS\n2. Hard to say",
        "1. PASS",
        f"1. {TWO[0]}\n2. {TWO[1]}",
        "8/10",
    ],
)
def test_no_grade_is_guessed(reply):
    assert grades(reply, TWO) is None


def test_one_word_grades_one_expectation_but_not_each_of_two():
    assert grades("FAIL", TWO[:1]) == [Verdict(False, "FAIL")]
    assert grades("FAIL", TWO) == Verdict(False, "FAIL")


KEYS = st.sampled_from(["grades", "met", "number", "text", "id", "reason", "approve", "1", "2"])
VALUES = st.recursive(
    st.none() | st.integers() | st.sampled_from([False, "no", "perhaps", "", *TWO]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(VALUES.filter(lambda value: isinstance(value, dict | list) and TWO[1] not in str(value)))
def test_json_that_holds_no_yes_never_reads_as_one(value):
    marks = grades(json.dumps(value), TWO)
    read = [verdict(json.dumps(value)), *(marks if isinstance(marks, list) else [marks])]
    assert not any(one.yes for one in read if one)
