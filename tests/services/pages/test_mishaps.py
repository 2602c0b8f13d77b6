"""Wrong links, lost servers, stale and double clicks, and names that look like markup."""

import httpx
from playwright.sync_api import expect

from tests.commands import run
from tests.services.pages.visitors import PHONE, link
from tests.serving import Served

AWKWARD = ["<img src=x onerror=alert(1)>", "\"'&amp;</script>$body " + "W" * 18, "שלום 小镇"]


def moves_made(site, game):
    with site.client() as client:
        return [event.played for event in client.history(game) if event.played]


def test_a_double_click_makes_one_move(site, visit):
    game, tokens = site.create(variant="standard", seed=1)
    red = visit(link(site, game, tokens["Red"]))
    red.press("Worker 1, between")
    red.page.locator('.lit[data-pick="cell:B2"]').dblclick()
    red.is_at(1)
    # A slow double click: its second half comes after the first has been answered.
    red.press("Cycle a deck")
    red.page.locator(".answer").first.click()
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
    red.sees("#notice", "The game had moved on")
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
    for token in (tokens["Red"][:-4], tokens["Red"], "п%0A"):
        lost.page.goto("about:blank")
        lost.page.goto(link(site, game, token))
        lost.sees("#notice", "you are only watching")
        lost.sees("#headline", "Red is to place a worker")
    lost.page.goto(link(site, other) + "#move=999")
    lost.is_at(0)
    lost.press("Fork from here")
    lost.page.get_by_label("Operator token").fill("a-guess")
    lost.press("Fork")
    lost.sees("dialog [role=alert]", "not known here")


def test_a_page_outlives_its_server_and_catches_up(visit, tmp_path):
    with Served(tmp_path) as first:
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


def test_names_stay_text_and_fit_a_phone(site, visit):
    game, tokens = site.create(AWKWARD, clock={"bank": 600_000})
    player = visit(link(site, game, tokens[AWKWARD[0]]), **PHONE)
    expect(player.page.locator(".mat h3")).to_have_text(AWKWARD)
    expect(player.page.locator(".mat .clock").last).to_have_text("10:00")
    player.sees(".mat.moving .clock", "9:5")
    player.pick("cell:B2")
    player.sees("#story", f"{AWKWARD[0]} gathers at B2")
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
