"""A newcomer's game against bots, with nothing but the page to go by."""

from playwright.sync_api import expect

from tests.services.pages.visitors import PHONE, link, violations

SMALL_PHONE = PHONE | {"viewport": {"width": 320, "height": 568}}
BOTS = dict.fromkeys(("Blue", "Green", "Gold"), "random")
SHORT_PACK = b"""
extends = "base"
name = "short"
rounds = 1
hunger_penalty = 5
"""
# What a person would press next: the marked piece, or else Hint. Null while the page is busy.
NEXT = """() => {
  if (document.querySelector(".ending:not([hidden])")) return "over";
  if (!document.querySelector(".tray.asking:not([aria-busy])")) return null;
  if (document.querySelector(".suggested")) return "marked";
  if (document.querySelector("#confirm:not([hidden]):enabled")) return "confirm";
  return document.querySelector(".food + button:enabled") && "hint";
}"""

SUGGEST = "async (move) => (await import('../static/turn.js')).suggest(move)"


def follow_hints(visitor):
    page = visitor.page
    while (step := page.wait_for_function(NEXT).json_value()) != "over":
        if step == "hint":
            visitor.press("Hint")
            visitor.sees(".advice", "You could")
        elif step == "confirm":
            page.locator("#confirm").click()
        else:
            page.locator(".suggested").last.click()


def check_the_ending(visitor, site, game):
    with site.client() as client:
        view = client.view(game)
    assert view.status == "finished"
    for player in view.players:
        sheet = visitor.page.locator(f".sheet:has(h3 :text-is('{player.name}'))")
        rows = sheet.locator("td").all_inner_texts()
        assert sum(int(row.replace("−", "-")) for row in rows) == player.score
    expect(visitor.page.locator("#ending-title")).to_be_in_viewport()
    visitor.sees("#ending-title", view.winners[0])


def test_a_newcomer_is_taught_a_custom_game_and_told_how_it_ended(site, visit, axe):
    with site.http(site.operator) as http:
        pack = http.post("/v1/packs", content=SHORT_PACK).json()["pack"]
    game, tokens = site.create(["Red", *BOTS], bots=BOTS, pack=pack, seed=1)
    red = visit(
        link(site, game, tokens["Red"]),
        **SMALL_PHONE,
        confirms=True,
        prepare=lambda page: page.add_init_script(axe),
    )
    page = red.page
    red.sees(".food", "3 more food needed this round, or lose 15 points")
    red.sees(".advice", "The most points after 1 round win")
    tip, board, tray = (page.locator(s).bounding_box() for s in (".advice", ".board", "#tray"))
    assert 0 <= tip["y"] < tip["y"] + tip["height"] <= board["y"]
    for button in ("#end", "#undo"):
        expect(page.locator(button)).to_be_in_viewport(ratio=1)
    assert violations(page) == []
    red.press("Got it")
    red.sees(".advice", "each hungry one costs 5 points")
    page.reload()
    red.sees(".advice", "each hungry one costs 5 points")
    red.press("No more tips")
    expect(page.locator(".advice")).to_be_empty()
    assert page.locator("#tray").bounding_box() == tray

    red.press("How to play")
    red.sees("dialog", "goes hungry costs you 5 points")
    assert violations(page) == []
    page.get_by_label("Show tips as I play").check()
    red.press("Close")
    red.sees(".advice", "The most points")

    follow_hints(red)
    check_the_ending(red, site, game)
    assert violations(page) == []
    red.press("Play again")
    expect(page.get_by_label("Player 4")).to_have_value("Gold")
    red.press("Cancel")
    red.press("See the board")
    expect(page.locator(".board")).to_be_in_viewport()

    game, tokens = site.create(seed=1)
    for name, moves in (("Red", ["build wheat-field C2 buy wood", "end"]), ("Blue", ["gather D2"])):
        with site.client(tokens[name]) as seat:
            for move in moves:
                seat.move(game, move, at=seat.view(game).move)
    page.goto(link(site, game, tokens["Blue"]))
    red.sees(".advice", "for a toll of 1 coin to its owner")
    expect(page.get_by_role("button", name="Hint")).to_be_hidden()
    page.set_viewport_size({"width": 390, "height": 664})
    tip, board, tray = (page.locator(s).bounding_box() for s in (".advice", ".board", "#tray"))
    assert board["y"] + board["height"] <= tip["y"] < tip["y"] + tip["height"] <= tray["y"]
    expect(page.locator("#end")).to_contain_class("primary")

    with site.client(tokens["Blue"]) as blue:
        blue.move(game, "end")
    page.goto("about:blank")
    page.goto(link(site, game, tokens["Red"]))
    red.sees(".advice", "You have secret objectives")
    red.sees(".to-objectives", "of 4 met")
    red.pick("cell:B2")
    red.sees("#prompt", "Wheat field C2 is free to use")
    expect(page.locator("#end")).not_to_contain_class("primary")
    red.press("Wheat field C2 gain")
    expect(page.locator("#end")).to_contain_class("primary")

    game, tokens = site.create(seed=1)
    with site.client(tokens["Red"]) as first, site.client(tokens["Blue"]) as second:
        for seat, cell in ((first, "B2"), (second, "H5")):
            seat.move(game, f"gather {cell}")
            seat.move(game, "end")
        page.goto(link(site, game, tokens["Red"]))
        red.press("pick a building")
        expect(page.locator(".market")).to_be_in_viewport(ratio=1)
        assert (
            page.locator(".market").bounding_box()["y"]
            < page.locator("#slider").bounding_box()["y"]
        )
        red.pick("tile:wheat-field")
        red.pick("cell:D4")
        page.evaluate(SUGGEST, "build wheat-field D4 buy wood")
        red.sees(".answer.suggested", "Buy 1 wood")
        red.sees("#prompt", "Wheat field D4: How do you pay?")
        expect(page.locator(".cells .picked")).to_have_attribute("data-pick", "cell:D4")
        for cells in (("E5", "C2"), ("F5", "D2"), ("B3", "E2"), ("H3", "F2")):
            for seat, cell in zip((first, second), cells, strict=True):
                seat.move(game, f"gather {cell}")
                seat.move(game, "end")
    red.sees("#prompt", "You have enough food")
    expect(page.locator("#answers .outcome")).to_have_text(["no cost", "−3", "−3"])


def test_there_is_no_hint_against_a_person(site):
    game, tokens = site.create(["Red", "Blue", "Green"], bots={"Green": "random"})
    for token, refusal in ((tokens["Red"], "no-hints"), (None, "seat-only")):
        with site.http(token) as http:
            assert http.get(f"/v1/games/{game}/guide").json()["hints"] is False
            assert http.post(f"/v1/games/{game}/hint", json={}).json()["code"] == refusal
