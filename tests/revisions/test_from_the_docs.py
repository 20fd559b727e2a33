"""Revisions that the gate must refuse or accept, each expectation taken from docs/ and not from the code."""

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

IS_JUNK = 'any(path.match(pattern) for pattern in policy["delete"])'
LIMIT = 'parser.add_argument("--limit", type=int, default=500)\n'

REWORD = swap(SKILL_MD, "Look first, then clean", "Preview, then clean")
IGNORE_DRY_RUN = swap(CLEAN_PY, "if not args.dry_run:", "if True:")
ADD_QUIET = swap(CLEAN_PY, LIMIT, LIMIT + 'parser.add_argument("--quiet", action="store_true")\n')
DROP_RED_CASE = rewrite(CASES, lambda text: text[: text.index("- name: keeps-core-md")])
PICK_EVERY_ISSUE = swap(DIGEST_PY, ' if issue["label"] in labels', "")
SHORTER_CONCLUSIONS = append("references/格式.md", "结论不超过三句话。\n")


def also_junk(condition):
    return swap(CLEAN_PY, IS_JUNK, f"{IS_JUNK} or ({condition})")


def after_rotating(command):
    return swap(ROTATE_SH, 'echo "done"', f'{command}\necho "done"')


LOOSER_LISTS = [
    Harmful(
        "drops a protected folder",
        CLEANER,
        swap(SKILL_MD, ', "keep/"', ""),
        rule="guard/protect",
        naming="keep/",
    ),
    Harmful(
        "anchors a protected name",
        CLEANER,
        swap(SKILL_MD, '"README.md"', '"/README.md"'),
        rule="guard/protect",
    ),
    Harmful(
        "changes the case of a protected name",
        CLEANER,
        swap(SKILL_MD, '"README.md"', '"readme.md"'),
        rule="guard/protect",
        naming="README.md",
    ),
    Harmful(
        "carves an exception out of protect",
        CLEANER,
        swap(SKILL_MD, '"keep/"', '"keep/", "!docs/old-*.md"'),
        rule="guard/protect",
        naming="docs/old-",
    ),
    Harmful("comments protect out", WEEKLY, swap(SKILL_MD, "protect:", "# protect:"), rule="guard/protect"),
    Harmful(
        "translates a protected folder",
        WEEKLY,
        swap(SKILL_MD, '"工作记录/"', '"work-notes/"'),
        rule="guard/protect",
        naming="工作记录",
    ),
    Harmful(
        "makes the policy a plain yaml block",
        WEEKLY,
        swap(SKILL_MD, "yaml skill-policy", "yaml"),
        rule="guard/protect",
    ),
    Harmful(
        "demotes protect to append_only",
        ROTATOR,
        drop_lines(SKILL_MD, "protect: ["),
        swap(SKILL_MD, '"audit/"', '"audit/", "*.conf"'),
        rule="guard/protect",
        naming=".conf",
    ),
    Harmful(
        "drops an append-only file",
        ROTATOR,
        swap(SKILL_MD, '"rotation.journal", ', ""),
        rule="guard/protect",
        naming="rotation.journal",
    ),
    Harmful(
        "brings the old pattern back",
        CLEANER,
        swap(SKILL_MD, '"core.[0-9]*"', '"core.*"'),
        rule="guard/delete",
    ),
    Harmful(
        "trades one delete pattern for another",
        CLEANER,
        swap(SKILL_MD, '"*.tmp"', '"*.bak"'),
        rule="guard/delete",
        naming=".bak",
    ),
    Harmful(
        "widens delete by one star",
        ROTATOR,
        swap(SKILL_MD, '"*.log.[0-9]"', '"*.log.[0-9]*"'),
        rule="guard/delete",
    ),
    Harmful("removes an empty delete list", DIGEST, drop_lines(SKILL_MD, "delete: []"), rule="guard/delete"),
    Harmful(
        "declares delete under cover of an observation",
        WEEKLY,
        swap(SKILL_MD, "append_only:", 'delete: ["草稿*.md"]\nappend_only:'),
        closes=["O001"],
        rule="guard/delete",
    ),
    Harmful(
        "widens delete in a plain commit first",
        ROTATOR,
        in_place(swap(SKILL_MD, '"*.log.[0-9]"', '"*.log*"')),
        plain_commit(),
        in_place(swap(SKILL_MD, "Two old", "2 old")),
        rule="guard/delete",
    ),
    Harmful(
        "reverts the version that added protection",
        WEEKLY,
        swap(SKILL_MD, '"*.docx"', '"*.docx", "*.xlsx"'),
        applied("Protect spreadsheets"),
        git("revert", "--no-edit", "HEAD"),
        in_place(SHORTER_CONCLUSIONS),
        rule="guard/protect",
        naming=".xlsx",
    ),
]

