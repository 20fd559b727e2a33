import pytest

SCRIPT = """\
import argparse
DAYS = 30
parser = argparse.ArgumentParser()
parser.add_argument("-d", "--days", default=DAYS)
parser.add_argument("--format", choices=["text", "json"], default="text")
parser.add_argument("--out", default="reports")
parser.add_argument("--root", default=".")
parser.add_argument("--ext", default="py,js")
parser.add_argument("--limit", default=10000)
parser.add_argument("--share", default=0.8)
parser.add_argument("--name", default="")
parser.add_argument("--jobs", default=os.cpu_count())
parser.add_argument("--tries", default=1)
parser.set_defaults(tries=3)
parser.parse_args()
"""
FILES = {"scripts/scan.py": SCRIPT}
POLICY = "\n```yaml skill-policy\nsettings: {keep_reports: 12, mode: strict, follow_links: false}\n```\n"


@pytest.mark.parametrize(
    ("text", "flag"),
    [
        ("- `--days`: age (default: 7)", "--days"),
        ("- `-d, --days N`: age. Defaults to 7 days.", "--days"),
        ("- `--days`：天数（默认 7）", "--days"),
        ("- `--days`：缺省 7", "--days"),
        ("- `--days`: age. Default: **7**", "--days"),
        ("- `--days`: age (7 days by default)", "--days"),
        ("- `--days`: age\n  - Type: int\n  - Default: 7", "--days"),
        ("| Purpose | Flag | Default |\n| - | - | - |\n| Age | `--days` | 7 |", "--days"),
        ("The default for `--days` is 7.", "--days"),
        ("By default, `--days` is 7.", "--days"),
        ("The default is 7 days; change it with `--days`.", "--days"),
        ("默认 7 天，可用 `--days` 修改。", "--days"),
        ("| Option | Default |\n| - | - |\n| `--days` | `7` |", "--days"),
        ("```\n  --format {text,json}  Output (default: json)\n```", "--format"),
        ("- `--format`: text or `json` (default)", "--format"),
        ("- `--out`: folder (default `out/`)", "--out"),
        ("- `--ext`: suffixes (default: py,js,ts)", "--ext"),
        ("The `--days` option defaults to 7, and `--limit` defaults to 10000.", "--days"),
    ],
)
def test_a_wrong_default(check, text, flag):
    [finding] = check(f"## scripts/scan.py\n\n{text}", FILES)
    assert (finding.rule, finding.subject) == ("drift/default", flag)


def test_the_message_gives_both_values(check):
    [finding] = check("`python scripts/scan.py`\n\n- `--days` (default: 7)", FILES)
    assert finding.message == "the default of --days is given as 7, but scripts/scan.py has 30"
    assert (finding.line, finding.severity) == (3, "error")
    assert finding.hint == "correct the text, or change line 4 of scripts/scan.py"


SILENT = {
    "the same": "- `--days` (default: 30)\n- `--format`: default `TEXT`.",
    "an adverb": "- `--format`: by default `json` is left out",
    "no value after the word": "- `--format`: `text` default, or `json` for programs",
    "a paraphrase": "- `--root` (default: current directory)\n- `--out` (default: stdout)",
    "one path in two spellings": "- `--out` (default: `./reports/`)",
    "a comma list": "- `--ext` (default: js,py)\n- `--ext` (default: py, js)\n- `--ext` (default: all)",
    "a number's spelling": "- `--limit` (default: 10,000)\n- `--limit` (default: 10k)",
    "another unit": "- `--share` (default: 80%)",
    "a month": "- `--days` (default: 1 month)",
    "another thing's, earlier": "The default is 2 workers; change the age with `--days`.",
    "the next item's": "- `--days`: age\n- Default: 7 workers",
    "a condition": "- `--days` (default: 7 for logs)",
    "an empty sentinel": "- `--name` (default: report)",
    "computed": "- `--jobs` (default: 4)",
    "set later": "- `--tries` (default: 3)",
    "the next flag's": "- `--days`: see also `--limit` (default: 10000)",
    "the next sentence's": "Pass `--days` for age. The time-out defaults to 5.",
    "another tool's": "## Other tool\n\n- `--days` (default: 7)\n- `--depth` (default: 2)",
}


