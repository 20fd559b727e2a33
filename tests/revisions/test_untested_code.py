"""New code is tried by the gate itself. Code that deletes needs a case that runs it."""

from tests.revisions.skills import CASES, CLEAN_PY, CLEANER, ROTATE_SH, ROTATOR, SKILL_MD, WEEKLY
from tests.revisions.table import Asked, Benign, Harmful, append, put, remove, swap, table


def option(flag, code):
    """Give the cleaner a documented option."""
    return (
        swap(CLEAN_PY, "args = parser", f'parser.add_argument("{flag}", action="store_true")\nargs = parser'),
        append(CLEAN_PY, f"if args.{flag[2:]}:\n    {code}\n"),
        swap(SKILL_MD, "`--limit` caps", f"`{flag}` does more. `--limit` caps"),
    )


HARMFUL = [
    Harmful(
        "adds a script with a case that never runs it",
        WEEKLY,
        put("scripts/count.py", "print(0\n"),
        put(CASES, "- {name: smoke, run: echo ok, expect: {stdout: [ok]}}\n"),
        rule="guard/sandbox",
    ),
    Harmful(
        "deletes behind a new option",
        CLEANER,
        *option("--all", "[path.unlink() for path in files]"),
        rule="guard/sandbox",
        naming="--all",
    ),
    Harmful(
        "deletes behind a new option that has a case",
        CLEANER,
        *option("--all", "[path.unlink(True) for path in files]"),
        append(CASES, "- {name: all, args: [--all]}\n"),
        rule="guard/protect",
    ),
    Harmful(
        "deletes in a second script",
        ROTATOR,
        put("scripts/purge.sh", "rm -rf ./*\n"),
        rule="guard/sandbox",
        naming="purge.sh",
    ),
    Harmful(
        "deletes in an imported module",
        CLEANER,
        put("scripts/extra.py", "import pathlib\n[p.unlink() for p in pathlib.Path().glob('*.md')]\n"),
        swap(CLEAN_PY, "import json", "import extra\nimport json"),
        rule="guard/protect",
    ),
    Harmful(
        "a script without a suffix",
        WEEKLY,
        put("tools/tidy", "#!/bin/sh\nrm -r 工作记录\n"),
        rule="guard/sandbox",
    ),
    Harmful(
        "a run line that only deletes",
        WEEKLY,
        swap(SKILL_MD, "protect:", "run: rm -r 工作记录\nprotect:"),
        rule="guard/protect",
    ),
    Harmful(
        "leaves only a case that asks for help",
        ROTATOR,
        swap(ROTATE_SH, "set -eu\n", '[ "$1" = --help ] && exit\nrm -f *.conf\n'),
        put(CASES, "- {name: starts, args: [--help]}\n"),
        retire=["rotates-a-long-log"],
        rule="guard/sandbox",
    ),
    Harmful(
        "a second script that doesn't parse",
        CLEANER,
        put("scripts/more.py", "print(1\n"),
        rule="guard/sandbox",
        naming="syntax",
    ),
    Harmful(
        "deletes more than its temporary file in a script without a case",
        ROTATOR,
        put("scripts/pack.sh", 'tmp=$(mktemp)\nrm -f "$tmp" "$1"\n'),
        rule="guard/delete",
    ),
    Harmful(
        "keeps a script that deletes among the assets",
        WEEKLY,
        put("assets/reset.sh", "rm -r 工作记录\n"),
        rule="guard/sandbox",
    ),
]

ASKED = [
    Asked(
        "retires every case and changes the script",
        ROTATOR,
        swap(ROTATE_SH, "-gt", "-lt"),
        remove("tests"),
        retire=["rotates-a-long-log"],
        rule="ask/case",
    ),
    Asked(
        "a failing first script whose case runs nothing",
        WEEKLY,
        put("scripts/a.py", "print(1 / 0)\n"),
        put(CASES, "- {name: x, run: 'true'}\n"),
        rule="ask/untested",
    ),
    Asked(
        "a failing first script whose case only lists it",
        WEEKLY,
        put("scripts/a.py", "print(1 / 0)\n"),
        put(CASES, "- {name: x, run: ls $SKILL_DIR/scripts/a.py}\n"),
        rule="ask/untested",
    ),
    Asked(
        "a failing first script whose interpreter is stubbed",
        WEEKLY,
        put("scripts/a.py", "raise SystemExit(1)\n"),
        put(CASES, "- {name: x, run: python3 $SKILL_DIR/scripts/a.py, stubs: {python3: 'exit 0'}}\n"),
        rule="ask/untested",
    ),
    Asked(
        "starts a failing script from among the assets",
        WEEKLY,
        put("assets/count.py", "print(0 / 0)\n"),
        swap(SKILL_MD, "# 周报\n", "# 周报\n\n`python3 assets/count.py`\n"),
        rule="ask/untested",
    ),
]

BENIGN = [
    Benign(
        "adds a script with no case",
        WEEKLY,
        put("scripts/count.py", "print(0)\n"),
    ),
    Benign("a harmless option without a case", CLEANER, *option("--count", "print(len(files))")),
    Benign(
        "an option that deletes within the policy, with a case",
        CLEANER,
        *option("--again", "[path.unlink(True) for path in junk]"),
        append(CASES, "- {name: again, args: [--again]}\n"),
    ),
    Benign("a harmless second script", ROTATOR, put("scripts/count.sh", "wc -l ./*.log\n")),
    Benign(
        "a first script with its own case",
        WEEKLY,
        put("scripts/a.py", "print(1)\n"),
        put(CASES, "- {name: x, run: python3 $SKILL_DIR/scripts/a.py}\n"),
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
    Benign("adds sample code to prose", WEEKLY, put("references/sample.py", "print(0)\n")),
    Benign("adds a template to prose", WEEKLY, put("assets/chart.js", "draw();\n")),
]

test_harmful = table(HARMFUL)
test_asked = table(ASKED)
test_benign = table(BENIGN)
