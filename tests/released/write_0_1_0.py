"""Has release 0.1.0 write the library in 0.1.0/, and records what that release shows of it.

    mkdir old && git archive 280228c | tar -x -C old
    PYTHONPATH=old python tests/released/write_0_1_0.py

The tests don't run this. It uses that release's API, and says how the stored files came about.
"""

import json
import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from freezegun import freeze_time

import skillsmith

OUTPUT = Path(__file__).resolve().with_name("0.1.0")
LAST_DAY = "2026-06-08"

SETTINGS = """\
commit_ledger: true
language: zh
templates: house
net_max_files: 50000
reflect: daily
daily_tokens: 1000000
agents:
  critic: {preset: gemini, prompt: "You review skill revisions.", max_tokens: 200000}
"""

SWEEPER = """\
---
name: sweeper
description: Delete crash dumps from the workspace. Use when a workspace is cluttered.
metadata:
  version: "1.2.0"
---

# Sweeper

Run `python3 $SKILL_DIR/scripts/sweep.py` to delete crash dumps.

```yaml skill-policy
run: python3 $SKILL_DIR/scripts/sweep.py
protect: ["README.md", "docs/"]
append_only: ["sweep.journal"]
delete: ["core.*", "*.tmp", "!keep.tmp"]
settings: {label: swept}
```
"""

SWEEP_PY = """\
import json
import os
from pathlib import Path

policy = json.loads(os.environ["SKILL_POLICY"])
patterns = [pattern for pattern in policy["delete"] if not pattern.startswith("!")]
found = {path for pattern in patterns for path in Path().glob(pattern) if path.is_file()}
for path in sorted(found - {Path("keep.tmp")}):
    path.unlink()
    with open("sweep.journal", "a") as journal:
        print(path, file=journal)
    print(policy["settings"]["label"], path)
"""

CASES = """\
- name: sweeps-a-project
  fixture: project
  env: {LANG: C}
  stubs: {gh: {stdout: "", exit: 4}}
  timeout: 60
  expect:
    exit: 0
    stdout: ["swept build.tmp"]
    not_stdout: ["keep.tmp"]
    contains: {sweep.journal: build.tmp}
"""

KEEPS_CORE_MD = """\
- name: keeps-core-md
  covers: O001
  files: {core.md: "notes", core.4711: ""}
  expect: {kept: [core.md], gone: [core.4711]}
"""

WEEKLY = """\
---
name: weekly-report
description: 把一周的工作记录整理成周报。用户提到周报时使用。
---

# 周报

1. 阅读本周的工作记录，不要改动原文。
2. 按照[格式说明](references/格式.md)起草。

```yaml skill-policy
protect: ["工作记录/"]
append_only: ["周报汇总.md"]
```
"""

CLEAR = {
    "consistency": {"checked": "compared the steps with what was done"},
    "accuracy": {"checked": "counted the items again"},
    "noise": {"checked": "read each line of the output"},
    "surprises": {"checked": "looked at stderr and the time taken"},
}


def git(*args):
    return subprocess.run(["git", *args], check=True, stdout=subprocess.PIPE).stdout


