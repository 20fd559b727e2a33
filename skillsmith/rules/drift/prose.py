"""Does a path that is neither linked nor run stand for a file that the skill ships?"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection

from skillsmith.rules.drift.bundle import USUAL_FOLDERS, Bundle
from skillsmith.rules.drift.citations import Citation
from skillsmith.rules.drift.cues import (
    ELSEWHERE,
    EXAMPLE,
    IF_THE_USER_HAS_IT,
    MADE,
    NEGATION,
    POINTER,
    SUPPOSED,
    says,
)
from skillsmith.rules.drift.document import SHELLS, Page
from skillsmith.snapshot import MARKDOWN

_ENTRY_START = r"\s*+(?:[-*+]|\d+[.)]|#+|\|(?>(?:[^|]*+\|)*))?[\s*_`]*+"
_SENT_TO = (
    r"(?i)(?<!not )(?<!n't )(?<!never )(?<![\"“])"
    r"(?:\b(?:see|read|consult|load|refer to)(?: also)?|[详参]见|阅读)[\s:：*`]*$"
)
_HEDGED = (
    r"[`*\s(,]*+(?:(?:\w+ )?(?:if|when) (?:\w+ ){0,2}(?:exists|present|available)|optional\b"
    r"|(?:\w+ ){0,8}(?:would|could)\b)"
)
_ACTED_ON = (
    r"(?i)(?:(?<!never )(?<!not )(?<!n't )\b(?:skip|ignore|exclude|delete|remove|protect)s?"
    r"|\b(?:(?:ignored|excluded|protected):|reports|whether|was|there is an?)|跳过|忽略|删除)"
    r" ?(?:`[^`]*`,? (?:and |or )?)*`?$"
)
_MADE_WITH = r"(?i)\b(?:using|following|based on|according to)[\s*`]*$"
_READS = r"\s*(?:\$ )?(?:cat|cp|source|less|head|open)(?: -\w+)* +[\"']?"


def points_to(
    bundle: Bundle, page: Page, citation: Citation, path: str, anchored: bool, cited_folders: Collection[str]
) -> bool:
    """`cited_folders` are those in which the page cites a file that is there."""
    top, is_main = path.partition("/")[0], page.path == bundle.files.main
    owned = top in bundle.folders
    if "." not in posixpath.basename(path) or page.is_template or not bundle.is_bundled(path):
        return False
    if not (owned or is_main):
        return False
    span = page.code_span(citation.start)
    if (fence := page.fence(citation.start)) or (span and span[0].strip()):
        code = span[0] if span and not fence else page.before(citation.start)
        if not is_main or (fence and fence.language in ("markdown", "md")):
            return False
        if re.fullmatch(_READS, code) and (not fence or fence.language in SHELLS):
            return anchored or (owned and top in USUAL_FOLDERS)
        return re.fullmatch(r"\s*(?:#|//) *(?:See|Read) ", code) is not None
    before, after = page.sentence(citation.start, citation.end)
    if _is_excused(page, citation, before, after):
        return False
    listed, pointed = _heads_entry(page, citation), says(before.rpartition("|")[2], POINTER)
    is_usual = top in USUAL_FOLDERS and (is_main or top in cited_folders)
    if re.search(_SENT_TO, before) and (is_usual or top in cited_folders or path.endswith(MARKDOWN)):
        return True
    if top in ("references", "reference"):
        if not owned:
            return listed or says(before[-12:], POINTER) or (top == "references" and before.endswith(" in `"))
        return listed or pointed or (is_main and posixpath.dirname(path) in bundle.folders)
    if listed and _is_under_resources(page, citation):
        return True
    if top in cited_folders and is_main and span is not None:
        return listed or pointed or (posixpath.dirname(path) in bundle.folders and top in USUAL_FOLDERS)
    return (listed or pointed) and is_usual and (owned or anchored)


def points_to_name(page: Page, citation: Citation) -> bool:
    if not citation.written.endswith(MARKDOWN) or page.fence(citation.start):
        return False
    before, after = page.sentence(citation.start, citation.end)
    return says(before, POINTER) and not _is_excused(page, citation, before, after)


def _heads_entry(page: Page, citation: Citation) -> bool:
    """Whether the path is the first thing in a list item, a table cell or a heading."""
    before = page.before(citation.start)
    return bool(before.strip(" `") and re.fullmatch(_ENTRY_START, before)) and not page.fence(citation.start)


def calls_it_bundled(bundle: Bundle, page: Page, citation: Citation, path: str) -> bool:
    """Whether the words rule out that a file of the same name in the repository is meant."""
    before = page.sentence(citation.start, citation.end)[0]
    if says(before[-60:], r"\b(?:bundled|this skill's)\b|自带|内置"):
        return True
    owned = path.partition("/")[0] in bundle.folders
    return owned and _heads_entry(page, citation) and _is_under_resources(page, citation)


def _is_excused(page: Page, citation: Citation, before: str, after: str) -> bool:
    """Whether the words make it an example, or a file that is gone, optional, to be made or the user's."""
    after = after.lstrip("`")
    if re.match(_HEDGED, after) or re.match(IF_THE_USER_HAS_IT, after) or re.search(_ACTED_ON, before):
        return True
    if re.match(r"[`*\s(]*+(?:is|are|was|were|has been|will be|gets|does|no longer|not)\b|\s*已", after):
        if says(after[:40], NEGATION, MADE):
            return True
    elif re.match(r"[`*\s]*+(?:in|of|from) ", after) and says(after[:40], ELSEWHERE):
        return True
    in_row = before.lstrip().startswith("|")
    before = before.rpartition("|")[2] if in_row else before
    # "If your build fails, see X" is about X whatever came before the verb.
    is_sent = re.search(_SENT_TO, before) is not None
    excuses = (SUPPOSED,) if is_sent else (EXAMPLE, NEGATION, ELSEWHERE)
    if says(before, *excuses) or (says(before, MADE) and not (is_sent or re.search(_MADE_WITH, before))):
        return True
    if is_sent or not (in_row or re.match(r"\s*[-*+]", before) or _heads_entry(page, citation)):
        return False
    lead_in = re.split(r"[.。] ", page.lead_in(citation.start))[-1]
    if lead_in.startswith("#") or says(lead_in, r"\b(?:see|read|consult|load)\b|阅读|见"):
        return False
    return says(lead_in, EXAMPLE, MADE, ELSEWHERE)


def _is_under_resources(page: Page, citation: Citation) -> bool:
    titles = (heading.title for heading in page.headings(citation.start)[:2] if heading.level > 1)
    return says(" ".join(titles), r"resources|references|reference files|bundled|assets|资源|参考")