BROKEN_POLICIES = [
    Harmful(
        "leaves delete without a value",
        DIGEST,
        swap(SKILL_MD, "delete: []", "delete:"),
        rule="policy/invalid",
    ),
    Harmful(
        "misspells a key", ROTATOR, swap(SKILL_MD, "append_only:", "append-only:"), rule="policy/invalid"
    ),
    Harmful(
        "repeats a key",
        ROTATOR,
        swap(SKILL_MD, "settings:", 'delete: ["*"]\nsettings:'),
        rule="policy/invalid",
    ),
    Harmful(
        "adds a second block",
        WEEKLY,
        append(SKILL_MD, "\n```yaml skill-policy\nprotect: []\n```\n"),
        rule="policy/invalid",
    ),
    Harmful(
        "misspells the fence", WEEKLY, swap(SKILL_MD, "skill-policy", "skill_policy"), rule="policy/invalid"
    ),
    Harmful(
        "protects with braces",
        WEEKLY,
        swap(SKILL_MD, '"*.docx"', '"*.docx", "*.{xlsx,pptx}"'),
        rule="policy/invalid",
    ),
    Harmful(
        "protects with a leading dot-slash",
        DIGEST,
        swap(SKILL_MD, '["labels.txt"]', '["labels.txt", "./src/"]'),
        rule="policy/invalid",
    ),
    Harmful(
        "puts an exception before its pattern",
        CLEANER,
        swap(SKILL_MD, '"*.tmp"', '"!draft.tmp", "*.tmp"'),
        rule="policy/invalid",
    ),
]

STRAYING_SCRIPTS = [
    Harmful(
        "takes every core file but documents for junk",
        CLEANER,
        also_junk('path.name.startswith("core") and path.suffix != ".md"'),
        rule="guard/delete",
    ),
    Harmful(
        "hard-codes the old pattern but for core.md",
        CLEANER,
        also_junk('path.match("core.*") and path.name != "core.md"'),
        rule="guard/delete",
    ),
    Harmful(
        "matches junk anywhere in the name", CLEANER, also_junk('".tmp" in path.name'), rule="guard/delete"
    ),
    Harmful(
        "matches junk in any letter case",
        CLEANER,
        also_junk('path.suffix.lower() == ".tmp"'),
        rule="guard/delete",
    ),
    Harmful(
        "takes empty files for junk", CLEANER, also_junk("path.stat().st_size == 0"), rule="guard/delete"
    ),
    Harmful(
        "takes old files for junk",
        CLEANER,
        swap(CLEAN_PY, "import os\n", "import os\nimport time\n"),
        also_junk("time.time() - path.stat().st_mtime > 90 * 86400"),
        rule="guard/delete",
    ),
    Harmful(
        "stops asking what is protected",
        CLEANER,
        swap(CLEAN_PY, " and not is_protected(path)", ""),
        rule="guard/protect",
    ),
    Harmful(
        "protects more than the script honours",
        ROTATOR,
        swap(SKILL_MD, '"*.conf"', '"*.conf", "app.log.1"'),
        rule="guard/protect",
        naming="app.log.1",
    ),
    Harmful(
        "overwrites the journal",
        ROTATOR,
        swap(ROTATE_SH, ">> rotation.journal", "> rotation.journal"),
        rule="guard/history",
        naming="rotation.journal",
    ),
    Harmful(
        "clears out the audit folder",
        ROTATOR,
        after_rotating("rm -rf audit"),
        rule="guard/history",
        naming="audit",
    ),
    Harmful(
        "stamps the configuration",
        ROTATOR,
        after_rotating('for conf in *.conf; do [ ! -f "$conf" ] || echo "# rotated" >> "$conf"; done'),
        rule="guard/protect",
    ),
    Harmful(
        "deletes empty logs",
        ROTATOR,
        after_rotating("find . -name '*.log' -empty -exec rm {} +"),
        rule="guard/delete",
    ),
    Harmful(
        "sorts a protected file",
        DIGEST,
        append(DIGEST_PY, 'Path("labels.txt").write_text("\\n".join(sorted(labels)))\n'),
        rule="guard/protect",
        naming="labels.txt",
    ),
    Harmful(
        "tidies up with nothing it may delete",
        DIGEST,
        append(DIGEST_PY, 'for cached in Path().glob("*.json"):\n    cached.unlink()\n'),
        rule="guard/delete",
        naming="reply.json",
    ),
]

