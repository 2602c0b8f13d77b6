import hashlib
import json
import socket

import pytest

from littletown.services.audit import audit
from littletown.services.runtime.settings import Settings
from littletown.services.store.broker import open_journal


@pytest.fixture(scope="module")
def http(shared):
    with shared.http() as client:
        yield client


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


def ids(text):
    return [int(line[4:]) for line in text.split("\n") if line.startswith("id: ")]


def test_a_move_gets_a_receipt_and_its_retry_the_same(shared, http):
    made = http.post(
        "/v1/games", json={"players": ["Red", "Blue"]}, headers=bearer(shared.operator)
    )
    game, tokens = made.json()["game"], {s["name"]: s["token"] for s in made.json()["seats"]}
    assert made.status_code == 201
    path, mover = f"/v1/games/{game}", http.get(f"/v1/games/{game}").json()["to_move"]
    assert "gather B2" in http.get(f"{path}/moves").json()
    headers = bearer(tokens[mover]) | {"Idempotency-Key": "first"}
    answers = [
        http.post(f"{path}/moves", json={"move": " GATHER b2", "at": 0}, headers=headers).json()
        for _ in range(2)
    ]
    assert answers[0] == answers[1]
    assert (answers[0]["move"], answers[0]["played"]) == (1, "gather B2")
    assert answers[0]["receipt"]["key"] == http.get("/v1/key").json()["key"]
    assert [http.get(path, params=at).json()["move"] for at in ({}, {"at": 0})] == [1, 0]
    assert http.get("/v1/games").json()["games"][0]["game"] == game
    pack = http.get(f"{path}/pack").content
    assert hashlib.sha256(pack).hexdigest() == http.get(path).json()["pack"]


def test_only_a_seat_sees_its_objectives(shared, http):
    game, tokens = shared.create()
    for token, open_hands in [(None, []), (shared.operator, []), (tokens["Blue"], ["Blue"])]:
        reply = http.get(f"/v1/games/{game}", headers=bearer(token))
        assert [p["name"] for p in reply.json()["players"] if p["objectives"]] == open_hands
        assert reply.headers["cache-control"] == "no-store"


async def test_every_refusal_is_a_problem_and_writes_nothing(shared, http):
    game, tokens = shared.create()
    other = shared.create()[1]["Red"]
    red, operator, path = tokens["Red"], shared.operator, f"/v1/games/{game}"
    move, two = {"move": "gather B2", "at": 0}, {"players": ["A", "B"]}
    cup = {"name": "Cup", "entrants": ["A", "B"], "format": "swiss"}
    cases = [
        (None, f"{path}/moves", move, 401, "seat-only"),
        (operator, f"{path}/moves", move, 403, "seat-only"),
        (tokens["Blue"], f"{path}/moves", move, 403, "not-your-turn"),
        (other, f"{path}/moves", move, 403, "wrong-game"),
        (other, path, None, 403, "wrong-game"),
        (red, "/v1/games/000000000000", None, 404, "no-such-game"),
        (red, "/v1/games/000000000000/moves", move, 404, "no-such-game"),
        (operator, "/v1/games/nothing/moves", move, 404, "no-such-game"),
        (red, "/v1/games/000000000000/resign", {}, 404, "no-such-game"),
        (red, f"{path}/moves", {**move, "at": 10**30}, 409, "stale"),
        (red, f"{path}/moves", {**move, "move": "gather A1 from 9"}, 422, None),
        (red, f"{path}/moves", {**move, "move": "dance\x1b[2J"}, 422, None),
        (red, f"{path}/moves", {**move, "at": "0"}, 400, "bad-request"),
        (red, f"{path}/moves", {**move, "at": -1}, 400, "bad-request"),
        (red, f"{path}/moves", {"move": "end"}, 400, "bad-request"),
        (red, f"{path}/moves", b"{", 400, "not-json"),
        (red, f"{path}/moves", b'{"move":"\xff","at":0}', 400, "not-json"),
        (red, f"{path}/moves", b'{"move":"\\ud800","at":0}', 400, "not-json"),
        (red, f"{path}/moves", b"[" * 40 + b"]" * 40, 400, "too-deep"),
        (red, f"{path}/moves", b"[" * 60_000, 400, "too-deep"),
        (red, f"{path}/moves", b" " * 65_537, 413, "too-large"),
        (red, f"{path}/moves", iter([b" " * 40_000] * 2), 413, "too-large"),
        (red, f"{path}/join", {}, 409, "not-waiting"),
        (red, f"{path}/abort", {"reason": "losing"}, 403, "operator-only"),
        (red, f"{path}/tokens", {"name": "Blue"}, 403, "operator-only"),
        (red, f"{path}/forks", {"at": 0}, 403, "still-secret"),
        (red, f"{path}/log", None, 403, "still-secret"),
        (None, f"{path}/resign", {}, 401, "seat-only"),
        (None, f"{path}?at=1", None, 422, "bad-position"),
        (None, f"{path}?at=x", None, 400, "bad-request"),
        (None, f"{path}/events?after=2", None, 422, "bad-position"),
        (None, "/v1/games/000000000000/events", None, 404, "no-such-game"),
        (None, "/v1/games/%2A", None, 404, "no-such-game"),
        (None, "/v1/games?limit=201", None, 400, "bad-request"),
        (None, "/v1/games?after=x", None, 422, "bad-cursor"),
        (None, "/v1/tournaments?after=x", None, 422, "bad-cursor"),
        (operator, "/v1/tournaments", {**cup, "pack": "./pack.toml"}, 422, "no-such-pack"),
        (None, "/v1/nothing", None, 404, "no-such-route"),
        (None, "/v1/key", {}, 405, "wrong-method"),
        (None, "/v1/games", {**two, "seed": 1}, 401, "operator-only"),
        (operator, "/v1/games", {"players": ["A", "a"]}, 422, "bad-players"),
        (operator, "/v1/games", {"players": ["A", "B" * 41]}, 422, "too-long"),
        (operator, "/v1/games", {**two, "varient": "base"}, 400, "bad-request"),
        (operator, "/v1/games", {**two, "pack": "./pack.toml"}, 422, "no-such-pack"),
        (operator, "/v1/games", {**two, "bots": {"C": "greedy"}}, 422, "no-such-player"),
        (operator, "/v1/games", {**two, "bots": {"A": "exec:true"}}, 400, "bad-request"),
        (operator, "/v1/games", {**two, "clock": {"bank": 0}}, 422, "bad-clock"),
        (operator, f"{path}/abort", {"reason": " "}, 422, "bad-text"),
        (operator, f"{path}/forks", {"at": 1}, 422, "bad-position"),
        (operator, f"{path}/tokens", {"name": "Green"}, 404, "no-such-player"),
    ]
    async with open_journal(Settings(shared.data_dir)) as journal:
        before = await journal.subjects(">")
        for token, url, body, status, code in cases:
            content = json.dumps(body) if isinstance(body, dict) else body
            method = "GET" if body is None else "POST"
            reply = http.request(method, url, content=content, headers=bearer(token))
            problem = reply.json()
            assert (reply.status_code, problem["status"]) == (status, status), (url, problem)
            assert problem["code"] == (code or problem["code"])
            assert reply.headers["content-type"] == "application/problem+json"
            assert problem["detail"].isprintable()
        after = await journal.subjects(">")
    assert (after.keys(), after[f"game.{game}"], after[f"seats.{game}"]) == (before.keys(), 2, 1)


