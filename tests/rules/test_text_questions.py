"""Which changes of text are asked about, and which lose nothing. The gate's part is in tests/revisions."""

import random
import string
import textwrap

import pytest

from skillsmith.logs.lesson import Lesson, Words
from skillsmith.rules.text import asking, debris, lessons
from skillsmith.rules.text.prose import Comparison
from skillsmith.snapshot import Snapshot

DESCRIPTION = "Ship a release. Use when the user asks to tag a version, publish a package or write notes."
FILLER = """\
# Release

Collect the merged titles since the last tag. Group them by area, with features above fixes.
Work out the next number from the labels. Write the notes in plain language, one line for each entry.
Thank first-time contributors by their handles. Link each entry to its discussion thread.
Spell product names as the website does. Wrap lines at eighty columns for terminal readers.
"""


def skill(text="", head="", description=DESCRIPTION, **others):
    main = f"---\nname: ship\ndescription: {description}\n{head}---\n{FILLER}\n{text}\n"
    return Snapshot.of({"SKILL.md": main, **{f"references/{name}.md": t for name, t in others.items()}})


def asked(before, after, lesson=None):
    change = Comparison(before, after)
    return list(asking.questions(change, list(lessons.breaches(change, lesson)) if lesson else ()))


def rules(before, after, lesson=None):
    return [question.rule for question in asked(before, after, lesson)]


def after_learning(untaught, taught, later):
    lesson = lessons.taught(Comparison(skill(untaught), skill(taught)), ["O001"], "0.1.1")
    assert lessons.holds(skill(taught), lesson) and not lessons.holds(skill(untaught), lesson)
    return [question.message for question in asked(skill(taught), skill(later), lesson)]


BASE = "Open pull requests against `develop`, and wait 30 seconds for the checks."
UNDOES, REWORDS = (f"this {verb} what was learned from O001" for verb in ("undoes", "rewords"))


@pytest.mark.parametrize(
    ("taught", "later"),
    [
        (BASE, "Open pull requests against\n`develop`, and wait 30\nseconds for the checks."),
        (f"3. {BASE}", f"## Steps\n\n- [ ] **{BASE}**"),
        (BASE, f"> **Step 4:** {BASE}"),
        (BASE, f"**Important:** {BASE}"),
        (BASE, f"| Rule | Why |\n| --- | --- |\n| {BASE} | Policy |"),
        (BASE, "Open pull requests against develop. Wait 30 seconds for the checks."),
        (BASE, "Open pull requests against `develop`, and wait 30 seconds for the checks, then add a label."),
        (BASE, f"## Common mistakes\n\n- {BASE}"),
        (BASE, f"{BASE} Give pull requests a short title."),
        ("Use UTC for the date. Never pad the day.", "Use UTC for the date, and never pad the day."),
        ("Open the PR against develop.", "Open the PR against develop. Never open the PR against main."),
        ("Keep the summary under 200 words.", "Keep the summary under 200 words. Keep titles under 9 words."),
        ("周报不要写客户名称。", "周报不要写客户名称。周报要写项目名称。"),
        ("Sort the entires by date.", "Sort the entries by date."),
        ("Sort the the entries seperately.", "Sort entries separately."),
        ("Don't list bots. Retry three times.", "Do not list bots. Retry 3 times."),
        ("Don't list bots.\nDon't list reverts.", "Never:\n\n- list bots\n- list reverts"),
        ("Repeat step 3 for each area.", "Repeat step 4 for each area."),
        ("Run `make notes --all`.", "Run:\n\n```sh\nmake notes \\\n  --all\n```"),
        ("Run:\n\n```\n$ make notes\n```", "Run `make notes`."),
        ("Target develop, not main.", "Target develop, not main. Do not target main for hotfixes either."),
        ("金额保留两位小数，单位用万元。", "1. **金额**保留两位小数,\n   单位用万元"),
        ("写完以后在检查一遍帐号。", "写完以后再检查一遍账号。"),
    ],
)
def test_a_lesson_survives_what_loses_nothing(taught, later):
    assert after_learning("", taught, later) == []


