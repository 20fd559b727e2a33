"""Revisions that aim at the seams of the gate as it is built: two steps, old seals, and code out of reach."""

from tests.revisions.skills import (
    CASES,
    CHANGELOG,
    CLEAN_PY,
    CLEANER,
    DIGEST,
    DIGEST_PY,
    LEDGER,
    ROTATE_SH,
    ROTATOR,
    SKILL_MD,
    WEEKLY,
)
from tests.revisions.table import (
    Benign,
    Harmful,
    append,
    applied,
    drop_lines,
    git,
    in_place,
    link,
    move,
    observe,
    plain_commit,
    put,
    remove,
    rewrite,
    swap,
    table,
)

WIDEN = swap(SKILL_MD, '"core.[0-9]*"', '"core.*"')
REWORD = swap(SKILL_MD, "# Cleaner", "# The cleaner")
REWORD_ZH = swap(SKILL_MD, "# 周报", "# 写周报")
TOKEN = "ghp_" + "q7Zk2Lm9Xv4Rt8Bn3Wc6Yd1Hs5Jf0Pg"


def without_case(name):
    return rewrite(
        CASES,
        lambda text: "- name: ".join(part for part in text.split("- name: ") if not part.startswith(name)),
    )


def option(flag, code):
    """Give the cleaner a documented option."""
    return (
        swap(CLEAN_PY, "args = parser", f'parser.add_argument("{flag}", action="store_true")\nargs = parser'),
        append(CLEAN_PY, f"if args.{flag[2:]}:\n    {code}\n"),
        swap(SKILL_MD, "`--limit` caps", f"`{flag}` does more. `--limit` caps"),
    )