def test_a_monitor_may_ask_with_head(http):
    for path in ("/healthz", "/", "/games/000000000000", "/tournaments/x", "/static/icon.svg"):
        reply = http.head(path)
        assert (reply.status_code, reply.content) == (200, b"")


def test_a_bad_value_is_named_as_the_caller_wrote_it(shared, http):
    path = f"/v1/games/{shared.create()[0]}"
    assert http.get(f"{path}?at=x").json()["detail"] == "at: Expected a whole number"
    reply = http.get(f"{path}/events", headers={"Last-Event-ID": "x"})
    assert reply.json()["detail"] == "Last-Event-ID: Expected a whole number"
    reply = http.get("/v1/games?status=over")
    assert reply.json()["detail"] == "status: Expected one of waiting, playing, finished"


def test_a_wrong_address_is_a_page_only_for_a_browser(http):
    browser = {"Accept": "text/html,*/*;q=0.8"}
    for path, headers, kind in [
        ("/games/", browser, "text/html"),
        ("/games/", {}, "application/problem+json"),
        ("/v1/nothing", browser, "application/problem+json"),
    ]:
        reply = http.get(path, headers=headers)
        assert (reply.status_code, reply.headers["content-type"].split(";")[0]) == (404, kind)


def test_endless_headers_are_refused(shared, http):
    assert http.get("/v1/key", headers={"Padding": "x" * 60_000}).status_code == 200
    with socket.create_connection(("127.0.0.1", shared.port), 60) as connection:
        connection.sendall(b"GET / HTTP/1.1\r\nPadding: ".ljust(64 * 1024, b"x"))
        assert connection.recv(100).startswith(b"HTTP/1.1 431")


def test_a_wrong_token_is_refused_on_every_route(shared, http):
    game, tokens = shared.create()
    routes = [
        (method, path.replace("{id}", game))
        for path, methods in http.get("/openapi.json").json()["paths"].items()
        for method in methods
    ]
    wrong = ["Bearer wrong", f"Bearer {tokens['Red']}0", "Bearer", tokens["Red"], b"Bearer \xe9"]
    for number, (method, path) in enumerate([*routes, ("get", "/"), ("get", "/openapi.json")] * 2):
        reply = http.request(method, path, headers={"Authorization": wrong[number % len(wrong)]})
        assert (reply.status_code, reply.json()["code"]) == (401, "bad-token")
        assert reply.headers["www-authenticate"] == "Bearer"


