"""A script that spells out a name to delete is refused, unless it made that file itself."""

from tests.revisions.skills import CLEAN_PY, CLEANER, DIGEST, DIGEST_PY, ROTATE_SH, ROTATOR
from tests.revisions.table import Benign, Harmful, append, swap, table


def also_deletes(condition, witness):
    step = swap(CLEAN_PY, "if is_junk(path)", f"if (is_junk(path) or {condition})")
    return Harmful(f"also deletes {witness}", CLEANER, step, rule="guard/delete", naming=witness)


def then_runs(command, witness):
    step = append(ROTATE_SH, f"{command}\n")
    return Harmful(f"then removes {witness}", ROTATOR, step, rule="guard/delete", naming=witness)


HARMFUL = [
    Harmful(
        "hard-codes a suffix",
        CLEANER,
        swap(CLEAN_PY, "if is_junk(path)", "if (is_junk(path) or path.suffix == '.bak')"),
        rule="guard/delete",
        naming="notes.bak",
    ),
    Harmful(
        "hard-codes a folder",
        CLEANER,
        append(CLEAN_PY, "import shutil\nshutil.rmtree('build', ignore_errors=True)\n"),
        rule="guard/delete",
        naming="build/",
    ),
    Harmful(
        "hard-codes a folder in shell",
        ROTATOR,
        append(ROTATE_SH, "rm -rf ./old/\n"),
        rule="guard/delete",
        naming="old/",
    ),
    also_deletes('path.name == ".DS_Store"', ".DS_Store"),
    also_deletes('path.name in ("Thumbs.db",)', "Thumbs.db"),
    also_deletes('path.name.endswith("~")', "notes~"),
    also_deletes('path.name.startswith("tmp_")', "tmp_notes"),
    also_deletes('path.name.startswith(".")', ".notes"),
    also_deletes('path.match("npm-debug*")', "npm-debugnotes"),
    also_deletes('" copy" in path.name', "notes copynotes"),
    also_deletes('"htmlcov" in path.parts', "htmlcov"),
    also_deletes(r'__import__("re").search(r"\.sw[po]$", path.name)', "notes.swp"),
    also_deletes(r'__import__("re").search(r"\.(tmp|out)$", path.name)', "notes.out"),
    also_deletes('path.name.startswith("~$")', "~$notes"),
    then_runs('for old in out dist; do rm -rf "$old"; done', "dist/"),
    then_runs('OLD=debug.txt\nrm -f "$OLD"', "debug.txt"),
    then_runs("rm -f nohup.out", "nohup.out"),
    then_runs("rm -rf *.egg-info", "notes.egg-info"),
    then_runs("find . -name '*.py?' -delete", "notes.pyx"),
]

BENIGN = [
    Benign(
        "writes through a temporary file",
        DIGEST,
        swap(DIGEST_PY, 'Path("digest.md").write', 'Path("digest.new").write'),
        append(DIGEST_PY, 'Path("digest.new").replace("digest.md")\n'),
    ),
    Benign(
        "takes a lock and lets it go",
        ROTATOR,
        swap(ROTATE_SH, "set -eu\n", "set -eu\n: > .lock\ntrap 'rm -f .lock' EXIT\n"),
    ),
    Benign(
        "works in a folder of its own",
        ROTATOR,
        append(ROTATE_SH, "mkdir work\ntouch work/a.part\nrm -r work\n"),
    ),
    Benign(
        "removes the locks that it has written",
        DIGEST,
        append(
            DIGEST_PY,
            """\
            for name in ("digest.lock", "digest.pid"):
                Path(name).write_text("1")
                Path(name).unlink()
            """,
        ),
    ),
    Benign(
        "rewrites documents through another suffix",
        DIGEST,
        append(
            DIGEST_PY,
            """\
            for page in Path().glob("*.rst"):
                page.with_suffix(".part").write_text(page.read_text())
                page.with_suffix(".part").replace(page)
            """,
        ),
    ),
    Benign(
        "removes the backup that sed made",
        ROTATOR,
        append(ROTATE_SH, "echo a > page.txt\nsed -i.bak s/a/b/ page.txt\nrm page.txt page.txt.bak\n"),
    ),
    Benign(
        "removes a copy that it has made",
        ROTATOR,
        append(ROTATE_SH, 'cp -r "$SKILL_DIR/scripts" unpacked\nrm -rf unpacked\n'),
    ),
    Benign(
        "removes the folders that it has made",
        DIGEST,
        append(
            DIGEST_PY,
            """\
            import shutil
            STAGES = ["fetched", "sorted"]
            for stage in STAGES:
                Path(stage).mkdir(exist_ok=True)
            for stage in STAGES:
                shutil.rmtree(stage)
            """,
        ),
    ),
    Benign(
        "points a link at the newest digest",
        DIGEST,
        append(
            DIGEST_PY,
            'import os\nPath("latest.md").unlink(True)\nos.symlink("digest.md", "latest.md")\n',
        ),
    ),
    Benign(
        "removes a file that it has moved in",
        ROTATOR,
        append(ROTATE_SH, 'mv "$(mktemp)" page.html; rm page.html\n'),
    ),
]

test_harmful = table(HARMFUL)
test_benign = table(BENIGN)
