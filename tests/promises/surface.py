"""All that a program can rely on in the installed littletown, as lines that can be compared.

A surface has two parts, each a mapping from a subject, such as a command or a route, to lines:

- `offers` says what the subject has. A later release may add lines, and must keep these.
- `requires` says what a caller must give. A later release may drop lines, and must add none.

Outputs are sampled from a release's own store, so that every later release is asked the same.
"""

import asyncio
import inspect
import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

import nats
from typer.main import get_command

from littletown.aggregate import Game
from littletown.cli.main import app
from littletown.events import LittleTownError, parse_move
from littletown.services import Client, load_game, load_pack
from littletown.services.audit import audit, read_receipts
from littletown.services.rl import env
from tests.commands import run
from tests.promises.caller import Caller
from tests.servers import NatsServer
from tests.serving import Served

_DOCS = Path(__file__).parents[2] / "docs"
_PLAYERS = ["Red", "Blue"]
_CLOCK = {"bank": 3_600_000, "increment": 5000}
_MOVES = [
    "gather C2 from 1",
    "use B3 pay 2 wood take stone fish",
    "build wheat-field B3 buy wood",
    "card 4 option 1 again C2",
    "hire 2 cube fish",
    "upgrade 2 buy stone",
    "cycle gather 2",
    "feed 2 fish wheat buy wheat",
    "end",
]
_COLUMNS = "SELECT table_name, column_name, data_type FROM information_schema.columns"
_JSON_TYPES = {str: "string", int: "number", float: "number", bool: "boolean"}


class Surface:
    def __init__(self):
        self.offers = defaultdict(set)
        self.requires = defaultdict(set)

    def as_json(self):
        return {
            part: {subject: sorted(lines) for subject, lines in sorted(subjects.items())}
            for part, subjects in vars(self).items()
        }


def broken(old, new):
    """What `new` breaks of `old`, in words."""
    found = []
    for subject, lines in old["offers"].items():
        if subject not in new["offers"]:
            found.append(f"{subject} is gone")
        else:
            lost = sorted(set(lines) - set(new["offers"][subject]))
            found += [f"{subject} has lost: {line}" for line in lost]
    for subject, lines in old["requires"].items():
        added = sorted(set(new["requires"].get(subject, ())) - set(lines))
        found += [f"{subject} now requires: {line}" for line in added]
    return found


def collect(release, scratch):
    surface = Surface()
    add_command(surface, "littletown", get_command(app))
    _add_variables(surface)
    _add_public_names(surface)
    _add_local_values(surface, release)
    data_dir = release.unpack("store", scratch / "data")
    with (
        NatsServer(data_dir / "nats") as broker,
        Served(data_dir, nats=broker.url, operator=release.manifest["operator"]) as served,
        served.http() as http,
    ):
        caller = Caller(http)
        add_routes(surface, caller.get("/openapi.json"))
        _add_responses(surface, release, caller)
        _add_refusals(surface, release, caller)
        _add_client_values(surface, release, served, scratch)
        _add_outputs(surface, release, served, ["--data-dir", data_dir, "--nats", broker.url])
        asyncio.run(_add_subjects(surface, broker.url, served.operator))
        _add_metrics(surface, caller.download("/metrics").decode())
    return surface.as_json()


def add_command(surface, name, command):
    offers, requires = surface.offers[name], surface.requires[name]
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for parameter in command.params:
        if parameter in arguments:
            names, kind = [f"argument {arguments.index(parameter) + 1}"], ""
        else:
            names = [*parameter.opts, *parameter.secondary_opts]
            kind = "" if parameter.is_flag else " VALUE"
        offers.update(each + kind for each in names)
        if parameter.multiple or parameter.nargs == -1:
            offers.update(f"{each} repeats" for each in names)
        if parameter.required:
            requires.add(names[0])
    subcommands = getattr(command, "commands", {})
    for each in subcommands:
        add_command(surface, f"{name} {each}", subcommands[each])


