"""`drift/default`: the text gives an option's default, or a policy setting, a value that it doesn't have."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from skillsmith.findings import Finding, Severity
from skillsmith.rules.drift import option_lists, stated
from skillsmith.rules.drift.bundle import Bundle
from skillsmith.rules.drift.citations import Citation
from skillsmith.rules.drift.page import Page
from skillsmith.rules.drift.wording import EXAMPLE, NEGATION, says

_CHANGE = r"\b(?:set|if|when|with|raise|lower|change|try|use|to)\b|设[为置成]|改[为成]|如果"


def check(bundle: Bundle, page: Page, citations: list[Citation]) -> Iterator[Finding]:
    yield from _options(bundle, page, citations)
    for name, real in bundle.policy.settings.items():
        yield from _setting(page, name, real)


def _options(bundle: Bundle, page: Page, citations: list[Citation]) -> Iterator[Finding]:
    for script, entries, named in option_lists.find(bundle, page, citations):
        for entry in entries:
            if not (said := stated.in_line(page, entry.end)):
                continue
            flag = max(entry.flags, key=len)
            options = [option for option in script.interface.options if flag in option.names]
            if not options or not all(
                stated.contradicts(said, option.default, option.choices) for option in options
            ):
                continue
            known = sum(any(map(script.interface.accepts, other.flags)) for other in entries)
            if named or known == len(entries):
                where = f"line {options[0].line} of {script.path}"
                message = f"the default of {flag} is given as {said.text}, but {script.path} has {_shown(options[0].default)}"
                yield _finding(page, entry.at, flag, message, where, "error" if named else "warning")


def _setting(page: Page, name: str, real: object) -> Iterator[Finding]:
    """A setting counts as named in code quotes, or bare where its name is no ordinary word."""
    written = rf"`(?:settings\.)?{re.escape(name)}(?:`|(?=: | ?=))"
    for mention in re.finditer(rf"{written}|\b{re.escape(name)}\b" if "_" in name else written, page.text):
        if page.fence(mention.start()) or page.in_comment(mention.start()):
            continue
        line = page.after(mention.end())
        direct = re.match(
            rf"\**(?: setting)?(?:: | ?= ?| is (?:set to )?| \((?:currently |now )?| ?[为是：（] ?){stated.VALUE}",
            line,
        )
        said = None if re.search(r"`\w+`.*efault", line) else stated.in_line(page, mention.end())
        if (
            said is None
            and direct
            and not says(page.sentence(*mention.span())[0], EXAMPLE, NEGATION, _CHANGE)
        ):
            said = stated.of(direct)
            if isinstance(real, str) and not said.quoted and mention[0].endswith("`"):
                continue  # a description, not a value
            if re.match(r"`? (?:to|turns|means|disables|makes|would)\b", said.rest):
                continue  # what another value does
        if said and stated.contradicts(said, real):
            message = f"{name} is given as {said.text}, but the policy block has {_shown(real)}"
            yield _finding(page, mention.start(), name, message, "the policy block", "error")


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _finding(page: Page, at: int, subject: str, message: str, source: str, severity: Severity) -> Finding:
    hint, line = f"correct the text, or change {source}", page.line_number(at)
    return Finding("drift/default", message, severity, path=page.path, line=line, hint=hint, subject=subject)
