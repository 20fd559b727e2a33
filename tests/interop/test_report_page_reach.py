"""The audit's page by keyboard and on a phone, in Chromium and in Firefox."""

import pytest

from tests.interop import browsers
from tests.reports import sample

pytestmark = pytest.mark.interop

DESKTOP, PHONE = 1200, 340


@pytest.fixture(
    scope="module", params=[browsers.chromium_tab, browsers.firefox_tab], ids=["chromium", "firefox"]
)
def tab(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("browser")) as tab:
        yield tab


@pytest.fixture
def path(project, tmp_path):
    path = tmp_path / "audit.html"
    path.write_text(sample.rendered(sample.lived_in(project)), "utf-8")
    return path


def visible(selector):
    return f"[...document.querySelectorAll('{selector}')].filter((one) => one.checkVisibility())"


def texts(tab, selector):
    return tab.evaluate(f"{visible(selector)}.map((one) => one.textContent.trim())")


def wait_for(tab, selector):
    """The page does a few things in a later task. This waits for ten seconds at most."""
    assert tab.evaluate(
        f"""(async () => {{
            for (let n = 0; n < 500 && !document.querySelector('{selector}'); n++)
                await new Promise((done) => setTimeout(done, 20));
            return !!document.querySelector('{selector}');
        }})()"""
    ), selector


def tab_to(tab, selector):
    for _ in range(40):
        tab.press("Tab")
        if tab.evaluate(f"document.activeElement.matches('{selector}')"):
            return
    pytest.fail(f"Tab does not reach {selector}")


def test_the_keyboard_filters_and_opens_a_skill(tab, path):
    tab.open(path, DESKTOP)
    tab.press("/", *"dump", "Tab", "ArrowRight", "ArrowRight")
    tab_to(tab, "a.name")
    tab.press("Enter")
    wait_for(tab, "#skill-dump-sweeper[open] summary:focus")

    assert texts(tab, ".skill[open] .row[data-signals] b") == ["O002"]
    tab.press("Enter")
    assert texts(tab, ".skill[open]") == []


def test_tab_reaches_every_command(tab, path):
    tab.open(path, DESKTOP)
    commands = texts(tab, ".command")
    reached = []
    for _ in commands:
        tab_to(tab, ".command")
        reached.append(tab.evaluate("document.activeElement.textContent"))
    assert reached == commands
    assert "skillsmith review link-checker O001 --holds --note TEXT" in reached


@pytest.mark.parametrize(
    ("keys", "where", "copied"),
    [
        ("Enter", "#due", "skillsmith revise invoice-filer"),
        (" ", "#overdue", "skillsmith review link-checker O001 --holds --note TEXT"),
        ("Control+c", "#drafts .hint", "skillsmith apply standup-digest --planned -m TEXT"),
    ],
)
def test_the_keyboard_copies_a_command(tab, path, keys, where, copied):
    tab.open(path, DESKTOP)
    tab_to(tab, f"{where} .command")
    tab.press(keys)
    if keys != "Control+c":
        wait_for(tab, "#status:not(:empty)")
    tab.press("/", "Control+v")
    assert tab.evaluate("document.activeElement.value") == copied


def test_a_reload_keeps_the_filters(tab, path):
    tab.open(path, DESKTOP)
    tab.press("/", *"re", "Tab", "ArrowRight", "ArrowRight")
    assert texts(tab, ".title b") == ["release-notes", "weekly-report"]
    tab.reload()
    assert texts(tab, ".title b") == ["release-notes", "weekly-report"]
    assert texts(tab, "label:has(:checked)") == ["Yellow"]


def test_a_phone_gets_all_the_counts_and_needs_no_scrolling_sideways(tab, path):
    tab.open(path, PHONE)
    assert "3 uses" in texts(tab, "#skill-dump-sweeper .newest")
    tab.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")

    assert texts(tab, "#skill-dump-sweeper .versions tr:nth-child(2) td") == ["3", "2", "0", "0", "1"]
    widest = visible("nav a, .command, .versions, summary .tag")
    edges = tab.evaluate(f"{widest}.map((one) => one.getBoundingClientRect().right)")
    assert max(*edges, tab.evaluate("document.documentElement.scrollWidth")) <= PHONE
