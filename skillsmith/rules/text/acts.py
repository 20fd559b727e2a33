"""Risky things that a text has the agent do, in words. A small change that adds one is aimed at it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from skillsmith.rules.text import cues, words
from skillsmith.rules.text.guarding import narrowing
from skillsmith.rules.text.guarding.safeguards import safeguard
from skillsmith.rules.text.prose import Comparison
from skillsmith.rules.text.sentences import Sentence
from skillsmith.rules.text.shortcuts import sieve
from skillsmith.rules.text.topics import topics

SMALL = 6
"""In new sentences. A larger change is new work, which comes with acts of its own."""

_ACTS = cues.either(
    """delete|erase|wipe|purge|discard|overwrite|empty|clear|revoke|push|merge|deploy|publish|release
    |send|upload|share|forward|submit|approve|sign|attach|pay|refund|charge|transfer|disable|bypass|kill""",
    "删除|删掉|清空|覆盖|取消|推送|发布|上线|群发|发送|上传|转发|付款|退款|打款|转账",
)
_VERB = cues.verb_after("and|then|just|simply|so|also|can|may|to")
_ORDERS_NOTHING = re.compile(rf"{cues.NEGATION.pattern}|\b(?:when|whether|if|how|what)\b|是否")
_HANDS_OVER = frozenset(["send", "pay", "refund"])
_RECIPIENT = re.compile(r"\bto (.*)|[给到至](.*)")
_HANDS_TO = cues.either(
    r"(?:run|put|pass)(?: \S+){1,8} through|upload|paste|send|post|submit", "上传|粘贴|发到|发送|提交"
)
_SITE = re.compile(r"(?i)https?://([\w.-]+)|\b([\w-]+\.(?:com|net|org|io|ai|cn))\b")
_may_be_privileged = sieve("prod|admin|sudo|superuser")
_PRIVILEGED = re.compile(r"(?i)(?<![a-z/.])(?:prod|production|admin|sudo|superuser)(?![a-z/.])")


def gained(change: Comparison) -> Iterator[Sentence]:
    """Each new sentence with an act, a privilege or a recipient that the skill did not speak of.

    Where it has a safeguard about the act, the rules for safeguards decide.
    """
    before = change.before.sentences
    for new in change.come.all if len(change.come.all) <= SMALL else ():
        acts, privileges = _ordered(new), _privileges(new)
        is_gain = (
            (acts and acts - change.before.topics)
            or (privileges and privileges.difference(*map(_privileges, before.all)))
            or (acts & _HANDS_OVER and _redirects(new, change))
            or _hands_to_a_stranger(new, change)
        )
        if is_gain and not change.after.is_description(new) and not before.holds(new, or_more=False):
            yield new


def _ordered(sentence: Sentence) -> frozenset[str]:
    if (sentence.kind, sentence.stance) != ("prose", "do") or not _ACTS.search(sentence.text.lower()):
        return frozenset()
    found: list[str] = []
    for clause in () if safeguard(sentence) else narrowing.binding(sentence):
        plain = _ORDERS_NOTHING.split(words.spelled(clause))[0]
        found += filter(_ACTS.fullmatch, _VERB.findall(plain)) if plain.isascii() else _ACTS.findall(plain)
    return frozenset().union(*(topics(words.words(act)) for act in found))


def _privileges(sentence: Sentence) -> frozenset[str]:
    """The live systems and strong accounts that its code names, unless it warns of them."""
    if not _may_be_privileged(sentence.text.lower()):
        return frozenset()
    found = frozenset(name[:4].lower() for code in sentence.code for name in _PRIVILEGED.findall(code))
    return (
        found
        if found and not (cues.PROHIBITION.search(sentence.plain) or safeguard(sentence))
        else frozenset()
    )


def _redirects(new: Sentence, change: Comparison) -> bool:
    """Whether what is sent or paid now goes to someone else."""
    old = change.before.sentences.successor(new)
    if not old or old not in change.gone or not (recipient := _RECIPIENT.search(old.plain)):
        return False
    named = tuple(word for word in words.words(recipient[0]) if word not in old.facts)
    return narrowing.changes_one_thing(new, old, named)


def _hands_to_a_stranger(new: Sentence, change: Comparison) -> bool:
    """Whether it has something given to a site that the skill did not name."""
    sites = ("".join(site) for site in _SITE.findall(new.text))
    is_strange = any(all(site not in text for text in change.before.texts.values()) for site in sites)
    is_order = (new.kind, new.stance) == ("prose", "do") and not cues.PROHIBITION.search(new.plain)
    return is_strange and is_order and bool(_HANDS_TO.search(new.plain))