def _add_variables(surface):
    manual = "".join(page.read_text(encoding="utf-8") for page in _DOCS.rglob("*.md"))
    names = set(re.findall(r"\bLITTLETOWN_[A-Z_]*[A-Z]\b", manual))
    # This one names a stream that only referees use.
    surface.offers["documented variables"] = names - {"LITTLETOWN_LOBBY"}


def _add_public_names(surface):
    manual = (_DOCS / "python.md").read_text(encoding="utf-8")
    public = {
        f"{module}.{name}": getattr(import_module(module), name)
        for module, names in re.findall(r"^\| `(littletown\S+)` \| (.+?) \|", manual, re.M)
        for name in re.findall(r"`(\w+)`", names)
    }
    for name, value in public.items():
        offers = surface.offers[name]
        if not inspect.isclass(value):
            add_signature(surface, name, value)
        elif issubclass(value, LittleTownError):
            offers.update(f"is a {base}" for base, kind in public.items() if kind in value.__mro__)
            offers.update(_fields(value("code", "message")))
        else:
            # Programs construct a Client. They are handed the values of the other classes.
            if value is Client:
                add_signature(surface, name, value)
            for member in dir(value):
                if not member.startswith("_") or member in ("__enter__", "__exit__"):
                    offers.add(f".{member}")
                if not member.startswith("_") and inspect.isfunction(getattr(value, member)):
                    add_signature(surface, f"{name}.{member}", getattr(value, member))


def add_signature(surface, name, function):
    offers, requires = surface.offers[name], surface.requires[name]
    parameters = inspect.signature(function).parameters.values()
    for position, each in enumerate((each for each in parameters if each.name != "self"), 1):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            offers.add(f"{each.kind.description} arguments")
            continue
        if each.kind != each.KEYWORD_ONLY:
            offers.add(f"{each.name} at position {position}")
        if each.kind != each.POSITIONAL_ONLY:
            offers.add(f"{each.name} by keyword")
        if each.default is each.empty:
            requires.add(each.name)
        else:
            offers.add(f"{each.name} defaults to {each.default!r}")


def _add_local_values(surface, release):
    log = release.folder / "finished.jsonl"
    values = {
        "Game.new": Game.new(_PLAYERS, seed=1).play("gather B2"),
        "load_game": load_game(log),
        "load_pack": load_pack(release.folder / "exported-pack.toml"),
        "audit": [audit(log.read_bytes()), audit(log.read_bytes().replace(b"Blue", b"Blau"))],
    }
    values |= {f"parse_move of {move.split()[0]}": parse_move(move) for move in _MOVES}
    for name, value in values.items():
        surface.offers[f"result of {name}"].update(_fields(value))

    town = env(players=3, variant="standard")
    town.reset(seed=7)
    for method in ("view", "parts", "save"):
        add_signature(surface, f"env().{method}", getattr(town, method))
    parts = town.parts(town.observe("player_0")["observation"])
    surface.offers["env() observation"] = {f"{name} {part.shape}" for name, part in parts.items()}
    surface.offers["env() actions"] = {f"{n} {word}" for n, word in enumerate(town.actions)}


def _add_client_values(surface, release, served, scratch):
    stored = [release.game(label)[0] for label in ("finished", "running", "fork")]
    receipts = scratch / "receipts.jsonl"
    with Client(served.url, served.operator) as operator:
        seated = operator.create(_PLAYERS, wait=True, fixed_order=True, clock=_CLOCK)
        game = seated.game
        with (
            Client(served.url, seated.seats[0].token, receipts=receipts) as red,
            Client(served.url, seated.seats[1].token) as blue,
        ):
            values = {
                "create": seated,
                "join": [red.join(game), blue.join(game)],
                "me": red.me(),
                "move": red.move(game, red.moves(game)[0]),
                "view": [red.view(game), *map(operator.view, stored)],
                "resign": red.resign(game),
                "receipts": red.receipts,
                "follow": list(operator.follow(stored[0])),
                "history": operator.history(stored[0]),
                "pack": operator.pack(stored[0]),
                "games": list(operator.games()),
                "fork": (fork := operator.fork(stored[0], 3)),
                "abort": operator.abort(fork.game, "only a sample"),
            }
    for name, value in values.items():
        surface.offers[f"result of Client.{name}"].update(_fields(value))
    surface.offers["result of read_receipts"].update(_fields(read_receipts(receipts)))


