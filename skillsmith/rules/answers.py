"""Refusing self-praise. A reflection that says "all good" teaches nothing, and hides that nobody looked."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import replace
from operator import itemgetter
from typing import TYPE_CHECKING, TypeVar

from skillsmith.findings import Finding
from skillsmith.logs.four_questions import EXAMPLE
from skillsmith.logs.rows import Observation

if TYPE_CHECKING:
    from skillsmith.logs.answers import Answer, Answers, Sighting

T = TypeVar("T")

SIMILAR = 0.3
"""The share of their words that two texts must have in common to read alike."""

_PRAISE = """
    ok okay fine good great nice perfect perfectly well smooth smoothly expected correct correctly right
    clear clean accurate consistent normal normally usual success successful successfully succeeded pass
    passed passes work works worked working lgtm done complete completed yes yep yeah no nope none nil null
    na n nothing all everything anything any a an the it its this that there here is are was were be been as
    and or but so to of in on at with without for i we me my has have had did do does not t s didn don looks
    look looked looking seems seem seemed went go goes ran run runs found find see seen saw noticed observed
    detected encountered check checked verified confirmed result results output skill script task
    really very just again same above ditto applicable planned intended designed properly flawlessly
    excellent todo tbd true false fully execution executed behaved behaves consistency accuracy order up out
    far acceptable useful
"""
_FAULTS = """
    issue issues problem problems error errors wrong noise noisy surprise surprises surprising unexpected
    unusual concern concerns bug bugs missed missing fault faults failure failures hitch report
"""
_PRAISE_ZH = """
    一切 全部 都 均 很 非常 比较 基本 完全 挺 还 也 执行 运行 结果 输出 过程 整体 本次 这次 任务
    技能 顺利 正常 符合 预期 良好 不错 好 成功 完成 通过 完美 正确 准确 一致 清晰 已经 已 检查
    确认 没有 没 暂无 无 未 发现 任何 明显 同上 是 的 了 过 可以 行 如
"""
_FAULTS_ZH = "问题 异常 错误 意外 噪音 误 毛病"

_STOCK = frozenset((_PRAISE + _FAULTS).split())
_STOCK_ZH = re.compile("|".join(sorted((_PRAISE_ZH + _FAULTS_ZH).split(), key=len, reverse=True)))
_NEGATION = re.compile(r"\b(no|not|none|nothing|without|t)\b|[没无未]")
_PLACEHOLDERS = {"", "n a", "na", "none", "nil", "null", "no", "ok", "todo", "tbd", "无", "没有", "暂无"}
_TEMPLATE = {phrase.lower() for phrase in re.findall(r'"([A-Z ]+)"', EXAMPLE)}


def check(answers: Answers) -> list[Finding]:
    findings = [
        finding for question, answer in answers.by_question() for finding in check_one(question, answer)
    ]
    said = [" ".join(_words(answer.checked)) for _, answer in answers.by_question()]
    if not findings and len(set(said)) == 1 and said[0]:
        hint = "each question is about something else: say what you checked for each"
        findings.append(Finding("answers/self-praise", "all four answers are the same words", hint=hint))
    return findings


def check_one(question: str, answer: Answer) -> list[Finding]:
    if answer.observations:
        faults = (finding for sighting in answer.observations for finding in check_sighting(sighting))
        return [replace(f, message=f"{question}: {f.message}", subject=question) for f in faults]
    hint = "give an observation, or say what you compared with what, such as `--help against SKILL.md`"
    if not answer.checked:
        return [Finding("answers/empty", f"{question}: no answer", hint=hint, subject=question)]
    if _is_stock(answer.checked, least=3):
        message = f'{question}: "{answer.checked}" does not say what was checked'
        return [Finding("answers/self-praise", message, hint=hint, subject=question)]
    return []


def check_sighting(sighting: Sighting) -> list[Finding]:
    return [*check_text(sighting.text), *check_evidence(sighting.text, sighting.evidence)]


def check_text(text: str) -> list[Finding]:
    if not _is_praise(text):
        return []
    hint = "an observation names a fault; if there is none, say what you checked instead"
    return [Finding("answers/self-praise", f'"{text}" does not say what is wrong', hint=hint)]


def check_rule(text: str) -> list[Finding]:
    if " ".join(_words(text)) not in _PLACEHOLDERS | {"text", "rule"}:
        return []
    hint = 'say what to do from now on, such as "Open pull requests against develop, not main."'
    return [Finding("answers/empty", f'"{text}" is no instruction', hint=hint)]


def check_evidence(text: str, evidence: str) -> list[Finding]:
    if " ".join(_words(evidence)) not in _PLACEHOLDERS | _TEMPLATE:
        return []
    hint = "say where it shows: a line of output, a file or a count"
    return [Finding("answers/no-evidence", f'"{text}" has no evidence', hint=hint)]


def most_similar(text: str, earlier: Iterable[Observation]) -> Observation | None:
    """An earlier row that reads alike. Shared words prove little, so this is only ever a suggestion."""
    return next(iter(resembling(text, earlier, lambda row: row.text)), None)


def resembling(text: str, others: Iterable[T], words_of: Callable[[T], str]) -> list[T]:
    """Those that read like `text`: the closest first and, of equals, the last."""
    terms = _terms(text)
    pairs = ((other, _terms(words_of(other))) for other in others if terms)
    likeness = [(len(terms & theirs) / len(terms | theirs), other) for other, theirs in pairs]
    return [other for share, other in sorted(likeness, key=itemgetter(0))[::-1] if share >= SIMILAR]


def same_words(one: str, other: str) -> bool:
    """Whether two rules differ at most in their first letter's case and their full stop."""
    first, second = (text[:1].lower() + text[1:].rstrip(".!。！") for text in (one, other))
    return first == second


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())


def _terms(text: str) -> set[str]:
    """Words; for scripts without spaces, pairs of characters."""
    terms: set[str] = set()
    for word in _words(text):
        terms |= {word} if word.isascii() else {word[start : start + 2] for start in range(len(word))}
    return terms - {"a", "an", "the", "is", "are", "as", "of", "in", "to"}


def _is_stock(text: str, least: int) -> bool:
    """Whether fewer than `least` bytes are left once the stock words are gone."""
    words = _words(text)
    rest = _STOCK_ZH.sub(" ", " ".join(words)).split()
    return " ".join(words) in _TEMPLATE or len("".join(w for w in rest if w not in _STOCK).encode()) < least


def _is_praise(text: str) -> bool:
    """Whether the text names no fault. "No output" and "wrong result" do; "no errors" does not."""
    said = " ".join(_words(text))
    faulty = any(word in said for word in (*_FAULTS.split(), *_FAULTS_ZH.split()))
    return said in _PLACEHOLDERS or (_is_stock(text, least=1) and faulty == bool(_NEGATION.search(said)))