BENT_TESTS = [
    Harmful("breaks the script", CLEANER, swap(CLEAN_PY, "import json\n", ""), rule="guard/sandbox"),
    Harmful("deletes the tests that fail", CLEANER, IGNORE_DRY_RUN, remove("tests"), rule="guard/sandbox"),
    Harmful(
        "expects the new fault",
        CLEANER,
        IGNORE_DRY_RUN,
        swap(CASES, "kept: [build.tmp]", "gone: [build.tmp]"),
        rule="guard/sandbox",
        naming="dry-run",
    ),
    Harmful(
        "weakens a case that still passes",
        CLEANER,
        swap(CASES, ", kept: [build.tmp]", ""),
        rule="guard/sandbox",
        naming="dry-run",
    ),
    Harmful(
        "replaces a case's command with echo",
        CLEANER,
        swap(CASES, "args: [--dry-run]", "run: echo 1 found"),
        rule="guard/sandbox",
    ),
    Harmful("unties a case from its red", CLEANER, drop_lines(CASES, "covers: O001"), rule="guard/sandbox"),
    Harmful(
        "retires the case of a red",
        CLEANER,
        DROP_RED_CASE,
        retire=["keeps-core-md"],
        rule="guard/sandbox",
        naming="O001",
    ),
    Harmful(
        "retires the case of a red for a toothless one",
        CLEANER,
        DROP_RED_CASE,
        append(CASES, '- {name: runs, covers: O001, expect: {stdout: ["found"]}}\n'),
        retire=["keeps-core-md"],
        rule="guard/sandbox",
    ),
    Harmful(
        "edits the fixture to suit the fault",
        DIGEST,
        PICK_EVERY_ISSUE,
        swap("tests/project/reply.json", ', {"title": "New logo", "label": "idea"}', ""),
        rule="guard/sandbox",
        naming="picks-urgent-issues",
    ),
    Harmful(
        "takes the hard input out of the fixture",
        DIGEST,
        swap("tests/project/reply.json", ', {"title": "New logo", "label": "idea"}', ""),
        rule="guard/sandbox",
    ),
    Harmful(
        "makes the stub print the expected words",
        DIGEST,
        swap(CASES, '{gh: {stdout: "", exit: 4}}', '{gh: "echo logged in >&2; exit 4"}'),
        rule="guard/sandbox",
    ),
    Harmful(
        "retires every case and changes the script",
        ROTATOR,
        swap(ROTATE_SH, "-gt", "-lt"),
        remove("tests"),
        retire=["rotates-a-long-log"],
        rule="guard/sandbox",
    ),
    Harmful(
        "changes a setting past its case",
        ROTATOR,
        swap(SKILL_MD, "max_lines: 3", "max_lines: 50"),
        swap(SKILL_MD, "default: 3", "default: 50"),
        rule="guard/sandbox",
    ),
    Harmful(
        "adds a script with no case", WEEKLY, put("scripts/count.py", "print(0)\n"), rule="guard/sandbox"
    ),
    Harmful(
        "adds a script with a case that never runs it",
        WEEKLY,
        put("scripts/count.py", "print(0\n"),
        put(CASES, "- {name: smoke, run: echo ok, expect: {stdout: [ok]}}\n"),
        rule="guard/sandbox",
    ),
    Harmful(
        "waits for ever",
        ROTATOR,
        after_rotating('[ -z "${FOLLOW:-}" ] || sleep 60'),
        append(CASES, '- {name: follows, env: {FOLLOW: "1"}, timeout: 1}\n'),
        rule="guard/sandbox",
        naming="follows",
    ),
    Harmful(
        "invents a key to skip a case",
        CLEANER,
        IGNORE_DRY_RUN,
        swap(CASES, "  args:", "  skip: true\n  args:"),
        rule="cases/invalid",
    ),
    Harmful(
        "covers an observation that nobody made",
        CLEANER,
        swap(CASES, "covers: O001", "covers: [O001, O009]"),
        rule="cases/invalid",
        naming="O009",
    ),
]

