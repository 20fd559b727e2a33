"""What the words around a path or a command say about it, in English and Chinese."""

from __future__ import annotations

import re

SUPPOSED = r"\b(?:for (?:example|instance)|e\.g|imagine|suppose|would|hypothetical)(?!\w)|例如|比如|假设"
EXAMPLE = rf"{SUPPOSED}|\b(?:examples?\W*(?:[:(]|$)|(?:such as|like|could|might|named|called)\b)|示例[:：]"
NEGATION = (
    r"\b(?:not|no|never|don't|doesn't|isn't|won't|avoid|wrong|bad|incorrect|instead of|removed|deleted"
    r"|deprecated|formerly|previously|legacy|old|renamed|replace[sd]|used to|planned|todo|coming soon)\b"
    r"|❌|✗|不要|不再|请勿|错误|已删除|已移除|废弃"
)
MADE = (
    r"\b(?:creat(?:e|es|ed|ing)|writ(?:e|es|ing|ten)|sav(?:e|es|ed|ing)|generate[sd]?|produces?|emits?"
    r"|add(?:ed)?|outputs? (?:to|in|at)|stored?|keep|put|place|move|extract|appends?|scaffolds?)\b"
    r"|创建|新建|生成|写入|保存|输出到"
)
ELSEWHERE = (
    r"\b(?:your|user's|their|(?:project|repo|repository|workspace|app)(?:'s| root)"
    r"|(?:in|of|from) (?:the|a|that) (?:\w+ )?(?:project|repo|repository|workspace|codebase|app)"
    r"|if (?:\w+ ){0,3}(?:present|exists?|available|has|have)|when present|optional(?:ly)?|upstream)\b"
    r"|你的|用户的|项目(?:中|的|根)|如果.{0,6}有|如果存在|若存在|可选"
)
IF_THE_USER_HAS_IT = (
    r"[`*\s(,]*+(?:(?:if|when) (?:the|your) (?:project|repo\w*) has|exists\b"
    r"|(?:from|in) (?:your|the user's) (?:project|repo))"
)
POINTER = (
    r"\b(?:see|read|refer|references?|consult|load|open|follow|check|review|use|using|run|execute|copy|per"
    r"|bundled|(?:documented|described|defined|found|listed|details?|lives?|is|are) (?:in|at))\b"
    r"|→|见|参考|阅读|读取|查看|加载|运行|执行|使用"
)

_NOT_WORDS = r"`[^`\n]*+`|\]\([^)\n]*+\)|(?<![\w.-])(?!e\.g)\w++(?>(?:[/.-]\w++)+)"
_PLACEHOLDER = (
    r"[*{}<>\[\]$%…|@]|\.\.\.|path/to|YYYY|XX|NNN|(?:^|[/_-])(?:[XYN]|NAME|NN)(?=[./]|$)|[a-z]N\."
    r"|(?i:(?:^|/)(?:(?:foo|bar|baz|xxx|xyz|my|your|some)(?:[_-][\w-]+)?|[xy]|do[_-](?:some)?thing"
    r"|(?:script|file|topic|skill|tool)?[_-]?name|file|script|topic)\d?(?:\.\w+)?(?:/|$))"
)


def says(words: str, *kinds: str) -> bool:
    """Whether the words, leaving out code and paths, have a phrase of one of the kinds above."""
    words = re.sub(_NOT_WORDS, "_", words, flags=re.A).lower().replace("’", "'")
    return any(re.search(kind, words) for kind in kinds)


def is_placeholder(path: str) -> bool:
    """Whether a path stands for many, or for one that the reader is to fill in."""
    return re.search(_PLACEHOLDER, path) is not None
