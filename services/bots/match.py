"""One game between bots, in memory. The plan and the game's number decide all of it."""

import re
import shlex
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import lru_cache
from itertools import permutations
from pathlib import PurePath

from msgspec import Struct
from msgspec.structs import replace

from littletown.aggregate.game import procedure
from littletown.aggregate.game.log import Log
from littletown.aggregate.game.table import Table
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.evolve import apply
from littletown.aggregate.position.state import State
from littletown.aggregate.rules import legal_moves
from littletown.aggregate.views.view import view
from littletown.events import limits
from littletown.events.canonical import digest, encode
from littletown.events.facts import TurnLost
from littletown.events.moves import Move
from littletown.events.records import Result, Setup
from littletown.events.text import name_key
from littletown.services.bots.bot import SECONDS, Bot, BotFault, legal_answer, seed_from
from littletown.services.bots.built_ins import RandomBot, built_in
from littletown.services.bots.openings import Opening
from littletown.services.bots.playout import play_out
from littletown.services.bots.specs import EXEC, in_own_process, is_code
from littletown.services.files.exports import read_export, write_export

Step = Move | tuple[str, str]
"""A move that a bot chose, or the player and the reason where a bot lost its turn."""


class Start(Struct, frozen=True):
    """The position after `at` moves of the game in `export`."""

    export: bytes
    at: int

    @property
    def log(self) -> Log:
        return _read_once(self.export)

    @property
    def state(self) -> State:
        """Just after that move, so before any resignation that followed it."""
        state = self.log.prefix(self.log.length_at(self.at)).table.state
        assert state
        return state


_read_once = lru_cache(maxsize=1)(read_export)


class Plan(Struct, frozen=True):
    """`bots` are checked specs, and go with the set-up's players, who sit in a fixed order.

    With `all_orders`, the bots change their order round the table after each full rotation.

    `vary` is how many workers are placed by lot. With a `start`, all games are its forks, in which
    its own players keep their names.
    """

    bots: tuple[str, ...]
    setup: Setup
    pack: Pack
    seed: int
    mirror: bool = False
    logs: bool = False
    seconds: float = SECONDS
    vary: int = 0
    start: Start | None = None
    all_orders: bool = False


class MatchResult(Struct, frozen=True):
    """`results` are in turn order. `faults` has the player and reason of each lost turn.

    Both go by the plan's names. `course` is the same for forks that were played alike.
    """

    moves: int
    results: tuple[Result, ...]
    faults: tuple[tuple[str, str], ...]
    game: str | None = None
    export: bytes | None = None
    course: str | None = None


def seating(plan: Plan, number: int) -> list[int]:
    """Which bot has each seat. They rotate by one from game to game, in forks only if mirrored."""
    count = len(plan.bots)
    laps, shift = divmod(number if plan.mirror or not plan.start else 0, count)
    circles = [(0, *others) for others in permutations(range(1, count))]
    circle = circles[laps % len(circles) if plan.all_orders else 0]
    return [circle[(shift + seat) % count] for seat in range(count)]


def play_match(plan: Plan, number: int) -> MatchResult:
    """When mirrored, a full rotation of the seats shares one deal."""
    names, count, order = plan.setup.players, len(plan.bots), seating(plan, number)
    setup = replace(plan.setup, players=tuple(names[each] for each in order))
    rotation = number // count if plan.mirror else number
    seed = seed_from(plan.seed, "deal", rotation)
    secret = digest(encode([str(plan.seed), "secret", number]))

    def new_log(id: str) -> Log:
        if plan.start:
            return plan.start.log.fork(plan.start.at, id)
        return Log.create(id, setup, plan.pack, secret, seed=seed)

    table = new_log(digest(secret.encode())[-12:]).table
    assert table.state
    seated, before = [player.name for player in table.state.players], table.moves
    with ExitStack() as stack:
        bots: list[Bot] = []
        for each, name in zip(order, seated, strict=True):
            spec, luck = plan.bots[each], seed_from(plan.seed, "bot", number, each)
            if is_code(spec):
                program = in_own_process(spec, name, plan.pack, luck, plan.seconds)
                bots.append(stack.enter_context(closing(program)))
            else:
                bots.append(built_in(spec, plan.pack, luck))
        opening = (
            Opening(plan.vary, seed_from(plan.seed, "opening", rotation)) if plan.vary else None
        )
        steps = play_table(table, bots, opening)

    game = export = None
    if plan.logs:
        # The id covers all that is in the log, so no two different games get one name: not even
        # those of a bot that was edited between two runs.
        dealt = [plan.start.log.table.head, plan.start.at] if plan.start else seed
        game = digest(encode([secret, dealt, setup, plan.pack.hash, list(map(str, steps))]))[:12]
        log = _written(new_log(game), steps)
        table, export = log.table, write_export(log)
    named = dict(zip(seated, setup.players, strict=True))
    return MatchResult(
        table.moves - before,
        tuple(replace(each, name=named[each.name]) for each in procedure.results(table)),
        tuple((named[step[0]], step[1]) for step in steps if isinstance(step, tuple)),
        game,
        export,
        digest(encode(list(map(str, steps))))[:16] if plan.start else None,
    )


def _written(log: Log, steps: Sequence[Step]) -> Log:
    log.settle()
    for step in steps:
        if log.table.sealed:
            break
        if isinstance(step, tuple):
            log.write(procedure.faulting(log.table, step[1]))
            log.settle()
        else:
            log.play(step)
    return log


def play_table(table: Table, bots: Sequence[Bot], opening: Opening | None = None) -> list[Step]:
    """Plays on the table's own state, with no records: they would cost more than the moves."""
    state, steps = table.state, list[Step]()
    assert state
    other_records = table.seq - state.moves

    def policy(state: State) -> Move | None:
        nonlocal other_records
        bot = bots[state.seat]
        if opening and (drawn := opening.move(state)):
            move = drawn
        elif type(bot) is RandomBot:
            move = bot.draw(state.moves, legal_moves(state))
        else:
            name, table.seq = state.player.name, other_records + state.moves
            try:
                move = legal_answer(state, bot.choose(view(table, name), legal_moves(state)))
            except BotFault as error:
                steps.append((name, error.message))
                apply(state, [TurnLost(state.seat)])
                other_records += 1
                return None
        steps.append(move)
        return move

    # A lost turn takes a record, which leaves room in the log for one move fewer.
    while state.phase != "over" and table.seq < procedure.LAST_FREE_SEQ:
        play_out(state, policy, procedure.LAST_FREE_SEQ - other_records)
        table.seq = other_records + state.moves
    return steps


def names_for(bots: Sequence[str], taken: Sequence[str] = ()) -> list[str]:
    """A player's name for each bot, numbered where two would be alike or one is `taken`."""
    labels = [_label(spec)[: limits.NAME_LENGTH - 4].strip() or "bot" for spec in bots]
    keys = [name_key(name) for name in (*labels, *taken)]
    names: list[str] = []
    for label in labels:
        name, number = label, 0
        while (not number and keys.count(name_key(label)) > 1) or (
            number and name_key(name) in (*keys, *map(name_key, names))
        ):
            number += 1
            name = f"{label}-{number}"
        names.append(name)
    return names


def _label(spec: str) -> str:
    if not is_code(spec):
        return spec.replace(":", "-")
    if not spec.startswith(EXEC):
        return spec.rpartition(":")[2]
    words = [PurePath(word) for word in shlex.split(spec.removeprefix(EXEC))]
    script = next((word for word in words[1:] if re.fullmatch(r"\.[a-z]+", word.suffix)), words[0])
    return re.sub(r"[^\w-]+", "-", script.stem)
