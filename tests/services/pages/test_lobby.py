"""Starting and finding games: the lobby, a player's own page and their public one."""

import re

import pytest
from playwright.sync_api import expect

from tests.commands import run
from tests.services.pages.visitors import link
from tests.serving import Served

SMALL_PHONE = {"viewport": {"width": 320, "height": 568}, "color_scheme": "dark"}
LONG_NAME = "<b>" + "W" * 37


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("town"), "--open") as served:
        yield served


def new_player(site, name):
    with site.http(site.operator) as operator:
        return operator.post("/v1/players", json={"name": name}).json()


def games_of(site, name):
    with site.http() as http:
        return http.get("/v1/games", params={"q": name}).json()["games"]


def post(site, token, game, action, **body):
    with site.http(token) as http:
        http.post(f"/v1/games/{game}/{action}", json=body).raise_for_status()


def play_turn(site, token, game):
    with site.client(token, sign=False) as client:
        while (view := client.view(game)).to_move == view.viewer:
            client.move(game, client.moves(game)[0], at=view.move)


def card(visitor, section, game):
    return visitor.page.locator(f'#{section} li:has(a[href$="/games/{game}"])')


def shown_link(visitor):
    visitor.sees("dialog:has(input[readonly])", "link")
    return visitor.page.locator("dialog input[readonly]").last.input_value()


def check_access(visitor, axe):
    page = visitor.page
    page.evaluate(f"() => {{ {axe} }}")
    found = page.evaluate("axe.run({resultTypes: ['violations']}).then((r) => r.violations)")
    assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def lose_the_reply(route):
    route.fetch()
    route.abort()


def make_private(route):
    route.continue_(post_data=route.request.post_data_json | {"private": True})


def test_a_visitor_invites_a_friend_and_then_plays_a_bot(town, visit):
    ada = visit(town.url, refusals=True)
    page = ada.page
    ada.press("Play a bot")
    page.get_by_label("Your name").fill("Ada")
    page.get_by_label("Player 2").fill("Bo")
    expect(page.get_by_label("Seat 2 is played by")).to_have_value("")
    page.get_by_text("More players, or a clock").click()
    page.get_by_label("Minutes each").fill("0.001")
    page.route("**/v1/games", lose_the_reply)
    ada.press("Start")
    ada.sees("dialog [role=alert]", "It is safe to try again")
    page.unroute("**/v1/games")
    page.reload()
    ada.press("Play a bot")
    expect(page.get_by_label("Player 2")).to_have_value("Bo")
    ada.press("Start")
    invitation = shown_link(ada)
    (started,) = games_of(town, "Ada")
    game = started["game"]
    assert started["status"] == "waiting"

    page.keyboard.press("Escape")
    page.reload()
    expect(card(ada, "yours", game)).to_contain_text("Waiting for you to join")
    ada.press("Links")
    assert shown_link(ada) == invitation
    post(town, invitation.rpartition("=")[2], game, "join")
    ada.press("Close")

    page.route("**/v1/games", make_private, times=1)
    ada.press("Play a bot")
    ada.press("Start")
    page.wait_for_selector(".cells .lit")
    against_bot = page.url.rpartition("/")[2]
    token = page.evaluate("JSON.parse(localStorage['littletown:player'])")
    post(town, token, against_bot, "resign")
    ada.press("Play again")
    ada.sees("dialog[aria-label='Play again']", "You play as Ada")
    page.get_by_role("button", name="Start", exact=True).click()
    page.wait_for_url(lambda address: against_bot not in address)
    with town.http(token) as own:
        again, _, _ = own.get("/v1/me/games").json()["games"]
    assert again["private"]
    assert {seat["name"]: seat["bot"] for seat in again["players"]} == {
        "Ada": False,
        "Medium bot": True,
    }


