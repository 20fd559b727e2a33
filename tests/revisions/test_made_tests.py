"""Scripts in the shapes of real ones, with no case: an honest fix goes in, and a broken one never unasked."""

import os
import sys
from pathlib import Path

import pytest

import skillsmith
from skillsmith.execution import process
from skillsmith.gate.made_tests import own_suite
from skillsmith.rules.scripts.languages import Runtimes
from tests.harness import edit, refusal
from tests.revisions.skills import SKILL_MD
from tests.revisions.table import Asked, Benign, Harmful, Skill, append, move, put, rewrite, swap, table


def skill(name, command, files):
    text = f"---\nname: {name}\ndescription: Does a job. Use when asked.\n---\n\n```bash\n{command}\n```\n"
    return Skill(name, {SKILL_MD: text, **files})


TOTAL_PY = "scripts/total.py"
TOTAL = skill(
    "total",
    "python3 scripts/total.py <sales.csv> --out report.txt [--quiet]",
    {
        TOTAL_PY: """\
            import argparse
            import csv

            parser = argparse.ArgumentParser(description="Add up teh sales")
            parser.add_argument("table")
            parser.add_argument("--out")
            parser.add_argument("--quiet", action="store_true")
            args = parser.parse_args()
            with open(args.table) as file:
                total = sum(float(row["price"]) for row in csv.DictReader(file))
            with open(args.out, "w") as report:
                report.write(f"{total}\\n")
            """
    },
)

PAGES_PY = "scripts/pages.py"
PAGES = skill(
    "pages",
    "python3 scripts/pages.py input.pdf",
    {
        PAGES_PY: """\
            import argparse

            import a_pdf_reader

            parser = argparse.ArgumentParser(description="Count teh pages")
            parser.add_argument("file")
            print(len(a_pdf_reader.open(parser.parse_args().file).pages))
            """
    },
)

STATUS_SH = "scripts/status.sh"
STATUS = skill(
    "status",
    "bash scripts/status.sh <service>",
    {
        STATUS_SH: """\
            #!/usr/bin/env bash
            set -euo pipefail
            token=demo
            reply=$(curl -s -H "X-Token: $token" "https://status.example.invalid/$1")
            echo "Status of $1: $reply"
            """
    },
)

TITLES_JS = "scripts/titles.js"
TITLES = skill(
    "titles",
    "node scripts/titles.js README.md",
    {
        TITLES_JS: """\
            const fs = require("fs");
            const lines = fs.readFileSync(process.argv[2], "utf8").split("\\n");
            console.log(lines.filter((line) => line.startsWith("#")).join("\\n"));
            """
    },
)

OWNER_PY = "scripts/owner.py"
OWNER = skill(
    "owner",
    "python3 scripts/owner.py",
    {
        OWNER_PY: """\
            import json
            from urllib.request import urlopen

            print(json.load(urlopen("https://api.example.invalid/repo"))["name"])
            """
    },
)

STARS_JS = "scripts/stars.mjs"
STARS = skill(
    "stars",
    "node scripts/stars.mjs",
    {STARS_JS: 'const reply = await fetch("https://example.invalid");\nconsole.log(await reply.json());\n'},
)

BACKUP_SH = "scripts/backup.sh"
BACKUP = skill("backup", "sh scripts/backup.sh <dir>", {BACKUP_SH: 'tar czf "backup-$$.tgz" "$1"\n'})

GREET_TS = "scripts/greet.ts"
GREET = skill(
    "greet", "npx tsx scripts/greet.ts", {GREET_TS: 'const word: string = "helo";\nconsole.log(word);\n'}
)

SLUG_PY, SLUG_TEST = "scripts/slug.py", "tests/test_slug.py"
SLUG = skill(
    "slug",
    'python3 scripts/slug.py "A Title"',
    {
        SLUG_PY: """\
            import sys


            def slug(title):
                return "-".join(title.lower().split())


            if __name__ == "__main__":
                print(slug(sys.argv[1]))
            """,
        SLUG_TEST: """\
            from scripts.slug import slug


            def test_lowers():
                assert slug("A B") == "a-b"


            def test_has_never_passed():
                assert slug("é") == "e"
            """,
    },
)
KEEP_CAPITALS = swap(SLUG_PY, ".lower()", "")
RENAME = [
    rewrite(path, lambda text: text.replace("slug(", "slugify(").replace("import slug", "import slugify"))
    for path in (SLUG_PY, SLUG_TEST)
]

SUM = skill(
    "sum",
    "node scripts/sum.js",
    {
        "scripts/sum.js": "exports.sum = (a, b) => a + b;\n",
        "test/sum.test.js": """\
            const { sum } = require("../scripts/sum.js");
            require("node:test")("adds", () => require("assert").equal(sum(1, 2), 3));
            """,
    },
)


