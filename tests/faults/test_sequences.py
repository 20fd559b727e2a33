"""Random operations and hand edits. Protection never shrinks, deletion never widens, no row vanishes."""

import json
import re
import shutil
from contextlib import suppress
from fnmatch import fnmatch

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

import skillsmith
from skillsmith import SkillsmithError
from tests.harness import Project, write
from tests.states import assert_sound, faults, restore

FILES = ["a.md", "b.md", "a.tmp", "b.tmp", "c.log"]
PROTECT = st.lists(st.sampled_from(["a.md", "b.md", "*.md"]), unique=True, max_size=2)
DELETE = st.lists(st.sampled_from(["a.tmp", "b.tmp", "*.tmp", "*.log"]), unique=True, max_size=3)


def matched(folder, key):
    """An oracle of its own: for these patterns, fnmatch and gitignore agree."""
    line = re.search(rf"^{key}: (\[.*?\])", (folder / "SKILL.md").read_text(), re.MULTILINE)
    patterns = json.loads(line[1]) if line else ["*"] if key == "delete" else []
    return {name for name in FILES for pattern in patterns if fnmatch(name, pattern)}


def set_lists(folder, **lists):
    text = (folder / "SKILL.md").read_text()
    for key, patterns in lists.items():
        text = re.sub(rf"(?m)^(# )?{key}: .*", f"{key}: {json.dumps(patterns)}", text)
    (folder / "SKILL.md").write_text(text)


class Life(RuleBasedStateMachine):
    def __init__(self, root):
        super().__init__()
        self.project = Project(root / "project")
        self.folder = self.project.prose()
        self.protected, self.deletable = set(), set(FILES)
        self.rows, self.edits = {}, 0

    def gated(self, propose):
        with suppress(SkillsmithError):
            skillsmith.commit(propose(self.project.library, "notes", "Change it"))
            self.assert_strict()
            self.protected, self.deletable = matched(self.folder, "protect"), matched(self.folder, "delete")

    def assert_strict(self):
        assert matched(self.folder, "protect") >= self.protected
        assert matched(self.folder, "delete") <= self.deletable

    def ledgers(self):
        return "".join(path.read_text() for path in self.folder.glob("LEARNINGS*.md"))

    def touch(self, folder):
        self.edits += 1
        write(folder, {"guide.md": f"Edit {self.edits}."})

    @rule(category=st.sampled_from(["noise", "crash"]))
    def observe(self, category):
        with suppress(SkillsmithError):
            row = self.project.observe("notes", category, f"sighting {len(self.rows)};")
            assert row.id not in self.rows
            self.rows[row.id] = row.text

    @rule(verdict=st.sampled_from(["holds", "drop", "fixed"]))
    def review_and_tidy(self, verdict):
        with suppress(SkillsmithError):
            skillsmith.review(self.project.library, "notes", max(self.rows, default="O1"), verdict, "Looked")
            skillsmith.tidy(self.project.library)

    @rule(protect=PROTECT, delete=DELETE)
    def apply_lists(self, protect, delete):
        with suppress(SkillsmithError):
            set_lists(self.project.draft("notes"), protect=protect, delete=delete)
            self.gated(lambda *args: skillsmith.propose(*args, planned=True))
            skillsmith.revise(self.project.library, "notes", discard=True)

    @rule()
    def fix(self):
        with suppress(SkillsmithError):
            self.touch(self.project.draft("notes"))
            self.gated(
                lambda *args: skillsmith.propose(*args, closes=[*self.rows][-1:], planned=not self.rows)
            )

    @rule(to=st.sampled_from([None, "0.1.0"]))
    def rollback(self, to):
        self.gated(lambda *args: skillsmith.propose_rollback(*args, to=to))

    @rule()
    def restore(self):
        restore(self.project)
        assert [text for text in self.rows.values() if text not in self.ledgers()] == []

    @rule(protect=PROTECT, delete=DELETE)
    def edit_lists_by_hand(self, protect, delete):
        set_lists(self.folder, protect=protect, delete=delete)

    @rule()
    def delete_rows_by_hand(self):
        for path in self.folder.glob("LEARNINGS*.md"):
            path.write_text(re.sub(r"(?m)^\| O\d.*\n", "", path.read_text()))

    @rule()
    def reinstall(self):
        shutil.rmtree(self.folder)
        write(self.folder, {"SKILL.md": "---\nname: notes\ndescription: From upstream.\n---\n\nSteps.\n"})

    @rule(command=st.sampled_from(["commit -am Work", "checkout -- .", "add --all", "reset --hard"]))
    def git(self, command):
        self.project.git(*command.split(), check=False)

    @rule()
    def revert_a_revision(self):
        if "Version: " in self.project.git("log", "-1") and not self.project.git("status", "--porcelain"):
            self.project.git("revert", "--no-edit", "HEAD")

    @invariant()
    def what_check_passes_is_as_strict_as_ever(self):
        if not faults(self.project):
            self.assert_strict()

    def teardown(self):
        """From any state, `restore` and one `apply` lead to a sound skill with every row."""
        self.restore()
        skillsmith.revise(self.project.library, "notes", discard=True)
        draft = self.project.draft("notes")
        set_lists(draft, protect=["*.md"], delete=[])
        self.touch(draft)
        self.project.apply("notes")
        assert all(text in self.ledgers() for text in self.rows.values())
        assert_sound(self.project)


def test_no_sequence_loosens_a_list_or_loses_a_row(tmp_path_factory):
    quick = settings(max_examples=12, stateful_step_count=16)
    run_state_machine_as_test(lambda: Life(tmp_path_factory.mktemp("life")), settings=quick)
