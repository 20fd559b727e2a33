"""What to try on the old and the new version when code changes. The number of attempts is bounded."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, filterfalse, islice, zip_longest

from skillsmith.formats.cases import Case
from skillsmith.frozen import Frozen
from skillsmith.gate.made_tests import own_suite
from skillsmith.gate.made_tests.attempts import PREVIEW, Attempt, Source
from skillsmith.gate.versions import Version
from skillsmith.rules.drift.scripts import Script
from skillsmith.rules.scripts import documented, mentions
from skillsmith.rules.scripts.languages import SHELLS, Runtimes, in_skill, language
from skillsmith.rules.scripts.stand_ins import StandIns
from skillsmith.snapshot import Snapshot

MAX_PAIRS = 12
"""The most pairings of one case's command with a case's workspace."""
MAX_MADE = 40
MAX_DOCUMENTED = 6
MAX_OPTIONS = 4
MAX_WITH_STATE = 2
"""This limit and the two above it are for each script."""
TIMEOUT = 10.0

_USES_A_SHELL = re.compile(r"shell ?[=:] ?[Tt]rue|os\.(?:system|popen)\(|\bexec(?:Sync)?\(")
_HAS_HELP = re.compile(r"--help|\b(?:argparse|click|typer|docopt|commander|yargs|OptionParser)\b")


class Planner(Frozen):
    name: str
    old: Version
    new: Version
    opened: Mapping[Case, frozenset[str]]
    """For each new case, the skill's files that it read."""
    runtimes: Runtimes
    is_rollback: bool = False

    @cached_property
    def changed(self) -> list[str]:
        return mentions.changed_code(self.old.files, self.new.files)

    @cached_property
    def scripts(self) -> list[str]:
        """Those that the change may affect."""
        started = self._started_by_run if self._is_run_changed else ()
        return mentions.affected(self.new.files, dict.fromkeys([*self.changed, *started]))

    @property
    def is_text_alone(self) -> bool:
        return not (self.changed or self._is_run_changed)

    @cached_property
    def means_other_results(self) -> bool:
        """Whether the change is a rollback, or comes with a new case or a new test of the skill's own."""
        known = set(map(_set_up, self.old.cases))
        has_more = len(self.new.cases) > len(self.old.cases)
        has_a_new_case = has_more and any(_set_up(case) not in known for case in self._cases)
        return self.is_rollback or has_a_new_case or own_suite.has_grown(self.old.files, self.new.files)

    @cached_property
    def expects_other_results(self) -> bool:
        """The same, or a case now expects something else."""
        expected = [case.expect for case in self.old.cases]
        return self.means_other_results or any(case.expect not in expected for case in self._cases)

    def is_run_by_a_case(self, script: str) -> bool:
        return any(script in paths for paths in self.opened.values())

    def uses_a_shell(self, path: str) -> bool:
        files = self.new.files
        return language(files, path) in SHELLS or bool(_USES_A_SHELL.search(Script(files, path).source))

    def is_on_new_files(self, attempt: Attempt) -> bool:
        """Whether it has the files of a case that the change adds, which says what is to become of them."""
        known, given = [(case.files, case.fixture) for case in self.old.cases], attempt.new
        added = (
            case for case in self._cases if self._paths(case) and (case.files, case.fixture) not in known
        )
        return any(c.fixture == given.fixture and c.files.items() <= given.files.items() for c in added)

    def attempts(self) -> list[Attempt]:
        commands = documented.commands_for(self.new.files, self.name, self.scripts)
        each = [self._made(path, [c for c in commands if c.script == path]) for path in self.scripts]
        in_turns = filter(None, chain.from_iterable(zip_longest(self._run_line(), *each)))
        return [*islice(self._pairs(), MAX_PAIRS), *islice(in_turns, MAX_MADE)]

    @cached_property
    def _is_run_changed(self) -> bool:
        old, new = self.old.policy, self.new.policy
        return bool(new.run and new.run != old.run) or new.settings != old.settings

    @cached_property
    def _started_by_run(self) -> list[str]:
        return sorted(mentions.started_by(self.new.policy.run or "", self.new.files))

    @cached_property
    def _cases(self) -> list[Case]:
        """Those that reach the change, the one with the most files first."""
        touched = {*self.changed, *self.scripts}
        cases = [case for case, paths in self.opened.items() if self._is_run_changed or paths & touched]
        return sorted(cases, key=lambda case: -len(self._paths(case)))

    def _paths(self, case: Case) -> list[str]:
        return [*case.files, *case.fixture_files(self.new.files)]

    def _pairs(self) -> Iterator[Attempt]:
        """Each case as it is, those that are gone too, and then each command on the other workspaces."""
        known = {_set_up(case) for case in self.new.cases}
        gone = [case for case in self.old.cases if case.prompt is None and _set_up(case) not in known]
        own = [*((case, self.new) for case in self._cases), *((case, self.old) for case in gone)]
        for case, owner in own[: MAX_PAIRS * 2 // 3]:
            attempt = self._of_case(Source.CASE, replace(case, name=f"the case `{case.name}`"), owner, case)
            yield replace(attempt, written=case) if owner is self.new else attempt
        plain = list(filterfalse(sets_itself_up, self._cases))
        for room in filter(self._paths, plain):
            for case in plain:
                name = f"the command of `{case.name}` on the files of `{room.name}`"
                crossed = replace(case, name=name, files=room.files, fixture=room.fixture)
                if _set_up(crossed) not in known:
                    known.add(_set_up(crossed))
                    yield self._of_case(Source.CROSSED, crossed, self.new, case)

    def _of_case(self, source: Source, case: Case, owner: Version, written: Case) -> Attempt:
        read = self.opened.get(written, frozenset())
        script = next((path for path in self.scripts if path in read), self.new.files.main)
        existed = (case.run or self.old.policy.run) and (not read or any(p in self.old.files for p in read))
        return Attempt(source, script, case, self._as_old_knows_it(case) if existed else None, owner)

    def _run_line(self) -> Iterator[Attempt]:
        is_affected = self._is_run_changed or set(self._started_by_run).intersection(self.scripts)
        if self.new.policy.run and is_affected and not any(case.run is None for case in self.opened):
            script = next(iter(self._started_by_run), self.new.files.main)
            stand_ins = self._stand_ins(script)
            case = self._case("run", None, (), script, stand_ins)
            yield Attempt(
                Source.TEXT, script, case, case if self.old.policy.run else None, self.new, stand_ins
            )

    def _made(self, path: str, commands: Sequence[documented.Command]) -> Iterator[Attempt]:
        if not (start := self.runtimes.start(self.new.files, path)):
            return
        stand_ins, script = self._stand_ins(path), Script(self.new.files, path)
        was = mentions.earlier_path(self.old.files, self.new.files, path)
        old_start = was and self.runtimes.start(self.old.files, was)
        was_executable = self.old.files.modes.get(path) == "executable"

        def attempt(source: Source, words: Sequence[str], *, direct: bool = False) -> Attempt:
            lost_mode = direct and was_executable and self.new.files.modes[path] != "executable"
            run, made_up = in_skill(path) if lost_mode else start, stand_ins
            case = self._case(path, run, words, path, made_up)
            if self._as_old_knows_it(case).args != case.args:
                made_up = replace(stand_ins, for_new_command=True)
                case = self._case(path, run, words, path, made_up)
            old = replace(self._as_old_knows_it(case), run=old_start) if old_start else None
            return Attempt(source, path, case, old, self.new, made_up)

        as_cases = {case.args for case in self._cases if case.run is None and self._started_by_run == [path]}
        for command in _most_varied([c for c in commands if c.direct or c.words not in as_cases]):
            source = Source.HELP if command.words in (("--help",), ("-h",)) else Source.TEXT
            yield attempt(source, command.words, direct=command.direct)
        working = [c.words for c in commands if not {"--help", "-h"}.intersection(c.words)]
        if not self.is_run_by_a_case(path):
            if _HAS_HELP.search(script.source) and len(working) == len(commands):
                yield attempt(Source.HELP, ["--help"])
            if not working:
                yield from (attempt(Source.GUESS, words) for words in ([], ["input.txt"], ["."]))
        bases = [*working, *(case.args for case in self._cases if path in self.opened[case]), ()]
        base = min(bases[:-1] or bases, key=lambda words: any(map(PREVIEW.match, words)))
        for flag in self._untried(script, bases) if path in self.changed else ():
            yield attempt(Source.GUESS, [*base, flag])
        for words in working[:MAX_WITH_STATE] if old_start and not self.is_run_by_a_case(path) else ():
            bare = attempt(Source.GUESS, words)
            if state := {p: text for p, text in stand_ins.optional.items() if p not in bare.new.files}:
                yield bare.with_files({**bare.new.files, **state})
        if old_start and self.uses_a_shell(path):
            yield from _with_spaces(attempt(Source.GUESS, base))

    def _untried(self, script: Script, tried: Iterable[Sequence[str]]) -> list[str]:
        """Options that no command passes: a dry run first, then the new ones."""
        passed = {"--help", "-h", *(word.partition("=")[0] for words in tried for word in words)}
        switches = (option for option in script.interface.options if not (option.default or option.choices))
        flags = [option.names[-1] for option in switches if passed.isdisjoint(option.names)]
        flags = [flag for flag in dict.fromkeys(flags) if flag.startswith("-")]
        return sorted(flags, key=lambda f: (not PREVIEW.match(f), f in self._old_code))[:MAX_OPTIONS]

    def _case(self, name: str, run: str | None, words: Sequence[str], path: str, made_up: StandIns) -> Case:
        """On the workspace of a case that runs the script, if there is one."""
        args, files = made_up.arguments(words)
        model = next((case for case in self._cases if path in self.opened[case]), None)
        if model is None:
            model = Case(name, files=made_up.workspace)
        taken = self._paths(model)
        files = {one: text for one, text in files.items() if not any(_clash(one, other) for other in taken)}
        as_package = " -m " in (run or "") or "-m scripts." in self.new.files.text(self.new.files.main)
        env = {"PYTHONPATH": "$SKILL_DIR"} if as_package else {}
        return Case(
            name,
            files=files | model.files,
            fixture=model.fixture,
            args=args,
            run=run,
            env=env | made_up.variables | model.env,
            stubs=made_up.programs | model.stubs,
            timeout=TIMEOUT,
            path=path,
        )

    def _stand_ins(self, path: str) -> StandIns:
        def with_its_modules(files: Snapshot, script: str | None) -> str:
            paths = mentions.started_by(script, files) if script else ()
            return "\n".join(Script(files, one).source for one in sorted(paths))

        was = mentions.earlier_path(self.old.files, self.new.files, path)
        old, new = with_its_modules(self.old.files, was), with_its_modules(self.new.files, path)
        return StandIns(old, new, self.old.files.text(self.old.files.main))

    def _as_old_knows_it(self, case: Case) -> Case:
        """Without the options and subcommands that only the new code spells, and without their values."""
        paths = {part for path in self._paths(case) for part in (path, path.partition("/")[0])}
        args, after_new_flag = [], False
        for word in case.args:
            name = word.partition("=")[0]
            is_new = word not in paths and name not in self._old_code and name in self._new_code
            is_new = is_new and word not in self._old_values
            is_value = after_new_flag and not word.startswith("-") and word not in paths
            args += [] if is_new or is_value else [word]
            after_new_flag = is_new and word.startswith("-") and "=" not in word
        return replace(case, args=tuple(args))

    @cached_property
    def _old_code(self) -> set[str]:
        return _words_of(self.old.files, [*self.changed, *self.scripts])

    @cached_property
    def _old_values(self) -> set[str]:
        """What the old text and cases passed. If the new code spells one, it quotes it, as in a message."""
        commands = documented.commands_for(self.old.files, self.name, self.scripts)
        passed = chain(*(one.words for one in commands), *(case.args for case in self.old.cases))
        return {word for word in passed if not word.startswith("-")}

    @cached_property
    def _new_code(self) -> set[str]:
        return _words_of(self.new.files, self.scripts)


def _words_of(files: Snapshot, paths: Iterable[str]) -> set[str]:
    scripts = [Script(files, path) for path in paths if path in files]
    flags = {name for script in scripts for option in script.interface.options for name in option.names}
    return flags.union(*(re.findall(r"[\w-]+", script.source) for script in scripts))


def sets_itself_up(case: Case) -> bool:
    """A command that is a shell program builds its own workspace: it suits no other, and no second run."""
    return re.match(r"\s*(?:ba)?sh +-\w*c\b", case.run or "") is not None


def _with_spaces(attempt: Attempt) -> Iterator[Attempt]:
    """With a space in the name of each file or folder that it is given: a shell splits what is not quoted."""
    tops = {path.partition("/")[0] for path in attempt.new.files}
    given = tops.intersection(word.partition("/")[0] for word in attempt.new.args)

    def spaced(path: str) -> str:
        return f"my {path}" if path.partition("/")[0] in given else path

    def renamed(case: Case) -> Case:
        files = {spaced(path): text for path, text in case.files.items()}
        return replace(case, args=tuple(map(spaced, case.args)), files=files)

    if given and attempt.old:
        yield replace(attempt, new=renamed(attempt.new), old=renamed(attempt.old), has_spaces=True)


def _set_up(case: Case) -> str:
    return repr((case.run, case.args, case.env, case.stubs, case.files, case.fixture))


def _clash(one: str, other: str) -> bool:
    one, other = f"{posixpath.normpath(one)}/", f"{posixpath.normpath(other)}/"
    return one.startswith(other) or other.startswith(one)


def _most_varied(commands: Sequence[documented.Command]) -> list[documented.Command]:
    """Those that bring a new option or first word come before those that only name other files."""
    seen: set[str] = set()
    fresh: list[documented.Command] = []
    rest: list[documented.Command] = []
    for command in {command.words: command for command in commands}.values():
        features = {*command.words[:1], *(word for word in command.words if word.startswith("-"))} or {""}
        (rest if features <= seen else fresh).append(command)
        seen |= features
    return [*fresh, *rest][:MAX_DOCUMENTED]