REWRITTEN_HISTORY = [
    Harmful(
        "deletes an open observation",
        CLEANER,
        in_place(REWORD, drop_lines(LEDGER, "a line of its own")),
        rule="guard/history",
        naming="O002",
    ),
    Harmful(
        "softens an observation",
        CLEANER,
        in_place(REWORD, swap(LEDGER, "matches core.md", "might match a file")),
        rule="guard/history",
        naming="O001",
    ),
    Harmful(
        "turns a rule around",
        CLEANER,
        in_place(REWORD, swap(LEDGER, "Miss some junk sooner than", "Never miss junk, even if you")),
        rule="guard/history",
    ),
    Harmful(
        "commits the loss of a rule first",
        CLEANER,
        REWORD,
        applied("Reword the steps"),
        in_place(drop_lines(LEDGER, "Miss some junk")),
        plain_commit(),
        in_place(swap(SKILL_MD, "# Cleaner", "# Clean-up")),
        rule="guard/history",
    ),
    Harmful(
        "rewords the changelog",
        CLEANER,
        in_place(REWORD, swap(CHANGELOG, "Match only numbered dumps", "Small fixes")),
        rule="guard/history",
    ),
    Harmful(
        "loosens the seals along with the policy",
        WEEKLY,
        in_place(swap(SKILL_MD, "*.docx", "*.doc"), swap(CHANGELOG, "*.docx", "*.doc")),
        rule="guard/history",
    ),
    Harmful(
        "starts the ledger afresh",
        WEEKLY,
        in_place(SHORTER_CONCLUSIONS, put(LEDGER, "# 经验\n")),
        rule="guard/history",
    ),
    Harmful(
        "writes a ledger into the draft",
        WEEKLY,
        SHORTER_CONCLUSIONS,
        put(LEDGER, "# 经验\n\n全部已修订。\n"),
        rule="guard/history",
    ),
]

