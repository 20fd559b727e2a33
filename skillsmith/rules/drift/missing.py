"""`drift/missing-file`: a page cites a bundled file that is not there.

A link or a command is certain, and an error. A path in a sentence is only likely, and a warning.
"""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from skillsmith.findings import Finding, Severity
from skillsmith.rules.drift import commands, outputs, prose
from skillsmith.rules.drift.bundle import Bundle, beside
from skillsmith.rules.drift.citations import Citation
from skillsmith.rules.drift.cues import ELSEWHERE, EXAMPLE, IF_THE_USER_HAS_IT, NEGATION, is_placeholder, says
from skillsmith.rules.drift.document import REACH, SHELLS, Page
from skillsmith.rules.drift.hints import closest
from skillsmith.snapshot import LOGS

MAX_FINDINGS = 200
"""The most findings for one page. Each suggestion compares the path with all of the skill's files."""

_CD = r"(?m)(?:^|[`;&$*])[ \t]*+(?:cd|pushd) +([^\s`;&]+)"
_PROJECT_TOOLS = (
    r"(?m)^[ \t]*+(?:python3? -m )?(?:pytest|make|cargo|docker|kubectl|git clone|npm (?:run|test))\b"
)
_MADE_LATER = r"\b(?:generated|created|written|(?:git)?ignored|runtime)\b|生成|创建"
_ON_ANOTHER_MACHINE = r"\b(?:ssh|docker|podman|kubectl) "
_IN_A_STRING = r"(?:\": *|\b(?:pgrep|pkill|grep)(?: -\w+)* +)[\"'][^\"']*$"
_SAMPLE_LINK = r"\be\.g\.,? \[[^\]]*\]\($"
_POSSESSIVE = r"(?i)(?:(?<!this )(?<!the )\b(?:skill|plugin)['’]s|[`*]['’]s?)\s+`?$"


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
        if path in reported and citation.form == "path" and not commands.is_run(page, citation):
            continue
        is_link = citation.form == "link" and not inside
        severity = judge.link(citation, path) if is_link else judge.path(citation, path, bool(inside))
        if (
            severity
            and severity != reported.get(path)
            and not page.in_quotation(citation.start, citation.end)
        ):
            reported[path] = severity
            meant = closest(path, (other for other in bundle.files.modes if other != page.path))
            if meant and is_link:
                meant = posixpath.relpath(f"/{meant}", f"/{posixpath.dirname(page.path)}")
            yield Finding(
                "drift/missing-file",
                f"{path} is cited, but there is no such file",
                severity,
                path=page.path,
                line=page.line_number(citation.start),
                hint=f"did you mean {meant}?" if meant else "add the file, or correct the text",
                subject=path,
            )


