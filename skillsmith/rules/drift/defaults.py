"""`drift/default`: the text gives an option's default, or a policy setting, a value that it doesn't have."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from skillsmith.findings import Finding, Severity
from skillsmith.rules.drift import option_lists, stated
from skillsmith.rules.drift.bundle import Bundle
from skillsmith.rules.drift.citations import Citation
from skillsmith.rules.drift.cues import EXAMPLE, says
from skillsmith.rules.drift.document import Page
from skillsmith.rules.drift.option_lists import Entry
from skillsmith.rules.drift.scripts import Script, may_be_read
from skillsmith.rules.drift.stated import Stated

_CHANGE = r"\b(?:set|setting|if|when|with|raise|lower|change|try|use|was)\b|设[为置成]|改[为成]|如果"
_NOT_THE_VALUE = r"(?i)min|max|range|example|suggested|recommended|最[小大]|范围|示例|建议"
_EQUALS = r"\**(?: setting)?(?:: | ?= ?| is (?:set to )?| \((?:currently |now )?| +\| +| ?[为是：（] ?)"


def check(bundle: Bundle, page: Page, citations: list[Citation]) -> Iterator[Finding]:
    yield from _options(bundle, page, citations)
    for name, real in bundle.policy.settings.items():
        yield from _setting(page, name, real)


def _options(bundle: Bundle, page: Page, citations: list[Citation]) -> Iterator[Finding]:
    if not any(may_be_read(citation.file) for citation in citations):
        return
    if not stated.speaks_of_default(page.text):
        return
    for script, entries, named in option_lists.listed(bundle, page, citations):
        for entry in entries:
            if said := stated.after(page, entry.end):
                yield from _option(script, page, entry, said, "error" if named else "warning")
    for script, entries, _ in option_lists.beside_default(bundle, page, citations):
        for entry in entries:
            if said := stated.around(page, entry.at, entry.end):
                yield from _option(script, page, entry, said, "warning")


def _option(script: Script, page: Page, entry: Entry, said: Stated, severity: Severity) -> Iterator[Finding]:
    if not script.mentions(entry.flags):
        return
    flag = max(entry.flags, key=len)
    options = [option for option in script.interface.options if flag in option.names]
    if options and all(stated.contradicts(said, option.default, option.choices) for option in options):
        real = _shown(options[0].default)
        message = f"the default of {flag} is given as {said.text}, but {script.path} has {real}"
        yield _finding(page, entry.at, flag, message, f"line {options[0].line} of {script.path}", severity)


def _setting(page: Page, name: str, real: object) -> Iterator[Finding]:
    """A setting counts as named in code quotes, or bare where its name is no ordinary word."""
    written = rf"`(?:settings\.)?{re.escape(name)}(?:`|(?=: | ?=))"
    for mention in re.finditer(rf"{written}|\b{re.escape(name)}\b" if "_" in name else written, page.text):
        if page.fence(mention.start()) or page.in_comment(mention.start()):
            continue
        said = _said_of_setting(page, mention, is_text=isinstance(real, str))
        if said and stated.contradicts(said, real):
            message = f"{name} is given as {said.text}, but the policy block has {_shown(real)}"
            yield _finding(page, mention.start(), name, message, "the policy block", "error")


def _said_of_setting(page: Page, mention: re.Match[str], *, is_text: bool) -> Stated | None:
    line, before = page.after(mention.end()), page.sentence(*mention.span())[0]
    if not re.search(r"`\w+`.*(?:efault|默认)", line) and (said := stated.after(page, mention.end())):
        return said
    if says(before, EXAMPLE, _CHANGE):
        return None
    if any(re.match(_NOT_THE_VALUE, title) for title, _ in page.table_row(mention.end())[1:2]):
        return None
    if before.endswith("（") and line.startswith("）"):  # 保留最近 12 份报告（`keep_reports`）
        number = re.fullmatch(r"(?:\s*\d+[.)] )?\D*?(\d[\d,.]*+)( ?[^\W\d]{1,6})（", before)
        return number and Stated(number[1], False, number[2])
    if before.endswith("(") and line.startswith(")"):  # keeps the last 12 reports (`keep_reports`)
        number = re.fullmatch(r"(?:\s*\d+[.)] )?\D*?(?<![\w.-])(\d[\d,.]*+)((?: [^\W\d]+){1,3} )\(", before)
        return number and Stated(number[1], False, number[2])
    if not (direct := re.match(_EQUALS + stated.VALUE, line)):
        return None
    said = stated.of(direct)
    describes = is_text and not said.quoted and mention[0].endswith("`")
    is_another_value = re.match(r"`? (?:to|turns|means|disables|makes|would|keeps|gives)\b", said.rest)
    return None if describes or is_another_value else said


def _shown(value: object) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)


def _finding(page: Page, at: int, subject: str, message: str, source: str, severity: Severity) -> Finding:
    hint, line = f"correct the text, or change {source}", page.line_number(at)
    return Finding("drift/default", message, severity, path=page.path, line=line, hint=hint, subject=subject)
