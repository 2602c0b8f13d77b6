"""A whole game by clicks, while a spectator watches."""

import gzip
import json
import random
import re
from base64 import b64decode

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
# Clicks one of the things on offer for each of the `chances`, until the game is over.
PLAY = """async ([offered, chances]) => {
  const find = (selector) => document.querySelector(selector);
  while (!find(".progress").textContent.includes("Game over") || find(".tray.asking")) {
    const pieces = find(".tray.asking:not([aria-busy])") ? document.querySelectorAll(offered) : [];
    if (pieces.length) pieces[Math.floor(chances.pop() * pieces.length)].click();
    await new Promise((done) => setTimeout(done, 20));
  }
}"""
# What is not displayed costs the browser no layout and no painting.
UNPAINTED = "(hidden) => { document.body.hidden = hidden; }"


def test_a_person_plays_two_bots_while_a_spectator_watches(site, visit, tmp_path):
    bots = {"Blue": "random", "Green": "greedy"}
    game, tokens = site.create(["Red", *bots], variant="standard", seed=1, wait=True, bots=bots)
    spectator = visit(link(site, game), prepare=lambda page: page.add_init_script(LISTEN))
    spectator.sees("#headline", "Waiting for Red to join")
    red = visit(link(site, game, tokens["Red"]), confirms=True, **PHONE)
    red.press("Join the game")
    expect(red.page.get_by_label("Nonce")).to_be_hidden()
    red.page.get_by_text("Why the shuffle is fair").click()
    with site.client() as client:
        red.sees("dialog", client.view(game).commitment)
    red.page.get_by_label("Nonce").fill("my own nonce")
    red.press("Join")
    red.sees(".progress", "Round 1 of 4")
    hand = red.page.locator(".mat:has(h3 :text-is('Red'))").locator(".objectives li")
    expect(hand).to_have_count(3)
    expect(red.page.locator(".objectives li:not(.achieved)")).to_have_count(3)

    chance = random.Random(1)
    for visitor in (red, spectator):
        visitor.page.evaluate(UNPAINTED, True)
    red.page.evaluate(PLAY, [OFFERED, [chance.random() for _ in range(1000)]])
    with site.client() as client:
        view = client.view(game)
    for visitor in (red, spectator):
        visitor.page.evaluate(UNPAINTED, False)
        visitor.is_at(view.move)
        visitor.sees("#headline", view.winners[0])
    spectator.sees("#audit", f"The audit passed: {view.move} moves checked")

    export = spectator.download("Download the log", tmp_path / "game.jsonl")
    log = read_game(export)
    by_red = [record.seq for record in log.records if record.actor == "player:Red"]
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
    for token in (tokens["Red"], site.operator):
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
        for message in map(unpacked, reply.split("\n\n")):
            seq = max(map(int, re.findall(r'"seq":(\d+)', message)), default=0)
            words = {*re.findall(r'"[\w-]+"|<b>.*?</b>', message), *re.findall(r"\w+", message)}
            assert words & secrets[seq] == set(), (seq, message[:200])
            checked += len(secrets[seq]) > 1 and "<svg" in message
    # Moves that come together are drawn as one scene, but Red's turns come one by one.
    assert checked >= 10


def unpacked(message):
    """A feed brings each scene as gzip in base64."""
    return re.sub(
        r'"drawn":"([^"]+)"', lambda m: gzip.decompress(b64decode(m[1])).decode(), message
    )
