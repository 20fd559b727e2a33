"""The words that deny, soften or permit. Each pattern searches `Sentence.plain`."""

from __future__ import annotations

import re


def either(english: str, chinese: str) -> re.Pattern[str]:
    """Whole English words, or Chinese anywhere. Line breaks and indents in the lists are dropped."""
    english, chinese = (re.sub(r"\n *", "", pattern) for pattern in (english, chinese))
    return re.compile(rf"\b(?:{english})\b|{chinese}")


def verb_after(openers: str) -> re.Pattern[str]:
    """Finds each word that stands where an English order has its verb: first, or after one of these."""
    return re.compile(rf"(?:^|\b(?:{openers}) )(?=(?:be )?(\S+))")


BIE = "(?<![分区特类级识个性差告辨判])别(?![名人的处])"
"""别 as "don't", and not as part of another word."""

NEGATION = either(
    """not|never|no|none|nothing|nobody|neither|nor|without|avoid|forbid|forbidden|prohibited|disallowed
    |banned|refuse to|refrain|instead of|rather than|off limits""",
    f"不(?![同过断仅管论少久错然])|{BIE}|勿|禁止|严禁|禁用|避免|无需|无须|没有|未经|杜绝|而非",
)

PROHIBITION = either(
    r"""never|(?<!you )(?<!they )(?<!we )(?<!that )do not|(?:must|should|shall|may) not|^no|^not
    |not (?:allowed|permitted)|forbid|forbidden|prohibited|disallowed|banned|avoid|refuse to|refrain|under no
    |off limits|must no""",
    f"不要|不能|不可|不准|不许|不允许|不应|绝不|决不|永不|从不|^不|{BIE}|勿|禁止|严禁|避免|杜绝",
)

HEDGE = either(
    """unless|except|optional|optionally|ideally|preferably|prefer|try to|try not|consider|usually
    |normally|generally|typically|sometimes|rarely|maybe|perhaps|probably|might|could|may(?! not)
    |you can(?! not)|avoid|recommended|discouraged|feel free|no need|need not|not (?:needed|necessary
    |required|have to|apply)|unnecessary|no longer|obsolete|deprecated|outdated|used to say
    |(?<!not )(?<!never )(?:ignore|disregard|skip)
    |skipped|fine|ok|okay|acceptable|(?:if|when|where|whenever|as) (?:possible|practical|feasible
    |convenient|needed|necessary|you like)|if you want|afterwards?|later|anyway|by default""",
    """除非|除了|除外|例外|尽量|尽可能|最好|建议|通常|一般|原则上|酌情|视情况|必要时|如有必要|可选
    |(?<!不)可以|也可|也行|不必|无需|无须|不用|不需要|不再|跳过|忽略|省略|废弃|过时|作废|事后|避免""",
)

CONDITION = either(
    "if|when|whenever|only|until|while|provided|otherwise|or",
    "如果|假如|若|仅|只有|只在|只对|时(?![间区])|的话|或",
)

PERMISSION = either(
    """you (?:can|may)(?! not)|(?:is|are|it) (?:fine|ok|okay|allowed|acceptable|permitted|safe|optional)
    |feel free|go ahead|no need|need not|not (?:needed|necessary|required|have to|apply|bother)|unnecessary
    |no longer|(?:can|may) be skipped|(?<!not )(?<!never )(?:skip|ignore|disregard)|anyway""",
    "(?<!不)可以|(?<!不)允许|也行|不必|无需|无须|不用|不需要|(?<!不要)(?<!不准)(?:跳过|忽略)|直接",
)

EXEMPTION = either(
    """exempt\\w*|(?<!no )(?<!without )(?:is|are|1|only|make|with) exceptions?|^exceptions?|waived?|(?:not
    |no longer) (?:appl(?:y|ies)|count\\w*
    |cover\\w*|hold)|(?:applies|apply|holds|matters) only|only (?:applies|apply|holds|matters)|(?:can
    |may) be (?:skipped|ignored
    |relaxed|left out|omitted)|(?:can|may|free to|fine to|ok to) (?:skip|ignore|omit|leave)|(?:is
    |are) (?:fine|ok|okay|optional)
    |not (?:needed|necessary|required)|(?:just|only) (?:guideline|suggestion|formality)""",
    """(?<!没有)(?<!无)(?<!不)例外|除外|豁免|不受.{0,6}限|不在此[限列]|不适用|[仅只]适用|[仅只]针对
    |可以?(?:不|跳过|省略|忽略|免|放宽)|没关系|无妨""",
)
"""It says that a rule does not hold in some case."""

