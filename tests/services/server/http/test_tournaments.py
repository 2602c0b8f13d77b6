import time

import pytest

from littletown.services.tournaments.archive_audit import verify_archive
from tests.serving import Served


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("served")) as served:
        yield served


@pytest.fixture
def operator(server):
    with server.http(server.operator) as http:
        yield http


@pytest.fixture
def anyone(server):
    with server.http() as http:
        yield http


def opened(operator, name, entrants, **terms):
    asked = {"name": name, "entrants": entrants, "format": "swiss", **terms}
    reply = operator.post("/v1/tournaments", json=asked)
    assert reply.status_code == 201, reply.text
    return f"/v1/tournaments/{reply.json()['tournament']}"


def refusal(reply):
    return reply.status_code, reply.json()["code"]


def test_a_day_over_http(server, operator, anyone, tmp_path):
    cup = opened(operator, "Day", ["=Ann", "Bob", "Cy", "Dee", "Eve"], rounds=1)
    assert operator.post(f"{cup}/entries", json={"name": "Flo"}).json()["entrants"] == 6
    links = {link["name"]: link for link in operator.post(f"{cup}/rounds").json()["links"]}
    game, token = links["Flo"]["game"], links["Flo"]["token"]
    assert links["Flo"]["link"] == f"{server.url}/games/{game}#token={token}"
    assert refusal(operator.post(f"{cup}/rounds")) == (409, "round-unfinished")
    assert refusal(anyone.get(f"{cup}/archive")) == (403, "unfinished")

    (new,) = operator.post(f"{cup}/links", json={"names": ["flo"]}).json()
    with server.client(new["token"]) as flo:
        flo.resign(game)
    operator.post(f"{cup}/no-shows", json={"name": "Bob"})
    operator.post(f"{cup}/results", json={"scores": {"Cy": 20, "Dee": 21}})
    correction = {"round": 1, "scores": {"Cy": 22, "Dee": 21}, "reason": "recount"}
    operator.post(f"{cup}/corrections", json=correction)
    for _ in range(2):
        penalty = {"name": "Eve", "points": 1, "reason": "phone"}
        operator.post(f"{cup}/penalties", json=penalty, headers={"Idempotency-Key": "one"})
    operator.post(f"{cup}/withdrawals", json={"name": "Bob"})

    reply = anyone.get(cup)
    assert new["token"] not in reply.text
    view = reply.json()
    assert (view["status"], len(view["rulings"])) == ("finished", 6)
    assert [table["result"] for table in view["tables"]] == ["forfeit", "forfeit", "corrected"]
    assert [(row["name"], row["points"]) for row in view["standings"][:3]] == [
        ("Cy", 12),
        ("=Ann", 12),
        ("Eve", 11),
    ]
    assert ',"\'=Ann",' in anyone.get(f"{cup}/standings.csv").text
    (tmp_path / "day.zip").write_bytes(anyone.get(f"{cup}/archive").content)
    assert verify_archive(tmp_path / "day.zip", keys=[anyone.get("/v1/key").json()["key"]]).ok


def test_the_server_runs_a_tournament_of_bots(operator, anyone):
    cup = opened(operator, "Bots", [{"name": name, "bot": "random"} for name in "ABC"], rounds=2)
    assert operator.post(f"{cup}/run").status_code == 202
    deadline = time.monotonic() + 120
    while (view := anyone.get(cup).json())["status"] != "finished":
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert sum(row["games"] for row in view["standings"]) == 4
    assert anyone.get(cup, params={"round": 1}).json()["tables"][0]["round"] == 1


def test_the_server_answers_for_a_bot_that_faces_a_person(server, operator):
    cup = opened(operator, "Mixed", [{"name": "Greta", "bot": "greedy"}, "Ann"])
    (link,) = operator.post(f"{cup}/rounds").json()["links"]
    with server.client(link["token"]) as ann:
        deadline = time.monotonic() + 120
        while (view := ann.view(link["game"])).to_move != "Ann":
            assert time.monotonic() < deadline
            time.sleep(0.05)
    assert view.move > 0


def test_the_list_comes_in_pages(operator, anyone):
    for name in ("First", "Second"):
        opened(operator, name, ["A", "B"])
    page = anyone.get("/v1/tournaments", params={"limit": 1}).json()
    rest = anyone.get("/v1/tournaments", params={"after": page["next"]}).json()
    assert [each["name"] for each in page["tournaments"] + rest["tournaments"][:1]] == [
        "Second",
        "First",
    ]
    assert rest["next"] is None


def test_only_the_operator_directs_and_nobody_names_code(operator, anyone, tmp_path):
    cup = opened(operator, "Guarded", ["A", "B"])
    paths = anyone.get("/openapi.json").json()["paths"]
    posts = [path for path in paths if path.startswith("/v1/tournaments") and "post" in paths[path]]
    assert len(posts) == 20
    for path in posts:
        reply = anyone.post(path.replace("/v1/tournaments/{id}", cup), json={})
        assert refusal(reply) == (401, "operator-only")
    code = {"name": "C", "bot": f"exec:touch {tmp_path / 'ran'}"}
    assert refusal(operator.post(f"{cup}/entries", json=code)) == (403, "code-not-allowed")
    asked = {"name": "Code", "entrants": ["A", code], "format": "knockout"}
    assert refusal(operator.post("/v1/tournaments", json=asked)) == (403, "code-not-allowed")
    assert refusal(anyone.get("/v1/tournaments/*")) == (404, "no-such-tournament")