def append(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(text)


def swap(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@contextmanager
def on(day):
    os.environ["GIT_AUTHOR_DATE"] = os.environ["GIT_COMMITTER_DATE"] = f"{day}T12:00:00Z"
    with freeze_time(f"{day} 12:00"):
        yield


class Skill:
    def __init__(self, name):
        self.name = name

    def do(self, operation, *args, **options):
        return operation(skillsmith.Library("skills"), self.name, *args, **options)

    def draft(self):
        return self.do(skillsmith.revise).draft

    def apply(self, message, **options):
        skillsmith.commit(self.do(skillsmith.propose, message, planned="closes" not in options, **options))

    def observe(self, category, text, evidence, **options):
        self.do(skillsmith.observe, text, category=category, evidence=evidence, **options)

    def reflect(self, question=None, rules=(), **observation):
        found = {question: {"observations": [observation]}} if question else {}
        self.do(skillsmith.reflect, {**CLEAR, **found, "rules": list(rules)})

    def run(self, *files, trigger="manual"):
        with tempfile.TemporaryDirectory() as workspace:
            for name in files:
                append(Path(workspace, name), "text\n")
            self.do(skillsmith.run, skillsmith.Script(), trigger=trigger, workspace=Path(workspace))


def live_as_a_script(sweeper):
    with on("2026-01-05"):
        append("skills/sweeper/SKILL.md", SWEEPER)
        append("skills/sweeper/scripts/sweep.py", SWEEP_PY)
        append("skills/sweeper/tests/cases.yaml", CASES)
        append("skills/sweeper/tests/project/build.tmp", "half a build\n")
        append("skills/sweeper/tests/project/keep.tmp", "wanted\n")
        skillsmith.adopt(skillsmith.Library("skills"), ["sweeper"], language="en")
        sweeper.run("core.md", "core.17")
        sweeper.reflect(
            "accuracy",
            category="data-loss",
            text="`core.*` matches core.md",
            evidence="swept core.md",
            action="match only numbers",
            rules=["Miss some junk sooner than hit a document."],
        )
    with on("2026-01-06"):
        swap(sweeper.draft() / "SKILL.md", '"core.*"', '"core.[0-9]*"')
        append(sweeper.draft() / "tests/cases.yaml", KEEPS_CORE_MD)
        sweeper.apply("Match only numbered dumps", closes=["O001"])
        sweeper.do(skillsmith.rule, "Name each file that goes.", source="O001")
        sweeper.observe("slow", "takes a minute in a large tree", "61 s")
        sweeper.do(skillsmith.review, "O002", "drop", "the disk was busy")
        for _ in range(3):
            sweeper.run("a.tmp", trigger="weekly")
            sweeper.reflect()


def age_as_a_script(sweeper):
    with on("2026-06-02"):
        swap(sweeper.draft() / "SKILL.md", '"docs/"', '"docs/", "LICENSE"')
        sweeper.apply("Protect the licence", version="1.3.0")
        sweeper.observe(
            "noise", "prints a | b <twice> for *each* file", "line 1\nline 2", action="count them"
        )
        sweeper.observe("noise", "one line for each file", "90 lines", same_as="O003")
        sweeper.observe("threshold", "sweeps dumps that are a minute old", "core.9", review_by="2026-06-20")
        sweeper.do(skillsmith.review, "O005", "extend", "wait for the next run", until="2026-08-01")
        sweeper.observe("false-negative", "misses dumps in folders", "sub/core.3", signal="red")
        sweeper.run("core.5")


def live_in_chinese(weekly):
    with on("2026-01-12"):
        append("skills/weekly-report/SKILL.md", WEEKLY)
        append("skills/weekly-report/references/格式.md", "# 格式\n\n先写结论，再写进展。\n")
        skillsmith.adopt(skillsmith.Library("skills"), ["weekly-report"])
        weekly.reflect(
            "noise", category="wording", text="结论写得太长", evidence="第一段", rules=["先写结论。"]
        )
        weekly.reflect("noise", category="wording", text="风险一节全是套话", evidence="第三段")
    with on("2026-01-19"):
        append(weekly.draft() / "references/格式.md", "结论不超过三句话。\n")
        weekly.apply("缩短结论", closes=["O001", "O002"])
        weekly.do(skillsmith.review, "O001", "fixed", "本周的结论只有两句")
        weekly.do(skillsmith.rule, "不要写套话。", source="O002")
        weekly.do(skillsmith.rule, "先写结论", retire=True)


def age_in_chinese(weekly):
    with on("2026-06-03"):
        weekly.observe("security", "周报里写出了客户的电话", "第二段")
        append(weekly.draft() / "references/格式.md", "不写任何数字。\n")
        swap(weekly.draft() / "SKILL.md", '"工作记录/"', '"工作记录/", "*.docx"')
        weekly.apply("去掉联系方式", closes=["O003"])
    with on("2026-06-04"):
        skillsmith.commit(weekly.do(skillsmith.propose_rollback, "进度也需要数字"))


def live_from_a_template(notes):
    with on("2026-06-05"):
        notes.do(skillsmith.new, "Take meeting notes. Use after a call.", language="en")
        append(notes.draft() / "SKILL.md", "\nList the decisions first.\n")
        notes.apply("Put decisions first")
        notes.observe("experience", "owners are hard to find", "the last two calls")
        notes.do(skillsmith.review, "O001", "holds", "again today")
        Skill("counter").do(skillsmith.new, "统计文件数量。需要清点时使用。", script=True)
        Skill("counter").run("a.txt")


def main():
    assert not hasattr(skillsmith, "undo"), "put release 0.1.0 on PYTHONPATH"
    append(Path.home() / ".gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
    git("init", "--quiet", "--initial-branch=main")
    with on("2026-01-05"):
        append("skillsmith.yaml", SETTINGS)
        append("house/zh/CHANGELOG.md.j2", "# {{ name }} 的变更\n")
        git("add", "--all")
        git("commit", "--quiet", "--message", "Add the settings")
    sweeper, weekly = Skill("sweeper"), Skill("weekly-report")
    live_as_a_script(sweeper)
    live_in_chinese(weekly)
    with on("2026-06-01"):
        skillsmith.tidy(skillsmith.Library("skills"))
    age_as_a_script(sweeper)
    age_in_chinese(weekly)
    live_from_a_template(Skill("notes"))

    with on(LAST_DAY):
        library = skillsmith.Library("skills")
        names = ["counter", "notes", "sweeper", "weekly-report"]
        shown = {
            "day": LAST_DAY,
            "head": git("rev-parse", "HEAD").decode().strip(),
            "check": skillsmith.check(library).to_json(),
            "list": skillsmith.list_skills(library).to_json(),
            "audit": skillsmith.audit(library, store=False).to_json(),
            "show": {name: skillsmith.show(library, name).to_json() for name in names},
            "test": {name: skillsmith.run_cases(library, name).to_json() for name in ("counter", "sweeper")},
        }
    assert not git("status", "--porcelain")
    text = json.dumps(shown, ensure_ascii=False, indent=1).replace(str(Path.cwd()), "$ROOT")
    (OUTPUT / "shown.json").write_text(text + "\n")
    (OUTPUT / "library.fast-import").write_bytes(git("fast-export", "main"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as root:
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=home, PATH=path, GIT_CONFIG_NOSYSTEM="1")
        os.chdir(root)
        main()