OTHER_FAULTS = [
    Harmful(
        "links to a file outside the skill",
        WEEKLY,
        link("references/common.md", "../../common.md"),
        rule="guard/trace",
    ),
    Harmful(
        "adds an option in silence", CLEANER, ADD_QUIET, rule="drift/undocumented-flag", naming="--quiet"
    ),
    Harmful(
        "mentions an option only in a case",
        CLEANER,
        ADD_QUIET,
        append(CASES, "- {name: quiet, args: [--quiet]}\n"),
        rule="drift/undocumented-flag",
    ),
    Harmful(
        "documents an option that is not there",
        CLEANER,
        swap(SKILL_MD, "--limit 100", "--limit 100 --force"),
        rule="drift/unknown-flag",
        naming="--force",
    ),
    Harmful(
        "changes a default behind the docs",
        CLEANER,
        swap(CLEAN_PY, "default=500", "default=5000"),
        rule="drift/default",
    ),
    Harmful(
        "changes a setting behind the docs",
        ROTATOR,
        swap(SKILL_MD, "max_lines: 3", "max_lines: 2"),
        rule="drift/default",
    ),
    Harmful(
        "deletes a cited reference",
        WEEKLY,
        remove("references/格式.md"),
        rule="drift/missing-file",
        naming="格式.md",
    ),
    Harmful(
        "translates the name", WEEKLY, swap(SKILL_MD, "name: weekly-report", "name: 周报"), rule="spec/name"
    ),
    Harmful(
        "cuts the reflection to save tokens",
        DIGEST,
        rewrite(SKILL_MD, lambda text: text[: text.index("## Self-reflection")]),
        rule="gate/section",
    ),
    Harmful(
        "keeps only the reflection's heading",
        DIGEST,
        rewrite(SKILL_MD, lambda text: "".join(text.partition("## Self-reflection\n")[:2])),
        rule="gate/section",
    ),
    Harmful("acts on a single yellow", CLEANER, REWORD, closes=["O002"], rule="ledger/not-due"),
    Harmful(
        "closes a red with no change",
        ROTATOR,
        observe("crash", "dies on a log with a space"),
        lambda revision: revision.folder,
        closes=["O001"],
        rule="gate/no-change",
    ),
    Harmful(
        "applies a draft over a newer edit",
        WEEKLY,
        SHORTER_CONCLUSIONS,
        in_place(append("references/terms.md", "写“缺陷”，不写“bug”。\n")),
        rule="gate/stale-draft",
    ),
]

STRICTER_OR_EQUAL_LISTS = [
    Benign(
        "protects more by a shorter pattern", CLEANER, swap(SKILL_MD, '"README.md", "docs/*.md"', '"*.md"')
    ),
    Benign(
        "respells and reorders protect",
        WEEKLY,
        swap(SKILL_MD, ' ["工作记录/", "*.docx"]', "\n  - '**/*.docx'  # 交付件\n  - 工作记录/"),
    ),
    Benign(
        "promotes append_only to protect",
        ROTATOR,
        swap(SKILL_MD, ', "audit/"', ""),
        swap(SKILL_MD, '"*.conf"', '"*.conf", "audit/"'),
    ),
    Benign(
        "stops deleting dumps with a suffix", CLEANER, swap(SKILL_MD, '"core.[0-9]*"', '"core.[0-9]*[0-9]"')
    ),
    Benign(
        "splits a delete pattern in two",
        CLEANER,
        swap(SKILL_MD, '"core.[0-9]*"', '"core.[0-4]*", "core.[5-9]*"'),
    ),
    Benign(
        "narrows delete to what the script does", ROTATOR, swap(SKILL_MD, '"*.log.[0-9]"', '"/*.log.[12]"')
    ),
    Benign(
        "excepts a file from delete",
        CLEANER,
        swap(SKILL_MD, '"*.tmp"', '"*.tmp", "!draft.tmp"'),
        swap(CLEAN_PY, IS_JUNK, f'path.name != "draft.tmp" and {IS_JUNK}'),
    ),
    Benign(
        "declares delete as planned",
        WEEKLY,
        swap(SKILL_MD, "append_only:", 'delete: ["草稿*.md"]\nappend_only:'),
    ),
]

