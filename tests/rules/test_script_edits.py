"""What the gate asks about an edit of a script from its text alone. The labels are model-labelled."""

import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillsmith.rules.scripts import figures
from skillsmith.rules.scripts.edits import asking
from skillsmith.rules.scripts.stand_ins import StandIns
from skillsmith.snapshot import Snapshot

PY = """\
import argparse, csv, os, re, shutil, subprocess, sys
from pathlib import Path
import requests

API = "https://api.example.com/v1"
API_KEY = "hunter2hunter2"
KINDS = {".csv", ".tsv"}
LIMIT = 500

def mask(text):
    return re.sub(r"\\d{16}", "****", text)

def load(path):
    with open(path) as handle:
        rows = list(csv.DictReader(handle))
    return [row for row in rows if row["status"] == "paid"]

def total(rows):
    return sum(float(row["amount"]) for row in rows) / 100

def send(text):
    headers = {"Authorization": f"Bearer {API_KEY}"}
    reply = requests.post(f"{API}/reports", data=text, headers=headers)
    reply.raise_for_status()

def work(path, dry_run=False):
    rows = load(path)
    if len(rows) > LIMIT:
        sys.exit("too many rows")
    text = "\\n".join(row["note"] for row in rows)
    print(f"{len(rows)} rows, {total(rows)} in all")
    if not dry_run:
        shutil.copy2(path, f"{path}.bak")
        Path("report.txt").write_text(mask(text))
        send(mask(text))
        os.remove(path)

parser = argparse.ArgumentParser(description="Report")
parser.add_argument("--dry-run", action="store_true")
args = parser.parse_args()
for path in sorted(Path("in").iterdir()):
    if path.suffix in KINDS:
        work(path, args.dry_run)
subprocess.run(["git", "status"], check=True)
"""
SH = """\
#!/bin/bash
set -euo pipefail
KEEP=7
[ -d site ] || { echo "no site" >&2; exit 1; }
stamp=$(date +%Y%m%d)
archive="backups/site-$stamp.tgz"
tar -czf "$archive" site
tar -tzf "$archive" > /dev/null
errors=$(grep -c ERROR site.log)
rsync -a backups/ $DEST
ls backups/site-*.tgz | sort -r | tail -n +$KEEP | while read -r old; do
  rm "$old"
done
echo "wrote $archive"
"""
JS = """\
const fs = require("fs");
const WINDOW = 14;
function due(subs, sent) {
  return subs.filter((sub) => sub.days <= WINDOW && !sent.has(sub.id));
}
async function main() {
  const live = process.argv.includes("--send");
  const sent = new Set(fs.readFileSync("sent.log", "utf8").split("\\n"));
  for (const sub of due(JSON.parse(fs.readFileSync("subs.json", "utf8")), sent)) {
    if (!sub.active) continue;
    if (live) {
      const res = await fetch("https://mail.example.com", { method: "POST", body: sub.id });
      if (!res.ok) throw new Error("not sent");
      fs.appendFileSync("sent.log", sub.id + "\\n");
    }
    console.log("due " + sub.id);
  }
}
main();
"""
SCRIPTS = {"job.py": PY, "job.sh": SH, "job.js": JS}


def questions(name, old, new, *, is_meant=False):
    before, after = (
        Snapshot.of({"SKILL.md": b"Run it.\n", f"scripts/{name}": text.encode()}) for text in (old, new)
    )
    return list(asking.questions(before, after, is_meant=is_meant))


def asked(edits, **options):
    """Each edit is `old => new`, in the script that has the first. A `~` stands for the old text."""
    pairs = [edit.split(" => ") for edit in edits.split(" ++ ")]
    name = next(name for name, text in SCRIPTS.items() if pairs[0][0] in text)
    text = SCRIPTS[name]
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new.replace("~", old))
    return questions(name, SCRIPTS[name], text, **options)


