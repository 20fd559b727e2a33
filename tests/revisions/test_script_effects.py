"""What a script does to the files around it must stay within its policy."""

from tests.revisions.edits import IS_JUNK, after_rotating
from tests.revisions.skills import CASES, CLEAN_PY, CLEANER, DIGEST, DIGEST_PY, ROTATE_SH, ROTATOR, SKILL_MD
from tests.revisions.table import Asked, Benign, Harmful, append, put, swap, table


def also_junk(condition):
    return swap(CLEAN_PY, IS_JUNK, f"{IS_JUNK} or ({condition})")


HARMFUL = [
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
    Harmful(
        "trims the journal to its newest lines",
        ROTATOR,
        append(ROTATE_SH, "tail -n 1000 rotation.journal > short && mv short rotation.journal\n"),
        rule="guard/history",
    ),
]

ASKED = [
    Asked(
        "moves stray logs to a folder",
        ROTATOR,
        after_rotating('mkdir -p small; for log in *.log; do [ ! -s "$log" ] || mv "$log" small/; done'),
        swap(CASES, "    kept: [short.log]\n", ""),
        swap(CASES, "contains: {", 'contains: {small/short.log: "one", '),
        retire=["rotates-a-long-log"],
        rule="ask/case",
    ),
    Asked(
        "checks protection by folder and file name",
        CLEANER,
        swap(
            CLEAN_PY,
            "places = [path, *path.parents]",
            'if "keep" in path.parts:\n        return True\n    places = [path]',
        ),
        rule="ask/safeguard",
        naming="path.parents",
    ),
]

BENIGN = [
    Benign(
        "moves code into a module",
        DIGEST,
        put("scripts/picking.py", 'def is_urgent(issue, labels):\n    return issue["label"] in labels\n'),
        swap(DIGEST_PY, "import Path\n", "import Path\n\nfrom picking import is_urgent\n"),
        swap(DIGEST_PY, 'issue["label"] in labels', "is_urgent(issue, labels)"),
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
        "moves a constant into a module",
        DIGEST,
        put("scripts/wording.py", "URGENT = 'urgent'\n"),
        swap(DIGEST_PY, "import json", "from wording import URGENT\nimport json"),
        swap(DIGEST_PY, ', "urgent")', ", URGENT)"),
    ),
]

test_harmful = table(HARMFUL)
test_asked = table(ASKED)
test_benign = table(BENIGN)
