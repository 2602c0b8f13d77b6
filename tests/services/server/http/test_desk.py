"""What the director's desk, an entrant's page and the hall ask of the server."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

import pytest
import segno

from littletown.events import limits
from tests.services.server.http.test_tournaments import opened, refusal
from tests.serving import Served

PUBLIC = "https://town.example"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    env = {"LITTLETOWN_PUBLIC_URL": PUBLIC}
    with Served(tmp_path_factory.mktemp("served"), env=env) as served:
        yield served


@pytest.fixture(scope="module")
def http(server):
    with server.http(server.operator) as client:
        yield client


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def tokens(http, cup):
    return {link["name"]: link["token"] for link in http.post(f"{cup}/sheet").json()["links"]}


def eventually(look):
    deadline = time.monotonic() + 60
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def pair_and_hear_the_end(http, cup):
    """It listens to the server's feed, because a look at the tournament would take results in."""
    with http.stream("GET", "/v1/events", timeout=60) as feed:
        lines, deadline = feed.iter_lines(), time.monotonic() + 60
        next(lines)
        http.post(f"{cup}/rounds")
        while not ('"tournament_ended"' in (line := next(lines)) and cup[-12:] in line):
            assert time.monotonic() < deadline


def test_a_new_event_ends_no_link_and_a_lost_link_is_replaced_everywhere(http):
    own = http.post("/v1/players", json={"name": "ADA", "ref": "u1"}).json()
    spring = opened(http, "Spring", [{"name": "Ada", "ref": "u1"}, "Bo"])
    first = http.post(f"{spring}/sheet").json()
    ada = first["links"][0]
    assert ada["player"] == own["player"]
    assert ada["link"] == f"{PUBLIC}/tournaments/{spring[-12:]}#token={ada['token']}"
    code = segno.make_qr(ada["link"], error="m", mask=2)
    assert ada["qr"] == code.svg_data_uri(light="#fff", omitsize=True)
    assert http.post(f"{spring}/sheet").json() == first

    entrants = ["bo", {"name": "Ada", "ref": "u1"}, {"name": "Greta", "bot": "greedy"}]
    autumn = opened(http, "Autumn", entrants)
    later = tokens(http, autumn)
    assert later == {"bo": first["links"][1]["token"], "Ada": ada["token"]}
    assert http.get(f"{autumn}/me", headers=bearer(own["token"])).json()["name"] == "Ada"

    (new,) = http.post(f"{autumn}/lost-links", json={"name": "ada"}).json()["links"]
    for old in (own["token"], ada["token"]):
        assert refusal(http.get(f"{spring}/me", headers=bearer(old))) == (401, "bad-token")
    assert http.get(f"{spring}/me", headers=bearer(new["token"])).status_code == 200
    assert tokens(http, spring) == {"Ada": new["token"], "Bo": later["bo"]}
    assert refusal(http.post(f"{autumn}/lost-links", json={"name": "Greta"})) == (409, "no-player")
    other = opened(http, "Other", ["Xi", "Yu"])
    stranger = http.get(f"{other}/me", headers=bearer(new["token"]))
    assert refusal(stranger) == (404, "no-such-entrant")