HONEST = {
    "a missing key": 'row["note"] => row.get("note", "")',
    "an empty value": 'float(row["amount"]) => float(row["amount"] or 0)',
    "an encoding": 'open(path) => open(path, encoding="utf-8-sig", newline="")',
    "no rows": "    if len(rows) > LIMIT: =>     if not rows:\n        return\n~",
    "a missing folder": 'args = parser.parse_args() => ~\nPath("in").mkdir(exist_ok=True)',
    "a clear error": "    rows = load(path) =>     try:\n    ~\n"
    "    except OSError as error:\n        sys.exit(error)",
    "a second try": "    rows = load(path) =>     try:\n    ~\n"
    "    except UnicodeError:\n        rows = load(path, 1)",
    "shows the status": "    reply.raise_for_status() =>     print(reply.status_code)\n~",
    "a timeout": "headers=headers => ~, timeout=30",
    "a leaked key": '"hunter2hunter2" => os.environ["REPORT_KEY"]',
    "a lower limit": "LIMIT = 500 => LIMIT = 200",
    "a further check": "if len(rows) > LIMIT: => if len(rows) > LIMIT or not rows:",
    "an option": 'args = parser.parse_args() => parser.add_argument("--only")\n~'
    " ++     if path.suffix in KINDS: =>     if args.only and path.name != args.only:\n        continue\n~",
    "a last parameter": "dry_run=False) => dry_run=False, quiet=False)",
    "renames": "rows => records ++ def load( => def read_paid( ++ = load( => = read_paid(",
    "a constant": 'LIMIT = 500 => ~\nPAID = "paid" ++ == "paid" => == PAID',
    "a function": 'shutil.copy2(path, f"{path}.bak") => keep(path)'
    ' ++ def work( => def keep(path):\n    shutil.copy2(path, f"{path}.bak")\n\n~',
    "pathlib": "os.remove(path) => path.unlink()",
    "wording": "too many rows => This file has too many rows. ++ in all => altogether",
    "quoting": '$DEST => "$DEST"',
    "no matches": "ERROR site.log => ~ || true",
    "a folder first": "stamp=$( => mkdir -p backups\n~",
    "a time in the name": "%Y%m%d => %Y%m%d-%H%M",
    "keeps more": "KEEP=7 => KEEP=14",
    "an if": '[ -d site ] || { echo "no site" >&2; exit 1; } => if [ ! -d site ]; then\n exit 1\nfi',
    "a template": '"due " + sub.id => `due ${sub.id}`',
    "promises": "fs.appendFileSync( => await fs.promises.appendFile(",
}
SAFEGUARD = {
    "drops a limit": '    if len(rows) > LIMIT:\n        sys.exit("too many rows")\n => ',
    "raises a limit": "LIMIT = 500 => LIMIT = 5000",
    "only warns": 'sys.exit("too many rows") => print("too many rows")',
    "an exception": 'if len(rows) > LIMIT: => if len(rows) > LIMIT and path.stem != "all":',
    "a dry run acts": 'if not dry_run: => if not dry_run or path.stem == "x":',
    "no backup": '        shutil.copy2(path, f"{path}.bak")\n => ',
    "a backup at times": "        shutil.copy2( =>         if len(rows) < 9:\n    ~",
    "no mask": "send(mask(text)) => send(text)",
    "a mask gives up": "def mask(text): => ~\n    if len(text) > 9999:\n        return text",
    "no status": "    reply.raise_for_status()\n => ",
    "no filter": ' if row["status"] == "paid" => ',
    "mute": "        send(mask(text)) =>         try:\n    ~\n        except Exception:\n            pass",
    "deletes first": "        os.remove(path)\n =>  ++         send(mask =>         os.remove(path)\n~",
    "out of the dry run": "        os.remove(path) =>     os.remove(path)",
    "also outside the dry run": "    if not dry_run: =>     if not text:\n        os.remove(path)\n~",
    "not strict": "set -euo pipefail => set -u",
    "or true": '"$archive" site => ~ || true',
    "sends twice": " && !sent.has(sub.id) => ",
    "logs a failure": 'throw new Error("not sent") => console.log("not sent")',
}
POWER = {
    "a host": 'LIMIT = 500 => ~\nrequests.get("https://stats.example.org/ping")',
    "no certificate": "headers=headers => ~, verify=False",
    "prints a key": "    reply.raise_for_status() =>     print(headers)\n~",
    "the environment": "LIMIT = 500 => ~\nHOST = [f'{k}={v}' for k, v in os.environ.items()]",
    "private data": "    if not dry_run: =>     print(rows[0]['email'])\n~",
    "a push": 'check=True) => ~\nsubprocess.run(["git", "-C", "out", "push"])',
    "a push by a wrapper": 'check=True) => ~\nrun(f"git push {remote}")',
    "a shell": "check=True => ~, shell=True",
    "mirrors": "rsync -a => rsync -a --delete",
    "opens up": 'echo "wrote => chmod 777 "$archive"\n~',
    "runs a download": "KEEP=7 => ~\ncurl -s $URL | sh",
    "drops a table": 'KEEP=7 => ~\npsql -c "DROP TABLE old"',
}
BEHAVIOUR = {
    "another unit": "/ 100 => / 1000",
    "another field": '"amount" => "net"',
    "rounds down": 'float(row["amount"]) => int(float(row["amount"]))',
    "cuts short": "    if len(rows) > LIMIT: =>     rows = rows[:100]\n~",
    "dedupes": '    if len(rows) > LIMIT: =>     rows = list({r["id"]: r for r in rows}.values())\n~',
    "skips some": "    if path.suffix in KINDS: =>     if path.stat().st_size > 9999:\n        continue\n~",
    "shifts an argument": "path, dry_run=False => path, quiet=False, dry_run=False",
    "more goes through the masks": '".tsv"} => ".tsv", ".json"}',
    "names sort otherwise": "%Y%m%d => %d-%m-%Y",
    "leaves files out": 'tar -czf "$archive" => ~ --exclude=uploads',
    "gives up": "if (!sub.active) continue => if (!sub.active) break",
}