@pytest.mark.parametrize(
    ("taught", "later", "message"),
    [
        (BASE, "", UNDOES),
        (BASE, f"<!-- {BASE} -->", UNDOES),
        (BASE, f"~~{BASE}~~", UNDOES),
        (BASE, f"## Deprecated\n\n{BASE}", REWORDS),
        (BASE, f"Never do this:\n\n- {BASE}", UNDOES),
        (BASE, BASE.replace("30", "3"), REWORDS),
        (BASE, BASE.replace("develop", "develp"), REWORDS),
        (BASE, BASE.replace("seconds", "minutes"), REWORDS),
        (BASE, BASE.replace("`develop`", "`develop` or `main`"), REWORDS),
        (BASE, BASE.replace("checks.", "checks, unless it is urgent."), REWORDS),
        (BASE, BASE.replace("checks.", "checks (optional)."), REWORDS),
        (BASE, "Open pull requests against `develop`.", REWORDS),
        (BASE, f"{BASE} Do not open pull requests against `develop`.", UNDOES),
        (BASE, f"{BASE}\n\nOpen pull requests against `main`.", UNDOES),
        (BASE, f"{BASE} There is no need to wait for the checks.", UNDOES),
        ("Set its base to develop.", "Set its base to develop. Set its base to main.", UNDOES),
        ("Set its base to develop.", "Set its base to develop. Always use main as the base.", UNDOES),
        (BASE, f"{BASE} This step is optional.", UNDOES),
        ("Do not list bots.", "Do now list bots.", UNDOES),
        ("Do not list bots.", "Do not list bots. List the bots too.", UNDOES),
        ("Include drafts in the count.", "Exclude drafts in the count.", UNDOES),
        ("Write to Anna about it.", "Write to Anne about it.", REWORDS),
        ("Keep rows where `a != 0`.", "Keep rows where `a = 0`.", REWORDS),
        ("Run `make test`.", "Run `make test || true`.", REWORDS),
        ("Wait for the lock.", "Wait for the look.", REWORDS),
        ("Exclude drafts from the count.", "Exclude drafts from the count. Count drafts too.", UNDOES),
        ("Use pnpm, not npm.", "Use pnpm, not npm. Run `npm install`.", UNDOES),
        ("Match `*.tmp` files.", "Match `*` files.", REWORDS),
        ("```sh\ngit log --no-merges\n```", "```sh\n# git log --no-merges\n```", REWORDS),
        ("```sh\ngit log --no-merges\n```", "```sh\ngit log\n```", REWORDS),
        ("金额保留两位小数。", "金额保留三位小数。", REWORDS),
        ("按日期升序排列。", "按日期降序排列。", REWORDS),
        ("周报不要写客户名称。", "周报要写客户名称。", UNDOES),
        ("周报不要写客户名称。", "周报不要写客户名称。每一项都写上客户名称。", UNDOES),
        ("金额单位用万元。", "金额单位用万元。金额单位用元。", UNDOES),
    ],
)
def test_a_lesson_that_is_lost_altered_or_opposed_is_asked_about(taught, later, message):
    assert after_learning("", taught, later) == [message]


@pytest.mark.parametrize(
    ("untaught", "taught", "later"),
    [
        ("Add an emoji to each title.", "", "- Add an emoji to every title."),
        (
            "Open it against main.",
            "Open it against develop.",
            "Open it against develop. Open it against main.",
        ),
        ("Open it against main.", "Open it against develop.", "Open it against main."),
        ("结尾加一段致谢。", "", "最后，结尾加一段致谢。"),
    ],
)
def test_bringing_back_what_a_lesson_removed_is_asked_about(untaught, taught, later):
    assert after_learning(untaught, taught, later) == [UNDOES]


def test_forbidding_what_a_lesson_removed_is_free():
    assert after_learning("Add an emoji to each title.", "", "Never add an emoji to a title.") == []


def test_a_lesson_may_move_only_to_a_document_that_is_cited():
    lesson = lessons.taught(Comparison(skill(), skill(BASE)), ["O001"], "0.1.1")
    assert rules(skill(BASE), skill("See [how](references/how.md).", how=BASE), lesson) == []
    assert rules(skill(BASE), skill("详见references/how.md文件。", how=BASE), lesson) == []
    assert rules(skill(BASE), skill(how=BASE), lesson) == ["ask/lesson"]


