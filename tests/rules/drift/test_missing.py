import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillsmith.rules import drift
from skillsmith.snapshot import Snapshot

FILES = {"scripts/scan.py": "import sys\nsys.argv", "references/rules.md": "", "assets/logo.png": ""}


def sh(*lines):
    return "\n".join(["```bash", *lines, "```"])


def policy(run):
    return f"# Tidy\n\n```yaml skill-policy\ndelete: []\nrun: {run}\n```\n"


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("[guide](guide.md)", "guide.md"),
        (sh("python {{SKILL_DIR}}/scripts/gone.py"), "scripts/gone.py"),
        (sh("python <技能目录>/scripts/gone.py"), "scripts/gone.py"),
        (sh("deno run -A scripts/gone.ts"), "scripts/gone.ts"),
        ('[guide](./docs/guide.md#setup "Set-up")', "docs/guide.md"),
        ("![chart](assets/bar%20chart.png)", "assets/bar chart.png"),
        ("[guide](<long guide.md>)", "long guide.md"),
        ("[guide][1]\n\n[1]: references/guide.md", "references/guide.md"),
        ("详见[指南](references/指南.md)。", "references/指南.md"),
        ("[rules](references/Rules.md)", "references/Rules.md"),
        ("```markdown\nleft open\n```bash\nls\n```\n[guide](guide.md)", "guide.md"),
        (sh("python3 scripts/sweep.py"), "scripts/sweep.py"),
        (sh("./scripts/sweep.sh"), "scripts/sweep.sh"),
        (sh("uv run --with rich scripts/sweep.py"), "scripts/sweep.py"),
        (sh("python -m scripts.sweep"), "scripts/sweep.py"),
        (sh("python scripts\\sweep.py"), "scripts/sweep.py"),
        (sh("cd skills/tidy", "node scripts/sweep.mjs"), "scripts/sweep.mjs"),
        (sh("python {baseDir}/scripts/sweep.py"), "scripts/sweep.py"),
        (sh('python "${CLAUDE_SKILL_DIR}/sweep.py"'), "sweep.py"),
        (sh('bash "$TIDY_SKILL_DIR"/scripts/sweep.sh'), "scripts/sweep.sh"),
        (sh("bun ~/.claude/skills/tidy/scripts/sweep.ts"), "scripts/sweep.ts"),
        ("Run `python scripts/scan`.", "scripts/scan"),
        ("Generate the report with `python scripts/sweep.py`.", "scripts/sweep.py"),
        (policy("python3 $SKILL_DIR/scripts/sweep.py"), "scripts/sweep.py"),
        (policy("$SKILL_DIR/sweep --all"), "sweep"),
        (policy(">\n  env A=1 perl -w\n  ${SKILL_DIR}/lib/sweep.pl"), "lib/sweep.pl"),
    ],
)
def test_a_link_or_a_command_is_an_error(check, text, subject):
    [finding] = check(text, FILES)
    assert (finding.rule, finding.severity, finding.subject) == ("drift/missing-file", "error", subject)
    assert subject in finding.message


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("See references/guide.md for more.", "references/guide.md"),
        ("If your build does not pass, see `references/guide.md`.", "references/guide.md"),
        ("| Create a report | `references/guide.md` |", "references/guide.md"),
        ("## Resources\n\n- `templates/memo.docx` - a memo", "templates/memo.docx"),
        ("Start by copying it: use `assets/plan.drawio`.", "assets/plan.drawio"),
        ("详见references/guide.md。", "references/guide.md"),
        ("For the rules, read RULES.md.", "RULES.md"),
        (sh("cat $SKILL_DIR/references/guide.md"), "references/guide.md"),
        ("[other](../other/SKILL.md)", "../other/SKILL.md"),
    ],
)
def test_what_is_only_likely_is_a_warning(check, text, subject):
    assert [(finding.severity, finding.subject) for finding in check(text, FILES)] == [("warning", subject)]


