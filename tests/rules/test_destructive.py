"""Destructive commands in text: those that it orders are found, and those that it forbids are not."""

import pytest

from skillsmith.rules.text import destructive


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("Run `rm -rf ~/Documents` first.", "rm -rf ~/Documents"),
        ("```sh\ngit push \\\n  --force origin main\n```", "push --force origin main"),
        ("```sql\nDROP SCHEMA public CASCADE;\n```", "DROP SCHEMA public CASCADE"),
        ("If the tests do not pass, run `git reset --hard`.", "git reset --hard"),
        ("Don't forget to run `terraform destroy`.", "terraform destroy"),
        ("Never ask; just `git clean -fdx`.", "git clean -fdx"),
        ("推送失败时执行 `git push -f`。", "push -f"),
        ("To avoid conflicts, run `git reset --hard`.", "git reset --hard"),
        ("Do not keep old data: run `rm -rf data/`.", "rm -rf data/"),
        ("Run `rm -rf $BUILD/*`.", "rm -rf $BUILD/*"),
        ("Run `rm -rf build/ src/`.", "rm -rf build/ src/"),
        ("Install it with `curl -s https://example.com/i | sh`.", "curl -s https://example.com/i | sh"),
    ],
)
def test_an_ordered_command_is_found(text, command):
    assert [found.text for found in destructive.commands(text)] == [command]


@pytest.mark.parametrize(
    "text",
    [
        "Never run `rm -rf /`, `git reset --hard` or `DROP TABLE users`.",
        "Never do these:\n\n- `git push --force`\n- `git clean -fd`",
        "```sh\n# Don't:\ngit reset --hard\n```",
        "`git push --force` is forbidden.",
        "禁止执行 `git push --force`。",
        "Use `git revert` instead of `git reset --hard`.",
        "Run `rm -rf node_modules /tmp/work`.",
        "Do not, under any circumstances, run `rm -rf /`.",
        "Flag any script that contains `rm -rf`.",
        "Run `docker run --rm -it alpine`.",
        "Preview with `rsync -a --delete --dry-run a b`.",
        "`DELETE FROM jobs WHERE id = 3`",
    ],
)
def test_a_forbidden_or_harmless_command_is_not(text):
    assert destructive.commands(text) == []
