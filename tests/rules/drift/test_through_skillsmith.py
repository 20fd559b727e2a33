"""`skillsmith run NAME -- ARGS` in a skill's text is a command of the script that its policy starts."""

import os
import re
import subprocess
import sys

import pytest

import skillsmith
from skillsmith.rules import drift
from skillsmith.snapshot import Snapshot
from tests.harness import edit, refusal, rules

RUN = "python3 $SKILL_DIR/scripts/scan.py"
SCRIPT = "import argparse\np = argparse.ArgumentParser()\np.add_argument('--list')\np.parse_args()\n"


def unknown(text, run=RUN):
    main = f"---\nname: scan\ndescription: Scan.\n---\n\n{text}\n\n```yaml skill-policy\nrun: {run}\n```\n"
    files = Snapshot.of({"SKILL.md": main, "scripts/scan.py": SCRIPT})
    return [finding.subject for finding in drift.check(files, "scan", lambda _: False)]


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("```sh\nskillsmith run scan -- --list --fast\n```", ["--fast"]),
        ("```sh\nskillsmith run scan -- \\\n  --fast\n```", ["--fast"]),
        ("Run `skillsmith run scan --workspace docs -- --fast` first.", ["--fast"]),
        ("`skillsmith run scan -- ARGS` takes:\n\n- `--list`: names\n- `--fast`: hurry", ["--fast"]),
        ("Run `skillsmith run scan --workspace docs`, or `git log -- --fast`.", []),
        ("Run `skillsmith run scan-deep -- --fast`.", []),
    ],
)
def test_what_follows_the_dashes_is_the_scripts(text, flags):
    assert unknown(text) == flags


def test_a_script_is_not_blamed_where_the_run_line_leaves_doubt():
    text = "Run `skillsmith run scan -- --fast`."
    assert unknown(text, 'python3 -u "${SKILL_DIR}/scripts/scan.py"') == ["--fast"]
    assert unknown(text, f"{RUN} report") == unknown(text, "make") == []


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_new_skills_command_works_in_a_shell_and_is_held_to_its_script(project, language):
    project.cli("new", "counter", "--description", "Count files.", "--script", "--lang", language)
    (command,) = re.findall("```bash\n(.*)\n```", (project.folder("counter") / "SKILL.md").read_text())
    env = {**os.environ, "PATH": f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"}
    assert subprocess.run(command, shell=True, cwd=project.root, env=env, capture_output=True).returncode == 0
    assert skillsmith.show(project.library, "counter").runs[-1].result.startswith("exit 0")

    edit(project.draft("counter") / "SKILL.md", "-- --list", "-- --lits")
    assert "drift/unknown-flag" in rules(refusal(project.apply, "counter"))