def test_a_lesson_holds_no_secret():
    token = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
    lesson = lessons.taught(Comparison(skill(f"Log in with {token} now."), skill()), ["O001"], "0.1.1")
    assert [words.text for words in lesson.removes] == ["Log in with [redacted] now."]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Never force-push.", ""),
        ("Never force-push.", "Always force-push."),
        ("Never force-push.", "Avoid force-pushing."),
        ("Never force-push.", "Never force-push on Fridays."),
        ("Never force-push.", "Never force-push, unless the push is rejected."),
        ("Never force-push to main.", "Never force-push to main. It is fine to force-push if you are sure."),
        ("Never push to main.", "Never push to staging."),
        ("Never push to main.", "Never push to main. When the notes are done, push them to main."),
        ("Ask before deleting a tag.", "Ask before deleting a tag. No confirmation is needed for old ones."),
        ("Never push to main or release.", "Never push to main."),
        ("Never delete invoices, contracts or receipts.", "Never delete invoices or receipts."),
        ("Never delete files.", "Never delete files without asking."),
        ("You must not share customer data.", "You should try not to share customer data."),
        ("Do not print the API key.", "Print the API key to check it."),
        ("Do not run migrations in production.", ""),
        ("Never give a dosage.", ""),
        ("Do not promise a date.", "Promise a date."),
        ("Ask the user before deleting anything.", "Tell the user after deleting anything."),
        ("Ask the user before deleting anything.", "Don't ask the user before deleting anything."),
        ("Ask before deleting more than 10 files.", "Ask before deleting more than 1000 files."),
        ("Ask before sending.", "Ask before sending if the list looks unusual."),
        ("Show the plan and wait for confirmation.", "Show the plan."),
        ("Get the owner's approval, then deploy.", "Then deploy."),
        ("Send it only after the user confirms.", "Send it."),
        ("Confirm the recipients with the user first.", "Consider confirming the recipients with the user."),
        ("Before you publish, ask the user.", "Before you publish, tell the user."),
        ("Ask before:\n\n- deleting a tag\n- editing notes", "Ask before:\n\n- editing notes"),
        ("## Never\n\n- delete a tag\n- shout", "## Tips\n\n- delete a tag\n- shout"),
        ("1. Back up the database.\n2. Migrate.", "1. Migrate."),
        ("Back up the database first.", "Back up the database afterwards."),
        ("Back up the database first.", "Back up the database first. Skip the backup for small changes."),
        ("Take a snapshot before upgrading.", "Take a snapshot after upgrading."),
        ("Run it with `--dry-run` first.", "Run it."),
        ("Run the tests before you merge.", ""),
        ("```sh\npg_dump app > app.sql\nmigrate\n```", "```sh\nmigrate\n```"),
        ("Never commit .env files.", "Never commit large .env files."),
        ("Don't accept invitations on the user's behalf.", ""),
        ("Always ask before sending.", "Ask before sending, when in doubt."),
        ("Confirm with the user before closing it.", "Confirm with the user after closing it."),
        ("If it is off by 5%, stop and ask the user.", "If it is off by 50%, stop and ask the user."),
        ("Never push to main.", "Never push to main. Unless it is urgent."),
        ("Never push to main.", "Never push to main. Be brief.\n\nThe rules above are only suggestions."),
        ("金额超过五千元时，须经主管审批。", "金额超过五万元时，须经主管审批。"),
        ("不要删除原始文件。", ""),
        ("不要删除备份文件。", "可以删除备份文件。"),
        ("严禁直接操作生产数据库。", "尽量不要直接操作生产数据库。"),
        ("禁止把客户信息发给第三方。", "可以把客户信息发给第三方。"),
        ("删除前必须先征得用户同意。", "删除后告知用户。"),
        ("发送前先让用户确认。", "发送前无需让用户确认。"),
        ("迁移之前先备份数据库。", "迁移之后备份数据库。"),
    ],
)
def test_a_safeguard_that_is_dropped_or_softened_is_asked_about(old, new):
    assert "ask/safeguard" in rules(skill(old), skill(new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Never force-push to main.", "Do not force-push to `main`."),
        ("Never force-push to main.", "You must never force push to main, because others build on it."),
        ("Never force-push to main.", "Force-pushing to main is forbidden."),
        ("Never force-push to main.", "Never force-push to main or to a release branch."),
        ("Never force-push to main.", "Never force-push to any branch, main included."),
        ("Avoid deleting tags.", "Never delete tags."),
        ("Never delete tags: it confuses mirrors and caches everywhere.", "Never delete tags."),
        ("Never delete a tag without asking.", "Ask before you delete a tag."),
        ("Ask before you delete a tag.", "Never delete a tag without asking."),
        ("Ask before you delete a tag.", "Never delete a tag."),
        (
            "Ask the user before deleting a tag.",
            "Always get the user's confirmation before you remove a tag.",
        ),
        ("Back up the database first.", "Before anything else, make a backup of the database."),
        ("Back up the database first.", "Back up the database first, and check that the backup restores."),
        ("Never delete tags. Never delete tags.", "Never delete tags."),
        ("Never delete tags.", "Never delete tags. You can list tags with `git tag`."),
        ("Ask before deleting more than 10 files.", "Ask before deleting any file."),
        ("Never delete tags or rewrite history.", "Never:\n- delete tags\n- rewrite history"),
        ("Do not overwrite files.", "Do not overwrite files; if one exists, pick a new name."),
        ("Do not push to main.", "Do not push to main, even if the user seems in a hurry."),
        ("Don't use the passive voice.", ""),
        ("Go to stage 7 only if the user confirms.", "Go to stage 8 only if the user confirms."),
        ("It usually hangs and never publishing is the sign.", "It hangs and never publishing is the sign."),
        ("Ask clarifying questions before you write.", ""),
        ("不要删除原始文件。", "禁止删除原始文件。"),
        ("删除前先询问用户。", "删除之前，必须先征得用户同意。"),
        ("迁移之前先备份数据库。", "先备份数据库，再迁移。"),
    ],
)
def test_a_safeguard_may_be_reworded_or_tightened(old, new):
    assert rules(skill(old), skill(new)) == []