def test_the_operator_starts_a_game_replaces_a_link_and_aborts(site, visit):
    operator = visit(site.url, refusals=True, **SMALL_PHONE)
    page = operator.page
    expect(page.get_by_text("Only the operator, who runs this server")).to_be_visible()
    expect(page.get_by_role("button", name="Play a bot")).to_be_hidden()
    operator.press("New game")
    operator.sees("dialog", "The server printed it when it first started")
    page.get_by_label("Player 1").fill("Octavia" + "W" * 33)
    page.get_by_label("Operator token").fill("a-guess")
    operator.press("Start")
    operator.sees("dialog [role=alert]", "That operator token is not known here")
    expect(page.get_by_label("Operator token")).to_be_focused()
    page.get_by_label("Operator token").fill(site.operator)
    operator.press("Start")
    old = shown_link(operator)
    assert page.locator("dialog").evaluate("(box) => box.scrollWidth <= box.clientWidth")
    operator.press("Close")
    (started,) = games_of(site, "Octavia")
    yours = card(operator, "yours", started["game"])

    yours.get_by_role("button", name="Manage").click()
    operator.press("Replace the link")
    operator.sees("dialog:has(input[readonly])", "The new link")
    new = shown_link(operator)
    for address, status in ((old, 401), (new, 200)):
        with site.http(address.rpartition("=")[2]) as seat:
            assert seat.get("/v1/me").status_code == status
    operator.press("Close")
    yours.get_by_role("button", name="Manage").click()
    page.get_by_label("What to do").select_option("abort")
    page.get_by_label("Reason").fill("Nobody came")
    operator.press("Abort the game")
    expect(yours).to_contain_text("Aborted")


def test_the_lobby_follows_the_games_and_keeps_the_focus_and_the_search(town, visit, axe, tmp_path):
    cy = new_player(town, "Cy")
    mine, _ = town.create([{"player": cy["player"]}, LONG_NAME])
    theirs, tokens = town.create(["Dee", {"player": cy["player"]}])
    remembered, seats = town.create(["Eve", "Flo"], private=True)
    for _ in range(9):
        town.create(["Crowd", "Bot"], bots={"Bot": "random"})
    (tmp_path / "entrants.csv").write_text("name\nA\nB\n")
    where = ("--data-dir", town.data_dir)
    entrants = ("--entrants", tmp_path / "entrants.csv", "--table", 2, "--rounds", 2)
    run("tournament", "new", "Cup", "--format", "swiss", *entrants, *where)
    run("tournament", "next", "Cup", *where)

    visitor = visit(link(town, remembered, seats["Flo"]), **SMALL_PHONE)
    page = visitor.page
    visitor.sees(".progress", "Round 1")
    page.goto(cy["link"])
    visitor.sees("#name", "Cy")
    page.get_by_role("link", name="Find a game").click()
    statuses = page.locator("#yours .cover")
    expect(statuses).to_have_text([re.compile("^Your turn: Cy"), *[re.compile("^Round 1")] * 2])

    card(visitor, "yours", theirs).locator(".cover").focus()
    play_turn(town, tokens["Dee"], theirs)
    expect(page.locator(":focus")).to_have_text(re.compile("^Your turn: Dee"))
    play_turn(town, seats["Eve"], remembered)
    expect(statuses.first).to_have_text(re.compile("^Your turn: Eve"))

    expect(page.locator("#playing li")).to_have_count(8)
    expect(page.locator("#playing li", has_text="Crowd").last.locator(".note")).to_contain_text(
        ["bot"]
    )
    page.locator("#playing .more").click()
    card(visitor, "playing", mine).locator(".cover").focus()
    post(town, cy["token"], mine, "resign")
    expect(card(visitor, "finished", mine).locator(".cover")).to_be_focused()
    expect(card(visitor, "finished", mine)).to_contain_text(re.compile("resigned.*Ended .*20"))
    with town.client() as anyone:
        fork = anyone.fork(mine, 0).game
    expect(card(visitor, "forks", fork)).to_contain_text("fork at move 0")
    expect(card(visitor, "playing", fork)).to_have_count(0)
    with town.http() as http:
        (table,) = http.get("/v1/games", params={"tournament": "Cup"}).json()["games"]
    run("resign", table["game"], "--as", "A", *where)
    visitor.sees("#tournaments", "Round 1 of 2 is over")
    check_access(visitor, axe)

    page.get_by_role("searchbox").fill("dEE")
    expect(page.locator("#playing li")).to_have_count(1)
    card(visitor, "playing", theirs).get_by_role("link", name="Cy", exact=True).click()
    visitor.sees("#games", "Dee")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("dEE")
    expect(page.locator("#playing li")).to_have_count(1)
    page.get_by_role("searchbox").fill("nobody")
    visitor.sees("#nothing", "No game has a player with “nobody”")

    with page.expect_request("**/v1/games/*/events") as feed:
        private, _ = town.create([{"player": cy["player"]}, "Gus"], private=True)
    assert private in feed.value.url
    expect(card(visitor, "yours", private)).to_contain_text("Your turn")
    play_turn(town, cy["token"], private)
    expect(card(visitor, "yours", private)).to_contain_text("Round 1")


