"""Plays on a server with plain HTTP requests."""

import time
from random import Random


class Caller:
    """`http` is an httpx client with the server's address and no token of its own."""

    def __init__(self, http):
        self.http = http

    def send(self, method, path, token=None, body=None, key=None, **query):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        headers |= {"Idempotency-Key": key} if key else {}
        return self.http.request(method, path, headers=headers, json=body, params=query)

    def download(self, path, token=None):
        return _accepted(self.send("GET", path, token)).content

    def get(self, path, token=None, **query):
        return _accepted(self.send("GET", path, token, **query)).json()

    def post(self, path, token, key=None, **body):
        return _accepted(self.send("POST", path, token, body, key)).json()

    def create(self, operator, players, **options):
        """A new game's id, and its tokens by name. The players sit as listed."""
        return seats(self.post("/v1/games", operator, players=players, fixed_order=True, **options))

    def games(self, **filters):
        """The list of games, in pages small enough that there are several."""
        page = self.get("/v1/games", limit=4, **filters)
        found = page["games"]
        while page["next"]:
            page = self.get("/v1/games", limit=4, after=page["next"], **filters)
            found += page["games"]
        return found

    def wait_for(self, path, condition):
        deadline = time.monotonic() + 60
        while not condition(answer := self.get(path)):
            assert time.monotonic() < deadline, f"{path} stays at {answer}"
            time.sleep(0.01)
        return answer

    def play(self, game, tokens, until=None):
        """Plays the seats in `tokens` to the end, or to move `until`, and gives the last view."""
        path, chance = f"/v1/games/{game}", Random(0)
        while True:
            view = self.wait_for(path, lambda view: view["to_move"] in (None, *tokens))
            if view["to_move"] is None:
                # After a house bot's last move, the seal may still be on its way.
                self.wait_for(f"{path}/history", lambda events: events[-1]["kind"] == "sealed")
                return view
            if until is not None and view["move"] >= until:
                return view
            token = tokens[view["to_move"]]
            move = chance.choice(self.get(f"{path}/moves", token))
            self.post(f"{path}/moves", token, move=move, at=view["move"])

    def play_links(self, links, until=None):
        """Plays every game that these tournament links are for."""
        for game in dict.fromkeys(link["game"] for link in links):
            tokens = {link["name"]: link["token"] for link in links if link["game"] == game}
            self.play(game, tokens, until)


def seats(seated):
    tokens = {seat["name"]: seat["token"] for seat in seated["seats"] if seat["token"]}
    return seated["game"], tokens


def _accepted(response):
    assert response.is_success, f"{response.request.url.path}: {response.text}"
    return response
