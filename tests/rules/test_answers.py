import json

import pytest

from skillsmith.logs import answers as answer_format
from skillsmith.logs.four_questions import EXAMPLE
from skillsmith.logs.rows import Observation
from skillsmith.rules import answers
from tests.harness import CLEAR, refusal, rules


def judged(**changes):
    return rules(answers.check(answer_format.of({**CLEAR, **changes})))


def seen(**changes):
    return {
        "observations": [{"category": "noise", "text": "it repeats itself", "evidence": "line 3", **changes}]
    }


@pytest.mark.parametrize(
    "praise",
    [
        "ok", "OK.", "All good!", "went smoothly, as expected",
        "Everything worked as intended 👍", "no issues found",
        "N/A", "...", "LGTM", "looks fine to me", "nothing to report", "The output is correct.",
        "no surprises", "执行顺利，结果符合预期", "一切正常", "没有问题", "未发现异常。", "无", "ok，没问题",
    ],
)  # fmt: skip
def test_a_stock_phrase_is_refused(praise):
    assert judged(noise={"checked": praise}) == ["answers/self-praise"]


@pytest.mark.parametrize(
    "said",
    [
        "exit code", "ran --help, all good", "compared 3 dumps with ls",
        "stderr was empty", "read the output",
        "对照 SKILL.md 核对了参数", "逐条看了报告，没有问题", "Сверил коды выхода",
    ],
)  # fmt: skip
def test_saying_what_was_checked_is_enough(said):
    assert judged(noise={"checked": said}) == []


@pytest.mark.parametrize("nothing", [None, {}, "", {"checked": "  "}, {"observations": []}])
def test_an_empty_answer_is_refused(nothing):
    assert judged(accuracy=nothing) == ["answers/empty"]


def test_the_same_words_for_all_four_are_refused():
    same = ["Read the report", "read the report.", "READ THE REPORT", "read  the report"]
    assert judged(**dict(zip(CLEAR, same, strict=True))) == ["answers/self-praise"]


@pytest.mark.parametrize("evidence", ["", None, "n/a", "-", "无"])
def test_an_observation_needs_evidence(evidence):
    assert judged(noise=seen(evidence=evidence)) == ["answers/no-evidence"]


@pytest.mark.parametrize("text", ["all good", "no problems", "执行顺利", "没有问题", ""])
def test_praise_is_no_observation(text):
    assert judged(noise=seen(text=text)) == ["answers/self-praise"]


@pytest.mark.parametrize(
    "text",
    [
        "wrong output",
        "no output",
        "it did not run",
        "not as expected",
        "it doesn't work",
        "结果错误",
        "没有输出",
        "结果不符合预期",
    ],
)
def test_a_short_complaint_is_one(text):
    assert judged(noise=seen(text=text)) == []


def test_the_example_sent_back_as_it_is_is_refused_for_each_question():
    findings = answers.check(answer_format.of(json.loads(EXAMPLE)))
    assert {finding.subject for finding in findings} == set(CLEAR)


def test_each_misfit_is_named_with_its_line():
    text = "consistency: x\nacuracy: x\nnoise:\n  observations:\n    - {category: loud, text: t}\n"
    found = {(f.line, f.message.partition(";")[0]) for f in refusal(answer_format.parse, text)}
    assert found == {
        (2, "acuracy: unknown key"),
        (5, "noise.observations.item 1.category: `loud` is not a category"),
    }


@pytest.mark.parametrize("indent", [None, 2, "\t"])
@pytest.mark.parametrize("ascii_only", [True, False])
def test_json_reads_exactly(indent, ascii_only):
    text = 'a "quote", a \\, a /, 😀, 误报, \u0085\u2028\x7f and\na second line'
    sent = json.dumps(
        {"noise": seen(text=text, category="误报", signal="🔴")}, indent=indent, ensure_ascii=ascii_only
    )
    (sighting,) = answer_format.parse(sent).noise.observations
    assert (sighting.text, sighting.category, sighting.signal) == (text, "false-positive", "red")


@pytest.mark.parametrize(
    ("text", "twin"),
    [
        ("README.md is flagged again", "O1"),
        ("报告里重复列出同一文件", "O2"),
        ("the scan takes a minute", None),
    ],
)
def test_similar_rows_are_found(text, twin):
    earlier = {"O1": "README.md is flagged as junk", "O2": "报告重复列出了同一个文件"}
    found = answers.most_similar(
        text, [Observation(id, None, "", "yellow", "noise", said) for id, said in earlier.items()]
    )
    assert (found and found.id) == twin


def test_text_reads_alike_however_its_characters_were_typed():
    assert judged(noise="ＯＫ，ａｌｌ ｇｏｏｄ") == ["answers/self-praise"]
    row = Observation("O1", None, "", "yellow", "noise", "r\xe9sum\xe9")
    assert answers.most_similar("re\u0301sume\u0301", [row]) == row
