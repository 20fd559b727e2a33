"""Start an attempt on the old or the new version."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property

from skillsmith.execution.trials import endings
from skillsmith.execution.trials.endings import Ending
from skillsmith.execution.trials.lookalikes import Crowd
from skillsmith.execution.trials.starting import Seen, Starter, Trial
from skillsmith.formats.cases import Case
from skillsmith.frozen import Frozen
from skillsmith.gate.made_tests.attempts import Attempt
from skillsmith.gate.made_tests.planner import Planner
from skillsmith.gate.versions import Version
from skillsmith.rules.scripts import mentions


class BothVersions(Frozen):
    planner: Planner
    starter: Starter
    model: Trial
    """Has the decoys that the change calls for."""
    made_already: Mapping[Case, Seen]
    """The plain runs of the new version's cases."""

    def old(self, attempt: Attempt, crowd: Crowd | None = None) -> Seen:
        return self.starter.study(self.old_trial(attempt), crowd)

    def new(self, attempt: Attempt, crowd: Crowd | None = None) -> Seen:
        made = self.made_already.get(attempt.written) if attempt.written and not crowd else None
        return made or self.starter.study(self.new_trial(attempt), crowd)

    def new_and_again(self, attempt: Attempt, again_if: Callable[[Seen], bool]) -> Seen:
        made = self.made_already.get(attempt.written) if attempt.written else None
        if made and not again_if(made):
            return made
        return self.starter.study(self.new_trial(attempt), again_if=again_if)

    def old_trial(self, attempt: Attempt) -> Trial:
        return self._trial(attempt.old or attempt.new, self.planner.old, attempt.owner)

    def new_trial(self, attempt: Attempt) -> Trial:
        return self._trial(attempt.new, self.planner.new, attempt.owner)

    def ending(self, seen: Seen) -> Ending:
        return endings.of(seen.outcome, self._modules)

    @cached_property
    def _modules(self) -> set[str]:
        paths = [*self.planner.old.files, *self.planner.new.files]
        return {part for path in paths for part in (mentions.module(path), *path.split("/")[:-1])}

    def _trial(self, case: Case, version: Version, owner: Version) -> Trial:
        files = version.files if version is owner else version.under_tests_of(owner)
        return replace(self.model, case=case, files=files, policy=version.policy)