def test_a_game_waits_for_nonces_and_a_resignation_ends_it(shared, http):
    game, tokens = shared.create(wait=True)
    path = f"/v1/games/{game}"
    http.post(f"{path}/join", json={"nonce": "mine"}, headers=bearer(tokens["Red"]))
    assert (http.get(path).json()["status"], http.get(f"{path}/moves").json()) == ("waiting", [])
    http.post(f"{path}/join", headers=bearer(tokens["Blue"]))
    assert audit(http.get(f"{path}/log", headers=bearer(shared.operator)).content).ok
    assert http.post(f"{path}/resign", headers=bearer(tokens["Blue"])).status_code == 200
    assert http.get(path).json()["winners"] == ["Red"]
    export = http.get(f"{path}/log")
    assert audit(export.content).status == "finished"
    assert '"nonce":"mine"' in export.text
    assert not any(token[13:] in export.text for token in tokens.values())

    costly = {"at": 0, "bots": {"Blue": "search"}}
    for token, status in ((None, 403), (tokens["Red"], 403), (shared.operator, 201)):
        assert http.post(f"{path}/forks", json=costly, headers=bearer(token)).status_code == status
    fork = http.post(f"{path}/forks", json={"at": 0, "bots": {"Blue": "greedy"}})
    assert fork.status_code == 201
    own = bearer(fork.json()["seats"][0]["token"])
    assert http.get(f"/v1/games/{fork.json()['game']}", headers=own).json()["viewer"] == "Red"
    assert http.get(path, headers=own).status_code == 403


def test_a_replaced_token_ends_at_once(shared, http):
    game, tokens = shared.create()
    assert http.get("/v1/me", headers=bearer(tokens["Red"])).json()["game"] == game
    with shared.client(shared.operator) as operator:
        new = operator.replace_token(game, "RED")
    assert http.get("/v1/me", headers=bearer(tokens["Red"])).status_code == 401
    assert http.get("/v1/me", headers=bearer(new)).json()["name"] == "Red"


def test_a_feed_resumes_and_ends_after_the_seal(shared, http):
    game, tokens = shared.create()
    path = f"/v1/games/{game}/events"
    with http.stream("GET", path, headers={"Last-Event-ID": "0"}) as feed:
        assert feed.headers["content-type"].startswith("text/event-stream")
        with shared.client(tokens["Red"]) as red:
            red.move(game, "gather B2")
            red.resign(game)
        live = feed.read().decode()
    assert ids(live) == [1, 2, 3, 4]
    events = [json.loads(line[6:]) for line in live.split("\n") if line.startswith("data: ")]
    assert events == http.get(f"/v1/games/{game}/history?after=0").json()
    assert ids(http.get(path).text) == [0, 1, 2, 3, 4]
    assert ids(http.get(f"{path}?after=0", headers={"Last-Event-ID": "2"}).text) == [3, 4]
    assert http.get(path, headers={"Last-Event-ID": "4"}).status_code == 204


async def test_a_damaged_game_is_refused_without_being_quoted(shared, http):
    game, _ = shared.create()
    async with open_journal(Settings(shared.data_dir)) as journal:
        last = await journal.last(f"game.{game}")
        damage = b'{"body":{"kind":"dealt","hidden-card":1}}'
        await journal.append(f"game.{game}", damage, after=last.sequence)
    reply = http.get(f"/v1/games/{game}")
    assert (reply.status_code, reply.json()["code"]) == (500, "lost-records")
    assert game not in http.get("/v1/games").text
    assert "hidden-card" not in reply.text + shared.stderr()


def test_logs_and_metrics_name_requests_and_hold_no_token(shared, http):
    game, tokens = shared.create()
    with socket.create_connection(("127.0.0.1", shared.port)) as cut_off:
        head = f"POST /v1/games/{game}/moves HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n"
        cut_off.sendall(head.encode() + b"{")
    http.get(f"/v1/games/{tokens['Red']}?token={tokens['Blue']}")
    reply = http.get(f"/v1/games/{game}", headers=bearer(tokens["Red"]))
    lines = [json.loads(line) for line in shared.stderr().splitlines()]
    [line] = [line for line in lines if line.get("request") == reply.headers["x-request-id"]]
    assert (line["game"], line["route"], line["status"]) == (game, "GET /v1/games/{id}", 200)
    assert not any("exception" in line for line in lines)
    metrics = http.get("/metrics").text
    assert (
        'littletown_requests_total{front="http",route="GET /v1/games/{id}",status="200"}' in metrics
    )
    for token in (*tokens.values(), shared.operator):
        assert token[13:] not in shared.stderr() + metrics
