"""A turn is built from previews, and the log holds only what was confirmed."""

import re

from playwright.sync_api import expect

from littletown.aggregate.rules import legal_moves
from littletown.events.records import Moved
from littletown.services.pages.drawing.owners import owners
from tests.games import random_log
from tests.services.pages.visitors import PHONE, fork_for_mover, link, moves_made, store

KINDS = {"gather", "build", "use", "card", "hire", "upgrade", "cycle", "feed", "end"}
# Clicks its way to a move, takes it back, and gives the table as it was before, between and after.
UNDONE_ONCE = """async (move) => {
  const { suggest } = await import("../static/turn.js");
  const find = (selector) => document.querySelector(selector);
  const look = (part) => part.textContent + part.querySelectorAll("*").length;
  const table = () => [".pieces", ".purse", ".decks", ".mats"].map(find).map(look).join();
  const drawn = async () => {
    while (find("#tray").ariaBusy) await new Promise((done) => setTimeout(done, 10));
    return table();
  };
  const play = () => {
    suggest(move);
    while (!find("#tray").ariaBusy) find(".suggested").click();
    return drawn();
  };
  const [before, made] = [table(), await play()];
  find("#undo").click();
  return [before, made, await drawn(), await play()];
}"""
IN_SIGHT = """(id) => {
  const { x, y, right, bottom } = document.getElementById(id).getBoundingClientRect();
  const corners = [[x + 6, y + 6], [right - 6, bottom - 6]];
  return corners.every((corner) => document.elementFromPoint(...corner)?.id === id);
}"""


def shortest_run_of_every_kind():
    """A game, and where in it the fewest whole turns have every kind of move."""
    runs = []
    for log in (random_log(seed, "standard") for seed in range(200, 212)):
        moves = [record.body.move for record in log.records if isinstance(record.body, Moved)]
        kinds = [move.split()[0] for move in moves]
        starts = [at + 1 for at, kind in enumerate(kinds) if kind in ("end", "feed")]
        runs += [
            (log, first, moves[first:last])
            for first in starts
            for last in starts
            if set(kinds[first:last]) == KINDS
        ]
    return min(runs, key=lambda run: len(run[2]))


def test_every_kind_of_move_is_undone_once_and_then_confirmed(site, visit, tmp_path):
    log, at, moves = shortest_run_of_every_kind()
    store(site, tmp_path, log)
    with site.client(site.operator) as operator:
        fork = operator.fork(log.id, at)
    tokens = {seat.name: seat.token for seat in fork.seats}
    player, confirmed = visit("about:blank", confirms=True), 0
    for done, move in enumerate(moves):
        if done == confirmed:
            mover = log.at(at + done).state.player.name
            player.page.goto(link(site, fork.game, tokens[mover]))
            player.sees("[data-part=mat0] h3", mover)
        if move != "end":
            before, made, undone, again = player.page.evaluate(UNDONE_ONCE, move)
            assert before == undone != made == again, move
        if move.startswith(("end", "feed")):
            assert moves_made(site, fork.game)[at:] == moves[:confirmed]
            player.sees("#caution", "can't be taken back")
            player.page.locator("#end" if move == "end" else "#confirm").click()
            confirmed = done + 1
            player.is_at(at + confirmed)
            player.settles()
    assert moves_made(site, fork.game)[at:] == moves

    # The same clicks try out a line in the finished game, which is stored only as a fork.
    player.page.goto(f"{link(site, log.id)}#move=0")
    player.press("Try a line from here")
    player.sees("#caution", "nothing is stored")
    line = ["gather B2 from 1", "end", "gather E2 from 2"]
    for move in line:
        before, made, undone, again = player.page.evaluate(UNDONE_ONCE, move)
        assert before == undone != made == again, move
    assert len(moves_made(site, log.id)) == log.table.moves
    player.press("Fork this line")
    player.press("Fork")
    player.sees("#links", "Forked at move 0")
    assert moves_made(site, player.page.url.rpartition("/")[2]) == line


