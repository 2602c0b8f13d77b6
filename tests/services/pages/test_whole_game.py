"""From the lobby to a fork, as people would."""

import json
import random
import re

import pytest
from playwright.sync_api import expect

from littletown.services.files.games import read_game
from littletown.services.pages.drawing.buildings import title
from tests.commands import run_json
from tests.services.pages.visitors import OFFERED, PHONE, link

# Keeps a copy of all that the page is sent, the feed included, as it arrives.
LISTEN = """
window.heard = [];
const realFetch = fetch;
window.fetch = async (...request) => {
  const response = await realFetch(...request);
  const reply = { text: JSON.stringify([...response.headers]) };
  heard.push(reply);
  const note = new WritableStream({ write: (text) => { reply.text += text; } });
  response.clone().body?.pipeThrough(new TextDecoderStream()).pipeTo(note).catch(() => {});
  return response;
};
"""
# Where the middle of one of the pieces on offer is, once it has been scrolled into sight.
AIM = """([offered, chance]) => {
  if (!document.querySelector(".tray.asking:not([aria-busy])")) return null;
  const pieces = [...document.querySelectorAll(offered)];
  const piece = pieces[Math.floor(chance * pieces.length)];
  piece.scrollIntoView({ block: "center" });
  const box = piece.getBoundingClientRect();
  return [box.x + box.width / 2, box.y + box.height / 2];
}"""


def click_something(visitor, chance):
    """A look that finds nothing uses up no chance, so the game is the same at any speed."""
    before = chance.getstate()
    spot = visitor.page.evaluate(AIM, [OFFERED, chance.random()])
    if spot:
        visitor.page.mouse.click(*spot)
    else:
        chance.setstate(before)
    return spot


def add_seed(route):
    route.continue_(post_data=json.dumps(route.request.post_data_json | {"seed": 1}))


def seat_links(visitor):
    visitor.sees("dialog:has(input[readonly])", "The game is ready")
    return [field.input_value() for field in visitor.page.locator("input[readonly]").all()]


# Some hundred clicks, each drawn by three browsers, can outlast the usual limit on a busy machine.
@pytest.mark.timeout(600)
def test_two_people_and_a_bot_play_while_a_spectator_watches(site, visit, tmp_path):
    lobby = visit(site.url)
    lobby.press("New game")
    form = lobby.page.locator("dialog")
    form.get_by_label("Seat 2 is played by").select_option("")
    form.get_by_label("Player 3").fill("Green")
    form.get_by_label("Seat 3 is played by").select_option("greedy")
    expect(form.get_by_text("stand-in values")).to_be_hidden()
    form.get_by_label("Variant").select_option("standard")
    expect(form.get_by_text("stand-in values")).to_be_visible()
    form.get_by_label("Operator token").fill(site.operator)
    lobby.page.route("**/v1/games", add_seed)
    lobby.press("Start")
    links = seat_links(lobby)
    game = links[0].partition("#")[0].rpartition("/")[2]
    lobby.page.close()

    spectator = visit(link(site, game), prepare=lambda page: page.add_init_script(LISTEN))
    spectator.sees("#headline", "Waiting for Red and Blue to join")
    players = [visit(links[0]), visit(links[1], **PHONE)]
    with site.client() as client:
        commitment = client.view(game).commitment
    for player in players:
        player.press("Join the game")
        player.sees("dialog", commitment)
        player.page.get_by_label("Nonce").fill("my own nonce")
        player.press("Join")
    red = players[0]
    red.sees(".progress", "Round 1 of 4")
    hand = red.page.locator(".mat:has(h3 :text-is('Red'))").locator(".objectives li")
    expect(hand).to_have_count(3)
    expect(red.page.locator(".objectives li:not(.achieved)")).to_have_count(3)

    chance = random.Random(1)
    with site.client() as client:
        while True:
            if any(click_something(player, chance) for player in players):
                continue
            if (view := client.view(game)).status == "finished":
                break
            red.page.wait_for_timeout(100)
    for visitor in (*players, spectator):
        visitor.is_at(view.move)
        visitor.sees("#headline", view.winners[0])
    spectator.sees("#audit", f"The audit passed: {view.move} moves checked")

    export = spectator.download("Download the log", tmp_path / "game.jsonl")
    log = read_game(export)
    by_red = [record.seq for record in log.records if record.actor == "player:Red"]
    # The feed can show Red's last move before its receipt has come.
    receipts = red.download(f"Download my receipts ({len(by_red)})", tmp_path / "receipts.jsonl")
    assert [json.loads(line)["seq"] for line in receipts.read_text().splitlines()] == by_red
    assert "my own nonce" in export.read_text()
    run_json("verify", export, "--receipt", receipts)
    assert {record.actor for record in log.records if hasattr(record.body, "move")} == {
        "player:Red",
        "player:Blue",
        "player:Green",
    }

    replies = [reply["text"] for reply in spectator.page.evaluate("heard")]
    check_nothing_secret(log, replies)
    tokens = [each.partition("#token=")[2] for each in links]
    for token in (*tokens, site.operator):
        assert token not in site.stderr() + "".join(replies) + red.page.url

    spectator.page.locator("#slider").fill("40")
    spectator.is_at(40, view.move)
    spectator.page.locator("#previous").click()
    spectator.page.keyboard.press("ArrowLeft")
    spectator.is_at(38, view.move)
    assert spectator.page.url.endswith("#move=38")
    spectator.page.reload()
    spectator.is_at(38, view.move)
    with site.client() as client:
        then = client.view(game, 38)
    expect(spectator.page.locator(".mat .score")).to_have_text([str(p.score) for p in then.players])

    spectator.press("Fork from here")
    for bot, asked in (("search", True), ("", False)):
        spectator.page.locator("dialog").get_by_label(then.to_move).select_option(bot)
        expect(spectator.page.get_by_label("Operator token")).to_be_visible(visible=asked)
    for player in then.players:
        if player.name != then.to_move:
            spectator.page.locator("dialog").get_by_label(player.name).select_option("random")
    spectator.press("Fork")
    (forked,) = seat_links(spectator)
    red.page.goto(forked)
    red.sees("#links", "Forked at move 38")
    with site.client() as client:
        while client.view(forked.partition("#")[0].rpartition("/")[2]).move < 50:
            if not click_something(red, chance):
                red.page.wait_for_timeout(100)
        assert client.view(game).move == view.move


def check_nothing_secret(log, replies):
    """Each reply is held against what was still secret at the latest record that it tells of."""
    secrets = {}
    for record, table in log.steps():
        hidden = {table.created.secret}
        if table.state:
            hidden |= {
                form
                for player in table.state.players
                for id in player.hand
                for form in (f'"{id}"', f"<b>{title(id)}</b>")
            }
            hidden |= {card for deck in table.state.decks.values() for card in deck[1:]}
            # A card that was once on top is known, though it has since gone under.
            hidden &= secrets[record.seq - 1] if len(secrets[record.seq - 1]) > 1 else hidden
        secrets[record.seq] = hidden if table.status != "finished" else set()
    checked = 0
    for reply in replies:
        for message in reply.split("\n\n"):
            seq = max(map(int, re.findall(r'"seq":(\d+)', message)), default=0)
            words = {*re.findall(r'"[\w-]+"|<b>.*?</b>', message), *re.findall(r"\w+", message)}
            assert words & secrets[seq] == set(), (seq, message[:200])
            checked += len(secrets[seq]) > 1
    assert checked > log.table.moves
