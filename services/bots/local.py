"""Bots in the seats of a stored game, played through the referee like anyone else."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING

from littletown.aggregate.game.log import Log
from littletown.aggregate.rules import legal_moves
from littletown.aggregate.views.view import view
from littletown.events.errors import Conflict, IllegalMove
from littletown.services.bots.bot import SECONDS, BotFault, legal_answer
from littletown.services.bots.specs import check_bot, is_code
from littletown.services.bots.thinker import Thinker

if TYPE_CHECKING:
    from littletown.services.referee import Referee


async def play_seats(
    referee: "Referee",
    game: str,
    bots: Mapping[str, str],
    *,
    allow_code: bool = False,
    seconds: float = SECONDS,
) -> Log:
    """Plays for the players in `bots` until the game ends or waits for someone else.

    It keeps nothing, so it can be stopped at any time, and run in several processes at once.
    """
    log = await referee.settle(game)
    async with thinkers(log, bots, allow_code=allow_code, seconds=seconds) as seated:
        while await play_one(referee, game, seated):
            pass
    return await referee.settle(game)


@asynccontextmanager
async def thinkers(
    log: Log, bots: Mapping[str, str], *, allow_code: bool = False, seconds: float = SECONDS
) -> AsyncIterator[dict[str, Thinker]]:
    """Each player's bot, by the player's stored name. None of their processes outlives this."""
    async with AsyncExitStack() as stack:
        seated = {}
        for given, spec in bots.items():
            name = log.table.player_named(given)
            if allow_code and is_code(spec):
                spec = await asyncio.to_thread(check_bot, spec, allow_code=True)
            else:
                spec = check_bot(spec)
            seated[name] = Thinker(spec, log.id, name, log.pack, seconds)
            stack.push_async_callback(seated[name].close)
        yield seated


async def play_one(referee: "Referee", game: str, seated: Mapping[str, Thinker]) -> bool:
    """Joins, moves or loses a turn for one bot. It gives False if no bot had anything to do."""
    # A copy, because the referee's own table moves on while the bot thinks.
    table = (await referee.settle(game)).table.copy()
    state = table.state
    try:
        if table.status == "waiting" and table.created.waits:
            missing = [name for name in seated if name not in table.nonces]
            if missing:
                await referee.join(game, missing[0])
            return bool(missing)
        if state is None or table.status != "playing" or table.paused:
            return False
        if state.player.name not in seated:
            return False
        name = state.player.name
        left = None if table.deadline is None else (table.deadline - referee.now()) / 1000
        try:
            answer = await seated[name].choose(view(table, name), legal_moves(state), left)
            move = legal_answer(state, answer)
        except BotFault as error:
            await referee.fault(game, error.message, at=table.moves)
        else:
            await referee.move(game, str(move), by=name, at=table.moves)
    except Conflict:
        # Another process played this seat, or the clock did. The next look shows what is left.
        pass
    except IllegalMove as error:
        if error.code != "game-over":
            raise
    return True
