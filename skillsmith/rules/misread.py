"""What an author wrote and nothing reads: the words after an unquoted ` #`, and cases in a misnamed file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import filterfalse

from skillsmith.findings import Finding, Unusable
from skillsmith.formats import yaml_text
from skillsmith.formats.cases import EVALS
from skillsmith.formats.near_names import has_another_part, resembles
from skillsmith.formats.skill_md import SkillMd
from skillsmith.formats.yaml_text import Cut
from skillsmith.snapshot import CASES, Snapshot

_SENTENCES = ("description", "when_to_use", "compatibility")
_CONTENT = {
    CASES: (rb"\bname\"?:", rb"\b(?:expect|expectations|covers)\"?:"),
    EVALS: (rb"\"prompt\"\s*:", rb"\"(?:expectations|assertions|expected_output)\"\s*:"),
}
"""What a file must hold to be one of ours. Other tools have files of cases too."""


def check(files: Snapshot) -> list[Finding]:
    findings = list(_misnamed(files))
    for find in (_cut_frontmatter, _cut_policy, _cut_cases):
        with suppress(Unusable):  # Whatever reads the file says why it can't.
            findings += find(files)
    return findings


def _cut_frontmatter(files: Snapshot) -> Iterator[Finding]:
    head = SkillMd.of(files).frontmatter
    for cut in head.cuts() if head else ():
        key = cut.keys[0]
        if key in _SENTENCES and cut.kept and (cut.looks_like_text or not cut.ends_a_sentence):
            yield _warning(cut, "spec/description" if key == "description" else "spec/frontmatter")
        elif key == "argument-hint" and cut.looks_like_text:
            yield _warning(cut, "spec/frontmatter")


def _cut_policy(files: Snapshot) -> Iterator[Finding]:
    skill_md = SkillMd.of(files)
    if block := skill_md.policy_yaml:
        yield from _cuts(block[0], yaml_text.Source("policy/cut-short", files.main, block[1]))


def _cut_cases(files: Snapshot) -> Iterator[Finding]:
    return _cuts(files.text(CASES), yaml_text.Source("cases/cut-short", CASES))


def _cuts(text: str, source: yaml_text.Source) -> Iterator[Finding]:
    for cut in yaml_text.load(text, source).cuts() if " #" in text else ():
        if cut.looks_like_text:
            yield _warning(cut, source.rule)


def _warning(cut: Cut, rule: str) -> Finding:
    return replace(cut.fault, rule=rule, severity="warning", subject=cut.dropped)


def _misnamed(files: Snapshot) -> Iterator[Finding]:
    shallow = (path for path in files.modes if path.count("/") < 2 and path not in _CONTENT)
    for path in filterfalse(has_another_part, shallow):
        for wanted, signs in _CONTENT.items():
            is_near = resembles(path, wanted) or resembles(f"{wanted.partition('/')[0]}/{path}", wanted)
            if is_near and all(re.search(sign, files.read(path)) for sign in signs):
                message = f"these cases are never run: only those of {wanted} are"
                hint = f"move them into {wanted}" if wanted in files else f"rename it to {wanted}"
                yield Finding("cases/misnamed", message, "warning", path=path, hint=hint, subject=path)