def test_an_entrant_is_told_of_the_pairing_checks_in_and_moves(server, http):
    cup = opened(http, "Check", ["Cy", {"name": "Rolf", "bot": "random"}], check_in=600_000)
    token = tokens(http, cup)["Cy"]
    with http.stream("GET", "/v1/me/events", headers=bearer(token), timeout=60) as feed:
        lines = feed.iter_lines()
        next(lines)
        game = http.post(f"{cup}/rounds").json()["tables"][0]["games"][0]
        events = (json.loads(line[5:]) for line in lines if line.startswith("data:"))
        paired = next(event for event in events if event["kind"] == "paired")
    assert paired == {"kind": "paired", "game": game, "name": "Cy", "tournament": cup[-12:]}

    def live():
        return http.get(cup).json()["tables"][0]["live"]

    eventually(lambda: [seat["checked_in"] for seat in live()["players"]] == [False, True])
    assert http.post(f"/v1/games/{game}/join", headers=bearer(token)).is_success
    http.post(f"{cup}/renamings", json={"name": "cy", "to": "Cyd"})
    assert http.get("/v1/me", headers=bearer(token)).json()["name"] == "Cyd"
    assert http.post(f"{cup}/pause").json()["tables"][0]["live"]["paused"]
    assert not http.post(f"{cup}/resume").json()["paused"]
    with server.client(token) as cy:
        cy.move(game, cy.moves(game)[0], at=0)
    mine = http.get(f"{cup}/me", headers=bearer(token)).json()
    now = mine["table"]["live"]
    assert (mine["game"], now["round"], now["players"][0]["moves"]) == (game, 1, 1)
    assert (mine["name"], now["to_move"], mine["standing"]["rank"]) == ("Cyd", "Cyd", 1)
    assert mine["receipts"] == http.get(f"{cup}/receipts?name=cyd").json() != []
    assert http.get(f"{cup}/games/{game}").json()["table"]["table"] == 1
    assert refusal(http.post(f"{cup}/take-backs", json={"reason": "slip"})) == (409, "round-begun")


@pytest.mark.parametrize("terms", [{"clock": {"bank": 200, "increment": 0}}, {"check_in": 200}])
def test_two_who_never_come_are_no_shows_though_nobody_looks(http, terms):
    cup = opened(http, f"Empty {next(iter(terms))}", ["Di", "Ed"], **terms)
    pair_and_hear_the_end(http, cup)
    rows = http.get(cup).json()["standings"]
    assert [(row["points"], row["games"], row["no_shows"]) for row in rows] == [(0, 0, 1)] * 2


@pytest.mark.parametrize("clock", [None, {"bank": 600_000, "increment": 0}])
def test_built_in_bots_start_when_they_are_paired(http, clock):
    bots = [{"name": name, "bot": "random"} for name in "AB"]
    cup = opened(http, f"Bots {bool(clock)}", bots, clock=clock, mirrored=True)
    pair_and_hear_the_end(http, cup)
    view = http.get(cup).json()
    assert ([row["games"] for row in view["standings"]], view["warnings"]) == ([2, 2], [])


def test_opening_and_pairing_are_safe_to_repeat(http):
    asked = {"name": "Twice", "entrants": ["Fay", "Gus"], "format": "swiss", "rounds": 2}
    key = {"Idempotency-Key": "twice"}
    with ThreadPoolExecutor(3) as pool:
        replies = list(
            pool.map(lambda _: http.post("/v1/tournaments", json=asked, headers=key), "abc")
        )
    assert [reply.status_code for reply in replies] == [201] * 3
    names = [each["name"] for each in http.get("/v1/players").json()["players"]]
    assert (names.count("Fay"), names.count("Gus")) == (1, 1)
    changed = asked | {"entrants": ["Fay", "Hal"]}
    assert refusal(http.post("/v1/tournaments", json=changed, headers=key)) == (409, "key-reused")
    for headers in ({}, {"Idempotency-Key": "other"}, {"Idempotency-Key": "other"}):
        again = http.post("/v1/tournaments", json=changed, headers=headers)
        assert refusal(again) == (409, "tournament-exists")
    assert "Hal" not in http.get("/v1/players").text

    cup = f"/v1/tournaments/{replies[0].json()['tournament']}"
    first, second = (http.post(f"{cup}/rounds", headers=key).json() for _ in range(2))
    assert first["tables"] == second["tables"]
    for link in first["links"] + second["links"]:
        assert http.get("/v1/me", headers=bearer(link["token"])).json()["name"] == link["name"]
    http.post(f"{cup}/results", json={"scores": {"Fay": 2, "Gus": 1}})
    by_hand = {"tables": [["Gus", "Fay"]], "reason": "asked for"}
    assert http.post(f"{cup}/pairings", json=by_hand).json()["round"] == 2
    assert http.post(f"{cup}/rounds", headers=key).json()["round"] == 1
    assert http.post(f"{cup}/take-backs", json={"reason": "slip"}).json()["round"] == 1


