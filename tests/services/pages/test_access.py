"""The pages by keyboard alone, and as axe-core finds them."""

import pytest
from playwright.sync_api import expect

from tests.commands import run, run_json
from tests.games import random_log
from tests.services.pages.visitors import DESK, PHONE, fork_for_mover, link, store


def test_a_turn_of_each_kind_by_keyboard_alone(site, visit):
    game, tokens = site.create(variant="standard", seed=1)
    player = visit(link(site, game, tokens["Red"]))
    keyboard = player.page.keyboard

    def tab_to(selector):
        for _ in range(60):
            if player.page.locator(selector).and_(player.page.locator(":focus")).count():
                return
            keyboard.press("Tab")
        raise AssertionError(f"Tab never reaches {selector}")

    player.sees("#prompt", "pick a worker")
    tab_to('.answer[data-pick="worker:2"]')
    for key in ("Enter", "Escape"):
        keyboard.press(key)
    expect(player.page.locator(":focus")).to_have_text("Worker 1")
    for key in ("Enter", "ArrowUp", "ArrowLeft"):
        keyboard.press(key)
    expect(player.page.locator(":focus")).to_have_accessible_name(
        "Gather 1 wood, 1 stone: D2, grass."
    )
    keyboard.press("Enter")
    player.sees("#prompt", "What next?")
    tab_to(".answer.primary")
    keyboard.press("Space")
    player.is_at(2)

    player.page.goto(link(site, game, tokens["Blue"]))
    player.sees("#prompt", "pick a worker")
    tab_to(".answer")
    keyboard.press("Enter")
    tab_to('.lit[data-pick="tile:wheat-field"]')
    for key in ("Enter", "ArrowDown", "Enter"):
        keyboard.press(key)
    player.sees("#story", "builds the wheat field")


@pytest.fixture(scope="module")
def exhibits(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exhibits")
    log = random_log(5, "standard", 4)
    store(site, folder, log)
    (folder / "entrants.csv").write_text("name,bot\nAda,random\nBo,random\n<b>Cy</b>,random\n")
    where = ("--data-dir", site.data_dir)
    entrants = ("--entrants", folder / "entrants.csv")
    run("tournament", "new", "Town Cup", *entrants, "--format", "round-robin", "--table", 2, *where)
    run("tournament", "run", "Town Cup", *where)
    ranked = [row["name"] for row in run_json("tournament", "standings", "Town Cup", *where)]
    placing = next(
        table.moves
        for _, table in log.steps()
        if table.moves > 10
        and table.state.phase == "work"
        and len(table.state.player.free) > 1
        and not table.state.turn.action
    )
    return log.id, placing, ranked


@pytest.mark.parametrize("screen", [DESK, PHONE | {"color_scheme": "dark"}], ids=["desk", "phone"])
def test_axe_finds_nothing_serious(screen, site, visit, axe, exhibits):
    game, placing, ranked = exhibits
    visitor = visit(site.url, **screen, prepare=lambda page: page.add_init_script(axe))
    page = visitor.page

    def check():
        found = page.evaluate("axe.run({resultTypes: ['violations']}).then((r) => r.violations)")
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []

    visitor.sees("#tournaments", "Town Cup")
    check()
    visitor.press("New game")
    page.get_by_label("Variant").select_option("advanced")
    check()
    visitor.press("Cancel")

    page.get_by_role("link", name="Town Cup").click()
    expect(page.locator("#standings bdi")).to_have_text(ranked)
    page.get_by_role("link", name="Round 1").click()
    visitor.sees("#round", "Round 1")
    check()

    page.goto(link(site, game))
    page.get_by_text("The audit passed").click()
    page.locator(".mat summary").first.click()
    check()

    page.goto(fork_for_mover(site, game, placing))
    page.locator(".answer").first.click()
    visitor.sees("#prompt", "Gather on a lit cell")
    check()
    game, tokens = site.create(variant="standard", seed=1)
    page.goto(link(site, game, tokens["Red"]))
    page.locator(".answer").first.click()
    visitor.pick("cell:B2")
    visitor.sees("#prompt", "What next?")
    check()
