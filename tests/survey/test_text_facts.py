"""Skills that are checked together."""

from weakref import WeakSet

from skillsmith.snapshot import Snapshot
from skillsmith.store.library import Library
from skillsmith.survey import text_facts


def test_a_skills_files_are_let_go_once_its_rules_have_run(tmp_path):
    alive, counts = WeakSet(), []

    def load(path):
        if path == "more.md":
            counts.append(len(alive))
        return b"---\nname: one\ndescription: Use it.\n---\nSee [more](more.md).\n"

    def read():
        alive.add(files := Snapshot({"SKILL.md": "file", "more.md": "file"}, load))
        return files

    skill = Library(cwd=tmp_path).skill_at(tmp_path / "one")
    text_facts.of_each([(skill, read)] * 3)
    assert counts == [3, 2, 1]
