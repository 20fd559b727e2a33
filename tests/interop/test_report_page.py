"""The audit's page in a real browser: Chromium from PATH, driven by Playwright."""

import pytest

from tests.interop import browsers
from tests.reports import sample

pytestmark = pytest.mark.interop


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with browsers.chromium(tmp_path_factory.mktemp("chromium")) as browser:
        yield browser


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page. It must fetch nothing, and raise no error and no complaint of its own policy."""
    path, events, contexts = tmp_path / "audit.html", [], []

    def visit(html, **options):
        path.write_text(html, "utf-8")
        contexts.append(browser.new_context(**options))
        tab = contexts[-1].new_page()
        tab.on(
            "request",
            lambda request: request.url.split("?")[0] == path.as_uri() or events.append(request.url),
        )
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
    assert names(tab, "due") == ["invoice-filer", "release-notes", "release-notes"]

    tab.get_by_role("radio", name="Red").check()
    assert names(tab, "due") == ["invoice-filer"]
    assert names(tab, "skills") == ["invoice-filer", "link-checker", "dump-sweeper"]
    assert tab.locator("#coming .panel").inner_text().strip() == "Nothing matches the filter."

    tab.get_by_role("radio", name="Yellow").check()
    tab.get_by_role("searchbox").fill(" LINK")
    assert names(tab, "overdue") == names(tab, "coming") == names(tab, "skills") == ["link-checker"]
    assert tab.locator("#matches").inner_text() == "1 of 6 skills"

    tab.get_by_role("radio", name="All").check()
    assert tab.locator(".kind b:visible").all_inner_texts() == ["drift/missing-file"]


def totals(tab):
    return {
        one.get_attribute("data-total"): int(one.locator("b").inner_text())
        for one in tab.locator("nav a").all()
    }


def test_the_totals_follow_the_filters_and_lead_to_what_they_count(visit, html):
    tab = visit(html)
    assert totals(tab) == {"refused": 1, "due": 3, "overdue": 1, "drafts": 1, "coming": 5, "errors": 1}
    assert totals(visit(html, java_script_enabled=False)) == totals(tab)
    for id, count in totals(tab).items():
        tab.locator(f"nav [data-total={id}]").click()
        tab.locator(f"#{id}:focus").wait_for()
        assert tab.locator(f"#{id} [data-skill]:visible").count() == count

    tab.get_by_role("searchbox").fill("release")
    assert totals(tab) == {"refused": 0, "due": 2, "overdue": 0, "drafts": 0, "coming": 0, "errors": 0}
    assert tab.locator("nav").get_by_role("link").all_inner_texts() == ["2\ndue"]

    tab.get_by_role("searchbox").fill("")
    tab.get_by_role("checkbox").check()
    assert (names(tab, "due"), totals(tab)["coming"]) == (["invoice-filer"], 0)


def test_a_whole_name_finds_that_skill_alone(visit, project):
    tab = visit(sample.rendered(sample.namesakes(project)))
    everyone = ["pdf", "pdf-forms", "read-pdf"]
    for text, found in (("pd", everyone), ("PDF", ["pdf"]), ("pdf*", everyone), ("p*-f", ["pdf-forms"])):
        tab.get_by_role("searchbox").fill(text)
        assert names(tab, "due") == names(tab, "skills") == found
    tab.get_by_role("searchbox").fill("pdf")
    assert tab.locator("#matches").inner_text() == "1 of 3 skills; pdf* finds 2 more"


def test_a_link_to_a_skill_opens_it_whatever_the_filter(visit, html):
    tab = visit(html)
    tab.goto(tab.url + "?skill=link#skill-weekly-report")
    assert tab.locator(".skill[open]:visible .title b").all_inner_texts() == ["weekly-report"]


def test_a_screen_reader_gets_the_counts_of_each_version(visit, html):
    tab = visit(html)
    tab.goto(tab.url + "#skill-dump-sweeper")
    card = tab.locator(".skill[open]")
    assert card.get_by_role("rowheader").all_inner_texts() == ["0.1.1 16 Jan 2027", "0.1.0 7 Jan 2027"]
    assert card.get_by_role("row", name="0.1.0 7 Jan 2027 3 2 0 0 1").count() == 1


def test_a_deadline_sits_where_its_date_is_on_the_axis(visit, html):
    tab = visit(html)
    lane = tab.locator("#coming li", has_text="Reviews count as features")
    dot, tick = lane.locator("circle").bounding_box(), tab.locator(".axis div > span").nth(2).bounding_box()

    assert (
        lane.locator("time").text_content()
        == tab.locator(".axis time").nth(1).text_content()
        == "22 Mar 2027"
    )
    assert dot["x"] + dot["width"] / 2 == pytest.approx(tick["x"], abs=1.5)


def test_follows_the_colour_scheme(visit, html):
    tab = visit(html)

    def ink():
        return tab.evaluate("Number(getComputedStyle(document.body).color.match(/\\d+/))")

    assert ink() < 64
    tab.emulate_media(color_scheme="dark")
    assert ink() > 192


def test_reads_without_its_script(visit, html):
    tab = visit(html, java_script_enabled=False)
    assert len(names(tab, "skills")) == 6
    assert not tab.locator("#filters").is_visible()
    tab.locator("#skill-weekly-report summary").click()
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