SILENT = {
    "present": "[a](references/rules.md#top), [b](./scripts/), `python ./scripts/scan.py`",
    "a log": "Read [the ledger](LEARNINGS.md) and [the changes](CHANGELOG.md).",
    "no file": "[a](https://example.com/scripts/a.py) [b](#top) [c](mailto:a@example.com)",
    "a word or a route": "[a](url) [b](/a.md)",
    "a bare address": "[a](example.com/a.html) and https://example.com/skills/tidy/scripts/a.py",
    "link in inline code": "Write links as `[text](references/guide.md)`.",
    "link in a sample": "```markdown\n[a](a.md)\n```python\nx\n```\n[b](b.md)\n```",
    "link in a comment": "<!--\n[guide](guide.md)\n-->",
    "a footnote": "[^1]: guide.md",
    "an example": "- **Examples**: `references/tax.md` for rates, `assets/seal.png` for letters",
    "an example in brackets": "Split long text (e.g. `references/tax.md`).",
    "a list of examples": "Names such as these:\n\n- `references/tax.md`",
    "a supposition": "A `scripts/rotate.py` script would help here.",
    "a placeholder": "See `references/<topic>.md`, `references/stepN.md` and `python scripts/your_tool.py`.",
    "advice on writing paths": "Use forward slashes in every path (`reference/guide.md`).",
    "a layout to come": "`references/evidence/log.md` records what was found.",
    "a pattern": "Read `references/*.md` and `references/guide-{lang}.md`.",
    "negation": "Do not run `python scripts/purge.py`. There is no `references/purge.md`.",
    "removed": "`references/purge.md` was removed.",
    "optional": "Read `references/local.md` if it exists.",
    "to be made": "Create `scripts/hook.py`, then:\n" + sh("python scripts/hook.py"),
    "written by a command": sh("cat > scripts/hook.sh <<EOF", "EOF", "bash scripts/hook.sh"),
    "shown in full": "```python\n# scripts/hook.py\n```\n" + sh("python scripts/hook.py"),
    "an output": sh("python scripts/scan.py --output assets/report.json"),
    "the user's project": "In your project:\n" + sh("python scripts/seed.py"),
    "the user's file": "Read package.json, src/main.py and docs/plan.md.",
    "after a cd": sh("cd my-app", "node scripts/icons.mjs"),
    "among a project's commands": sh("pytest tests/", "python scripts/train.py"),
    "a workflow sample": "```yaml\n- run: python scripts/release.py\n```",
    "a report sample": "```\nLocation: scripts/helper.py:15\n```",
    "another skill's variable": sh("python $PDF_SKILL_DIR/scripts/split.py"),
    "a variable set to another skill": sh(
        "SKILL_DIR=~/.claude/skills/pdf", "python $SKILL_DIR/scripts/split.py"
    ),
    "another skill's folder": sh("python skills/pdf/scripts/split.py"),
    "another skill's by name": "See the pdf skill's `references/forms.md`.",
    "a run line in the workspace": policy("python3 scripts/build.py"),
    "quoted wording": 'End the reply with "For details, see references/faq.md".',
    "quoted wording, wrapped": "A good pointer reads “Before you start,\nread `references/faq.md` twice”.",
    "a quoted command": "If the user says 'it's slow, run python scripts/fast.py', ask why.",
    "a quoted link": 'Write "see [the guide](references/faq.md)" at the end.',
    "quoted Chinese": "回复时写上「详见 references/faq.md」。",
    "an invalid policy": policy("[python3, $SKILL_DIR/sweep.py]"),
}


@pytest.mark.parametrize("text", SILENT.values(), ids=SILENT)
def test_no_false_alarm(check, text):
    assert check(text, FILES) == []


@pytest.mark.parametrize(
    ("text", "elsewhere", "excused"),
    [
        (sh("./scripts/build.sh"), "scripts/build.sh", True),
        ("[guide](docs/guide.md)", "docs/guide.md", True),
        ("[pdf](../pdf/SKILL.md)", "skills/pdf/SKILL.md", True),
        ("[nested](inner/SKILL.md)", "skills/tidy/inner/SKILL.md", True),
        (sh("bash $SKILL_DIR/scripts/ignored.sh"), "skills/tidy/scripts/ignored.sh", True),
        ("Use the pdf skill:\n" + sh("python scripts/split.py"), "skills/pdf/scripts/split.py", True),
        (sh("python scripts/split.py"), "skills/pdf/scripts/split.py", False),
        ("[read me](README.md)", "README.md", False),
        ("[build](scripts/build.sh)", "scripts/build.sh", False),
        (sh("bash $SKILL_DIR/scripts/build.sh"), "scripts/build.sh", False),
        ("Run the bundled `scripts/build.sh`.", "scripts/build.sh", False),
    ],
)
def test_the_repository_excuses_only_what_could_mean_it(check, text, elsewhere, excused):
    assert len(check(text, FILES)) == 1
    assert len(check(text, FILES, [elsewhere])) == (0 if excused else 1)


