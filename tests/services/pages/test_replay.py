"""Looking back at a game: its links, forks and audit, and its place in a tournament."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

from msgspec.structs import replace
from playwright.sync_api import expect

from littletown.aggregate.game.procedure import moving
from littletown.events.facts import Scored
from littletown.events.notation import parse_move
from littletown.services.files.exports import read_export
from littletown.services.runtime.settings import Settings
from littletown.services.store.broker import open_journal
from tests.commands import run_json
from tests.games import random_log
from tests.services.pages.visitors import link, store, violations


def fork_on_page(visitor):
    """Forks with a person in every seat, and gives the new game's id."""
    expect(visitor.page.get_by_label("Operator token")).to_be_hidden()
    with visitor.page.expect_response("**/forks") as forked:
        visitor.press("Fork")
    return forked.value.json()["game"]


def test_a_finished_game_is_studied_shared_and_forked(site, visit, tmp_path):
    log = random_log(8, "standard")
    store(site, tmp_path, log)
    last = log.table.moves
    reader = visit(
        link(site, log.id),
        refusals=True,
        prepare=lambda page: page.route("**/audit", lambda route: route.abort(), times=1),
    )
    page = reader.page
    reader.press("See the board")
    reader.sees("#audit", "The audit could not be fetched")
    reader.press("Try again")
    reader.sees("#audit", "The audit passed")

    reader.press("To the start")
    reader.is_at(0, last)
    expect(page.locator(".mat .objectives li")).to_have_count(8)
    with site.client() as client:
        assert [len(player.objectives) for player in client.view(log.id, 0).players] == [4, 4]
    shown = run_json("show", tmp_path / f"{log.id}.jsonl", "--at", 0)
    assert [len(player["objectives"]) for player in shown["players"]] == [4, 4]
    for move in (1, 2):
        reader.press("One move on")
        reader.is_at(move, last)
    reader.press("Share")
    expect(page.get_by_label("after move 2")).to_have_value(f"{link(site, log.id)}#move=2")
    reader.press("Close")
    for travel, move in ((page.go_back, 0), (page.go_back, last), (page.go_forward, 0)):
        travel()
        reader.is_at(move, last)

    reader.press("To the latest move")
    reader.is_at(last)
    words = set(re.findall(r"\w+", page.locator("main").text_content().lower()))
    assert not words & {"vp", *log.table.box.cards}
    reader.press("Fork this game")
    fork = fork_on_page(reader)
    with site.client() as client:
        assert (client.view(fork).status, client.view(fork).round) == ("playing", 4)

    with page.expect_response("**/guide"):
        page.goto(link(site, fork))
    expect(page.get_by_role("button", name="How to play")).to_be_visible()
    reader.press("Fork from here")
    with site.client() as client:
        assert client.view(fork_on_page(reader)).forked.parent == fork

    reader.press("Close")
    page.get_by_text("For the operator").click()
    reader.press("New link, or abort")
    page.get_by_label("What to do").select_option("abort")
    page.get_by_label("Reason").fill("enough")
    page.locator("dialog[open]").get_by_label("Operator token").fill(site.operator)
    reader.press("Abort the game")
    reader.sees("#ending-title", "The game was aborted: enough")


def write_past_the_referee(site, game, line):
    async def append():
        async with open_journal(Settings(site.data_dir)) as journal:
            last = await journal.last(f"game.{game}")
            await journal.append(f"game.{game}", line, after=last.sequence)

    # Playwright's own event loop has this thread.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, append()).result()


def test_a_store_with_forged_points_fails_its_audit_on_the_page(site, visit, axe):
    game, tokens = site.create(seed=1)
    with site.client(site.operator) as operator:
        log = read_export(operator.log(game))
    actor, moved = moving(log.table, parse_move("gather B2"))
    forged = replace(moved, facts=(*moved.facts, Scored(0, 50, "building", "bakery")))
    log.write((actor, forged), log.table.time, "0" * 32)
    write_past_the_referee(site, game, log.lines[-1])
    with site.client(tokens["Blue"]) as blue:
        blue.resign(game)

    reader = visit(link(site, game), prepare=lambda page: page.add_init_script(axe))
    reader.sees("#audit", "The audit failed")
    reader.sees("#audit", "does not hold up at move 1: it was damaged or changed")
    reader.sees("#ending-title", "Red wins with 50 points")
    expect(reader.page.get_by_text("This game failed its audit")).to_be_in_viewport()
    assert violations(reader.page) == []


def test_a_tournaments_game_names_its_table_its_correction_and_who_signed(site, visit, tmp_path):
    with site.http(site.operator) as http:
        cup = {"name": "<i>Mill</i> Cup", "entrants": ["Ada", "Bo"], "format": "round-robin"}
        cup["check_in"] = 600_000
        path = f"/v1/tournaments/{http.post('/v1/tournaments', json=cup).json()['tournament']}"
        links = {each["name"]: each for each in http.post(f"{path}/rounds").json()["links"]}
        game = links["Ada"]["game"]
        with site.client(links["Ada"]["token"], sign=True, key_file=tmp_path / "key") as ada:
            ada.join(game)
        with site.client(links["Bo"]["token"], sign=False) as bo:
            bo.join(game)
            bo.resign(game)
        http.get(path).raise_for_status()
        recount = {"round": 1, "scores": {"Ada": 3, "Bo": 9}, "reason": "a slip of the finger"}
        http.post(f"{path}/corrections", json=recount).raise_for_status()

    reader = visit(link(site, game))
    reader.sees(".venue", "<i>Mill</i> Cup, round 1, table 1")
    reader.sees(".venue", "corrected to 1. Bo 9, 2. Ada 3: a slip of the finger")
    reader.sees("#audit", "Ada signed every move.")
    reader.sees("#audit", "Bo did not sign.")
    reader.sees("#audit", "signed with this server's key")
    expect(reader.page.locator("#audit")).not_to_contain_text("--")
