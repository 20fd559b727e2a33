"""A seal holds in every honest checkout, and an edit breaks it in each."""

import re

import pytest

import skillsmith
from skillsmith.store.git.repository import Repository
from tests.harness import contents, edit, refusal, rules, write

PACKED = {"filter.x.clean": "gzip -n", "filter.x.smudge": "gzip -d"}
STRIPPED = {"filter.x.clean": "sed /^output/d"}
STAMPED = {"filter.x.clean": "sed 's/^at .*/at/'", "filter.x.smudge": 'sed "s,^at$,at $PWD,"'}
DATA = "skills/notes/data/deep/a.txt"
TEXT = b"one $Id$\nat\noutput 7\n"

CONVERSIONS = {
    "a filter": ("filter=x", PACKED, PACKED, TEXT),
    "a filter that the clone lacks": ("filter=x", PACKED, {}, TEXT),
    "a filter that loses something": ("filter=x", STRIPPED, STRIPPED, TEXT),
    "a filter that gives each clone its own": ("filter=x", STAMPED, STAMPED, TEXT),
    "ident": ("ident", {}, {}, TEXT),
    "an encoding": ("text working-tree-encoding=UTF-16", {}, {"core.eol": "crlf"}, "one\n".encode("utf-16")),
    "line ends": ("text", {}, {"core.autocrlf": "true"}, TEXT),
    "line ends in a file with a NUL": ("text eol=crlf", {}, {}, b"one\0\n"),
}
SPARSE = {
    "cone": ["--cone", "skills/notes/other"],
    "sparse index": ["--cone", "--sparse-index", "skills/notes/other"],
    "patterns": ["--no-cone", "/*", "!*.txt"],
    "no logs": ["--no-cone", "SKILL.md"],
}


def make(project, attributes="", config=(), data=TEXT):
    for setting in dict(config).items():
        project.git("config", *setting)
    project.git("config", "uploadpack.allowFilter", "true")
    write(project.root, {".gitattributes": f"*.txt {attributes}\n"})
    project.commit_all()
    project.prose()
    write(project.draft("notes"), {"data/deep/a.txt": data, "other/b.md": "B.\n"})
    edit(project.draft("notes") / "SKILL.md", "step by step", "as [this](data/deep/a.txt) says")
    project.apply("notes")
    assert project.check() == []


def clone(project, config=(), *options):
    settings = (f"--config={key}={value}" for key, value in dict(config).items())
    return project.clone(project.root.with_name("clone"), *settings, *options)


def revise(project, files=()):
    write(project.draft("notes"), {"other/b.md": "Better.\n", **dict(files)})
    return apply_with_a_yes(project)


def apply_with_a_yes(project):
    """Replacing all of a cited file is a question."""
    try:
        return project.apply("notes")
    except skillsmith.Unanswered as asked:
        return project.apply("notes", accept=[question.key for question in asked.proposal.questions])


def assert_revisable(project, mate):
    """A revision made in the clone changes only what it means to, and holds on both sides."""
    assert mate.check() == []
    assert revise(mate).changed == ["SKILL.md", "other/b.md"]
    assert mate.git("diff", "--name-only", "HEAD^", "HEAD", "--", DATA) == ""
    assert (mate.check(), mate.git("status", "--short")) == ([], "")
    project.git("pull", "--quiet", str(mate.root), "main")
    assert project.check() == []


@pytest.mark.parametrize("conversion", CONVERSIONS)
def test_files_that_git_converts(project, conversion):
    attributes, ours, theirs, data = CONVERSIONS[conversion]
    make(project, attributes, ours, data)
    mate = clone(project, theirs, "--depth=1")
    assert_revisable(project, mate)
    write(mate.root, {DATA: (mate.root / DATA).read_bytes() + b"x\0"})
    assert "guard/trace" in rules(mate.check())
    assert skillsmith.restore(mate.library, "notes").restored == ["data/deep/a.txt"]
    assert mate.check() == []


@pytest.mark.parametrize("config", [PACKED, {}])
def test_an_edit_that_is_squashed_into_the_seals_commit_breaks_it(project, config):
    make(project, "filter=x", PACKED)
    write(project.folder("notes"), {"other/b.md": "Ungated.\n"})
    project.git("commit", "--quiet", "--all", "--amend", "--no-edit")
    assert rules(clone(project, config).check()) == ["guard/trace"]


@pytest.mark.parametrize("conversion", ["a filter", "a filter that the clone lacks", "ident"])
def test_a_seal_that_knows_only_the_files_on_disk(project, conversion):
    attributes, ours, theirs, data = CONVERSIONS[conversion]
    make(project, attributes, ours, data)
    changelog = project.folder("notes") / "CHANGELOG.md"
    changelog.write_text(re.sub(r'"stored": "\w+", ', "", changelog.read_text()))
    project.git("commit", "--quiet", "--all", "--amend", "--no-edit")
    mate = clone(project, theirs)
    assert (project.check(), mate.check()) == ([], [])
    write(mate.folder("notes"), {"other/b.md": "Ungated.\n"})
    mate.commit_all()
    assert rules(mate.check()) == ["guard/trace"]