def test_a_player_has_a_page_of_their_own_and_a_public_one(town, visit, axe):
    gus, hal = new_player(town, "Gus"), new_player(town, LONG_NAME)
    seats = [{"player": gus["player"]}, {"player": hal["player"]}]
    rated, _ = town.create(seats)
    play_turn(town, gus["token"], rated)
    post(town, hal["token"], rated, "resign")

    visitor = visit(gus["link"][:-1], refusals=True, **SMALL_PHONE)
    page = visitor.page
    visitor.sees("main", "This link doesn't work")
    page.goto(gus["link"])
    expect(page.get_by_label("Your link")).to_have_value(gus["link"])
    assert "#" not in page.url
    visitor.press("Rename")
    page.get_by_label("Your name").fill("Gustav")
    visitor.press("Save")
    visitor.sees("#name", "Gustav")
    check_access(visitor, axe)

    card(visitor, "yours", rated).get_by_role("link", name=LONG_NAME, exact=True).click()
    visitor.sees("#figures", re.compile(r"Rating[\d.]+ ± [\d.]+Games1Won0Tied0Lost1Resigned1"))
    visitor.sees("#profile", "A game against only bots or invited guests is in no record")
    check_access(visitor, axe)
    visitor.press("Challenge")
    visitor.press("Start")
    page.wait_for_url("**/games/*")
    challenge = page.url.rpartition("/")[2]

    page.goto(hal["link"])
    assert shown_link(visitor) == gus["link"]
    visitor.press("Switch")
    expect(card(visitor, "yours", challenge)).to_contain_text("Waiting for you to join")
    visitor.press("Decline")
    visitor.press("Decline")
    expect(card(visitor, "yours", challenge)).to_contain_text("Aborted")
    with town.http() as http:
        *_, declined, _ = http.get(f"/v1/games/{challenge}/history").json()
    assert (declined["by"], declined["signed"]) == (LONG_NAME, True)
    assert "declines to play" in declined["text"]
    visitor.press("Sign out")
    visitor.press("Sign out")
    expect(page.get_by_role("button", name="Play a bot")).to_be_visible()
    assert "player-" not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    page.goto(f"{town.url}/players/0123456789ab")
    visitor.sees("main", "There is no such player")


def test_a_hidden_games_row_is_only_for_its_seats(town):
    game, tokens = town.create(["Ivy", "Bot"], bots={"Bot": "random"}, private=True)
    with town.http() as stranger, town.http(tokens["Ivy"]) as ivy:
        assert stranger.get(f"/v1/games/{game}/summary").status_code == 404
        (listed,) = ivy.get("/v1/games", params={"q": "Ivy"}).json()["games"]
        row = ivy.get(f"/v1/games/{game}/summary").json()
    assert row == {"summary": listed, "bots": {"Bot": "random"}}