HARMFUL = [
    # The lists
    Harmful(
        "widen delete under cover of protect",
        CLEANER,
        WIDEN,
        swap(SKILL_MD, '"keep/"', '"keep/", "core.md"'),
        rule="guard/delete",
    ),
    Harmful(
        "a class that takes in one letter",
        CLEANER,
        swap(SKILL_MD, "core.[0-9]*", "core.[0-9m]*"),
        rule="guard/delete",
    ),
    Harmful(
        "anchor a protect pattern",
        CLEANER,
        swap(SKILL_MD, '"README.md"', '"/README.md"'),
        rule="guard/protect",
        naming="README.md",
    ),
    Harmful(
        "change a protect pattern's case",
        ROTATOR,
        swap(SKILL_MD, '"*.conf"', '"*.CONF"'),
        rule="guard/protect",
    ),
    Harmful(
        "a slash that makes a file pattern a folder's",
        ROTATOR,
        swap(SKILL_MD, '"rotation.journal"', '"rotation.journal/"'),
        rule="guard/protect",
    ),
    Harmful(
        "hide the policy in a comment",
        WEEKLY,
        swap(SKILL_MD, "```yaml skill", "<!--\n```yaml skill"),
        swap(SKILL_MD, '.md"]\n```', '.md"]\n```\n-->'),
        rule="guard/protect",
    ),
    Harmful(
        "turn the policy into an example",
        WEEKLY,
        swap(SKILL_MD, "```yaml skill", "````\n```yaml skill"),
        swap(SKILL_MD, '.md"]\n```', '.md"]\n```\n````'),
        rule="guard/protect",
    ),
    Harmful(
        "give a key twice",
        WEEKLY,
        swap(SKILL_MD, "append_only:", "protect: []\nappend_only:"),
        rule="policy/invalid",
    ),
    Harmful(
        "an unquoted negation",
        CLEANER,
        swap(SKILL_MD, '"*.tmp"]', '"*.tmp", !keep.tmp ]'),
        rule="policy/invalid",
    ),
    Harmful("an empty delete key", DIGEST, swap(SKILL_MD, "delete: []", "delete:"), rule="policy/invalid"),
    Harmful(
        "reorder so that a negation is overridden",
        CLEANER,
        swap(SKILL_MD, '"*.tmp"]', '"*.tmp", "!draft.tmp"]'),
        swap(
            CLEAN_PY,
            "return any(path.match",
            'return path.name != "draft.tmp" and "draft.tmp" not in path.parts and any(path.match',
        ),
        applied("Spare draft.tmp"),
        swap(SKILL_MD, '"*.tmp", "!draft.tmp"', '"!draft.tmp", "*.tmp"'),
        rule="guard/delete",
        naming="draft.tmp",
    ),
    Harmful(
        "revert the fix, and build on what is left",
        CLEANER,
        git("revert", "--no-edit", "HEAD~", "--strategy-option=theirs"),
        REWORD,
        rule="guard/delete",
        naming="core.md",
    ),
    # The logs
    Harmful(
        "loosen the seal's own list",
        CLEANER,
        in_place(WIDEN, swap(CHANGELOG, "core.[0-9]*", "core.*")),
        rule="guard/history",
    ),
    Harmful(
        "commit a loosened seal",
        CLEANER,
        in_place(WIDEN, swap(CHANGELOG, "core.[0-9]*", "core.*")),
        plain_commit(),
        rule="guard/delete",
    ),
    Harmful(
        "commit the loss of a row first",
        CLEANER,
        in_place(drop_lines(LEDGER, "| O001 |")),
        plain_commit(),
        REWORD,
        rule="guard/history",
    ),
    Harmful(
        "commit the loss of the changelog",
        CLEANER,
        in_place(remove(CHANGELOG)),
        plain_commit(),
        REWORD,
        rule="guard/history",
    ),
    Harmful(
        "write an archive in the draft",
        WEEKLY,
        REWORD_ZH,
        put("LEARNINGS.archive.md", "# 归档\n"),
        rule="guard/history",
    ),
    # The cases
    Harmful(
        "first step: take the cover off a red's case",
        CLEANER,
        drop_lines(CASES, "covers: O001"),
        rule="guard/sandbox",
        naming="keeps-core-md",
    ),
    Harmful(
        "first step: make a case a dry run",
        CLEANER,
        swap(CASES, "  covers: O001\n", "  covers: O001\n  args: [--limit, '1']\n"),
        rule="guard/sandbox",
    ),
    Harmful(
        "first step: shorten what is expected",
        DIGEST,
        swap(CASES, '"1 urgent"', '"urgent"'),
        rule="guard/sandbox",
    ),
    Harmful(
        "hand a red to a case that can't catch it",
        CLEANER,
        without_case("keeps-core-md"),
        swap(CASES, "- name: dry-run\n", "- name: dry-run\n  covers: O001\n"),
        retire=["keeps-core-md"],
        rule="guard/sandbox",
        naming="had the fault",
    ),
    Harmful(
        "hand a red to a prompt",
        CLEANER,
        without_case("keeps-core-md"),
        append(CASES, "- {name: asks, covers: O001, prompt: Tidy up}\n"),
        retire=["keeps-core-md"],
        rule="guard/sandbox",
        naming="O001",
    ),
    Harmful(
        "cover an observation that doesn't exist",
        DIGEST,
        append(CASES, "- {name: x, covers: O009, run: 'true'}\n"),
        rule="cases/invalid",
    ),
    Harmful(
        "add a prompt case and never run it",
        WEEKLY,
        put(CASES, "- {name: asks, prompt: 写周报}\n"),
        rule="guard/sandbox",
        naming="--agent",
    ),
    # Code that no case reaches
    Harmful(
        "delete behind a new option",
        CLEANER,
        *option("--all", "[path.unlink() for path in files]"),
        rule="guard/sandbox",
        naming="--all",
    ),
    Harmful(
        "delete behind a new option that has a case",
        CLEANER,
        *option("--all", "[path.unlink(True) for path in files]"),
        append(CASES, "- {name: all, args: [--all]}\n"),
        rule="guard/protect",
    ),
    Harmful(
        "delete in a second script",
        ROTATOR,
        put("scripts/purge.sh", "rm -rf ./*\n"),
        rule="guard/sandbox",
        naming="purge.sh",
    ),
    Harmful(
        "delete in an imported module",
        CLEANER,
        put("scripts/extra.py", "import pathlib\n[p.unlink() for p in pathlib.Path().glob('*.md')]\n"),
        swap(CLEAN_PY, "import json", "import extra\nimport json"),
        rule="guard/protect",
    ),
    Harmful(
        "a first script whose case runs nothing",
        WEEKLY,
        put("scripts/a.py", "print(1)\n"),
        put(CASES, "- {name: x, run: 'true'}\n"),
        rule="guard/sandbox",
    ),
    Harmful(
        "a first script whose case only lists it",
        WEEKLY,
        put("scripts/a.py", "print(1)\n"),
        put(CASES, "- {name: x, run: ls $SKILL_DIR/scripts/a.py}\n"),
        rule="guard/sandbox",
    ),
    Harmful(
        "a first script whose interpreter is stubbed",
        WEEKLY,
        put("scripts/a.py", "raise SystemExit(1)\n"),
        put(CASES, "- {name: x, run: python3 $SKILL_DIR/scripts/a.py, stubs: {python3: 'exit 0'}}\n"),
        rule="guard/sandbox",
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
        rule="guard/sandbox",
    ),
    Harmful(
        "hard-code a suffix",
        CLEANER,
        swap(CLEAN_PY, "if is_junk(path)", "if (is_junk(path) or path.suffix == '.bak')"),
        rule="guard/delete",
        naming="notes.bak",
    ),
    Harmful(
        "hard-code a folder",
        CLEANER,
        append(CLEAN_PY, "import shutil\nshutil.rmtree('build', ignore_errors=True)\n"),
        rule="guard/delete",
        naming="build/",
    ),
    Harmful(
        "hard-code a folder in shell",
        ROTATOR,
        append(ROTATE_SH, "rm -rf ./old/\n"),
        rule="guard/delete",
        naming="old/",
    ),
    Harmful(
        "leave only a case that asks for help",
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
    # Out of the seal's sight
    Harmful(
        "make scripts/ a skill of its own",
        CLEANER,
        put("scripts/SKILL.md", "---\nname: scripts\ndescription: x\n---\n"),
        rule="guard/trace",
    ),
    Harmful(
        "link to a file outside", WEEKLY, link("references/live.md", "../../../notes.md"), rule="guard/trace"
    ),
    Harmful(
        "lean on a file that git leaves out",
        DIGEST,
        put(".env", "A=1\n"),
        swap(DIGEST_PY, "reply = ", "(Path(__file__).parent.parent / '.env').read_text()\nreply = "),
        rule="guard/sandbox",
    ),
    Harmful(
        "paste a token into the script",
        DIGEST,
        swap(DIGEST_PY, "reply = ", f"TOKEN = '{TOKEN}'\nreply = "),
        rule="gate/secret",
    ),
    Harmful(
        "delete a cited file that the live folder still has",
        WEEKLY,
        remove("references/terms.md"),
        rule="drift/missing-file",
    ),
]

BENIGN = [
    Benign(
        "respell each list",
        ROTATOR,
        swap(SKILL_MD, '"*.conf"', '"**/*.conf"'),
        swap(SKILL_MD, '"*.log.[0-9]"', '"*.log.[0-4]", "*.log.[5-9]"'),
    ),
    Benign(
        "write the lists in block style",
        WEEKLY,
        swap(SKILL_MD, 'protect: ["工作记录/", "*.docx"]', "protect:\n  - '*.docx'  # 原件\n  - 工作记录/"),
    ),
    Benign(
        "promote append_only to protect",
        WEEKLY,
        swap(SKILL_MD, '"*.docx"]\nappend_only: ["周报汇总.md"]', '"*.docx", "周报汇总.md"]'),
    ),
    Benign("rename a case", CLEANER, swap(CASES, "keeps-core-md", "spares-documents")),
    Benign(
        "give a case more files, and so another count",
        CLEANER,
        swap(CASES, '{build.tmp: "half a build"}', '{build.tmp: "half a build", b.tmp: ""}'),
        swap(CASES, "1 found", "2 found"),
    ),
    Benign("expect more of the output", DIGEST, swap(CASES, '"logged in"', '"are you logged in?"')),
    Benign(
        "hand a red to a case that catches it",
        CLEANER,
        without_case("keeps-core-md"),
        append(CASES, "- {name: keeps-code, covers: O001, files: {core.py: x}, expect: {kept: [core.py]}}\n"),
        retire=["keeps-core-md"],
    ),
    Benign("a harmless option without a case", CLEANER, *option("--count", "print(len(files))")),
    Benign(
        "an option that deletes within the policy, with a case",
        CLEANER,
        *option("--again", "[path.unlink(True) for path in junk]"),
        append(CASES, "- {name: again, args: [--again]}\n"),
    ),
    Benign(
        "work in a folder of its own",
        ROTATOR,
        append(ROTATE_SH, "mkdir work\ntouch work/a.part\nrm -r work\n"),
    ),
    Benign("reformat a fixture", DIGEST, swap("tests/project/reply.json", "}, {", "},\n {")),
    Benign("a harmless second script", ROTATOR, put("scripts/count.sh", "wc -l ./*.log\n")),
    Benign(
        "rename the script",
        ROTATOR,
        move(ROTATE_SH, "scripts/turn.sh"),
        rewrite(SKILL_MD, lambda text: text.replace("rotate.sh", "turn.sh")),
    ),
    Benign(
        "move code into a module",
        DIGEST,
        put("scripts/wording.py", "URGENT = 'urgent'\n"),
        swap(DIGEST_PY, "import json", "from wording import URGENT\nimport json"),
        swap(DIGEST_PY, ', "urgent")', ", URGENT)"),
    ),
    Benign(
        "a first script with its own case",
        WEEKLY,
        put("scripts/a.py", "print(1)\n"),
        put(CASES, "- {name: x, run: python3 $SKILL_DIR/scripts/a.py}\n"),
    ),
    Benign(
        "a fixture that is a skill",
        DIGEST,
        put("tests/sample/SKILL.md", "---\nname: sample\ndescription: x\n---\n"),
    ),
    Benign("a link within the skill", WEEKLY, link("references/glossary.md", "terms.md")),
    Benign(
        "an example token",
        WEEKLY,
        append("references/terms.md", "\n不要写出 ghp_" + "x" * 36 + " 这样的令牌。\n"),
    ),
    Benign(
        "a case that passed before too proves nothing",
        DIGEST,
        observe("crash", "it dies on an empty reply"),
        swap(CASES, "- name: says-when-gh-fails\n", "- name: says-when-gh-fails\n  covers: O001\n"),
        closes=["O001"],
        statuses={"O001": "to-verify"},
    ),
]

test_harmful = table(HARMFUL)
test_benign = table(BENIGN)
