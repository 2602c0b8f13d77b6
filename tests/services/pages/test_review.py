from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from littletown.aggregate.game import procedure
from littletown.aggregate.rules import default_move
from littletown.services.analysis.review import Options, review
from littletown.services.files.exports import write_export
from littletown.services.pages import review_api
from littletown.services.pages.review import shown_review
from littletown.services.pages.review_api import Work, work_on
from tests.games import random_log
from tests.services.analysis.review.planting import short_pack
from tests.services.pages.visitors import PHONE, link, store, violations

BRIEF = short_pack(1, "[seating]\n2 = { workers = 2, houses = 7, objectives = 4 }")


def test_a_costly_turn_can_be_seen_and_its_better_line_tried(site, visit, axe, tmp_path):
    log = random_log(71, pack=BRIEF)
    store(site, tmp_path, log)
    visitor = visit(link(site, log.id), prepare=lambda page: page.add_init_script(axe), **PHONE)
    visitor.press("Review")
    expect(visitor.page.locator("#chances polyline")).to_have_count(2)
    with site.http() as http:
        worst = http.get(f"/v1/games/{log.id}/review").json()["review"]["costliest"][0]
    turn, first = worst["turn"], visitor.page.locator("#costly li").first
    slip = "was a slip that " if turn["slip"] else ""
    expect(first).to_contain_text(f"{turn['player']}'s {turn['kind']} in round 1 {slip}cost about")
    expect(first).to_contain_text(worst["better"])
    assert violations(visitor.page) == []

    first.get_by_role("button", name="See it").click()
    visitor.is_at(turn["at"] + len(turn["played"]["moves"]) - 1, log.table.moves)
    with visitor.page.expect_request("**/previews/scene") as asked:
        first.get_by_role("button", name="Try it").click()
    assert asked.value.post_data_json == {"at": turn["at"], "moves": turn["better"]["moves"][:-1]}
    visitor.sees("#caution", "nothing is stored")


def test_only_who_may_see_a_games_secrets_gets_its_review(site):
    game, tokens = site.create(private=True)

    def ask(token):
        with site.http(token) as http:
            return http.get(f"/v1/games/{game}/review")

    assert ask(tokens["Red"]).json()["code"] == "still-secret"
    with site.client(tokens["Red"]) as red:
        red.resign(game)
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(ask, tokens.values()))
    assert [answer.json()["review"]["costliest"] for answer in answers] == [[], []]
    assert ask(None).status_code == 404


def test_a_players_chance_is_gone_as_they_resign_and_not_only_at_the_end():
    log = random_log(71, players=3, moves=8, pack=BRIEF)
    log.write(procedure.resigning(log.table, log.table.state.players[0].name))
    log.settle()
    while log.table.status == "playing":
        log.play(default_move(log.table.state))
    found = review(log, Options(playouts=2, top=0), released=True)
    assert shown_review(log, found).chances[0][-2:] == [(8, 0), (log.table.moves, 0)]


def test_step_by_step_it_is_the_commands_review_unless_the_budget_runs_out(monkeypatch):
    log = random_log(71, pack=BRIEF)
    monkeypatch.setattr(review_api, "STEP_SECONDS", 0)
    steps = [Work()]
    while not steps[-1].answer.review:
        steps.append(work_on(write_export(log), steps[-1]))
    done = [step.answer.done for step in steps]
    assert len(done) > 6
    assert done == sorted(done)
    shown = [each.turn for each in steps[-1].answer.review.costliest]
    assert shown == review(log, Options(), released=True).costliest

    spent = Work(seconds=review_api.BUDGET_SECONDS + 1)
    assert work_on(write_export(log), spent).answer.given_up
