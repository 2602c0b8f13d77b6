"""Records the installed littletown as a release that every later one is tested against.

    .venv/bin/python -m tests.promises.record NAME

It writes tests/data/releases/NAME, which is never changed afterwards. The key and the tokens in it
are made for these tests, and protect nothing.
"""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from tests.commands import run, run_json
from tests.promises import answers, error_codes, surface
from tests.promises.caller import Caller, seats
from tests.promises.releases import FOLDER, Release
from tests.serving import Served

_PACK = """\
name = "club rules"
extends = "artisans"

[buildings]
hut = { cost = { wood = 1 }, vp = 2 }
"""
_CLOCK_SECONDS = 15
_CLIENT_MODULES = """\
import json, sys
from littletown.services import Client
files = {name: getattr(module, "__file__", None) for name, module in sys.modules.items()}
print(json.dumps({name: file for name, file in files.items() if name.startswith("littletown.")}))
"""


def record(folder, scratch):
    folder.mkdir(parents=True)
    data_dir = scratch / "data"
    os.environ["LITTLETOWN_DATA_DIR"] = str(data_dir)
    with Served(data_dir, operator=None) as served, served.http() as http:
        caller, operator = Caller(http), served.operator
        games = _games(caller, operator, scratch)
        repeated = _move_with_key(caller, *games["running"])
        tournaments, links = _tournaments(caller, operator, scratch)
        caller.games()
    # No server runs from here on, so the stored list of games has yet to take in what follows.
    games |= _imports(folder, games, scratch)
    run("tournament", "export", tournaments["finished"], "-o", folder / "tournament.zip")
    _end_turn(games["bot-to-move"][0])
    clocked = _printed("new", "--players", "Red,Blue", "--clock", f"{_CLOCK_SECONDS}s+0s")
    _end_turn(clocked)
    overdue = time.monotonic() + _CLOCK_SECONDS
    games["clocked"] = clocked, {}
    logs = {label: run("export", games[label][0]).stdout for label in answers.SELF_MOVING}
    assert "timed_out" not in logs["clocked"], "the machine was too slow; record again"
    run("backup", folder / "backup.gz")
    kept = [data_dir / "referee.key", data_dir / "nats/jetstream"]
    _pack(folder / "store.tar.xz", {str(path.relative_to(data_dir)): path for path in kept})
    _pack(folder / "client.tar.xz", _client_files())

    manifest = {
        "operator": operator,
        "games": {label: {"id": id, "tokens": tokens} for label, (id, tokens) in games.items()},
        "tournaments": tournaments,
        "links": links,
        "repeated": repeated,
        "logs": logs,
    }
    _write(folder / "manifest.json", manifest)
    # Every test must find the clock run out, however soon it runs.
    time.sleep(max(0, overdue - time.monotonic()))
    release = Release(folder)
    copy = release.unpack("store", scratch / "copy")
    listed = answers.from_commands(copy)
    with Served(copy, operator=None) as served, served.http() as http:
        answered = answers.from_server(Caller(http), manifest)
    _write(folder / "answers.json", {"commands": listed, "server": answered})
    _write(folder / "surface.json", surface.collect(release, scratch / "surface"))
    _write(folder / "error-codes.json", sorted(error_codes.raised()))


def _games(caller, operator, scratch):
    games = {}

    def create(label, players, **options):
        games[label] = caller.create(operator, players, **options)
        return games[label]

    caller.play(*create("finished", ["Red", "Blue", "Zoë"], variant="standard"))
    caller.play(*create("running", ["Red", "Blue"], variant="advanced", seed=7), until=60)
    caller.play(*create("house-bot", ["Red", "Robot"], bots={"Robot": "greedy"}), until=12)
    create("bot-to-move", ["Red", "Robot"], bots={"Robot": "random"})

    game, tokens = create("waiting", ["Ann", "Zoë"], wait=True)
    caller.post(f"/v1/games/{game}/join", tokens["Ann"], nonce="Ann's nonce")

    game, tokens = create("aborted", ["Red", "Blue"])
    caller.play(game, tokens, until=5)
    caller.post(f"/v1/games/{game}/abort", operator, reason="the hall closes")

    game, tokens = create("resigned", ["Red", "Blue", "Green"])
    caller.play(game, tokens, until=8)
    caller.post(f"/v1/games/{game}/resign", tokens["Green"])
    tokens["Red"] = caller.post(f"/v1/games/{game}/tokens", operator, name="Red")["token"]

    games["fork"] = seats(caller.post(f"/v1/games/{games['finished'][0]}/forks", operator, at=70))
    caller.play(*games["fork"], until=80)

    (pack := scratch / "club.toml").write_text(_PACK)
    game = _printed("new", "--players", "Red,Blue", "--variant", "standard", "--pack", pack)
    games["own-pack"] = game, {name: _printed("token", game, name) for name in ("Red", "Blue")}
    caller.play(*games["own-pack"], until=30)
    return games