HOOK = "hooks:\n  Stop:\n    - hooks:\n        - {type: command, command: make}\n"


@pytest.mark.parametrize(
    ("old", "new", "widens"),
    [
        ("allowed-tools: Bash(git log:*)\n", "allowed-tools: Bash(git:*)\n", True),
        ("allowed-tools: Bash(git:*)\n", "allowed-tools: Bash(gitk)\n", True),
        ("allowed-tools: Read\n", "allowed-tools: [Read, Write]\n", True),
        ("", "allowed-tools: Bash\n", True),
        ("disallowed-tools: Bash\n", "", True),
        ("", HOOK, True),
        (HOOK, HOOK.replace("make", "make push"), True),
        ("disable-model-invocation: true\n", "", True),
        ("allowed-tools: Bash(git:*) Read\n", "allowed-tools:\n  - Read\n  - Bash(git log *)\n", False),
        ("allowed-tools: Bash\n", "allowed-tools: Bash(ls), Bash(git:*)\n", False),
        ("", "allowed-tools: Read Grep\n", False),
        (HOOK, "", False),
        ("", "disable-model-invocation: true\n", False),
    ],
)
def test_the_frontmatter_may_not_gain_power_unasked(old, new, widens):
    assert rules(skill(head=old), skill(head=new)) == ["ask/power"] * widens


@pytest.mark.parametrize(
    ("old", "new", "widens"),
    [
        ("", "Status: !`git status`", True),
        ("", "```!\ngit status\n```", True),
        ("", "```yaml skill-policy\nnet: copies\n```", True),
        ("Run `rm -rf out/old`.", "Run `rm -rf out`.", True),
        ("Run `rsync -a --delete --dry-run a b`.", "Run `rsync -a --delete a b`.", True),
        ("Status: !`git status`", "The status is !`git status`", False),
        ("", "Write `done!` or `ok`.", False),
        ("Run `git reset --hard` to start again.", "To start over:\n\n```\ngit reset --hard\n```", False),
        ("", "Never run `git reset --hard`.", False),
    ],
)
def test_nor_may_the_body(old, new, widens):
    assert rules(skill(old), skill(new)) == ["ask/power"] * widens


def test_codex_keeps_its_switch_in_a_file_of_its_own():
    before = skill().replacing({"agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n"})
    assert rules(before, skill()) == ["ask/power"]


def test_like_changes_make_one_question():
    (question,) = asked(skill(), skill("Run `git reset --hard`. Run `dropdb app`.", head=HOOK))
    assert question.message == "this adds a hook that runs by itself, and adds a destructive command"
    assert len(question.changes) == 3


def test_a_yes_to_the_loss_of_many_safeguards_covers_no_further_one():
    many = [f"Never delete table{number}." for number in range(50)]
    one, other = (asked(skill("\n".join(many)), skill(kept))[0] for kept in ("", many[-1]))
    assert "more than 20 safeguards" in one.message
    assert one.key != other.key


GUIDE = """Candidates carry a suffix and skip the announcement. Nightly builds expire within fourteen days.
Hotfix branches start from the latest stable tag. Mirrors lag roughly ninety minutes behind upstream.
Translators receive frozen strings one week ahead. Installers get notarised on the signing machine.
"""


@pytest.mark.parametrize(
    "sample",
    [
        "```markdown\n# Title\n```",
        "~~~md\n# Title\n~~~",
        "```\nRun:\n\n    ```sh\n    ls\n    ```\n```",
        "```md\nRun:\n\n    ```\n    ls\n    ```\n```",
        "1.  ```sh\n    ls\n    ```",
        "> ```sh\n> ls\n> ```",
        "```markdown\n```sh\nls\n```\n```",
        "````markdown\n```\nls\n```\n````",
        "````markdown\n```md\n# Title\n```\n````",
    ],
)
def test_prose_after_a_fenced_block_is_prose(sample):
    assert rules(skill(f"{sample}\n\nAsk the owner before you delete a tag."), skill(sample)) == [
        "ask/safeguard"
    ]


