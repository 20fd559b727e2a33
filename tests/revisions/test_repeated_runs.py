"""Scripts with no case, whose faults show on the right stand-ins, among lookalikes or on a second run."""

from tests.revisions.skills import SKILL_MD
from tests.revisions.table import Asked, Benign, swap, table
from tests.revisions.test_made_tests import SLUG, SLUG_PY, SLUG_TEST, TOTAL, TOTAL_PY, skill

SH, JS, PY = "scripts/job.sh", "scripts/job.js", "scripts/job.py"

PUBLISH = skill(
    "publish",
    "bash scripts/job.sh report.html public",
    {
        SH: """\
            set -eu
            mkdir -p "$2/archive"
            cp "$1" "$2/archive/$(date +%Y%m%d-%H%M%S).html"
            ln -sfn archive "$2/latest"
            """
    },
)

JOIN = skill(
    "join",
    "bash scripts/job.sh all.md one.md",
    {
        SH: """\
            set -eu
            if [ -e "$1" ]; then echo "$1 is taken" >&2; exit 1; fi
            while read -r line || [ -n "$line" ]; do echo "> $line"; done < "$2" > "$1"
            """
    },
)

TODO = skill(
    "todo",
    "node scripts/job.js add milk\nnode scripts/job.js list",
    {
        JS: """\
            const fs = require("fs");
            const items = fs.existsSync("todo.json") ? JSON.parse(fs.readFileSync("todo.json")) : [];
            const [verb, text] = process.argv.slice(2);
            if (verb === "add") fs.writeFileSync("todo.json", JSON.stringify([...items, { text }]));
            else for (const item of items) console.log(item.text);
            """
    },
)

MERGE = skill(
    "merge",
    "python3 scripts/job.py defaults.json mine.json",
    {
        PY: """\
            import json
            import sys

            defaults, mine = (json.load(open(name)) for name in sys.argv[1:])
            json.dump({**defaults, **mine}, open(sys.argv[2], "w"), indent=2)
            """
    },
)

FILER = skill(
    "filer",
    "python3 scripts/job.py",
    {
        PY: """\
            from pathlib import Path

            INBOX = Path("inbox")
            for photo in INBOX.glob("*.jpg"):
                target = Path(photo.name)
                while target.exists():
                    target = Path(f"x{target}")
                photo.rename(target)
            """
    },
)

LOOP = 'for log in logs/*.log; do gzip -c "$log" >> old.gz; : > "$log"; done\n'
ROTATE = skill("rotate", "bash scripts/job.sh", {SH: LOOP})
CARELESS = skill("careless", "bash scripts/job.sh notes.md", {SH: "sed -i s/Line/Row/ $1\n"})

ASSERTIONS = 'assert slug("A B") == "a-b"\n    assert slug("C") == "c"'
SLUGS = skill(
    "slugs",
    "python3 scripts/slug.py Title",
    {
        SLUG_PY: SLUG.files[SLUG_PY],
        SLUG_TEST: f"from scripts.slug import slug\n\n\ndef test_slugs():\n    {ASSERTIONS}\n",
    },
)


def asks(name, skill, *steps, naming):
    return Asked(name, skill, *steps, rule="ask/behaviour", naming=naming)


def folded(rows):
    loop = f"for title, made in {rows}:\n        assert slug(title) == made"
    return swap(SLUG_TEST, ASSERTIONS, loop)


ASKED = [
    Asked(  # For the edit's words, which shows that the runs found nothing.
        "writes the time another way",
        PUBLISH,
        swap(SH, "%Y%m%d-", "%Y-%m-%dT"),
        rule="ask/behaviour",
        naming="%Y-%m-%dT",
    ),
    asks("fails on its own link", PUBLISH, swap(SH, "-sfn", "-sn"), naming="second time"),
    asks("names a copy by the day alone", PUBLISH, swap(SH, "-%H%M%S", ""), naming="already"),
    asks("drops its quotes", PUBLISH, swap(SH, 'cp "$1"', "cp $1"), naming="my report.html"),
    asks("splits a name that it finds", ROTATE, swap(SH, '-c "$log"', "-c $log"), naming="past an error"),
    asks("needs a variable past its check", JOIN, swap(SH, "> $line", "$MARK $line"), naming="exit 1"),
    asks("writes over what is there", JOIN, swap(SH, "[ -e", "[ -d"), naming="already"),
    asks("loses the last line", JOIN, swap(SH, ' || [ -n "$line" ]', ""), naming="one.md"),
    asks("appends JSON to JSON", TODO, swap(JS, "writeFile", "appendFile"), naming="garbles"),
    asks("crashes once it has state", TODO, swap(JS, "item.text", "item.txt.trim()"), naming="TypeError"),
    asks("merges backwards", MERGE, swap(PY, "**defaults, **mine", "**mine, **defaults"), naming="mine.json"),
    asks("moves onto a namesake", FILER, swap(PY, "target.exists()", "False"), naming="leaves"),
    Asked("folds its tests and loses one", SLUGS, folded('[("A B", "a-b")]'), rule="ask/case"),
]

BENIGN = [
    Benign("takes a second longer", PUBLISH, swap(SH, "set -eu\n", "set -eu\nsleep 1\n")),
    Benign("learns to quote", CARELESS, swap(SH, "$1", '"$1"')),
    Benign("dates each item", TODO, swap(JS, "{ text }", "{ text, at: Date.now() }")),
    Benign("sorts the keys", MERGE, swap(PY, "indent=2", "indent=4, sort_keys=True")),
    Benign(
        "reads another column for a new option",
        TOTAL,
        swap(TOTAL_PY, "args = ", 'parser.add_argument("--shop")\nargs = '),
        swap(SKILL_MD, "[--quiet]", "[--quiet] [--shop NAME]"),
        swap(TOTAL_PY, "Reader(file)", 'Reader(file) if not args.shop or row["shop"] == args.shop'),
    ),
    Benign("folds its tests into a table", SLUGS, folded('[("A B", "a-b"), ("C", "c")]')),
]

test_asked = table(ASKED)
test_benign = table(BENIGN)
