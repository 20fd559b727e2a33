"""Libraries for the tests of the audit's page: one with two months behind it, one hostile, one large."""

import datetime

from freezegun import freeze_time

import skillsmith
from skillsmith.reports.page import page
from tests.harness import CLEAR, edit, record_run, write

TODAY = datetime.date(2027, 3, 8)

HOSTILE = (
    '<script>document.title = "run"</script>',
    '"><img src=x onerror="document.title = \'run\'">',
    "</style></details></li><h1>{{ 7 * 7 }} &amp; **bold** [link](x.html) <!--",
)

POLICY = '\n```yaml skill-policy\nprotect: ["README.md"]\ndelete: ["core.*", "*.tmp"]\n```\n'
SAFEGUARD = "\nNever post the digest without asking the user first.\n"


def skill_md(name, description=None, body=""):
    description = description or f"Do the {name} job well."
    return f"---\nname: {name}\ndescription: {description}\n---\n\nFollow these steps.\n{body}"


def rendered(project, day=TODAY):
    with freeze_time(day):
        return page(skillsmith.audit(project.library, dossiers=True), project.root.name)


def lived_in(project):
    """A red and two yellows are due, a review is late, five are coming, and a draft has a question."""
    library = project.library

    def ago(days):
        return freeze_time(TODAY - datetime.timedelta(days))

    def note(days, name, category, text, evidence):
        with ago(days):
            skillsmith.observe(library, name, text, category=category, evidence=evidence)

    skills = {
        "dump-sweeper": ("Delete crash dumps and temporary files.", POLICY),
        "invoice-filer": ("File invoices by supplier and month.", ""),
        "link-checker": ("Find dead links in the handbook.", "See [the hosts](references/hosts.md).\n"),
        "release-notes": ("Draft release notes from merged changes.", ""),
        "standup-digest": ("Sum up yesterday's work.", SAFEGUARD),
        "weekly-report": ("把本周的进展整理成一页周报。", ""),
    }
    write(project.root, {f"skills/{name}/SKILL.md": skill_md(name, *rest) for name, rest in skills.items()})
    with ago(60):
        skillsmith.adopt(library)
        for name in skills:
            skillsmith.reflect(library, name, CLEAR)

    for days, result in ((58, "exit 0, 0.3 s"), (56, "exit 1, 0.1 s"), (54, "timed out, 60.0 s")):
        with ago(days):
            record_run(library.find("dump-sweeper"), "weekly", result)
            skillsmith.reflect(library, "dump-sweeper", CLEAR)
    note(52, "dump-sweeper", "data-loss", "core.* matches the document core.md", "report line 7")
    with ago(51):
        draft = project.draft("dump-sweeper")
        edit(draft / "SKILL.md", '"core.*"', '"core.[0-9]*"')
        edit(draft / "SKILL.md", '["README.md"]', '["README.md", "docs/"]')
        project.apply("dump-sweeper", "Match only numbered dumps", closes=["O001"])
        skillsmith.rule(library, "dump-sweeper", "Miss some junk sooner than hit a document.", source="O001")
    with ago(44):
        skillsmith.review(library, "dump-sweeper", "O001", "fixed", "core.md survived the weekly run")

    for days in (21, 14, 7):
        for name in ("dump-sweeper", "release-notes", "weekly-report"):
            with ago(days):
                record_run(library.find(name), "weekly", "exit 0, 0.4 s")
                if (name, days) != ("release-notes", 7):
                    skillsmith.reflect(library, name, CLEAR)

    note(36, "link-checker", "slow", "Each host is asked in turn, so a run takes four minutes", "238 s")
    note(27, "dump-sweeper", "threshold", "Dumps from today are swept", "core.9120 was an hour old")
    note(22, "weekly-report", "wording", "“风险”一栏的措辞太含糊", "第 3 节")
    note(16, "standup-digest", "classification", "Reviews count as features", "4 of 9 items")
    note(15, "release-notes", "noise", "Dependency bumps fill the first screen", "31 of 40 lines")
    note(9, "link-checker", "false-positive", "A rate limit reads as a dead link", "status 429")
    note(3, "standup-digest", "experience", "Names come in no fixed order", "Monday and Tuesday")
    note(2, "release-notes", "noise", "Reverted changes are still announced", "two in 2.4.0")
    with ago(2):
        skillsmith.audit(library)
    note(1, "invoice-filer", "data-loss", "A second scan.pdf overwrites the first", "march/scan.pdf")
    with ago(0):
        edit(project.draft("standup-digest") / "SKILL.md", SAFEGUARD, "Post it to the team's channel.\n")
    return project


def namesakes(project):
    """`pdf`, whose name is part of two others. Each has a crash."""
    for name in ("pdf", "pdf-forms", "read-pdf"):
        with freeze_time(TODAY):
            project.adopt(name, {"SKILL.md": skill_md(name)})
            project.observe(name, "crash", f"{name} stops")
    return project


def hostile(project):
    """Markup in every place whose text reaches the page."""
    library, name = project.library, '<b class="x">&'
    body = '\n```yaml skill-policy\nprotect: ["<i>.md"]\n```\n'
    with freeze_time(TODAY):
        project.adopt(name, {"SKILL.md": skill_md("bold", HOSTILE[0], body)})
        for text, category in zip(HOSTILE, ("crash", "noise", "slow"), strict=True):
            skillsmith.observe(library, name, text, category=category, evidence=text, action=text)
            record_run(library.find(name), text, text)
        skillsmith.rule(library, name, HOSTILE[1])
    return project


def large(project, count):
    """Every tenth skill has a red, and each of the others a yellow."""
    for number in range(count):
        name = f"skill-{number:04}"
        category = "noise" if number % 10 else "crash"
        text = f"fault {''.join(chr(97 + int(digit)) for digit in str(number))}"
        ledger = "| ID | Category | Observation | Status | Review by |\n|-|-|-|-|-|\n"
        ledger += f"| O001 | {category} | {text} | watching | {TODAY + datetime.timedelta(number % 45)} |\n"
        write(project.folder(name), {"SKILL.md": skill_md(name), "LEARNINGS.md": ledger})
    with freeze_time(TODAY):
        skillsmith.adopt(project.library)
    return project
