"""Wrong links, lost servers, stale and double clicks, and names that look like markup."""

import re

import httpx
from playwright.sync_api import expect

from tests.commands import run
from tests.servers import free_port
from tests.services.pages.visitors import PHONE, link, moves_made
from tests.serving import Served

AWKWARD = ["<img src=x onerror=alert(1)>", "\"'&amp;</script>$body " + "W" * 18, "שלום 小镇"]
# A headless browser's tabs are all in sight.
HIDE = """(value) => {
  Object.defineProperty(document, "hidden", { value, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


def test_a_double_click_makes_one_move(site, visit):
    game, tokens = site.create(variant="standard", seed=1)
    red = visit(link(site, game, tokens["Red"]))
    red.press("Worker 1, between")
    red.page.locator('.lit[data-pick="cell:B2"]').dblclick()
    red.is_at(1)
    # A slow double click: its second half comes after the first has been answered.
    red.press("Cycle a deck")
    red.page.locator("#answers .answer").first.click()
    red.is_at(2)
    red.page.get_by_role("button", name="End turn").hover()
    red.page.mouse.down(click_count=2)
    red.page.mouse.up(click_count=2)
    red.press("Cycle a deck")
    red.sees("#prompt", "Which deck")
    assert moves_made(site, game) == ["gather B2 from 1", "cycle gather 1"]


def test_a_stale_click_is_explained_and_the_page_catches_up(site, visit):
    game, tokens = site.create()
    red = visit(
        link(site, game, tokens["Red"]),
        refusals=True,
        prepare=lambda page: page.route("**/events?*", lambda _: None),
    )
    red.sees("#prompt", "Gather on a lit cell")
    with site.client(tokens["Red"]) as elsewhere:
        elsewhere.move(game, "gather B2")
    red.pick("cell:E2")
    red.was_told("The game had moved on")
    red.is_at(1)
    assert moves_made(site, game) == ["gather B2"]


def test_a_move_whose_answer_is_lost_is_made_once_and_keeps_its_receipt(site, visit):
    def lose_answer(route):
        route.fetch()
        route.abort()

    game, tokens = site.create()
    red = visit(link(site, game, tokens["Red"]), refusals=True)
    red.page.route("**/moves", lose_answer, times=1)
    red.pick("cell:B2")
    red.sees("#tools", "Download my receipts (2)")
    assert moves_made(site, game) == ["gather B2", "end"]


def test_wrong_links_get_a_plain_message(site, visit):
    game, _ = site.create()
    other, tokens = site.create()
    lost = visit(link(site, "0123456789ab"), refusals=True)
    lost.sees("main", "There is no such game")
    lost.page.goto(f"{site.url}/tournaments/nothing")
    lost.sees("main", "There is no such tournament")
    lost.page.goto(f"{site.url}/games/")
    lost.sees("main", "There is no such page")
    for token in (tokens["Red"][:-4], tokens["Red"], "п%0A"):
        lost.page.goto("about:blank")
        lost.page.goto(link(site, game, token))
        lost.was_told("you are only watching")
        lost.sees("#headline", "Red is to place a worker")
    lost.page.goto(link(site, other) + "#move=999")
    lost.is_at(0)
    lost.press("Fork from here")
    lost.page.get_by_label("Operator token").fill("a-guess")
    lost.press("Fork")
    lost.sees("dialog [role=alert]", "not known here")


def test_a_page_outlives_its_server_and_catches_up(visit, tmp_path):
    with Served(tmp_path, port=free_port()) as first:
        game, tokens = first.create()
        blue = visit(link(first, game, tokens["Blue"]), refusals=True)
        blue.is_at(0)
        first.stop()
        blue.sees("#notice", "The server can't be reached. Trying again")
        run("move", "--data-dir", tmp_path, game, "gather B2", "end")
        first.start()
        blue.is_at(2)
        expect(blue.page.locator("#notice")).to_be_empty()
        expect(blue.page.locator("#story li", has_text="gathers at B2")).to_have_count(1)
        blue.pick("cell:E2")
        blue.is_at(4)
        blue.page.close()


def test_a_tab_out_of_sight_holds_no_feed_and_still_hears_of_its_turn(site, visit):
    """Six feeds would use up a browser's connections, and no tab could move."""

    def is_feed(request):
        return "/events?" in request.url

    game, tokens = site.create()
    page = visit("about:blank").page
    with page.expect_response(is_feed):
        page.goto(link(site, game, tokens["Blue"]))
    with page.expect_event("requestfailed", is_feed):
        page.evaluate(HIDE, True)
    with site.client(tokens["Red"]) as red:
        red.move(game, "gather B2")
        red.move(game, "end")
    expect(page).to_have_title("Your turn · Red, Blue · Little Town")
    with page.expect_response(is_feed):
        page.evaluate(HIDE, False)
    assert not any(page.evaluate("notices"))