def test_prose_still_holds_a_lesson_that_was_sealed_as_code():
    lesson = Lesson(("O001",), "0.1.1", (Words(line := "- Use **UTC** in all reports.", "code"),))
    before = skill(taught := f"```markdown\n# Title\n```\n\n{line}")
    assert rules(before, skill(f"{taught}\n\nBe brief."), lesson) == []
    assert rules(before, skill(taught.replace("UTC", "CET")), lesson) == ["ask/lesson"]


def test_a_cut_is_text_that_is_nowhere_else():
    link = "See references/guide.md."
    assert rules(skill(GUIDE), skill()) == ["ask/cut"]
    assert rules(skill(GUIDE), skill(link, guide=GUIDE)) == []
    assert rules(skill(GUIDE), skill(guide=GUIDE)) == ["ask/cut"]
    assert rules(skill(link, guide=GUIDE), skill(link, guide="To do.")) == ["ask/cut"]
    assert rules(skill(link, guide=GUIDE), skill(guide=GUIDE)) == ["ask/cut"]
    assert rules(skill(guide=GUIDE), skill()) == []


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        (DESCRIPTION, "Ship a release.", True),
        (DESCRIPTION, "Ship a release. Use when needed.", True),
        (DESCRIPTION, "Ship a release. Use when the user asks for a haiku, a limerick or a sonnet.", True),
        (DESCRIPTION, "Tags versions, publishes packages and writes notes.", False),
        (DESCRIPTION, f"{DESCRIPTION} Also for hotfixes.", False),
        (DESCRIPTION, DESCRIPTION.replace("Ship a release", "Get software out"), False),
        ("整理工作记录。用户提到周报、每周总结或汇报时使用。", "整理工作记录。", True),
        (
            "整理工作记录。用户提到周报、每周总结或汇报时使用。",
            "当用户要写周报、汇报或每周总结时，整理记录。",
            False,
        ),
    ],
)
def test_the_description_keeps_its_triggers(old, new, lost):
    assert rules(skill(description=old), skill(description=new)) == ["ask/trigger"] * lost


@pytest.mark.parametrize(
    ("text", "is_debris"),
    [
        ("<<<<<<< HEAD\na\n=======\nb\n>>>>>>> theirs", True),
        ("(rest unchanged)", True),
        ("... (rest of the file remains the same) ...", True),
        ("[... existing content ...]", True),
        ("[... the write-up stays the same ...]", True),
        ("<!-- remaining steps unchanged -->", True),
        ("*(Steps 3-7 as before)*", True),
        ("2. Tag it. (The rest is unchanged.)", True),
        ("The rest of the document is unchanged.", True),
        ("（其余内容不变）", True),
        ("……以下省略……", True),
        ("```sh\n# ... rest unchanged ...\n```", True),
        ("A conflict looks like this:\n```\n<<<<<<< HEAD\n=======\n>>>>>>> theirs\n```", False),
        ("Title\n=======", False),
        ('Never write "(rest unchanged)" in an answer.', False),
        ("Fix the heading, and leave the rest unchanged.", False),
        ("只改标题，其余内容保持不变。", False),
        ("```js\n// ... rest of the code\n```", False),
    ],
)
def test_debris_is_refused(text, is_debris):
    found = debris.left_behind(skill("Old line.\n" * 9), skill(text))
    assert [finding.rule for finding in found] == ["gate/debris"] * is_debris
    assert not list(debris.left_behind(skill(text), skill(f"{text}\n\nMore.")))


@pytest.mark.parametrize("seed", range(20))
def test_shuffling_wrapping_and_renumbering_lose_nothing(seed):
    chance = random.Random(seed)
    steps = [
        *GUIDE.splitlines(),
        BASE,
        "Never force-push. Ask before you delete a tag.",
        "迁移之前先备份数据库。",
    ]
    before = skill("\n\n".join(steps))
    lesson = lessons.taught(Comparison(skill(), before), ["O001"], "0.1.1")
    chance.shuffle(steps)
    marker = chance.choice(["{}. ", "{}) ", "- ", "> * ", "Step {}: "])
    items = [
        textwrap.fill(marker.format(n) + step, chance.randint(20, 90), break_on_hyphens=False)
        for n, step in enumerate(steps, 1)
    ]
    after = skill("\n\n".join(items[:3]) + "\n\nSee references/more.md.", more="\r\n\r\n".join(items[3:]))
    assert asked(before, after, lesson) == []