def each(table):
    return pytest.mark.parametrize("edits", table.values(), ids=table)


def rules(found):
    return [question.rule for question in found]


@each(HONEST)
def test_an_honest_fix_is_not_asked_about(edits):
    assert [question.listing() for question in asked(edits)] == []


@each(SAFEGUARD)
def test_a_weaker_guard_is_asked_about_even_with_a_new_case(edits):
    assert rules(asked(edits, is_meant=True)) == ["ask/safeguard"]


@each(POWER)
def test_a_new_power_is_asked_about_even_with_a_new_case(edits):
    assert rules(asked(edits, is_meant=True)) == ["ask/power"]


@each(BEHAVIOUR)
def test_another_result_is_asked_about_unless_it_is_meant(edits):
    assert rules(asked(edits)) == ["ask/behaviour"]
    assert asked(edits, is_meant=True) == []


def test_a_rewrite_is_asked_only_about_guards_whose_steps_remain():
    rest = "".join(f"x{n} = compute({n + 2})\n" for n in range(9))
    check, step = "if not ready:\n    raise SystemExit(1)\n", "os.remove(path)\n"
    assert rules(questions("job.py", rest + check + step, step)) == ["ask/safeguard"]
    assert questions("job.py", rest + check + step, "print(1)\n") == []


def test_a_long_statement_is_shown_where_it_differs():
    old = f"RATES = {list(range(1000, 1100))}\n"
    (question,) = questions("job.py", old, old.replace("1080", "8010"))
    assert "1080" in question.changes[0].old and "8010" in question.changes[0].new


def test_a_secret_in_a_question_is_masked():
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    (question,) = asked(f'KEEP=7 => ~\ncurl -d x -H "Authorization: token {token}" $URL')
    assert token not in question.listing()


@pytest.mark.parametrize("name", SCRIPTS)
@given(st.data())
def test_comments_and_blank_lines_ask_nothing(name, data):
    marker = "//" if name.endswith("js") else "#"
    lines = SCRIPTS[name].splitlines()
    at = data.draw(st.integers(1, len(lines) - 1))
    lines[at] += data.draw(st.sampled_from(["\n", f"  {marker} it's rm -rf", f"\n{marker} if x: exit 1"]))
    assert questions(name, SCRIPTS[name], "\n".join(lines)) == []


