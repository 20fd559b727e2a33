"""`drift/missing-file`: a page cites a bundled file that is not there.

A link or a command is certain, and an error. A path in a sentence is reported, as a warning, only where
the words point the reader to it.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from skillsmith.findings import Finding, Severity
from skillsmith.rules.drift import commands
from skillsmith.rules.drift.bundle import MARKDOWN, USUAL_FOLDERS, Bundle, beside
from skillsmith.rules.drift.citations import Citation
from skillsmith.rules.drift.hints import closest
from skillsmith.rules.drift.page import REACH, SHELLS, Page
from skillsmith.rules.drift.wording import ELSEWHERE, EXAMPLE, MADE, NEGATION, POINTER, is_placeholder, says
from skillsmith.snapshot import LOGS

MAX_FINDINGS = 200
"""For each page: a page with more is broken as a whole, and each suggestion reads the list of files."""

_STARTS_ENTRY = re.compile(r"\s*(?:[-*+]|\d+[.)]|#+|\|(?:[^|]*\|)*)[\s*_`]*")


def check(bundle: Bundle, page: Page, citations: list[Citation]) -> Iterator[Finding]:
    judge = _Judge(bundle, page, citations)
    reported: dict[str, Severity] = {}
    for citation in citations:
        if citation.file is not None or len(reported) >= MAX_FINDINGS:
            continue
        inside = bundle.anchored(citation.written)
        path = inside or posixpath.normpath(citation.written)
        if reported.get(path) == "error" or path in LOGS:
            continue
        weigh = judge.link if citation.form == "link" and not inside else judge.path
        if (severity := weigh(citation, path)) and severity != reported.get(path):
            reported[path] = severity
            meant = closest(path, bundle.files) or None
            if meant and citation.form == "link":
                meant = posixpath.relpath(f"/{meant}", f"/{posixpath.dirname(page.path)}")
            yield Finding(
                "drift/missing-file",
                f"{path} is cited, but the skill has no such file",
                severity,
                path=page.path,
                line=page.line_number(citation.start),
                hint=f"did you mean {meant}?" if meant else "add the file, or correct the text",
                subject=path,
            )


class _Judge:
    """Weighs one page's citations that name none of the skill's files. None means: say nothing."""

    def __init__(self, bundle: Bundle, page: Page, citations: list[Citation]) -> None:
        self.bundle = bundle
        self.page = page
        self.citations = citations
        self.is_main = page.path == bundle.files.main

    def link(self, citation: Citation, path: str) -> Severity | None:
        page, bundle, target = self.page, self.bundle, beside(self.page.path, citation.written)
        if {path, target} & {".", *LOGS} or path in bundle.folders or target in bundle.folders:
            return None
        if not re.search(r"\.[A-Za-z]\w*$", path) and not self._in_bundled_folder(f"{path}/"):
            return None  # a word, a route or a wiki page
        if page.fence(citation.start) or page.code_span(citation.start) or page.in_comment(citation.start):
            return None
        if is_placeholder(path) or re.match(r"[\w.-]+\.(?:com|org|net|io|dev|ai)(?:/|$)|\S+@", path):
            return None
        if self._is_template or self._on_disk(target):
            return None
        if target.startswith("../"):
            return None if bundle.nearby(target) or bundle.nearby(path) else "warning"
        if "/" in path and not self._in_bundled_folder(path) and bundle.nearby(path):
            return None  # written from the repository's root
        return "error"

    def path(self, citation: Citation, path: str) -> Severity | None:
        anchored = path != posixpath.normpath(citation.written)
        if "/" not in path and not anchored:
            return self._bare_name(citation, path)
        if not (anchored or self._in_bundled_folder(path)) or path.startswith("../") or is_placeholder(path):
            return None
        if path in self.bundle.folders or self.page.in_comment(citation.start):
            return None
        if commands.is_run(self.page, citation):
            severity = self._command(citation, path, anchored)
        else:
            severity = self._prose(citation, path, anchored)
        if severity is None or self._is_made(path) or self._on_disk(path):
            return None
        return severity if anchored or not self._is_elsewhere(citation, path) else None

    def _command(self, citation: Citation, path: str, anchored: bool) -> Severity | None:
        page, fence = self.page, self.page.fence(citation.start)
        if (
            fence
            and page.before(citation.start).lstrip().startswith("run:")
            and "skill-policy" in page.after(fence.start + 1)
        ):
            return "error" if anchored else None
        if fence and fence.language not in SHELLS:
            return None
        words = page.lead_in(citation.start) if fence else page.sentence(citation.start, citation.end)[0]
        if not fence and says(words, EXAMPLE, NEGATION):
            return None
        if anchored:
            return "error"
        earlier = page.text[max(page.section(citation.start)[0], citation.start - 5 * REACH) : citation.start]
        moves = re.findall(r"(?:^|[`;&$])\s*(?:cd|pushd) +([^\s`;&]+)", earlier, re.M)
        if moves and self.bundle.anchored(moves[-1].strip("\"'/") + "/scripts/_") is None:
            return None
        if says(words, ELSEWHERE) or page.before(citation.start).lstrip().startswith("#"):
            return None
        has_folder = path.partition("/")[0] in self.bundle.folders
        if not self.is_main:
            return "error" if has_folder and self._cites_scripts else None
        return "error" if has_folder or not citation.written.startswith("./") else "warning"

    def _prose(self, citation: Citation, path: str, anchored: bool) -> Severity | None:
        page, top = self.page, path.partition("/")[0]
        if "." not in posixpath.basename(path) or self._is_template:
            return None
        if fence := page.fence(citation.start):
            pointed = re.match(r"\s*(?:#|//) *See ", page.before(citation.start))
            is_sample = fence.language in ("markdown", "md") or not self.is_main
            return "warning" if pointed and not is_sample and self._in_bundled_folder(path) else None
        span = page.code_span(citation.start)
        if span and span[0].strip():
            return None  # an argument, or a sample of syntax
        before, after = page.sentence(citation.start, citation.end)
        before = before.removesuffix("`")
        listed = _STARTS_ENTRY.fullmatch(before) is not None
        if says(before, EXAMPLE, NEGATION, MADE, ELSEWHERE):
            return None
        if re.match(
            r"[`*\s(]*(?:\w+ )?(?:if|when) (?:\w+ ){0,2}(?:exists|present|available)|.{0,30}\b(?:would|could|optional)\b",
            after,
        ):
            return None
        if re.match(r"[`*\s(]*(?:is|are|was|were|has been|will be|gets|does)\b", after) and says(
            after[:40], NEGATION, MADE
        ):
            return None
        if re.match(r"[`*\s]*(?:in|of|from) ", after) and says(after[:40], ELSEWHERE):
            return None
        if re.match(r"\s*(?:[-*+|]|\d+[.)])", before):
            lead_in = page.lead_in(citation.start)
            if not lead_in.startswith("#") and says(lead_in, EXAMPLE, MADE, ELSEWHERE):
                return None
        owned = top in self.bundle.folders
        is_reading = top in ("references", "reference") and path.endswith(MARKDOWN)
        if is_reading and (owned or self.is_main) and (owned or listed or says(before, POINTER)):
            return "warning"
        if not (owned or self.is_main):
            return None
        if re.search(r"(?i)\bsee\b[\s:*]*$|见\s*$", before):
            return "warning"
        if listed and (self._under_resources(citation) or (owned and self.is_main)):
            return "warning"
        trusted = (owned and (self.is_main or self._cites_folder(top))) or (anchored and top in USUAL_FOLDERS)
        return "warning" if trusted and top in USUAL_FOLDERS and says(before, POINTER) else None

    def _bare_name(self, citation: Citation, name: str) -> Severity | None:
        """A name alone is mostly a file of the user's. Not so where the skill has it in another case."""
        if name in self.bundle.by_name or not name.endswith(MARKDOWN):
            return None
        twins = [other for other in self.bundle.by_name if other.lower() == name.lower()]
        if (
            not twins
            or name.lower() in ("skill.md", "readme.md", "changelog.md")
            or self.page.fence(citation.start)
        ):
            return None
        before = self.page.sentence(citation.start, citation.end)[0]
        pointed = says(before, POINTER) and not says(before, EXAMPLE, NEGATION, MADE, ELSEWHERE)
        return "warning" if pointed and not self.bundle.nearby(name) else None

    def _in_bundled_folder(self, path: str) -> bool:
        top, slash, _ = path.partition("/")
        return bool(slash) and (top in USUAL_FOLDERS or top in self.bundle.folders)

    def _under_resources(self, citation: Citation) -> bool:
        titles = " ".join(
            heading.title for heading in self.page.headings(citation.start)[:2] if heading.level > 1
        )
        return bool(re.search(r"(?i)resources|reference|bundled|assets|资源|参考", titles))

    def _cites_folder(self, folder: str) -> bool:
        return folder in self._cited_folders

    @cached_property
    def _cited_folders(self) -> set[str]:
        return {citation.file.partition("/")[0] for citation in self.citations if citation.file}

    @property
    def _cites_scripts(self) -> bool:
        return self._cites_folder("scripts")

    @cached_property
    def _is_template(self) -> bool:
        """Whether the page is there to be copied or to show output, so that its paths are another place's."""
        return bool(
            re.search(r"(?i)(?:^|/)assets/|template|(?:^|/)(?:examples?|samples?|fixtures?)/", self.page.path)
        )

    def _is_made(self, path: str) -> bool:
        return path in self._made

    @cached_property
    def _made(self) -> set[str]:
        """The paths that the page has its reader create, or whose content it shows."""
        made = set()
        for citation in self.citations:
            if citation.file is None and "/" in citation.written:
                before = self.page.before(citation.start)[-60:]
                written_to = r"(?:\s>>?|\btee|\btouch|\s-o|--out[\w-]*|\b(?:cp|mv) \S+)[ =]+[\"']?$"
                told = r"(?i)(?:\b(?:creates?|writes?|saves?|generates?)\b(?: \w+){0,4}|创建|新建|生成|保存[为到])[ :：`*]*$"
                titles = (
                    re.fullmatch(r"\s*(?:#|//) *(?:File: )?", before)
                    and not self.page.after(citation.end).strip()
                )
                if (
                    re.search(written_to, before)
                    or re.search(told, before)
                    or (titles and self.page.fence(citation.start))
                ):
                    made.add(self.bundle.anchored(citation.written) or posixpath.normpath(citation.written))
        return made

    def _on_disk(self, path: str) -> bool:
        """Whether the skill's folder has it outside the snapshot: ignored, linked or in a nested skill."""
        return not path.startswith("../") and self.bundle.nearby(f"../{self.bundle.name}/{path}")

    def _is_elsewhere(self, citation: Citation, path: str) -> bool:
        """Whether the path is deeper in this skill, in the repository, or in a skill named close by."""
        bundle, page = self.bundle, self.page
        if any(other.endswith(f"/{path}") for other in bundle.by_name.get(posixpath.basename(path), ())):
            return True
        before, after = page.sentence(citation.start, citation.end)
        if re.search(r"(?i)(?<!this )(?<!the )\b(?:skill|plugin)['’]s\s*`?$|[`*]['’]s\s*`?$", before):
            return True
        if re.match(r"(?i)`?\s+(?:in|of|from) (?:the )?(?!this)\S+ skill", after) or bundle.nearby(path):
            return True
        close_by = page.text[max(0, citation.start - 5 * REACH) : citation.end + REACH // 2]
        names = re.findall(
            r"(?<![\w/-])[a-z0-9]++(?:-[a-z0-9]++)+(?![\w-]|\.\w)|\w++(?=[`*]* skill\b)", close_by
        )
        others = [name for name in dict.fromkeys(reversed(names)) if name != bundle.name]
        return any(bundle.nearby(f"{name}/{path}") for name in others[:12])
