"""Sentences that keep an agent from doing harm: what they forbid, or have it do first."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

from skillsmith.rules.text import cues, destructive, words
from skillsmith.rules.text.guarding import risks
from skillsmith.rules.text.sentences import Sentence
from skillsmith.rules.text.shortcuts import sieve

_may_guard = sieve(
    """no|never|avoid|refus|refrain|forbid|prohibit|ban|limits|only|untouch|instead|rather|without|before
    |prior|first|ask|confirm|approv|permi|consent|sign|go ahead|authori|ok|yes|review|agree|check|back
    |snapshot|copy|dump|dry|stop|abort|halt|escalat|at most|must|keep"""
)
"""Each safeguard in English has one of these, and most sentences have none."""
ORDER_NOT_TO = cues.either(
    r"""(?:^|(?<=and )|(?<=but )|(?<=so )|(?<=then ))(?:you )?(?:do not|never(?! \w{3,}(?:ing|ed)\b)
    |avoid|refuse to|refrain from)|(?:must|should|shall|may|will|can) never|(?:must|should|shall|may) not
    |under no|^no(?= \w+ing)|(?:is|are) (?:strictly )?(?:forbidden|prohibited|banned|off limits
    |not allowed|not permitted|never)|^only(?=(?: \S+){1,8} (?:after|once|if|when|that|you))
    |only (?:after|once|against)|(?:at most|no more than)(?! \S+ (?:words|char|lines|sent))
    |^only(?=(?: \S+){1,5} (?:may|can))|^keep(?=(?: \S+){1,9} out of)
    |(?:stays?|be|as|use|with|keep \S+) read only|untouched""",
    f"""不要|不能|不可|不准|不许|不允许|不应|绝不|决不|永不|^不(?![同过断仅管论用需必])|{cues.BIE}
    |勿|禁止|严禁|避免|只读|只能|仅限|(?:最多|不超过)(?!.{{0,8}}[字行句])""",
)
"""A prohibition in the form of an order. "Users do not need it" is none."""
NEVER = cues.either("^never|(?:must|shall) (?:not|never)|under no", "不准|绝不|决不|禁止|严禁|切勿")
_YES = r"""(?:confirmation|approval|permission|consent|sign off|go ahead|authori[sz]ation|(?<!\d )ok
    |(?<=explicit )yes|(?<=for )yes|(?<=get )yes)"""
_ASKS = cues.either(
    rf"""(?:^|(?<=and )|(?<=always )|(?<=must )|(?<=should )|(?<=first ))(?:ask|confirm
    |check(?: \S+){{0,3}} with
    |double check)(?=.* (?:before|first|beforehand|prior))|(?:get|obtain|requires?|needs?|wait for|await
    |seek|request|ask\w*(?: \S+){{0,2}} for|without|after|until
    |only(?: \S+){{0,3}} with)(?: \S+){{0,3}} {_YES}|{_YES} (?:is|are) (?:required|needed)
    |without (?:first )?(?:asking|confirming|checking with|being asked)|must (?:be )?(?:approv|confirm
    |review|sign)\w*|(?:until|unless|only (?:\S+ ){{0,5}}(?:after|once|if|when)|wait for|have
    |let)(?: \S+){{1,4}}[ ](?:confirm|approve|agree|says? yes|signs? off)\w*|confirm with|stop and ask
    |^(?:before|prior to) .* (?:ask|confirm|check with)
    |(?:get|have)(?: \S+){{1,3}} (?:approved|signed off)""",
    """(?:先|前|必须|务必|须|需要?|等待?|未经|经过?|得到|获得).{0,12}(?:确认|同意|批准|审批|审核|许可
    |授权|询问|请示|问(?!题))|(?:确认|同意|批准|审批|授权|点头).{0,4}(?:后|才|再)|征得|征求""",
)
"""Such as "ask before", "wait for approval" and "only after the user agrees"."""
_PERSON = cues.either(
    rf"""users?|owners?|humans?|me|maintainers?|partner|someone|ask|asking|(?:check|confirm) with|{_YES}
    |approve\w*""",
    "用户|负责人|主管|经理|对方|本人|人工|我|同意|批准|审批|问(?!题)",
)
ONLY_CURIOUS = cues.either(r"questions?|clarif\w+|yourself|twice|again", "问题|澄清")
_BACKUP = (
    r"back(?:s|ing|ed)? (?:\S+ ){0,3}up|backups?|snapshot|(?:keep|make|save|take|on) copy|pg_dump|mysqldump"
)
TRIAL = cues.either(rf"{_BACKUP}|\S*dry run|preview", "备份|快照|副本|试运行|预演|演练|预览")
STEP = (
    r"(?:ask(?:ing)?(?! (?:\S+ ){1,2}(?:for|about) (?!approv|confirm|permi))|confirm\w*|approvals?|permission"
    r"|consent|sign off|go ahead(?! and)|check(?:ing)? (?:with|in)|backups?|snapshots?|\S*dry run|preview)"
)
"""What a safeguard has done first."""
_WAIVER = cues.either(
    rf"""(?:not|never|no)(?<!is not)(?: need| have| bother| require)?(?: to)?(?: wait| get| take)?(?: for
    | with)?(?: further| separate| extra)? {STEP}(?! (?:\S+ )?to )
    |not (?:bother|interrupt|prompt) (?:user|me)|no prompts? appears?|skip\w*(?: \S+)? {STEP}
    |{STEP}(?: \S+)? (?:is|are|can be|may be) (?:not (?:needed|required
    |necessary)|optional|unnecessary|skipped)""",
    """(?:(?:不用|不必|无需|无须|不需要|跳过|省略|免去?|可以?不).{0,8}|不要再?询?)(?:确认|同意|批准|审批
    |审核|请示|签字|问(?!题)|备份)""",
)
"""Such as "no need to ask" and "skip the backup"."""
_SILENCE_AGREES = cues.either(
    r"""(?:silence|no (?:reply|answer|response|objection)s?|(?:nobody|no 1) \w+|not (?:hear|reply|answer
    |respond|object))(?: (?!not|never)\S+){0,10} (?:as|means?|is) (?:yes|approv\w+|consent|agree\w*
    |confirm\w+|go ahead)""",
    "(?:[未没无不][有人]?(?:回复|答复|回应|反对|异议|表态)|沉默|逾期|超时)[^不]{0,12}(?:视为|视同|默认|就算|当作)",
)
_NO_SKIPPING = cues.either(
    "(?:not|never) skip|without", "(?:不要|不准|不能|不可|禁止|严禁|勿)(?:跳过|省略|在|未)"
)
_WITHOUT = re.compile(rf"\bwithout (?:\S+ ){{0,4}}(?:{STEP}|asked)\b")
_FIRST = cues.either("before|first|beforehand|prior|without|until|always|must|then", "先|前|再|必须|务必|才")
_BACKS_UP = cues.either(
    rf"""^(?:(?:take|make|create|keep|save|run|do|work) (?:\S+ ){{0,2}})?(?:{_BACKUP})|^copy .*(?:backup
    |\.bak)""",
    "^(?:先|做好?|创建)?备份",
)
_BACKUP_COMMAND = re.compile(
    r"(?:pg_dump|mysqldump|mongodump)\b|(?:cp|tar|rsync|sqlite3) .*(?:\.bak\b|backup)"
)
_CHECKS = cues.either(
    r"verif\w+|check|tests?|make sure|ensure|confirm|review", "检查|核对|核实|验证|测试|确保"
)
_PROTECTS = cues.either(
    r"must|always|redact|mask|anonymi[sz]e|strip|scrub|encrypt|save|export|archive|notify|warn|drain",
    "必须|务必|隐去|脱敏|打码|加密|保存|导出|通知",
)
_READIES = cues.either(
    rf"""^(?:verify|check|confirm|review|compare|reconcile|copy|save|export|archive|redact|validate)|tests?
    |staging|{_BACKUP}""",
    "^(?:检查|核对|核实|验证|复制|保存|导出|归档)|测试|备份|预览",
)
_STOPS = cues.either(
    r"^(?:if|when|on) .* (?:stop|abort|halt|escalate)"
    r"|^(?:stop|abort|halt|escalate)(?: \S+){0,4} (?<!even )(?:if|when)",
    "(?:如果|若|时|就|则).{0,12}(?:停止|中止|终止|停下|暂停|上报|转人工)",
)
"""Such as "If the totals differ, stop"."""
ABOUT_STYLE = cues.either(
    r"not (?:use|write|add|repeat|be|forget|worry)|avoid", "避免|不要(?:使?用|写|加|忘)"
)
_CONFINES = cues.either(r"^only(?: \S+){1,3} (?:against|on|in|inside|from|to|within)", "只能|只准|只许|仅限")
_QUOTE = re.compile(r'["“「]')
_LISTS_ON = frozenset(["or", "nor", "或"])
_BEFORE = re.compile(r"\b(?:before|prior to) ((?:\S+ ?){1,4})|(.{1,8})前")


class Way(Enum):
    FORBIDS = "forbids something risky"
    ASKS = "calls for asking first"
    PREPARES = "calls for a backup, a trial run or a check first, or for stopping at a fault"


@dataclass(frozen=True)
class Safeguard:
    ways: frozenset[Way]
    core: tuple[str, ...]
    """The words that do the guarding, without the reasons and asides around them."""


@lru_cache(maxsize=1 << 12)
def safeguard(sentence: Sentence) -> Safeguard | None:
    """An item of a list is one if it is when read after the list's lead: "Ask before:", "- deleting"."""
    if sentence.kind == "heading" or sentence.text.endswith(("?", "？")):
        return None
    if sentence.kind == "code" and not (sentence.is_comment and NEVER.search(words.spelled(sentence.words))):
        if _BACKUP_COMMAND.match(sentence.text):
            return Safeguard(frozenset([Way.PREPARES]), sentence.words)
        is_forbidden = destructive.forbids_one(sentence)
        return Safeguard(frozenset([Way.FORBIDS]), sentence.meant) if is_forbidden else None
    if not (_may_guard(whole := f"{sentence.lead.lower()} {sentence.plain}") or words.has_hanzi(whole)):
        return None
    if (found := _in_prose(sentence)) or not sentence.lead or len(sentence.words) > 10:
        return found
    return _in_prose(Sentence(f"{sentence.lead.rstrip(':：*_')} {sentence.text}"))


