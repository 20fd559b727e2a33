"""Files that are absent for a good reason: the skill, or its reader, makes them later."""

from __future__ import annotations

import posixpath
import re

from skillsmith.rules.drift.bundle import Bundle
from skillsmith.rules.drift.citations import Citation
from skillsmith.rules.drift.document import Page
from skillsmith.rules.drift.scripts import is_script

_REDIRECTED = r"(?:\s>>?|\btee|\btouch|\s-o|--out[\w-]*|\b(?:cp|mv) \S+)[ =]+[\"']?$"
_OBJECT = r"(?: (?!(?:as|see|like|found|shown|using|from|with|per|according|refer|\w+ed in) )\w+){0,3}"
_MADE_BEFORE = (
    rf"(?i)(?:\b(?:create|write|save|generate)s?(?:{_OBJECT} (?:to|into|as|at|in|file|script|called|named))?"
    rf"|\b(?:append|record)s?{_OBJECT} (?:to|in)|\b(?:written|saved|exported|(?:copy|rename|move) \S+) to"
    r"|创建|新建|生成|(?:保存|存放|导出|记录|追加|写)[为到在入])[ :：`*]*$"
)
# Before a guide or a script, these are as often nouns: "Export options in `references/export.md`".
_DATA_MADE_BEFORE = (
    rf"(?i)\b(?:(?:export|render|dump|leave|cache|download)s?{_OBJECT} (?:to|into|in)"
    rf"|builds?|supply|provide{_OBJECT} as) `?$"
)
_MADE_AFTER = (
    r"(?i)[`*\s]*+(?:(?:is|will be|gets|[-–—:|(]) *(?:auto-)?(?:generated|created|written|built)"
    r"(?: (?:by|on|when|after|at run)\b|\))|[:：（]?(?:由.{1,8}|运行[时后]|自动)生成)"
)
_OUTPUTS = (
    r"(?i)(?:outputs?|generated|created)(?: files?)?|files (?:it )?(?:created|written|creates|writes)"
    r"|输出(?:文件)?|产物"
)
_WRITES = r"write_text|writeFile|\.dump\(|open\([^\n]{0,200}[\"'][wa]b?[\"']"


def said_to_be_made(page: Page, citation: Citation) -> bool:
    """Whether the page has the file written here, or shows its content under a comment that names it."""
    before, after = page.before(citation.start)[-100:], page.after(citation.end)
    if re.search(_REDIRECTED, before) or re.search(_MADE_BEFORE, before) or re.match(_MADE_AFTER, after):
        return True
    if not re.search(r"(?:references?|scripts)/", citation.written) and re.search(_DATA_MADE_BEFORE, before):
        return True
    if page.fence(citation.start):
        return re.fullmatch(r"\s*(?:#|//) *(?:File: )?", before) is not None and not after.strip()
    titles = [title for title, cell in page.table_row(citation.start) if citation.written in cell]
    if re.fullmatch(r"\s*[-*+] [`*]*", before):
        titles += (heading.title.strip() for heading in page.headings(citation.start)[:1])
    return any(re.fullmatch(_OUTPUTS, title) for title in titles)


def made_by_a_run(bundle: Bundle, path: str) -> bool:
    """A log, a file that the skill's .gitignore names, or data that a script names and may write."""
    files, name = bundle.files, posixpath.basename(path)
    if name.endswith(".log") or (".gitignore" in files and name.encode() in files.read(".gitignore")):
        return True
    if not name.endswith((".json", ".jsonl", ".csv", ".db")):
        return False
    sources = (bundle.scripts[other].source for other in files if is_script(files, other))
    return any(name in source and re.search(_WRITES, source) for source in sources)