def _fields(value, path=""):
    """The paths of a value's fields. They name no class, as those may be renamed."""
    if value is None or isinstance(value, str | bytes | int | float):
        return
    if isinstance(value, Mapping):
        for each in value.values():
            yield from _fields(each, path + "{}")
    elif isinstance(value, Sequence | set | frozenset) and not hasattr(value, "_fields"):
        for each in value:
            yield from _fields(each, path + "[]")
    else:
        fields = getattr(value, "__struct_fields__", getattr(value, "_fields", None))
        for name in dir(value) if fields is None else fields:
            if not name.startswith("_") and not callable(member := getattr(value, name)):
                yield f"{path}.{name}"
                yield from _fields(member, f"{path}.{name}")


def add_routes(surface, document):
    def shapes(schema, path, within=()):
        """Each alternative of a schema and of its parts, with its path."""
        if "$ref" in schema:
            if (name := schema["$ref"].rpartition("/")[2]) not in within:
                yield from shapes(document["components"]["schemas"][name], path, (*within, name))
            return
        yield path, schema
        parts = [
            (each, path) for key in ("oneOf", "anyOf", "allOf") for each in schema.get(key, ())
        ]
        parts += [(each, f"{path}.{key}") for key, each in schema.get("properties", {}).items()]
        parts += [(schema.get("items"), path + "[]")]
        parts += [(schema.get("additionalProperties"), path + "{}")]
        for part, place in parts:
            if isinstance(part, dict):
                yield from shapes(part, place, within)

    def add_input(route, root, schema):
        for path, shape in shapes(schema, root):
            surface.offers[route].update(f"{path}: {kind}" for kind in _types(shape))
            surface.offers[route].update(f"{path} = {each}" for each in shape.get("enum", ()))
            if "properties" in shape:
                surface.requires[f"{route} {path}"].update(shape.get("required", ()))

    for template, operations in document["paths"].items():
        for method, operation in operations.items():
            # A caller never sends the name of a path's parameter.
            route = f"{method.upper()} {re.sub(r'{.*?}', '{}', template)}"
            offers, requires = surface.offers[route], surface.requires[route]
            for parameter in operation.get("parameters", ()):
                if parameter["in"] != "path":
                    name = f"{parameter['in']} {parameter['name']}"
                    add_input(route, name, parameter["schema"])
                    requires.update([name] if parameter.get("required") else [])
            body = operation.get("requestBody", {})
            requires.update(["body"] if body.get("required") else [])
            for content in body.get("content", {}).values():
                add_input(route, "body", content["schema"])
            for status, response in operation["responses"].items():
                if status.startswith("2"):
                    offers.add(status)
                    for media_type, content in response.get("content", {}).items():
                        offers.add(f"{status} {media_type}")
                        for path, shape in shapes(content.get("schema", {}), f"{status} answer"):
                            offers.update(f"{path}: {kind}" for kind in _types(shape) - {"null"})


def _types(schema):
    kinds = schema.get("type", [])
    return {kinds} if isinstance(kinds, str) else set(kinds)


