"""The audit's page in a real browser: Chromium from PATH, driven by Playwright."""

import shutil

import pytest

from tests.reports import sample

pytestmark = pytest.mark.interop

OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert chromium, "these tests need Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page. It must fetch nothing, and raise no error and no complaint of its own policy."""
    path, events, contexts = tmp_path / "audit.html", [], []

    def visit(html, **options):
        path.write_text(html, "utf-8")
        contexts.append(browser.new_context(**options))
        tab = contexts[-1].new_page()
        tab.on("request", lambda request: request.url == path.as_uri() or events.append(request.url))
        tab.on("console", lambda message: events.append(message.text))
        tab.on("pageerror", events.append)
        tab.goto(path.as_uri())
        return tab

    visit.events = events
    yield visit
    for context in contexts:
        context.close()
    assert events == []


@pytest.fixture
def html(project):
    return sample.rendered(sample.lived_in(project))


def names(tab, section):
    selector = "#skills .title b:visible" if section == "skills" else f"#{section} .name:visible"
    return tab.locator(selector).all_inner_texts()


def test_filters_by_signal_and_by_skill(visit, html):
    tab = visit(html)
    assert names(tab, "due") == ["invoice-filer", "release-notes", "release-notes", "link-checker"]

    tab.get_by_role("radio", name="Red").check()
    assert names(tab, "due") == ["invoice-filer"]
    assert names(tab, "skills") == ["invoice-filer", "dump-sweeper"]
    assert tab.locator("#coming .panel").inner_text().strip() == "Nothing matches the filter."

    tab.get_by_role("radio", name="Yellow").check()
    tab.get_by_role("searchbox").fill(" LINK")
    assert names(tab, "due") == names(tab, "coming") == names(tab, "skills") == ["link-checker"]
    assert tab.locator("#matches").inner_text() == "1 of 6 skills"

    tab.get_by_role("radio", name="All").check()
    assert tab.locator(".kind b:visible").all_inner_texts() == ["drift/missing-file"]


def test_works_from_the_keyboard(visit, html):
    tab = visit(html)
    tab.keyboard.press("/")
    tab.keyboard.type("dump")
    for key in ("Tab", "ArrowRight", "ArrowRight", "Tab", "Enter"):
        tab.keyboard.press(key)
    tab.locator(".skill[open] summary:focus").wait_for()

    assert tab.locator(".skill[open] .row[data-signals]:visible b").all_inner_texts() == ["O002"]
    assert tab.locator(".skill[open] del").inner_text() == "core.*"
    tab.keyboard.press("Enter")
    assert tab.locator(".skill[open]").count() == 0


def test_a_deadline_sits_where_its_date_is_on_the_axis(visit, html):
    tab = visit(html)
    lane = tab.locator("#coming li", has_text="Reviews count as features")
    dot, tick = lane.locator("circle").bounding_box(), tab.locator(".axis div > span").nth(2).bounding_box()

    assert lane.locator("time").inner_text() == tab.locator(".axis time").nth(1).inner_text() == "22 Mar"
    assert dot["x"] + dot["width"] / 2 == pytest.approx(tick["x"], abs=1.5)


def test_follows_the_colour_scheme_and_fits_a_phone(visit, html):
    tab = visit(html, viewport={"width": 340, "height": 700})
    tab.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert tab.evaluate("document.documentElement.scrollWidth") == 340

    def ink():
        return tab.evaluate("Number(getComputedStyle(document.body).color.match(/\\d+/))")

    assert ink() < 64
    tab.emulate_media(color_scheme="dark")
    assert ink() > 192


def test_reads_without_its_script(visit, html):
    tab = visit(html, java_script_enabled=False)
    assert len(names(tab, "skills")) == 6
    assert not tab.locator("#filters").is_visible()
    tab.locator(".skill", has_text="weekly-report").locator("summary").click()
    assert "“风险”一栏的措辞太含糊" in tab.locator(".skill[open]").inner_text()


def test_a_ledgers_text_is_only_text(visit, project):
    tab = visit(sample.rendered(sample.hostile(project)))
    tab.get_by_role("searchbox").fill('"x">&')
    tab.locator("#due .name").first.click()
    tab.locator(".skill[open]").wait_for()

    assert tab.locator(".skill .row p.text").all_inner_texts()[:3] == list(sample.HOSTILE)
    assert tab.title().startswith("project")
    assert [tab.locator(tag).count() for tag in ("script", "h1", "img", "b.x")] == [1, 1, 0, 0]


def test_the_policy_stops_a_script_that_is_not_ours(visit, html):
    tab = visit(html.replace("<main>", "<main>" + sample.HOSTILE[0]))
    assert tab.title().startswith("project")
    assert "Content Security Policy" in visit.events.pop()


def test_a_thousand_skills_are_folded_and_all_within_reach(visit, project):
    tab = visit(sample.rendered(sample.large(project, 1000)))
    assert [len(names(tab, section)) for section in ("due", "coming", "skills")] == [6, 8, 50]

    tab.get_by_role("searchbox").fill("0999")
    assert names(tab, "coming") == names(tab, "skills") == ["skill-0999"]
    tab.get_by_role("searchbox").fill("")

    tab.locator("#due").get_by_role("button", name="Show all 100").click()
    assert len(names(tab, "due")) == 100
    tab.locator("#due .name", has_text="skill-0990").click()
    assert tab.locator(".skill[open]:visible .title b").inner_text() == "skill-0990"
    assert 0 < tab.locator(".skill[open]").bounding_box()["y"] < 200