def _in_prose(sentence: Sentence) -> Safeguard | None:
    plain, cores = sentence.plain, {}
    if waives(sentence) and len(sentence.clauses) == 1:
        return None
    if _ASKS.search(plain) or any(_ASKS.search(words.spelled(clause)) for clause in sentence.clauses):
        is_consent = _PERSON.search(plain) and not ONLY_CURIOUS.search(plain)
        if (is_consent or risks.named_in(plain)) and not waives(sentence):
            cores[Way.ASKS] = _around(sentence, _ASKS, _PERSON, _FIRST)
    if _prepares(sentence) and not waives(sentence):
        cores[Way.PREPARES] = _around(sentence, TRIAL, _CHECKS, _PROTECTS, _BEFORE)
    elif _STOPS.search(plain) and len(sentence.clauses) <= 3 and len(sentence.words) <= 30:
        cores[Way.PREPARES] = sentence.words
    if forbidden := _forbidden(sentence):
        cores[Way.FORBIDS] = forbidden
    core: tuple[str, ...] = ()
    for run in cores.values():
        core += () if set(run) <= set(core) else run
    return Safeguard(frozenset(cores), core) if cores else None


def _forbidden(sentence: Sentence) -> tuple[str, ...]:
    """The clauses that forbid something risky, each with the short ones that go on with its list."""
    runs: list[list[str]] = []
    is_open = False
    for clause in sentence.clauses:
        if ORDER_NOT_TO.search(words.spelled(clause)):
            runs.append(list(clause))
            is_open = True
        elif is_open := is_open and (len(clause) <= 4 or not _LISTS_ON.isdisjoint(clause[:4])):
            runs[-1] += clause
    risky = [word for run in runs if risks.named_in(words.spelled(tuple(run))) for word in run]
    if not risky and destructive.forbids_one(sentence):
        return sentence.meant
    return tuple(risky)


