"""One version of a skill, as the gate tests it."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from functools import cached_property

from skillsmith.findings import Unusable
from skillsmith.formats import cases
from skillsmith.formats.cases import Case
from skillsmith.formats.policy import Policy
from skillsmith.formats.skill_md import SkillMd
from skillsmith.frozen import Frozen
from skillsmith.rules import guardrails
from skillsmith.rules.drift.scripts import is_script
from skillsmith.rules.guardrails import kept_cases
from skillsmith.rules.guardrails.kept_cases import Suite
from skillsmith.snapshot import CASES, Snapshot, is_test
from skillsmith.store.baseline import Baseline


class Version(Frozen):
    """A skill's files, with the policy and the cases that they hold."""

    files: Snapshot

    @cached_property
    def policy(self) -> Policy:
        return SkillMd.of(self.files).policy

    @cached_property
    def cases(self) -> list[Case]:
        return cases.of(self.files)

    def fates_of(self, old: Version, retired: Collection[str] = ()) -> kept_cases.Fates:
        """What becomes of the cases of `old` in this version."""
        return kept_cases.fates(Suite(old.cases, old.files), Suite(self.cases, self.files), retired)

    def under_tests_of(self, other: Version) -> Snapshot:
        """These files, with the tests and fixtures of `other` in place of their own."""
        fixtures = {path for case in other.cases for path in case.fixture_files(other.files).values()}
        fixtures = {path for path in fixtures if not is_script(other.files, path)}
        tests = other.files.only(lambda path: is_test(path) or path in fixtures)
        return self.files.only(lambda path: not is_test(path)).overlaid(tests)


class SealedVersion(Version):
    @cached_property
    def policy(self) -> Policy:
        """An unreadable policy counts as empty, so that a change can repair it."""
        return guardrails.policy_of(self.files)[0] or Policy()

    @cached_property
    def cases(self) -> list[Case]:
        """Adoption takes a skill with its faults. An unreadable file must not block its own repair."""
        for broken in ((), (cases.EVALS,), (CASES,)):
            with suppress(Unusable):
                return cases.of(self.files.without(broken))
        return []


def sealed_versions(baseline: Baseline) -> list[Version]:
    """The baseline, or both after a merge. For one that git lacks, the nearest before it that git has."""
    seals = dict.fromkeys(filter(None, map(baseline.findable, baseline.tips)))
    return [SealedVersion(files) for files in map(baseline.files_of, seals) if files is not None]
