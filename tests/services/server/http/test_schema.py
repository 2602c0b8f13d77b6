"""schemathesis tries every route of the OpenAPI document, with good input and with bad."""

import os
from collections import defaultdict

import msgspec
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from littletown.events.signatures import vouched
from littletown.services.audit.keys import Key

EXAMPLES = int(os.environ.get("TEST_SCHEMA_EXAMPLES", "5"))
CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
# What chance would never find, so that each route's success is checked against the schema too.
GOOD = {
    "/v1/games": {"players": ["A", "B"], "clock": {"bank": 60_000}},
    "/v1/games/{id}/moves": {"move": "gather B2", "at": 0},
    "/v1/games/{id}/join": {"nonce": "n"},
    "/v1/games/{id}/abort": {"reason": "enough"},
    "/v1/games/{id}/tokens": {"name": "Blue"},
    "/v1/games/{id}/forks": {"at": 0},
    "/v1/games/{id}/resign": {},
    "/v1/games/{id}/clock": {"action": "pause"},
    "/v1/games/{id}/previews": {"at": 0, "moves": ["gather B2"]},
    "/v1/players": {"name": "Ada"},
    "/v1/players/{id}/name": {"name": "Bo"},
    "/v1/me/keys": msgspec.to_builtins(vouched(Key(), Key().public)),
    "/v1/packs": 'extends = "base"\nname = "short"\nrounds = 2',
}
# These never end, so only their headers are asked for. Their events are tested apart.
SEATS_FEED = "/v1/games/{id}/me/events"
ENDLESS = ("/v1/events", "/v1/me/events", SEATS_FEED, "/v1/tournaments/{id}/events")


def finished_game(shared):
    game, _ = shared.create(variant="advanced", seed=1, bots={"Red": "random", "Blue": "random"})
    with shared.client() as spectator:
        assert list(spectator.follow(game))[-1].kind == "sealed"
    return game


def test_no_reply_is_a_server_error_or_breaks_the_schema(shared):
    schema = schemathesis.openapi.from_url(f"{shared.url}/openapi.json")
    assert schema.raw_schema["components"]["schemas"]["Clock"]["additionalProperties"] is False
    finished, statuses = finished_game(shared), defaultdict(set)
    with shared.http(shared.operator) as http:
        entrants = [{"name": name} for name in "ABCD"]
        asked = {"name": "Schema Cup", "entrants": entrants, "format": "swiss"}
        tournament = http.post("/v1/tournaments", json=asked).json()["tournament"]
        player, other = [http.post("/v1/players", json={"name": name}).json() for name in "AB"]

    def check(case, id, token):
        if id and "{id}" in case.path:
            case.path_parameters = {**(case.path_parameters or {}), "id": id}
        case.headers = {k: v for k, v in (case.headers or {}).items() if k != "Authorization"}
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        checks = CHECKS
        if case.path in ENDLESS:
            case.method, checks = "HEAD", CHECKS[:3]
        response = case.call_and_validate(headers=headers, checks=checks, timeout=60)
        statuses[case.operation.label].add(response.status_code)

    def explore(operation):
        path, reads = operation.path, operation.method == "get"
        game, tokens = shared.create(wait=path.endswith("join"), clock={"bank": 10**7})
        seat_only = not reads and path.endswith(("moves", "join", "resign", "previews", "scene"))
        token = tokens["Red"] if seat_only else shared.operator
        # The feed of a running game never ends.
        ids = [finished] if path.endswith("events") else [game, finished]
        if "tournaments" in path:
            ids = [tournament]
        elif "players" in path:
            ids = [other["player"]]
        elif path == SEATS_FEED:
            ids, token = [game], tokens["Red"]
        elif path.startswith("/v1/me/"):
            token = player["token"]
        for id in ids:
            body = {"body": GOOD[path]} if not reads and path in GOOD else {}
            named = {name: id for name in ("id", "game") if f"{{{name}}}" in path}
            check(operation.Case(**body, path_parameters=named), id, token)

        cases = st.one_of(operation.as_strategy(mode) for mode in GenerationMode)

        @settings(
            max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
        )
        @given(cases, st.sampled_from([*ids, *ids, None]), st.sampled_from([token] * 4 + [None]))
        def fuzz(case, id, token):
            check(case, id, token)

        fuzz()

    for operation in schema.get_all_operations():
        explore(operation.ok())
    games = {label: found for label, found in statuses.items() if "tournaments" not in label}
    assert len(games) >= 30
    assert [label for label, found in games.items() if min(found) >= 300] == []
