import pytest
from structlog.testing import capture_logs

from littletown.events.errors import InvalidInput
from littletown.services.server.packs import UPLOAD_BYTES
from littletown.services.server.site import Site, read_site
from tests.services.server.fronts import OverHttp, bearer
from tests.serving import OPERATOR_TOKEN, Served

APP = "http://localhost:3000"
ALLOWED = "access-control-allow-origin"


def test_settings_are_read_as_people_type_them():
    typed = [" HTTP://Localhost:80/ ,https://[::1]:443", APP, ""]
    origins = frozenset({"http://localhost", "https://[::1]", APP})
    assert read_site(True, " http://localhost/town/ ", typed) == Site(
        True, "http://localhost/town", origins
    )
    for url, origin in [("localhost", APP), (f"{APP}#a", APP), ("", "localhost"), ("", f"{APP}/a")]:
        with pytest.raises(InvalidInput, match="looks like"):
            read_site(False, url, [origin])


async def test_no_origin_is_allowed_by_default(web):
    for method in ("GET", "OPTIONS"):
        reply = await web.request(method, "/v1/games", headers={"Origin": APP})
        assert ALLOWED not in reply.headers


@pytest.mark.parametrize("options", [{"site": Site(origins=frozenset({APP}))}])
async def test_an_allowed_origin_can_send_a_token_and_read_a_refusal(web):
    preflight = await web.options("/v1/games", headers={"Origin": APP})
    assert (preflight.status_code, preflight.headers[ALLOWED]) == (204, APP)
    assert "Idempotency-Key" in preflight.headers["access-control-allow-headers"]
    refused = await web.get("/v1/me", headers={"Origin": APP} | bearer("wrong"))
    assert (refused.status_code, refused.headers[ALLOWED]) == (401, APP)
    other = await web.get("/v1/me", headers={"Origin": f"{APP}0"})
    assert (ALLOWED in other.headers, other.headers["vary"]) == (False, "Origin")


async def test_head_answers_wherever_get_does(web, server):
    front = OverHttp(web)
    [ada] = await front.new_players("Ada")
    game = (await front.new_game(ada, "B"))["game"]
    paths = (await web.get("/openapi.json")).json()["paths"]
    for route in ["/", "/openapi.json", *(path for path in paths if "get" in paths[path])]:
        path = route.replace("{id}", ada["player"] if "players" in route else game)
        head = await web.head(path, headers=bearer(ada["token"]))
        assert not head.content
        async with web.stream("GET", path, headers=bearer(ada["token"])) as get:
            assert head.status_code == get.status_code, path
            assert head.headers["content-type"] == get.headers["content-type"]


async def test_an_uploaded_pack_can_be_played(front, journal, tmp_path):
    toml = 'extends = "Base"\nname = "short"\nrounds = 2\n#' + "long " * 20_000
    stored, again = [await front.operator("new_pack", toml=toml, key=key) for key in "ab"]
    game = (await front.new_game("A", "B", pack=stored["pack"]))["game"]
    assert (await front("view", game=game))["pack"] == again["pack"]
    (tmp_path / "own.toml").write_text(toml)
    before = await journal.end()
    for bad in (f"extends = '{tmp_path / 'own.toml'}'", "", "rounds = ["):
        assert await front.refusal("new_pack", OPERATOR_TOKEN, toml=bad) == (422, "bad-pack")
    assert await journal.end() == before


async def test_a_pack_has_its_own_limit(web):
    refusal = await OverHttp(web)("new_pack", OPERATOR_TOKEN, toml="#" * (UPLOAD_BYTES + 1))
    assert (refusal["status"], f"{UPLOAD_BYTES:,}" in refusal["detail"]) == (413, True)


async def test_the_operators_export_is_logged_while_the_deal_is_secret(web):
    front = OverHttp(web)
    game = (await front.new_game("A", "B"))["game"]
    with capture_logs() as logs:
        await web.get(f"/v1/games/{game}/log", headers=bearer(OPERATOR_TOKEN))
        await front.operator("abort", game=game, reason="enough")
        await web.get(f"/v1/games/{game}/log", headers=bearer(OPERATOR_TOKEN))
    [line] = [line for line in logs if line["event"] == "secret game exported"]
    assert (line["game"], line["caller"], line["address"]) == (game, "operator", "127.0.0.1")


def test_serve_takes_its_settings_from_flags_and_variables(tmp_path):
    env = {"LITTLETOWN_PUBLIC_URL": f"{APP}/", "LITTLETOWN_ALLOW_ORIGINS": f"http://[::1], {APP}"}
    flags = "--open", "--max-forks", 0, "--max-players", 1
    with Served(tmp_path, *flags, env=env) as served, served.http() as http:
        made, refused = [http.post("/v1/players", json={"name": name}) for name in "AB"]
        about = http.get("/v1/about", headers={"Origin": APP})
    assert made.json()["link"].startswith(f"{APP}/me#token=player-")
    assert (refused.status_code, about.json()["forks"], about.headers[ALLOWED]) == (429, False, APP)