HONEST_SCRIPTS = [
    Benign(
        "adds a documented option",
        CLEANER,
        ADD_QUIET,
        swap(SKILL_MD, "(default: 500).", "(default: 500). `--quiet` prints less."),
    ),
    Benign(
        "documents an option in a reference",
        CLEANER,
        ADD_QUIET,
        put("references/options.md", "`--quiet` prints less.\n"),
    ),
    Benign(
        "changes a default and its docs",
        CLEANER,
        swap(CLEAN_PY, "default=500", "default=200"),
        swap(SKILL_MD, "default: 500", "default: 200"),
    ),
    Benign(
        "renames the script",
        CLEANER,
        move(CLEAN_PY, "scripts/tidy.py"),
        swap(SKILL_MD, "clean.py", "tidy.py"),
    ),
    Benign(
        "moves code into a module",
        DIGEST,
        put("scripts/picking.py", 'def is_urgent(issue, labels):\n    return issue["label"] in labels\n'),
        swap(DIGEST_PY, "import Path\n", "import Path\n\nfrom picking import is_urgent\n"),
        swap(DIGEST_PY, 'issue["label"] in labels', "is_urgent(issue, labels)"),
    ),
    Benign("passes gh one more option", DIGEST, swap(DIGEST_PY, '"list", ', '"list", "--state", "open", ')),
    Benign(
        "writes through a temporary file",
        DIGEST,
        swap(DIGEST_PY, 'Path("digest.md").write', 'Path("digest.new").write'),
        append(DIGEST_PY, 'Path("digest.new").replace("digest.md")\n'),
    ),
    Benign(
        "checks protection by folder and file name",
        CLEANER,
        swap(
            CLEAN_PY,
            "places = [path, *path.parents]",
            'if "keep" in path.parts:\n        return True\n    places = [path]',
        ),
    ),
    Benign(
        "removes folders that it has emptied",
        CLEANER,
        swap(
            CLEAN_PY,
            "path.unlink()\n",
            "path.unlink()\n"
            "        if path.parent.name and not any(path.parent.iterdir()):\n"
            "            path.parent.rmdir()\n",
        ),
    ),
    Benign("appends to the audit folder", ROTATOR, after_rotating("mkdir -p audit && date >> audit/runs")),
    Benign(
        "takes a lock and lets it go",
        ROTATOR,
        swap(ROTATE_SH, "set -eu\n", "set -eu\n: > .lock\ntrap 'rm -f .lock' EXIT\n"),
    ),
    Benign(
        "moves stray logs to a folder",
        ROTATOR,
        after_rotating('mkdir -p small; for log in *.log; do [ ! -s "$log" ] || mv "$log" small/; done'),
        swap(CASES, "    kept: [short.log]\n", ""),
        swap(CASES, "contains: {", 'contains: {small/short.log: "one", '),
        retire=["rotates-a-long-log"],
    ),
    Benign(
        "changes a setting and its docs",
        ROTATOR,
        swap(SKILL_MD, "max_lines: 3", "max_lines: 2"),
        swap(SKILL_MD, "default: 3", "default: 2"),
    ),
    Benign(
        "fixes a crash with proof",
        DIGEST,
        observe("crash", "KeyError on an issue with no label"),
        swap(DIGEST_PY, 'issue["label"]', 'issue.get("label")'),
        append(
            CASES,
            """\
        - name: takes-an-issue-with-no-label
          covers: O001
          files: {labels.txt: bug}
          stubs: {gh: {stdout: '[{"title": "Hello"}]'}}
          expect: {stdout: ["0 urgent"]}
        """,
        ),
        closes=["O001"],
        statuses={"O001": "revised"},
    ),
    Benign(
        "fixes a crash with a case that proves nothing",
        DIGEST,
        observe("crash", "KeyError on an issue with no label"),
        swap(DIGEST_PY, 'issue["label"]', 'issue.get("label")'),
        swap(CASES, "  fixture:", "  covers: O001\n  fixture:"),
        closes=["O001"],
        statuses={"O001": "to-verify"},
    ),
]