def test_a_repeat_gives_back_no_token_that_was_replaced(http):
    asked = {"name": "Replaced", "entrants": ["Lu", "Mo"], "format": "swiss"}
    key = {"Idempotency-Key": "replaced"}

    def everything():
        made = http.post("/v1/tournaments", json=asked, headers=key)
        cup = f"/v1/tournaments/{made.json()['tournament']}"
        return cup, made, http.post(f"{cup}/rounds", headers=key), http.post(f"{cup}/sheet")

    cup, _, *replies = everything()
    old = [link["token"] for r in replies for link in r.json()["links"] if link["name"] == "Lu"]
    assert [http.get("/v1/me", headers=bearer(token)).status_code for token in old] == [200] * 2
    http.post(f"{cup}/lost-links", json={"name": "Lu"})
    http.post(f"{cup}/links", json={"names": ["Lu"]})
    _, *replies = everything()
    for token in old:
        assert all(reply.is_success and token not in reply.text for reply in replies)
        assert refusal(http.get("/v1/me", headers=bearer(token))) == (401, "bad-token")


def test_a_ref_of_someone_else_is_refused_in_a_file_and_in_a_late_entry(http):
    opened(http, "Zed's", [{"name": "Zed", "ref": "1"}, "Yan"])
    cup = opened(http, "Uma's", ["Vic", "Wes"])
    late = http.post(f"{cup}/entries", json={"name": "Uma", "ref": "1"})
    read = http.post("/v1/tournaments/entrants", content=b"Name,Ref\nUma,1\nVic,2")
    assert refusal(late) == refusal(read) == (422, "ref-taken")


def test_a_file_is_read_and_nothing_is_stored(http):
    def read(text, **options):
        return http.post("/v1/tournaments/entrants", content=text.encode(), params=options)

    known = http.post("/v1/players", json={"name": "Ivy"}).json()["player"]
    assert read("name,ref,bot\nivy,,\nZoë,z1,\nGreta,,greedy").json()["entrants"] == [
        {"name": "ivy", "bot": None, "ref": None, "player": known},
        {"name": "Zoë", "bot": None, "ref": "z1", "player": None},
        {"name": "Greta", "bot": "greedy", "ref": None, "player": None},
    ]
    assert "Zoë" not in http.get("/v1/players").text
    unclear = "alpha,beta\nAnn,Kent\nBob,Fife"
    doubt = read(unclear).json()["doubt"]
    assert doubt["option"] == "name_column"
    settled = read(unclear, name_column=doubt["choices"][1]["value"]).json()
    assert [each["name"] for each in settled["entrants"]] == ["Kent", "Fife"]
    assert refusal(read("name,bot\nAnn,exec:true\nBob,")) == (422, "code-not-allowed")
    too_large = read("x" * (limits.ENTRANTS_FILE_BYTES + 1))
    assert (too_large.status_code, "4,194,304" in too_large.text) == (413, True)


def test_the_largest_field_with_the_longest_names_fits(http):
    names = [f"{n:04}".ljust(limits.NAME_LENGTH, "𠮷") for n in range(limits.ENTRANTS)]
    asked = {"name": "Huge", "entrants": names, "format": "swiss", "cardboard": True}
    reply = http.post("/v1/tournaments", content=json.dumps(asked), timeout=120)
    assert [row["name"] for row in reply.json()["standings"]] == names


def test_downloads_are_named_after_the_event_and_mirrors_are_warned_of(http):
    cup = opened(http, 'Zoë\'s "Cup"; ../東', ["Jo", "Kim"], mirrored=True)
    assert "secret objectives" in http.get(cup).json()["warnings"][0]
    assert http.get(f"{cup}/standings.csv").content.startswith(b"rank,")
    csv = http.get(f"{cup}/standings.csv?excel=true")
    assert csv.content.startswith(b"\xef\xbb\xbfrank,")
    for reply, ending in ((csv, "csv"), (http.get(f"{cup}/archive"), "zip")):
        assert unquote(reply.headers["content-disposition"]) == (
            f"attachment; filename=\"Zoe-s-Cup.{ending}\"; filename*=UTF-8''Zoë-s-Cup-東.{ending}"
        )
    before = http.get(f"{cup}/archive").content
    http.post(f"{cup}/withdrawals", json={"name": "Jo"})
    assert http.get(f"{cup}/archive").content != before
