"""The director's choices for a tournament, read forgivingly and checked before it is stored."""

from collections.abc import Sequence

from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.setup import as_id, set_up
from littletown.aggregate.rules import RULES
from littletown.aggregate.tournament.decide import check_opening
from littletown.aggregate.tournament.state import REGULATIONS
from littletown.events.errors import InvalidInput, did_you_mean, quoted
from littletown.events.goods import listed
from littletown.events.records import Clock
from littletown.events.text import check_name
from littletown.events.tournament import (
    SYSTEMS,
    Entrant,
    Opened,
    System,
    Terms,
)


def as_system(text: str) -> System:
    for system in SYSTEMS:
        if as_id(text).replace("-", "") == system.replace("-", ""):
            return system
    raise InvalidInput(
        "bad-format",
        f"the format is {listed(SYSTEMS, 'or')}, not {quoted(text)}{did_you_mean(text, SYSTEMS)}",
    )


def usual_rounds(entrants: int, table: int) -> int:
    """Enough to leave one entrant unbeaten, and one more where a table has middle places."""
    rounds = 1
    while table**rounds < entrants:
        rounds += 1
    return rounds + (2 < table < entrants)


def opening(
    name: str,
    entrants: Sequence[Entrant],
    system: str,
    pack: Pack,
    *,
    table: int = 2,
    rounds: int | None = None,
    variant: str = "base",
    board: str | int | None = None,
    market: str | Sequence[str] | None = None,
    mirrored: bool = False,
    cardboard: bool = False,
    clock: Clock | None = None,
    check_in: int | None = None,
) -> Opened:
    chosen = as_system(system)
    # Any table may turn out smaller than a full one, so the pack must seat every size.
    for size in range(2, max(2, min(table, 4)) + 1):
        setup = set_up(pack, list("ABCD"[:size]), variant, board=board, market=market, clock=clock)
    if rounds is None and chosen == "swiss":
        rounds = usual_rounds(len(entrants), max(table, 2))
    terms = Terms(
        system=chosen,
        table=table,
        variant=setup.variant,
        pack=pack.hash,
        board=setup.board,
        market=setup.market,
        rounds=rounds,
        mirrored=mirrored,
        cardboard=cardboard,
        clock=clock,
        check_in=check_in,
        rules=max(RULES),
    )
    opened = Opened(1, max(REGULATIONS), check_name(name), terms, tuple(entrants))
    check_opening(opened)
    return opened