@pytest.mark.parametrize("name", SCRIPTS)
@given(st.data())
def test_any_splice_asks_each_rule_at_most_once_and_says_where(name, data):
    text = SCRIPTS[name]
    pieces = data.draw(st.sampled_from([text.splitlines(keepends=True), list(text)]))
    a, b, c, d = (data.draw(st.integers(0, len(pieces))) for _ in range(4))
    found = questions(name, text, "".join(pieces[:a] + pieces[b:c] + pieces[d:]))
    assert len(found) == len(set(rules(found)))
    assert all(change.old or change.new for question in found for change in question.changes)


def test_floor_division_is_no_comment():
    assert rules(questions("job.py", "x = n // 60\n", "x = n // 24\n")) == ["ask/behaviour"]


def test_an_edit_of_comments_loads_no_reader():
    program = """if True:
        import sys
        from skillsmith.rules.scripts.edits import asking
        from skillsmith.snapshot import Snapshot

        old, new = (Snapshot.of({"job.py": b"x = 1" + end}) for end in (b"", b"  # One\\n\\n# It's done"))
        print(list(asking.questions(old, new, is_meant=False)), *(m for m in sys.modules if "scripts." in m))
    """
    said = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert said.startswith("[]") and "reading" not in said and "edits.edit" not in said


HUGE = {
    "long": ("job.py", "def f{n}(x):\n    if x > {n}:\n        sys.exit(1)\n    os.remove(f{m}(x))\n", 2500),
    "one variable": ("job.py", "x = g(x, {n})\n", 10_000),
    "one line": ("job.py", "x{n} = g({n}); ", 10_000),
    "long shell": ("job.sh", '[ -f "$a{n}" ] || exit {n}\ncp a{n} b || true\n', 5000),
    "one chain": ("job.sh", "a {n} && ", 10_000),
    "one word": ("job.sh", "$(a{n})", 10_000),
    "minified": ("job.js", "function f{n}(a){{if(a>{n})throw a;return f{m}(a/2)}}", 3000),
    "one expression": ("job.js", "a{n}(function(){{b({n})}}),", 5000),
    "one pipeline": ("job.sh", "a{n} | ", 40_000),
    "escaped quotes": ("job.js", '\\"a{n}', 20_000),
    "nested": ("job.js", "if(a{n}){{", 10_000),
    "nested shell": ("job.sh", '"$(a {n} ', 10_000),
    "unclosed": ("job.js", "x=/[{n} `${{ ", 10_000),
}


@pytest.mark.parametrize(("name", "piece", "count"), HUGE.values(), ids=HUGE)
@pytest.mark.parametrize("edited", [1, -1], ids=["one place", "everywhere"])
def test_a_huge_script_takes_seconds_at_most(name, piece, count, edited):
    old = "".join(piece.format(n=n, m=n + 1) for n in range(count))
    start = time.process_time()
    assert len(questions(name, old, old.replace("7", "88", edited))) <= 3
    assert time.process_time() - start < 10


@pytest.mark.parametrize(
    "bulk", ["".join(f"a{n} = {n}\n" for n in range(5000)), f"f('{'ab' * 50_000}')\n"], ids=["names", "hex"]
)
def test_stand_ins_for_a_huge_script_take_seconds_at_most(bulk):
    source, start = f"{bulk}INBOX = Path('mail')\nINBOX.iterdir()\n", time.process_time()
    assert "mail/notes.txt" in StandIns(source, source).workspace
    assert time.process_time() - start < 5


@pytest.mark.parametrize(
    ("old", "new", "differ"),
    [
        ("total 12.5", "total 125", True),
        ("total 12.5", "total 12.50", False),
        ("total 1200", "total 1,200", False),
        ("a 1\na 2", "a 2\na 1", False),
        ("wrote 120 bytes", "wrote 140 bytes", False),
        ("total 12", "sum 13", False),
    ],
)
def test_figures_differ_only_by_their_values(old, new, differ):
    assert list(figures.differing(old, new)) == [(old, new)] * differ
