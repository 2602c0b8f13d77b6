"""What littletown answers about a release's store, and how two sets of answers differ."""

import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256

from tests.commands import run_json

# A server moves in these as soon as it starts: a clock is owed time, and a house bot is to move.
SELF_MOVING = ("clocked", "bot-to-move")
FILTERS = [
    {},
    {"status": "waiting"},
    {"status": "playing"},
    {"status": "finished"},
    {"player": "Zoë"},
    {"player": "Red", "status": "playing"},
]
# Text for people, which a later release may word differently.
_WORDING = {"text", "message", "detail"}


def from_commands(data_dir):
    """Needs a store that was never served, so that no game has moved."""
    commands = [
        ["list", *(f"--{name}={value}" for name, value in filters.items())]
        for filters in [*FILTERS, {"limit": 3}]
    ]
    with ThreadPoolExecutor(2) as pool:
        listed = pool.map(lambda command: run_json(*command, "--data-dir", data_dir), commands)
        return dict(zip(map(" ".join, commands), listed, strict=True))


def from_server(caller, manifest):
    """Leaves out the games that move by themselves."""
    operator, games = manifest["operator"], manifest["games"]
    moving = {games[label]["id"] for label in SELF_MOVING}
    answers = {"key": caller.get("/v1/key"), "tournaments": caller.get("/v1/tournaments")}
    for filters in FILTERS:
        listed = [row["game"] for row in caller.games(**filters) if row["game"] not in moving]
        answers[" ".join(["games", *filters.values()])] = listed
    for game in answers["games"]:
        path = f"/v1/games/{game}"
        answers[f"log {game}"] = digest(caller.download(f"{path}/log", operator))
        answers[f"pack {game}"] = digest(caller.download(f"{path}/pack"))
    for label, entry in games.items():
        if label not in SELF_MOVING:
            path = f"/v1/games/{entry['id']}"
            answers[f"view {label}"] = caller.get(path)
            for name, token in entry["tokens"].items():
                seen = caller.get(path, token)["players"]
                answers[f"hands {label} as {name}"] = [player["objectives"] for player in seen]
    for label, tournament in manifest["tournaments"].items():
        path = f"/v1/tournaments/{tournament}"
        answers[f"tournament {label}"] = caller.get(path)
        with zipfile.ZipFile(io.BytesIO(caller.download(f"{path}/archive", operator))) as archive:
            logs = [name for name in archive.namelist() if name.endswith(".jsonl")]
            answers[f"archive {label}"] = {name: digest(archive.read(name)) for name in logs}
    return answers


def digest(data):
    return sha256(data).hexdigest()


def differences(old, new, path=""):
    """Each place where `new` says something else than `old`. New keys and wording don't count."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            if key not in new:
                yield f"{path}/{key} is gone"
            elif key not in _WORDING:
                yield from differences(old[key], new[key], f"{path}/{key}")
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            yield f"{path} had {len(old)} items, and has {len(new)}"
        else:
            for index, pair in enumerate(zip(old, new, strict=True)):
                yield from differences(*pair, f"{path}/{index}")
    elif old != new:
        yield f"{path} was {old!r}, and is {new!r}"