def test_a_page_that_is_ahead_of_a_restored_server_starts_afresh(site, visit):
    def add_lost_record(route):
        moments = route.fetch().json()
        route.fulfill(json=[*moments, {**moments[-1], "seq": 2, "move": 1, "text": "Lost."}])

    game, _ = site.create()
    fan = visit(
        link(site, game),
        refusals=True,
        prepare=lambda page: page.route("**/timeline?*", add_lost_record, times=1),
    )
    fan.is_at(0)
    expect(fan.page.locator("#story li")).to_have_count(2)


def test_names_stay_text_and_fit_a_phone(site, visit):
    game, tokens = site.create(AWKWARD, clock={"bank": 36_000_000})
    player = visit(link(site, game, tokens[AWKWARD[0]]), **PHONE)
    expect(player.page.locator(".mat h3")).to_have_text(AWKWARD)
    expect(player.page.locator(".mat .clock").last).to_have_text("10:00:00")
    expect(player.page.locator(".mat.moving .clock")).to_have_text(re.compile(r"^9:5\d:\d\d$"))
    player.pick("cell:B2")
    player.sees("#story", f"{AWKWARD[0]} gathers at B2")
    # The buttons are made anew with each receipt, and a click on an old one is lost.
    player.sees("#tools", "Download my receipts (2)")
    player.press("Resign")
    player.press("Resign")
    player.sees("#story", f"{AWKWARD[0]} resigns")
    for address in (None, site.url):
        if address:
            player.page.goto(address)
            player.sees("#playing", AWKWARD[1])
        assert player.page.locator("img").count() == 0
        assert player.page.evaluate("document.documentElement.scrollWidth") <= 375


def test_pages_forbid_all_that_is_not_their_own(site):
    with site.http() as http:
        for path in ("/", "/games/0123456789ab", "/tournaments/open"):
            reply = http.get(path)
            policy = reply.headers["Content-Security-Policy"]
            assert "default-src 'none'" in policy
            assert "unsafe" not in policy
            assert reply.headers["Referrer-Policy"] == "no-referrer"
        script = http.get("/static/game.js")
        unchanged = {"If-None-Match": script.headers["ETag"]}
        assert (
            http.get("/static/game.js", headers=unchanged).status_code == httpx.codes.NOT_MODIFIED
        )
        assert http.get("/static/routes.py").status_code == httpx.codes.NOT_FOUND


def test_a_running_game_shows_no_audit_and_only_the_mover_gets_choices(site):
    game, tokens = site.create()
    with site.http() as anyone, site.http(tokens["Red"]) as red, site.http(tokens["Blue"]) as blue:
        assert anyone.get(f"/v1/games/{game}/audit").json()["code"] == "still-secret"
        scenes = [each.get(f"/v1/games/{game}/scene").json() for each in (anyone, red, blue)]
        legal = anyone.get(f"/v1/games/{game}/moves").json()
    assert [[choice["move"] for choice in scene["choices"]] for scene in scenes] == [[], legal, []]
