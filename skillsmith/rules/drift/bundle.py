"""The skill under check: which of its files a written path means, and which pages it cites."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cached_property

from skillsmith.findings import Unusable
from skillsmith.formats.policy import Policy
from skillsmith.formats.skill_md import MAX_CHARACTERS, SkillMd
from skillsmith.rules.drift import citations
from skillsmith.rules.drift.citations import Citation
from skillsmith.rules.drift.document import Page
from skillsmith.rules.drift.scripts import Scripts
from skillsmith.snapshot import LOGS, MARKDOWN, Snapshot

USUAL_FOLDERS = frozenset({"scripts", "references", "reference", "assets", "templates", "resources"})

_OWN_FOLDER_WORDS = re.compile(
    r"claude|codex|this|the|skill|base|dir(?:ectory)?|path|root|folder|home|to|技能|目录|路径|[\W_]"
)
_ASSIGNED = re.compile(r"\b(\w{0,40}_DIR)=\S{0,200}?skills/([\w-]+)")
_STAND_IN = re.compile(r"/?(?:<path-to>|path/to)/")


class Bundle:
    def __init__(self, files: Snapshot, name: str, nearby: Callable[[str], bool]) -> None:
        self.files = files
        self.name = name
        self.nearby = nearby
        self.scripts = Scripts(files)

    def pages(self) -> Iterator[tuple[Page, list[Citation]]]:
        """SKILL.md, then the Markdown that it cites, directly or not; each with its citations in order."""
        queue = [self.files.main] if self.files.main in self.files else []
        seen = {*queue, *LOGS}
        for path in queue:
            if page := self._page(path):
                found = self._citations(page)
                yield page, found
                for citation in found:
                    if citation.file and citation.file not in seen and citation.file.endswith(MARKDOWN):
                        seen.add(citation.file)
                        queue.append(citation.file)
        if self.policy.run:
            yield self._run_line(self.policy.run)

    @cached_property
    def policy(self) -> Policy:
        """The policy; an invalid one is another rule's finding, and reads as none."""
        try:
            return SkillMd.of(self.files).policy
        except Unusable:
            return Policy()

    @cached_property
    def folders(self) -> set[str]:
        folders: set[str] = set()
        for path in self.files.modes:
            while (path := path.rpartition("/")[0]) and path not in folders:
                folders.add(path)
        return folders

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        """The paths of the files, by their last part."""
        paths: dict[str, list[str]] = {}
        for path in self.files:
            paths.setdefault(path.rpartition("/")[2], []).append(path)
        return paths

    @cached_property
    def lower_names(self) -> set[str]:
        return {name.lower() for name in self.by_name}

    def resolve(self, written: str, page: str, *, loosely: bool) -> str | None:
        """The file that a path on a page names. Loosely, the end of just one file's path is enough."""
        namesakes = self.by_name.get(written.rpartition("/")[2])
        if not namesakes:
            return None
        if namesakes == [written]:
            return written
        if (inside := self.anchored(written)) is not None and written not in namesakes:
            return inside if inside in namesakes else None
        if loosely and (stand_in := _STAND_IN.match(written)):
            written = written[stand_in.end() :]
        for path in (beside(page, written), posixpath.normpath(written)):
            if path in namesakes:
                return path
        ending = "/" + written.removeprefix("./")
        matches = [path for path in namesakes if path.endswith(ending)] if loosely else []
        return matches[0] if len(matches) == 1 else None

    def anchored(self, written: str) -> str | None:
        """The rest of a path that starts at this skill's folder, by a variable or by its name."""
        first, slash, rest = written.partition("/")
        if not slash:
            return None
        if self._is_own_folder(first):
            return posixpath.normpath(rest)
        above, found, rest = f"/{written}".rpartition(f"/{self.name}/")
        top = rest.partition("/")[0]
        if found and (above.endswith("/skills") or top in USUAL_FOLDERS or top in self.folders):
            return posixpath.normpath(rest)
        return None

    def is_bundled(self, path: str) -> bool:
        """Whether a path is in a folder that this skill has, or that skills usually have."""
        top, slash, _ = path.partition("/")
        return bool(slash) and (top in USUAL_FOLDERS or top in self.folders)

    def _citations(self, page: Page) -> list[Citation]:
        """A page's citations, in order.

        Bare names such as package.json are dropped, unless the skill has them.
        """
        found = [
            Citation(start, end, written, form, self.resolve(written, page.path, loosely=form != "link"))
            for start, end, written, form in citations.find(page)
            if form == "link" or "/" in written or written.lower() in self.lower_names
        ]
        if any(cited.written.startswith("$") for cited in found) and "_DIR=" in page.text:
            others = (name for name, skill in _ASSIGNED.findall(page.text) if skill != self.name)
            foreign = tuple(f"{start}{name}" for name in others for start in ("$", "${"))
            found = [cited for cited in found if not cited.written.startswith(foreign)]
        values = (cited for cited in found if cited.file and "=" in page.text[cited.start - 2 : cited.start])
        for citation in {cited.file: cited for cited in values}.values():
            found += citations.through_variable(page, citation)
        if self._started and "skillsmith run " in page.text:
            found += citations.through_skillsmith(page, self.name, self._started)
        if page.path == self.files.main and "─" in page.text and "─ SKILL.md" in page.text:
            from skillsmith.rules.drift import trees

            found += (drawn for drawn in trees.find(page, self.name) if drawn.written not in self.files)
        return sorted(found, key=lambda citation: citation[:4])

    @cached_property
    def _started(self) -> str | None:
        """The script that gets the arguments of `skillsmith run`, if the policy's `run` ends in one."""
        if not self.policy.run:
            return None
        words = [word for word in self.policy.run.split() if word[0] != "-"]
        last = words[-1].replace('"', "").replace("'", "") if words else ""
        scripts = [word for word in words if "SKILL_DIR" in word]
        return self.resolve(last, self.files.main, loosely=False) if scripts == words[-1:] else None

    def _run_line(self, command: str) -> tuple[Page, list[Citation]]:
        """The policy's `run` as a page, on its own line. It starts in the workspace, not in the skill."""
        blank = "\n" * (self.policy.lines["run"] - 2)
        page = Page(self.files.main, f"{blank}```sh\n{' '.join(command.split())}\n```")
        found = [citation for citation in self._citations(page) if "SKILL_DIR" in citation.written]
        return page, [citation._replace(form="run") for citation in found]

    def _is_own_folder(self, word: str) -> bool:
        """`$SKILL_DIR`, `{baseDir}`, `<path-to-skill>` and the like, but not `$OTHER_SKILL_DIR`."""
        if not (word.startswith(("$", "{", "<", "[", "%")) or word.isupper()):
            return False
        word = word.lower()
        if "skill" not in word and "技能" not in word and word.strip("${}") != "basedir":
            return False
        return not _OWN_FOLDER_WORDS.sub("", word.replace("_", "-").replace(self.name, ""))

    def _page(self, path: str) -> Page | None:
        if self.files.modes[path] == "link":
            return None
        try:
            text = SkillMd.of(self.files).body if path == self.files.main else self.files.text(path)
        except Unusable:
            return None
        return Page(path, text) if len(text) <= MAX_CHARACTERS else None


def beside(page: str, written: str) -> str:
    """A path that is relative to a page, made relative to the skill's folder."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), written))