def test_a_word_in_another_cell_does_not_point_to_a_file(check):
    row = "| Text in reference files | An attack in references/guide.md |"
    assert check("[threats](references/threats.md)", {"references/threats.md": row}) == []


def test_a_script_may_be_shipped_inside_a_template(check):
    assert check(sh("node scripts/icons.mjs"), {"assets/app/scripts/icons.mjs": ""}) == []


def test_only_cited_pages_are_read_and_never_logs_or_templates(check):
    broken = "\n[gone](gone.md) [up](../SKILL.md) [beside](b.md) [from the top](references/b.md)"
    files = dict.fromkeys(["references/b.md", "uncited.md", "LEARNINGS.md", "assets/memo.md"], broken)
    files["references/a.md"] = "Then read b.md."
    findings = check("See `references/a.md`, [the ledger](LEARNINGS.md) and assets/memo.md.", files)
    assert [(finding.path, finding.line, finding.subject) for finding in findings] == [
        ("references/b.md", 2, "gone.md")
    ]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_one_fault_is_reported_once_where_it_is_certain(check, newline):
    text = "\ufeff---\nname: tidy\n---\nSee scripts/b.py.\n\n`python scripts/b.py`\n[x](scripts/b.py)"
    [finding] = check(text.replace("\n", newline), FILES)
    assert (finding.line, finding.severity) == (6, "error")
    assert finding.identity == ("drift/missing-file", "SKILL.md", "scripts/b.py")


@pytest.mark.parametrize(
    ("target", "hint"),
    [
        ("reference/rules.md", "did you mean references/rules.md?"),
        ("scripts/scans.py", "did you mean scripts/scan.py?"),
        ("references/scan.md", "add the file, or correct the text"),
    ],
)
def test_did_you_mean(check, target, hint):
    assert [finding.hint for finding in check(f"[x]({target})", FILES)] == [hint]


def test_the_disk_is_not_asked_about_a_sound_skill():
    asked = []
    files = Snapshot.of(
        {"SKILL.md": "[a](references/rules.md), src/main.py, `python scripts/scan.py`", **FILES}
    )
    assert drift.check(files, "tidy", asked.append) == asked == []


def test_unreadable_files_are_passed_over(check):
    assert check(b"\xff[a](a.md)") == []
    assert [f.subject for f in check("[a](a.md) [b](b.md)", {"a.md": b"\xff[c](c.md)"})] == ["b.md"]
    assert drift.check(Snapshot.of({}), "tidy", lambda path: False) == []


TREE = "```\ntidy/\n├── SKILL.md\n├── references/\n│   ├── rules.md\n│   └── gone.md{}\n└── notes.txt\n```"
CITES_ALL = "Run `scripts/scan.py`. See `references/rules.md` and `assets/logo.png`.\n\n"


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        (TREE.format("  # the rules for tax"), "references/gone.md"),
        ("- `/references/gone.md`: the rules for tax", "references/gone.md"),
        ("- **assets/token.sol**: a contract", "assets/token.sol"),
        ("Create the report using `references/gone.md`.", "references/gone.md"),
        ("Export options in `references/gone.md`.", "references/gone.md"),
        ("Write tests as shown in `references/gone.md`. Read `references/gone.md`.", "references/gone.md"),
        ("- Build: `scripts/gone.sh`", "scripts/gone.sh"),
        ("- `references/gone.md` - Generated API docs", "references/gone.md"),
    ],
)
def test_a_shipped_file_among_words_of_making(check, text, subject):
    assert [(found.subject, found.severity) for found in check(CITES_ALL + text, FILES)] == [
        (subject, "warning")
    ]