def _move_with_key(caller, game, tokens):
    """A request with an idempotency key, and the answer that it must get whenever it is sent."""
    view, path = caller.get(f"/v1/games/{game}"), f"/v1/games/{game}/moves"
    request = {"path": path, "token": tokens[view["to_move"]], "key": "sent-twice"}
    request |= {"move": caller.get(path, request["token"])[0], "at": view["move"]}
    return {"request": request, "answer": caller.post(**request)}


def _tournaments(caller, operator, scratch):
    (bots := scratch / "bots.csv").write_text("name,bot\nGreta,greedy\nRandy,random\n")
    finished = _printed(
        "tournament", "new", "Arena", "--entrants", bots, "--format", "round-robin", "--mirrored"
    )
    run("tournament", "run", finished)

    entrants = ["Ann", "Bob", "Zoë", "Dee", "Eve", "Flo", "Gus"]
    half_played = caller.post(
        "/v1/tournaments", operator, name="Spring", format="swiss", rounds=2, entrants=entrants
    )["tournament"]
    path = f"/v1/tournaments/{half_played}"
    links = caller.post(f"{path}/rounds", operator)["links"]
    cardboard, ended, under_way = (
        [each for each in links if each["table"] == n] for n in (1, 2, 3)
    )
    scores = {cardboard[0]["name"]: 31, cardboard[1]["name"]: 28}
    caller.post(f"{path}/results", operator, scores=scores)
    caller.post(f"{path}/penalties", operator, name="Bob", points=3, reason="slow play")
    caller.play_links(ended)
    caller.play_links(under_way, until=20)
    caller.wait_for(path, lambda view: view["tables"][1]["result"])
    links = [{key: link[key] for key in ("game", "name", "token")} for link in under_way]
    return {"finished": finished, "half-played": half_played}, links


def _imports(folder, games, scratch):
    """Writes the files that users keep, and imports a scoresheet and another store's log."""
    run("export", games["finished"][0], "-o", folder / "finished.jsonl")
    run("export", games["finished"][0], "--format", "scoresheet", "-o", folder / "finished.txt")
    run("export", games["own-pack"][0], "--format", "scoresheet", "-o", folder / "own-pack.txt")
    run("pack", "export", "-o", folder / "exported-pack.toml")
    run("simulate", "--games", 1, "--seed", 1, "--out", scratch / "simulated")
    [log] = (scratch / "simulated").iterdir()
    return {
        "imported-log": (_printed("import", log), {}),
        "imported-scoresheet": (_printed("import", folder / "finished.txt"), {}),
    }


def _end_turn(game):
    run("move", game, run_json("moves", game)[0], "end")


def _printed(*args):
    return run(*args).stdout.strip()


def _client_files():
    """The source of every module that importing `Client` loads, by its place in a package."""
    modules = json.loads(subprocess.check_output([sys.executable, "-c", _CLIENT_MODULES]))
    return {
        name.replace(".", "/") + ("/__init__.py" if file.endswith("__init__.py") else ".py"): file
        for name, file in sorted(modules.items())
    }


def _pack(archive, paths):
    def without_owner(member):
        member.uid = member.gid = 0
        member.uname = member.gname = ""
        return member

    with tarfile.open(archive, "w:xz") as packed:
        for name, path in paths.items():
            packed.add(path, name, filter=without_owner)


def _write(path, value):
    path.write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for variable in list(os.environ):
        if variable.startswith("LITTLETOWN_") and variable != "LITTLETOWN_NATS_SERVER":
            del os.environ[variable]
    with tempfile.TemporaryDirectory() as temporary:
        record(FOLDER / sys.argv[1], Path(temporary))