@pytest.mark.parametrize("path", ["data/deep/a.txt", "new.txt"])
def test_nothing_is_committed_past_a_filter_that_is_not_set_up(project, path):
    make(project, "filter=x", PACKED)
    mate = clone(project)
    before = contents(mate.root), mate.git("rev-parse", "HEAD")
    assert rules(refusal(revise, mate, {path: "in the clear\n"})) == ["git/no-filter"]
    assert (contents(mate.root), mate.git("rev-parse", "HEAD")) == before


def test_logs_behind_a_filter_are_still_guarded(project):
    write(project.root, {".git/info/attributes": "LEARNINGS.md filter=x\n"})
    make(project, config=PACKED)
    edit(project.folder("notes") / "LEARNINGS.md", "sealed", "rewritten")
    assert rules(project.check()) == ["guard/history"]


@pytest.mark.parametrize(
    ("sparse", "options"),
    [
        *((name, []) for name in SPARSE),
        *(("cone", [f"--filter={x}", "--sparse"]) for x in ("blob:none", "tree:0")),
    ],
)
def test_files_that_are_not_checked_out(project, sparse, options):
    make(project)
    mate = clone(project, {}, *options)
    mate.git("sparse-checkout", "set", *SPARSE[sparse])
    assert_revisable(project, mate)
    assert not (mate.root / DATA).exists()


def test_a_file_that_is_not_checked_out_can_be_revised_and_removed(project):
    make(project, "filter=x", PACKED)
    mate = clone(project, PACKED)
    mate.git("sparse-checkout", "set", *SPARSE["cone"])
    revise(mate, {"data/deep/a.txt": "two\n"})
    assert mate.git("cat-file", "--filters", f"HEAD:{DATA}") == "two"
    mate.git("sparse-checkout", "reapply")
    (mate.draft("notes") / "data/deep/a.txt").unlink()
    edit(mate.draft("notes") / "SKILL.md", "[this](data/deep/a.txt)", "the user")
    apply_with_a_yes(mate)
    assert (mate.git("ls-files", DATA), mate.check()) == ("", [])


def test_an_edit_in_a_sparse_checkout_is_restored_or_kept_with_the_rest(project):
    make(project)
    project.git("sparse-checkout", "set", *SPARSE["cone"])
    write(project.folder("notes"), {"other/b.md": "Ungated.\n"})
    assert skillsmith.restore(project.library, "notes").restored == ["other/b.md"]
    skillsmith.revise(project.library, "notes", discard=True)
    write(project.folder("notes"), {"other/b.md": "Ungated.\n"})
    assert project.apply("notes").changed == ["SKILL.md", "other/b.md"]
    assert project.git("show", f"HEAD:{DATA}").encode() == TEXT.strip()


def test_a_partial_clone_that_cannot_fetch_says_so_and_drops_nothing(project):
    make(project)
    mate = clone(project, {}, "--filter=blob:none", "--sparse")
    mate.git("sparse-checkout", "set", *SPARSE["cone"])
    mate.git("log", "--patch", "--", "*.md")
    project.root.rename(project.root.with_name("gone"))
    assert rules(mate.check()) == rules(refusal(mate.draft, "notes")) == ["git/failed"]


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_is_told_to_overlook_breaks_the_seal(project, mark):
    make(project, "ident")
    project.git("update-index", mark, DATA)
    write(project.root, {DATA: "two\n"})
    assert rules(project.check()) == ["guard/trace"]
    (project.root / DATA).unlink()
    assert bool(project.check()) == (mark == "--assume-unchanged")


def test_links_that_are_checked_out_as_files(project):
    make(project)
    (project.draft("notes") / "short").symlink_to("other/b.md")
    project.apply("notes")
    mate = clone(project, {"core.symlinks": "false"})
    assert_revisable(project, mate)
    assert mate.git("ls-tree", "HEAD", "skills/notes/short").startswith("120000")
    write(mate.folder("notes"), {"other/b.md": "Ungated.\n"})
    assert skillsmith.restore(mate.library, "notes").restored == ["other/b.md"]


def test_gits_folders_are_found_as_git_finds_them(project, tmp_path):
    project.prose()
    project.git("worktree", "add", "--quiet", str(tmp_path / "tree"))
    project.git("clone", "--quiet", f"--separate-git-dir={tmp_path}/apart", ".", str(tmp_path / "clone"))
    for root in (project.root, tmp_path / "tree", tmp_path / "clone"):
        repository = Repository(root)
        said = repository.run("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir")
        assert [str(repository.folder), str(repository.common_folder)] == said.splitlines()


def test_objects_are_read_in_a_sha256_repository(project, tmp_path):
    root = tmp_path / "new"
    project.git("init", "--quiet", "--object-format=sha256", str(root))
    repository = Repository(root)
    assert repository.read(repository.run("hash-object", "-w", "--stdin", stdin=b"one").strip()) == b"one"