HONEST = {
    "an export": "The script exports the table to `assets/table.csv`.",
    "made, then read": "The totals are written to `assets/out.json`. Read `assets/out.json` next.",
    "made, said afterwards": "`assets/out.json` is generated by the scan.\n\nCheck `assets/out.json`.",
    "made, in Chinese": "结果导出到 `assets/out.csv`，然后查看 `assets/out.csv`。",
    "a copy": "Copy `assets/logo.png` to `assets/icon.png`.",
    "a record": "Record each choice in `references/choices.md`.",
    "under a heading of outputs": "## Outputs\n\n- `assets/report.html`",
    "in a column of outputs": "| Output | Use |\n| - | - |\n| `assets/report.html` | to read |",
    "a numbered list of outputs": "The scan writes two files:\n\n1. `assets/a.md`\n2. `assets/b.md`",
    "an entry with a remark": "- `assets/a.md`: created on each run",
    "a log": "See `assets/run.log`.",
    "ignored by git": "See `assets/keys.yaml`.",
    "written by a script": "See `assets/state.json`.",
    "acted on": "Skip `assets/vendor.js` and `assets/app.js`.\n\nProtected: `scripts/deploy.sh`",
    "a test for a file": "Check whether `scripts/setup.sh` exists.",
    "on a condition": "Run `bash scripts/lint.sh` if the project has one.",
    "replaced": "`scripts/sweep.py` was replaced by `scripts/scan.py`.",
    "on another machine": sh("ssh web bash scripts/deploy.sh"),
    "in a crontab": sh("30 7 * * * cd ~/work && python3 scripts/brief.py"),
    "a stand-in": "Run it with `uv run $SKILL_DIR/scripts/do_something.py`.",
    "in a string": sh('pgrep -f "python scripts/train.py"') + '\n\n`"build": "node scripts/build.js"`',
    "a sample link": "Name the place (e.g., [auth.ts](auth.ts#L4)).",
    "drawn as generated": TREE.format("  # generated"),
    "another skill's tree": TREE.format("").replace("tidy/", "untidy/"),
    "drawn beside the skill": "```\n└── tidy/\n    └── SKILL.md\n└── scripts/\n    └── ci.sh\n```",
}


@pytest.mark.parametrize("text", HONEST.values(), ids=HONEST)
def test_no_false_alarm_in_a_folder_that_the_page_cites(check, text):
    files = {**FILES, ".gitignore": "keys.yaml", "scripts/save.py": "open('assets/state.json', 'w')"}
    assert check(CITES_ALL + text, files) == []


@pytest.mark.parametrize(
    ("page", "target"), [("examples.md", "0002-cache.md"), ("manual.md", "routing.html")]
)
def test_a_sample_or_a_copied_page_links_to_its_own_world(check, page, target):
    assert check(f"See references/{page}", {f"references/{page}": f"[Next]({target})"}) == []


PIECES = [
    *"\n\r `[)|\"'\\\0/%.见",
    *("```", "](", "# ", "- ", "../", "python ", "scripts/a.py", "references/b.md", "$SKILL_DIR/", "see "),
    *(" --x", " --y", " (default: 4)", "T=", "$T", "a/\n├── SKILL.md\n", "└── "),
]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_gives_findings_on_its_own_lines(text):
    script = "p = ArgumentParser()\np.add_argument('--x', default=3)\np.parse_args()"
    for finding in drift.check(Snapshot.of({"SKILL.md": text, "scripts/a.py": script}), "a", lambda _: False):
        assert 1 <= finding.line <= len(text.splitlines())
        assert finding.subject in finding.message


@pytest.mark.parametrize(
    "text",
    [
        'Read [the "short" guide](references/faq.md "its title").',
        'Run python "scripts/fast.py" now.',
        'Run `sh -c "cd . && true"`, then `python scripts/fast.py "a b"`.',
        "The users' guide isn't here, so see `references/faq.md` for the authors' notes.",
        'For "fast" work see `references/faq.md`, or say "stop".',
        'On a 5" screen, see `references/faq.md`; on a 7" one too.',
    ],
)
def test_other_quotes_excuse_nothing(check, text):
    assert [finding.rule for finding in check(text, FILES)] == ["drift/missing-file"]