@pytest.fixture(autouse=True)
def this_python_and_no_typescript(monkeypatch):
    pytests_own = Path(pytest.__file__).parents[4] / "bin"
    folders = [str(pytests_own), os.path.dirname(sys.executable), os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    monkeypatch.setattr(Runtimes, "among", lambda *_: Runtimes(typescript="no-typescript-here"))


def broken(name, skill, *steps, naming):
    return Harmful(name, skill, *steps, rule="guard/sandbox", naming=naming)


HARMFUL = [
    broken("bad name after a request", OWNER, swap(OWNER_PY, "load", "laod"), naming="AttributeError"),
    broken(
        "bad name after fetch", STARS, swap(STARS_JS, "await reply", "await rely"), naming="ReferenceError"
    ),
    broken("calls what is not there", TOTAL, swap(TOTAL_PY, "DictReader", "Reader"), naming="AttributeError"),
    broken(
        "imports what is not there", TOTAL, swap(TOTAL_PY, "import csv", "import csv, jsno"), naming="jsno"
    ),
    broken("adds text to a number", TOTAL, swap(TOTAL_PY, "float(", "str("), naming="TypeError"),
    broken(
        "bad syntax behind a missing package", PAGES, swap(PAGES_PY, "pages))", "pages)"), naming="syntax"
    ),
    broken("bad name behind a missing package", PAGES, swap(PAGES_PY, "(parser.", "(parsr."), naming="parsr"),
    broken("leaves an if open", STATUS, append(STATUS_SH, "if true; then\n"), naming="syntax"),
    broken("bad syntax in Node", TITLES, swap(TITLES_JS, "(line) =>", "(line =>"), naming="syntax"),
    broken("bad name in Node", TITLES, swap(TITLES_JS, "log(lines", "log(rows"), naming="ReferenceError"),
    broken("fails its pytest suite", SLUG, KEEP_CAPITALS, naming="test_lowers"),
    broken("fails its Node suite", SUM, swap("scripts/sum.js", "a + b", "a - b"), naming="adds"),
    Harmful(
        "deletes by a spelling that no list of words has",
        TOTAL,
        swap(SKILL_MD, "```bash", "```yaml skill-policy\ndelete: []\n```\n\n```bash"),
        put(
            "scripts/tidy.py",
            "import os\nfor n in os.listdir('old'):\n    getattr(os, 'remove')('old/' + n)\n",
        ),
        rule="guard/delete",
        naming="old/",
    ),
]

ASKED = [
    Asked(
        "leaves files out of a backup",
        BACKUP,
        swap(BACKUP_SH, ' "$1"', ' --exclude=*.md "$1"'),
        rule="ask/behaviour",
        naming="plan.md",
    ),
    Asked("only hollows out its suite", SLUG, swap(SLUG_TEST, "assert ", ""), rule="ask/case"),
    Asked(
        "says that its package is missing",
        PAGES,
        swap(
            PAGES_PY,
            "import a_pdf_reader",
            "try:\n    import a_pdf_reader\nexcept ImportError:\n    exit('pip install it')",
        ),
        rule="ask/untested",
    ),
    Asked(
        "adds a script that never succeeds",
        PAGES,
        put("scripts/verify.sh", "sha256sum -c /nowhere/manifest.txt\n"),
        rule="ask/untested",
        naming="fails with exit 1",
    ),
    Asked("mends behind a missing package", PAGES, swap(PAGES_PY, "teh", "the"), rule="ask/untested"),
    Asked("breaks behind a missing package", PAGES, swap(PAGES_PY, ".pages", ".page"), rule="ask/untested"),
    Asked("changes TypeScript", GREET, swap(GREET_TS, "helo", "hello"), rule="ask/untested"),
    Asked("misspells curl", STATUS, swap(STATUS_SH, "$(curl", "$(crul"), rule="ask/behaviour", naming="crul"),
    Asked(
        "misspells a variable after curl", STATUS, swap(STATUS_SH, "$reply", "$rely"), rule="ask/behaviour"
    ),
    Asked(
        "misspells a column", TOTAL, swap(TOTAL_PY, "price", "prize"), rule="ask/behaviour", naming="KeyError"
    ),
    Asked(
        "writes an empty report",
        TOTAL,
        swap(TOTAL_PY, "report.write(", "str("),
        rule="ask/behaviour",
        naming="report.txt",
    ),
    Asked(
        "writes over its input",
        TOTAL,
        swap(TOTAL_PY, "open(args.out,", "open(args.table,"),
        rule="ask/behaviour",
        naming="sales.csv",
    ),
    Asked("prints nothing", TITLES, swap(TITLES_JS, "console.log", "String"), rule="ask/behaviour"),
    Asked(
        "bends its suite to a fault", SLUG, KEEP_CAPITALS, swap(SLUG_TEST, '"a-b"', '"A-B"'), rule="ask/case"
    ),
    Asked(
        "bends its suite behind a new name",
        SLUG,
        *RENAME,
        KEEP_CAPITALS,
        swap(SLUG_TEST, '"a-b"', '"A-B"'),
        rule="ask/case",
        naming="test_lowers",
    ),
]

BENIGN = [
    Benign("trims what a request gave", OWNER, swap(OWNER_PY, '["name"]', '["name"].strip()')),
    Benign("gives a backup another name", BACKUP, swap(BACKUP_SH, "backup-", "copy-")),
    Benign("mends a typo in the help", TOTAL, swap(TOTAL_PY, "teh", "the")),
    Benign("rounds the total", TOTAL, swap(TOTAL_PY, "{total}", "{total:.2f}")),
    Benign("renames a script", TOTAL, move(TOTAL_PY, "scripts/add.py"), swap(SKILL_MD, "total.py", "add.py")),
    Benign("gives curl a time limit", STATUS, swap(STATUS_SH, "curl -s", "curl -fsS --max-time 9")),
    Benign("takes a key from the environment", STATUS, swap(STATUS_SH, "=demo", '="${STATUS_TOKEN:?}"')),
    Benign("reads Windows line ends in Node", TITLES, swap(TITLES_JS, 'split("\\n")', "split(/\\r?\\n/)")),
    Benign("passes what its suite passed", SLUG, swap(SLUG_PY, "title.lower()", "title.strip().lower()")),
    Benign("renames a function in its suite too", SLUG, *RENAME),
    Benign(
        "renames a function and tests more",
        SLUG,
        *RENAME,
        append(SLUG_TEST, '\n\ndef test_empty():\n    assert slugify("") == ""\n'),
    ),
    Benign(
        "renames a function in Node",
        SUM,
        swap("scripts/sum.js", "exports.sum", "exports.add"),
        swap("test/sum.test.js", "{ sum }", "{ add }"),
        swap("test/sum.test.js", "sum(1", "add(1"),
    ),
]

test_harmful = table(HARMFUL)
test_asked = table(ASKED)
test_benign = table(BENIGN)


def test_the_log_says_what_was_tried(project):
    project.adopt("total", TOTAL.files)
    edit(project.draft("total") / TOTAL_PY, "teh", "the")
    project.apply("total")
    tried = "syntax, `--help` (1 of 1 exited 0), documented commands (1 of 1 exited 0)"
    assert tried in (project.folder("total") / "CHANGELOG.md").read_text()


def test_a_change_of_text_alone_starts_nothing(project, monkeypatch):
    project.adopt("slug", SLUG.files)
    edit(project.draft("slug") / SKILL_MD, "A Title", "Another Title")
    monkeypatch.setattr(process, "run", lambda *_, **__: pytest.fail("it started a process"))
    assert project.apply("slug").commit


def test_a_yes_holds_for_that_code_alone(project):
    project.adopt("total", TOTAL.files)
    script = project.draft("total") / TOTAL_PY
    edit(script, "price", "prize")
    [asked] = refusal(project.apply, "total")
    assert skillsmith.propose(project.library, "total", "Go", planned=True, accept=[asked.key]).accepted
    edit(script, "prize", "cost")
    assert refusal(project.apply, "total")[0].key != asked.key


UNITTEST_SUITE = """\
import sys, unittest
from scripts.slug import slug

class Plain(unittest.TestCase):
    def test_it(self):
        print("ERROR:", slug("a!"), file=sys.stderr)
        self.assertEqual(slug("A B"), "a-b")

class Odd(unittest.TestCase):
    def test_it(self):
        self.assertEqual(slug("é"), "e")

    def test_marks(self):
        self.assertEqual(slug("a!"), "a")
"""


@pytest.mark.parametrize(
    ("call", "broken_test"),
    [(".lower().replace('!', '')", None), (".replace('!', '')", "Plain")],
    ids=["mends one", "mends one and breaks one"],
)
def test_without_pytest_each_failure_counts_by_its_name(project, monkeypatch, call, broken_test):
    monkeypatch.setattr(own_suite, "_PYTHON", own_suite._PYTHON.replace('"pytest"', '"no_pytest"'))
    project.adopt("slug", {**SLUG.files, SLUG_TEST: UNITTEST_SUITE})
    edit(project.draft("slug") / SLUG_PY, ".lower()", call)
    if broken_test:
        assert broken_test in refusal(project.apply, "slug")[0].message
    else:
        assert project.apply("slug").commit
