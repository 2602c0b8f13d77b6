"""One way to ask over HTTP and over NATS, so that a test of the service covers both."""

import asyncio
import json
from contextlib import asynccontextmanager

from tests.serving import OPERATOR_TOKEN

_ROUTES = {
    "about": "GET /v1/about",
    "create": "POST /v1/games",
    "list": "GET /v1/games",
    "view": "GET /v1/games/{game}",
    "moves": "GET /v1/games/{game}/moves",
    "history": "GET /v1/games/{game}/history",
    "move": "POST /v1/games/{game}/moves",
    "preview": "POST /v1/games/{game}/previews",
    "join": "POST /v1/games/{game}/join",
    "resign": "POST /v1/games/{game}/resign",
    "abort": "POST /v1/games/{game}/abort",
    "clock": "POST /v1/games/{game}/clock",
    "fork": "POST /v1/games/{game}/forks",
    "token": "POST /v1/games/{game}/tokens",
    "new_pack": "POST /v1/packs",
    "new_player": "POST /v1/players",
    "players": "GET /v1/players",
    "player": "GET /v1/players/{player}",
    "rename": "POST /v1/players/{player}/name",
    "player_token": "POST /v1/players/{player}/tokens",
    "me": "GET /v1/me",
    "vouch": "POST /v1/me/keys",
    "my_games": "GET /v1/me/games",
}


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


class Front:
    """Call it with a NATS operation's name, a token and the fields. It gives the answer's JSON."""

    async def operator(self, operation, **fields):
        answer = await self(operation, OPERATOR_TOKEN, **fields)
        assert "code" not in answer, answer
        return answer

    async def refusal(self, operation, token=None, **fields):
        answer = await self(operation, token, **fields)
        return answer.get("status"), answer.get("code")

    async def new_players(self, *names):
        return [await self.operator("new_player", name=name) for name in names]

    async def new_game(self, *seats, **options):
        """Each seat is a name or what `new_players` gave. They sit in that order."""
        players = [seat if isinstance(seat, str) else {"player": seat["player"]} for seat in seats]
        return await self.operator("create", players=players, fixed_order=True, **options)


class OverHttp(Front):
    def __init__(self, http):
        self.http = http

    async def __call__(self, operation, token=None, **fields):
        method, path = _ROUTES[operation].split()
        path = path.format(
            **{name: fields.pop(name) for name in ("game", "player") if f"{{{name}}}" in path}
        )
        headers = bearer(token)
        if "key" in fields and operation != "vouch":
            headers["Idempotency-Key"] = fields.pop("key")
        sent = {"params" if method == "GET" else "json": fields}
        if operation == "new_pack":
            sent = {"content": fields["toml"]}
        return (await self.http.request(method, path, headers=headers, **sent)).json()

    @asynccontextmanager
    async def feed(self, operation, token=None, after=None):
        """Gives a function for the next event, which gives None once the feed has ended."""
        path = {"events": "/v1/events", "my_events": "/v1/me/events"}.get(operation, operation)
        headers = bearer(token) | ({"Last-Event-ID": after} if after else {})
        async with self.http.stream("GET", path, headers=headers) as response:
            assert response.status_code == 200
            lines = response.aiter_lines()

            async def hear():
                async with asyncio.timeout(30):
                    async for line in lines:
                        if line.startswith("data:"):
                            return json.loads(line[5:])
                return None

            yield hear


class OverNats(Front):
    def __init__(self, ask):
        self._ask = ask

    async def __call__(self, operation, token=None, **fields):
        return await self._ask(operation, token=token, **fields)

    @asynccontextmanager
    async def feed(self, operation, token=None, after=None):
        answer = await self(operation, token, wait=100, **({"after": after} if after else {}))

        async def hear():
            nonlocal answer
            if not answer["events"]:
                answer = await self(operation, token, after=answer["next"], wait=25_000)
            return None if answer.get("code") == "bad-token" else answer["events"].pop(0)

        yield hear
