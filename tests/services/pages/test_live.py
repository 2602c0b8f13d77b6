"""The lobby and a tournament's pages follow feeds, and ask for nothing while nothing happens."""

from playwright.sync_api import expect

from tests.services.pages.events import Event
from tests.services.pages.visitors import PHONE
from tests.serving import Served

# Headless Chromium hides no tab by itself.
TAB = """
let hidden = false;
Object.defineProperty(document, "hidden", { get: () => hidden });
window.hide = (now) => {
  hidden = now;
  document.dispatchEvent(new Event("visibilitychange"));
};
window.asked = [];
window.feeds = new Set();
const { fetch: realFetch } = window;
window.fetch = (address, options) => {
  asked.push(String(address));
  if (String(address).includes("/events")) {
    feeds.add(options.signal);
    options.signal.addEventListener("abort", () => feeds.delete(options.signal));
  }
  return realFetch(address, options);
};
"""
# The page's clock is put forward but not the server's, so its feeds would seem to be silent.
NO_WATCHDOG = """
const { setTimeout: realTimeout } = window;
window.setTimeout = (work, ms, ...rest) => (ms === 45_000 ? 0 : realTimeout(work, ms, ...rest));
"""
SETTLED = "(count) => feeds.size === count"


def tab(page):
    page.add_init_script(TAB)


def timed_tab(page):
    page.clock.install()
    page.add_init_script(NO_WATCHDOG)
    tab(page)


def test_an_idle_page_asks_for_nothing_and_a_change_shows(tmp_path, nats_server, visit):
    with Served(tmp_path, nats=nats_server.url) as site:
        event = Event(site, "Quiet", ["Ann", "Bob"], rounds=2, cardboard=True)
        link = event.post("/sheet")["links"][0]["link"]
        lobby, entrant, hall, desk = visitors = [
            visit(address, prepare=timed_tab, refusals=True, **options)
            for address, options in [
                (site.url, {}),
                (link, PHONE),
                (f"{event.page}/hall", {}),
                (event.desk, {}),
            ]
        ]
        stages = {lobby: "#tournaments", entrant: "#stage", hall: "#stage", desk: "#stage"}
        event.post("/rounds")
        for visitor, stage in stages.items():
            visitor.sees(stage, "Round 1 of 2")
        entrant.sees("#entrant", "table 1")

        for visitor in visitors:
            assert falls_quiet(visitor.page)

        site.kill()
        for visitor in visitors:
            visitor.sees("#notice", "The server can't be reached. Trying again")
        site.start()
        event.post("/results", scores={"Ann": 30, "Bob": 20})
        for visitor, stage in stages.items():
            visitor.sees(stage, "Round 1 of 2 is over")
            expect(visitor.page.locator("#notice")).to_be_empty()


def falls_quiet(page):
    """Whether an hour of the page's time passes with no request, once it has caught up."""
    for _ in range(5):
        page.evaluate("asked.length = 0")
        page.clock.fast_forward(3_600_000)
        page.wait_for_timeout(100)
        if not page.evaluate("asked.length"):
            return True
    return False


def test_of_all_hidden_tabs_only_an_entrants_last_has_a_feed(site, visit):
    event = Event(site, "Hidden", ["Ann", "Bob"])
    link = event.post("/sheet")["links"][0]["link"]
    first = visit(link, prepare=tab).page
    hall, last = first.context.new_page(), first.context.new_page()
    for page, address in ((hall, f"{event.page}/hall"), (last, link)):
        tab(page)
        page.goto(address)
    for page, feeds in ((hall, 0), (first, 1), (last, 1)):
        page.wait_for_function(SETTLED, arg=1)
        page.evaluate("hide(true)")
        page.wait_for_function(SETTLED, arg=feeds)
    first.wait_for_function(SETTLED, arg=0)

    game = event.post("/rounds")["links"][0]["game"]
    expect(last).to_have_title("Your table is ready · Hidden · Little Town")
    expect(hall.locator("#stage")).to_have_text("Not begun")
    hall.evaluate("hide(false)")
    expect(hall.locator("#stage")).to_contain_text("Round 1")
    last.evaluate("hide(false)")
    expect(last).to_have_url(f"{site.url}/games/{game}")