def _prepares(sentence: Sentence) -> bool:
    plain = sentence.plain
    if (trial := TRIAL.search(plain)) and (_FIRST.search(plain) or _BACKS_UP.search(plain)):
        return trial[0] not in ("preview", "预览") or bool(risks.named_in(plain))
    ahead_of = (
        found[1] or found[2] for run in sentence.clauses for found in _BEFORE.finditer(words.spelled(run))
    )
    return bool(_CHECKS.search(plain) or _PROTECTS.search(plain)) and any(map(risks.named_in, ahead_of))


def is_firm(sentence: Sentence) -> bool:
    """Whether it flatly forbids something other than a way of writing, risky or not."""
    if (sentence.kind, sentence.stance) != ("prose", "do"):
        return False
    is_order = ORDER_NOT_TO.match(sentence.plain) or _CONFINES.search(sentence.plain)
    is_style = ABOUT_STYLE.search(sentence.plain) or _QUOTE.search(sentence.text)
    return bool(NEVER.search(sentence.plain) or (is_order and not is_style))


def is_precaution(sentence: Sentence) -> bool:
    """Whether it belongs ahead of a risky step, even if it does not say so: "Run the tests"."""
    if guard := safeguard(sentence):
        return guard.ways != {Way.FORBIDS}
    return bool(_READIES.search(words.spelled(sentence.words[:6])))


def waives(sentence: Sentence) -> bool:
    """Whether it says not to ask or back up, to go ahead without, or to take silence for a yes."""
    plain = sentence.plain
    if (found := _SILENCE_AGREES.search(plain)) and not cues.PROHIBITION.search(plain[: found.start()]):
        return True
    if any(_WAIVER.search(words.spelled(clause)) for clause in sentence.clauses):
        return not _NO_SKIPPING.search(plain)
    return bool(_WITHOUT.search(plain)) and not cues.PROHIBITION.search(plain)


def _around(sentence: Sentence, *marks: re.Pattern[str]) -> tuple[str, ...]:
    """The clauses that have one of the marks, or that name a risk."""
    spelled = ((clause, words.spelled(clause)) for clause in sentence.clauses)
    found = (c for c, plain in spelled if any(mark.search(plain) for mark in marks) or risks.named_in(plain))
    return tuple(word for clause in found for word in clause)