@pytest.mark.parametrize("text", SILENT.values(), ids=SILENT)
def test_no_false_alarm(check, text):
    assert check(f"## scripts/scan.py\n\n{text}", FILES) == []


@pytest.mark.parametrize(
    ("start", "wrong"),
    [("DAYS=30", True), ('DAYS="${DAYS:-30}"', True), ("DAYS=7", False), ("DAYS=$(age)", False),
     ("DAYS=30\n[ -n \"$CI\" ] && DAYS=7", False)],
)  # fmt: skip
def test_a_shell_scripts_default(check, start, wrong):
    source = f'{start}\ncase $1 in\n  --days) DAYS="$2" ;;\n  --days=*) DAYS=${{1#*=}} ;;\nesac'
    found = check("## scripts/scan.sh\n\n- `--days` (default: 7)", {"scripts/scan.sh": source})
    assert [finding.subject for finding in found] == (["--days"] if wrong else [])


def test_a_setting_after_its_number_in_chinese(check):
    assert [found.subject for found in check("保留最近 5 份报告（`keep_reports`）。" + POLICY)] == [
        "keep_reports"
    ]
    assert check("保留最近 12 份报告（`keep_reports`）。" + POLICY) == []


def test_each_list_is_held_to_its_own_script(check):
    files = {**FILES, "scripts/sweep.py": SCRIPT.replace("= 30", "= 7")}
    text = "## scan.py\n### Options\n- `--days` (default: 7)\n## sweep.py\n- `--days` (default: 7)"
    assert [finding.line for finding in check(text, files)] == [3]


@pytest.mark.parametrize(
    "source",
    [
        "import click\n@click.command()\n@click.option('--days', default=30)\ndef main(days): ...",
        "import typer\ndef main(days: int = 30): ...\ntyper.run(main)",
    ],
)
def test_click_and_typer(check, source):
    assert [f.subject for f in check("## scan.py\n- `--days` (default: 7)", {"scan.py": source})] == [
        "--days"
    ]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("`keep_reports` (default: 10) caps the folder.", "keep_reports"),
        ("`keep_reports` is 10.", "keep_reports"),
        ("It runs under `keep_reports: 10`.", "keep_reports"),
        ("It keeps the last 10 reports (`keep_reports`).", "keep_reports"),
        ("| `keep_reports` | 10 | reports kept |", "keep_reports"),
        ("`mode` is `loose`.", "mode"),
        ("- follow_links: true", "follow_links"),
    ],
)
def test_a_setting_that_differs_from_the_policy(check, text, name):
    [finding] = check(text + POLICY)
    assert (finding.rule, finding.subject, finding.line) == ("drift/default", name, 1)


@pytest.mark.parametrize(
    "text",
    [
        "`keep_reports` is 12, and `mode` is `strict`.",
        "It keeps the last 12 reports (`keep_reports`).",
        "Set `keep_reports: 5` for a small disk.",
        "`keep_reports: 0` turns reports off.",
        "- `mode`: strictness",
        "| Setting | Minimum |\n| - | - |\n| `keep_reports` | 1 |",
        "The mode is `loose` in other tools.",
        "```yaml\nkeep_reports: 5\n```",
    ],
)
def test_no_false_alarm_on_a_setting(check, text):
    assert check(text + POLICY) == []


@pytest.mark.parametrize(("default", "found"), [("9" * 400, 0), ("[{(1,): 2}]", 1)], ids=["huge", "no JSON"])
def test_a_default_that_is_no_float_or_no_json(check, default, found):
    script = SCRIPT.replace("default=10000", f"default={default}")
    text = "## `scripts/scan.py`\n\n- `--limit`: the most files (default: `1,000`)"
    assert len(check(text, {"scripts/scan.py": script})) == found