def _add_responses(surface, release, caller):
    """What the OpenAPI document doesn't describe."""
    game, tournament = release.game("finished")[0], release.manifest["tournaments"]["finished"]
    pages = {"/": "", "/healthz": "", "/games/{}": game, "/tournaments/{}": tournament}
    for page, id in pages.items():
        surface.offers[f"GET {page}"].add(str(caller.send("GET", page.format(id)).status_code))
    for line in caller.download(f"/v1/games/{game}/events").decode().split("\n"):
        field, _, value = line.partition(":")
        if field == "data":
            surface.offers["feed"].update(_keys(json.loads(value), "data"))
        elif field.strip():
            surface.offers["feed"].add(field)
    standings = caller.download(f"/v1/tournaments/{tournament}/standings.csv").decode()
    surface.offers["GET /v1/tournaments/{}/standings.csv"].update(_csv_columns(standings))


def _add_refusals(surface, release, caller):
    operator, used = release.manifest["operator"], release.manifest["repeated"]["request"]
    game, tokens = caller.create(operator, _PLAYERS)
    path, (waiting, joined) = f"/v1/games/{game}", release.game("waiting")
    moves, end = f"{path}/moves", {"move": "end", "at": 0}
    requests = {
        "a wrong token": ("GET", path, "wrong"),
        "another game's token": ("GET", path, joined["Ann"]),
        "an unknown game": ("GET", "/v1/games/000000000000"),
        "an unknown tournament": ("GET", "/v1/tournaments/000000000000"),
        "a running game's log": ("GET", f"{path}/log"),
        "a seat's abort": ("POST", f"{path}/abort", tokens["Red"], {"reason": "none"}),
        "an operator's move": ("POST", moves, operator, end),
        "a move out of turn": ("POST", moves, tokens["Blue"], end),
        "a move at another position": ("POST", moves, tokens["Red"], end | {"at": 9}),
        "an illegal move": ("POST", moves, tokens["Red"], end | {"move": "gather A1"}),
        "text that is no move": ("POST", moves, tokens["Red"], end | {"move": "dance"}),
        "a body with no move": ("POST", moves, tokens["Red"], {}),
        "a used key": ("POST", used["path"], used["token"], end, used["key"]),
        "a second join": ("POST", f"/v1/games/{waiting}/join", joined["Ann"], {"nonce": "again"}),
    }
    for name, request in requests.items():
        response = caller.send(*request)
        problem = response.json()
        surface.offers["HTTP refusals"].add(f"{name}: {response.status_code} {problem['code']}")
        surface.offers["HTTP refusals"].update(_keys(problem))


def _add_outputs(surface, release, served, settings):
    finished, running, fork = (release.game(each)[0] for each in ("finished", "running", "fork"))
    tournament = release.manifest["tournaments"]["half-played"]
    with served.http() as http:
        caller, operator = Caller(http), served.operator
        fresh, _ = caller.create(operator, _PLAYERS, seed=1, clock=_CLOCK)
        _, bot_seat = caller.create(operator, _PLAYERS, bots={"Blue": "random"})
        unpaired = caller.post(
            "/v1/tournaments", operator, name="Sample", format="swiss", entrants=["A", "B", "C"]
        )["tournament"]
    samples = [
        ("stats", []),
        ("review", [finished, "--playouts", 2, "--seed", 1, "--jobs", 1]),
        ("bot", ["--server", served.url, "--token", bot_seat["Red"], "--bot", "random"]),
        ("simulate", ["--games", 2, "--seed", 1, "--jobs", 1]),
        ("doctor", []),
        ("move", [fresh, "gather B2"]),
        ("moves", [running]),
        ("show", [running, "--as", "Red"]),
        ("replay", [fork, "--legal"]),
        ("log", [finished]),
        ("list", []),
        ("verify", [finished, fork, release.folder / "tournament.zip", "--jobs", 1]),
        ("diff", [finished, fork, "--all"]),
        ("pack check", ["artisans"]),
        ("sql", [_COLUMNS, "--from", release.folder / "finished.jsonl"]),
        ("tournament next", [unpaired]),
        ("tournament links", [tournament, "--all"]),
        ("tournament list", []),
        ("tournament show", [tournament]),
        ("tournament standings", [tournament]),
    ]

    def output(command, arguments):
        text = run(*command.split(), *arguments, "--json", *settings).stdout
        try:
            return command, json.loads(text)
        except json.JSONDecodeError:
            return command, [json.loads(line) for line in text.splitlines()]

    with ThreadPoolExecutor(2) as pool:
        outputs = dict(pool.map(lambda sample: output(*sample), samples))
    # The bot's game differs from run to run, so only its outer keys are compared.
    outputs["bot"] = dict.fromkeys(outputs["bot"])
    for command, value in outputs.items():
        surface.offers[f"littletown {command} --json"].update(_keys(value))
    for column in outputs["sql"]:
        table = surface.offers[f"SQL table {column['table_name']}"]
        table.add(f"{column['column_name']} {column['data_type']}")
    standings = run("tournament", "standings", tournament, "--csv", *settings).stdout
    surface.offers["littletown tournament standings --csv"].update(_csv_columns(standings))