class _Judge:
    """Gives the severity of each citation on a page that names none of the skill's files.

    None is no finding.
    """

    def __init__(self, bundle: Bundle, page: Page, citations: list[Citation]) -> None:
        self.bundle = bundle
        self.page = page
        self.citations = citations

    def link(self, citation: Citation, path: str) -> Severity | None:
        page, bundle, target = self.page, self.bundle, beside(self.page.path, citation.written)
        if {path, target} & {".", *LOGS} or path in bundle.folders or target in bundle.folders:
            return None
        if not (re.search(r"\.[A-Za-z]\w*$", path) or bundle.is_bundled(path)):
            return None  # a word, a route or a wiki page
        if (
            page.is_template
            or is_placeholder(path)
            or re.match(r"[\w.-]+\.(?:com|org|net|io|dev|ai)\b", path)
        ):
            return None
        if page.fence(citation.start) or page.code_span(citation.start) or page.in_comment(citation.start):
            return None
        if path.endswith(".html") and page.path != bundle.files.main and not bundle.is_bundled(path):
            return None  # a page of the site that the document was copied from
        is_sample = re.search(_SAMPLE_LINK, page.before(citation.start)) or page.path.endswith("examples.md")
        if is_sample and "/" not in path and path not in bundle.by_name:
            return None
        if target.startswith("../"):
            return None if bundle.nearby(target) or bundle.nearby(path) else "warning"
        if self._is_on_disk(target) or ("/" in path and not bundle.is_bundled(path) and bundle.nearby(path)):
            return None
        return "error"

    def path(self, citation: Citation, path: str, anchored: bool) -> Severity | None:
        bundle, page = self.bundle, self.page
        if not (anchored or bundle.is_bundled(path)):
            return "warning" if "/" not in path and self._is_miscased(citation, path) else None
        if path.startswith("../") or path in bundle.folders or is_placeholder(path):
            return None
        severity: Severity | None
        if citation.form == "run":
            severity = "error"
        elif citation.form == "tree":
            remark = page.after(citation.end)
            severity = None if says(remark, _MADE_LATER, NEGATION, ELSEWHERE) else "warning"
        elif commands.is_run(page, citation):
            severity = self._command(citation, path, anchored)
        else:
            meant = prose.points_to(bundle, page, citation, path, anchored, self._cited_folders)
            severity = "warning" if meant else None
        if not severity or page.in_comment(citation.start) or path in self._made or self._is_on_disk(path):
            return None
        if severity == "warning" and outputs.made_by_a_run(bundle, path):
            return None
        return severity if anchored or not self._is_elsewhere(citation, path) else None

    def _command(self, citation: Citation, path: str, anchored: bool) -> Severity | None:
        page, fence, top = self.page, self.page.fence(citation.start), path.partition("/")[0]
        if fence and fence.language not in SHELLS:
            return None  # a sample of a workflow file, a Dockerfile or another skill's text
        words = page.lead_in(citation.start) if fence else page.sentence(citation.start, citation.end)[0]
        if not fence and says(words, EXAMPLE, NEGATION):
            return None
        if anchored:
            return "error"
        before = page.before(citation.start)
        if says(words, ELSEWHERE) or (fence and before.lstrip().startswith("#")):
            return None
        if re.match(IF_THE_USER_HAS_IT, page.after(citation.end).partition("`")[2]):
            return None
        if re.search(_ON_ANOTHER_MACHINE, before) or re.search(_IN_A_STRING, before):
            return None
        earlier = page.text[max(page.section(citation.start)[0], citation.start - 5 * REACH) : citation.start]
        moves = re.findall(_CD, earlier)
        if moves and self.bundle.anchored(moves[-1].strip("\"'/") + "/scripts/_") is None:
            return None
        if fence and re.search(_PROJECT_TOOLS, earlier[-(citation.start - fence.start) :]):
            return None
        if page.path != self.bundle.files.main:
            return "error" if top in self._cited_folders else None
        return "error" if top in self.bundle.folders or not citation.written.startswith("./") else "warning"

    def _is_miscased(self, citation: Citation, name: str) -> bool:
        """A name with no folder may be any file of the user's, unless the skill has it in another case."""
        if name in self.bundle.by_name or name.lower() in ("skill.md", "readme.md", "changelog.md"):
            return False
        likely = name.lower() in self.bundle.lower_names and prose.points_to_name(self.page, citation)
        return likely and not self.bundle.nearby(name)

    @cached_property
    def _cited_folders(self) -> set[str]:
        """The folders of the bundled files that the page cites rightly."""
        return {citation.file.partition("/")[0] for citation in self.citations if citation.file}

    @cached_property
    def _made(self) -> set[str]:
        """The paths that the page says are made. One such mention excuses all the others."""
        return {
            self.bundle.anchored(citation.written) or posixpath.normpath(citation.written)
            for citation in self.citations
            if citation.file is None
            and "/" in citation.written
            and outputs.said_to_be_made(self.page, citation)
            and not commands.is_run(self.page, citation)
        }

    def _is_on_disk(self, path: str) -> bool:
        """Whether the skill's folder has it outside the snapshot: ignored, linked or in a nested skill."""
        return self.bundle.nearby(f"../{self.bundle.name}/{path}")

    def _is_elsewhere(self, citation: Citation, path: str) -> bool:
        """Whether the path may be deeper in this skill, in the repository, or in a skill that is named."""
        bundle, page = self.bundle, self.page
        if any(other.endswith(f"/{path}") for other in bundle.by_name.get(posixpath.basename(path), ())):
            return True
        before, after = page.sentence(citation.start, citation.end)
        if re.search(_POSSESSIVE, before) or re.match(
            r"`?\s+(?:in|of|from) (?:the )?(?!this)\S+ skill", after
        ):
            return True
        if prose.calls_it_bundled(bundle, page, citation, path):
            return False
        named = re.findall(r"(?<![\w/.-])[a-z0-9]++(?:-[a-z0-9]++)+(?![\w-]|\.\w)", f"{before} {after}")
        others = [name for name in dict.fromkeys([*named, *self._named_skills]) if name != bundle.name]
        return bundle.nearby(path) or any(bundle.nearby(f"{name}/{path}") for name in others[:12])

    @cached_property
    def _named_skills(self) -> list[str]:
        """The words that stand before "skill", the most frequent first."""
        leads = (self.page.before(word.start())[-70:] for word in re.finditer(r" skill\b", self.page.text))
        names = (re.search(r"(?<![\w-])([\w-]++)[`*]*$", lead) for lead in leads)
        counts = Counter(name[1].lower() for name in names if name)
        return [name for name, _ in counts.most_common() if name not in ("this", "the", "a", "each", "that")]
