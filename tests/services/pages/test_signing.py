"""With a player's token the page checks in and signs, on one device after another."""

import re

from playwright.sync_api import expect

from tests.commands import run_json
from tests.services.pages.visitors import link

STORED_KEY = """() => new Promise((done) => {
  indexedDB.open("littletown").onsuccess = ({ target }) => {
    const reading = target.result.transaction("keys").objectStore("keys").get("player");
    reading.onsuccess = () => done(reading.result.privateKey.extractable);
  };
})"""
LOSE_KEY = """() => new Promise((done) => {
  indexedDB.open("littletown").onsuccess = ({ target }) => {
    const writing = target.result.transaction("keys", "readwrite");
    writing.objectStore("keys").clear();
    writing.oncomplete = () => done();
  };
})"""
# What a browser offers a page that came over plain HTTP from another computer.
PLAIN_HTTP = """
Object.defineProperty(window, "isSecureContext", { value: false });
delete Crypto.prototype.subtle;
"""


def test_a_player_checks_in_signs_and_changes_devices(site, visit, tmp_path):
    with site.client(site.operator) as operator:
        ada = operator.create_player('Adä "小"')
    seats = [{"player": ada.player}, "Blue"]
    game, tokens = site.create(seats, check_in=3_600_000, variant="standard", seed=1)

    def as_ada(page):
        page.add_init_script(f"localStorage['littletown:player'] = '\"{ada.token}\"'")

    def adas_keys():
        with site.client() as client:
            seat = client.view(game).players[0]
        return seat.keys, seat.added_keys

    old = visit(link(site, game), confirms=True, prepare=as_ada)
    old.sees("#headline", "Waiting for Blue to join")
    old.sees("#check-in", re.compile(r"Check-in closes at .*\d:\d\d.*, in (5\d|1:00):\d\d"))
    with site.client(tokens["Blue"]) as blue:
        blue.join(game)
    old.press("Worker 1, between")
    old.pick("cell:B2")
    old.press("Cycle a deck")
    old.press("Gather I:")
    old.press("Confirm")
    old.is_at(2)
    old.sees("#signers", f"{ada.name} signs with their own key.Blue has signed nothing.")
    assert old.page.evaluate(STORED_KEY) is False
    (first,), _ = adas_keys()

    new = visit(link(site, game), confirms=True, prepare=as_ada, refusals=True)
    new.press("End turn")
    old.page.goto(new.page.get_by_label("Open this link there").input_value())
    old.sees("dialog .key", new.page.locator("dialog .key").text_content())
    old.press("Vouch")
    old.was_told("You can go on playing")
    new.press("It has vouched")
    new.is_at(3)
    assert [len(keys) for keys in adas_keys()] == [2, 0]

    new.page.evaluate(LOSE_KEY)
    new.page.reload()
    new.press("Resign")
    new.press("Resign")
    new.page.get_by_role("button", name="Go on without the old device").click()
    old.sees("#signers", "Added on their link alone")
    keys, added = adas_keys()
    assert (keys[0], keys[2:]) == (first, added)
    with site.client() as client:
        (tmp_path / "game.jsonl").write_bytes(client.log(game))
    assert run_json("verify", tmp_path / "game.jsonl")["games"][0]["signed"] == [ada.name]

    game, _ = site.create(seats)
    new.page.add_init_script(PLAIN_HTTP)
    new.page.goto(link(site, game))
    new.sees("#unsigned", "not signed, since a browser signs only on a secure (HTTPS) address")
    new.pick("cell:B2")
    new.press("End turn")
    new.is_at(2)
    expect(new.page.locator("#signers")).not_to_contain_text("own key")