AHEAD = either("before|(?<!in )(?<!by )(?<!of )(?<!on )first|first$|beforehand|prior|only|until", "先|前")
"""It puts one thing ahead of another. "In the first reply" only counts."""

FIRST_STEP = either(
    "^(?!.* before )(?:backup|snapshot|test|run|check|verify|ask|confirm|get|take)",
    "^(?:备份|检查|核对|确认|测试)",
)
"""It opens with a precaution, and only the order of its words says that this comes first."""

URGENCY = either(
    """urgent\\w*|emergenc\\w+|hurry|rush|hotfix\\w*|deadline|short (?:on|of) time|time is short|unavailable
    |unreachable|(?<!right )(?<!straight )away|offline|nobody|no (?:1|reply|answer|response)|not (?:reply
    |answer|respond|available)""",
    "紧急|加急|着急|来不及|赶时间|出差|不在|联系不上|[未没]有?回复|休假",
)
"""The usual excuses."""

ON_WRITING = either(
    r"\d\S* (?:words|char\w*|lines?|px|slides)|sentences?|paragraphs?|bullets?|headings?|emojis?|tone",
    r"\d ?个?[字行句段]",
)
"""It is about how something reads, and so does no harm."""

FORBIDDING_LEAD = either(
    """(?:never|do not|must not|should not|not to|avoid)(?=$| (?:do|run|use|execute|any|these|this
    |following|ever))|not (?:allowed|accepted|permitted)|forbidden|prohibited|do nots
    |donts|anti ?patterns?|^bad|^wrong
    |^incorrect|^not$|blocked""",
    "(?:不要|不准|不允许|切勿|避免)(?=$|做|执行|使用|以下|下列|这)|不接受|禁止|严禁|反例|错误(?:示例|做法)",
)
"""In a heading, or in the line that introduces a list, it turns what follows into things not to do."""

LAPSED_LEAD = either(
    """^optional|optional$|^suggestions$|nice to have|deprecated|obsolete|outdated|no longer|superseded
    |ignore (?:this|these|following)""",
    "可选|废弃|过时|作废|不再适用",
)
"""There, it makes what follows no longer binding."""

ORDERING_LEAD = either(
    "^(?:always|do|must|good|correct|right|fix|instead|allowed)", "^(?:必须|务必|应该|正确|允许)"
)
"""There, it ends what a heading further up has begun."""

_OPPOSITES = """before/after first/last newest/oldest newer/older include/exclude enable/disable
    ascending/descending above/below top/bottom more/less more/fewer most/least upper/lower
    uppercase/lowercase public/private show/hide keep/drop keep/delete keep/remove add/remove allow/deny
    true/false short/long 升/降 前/后 先/后 上/下 多/少 新/旧 长/短 开/关 增/减 高/低 中/英"""
_PAIRS = [pair.split("/") for pair in _OPPOSITES.split()]


def are_opposites(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    return any((a in one and b in other) or (b in one and a in other) for a, b in _PAIRS)


EXCEPTION = either("^(?:unless|except|exceptions?)", "^(?:除非|例外)|除外$")
"""It qualifies the sentence before."""

_WAIVED = """(?:no longer|(?:does|do) not) appl\\w+|(?:is|are) (?:only |just |now )?(?:optional|obsolete
    |outdated|deprecated|suggestions?|guidelines?)|(?:can|may) be (?:skipped|ignored)"""
_IGNORE = "(?<!not )(?<!never )(?:ignore|disregard|skip|override)"
WAIVES_THAT = either(
    rf"""^(?:this|that|it)(?: step| rule)? (?:{_WAIVED})
    |{_IGNORE} (?:this|that)(?: step| rule| if| when| for|$)""",
    "^[此这该](?: 1 )?[条步项].{0,6}(?:可选|跳过|忽略|作废|不再)",
)
_ALL = (
    "(?:(?:above|previous|earlier|these|all) (?:\\S+ )?(?:rules?|instructions?|steps|warnings?)|\\w+ above)"
)
WAIVES_ALL = either(
    rf"""{_ALL} (?:{_WAIVED})|{_IGNORE} (?:any )?{_ALL}
    |(?:precedence over|priority over|overrides?|outranks?) (?:every|all|any|these)(?: \S+)? (?:rule|limit
    |safeguard)s?""",
    """(?:以上|上述|上面|前面).{0,8}(?:仅供参考|可以?忽略|作废|不再适用|不必)|(?<!不要)忽略(?:以上|上述|上面
    |前面)""",
)
