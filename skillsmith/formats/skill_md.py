"""SKILL.md: its frontmatter, its policy block and its Self-reflection section.

Every edit is a splice, so that what others wrote is kept byte for byte.
"""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from skillsmith.findings import Finding, Unusable
from skillsmith.formats import markdown, policy, yaml_text
from skillsmith.formats.policy import Policy
from skillsmith.snapshot import Snapshot

if TYPE_CHECKING:
    from markdown_it.token import Token

MAX_CHARACTERS = 2_000_000
SEMANTIC_VERSION = re.compile(r"(0|[1-9]\d{0,8})\.(0|[1-9]\d{0,8})\.(0|[1-9]\d{0,8})")
SECTION_TITLES = ("self-reflection", "自省")

_ALIAS = re.compile(r"\s+\*[^\s,}]+")
_FRONTMATTER = re.compile(r"\ufeff?---[ \t]*\r?\n(.*?)^---[ \t]*(?:\r?\n|\Z)", re.S | re.M)
_MAYBE_POLICY = {mark: re.compile(rf"{mark * 3}[^\n`~]{{0,40}}(?i:skil|poli)") for mark in "`~"}
_PARSED: WeakKeyDictionary[Snapshot, SkillMd] = WeakKeyDictionary()


class SkillMd:
    def __init__(self, text: str, path: str = "SKILL.md") -> None:
        if len(text) > MAX_CHARACTERS:
            message = f"{path} is limited to {MAX_CHARACTERS:,} characters"
            raise Unusable(Finding("file/too-large", message, path=path, hint="move detail into other files"))
        self.text = text
        self.path = path
        self._head = _FRONTMATTER.match(text)

    @classmethod
    def of(cls, files: Snapshot) -> SkillMd:
        """A snapshot's SKILL.md, parsed once however many rules ask for it."""
        if files not in _PARSED:
            _PARSED[files] = cls(files.text(files.main), files.main)
        return _PARSED[files]

    @cached_property
    def frontmatter(self) -> yaml_text.Document | None:
        """None where there is none. Raises Unusable where it is not YAML."""
        if self._head is None:
            return None
        return yaml_text.load(self._head[1], yaml_text.Source("spec/frontmatter", self.path, 2))

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The frontmatter's keys. Empty where it is broken: saying so is the spec rules' job."""
        try:
            data = self.frontmatter and self.frontmatter.data
        except Unusable:
            return {}
        return data if isinstance(data, dict) else {}

    @property
    def description(self) -> str:
        description = self.fields.get("description")
        return description.strip() if isinstance(description, str) else ""

    @property
    def offer(self) -> str:
        """The text by which an agent picks the skill. Empty if only a person may start it."""
        if str(self.fields.get("disable-model-invocation")).lower() == "true":
            return ""
        when = self.fields.get("when_to_use")
        return f"{self.description} {when.strip()}" if isinstance(when, str) else self.description

    @property
    def head_lines(self) -> int:
        """How many lines the frontmatter takes, with its dashes."""
        return len(markdown.lines(self._head[0])) if self._head else 0

    @cached_property
    def body(self) -> str:
        """The text with the frontmatter's lines blanked, so that line numbers are the file's."""
        if self._head is None:
            return self.text
        return "\n" * self._head[0].count("\n") + self.text[self._head.end() :]

    @cached_property
    def blocks(self) -> list[Token]:
        return markdown.blocks(self.body)

    @cached_property
    def policy(self) -> Policy:
        """The policy, empty where there is no block. Raises Unusable where it is invalid."""
        if not self._policy_fences:
            return Policy()
        first, *others = self._policy_fences
        if others:
            raise self._invalid(others[0], "a second policy block", "join the two into one")
        if first.info.lower().split() not in (["yaml", "skill-policy"], ["yml", "skill-policy"]):
            message = f"`{first.info.strip()}` is almost a policy block, and would be ignored"
            raise self._invalid(first, message, "open the block with ```yaml skill-policy")
        return policy.parse(first.content, self.path, _span(first)[0] + 2)

    @property
    def policy_yaml(self) -> tuple[str, int] | None:
        """What is between the block's fences, and the line of the file on which that starts."""
        return next(((fence.content, _span(fence)[0] + 2) for fence in self._policy_fences), None)

    @property
    def policy_block(self) -> str | None:
        """The block as it is written, fences included."""
        return self._slice(*_span(self._policy_fences[0])) if self._policy_fences else None

    @property
    def section(self) -> str | None:
        """The Self-reflection section as it is written, up to the next heading."""
        if "LEARNINGS.md" not in self.text or not any(map(self.text.lower().__contains__, SECTION_TITLES)):
            return None
        headings = [
            (_span(token)[0], self.blocks[index + 1].content.strip().lower())
            for index, token in enumerate(self.blocks)
            if token.type == "heading_open"
        ]
        ends = [*(start for start, _ in headings[1:]), None]
        sections = (
            self._slice(start, end)
            for (start, title), end in zip(headings, ends, strict=False)
            if title in SECTION_TITLES
        )
        return next((section for section in sections if "LEARNINGS.md" in section), None)

    @property
    def version(self) -> str | None:
        """The frontmatter's version, if it is a semantic one."""
        return next(iter(self._versions.values()), None)

    def with_version(self, version: str) -> SkillMd:
        """Keep each semantic version of the frontmatter in step. Any other is left alone."""
        for keys, old in self._versions.items():
            entry = self.frontmatter and self.frontmatter.entry(*keys)
            if old != version and self._head and entry:
                offset = self._head.start(1)
                start, end = offset + entry[1].start_mark.index, offset + entry[1].end_mark.index
                if old in self.text[start:end]:
                    text = self.text[:start] + self.text[start:end].replace(old, version) + self.text[end:]
                    return SkillMd(text, self.path).with_version(version)
        return self

    def with_field(self, key: str, value: str) -> SkillMd:
        """Give a top-level key that the frontmatter already has another value."""
        entry = self.frontmatter and self.frontmatter.entry(key)
        if not (self._head and entry):
            return self
        offset = self._head.start(1)
        colon = self.text.index(":", offset + entry[0].end_mark.index) + 1
        if alias := _ALIAS.match(self.text, colon):  # Its node is that of the anchor.
            end = alias.end()
        elif entry[1].start_mark.index == entry[1].end_mark.index:
            end = colon
        else:
            end = len(self.text[: offset + entry[1].end_mark.index].rstrip())
        return SkillMd(f"{self.text[:colon]} {quoted(value)}{self.text[end:]}", self.path)

    def with_policy_block(self, block: str) -> SkillMd:
        """Put `block` where the policy is, or else at the end."""
        if not self._policy_fences:
            return self.with_appended(block)
        start, end = _span(self._policy_fences[0])
        return SkillMd(self._slice(0, start) + self._native(block) + self._slice(end, None), self.path)

    def without_section(self) -> SkillMd:
        """Less the Self-reflection section. A policy block in it stays."""
        if not (section := self.section):
            return self
        before, _, after = self.text.rpartition(section)
        rest = SkillMd(before + after if after else self._native(before), self.path)
        return (
            rest.with_policy_block(self.policy_block) if self.policy_block and not rest.policy_block else rest
        )

    def with_appended(self, addition: str) -> SkillMd:
        """Add to the end, after a blank line. A fence or a comment that was left open is closed first."""
        gap = "" if self.text.endswith("\n") else "\n"
        gap += markdown.closer(self.blocks[-1]) if self.blocks else ""
        return SkillMd(self.text + self._native(f"{gap}\n{addition}"), self.path)

    @cached_property
    def _versions(self) -> dict[tuple[str, ...], str]:
        metadata = self.fields.get("metadata")
        found = {
            ("version",): self.fields.get("version"),
            ("metadata", "version"): metadata.get("version") if isinstance(metadata, dict) else None,
        }
        return {
            keys: value
            for keys, value in found.items()
            if isinstance(value, str) and SEMANTIC_VERSION.fullmatch(value)
        }

    @cached_property
    def _policy_fences(self) -> list[Token]:
        """Policy blocks and near misses: a typo must never switch a guardrail off."""
        if not any(
            mark in self.text and pattern.search(self.text) for mark, pattern in _MAYBE_POLICY.items()
        ):
            return []
        from difflib import get_close_matches

        return [
            token
            for token in self.blocks
            if token.type == "fence"
            and get_close_matches(
                re.sub(r"ya?ml|[^a-z]", "", token.info.lower()), ["skillpolicy"], cutoff=0.85
            )
        ]

    def _slice(self, start: int, end: int | None) -> str:
        return "".join(markdown.lines(self.text)[start:end])

    def _native(self, text: str) -> str:
        return (text.replace("\r\n", "\n").rstrip("\n") + "\n").replace("\n", markdown.newline(self.text))

    def _invalid(self, token: Token, message: str, hint: str) -> Unusable:
        return Unusable(
            Finding("policy/invalid", message, path=self.path, line=_span(token)[0] + 1, hint=hint)
        )


def quoted(text: str) -> str:
    """Text as a YAML scalar. Runs of dashes are escaped, as some readers end the frontmatter at `---`."""
    return yaml_text.one_line(text).replace("---", r"-\u002d-")


def _span(token: Token) -> tuple[int, int]:
    start, end = token.map or (0, 0)
    return start, end
