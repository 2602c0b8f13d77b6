"""A tournament as the hall and the public see it."""

from playwright.sync_api import expect

from tests.services.pages.events import FIELD, Event, passes_axe
from tests.services.pages.visitors import PHONE

# Each name on the screen, with how many lines it takes and whether all of it is in sight.
NAMES_ON_SCREEN = """() => {
  const bottom = document.getElementById("screen").getBoundingClientRect().bottom;
  return [...document.querySelectorAll("#screen bdi")].map((name) => [
    name.textContent,
    name.getClientRects().length,
    name.getBoundingClientRect().bottom <= bottom + 1,
  ]);
}"""


def test_the_hall_shows_everyone_whole_follows_the_round_and_survives_a_reload(site, visit, axe):
    event = Event(site, "Sixty-four", FIELD, cardboard=True)
    hall = visit(f"{event.page}/hall", viewport={"width": 1024, "height": 768})
    page = hall.page
    hall.sees("#title", "Entrants, 1 of")
    hall.press("Hold")
    page.keyboard.press("ArrowRight")
    event.post("/rounds")
    hall.sees("#title", "Tables, 1 of")

    shown = []
    for _ in range(int(page.locator("#title").inner_text().split()[-1])):
        expect(page.locator("h1")).to_be_in_viewport()
        expect(page.get_by_role("columnheader", name="Table")).to_be_in_viewport()
        shown += page.evaluate(NAMES_ON_SCREEN)
        page.keyboard.press("ArrowRight")
    assert sorted(name for name, _, _ in shown) == sorted(FIELD)
    assert [name for name, lines, whole in shown if lines > 2 or not whole] == []

    page.keyboard.press("ArrowRight")
    page.reload()
    hall.sees("#title", "Tables, 2 of")
    passes_axe(page, axe)


def test_a_phone_has_the_bracket_a_search_and_explained_standings(site, visit, axe):
    event = Event(site, "Cup", ["Zoë", "<b>Bob</b>", FIELD[0]], "knockout", cardboard=True)
    event.play_round()
    event.post("/penalties", name="Zoë", points=3, reason="slow play")
    phone = visit(event.page, **PHONE, color_scheme="dark")
    page = phone.page
    phone.sees("#stage", "Semi-finals are over")
    event.play_round()
    phone.sees("#champion", f"Champion: {event.tables()[0][0]}")
    expect(page.locator("#bracket h3")).to_have_text(["Semi-finals", "Final"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 375

    page.get_by_label("Find a name").fill("ZOE")
    expect(page.locator("#standings bdi")).to_have_text(["Zoë"])
    page.locator("#standings summary").click()
    expect(page.get_by_text("1 bye, worth a win. 3 points taken off: slow play.")).to_be_visible()
    passes_axe(page, axe)

    page.evaluate("window.print = () => {}; null")
    phone.press("Print the standings")
    page.emulate_media(media="print")
    expect(page.get_by_role("columnheader", name="Opposition")).to_be_visible()
    expect(page.locator("#tables")).to_be_hidden()
    expect(page.get_by_role("button")).to_have_count(0)