def test_a_turn_outlives_a_reload_and_a_pause_but_not_the_clock(site, visit):
    game, tokens = site.create(variant="standard", seed=1, clock={"bank": 3_600_000})
    red = visit(link(site, game, tokens["Red"]), confirms=True, refusals=True)
    red.press("Worker 1, between")
    red.pick("cell:B2")
    red.press("Cycle a deck")
    red.press("Gather I:")
    red.sees("#caution", "turn the card up. You can't undo that")
    # A new tab has neither the link nor the first tab's memory.
    red.page.evaluate("sessionStorage.clear()")
    red.page.goto("about:blank")
    red.page.goto(f"{link(site, game)}#operator={site.operator}")
    expect(red.page.get_by_role("img", name="turned up once you confirm")).to_have_count(1)
    red.press("Pause the game")
    red.press("Pause")
    red.sees("#headline", "The operator has paused the game")
    expect(red.page.locator("#end")).to_be_hidden()
    red.press("Add time")
    red.press("Add")
    red.sees("#recap", "adds 5 minutes to Red's clock")
    red.sees(".mat.moving .clock", re.compile(r"^1:0[0-5]:"))
    red.press("Resume the game")
    red.press("Resume")
    red.sees("#prompt", "Confirm to see the next card")
    assert moves_made(site, game) == []
    red.press("Confirm")
    red.is_at(2)
    expect(red.page.get_by_role("img", name="turned up once you confirm")).to_have_count(0)
    assert moves_made(site, game) == ["gather B2 from 1", "cycle gather 1"]

    # The step is drafted during a pause, so that a slow machine can't lose it too early.
    game, tokens = site.create(clock={"bank": 3000}, wait=True)
    with site.client(site.operator) as operator:
        for token in tokens.values():
            with site.client(token) as seat:
                seat.join(game)
        operator.pause(game)
        drafted = {"at": 0, "seq": operator.view(game).seq, "moves": ["gather E2"]}
        keep = "([key, draft]) => localStorage.setItem(key, JSON.stringify(draft))"
        red.page.evaluate(keep, [f"littletown:draft:{game}:Red", drafted])
        red.page.goto(link(site, game, tokens["Red"]))
        expect(red.page.get_by_label("E2, Red's worker")).to_have_count(1)
        red.page.evaluate(
            "new MutationObserver(() => { window.hurried ||= hurry.textContent })"
            ".observe(hurry, { childList: true })"
        )
        operator.resume(game)
    red.sees("#lost", "Your time ran out before you confirmed")
    assert "nearly out" in red.page.evaluate("hurried")
    assert "gather E2" not in moves_made(site, game)[:1]


def test_looking_back_keeps_the_clock_and_the_recap_is_whole(site, visit):
    game, tokens = site.create(variant="standard", seed=1, clock={"bank": 3_600_000})
    turn = ["gather D2", "cycle gather 1", "cycle build 1", "cycle gather 2", "end"]
    with site.client(tokens["Red"]) as red, site.client(tokens["Blue"]) as blue:
        for seat, move in ((red, "gather B2"), (red, "end"), (blue, turn[0])):
            seat.move(game, move)
        player = visit(link(site, game, tokens["Red"]), confirms=True)
        player.page.locator("#first").click()
        player.sees("#headline", "Looking back at move 0. Blue is taking a turn")
        for move in turn[1:]:
            blue.move(game, move)
    player.page.locator("#slider").fill("3")
    player.sees("#headline", "Looking back at move 3. It is your turn")
    player.sees(".mat.moving h3", "Red")
    clock = player.page.locator(".mat.moving .clock")
    expect(clock).not_to_be_empty()
    expect(clock).not_to_have_text(clock.text_content())
    expect(player.page).to_have_title(re.compile("^Your turn"))

    player.press("Back to the game")
    player.page.locator('[data-pick="cell:D2"]').hover()
    player.sees("#about", "Blue played here since your last turn")
    player.sees("#recap", re.compile("^[^.]*Blue gathers at D2(.*cycles){3}", re.DOTALL))
    expect(player.page.locator(".pieces .mark")).to_have_count(1)


def busiest(log):
    """The position with the most kinds of move, among those where a building can be used."""
    found = []
    for _, table in log.steps():
        if table.status == "playing" and table.state.turn.action:
            kinds = {str(move).split()[0] for move in legal_moves(table.state)}
            found.append(("use" in kinds, len(kinds), len(legal_moves(table.state)), table.moves))
    return max(found)[-1]


def test_a_phone_keeps_the_controls_in_sight_and_a_touch_only_reads(site, visit, tmp_path):
    logs = [random_log(*game, 4) for game in ((100, "base"), (101, "standard"), (103, "advanced"))]
    store(site, tmp_path, *logs)
    player = visit("about:blank", confirms=True, **PHONE)
    page = player.page
    for log in logs:
        page.goto(fork_for_mover(site, log.id, busiest(log)))
        player.sees("#prompt", "What next?")
        for width, height in ((1366, 650), (390, 664), (320, 568)):
            page.set_viewport_size({"width": width, "height": height})
            assert [page.evaluate(IN_SIGHT, id) for id in ("undo", "end")] == [True, True]
            if width == 1366:
                board, tray = (page.locator(each).bounding_box() for each in (".board", "#tray"))
                assert board["y"] + board["height"] <= tray["y"]
        answers = page.locator("#answers .answer")
        expect(answers.filter(has=page.locator(".outcome .amount, .unsettled"))).to_have_count(
            answers.count()
        )
    expect(page.locator("#more")).to_be_visible()
    hire = answers.filter(has_text="Hire").first
    expect(hire).to_contain_text("Ends your use of buildings and cards")
    expect(hire).to_contain_text("−1 of your choice")

    building = page.locator(".lit.standing").first
    building.tap()
    player.sees("#about", "Touch it again to use it")
    expect(page.locator("#undo")).to_be_disabled()
    building.tap()
    expect(page.locator("#undo")).to_be_enabled()


def test_no_pawn_is_labelled_like_a_cell():
    for names in (["Bot 1", "Bot 2", "Bot 3"], ["B1", "B2", "Al"], ["Bob", "Bomb", "Boab", "Bo"]):
        letters = [owner.letters for owner in owners(names).values()]
        assert len(set(letters)) == len(names)
        assert not any(re.fullmatch(r"\D\d", each) for each in letters)
