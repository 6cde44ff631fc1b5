"""The page in headless Chromium."""

import pytest

from c2t import report

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(offline=True)


@pytest.fixture
def show(tab, tmp_path):
    """Open a page. It must raise no error, and ask for nothing but itself."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: request.url.startswith(tmp_path.as_uri()) or faults.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def opened(html, position=None, width=1300):
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        tab.set_viewport_size({"width": width, "height": 800})
        tab.mouse.move(0, 0)
        tab.goto((tmp_path / "page.html").as_uri() + ("" if position is None else f"#{position + 1}"))
        tab.wait_for_selector(".column")
        return tab

    yield opened
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults


@pytest.fixture(scope="module")
def html(comparison):
    return report.html(comparison, "<b>games")


def test_scores_have_intervals_and_speed_and_are_charted(show, html, comparison):
    page = show(html)
    bleu = comparison.scores["<i>careless"]["bleu"]
    row = page.locator("#metrics tbody tr").nth(1)
    expect(row.locator("td").first).to_contain_text(f"{bleu.value:.1f}")
    expect(row.locator("small").first).to_have_text("{:.1f}–{:.1f}".format(*bleu.interval))
    expect(page.locator("#metrics tbody tr").first).to_contain_text("1,234")
    truer, other = (dot.bounding_box() for dot in page.locator("#chart circle").all())
    assert truer["x"] > other["x"]
    assert truer["y"] < other["y"]


def test_a_word_lights_its_cell_and_a_cell_its_words(show, html):
    page = show(html, 5)
    page.locator(".column[data-name=careful] .value").first.hover()
    expect(page.locator("#records .lit")).to_have_text(["25"])
    expect(page.locator("#tip")).to_contain_text("Ana Ruiz · points = 25")
    page.locator("td[data-field=rebounds]").hover()
    expect(page.locator(".text .lit")).to_have_text(["7", "7", "7"])


def test_a_name_in_an_outside_text_lights_its_record(show, html):
    page = show(html, 5)
    page.locator(".column").last.get_by_text("Ana Ruiz").hover()
    expect(page.locator("#records .lit")).to_have_text(["playerAna Ruiz"])


def test_faults_are_marked_by_signs_and_lines(show, html):
    column = show(html, 150).locator(".column").last
    expect(column.locator(".text .false[data-sign=✗]")).to_have_text("99")
    expect(column.locator(".text .false")).to_have_css("text-decoration-style", "wavy")
    expect(column.locator(".text .repeated[data-sign=↻]")).to_have_text("She was very good tonight.")
    expect(column.locator(".chip.omitted")).to_have_text(["∅ Ana Ruiz · rebounds = 7"])
    expect(column.page.locator(".column[data-name=careful] .badge")).to_have_count(0)


def test_plans_are_drawn(show, html):
    page = show(html, 5)
    expect(page.locator(".sequence .chip")).to_have_text(["Ana Ruiz", "venue"])
    expect(page.locator(".tree .node")).to_have_text(["D", "Elaboration"])
    expect(page.locator(".tree .chip")).to_have_text(["Ana Ruiz", "venue"])
    expect(page.locator(".arcs path")).to_have_count(2)
    page.locator(".heat canvas").focus()
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    expect(page.locator("#tip")).to_contain_text("80% on Ana Ruiz · rebounds")
    expect(page.locator("#records .lit")).to_have_text(["7"])


def test_sorting_brings_the_telling_cases_first(show, html):
    page = show(html)
    expect(page.locator("#name")).to_have_text("game-3")
    for order, first in {"errors": "game-150", "file": "game-0", "worst": "game-3", "repeated": "game-150"}.items():
        page.select_option("#sort", order)
        expect(page.locator("#name")).to_have_text(first)
    page.get_by_label("<i>careless", exact=True).uncheck()
    expect(page.locator(".column")).to_have_count(2)
    expect(page.locator("#list b").first).to_have_text("game-0")


def test_search_reads_texts_and_records(show, html):
    page = show(html)
    page.fill("#search", "(MUCH")
    expect(page.locator("mark")).to_have_text("(much")
    page.fill("#search", 'dry "219 points"')
    expect(page.locator("#list b")).to_have_text(["game-199"])
    page.fill("#search", "zebra")
    expect(page.locator("#nothing")).to_be_visible()


def test_the_keyboard_reaches_examples_and_cells(show, html):
    page = show(html)
    page.keyboard.press("j")
    expect(page.locator("#name")).to_have_text("game-150")
    assert page.url.endswith("#151")
    page.keyboard.press("/")
    page.keyboard.type("game-42")
    expect(page.locator("#name")).to_have_text("game-42")
    for key in ("Enter", "Tab", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator(".text .lit")).to_have_text(["62", "62", "62"])


def test_markup_stays_text_and_fits_a_narrow_screen(show, html, comparison):
    page = show(html, 7, width=360)
    markup = comparison.examples[7].id
    for place in ("#name", "#records td >> nth=-1", ".reference .text", ".column >> nth=-1"):
        expect(page.locator(place)).to_contain_text(markup)
    expect(page.locator("img, i, h1 b")).to_have_count(0)
    expect(page).to_have_title("<b>games · c2t compare")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_page_needs_no_references(show, comparison):
    bare = [type(example)(example.id, example.records) for example in comparison.examples[:2]]
    page = show(report.html(report.compare(bare, outputs={"mine": ["One text.", ""]})), 1)
    expect(page.locator(".column")).to_have_text(["mineNo text."])
    expect(page.locator("#chart")).to_have_count(0)