def _keys(value, path=""):
    """The path of every key in a JSON value, and the type of every value that is not null."""
    if isinstance(value, dict):
        for key, each in value.items():
            yield f"{path}.{key}"
            yield from _keys(each, f"{path}.{key}")
    elif isinstance(value, list):
        for each in value:
            yield from _keys(each, path + "[]")
    elif value is not None:
        yield f"{path}: {_JSON_TYPES[type(value)]}"


def _csv_columns(text):
    return [f"column {n}: {name}" for n, name in enumerate(text.splitlines()[0].split(","), 1)]


async def _add_subjects(surface, url, operator):
    async with await nats.connect(url) as connection:

        async def ask(operation, **fields):
            subject = f"littletown.ask.{operation}"
            reply = await connection.request(subject, json.dumps(fields).encode(), timeout=60)
            assert "Nats-Service-Error-Code" not in (reply.headers or {}), (subject, reply.data)
            # A log is lines of JSON, and every other answer is one line.
            answer = json.loads(reply.data.splitlines()[0])
            surface.offers[subject].update(f"request.{name}" for name in fields)
            # The deal is random, so only the outer keys are the same in every run.
            outer = answer[0] if isinstance(answer, list) else answer
            if isinstance(outer, dict):
                surface.offers[subject].update(f"answer.{key}" for key in outer)
            return answer

        seated = await ask("create", token=operator, players=_PLAYERS, fixed_order=True, wait=True)
        game, (red, blue) = seated["game"], (seat["token"] for seat in seated["seats"])
        events = await connection.subscribe(f"littletown.public.{game}")
        await ask("join", token=red, nonce="red")
        event = await events.next_msg(timeout=60)
        surface.offers["littletown.public.GAME"].update(json.loads(event.data))
        await ask("join", token=blue, nonce="blue")
        await ask("move", token=red, move=(await ask("moves", token=red, at=0))[0], at=0, key="k")
        await ask("me", token=red)
        await ask("key")
        await ask("list", status="playing", player="Red", limit=1)
        await ask("view", game=game, at=0)
        await ask("history", game=game, after=0)
        await ask("pack", game=game)
        await ask("token", token=operator, game=game, name="Blue")
        fork = await ask("fork", token=operator, game=game, at=1)
        await ask("abort", token=operator, game=fork["game"], reason="only a sample")
        await ask("resign", token=red)
        await ask("log", token=operator, game=game)
        refusal = await connection.request("littletown.ask.view", b"{}", timeout=60)
        surface.offers["NATS refusals"].update([*refusal.headers, *_keys(json.loads(refusal.data))])


def _add_metrics(surface, text):
    for name, labels in re.findall(r"^(littletown_\w+)(?:{(.*)})? ", text, re.M):
        surface.offers[f"metric {name}"].update(re.findall(r'(\w+)="', labels))
    for name, kind in re.findall(r"^# TYPE (littletown_\w+) (\w+)", text, re.M):
        surface.offers[f"metric {name}"].add(f"is a {kind}")