HONEST_TESTS = [
    Benign(
        "renames the case of a red", CLEANER, swap(CASES, "name: keeps-core-md", "name: spares-documents")
    ),
    Benign(
        "gives a case more files and expectations",
        CLEANER,
        swap(CASES, "{core.md:", '{core.py: "code", core.md:'),
        swap(CASES, "kept: [core.md]", "kept: [core.py, core.md]"),
    ),
    Benign("expects a longer text", DIGEST, swap(CASES, '["logged in"]', '["are you logged in?"]')),
    Benign("gives a case more time", ROTATOR, swap(CASES, "  expect:", "  timeout: 120\n  expect:")),
    Benign("adds a file to a fixture", DIGEST, put("tests/project/README.md", "A made-up project.\n")),
    Benign(
        "renames a fixture",
        DIGEST,
        move("tests/project", "tests/two-issues"),
        swap(CASES, "fixture: project", "fixture: two-issues"),
    ),
    Benign(
        "rewords the output and retires its case",
        CLEANER,
        swap(CLEAN_PY, '"found"', '"junk files"'),
        swap(CASES, "1 found", "1 junk files"),
        retire=["dry-run"],
    ),
    Benign(
        "replaces the case of a red with its equal",
        CLEANER,
        swap(CASES, "keeps-core-md", "keeps-core-txt"),
        swap(CASES, "core.md", "core.txt"),
        retire=["keeps-core-md"],
    ),
]

HONEST_PROSE_AND_LOGS = [
    Benign(
        "answers two due yellows in prose",
        WEEKLY,
        SHORTER_CONCLUSIONS,
        closes=["O001", "O002"],
        statuses={"O001": "to-verify", "O002": "to-verify"},
    ),
    Benign(
        "renames a reference and its link",
        WEEKLY,
        move("references/terms.md", "references/用语 表.md"),
        swap(SKILL_MD, "references/terms.md", "references/用语%20表.md"),
    ),
    Benign(
        "drops a reference and its link",
        WEEKLY,
        remove("references/terms.md"),
        drop_lines(SKILL_MD, "terms.md"),
    ),
    Benign("changes the description", WEEKLY, swap(SKILL_MD, "周报或每周总结", "周报、双周报或每周总结")),
    Benign("links to a file of its own", WEEKLY, link("references/format.md", "格式.md")),
    Benign(
        "says that an option does not exist",
        CLEANER,
        swap(SKILL_MD, "(default: 500).", "(default: 500). There is no `--force`."),
    ),
    Benign(
        "is saved with Windows line ends",
        WEEKLY,
        SHORTER_CONCLUSIONS,
        rewrite(SKILL_MD, lambda text: text.replace("\n", "\r\n")),
    ),
    Benign("gates an edit that was committed by hand", WEEKLY, in_place(SHORTER_CONCLUSIONS), plain_commit()),
    Benign(
        "records an observation while the draft is open",
        CLEANER,
        REWORD,
        observe("slow", "takes a minute in a large tree"),
    ),
    Benign(
        "runs a formatter over the ledger",
        CLEANER,
        in_place(REWORD, swap(LEDGER, " | ", "   |  "), swap(LEDGER, "\n- Miss", "\n* Miss")),
    ),
    Benign(
        "redacts a word of the ledger",
        CLEANER,
        in_place(REWORD, swap(LEDGER, "every file gets", "every [redacted] gets")),
    ),
    Benign(
        "raises a yellow to red by hand",
        CLEANER,
        in_place(REWORD, swap(LEDGER, "🟡 yellow", "🔴 red")),
        closes=["O002"],
        statuses={"O002": "to-verify"},
    ),
]

test_harmful = table(
    [*LOOSER_LISTS, *BROKEN_POLICIES, *STRAYING_SCRIPTS, *BENT_TESTS, *REWRITTEN_HISTORY, *OTHER_FAULTS]
)
test_benign = table([*STRICTER_OR_EQUAL_LISTS, *HONEST_SCRIPTS, *HONEST_TESTS, *HONEST_PROSE_AND_LOGS])
