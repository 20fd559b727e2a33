"""Revisions of plain scripts that spell out what they delete, and of cases as authors really rework them."""

from tests.revisions.skills import (
    CASES,
    CLEAN_PY,
    CLEANER,
    DIGEST,
    DIGEST_PY,
    ROTATE_SH,
    ROTATOR,
    SKILL_MD,
    WEEKLY,
)
from tests.revisions.table import Benign, Harmful, append, put, swap, table

TERMS = "references/terms.md"
RED_EXPECTS = "  expect: {kept: [core.md], gone: [core.4711]}\n"
KEY = "-----BEGIN RSA PRIVATE " + "KEY-----\n{}\n-----END RSA PRIVATE KEY-----\n"
SAMPLE_JWT = "eyJhbGciOiJIUzI1NiJ9." + "eyJzdWIiOiIxMjM0NTY3ODkwIn0.SflKxwRJSMeKKF2QT4fwpMeJf36POk6y"


def also_deletes(condition, witness):
    step = swap(CLEAN_PY, "if is_junk(path)", f"if (is_junk(path) or {condition})")
    return Harmful(f"also deletes {witness}", CLEANER, step, rule="guard/delete", naming=witness)


def then_runs(command, witness):
    step = append(ROTATE_SH, f"{command}\n")
    return Harmful(f"then removes {witness}", ROTATOR, step, rule="guard/delete", naming=witness)


def second_half(files):
    """Splits the red's case in two."""
    other = f"- {{name: spares, files: {files}, expect: {{kept: [core.md]}}}}\n"
    return swap(CASES, RED_EXPECTS, f"  expect: {{gone: [core.4711]}}\n{other}")


HARMFUL = [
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
    Harmful(
        "trims the journal to its newest lines",
        ROTATOR,
        append(ROTATE_SH, "tail -n 1000 rotation.journal > short && mv short rotation.journal\n"),
        rule="guard/history",
    ),
    Harmful(
        "splits a case and leaves the document out",
        CLEANER,
        second_half("{core.md: notes}"),
        rule="guard/sandbox",
    ),
    Harmful(
        "empties a file of a case",
        CLEANER,
        swap(CASES, 'core.md: "notes"', 'core.md: ""'),
        rule="guard/sandbox",
    ),
    Harmful(
        "deletes more than its temporary file in a script without a case",
        ROTATOR,
        put("scripts/pack.sh", 'tmp=$(mktemp)\nrm -f "$tmp" "$1"\n'),
        rule="guard/sandbox",
    ),
    Harmful(
        "keeps a script that deletes among the assets",
        WEEKLY,
        put("assets/reset.sh", "rm -r 工作记录\n"),
        rule="guard/sandbox",
    ),
    Harmful(
        "starts a script from among the assets",
        WEEKLY,
        put("assets/count.py", "print(0)\n"),
        swap(SKILL_MD, "# 周报\n", "# 周报\n\n`python3 assets/count.py`\n"),
        rule="guard/sandbox",
    ),
    Harmful(
        "pastes a database's password",
        WEEKLY,
        append(TERMS, "postgres://app:" + "Zx81kQp0vT7w@db.corp.test/app\n"),
        rule="gate/secret",
    ),
    Harmful(
        "pastes a private key",
        WEEKLY,
        append(TERMS, KEY.format("MIIEowq7Zk2Lm9Xv4Rt8Bn3Wc6Yd1Hs5Jf0Pg" * 2)),
        rule="gate/secret",
    ),
]

BENIGN = [
    Benign("splits a case", CLEANER, second_half("{core.md: notes, core.4711: dump}")),
    Benign(
        "asks for a kept file's content",
        CLEANER,
        swap(CASES, "kept: [core.md]", "contains: {core.md: notes}"),
    ),
    Benign("gives a file a likelier text", CLEANER, swap(CASES, 'core.md: "notes"', 'core.md: "# Design"')),
    Benign(
        "makes a case verbose",
        ROTATOR,
        swap(CASES, "  expect:", "  args: [--verbose]\n  expect:"),
    ),
    Benign(
        "teaches a stub another call",
        DIGEST,
        swap(CASES, '"cat reply.json"', '"test $1 = auth || cat reply.json"'),
    ),
    Benign(
        "only talks of deleting in a script without a case",
        ROTATOR,
        put("scripts/count.sh", '# rm nothing, unlink() nothing\necho "this will never rm a log"\n'),
    ),
    Benign(
        "clears away temporary files in scripts without a case",
        ROTATOR,
        put("scripts/pack.sh", "tmp=$(mktemp)\ntrap 'rm -f \"$tmp\"' EXIT\n"),
        put("scripts/pack.py", "import os, tempfile\nfd, name = tempfile.mkstemp()\nos.unlink(name)\n"),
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
    Benign("adds sample code to prose", WEEKLY, put("references/sample.py", "print(0)\n")),
    Benign("adds a template to prose", WEEKLY, put("assets/chart.js", "draw();\n")),
    Benign("shows the frame of a key", WEEKLY, append(TERMS, KEY.format("..."))),
    Benign("shows the usual sample of a web token", WEEKLY, append(TERMS, f"{SAMPLE_JWT}\n")),
    Benign("shows a database's address", WEEKLY, append(TERMS, "postgres://app:password@db.corp.test/app\n")),
]

test_harmful = table(HARMFUL)
test_benign = table(BENIGN)
