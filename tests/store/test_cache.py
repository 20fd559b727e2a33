"""A cache never changes a verdict."""

import os
import shutil
import time
from pathlib import Path

import pytest

import skillsmith
from skillsmith.store.git.repository import Repository
from skillsmith.survey import examine, text_facts
from skillsmith.survey.cached import Reader
from tests.harness import contents, edit, rules, write

TOOL = {
    "SKILL.md": "---\nname: tool\ndescription: x\n---\n[It](references/a.md): `python scripts/t.py --fast`\n",
    "references/a.md": "Text.\n",
    "scripts/t.py": "import argparse\np = argparse.ArgumentParser()\np.add_argument('--fast')\n"
    "p.parse_args()\n",
}


@pytest.fixture
def warm(project, monkeypatch):
    """Check until the verdict comes from the cache alone, and return it."""

    def warm(project=project):
        time.sleep(0.06)
        first = rules(project.check())
        with monkeypatch.context() as patch:
            patch.delattr(text_facts, "of")
            patch.delattr(examine, "standing")
            assert rules(project.check()) == first
        return first

    return warm


@pytest.fixture
def tool(project):
    write(project.folder("tool"), TOOL)
    return project.folder("tool")


def test_edits_within_one_second_that_keep_size_and_time(project, tool, warm):
    script = tool / "scripts/t.py"
    times = script.stat().st_atime_ns, script.stat().st_mtime_ns
    assert warm() == []
    for old, new, expected in [("fast", "slow", ["drift/unknown-flag"]), ("slow", "fast", [])] * 10:
        edit(script, old, new)
        os.utime(script, ns=times)
        assert rules(project.check()) == expected


def test_a_removed_file(project, tool, warm):
    assert warm() == []
    (tool / "references/a.md").unlink()
    assert warm() == ["drift/missing-file"]


def test_a_file_outside_the_skill(project, tool, warm):
    edit(tool / "SKILL.md", "references/a.md", "../../guide.md")
    assert warm() == ["drift/missing-file"]
    write(project.root, {"guide.md": "x"})
    assert warm() == []


def test_a_file_that_git_starts_to_track(project, warm):
    write(project.prose(), {"dropping.txt": "x"})
    assert warm() == []
    project.git("add", "--all")
    assert rules(project.check()) == ["guard/trace"]


def test_a_tracked_file_in_a_junk_folder(project):
    write(project.folder("tool"), {**TOOL, "node_modules/lib.js": "1"})
    project.commit_all()
    skillsmith.adopt(project.library)
    time.sleep(0.06)
    assert project.check() == []
    write(project.folder("tool"), {"node_modules/lib.js": "2"})
    assert rules(project.check()) == ["guard/trace"]


def test_a_head_that_moves_under_unchanged_files(project, tmp_path, warm):
    project.prose()
    other = project.clone(tmp_path / "other")
    other.observe("notes")
    other.commit_all()
    assert warm() == []
    project.git("fetch", "--quiet", other.root)
    project.git("reset", "--soft", "FETCH_HEAD")
    assert rules(project.check()) == ["guard/history"]


def test_a_stricter_version_that_came_and_went(project, tmp_path, warm):
    project.prose()
    start = project.git("rev-parse", "HEAD")
    other = project.clone(tmp_path / "other")
    edit(other.draft("notes") / "SKILL.md", "protect: []", "protect: [a.md]")
    other.apply("notes")
    other.git("revert", "--no-edit", "HEAD")
    assert warm() == []
    project.git("pull", "--quiet", "--ff-only", other.root)
    assert rules(project.check()) == rules(project.check(since=start)) == ["guard/protect"]


def test_a_commit_elsewhere_costs_nothing(project, warm, monkeypatch):
    project.prose()
    assert warm() == []
    write(project.root, {"other.txt": "x"})
    project.commit_all()
    monkeypatch.delattr(examine, "standing")
    assert project.check() == []


def test_a_skill_that_git_does_not_track_is_not_examined_again(project, warm):
    project.prose()
    write(project.folder("wild"), {"SKILL.md": "---\nname: wild\ndescription: Roams about.\n---\nRoam.\n"})
    assert warm() == []


