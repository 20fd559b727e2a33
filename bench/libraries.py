"""Made-up libraries, ledgers and histories. They are the same on every run."""

from __future__ import annotations

import random
import shutil
import subprocess
from pathlib import Path

from bench.measure import Timing, ours, run

_PROSE = (
    "read the report before you change any file and check that each result matches what the user asked for "
    "then write a short summary with the reasons for every choice so that another person can follow it later"
)


def generate(root: Path, count: int) -> Path:
    """Like public skills: some 7 KB of text; half have references, one in five a script, one in 30 drift."""
    chance = random.Random(count)
    for number in range(count):
        name = f"skill-{number}"
        files = {"SKILL.md": f"---\nname: {name}\ndescription: {_sentence(chance)}\n---\n{_page(chance)}"}
        if number % 2:
            for topic in ("guide", "details"):
                files[f"references/{topic}.md"] = _page(chance)
                files["SKILL.md"] += f"\nSee [the {topic}](references/{topic}.md).\n"
        if number % 5 == 0:
            files["scripts/tool.py"] = _script(chance)
            files["SKILL.md"] += (
                f"\n```bash\npython scripts/tool.py --option-{1 if number % 30 else 99} x\n```\n"
            )
        for path, text in files.items():
            target = root / "skills" / name / path
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(text)
    return root


def given_or_generated(root: Path, skills: Path | None) -> Path:
    if skills is None:
        return generate(root, 1000)
    shutil.copytree(
        skills, root / "skills", symlinks=True, ignore=shutil.ignore_patterns(".git", ".skillsmith")
    )
    return root


def govern(root: Path) -> Timing:
    run(root, "git", "init", "--quiet")
    return ours(root, "adopt", "--all")


def counter(root: Path, name: str = "counter") -> Path:
    """A script skill, in the library of a repository that may be new."""
    root.mkdir(exist_ok=True)
    run(root, "git", "init", "--quiet")
    ours(root, "new", name, "--description", "Count files.", "--script")
    return root / "skills" / name


def open_change(root: Path, name: str = "counter") -> None:
    """A draft with a changed script and two small cases."""
    ours(root, "revise", name)
    draft = root / ".skillsmith" / "drafts" / "skills" / name
    with (draft / "scripts" / "main.py").open("a") as script:
        script.write("# Changed.\n")
    cases = draft / "tests" / "cases.yaml"
    if "lists" not in cases.read_text():
        cases.write_text(cases.read_text() + "- {name: lists, files: {a.md: x}, args: [--list]}\n")


def add_rows(skill: Path, count: int) -> None:
    """Half runs, half observations, committed."""
    chance, ledger = random.Random(count), skill / "LEARNINGS.md"
    numbers = range(2, count // 2 + 2)
    runs = "".join(f"| R{n:03} | 2027-01-04 | 0.1.0 | weekly | exit 0, 0.4 s | O{n:03} |\n" for n in numbers)
    rest = "| line 7 | | watching | 2099-01-01 |\n"
    seen = "".join(
        f"| O{n:03} | 2027-01-04 | R{n:03} | yellow | noise | {_sentence(chance)} {rest}" for n in numbers
    )
    text = ledger.read_text().replace("\n## Observations", f"{runs}\n## Observations")
    ledger.write_text(text.replace("\n## Rules", f"{seen}\n## Rules"))
    run(skill, "git", "commit", "--quiet", "--all", "--message", "Add rows")


def add_commits(root: Path, count: int) -> None:
    """Other people's work, on top of the skill's history."""
    stream = ""
    for n in range(count):
        stream += f"commit refs/heads/main\ncommitter Bench <bench@example.com> {1_800_000_000 + n} +0000\n"
        stream += "data 4\nWork\n" + ("" if n else "from refs/heads/main^0\n")
        stream += f"M 100644 inline src/{n % 20}/{n % 500}.txt\ndata {len(str(n))}\n{n}\n"
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input=stream.encode(), check=True)
    run(root, "git", "reset", "--quiet", "--hard")


def _sentence(chance: random.Random) -> str:
    return " ".join(chance.choices(_PROSE.split(), k=chance.randint(8, 20))).capitalize() + "."


def _page(chance: random.Random) -> str:
    def section() -> str:
        bullets = "".join(f"- {_sentence(chance)}\n" for _ in range(5))
        text = f"{_sentence(chance)} {_sentence(chance)}\n\n{bullets}"
        return f"\n## {_sentence(chance)[:24]}\n\n{text}\n```sh\ngit status\n```\n"

    return "".join(section() for _ in range(chance.randint(4, 18)))


def _script(chance: random.Random) -> str:
    step = 'def step_{0}(items):\n    """{1}"""\n    return sorted(items)[:{0}]\n\n\n'
    steps = "".join(step.format(n, _sentence(chance)) for n in range(60))
    options = "".join(f'parser.add_argument("--option-{n}", default="{n}")\n' for n in range(8))
    parser = f"parser = argparse.ArgumentParser()\n{options}print(parser.parse_args())\n"
    return f"import argparse\n\n\n{steps}{parser}"
