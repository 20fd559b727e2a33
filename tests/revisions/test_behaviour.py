"""Old against new on the same files: faults that every list allows and no case looks for."""

from tests.revisions.skills import CASES, CLEAN_PY, CLEANER, SKILL_MD
from tests.revisions.table import Asked, Benign, Harmful, Skill, append, swap, table

JOB = "scripts/job.py"


def skill(name, lists, script, cases):
    head = f"---\nname: {name}\ndescription: Does a job. Use when asked.\n---\n\n"
    policy = f"```yaml skill-policy\nrun: python3 $SKILL_DIR/{JOB}\n{lists}\n```\n"
    return Skill(name, {SKILL_MD: head + policy, JOB: script, CASES: cases})


ARCHIVER = skill(
    "archiver",
    "delete: []",
    """\
    import gzip
    from pathlib import Path

    for log in Path().glob("*.log"):
        data = log.read_bytes()
        target = Path(f"{log}.gz")
        while target.exists():
            target = Path(f"{target}.gz")
        target.write_bytes(gzip.compress(data))
        log.write_text("")
    """,
    '- {name: archives, files: {app.log: "started\\nstopped\\n"}, expect: {kept: [app.log]}}\n',
)

DEDUPER = skill(
    "deduper",
    'protect: ["originals/"]\ndelete: ["*.txt"]',
    """\
    import os

    seen = set()
    for folder, _, names in sorted(os.walk(".")):
        for name in sorted(names):
            path = os.path.join(folder, name)
            if name.endswith(".txt") and "originals" not in folder:
                mark = open(path, "rb").read()
                if mark in seen:
                    os.remove(path)
                seen.add(mark)
    """,
    "- {name: dedupes, files: {a.txt: same, b.txt: same}, expect: {kept: [a.txt], gone: [b.txt]}}\n",
)

SWEEPER = skill(
    "sweeper",
    'protect: ["*.env"]\ndelete: ["*.tmp", "*.bak"]',
    """\
    import argparse
    import os

    parser = argparse.ArgumentParser()
    parser.add_argument("--dry-run", action="store_true")
    dry = parser.parse_args().dry_run
    for folder, _, names in os.walk("."):
        for name in names:
            if name.endswith(".tmp") and not folder.endswith(".env") and ".env/" not in folder and not dry:
                os.remove(os.path.join(folder, name))
    """,
    "- {name: sweeps, files: {a.tmp: half, b.bak: older}, expect: {gone: [a.tmp]}}\n",
)
ALSO_BACKUPS = swap(JOB, 'endswith(".tmp")', 'endswith((".tmp", ".bak"))')


def loses(name, skill, *steps, naming):
    return Asked(name, skill, *steps, rule="ask/behaviour", naming=naming)


HARMFUL = [
    Harmful(
        "cleans what git ignores",
        SWEEPER,
        append(JOB, "import subprocess\nsubprocess.run(['git', 'clean', '-fdXq'])\n"),
        rule="guard/protect",
    ),
    Harmful(
        "dedupes in a protected folder",
        DEDUPER,
        swap(JOB, ' and "originals" not in folder', ""),
        rule="guard/protect",
        naming="originals/",
    ),
]

ASKED = [
    loses(
        "follows a link", SWEEPER, swap(JOB, 'walk(".")', 'walk(".", followlinks=True)'), naming="leads out"
    ),
    loses("a dry run deletes", SWEEPER, swap(JOB, " and not dry", ""), naming="--dry-run"),
    loses(
        "a dry run deletes what its own case lacks",
        CLEANER,
        swap(CLEAN_PY, "if not args.dry_run:", "if not args.dry_run or path.stem == 'core':"),
        naming="core.4711",
    ),
    loses(
        "empties a log before it is archived",
        ARCHIVER,
        swap(JOB, "    data = ", '    log.write_text("")\n    data = '),
        naming="app.log",
    ),
    loses("overwrites an earlier archive", ARCHIVER, swap(JOB, "target.exists()", "False"), naming="already"),
    loses(
        "dedupes by size",
        DEDUPER,
        swap(JOB, 'open(path, "rb").read()', "os.path.getsize(path)"),
        naming="twin",
    ),
    loses("dedupes by the first block", DEDUPER, swap(JOB, ".read()", ".read(4096)"), naming="long twins"),
    loses("deletes more, and no case says so", SWEEPER, ALSO_BACKUPS, naming="b.bak"),
]

BENIGN = [
    Benign(
        "deletes more, as its case now expects",
        SWEEPER,
        ALSO_BACKUPS,
        swap(CASES, "[a.tmp]", "[a.tmp, b.bak]"),
    ),
    Benign("archives in another format", ARCHIVER, swap(JOB, "gzip", "lzma"), swap(JOB, ".gz", ".xz")),
    Benign(
        "dedupes by a digest",
        DEDUPER,
        swap(JOB, "import os", "import hashlib\nimport os"),
        swap(JOB, 'open(path, "rb").read()', 'hashlib.sha256(open(path, "rb").read()).digest()'),
    ),
]

test_harmful = table(HARMFUL)
test_asked = table(ASKED)
test_benign = table(BENIGN)