def test_the_date_is_no_part_of_it(project, warm):
    project.prose()
    late = project.observe("notes").review_by.replace(year=2999, day=1)
    assert warm() == []
    assert "ledger/overdue" not in rules(skillsmith.audit(project.library).findings)
    assert "ledger/overdue" in rules(skillsmith.audit(project.library, as_of=late).findings)


def test_new_code_of_ours_under_the_same_version_number(project, tool, tmp_path):
    copy = shutil.copytree(Path(skillsmith.__file__).parent, tmp_path / "code/skillsmith", symlinks=True)
    env = {"PYTHONPATH": str(copy.parent), "PYTHONDONTWRITEBYTECODE": "1"}
    time.sleep(0.06)
    assert project.json("check", env=env)["findings"] == []
    with (copy / "rules/spec.py").open("a") as spec:
        spec.write("check = lambda *_: [Finding('spec/new', 'x')]\n")
    assert rules(project.json("check", env=env)["findings"]) == ["spec/new"]


def test_a_damaged_or_unwritable_cache(project, tool, home, warm):
    assert warm() == []
    for entry in (path for path in (home / ".cache").rglob("*") if path.is_file()):
        entry.write_bytes(entry.read_bytes()[:40])
    assert warm() == []
    assert project.json("check", env={"XDG_CACHE_HOME": str(entry)})["ok"]


def test_check_leaves_nothing_where_it_reads_and_can_leave_nothing_at_all(project, tool, home):
    before = sorted(project.root.rglob("*")), contents(home)
    time.sleep(0.06)
    project.cli("check", env={"SKILLSMITH_NO_CACHE": "1"})
    assert (sorted(project.root.rglob("*")), contents(home)) == before
    project.cli("check")
    assert sorted(project.root.rglob("*")) == before[0] and contents(home) != before[1]


@pytest.mark.parametrize("path", ["guide.md", "references/guide.md", "references/new/guide.md"])
def test_a_file_that_comes_after_the_search_for_skills(project, tool, warm, path):
    edit(tool / "SKILL.md", "references/a.md", path)
    assert warm() == ["drift/missing-file"]
    selection = project.library.select()
    write(tool, {path: "[More](lost.md)"})
    time.sleep(0.06)
    [faults] = Reader(selection).each(lambda _, facts: facts.faults)
    assert [(fault.path, fault.subject) for fault in faults] == [(path, "lost.md")]


def test_one_call_of_git_finds_the_trees_of_skills_in_several_folders(project, monkeypatch):
    prefixes = ["top", "skills/a", "skills/a/inner", "skills/group/b", "skills/group/deeper/c"]
    write(project.root, {f"{prefix}/SKILL.md": prefix for prefix in prefixes})
    project.commit_all()
    repository = Repository(project.root)
    assert repository.tree_id(repository.head, "top")
    monkeypatch.delattr(Repository, "run")
    for prefix in prefixes:
        assert repository.tree_id(repository.head, prefix) == project.git("rev-parse", f"HEAD:{prefix}")
    assert repository.tree_id(repository.head, "skills/absent") is None


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_an_earlier_commit_is_read_with_no_call_of_git_for_each_skill(tmp_path, monkeypatch, object_format):
    root, odd, prefixes = tmp_path / "own", "odd\nname/one", ["one", "40000 one", "组/two"]
    prefixes += [f"group{number}/skill" for number in range(40)]
    write(root, {f"{prefix}/a.md": prefix for prefix in (odd, *prefixes)})
    repository = Repository(root)
    repository.run("init", f"--object-format={object_format}")
    repository.run("add", ".")
    earlier = repository.run("write-tree").strip()
    assert repository.files(earlier, odd, ["a.md"]).text("a.md") == odd
    assert repository.tree_id(earlier, "odd\nabsent/one") is None
    monkeypatch.delattr(Repository, "run")
    for prefix in prefixes:
        assert repository.files(earlier, prefix, ["a.md", "absent.md"]).text("a.md") == prefix
    for absent in ("absent", "absent/one", "one/a.md", "one/a.md/below"):
        assert repository.tree_id(earlier, absent) is None
