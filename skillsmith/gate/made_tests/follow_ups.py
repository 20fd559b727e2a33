"""Further runs of a command at which both versions succeed, for faults that one run does not show."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from skillsmith.execution.trials import endings, lookalikes
from skillsmith.execution.trials.endings import How
from skillsmith.execution.trials.starting import Seen
from skillsmith.frozen import Frozen
from skillsmith.gate.made_tests.attempts import Attempt
from skillsmith.gate.made_tests.both_versions import BothVersions
from skillsmith.gate.made_tests.differences import Doubt
from skillsmith.rules.scripts import effects, figures

_AGAIN = "when it is run a second time"
_OUT_OF_SIGHT = ("part/", "part/inner/", ".")


class FollowUps(Frozen):
    runs: BothVersions
    attempt: Attempt
    old: Seen
    new: Seen
    """The first run of each version."""

    def second_run(self) -> Iterator[Doubt]:
        """In the same workspace. A file that it made counts only if it is emptied, or gets a second copy."""
        attempt, first = self.attempt, self.new
        new = first.again or self.runs.starter.study_again(self.runs.new_trial(attempt))
        now, is_accident = new.effect, endings.is_accident(new.outcome)
        marred = [p for p in now.touched if p in first.before or now.deed(p) == "empties"]
        if effects.may_hold_the_time(first.effect.made):  # What it rotates out depends on the clock.
            marred = [path for path in marred if path in new.after]
        if (marred or is_accident) and (old := self._old_again):
            if is_accident:
                yield Doubt(attempt, f"succeeds {_AGAIN}", f"it {self.runs.ending(new).words}")
            for loss in effects.losses(old.effect, now):
                if loss.path in marred and old.before[loss.path] == new.before[loss.path]:
                    yield Doubt(attempt, f"keeps `{loss.path}` {_AGAIN}", f"it {loss.deed} that file")
        yield from self._piled_up(new, _AGAIN)

    def after_the_old_version(self) -> Iterator[Doubt]:
        """The user's files hold what the old version wrote, and the new one must know that for its own."""
        old, new = self.old.after, self.new.after
        left = {}
        for path in self._written_by_both:
            with suppress(UnicodeDecodeError):
                left[path] = old[path].decode()
        if any(effects.lines(old[path]) != effects.lines(new[path]) for path in left):
            seen = self.runs.new(self.attempt.with_files({**self.attempt.new.files, **left}))
            yield from self._piled_up(seen, "when it is run on what the old version left")

    def in_subfolders(self) -> Iterator[Doubt]:
        """Files that the old version copies or archives get namesakes further down, and hidden ones."""
        nested: dict[str, str] = {}
        for path in lookalikes.models(self.old.effect.copied):
            folder, name = posixpath.split(path)
            for place in _OUT_OF_SIGHT:
                words = (f"{word}{len(nested)}deep" for word in ("only", "this", "file", "says", "that"))
                nested[posixpath.join(folder, place + name)] = " ".join(words) + "\n"
        if not nested:
            return
        attempt = self.attempt.with_files({**nested, **self.attempt.new.files})
        now = self.runs.new(attempt).effect
        if not all(path in now.before and now.has_copied(path) for path in nested):
            for path in effects.uncopied(self.runs.old(attempt).effect, now)[:1]:
                was = f"puts `{path}` into what it writes, among hidden files and subfolders"
                yield Doubt(self.attempt, was, "it leaves that out")

    def on_damaged_data(self) -> Iterator[Doubt]:
        """A JSON file that it edits is cut short, as after a slip by hand. Starting afresh would lose it."""
        files = self.attempt.new.files
        edited = (
            path for path in self.new.effect.touched if path.endswith(".json") and path in self.new.after
        )
        if damaged := {path: files[path].rstrip()[:-1] for path in edited if path in files}:
            attempt = self.attempt.with_files({**files, **damaged})
            now = self.runs.new(attempt).effect
            lost = [path for path in damaged if path in now.touched and now.share_left(path) < 1]
            if lost and lost[0] not in self.runs.old(attempt).effect.touched:
                was = f"leaves `{lost[0]}` as it is if that is not valid JSON"
                yield Doubt(self.attempt, was, "it overwrites that file")

    def with_other_figures(self) -> Iterator[Doubt]:
        """Both run once more if a number differs, since it may come from the clock or from chance."""
        if found := _other_figures(self.old, self.new):
            new = self.runs.starter.study(self.runs.new_trial(self.attempt))
            again = _other_figures(self.runs.old(self.attempt), new)
            for was, now in [pair for pair in found if pair in again][:1]:
                yield Doubt(self.attempt, f"gives “{was}”", f"it gives “{now}”")

    def tripped(self, crowd: lookalikes.Crowd) -> Iterator[Doubt]:
        new = self.runs.new(self.attempt, crowd)
        if endings.has_tripped(new.outcome) and not new.outcome.timed_out:
            old = self.runs.old(self.attempt, crowd).outcome
            if old.exit_code == 0 and not endings.has_tripped(old):
                words = self.runs.ending(new).words if new.outcome.exit_code else "goes on past an error"
                yield Doubt(self.attempt, "succeeds among lookalikes of its files", f"it {words}")

    def _piled_up(self, later: Seen, when: str) -> Iterator[Doubt]:
        """Files in which a later run repeats lines, though the old version adds nothing to its own."""
        for path in self._written_by_both:
            once, now = (effects.lines(seen.after.get(path, b"")) for seen in (self.new, later))
            repeated = [line for line in once if now[line] > once[line]]
            if repeated and (old := self._old_again):
                was, then = (effects.lines(seen.after.get(path, b"")) for seen in (self.old, old))
                if then.total() <= was.total() and any(now[line] > then[line] for line in repeated):
                    yield Doubt(self.attempt, f"adds nothing to `{path}` {when}", "it repeats lines there")

    @cached_property
    def _old_again(self) -> Seen | None:
        """The old version's second run, if that succeeds."""
        seen = self.runs.starter.study_again(self.runs.old_trial(self.attempt))
        return seen if self.runs.ending(seen).how is How.SUCCEEDED else None

    @cached_property
    def _written_by_both(self) -> list[str]:
        """The old version may have found its part of a file up to date, and so have left it as it was."""
        return [p for p in self.new.effect.written if p in self.old.after and not p.startswith("~/")]


def _other_figures(old: Seen, new: Seen) -> list[tuple[str, str]]:
    """In what both print, and in the files of text that both write."""
    paths = [path for path in new.effect.written if path in old.after and b"\0" not in new.after[path]]
    texts = [(old.after[p].decode(errors="replace"), new.after[p].decode(errors="replace")) for p in paths]
    pairs = [(old.outcome.stdout, new.outcome.stdout), *texts]
    return [pair for was, now in pairs for pair in figures.differing(was, now)]
