"""A log as rows, and how much of its deal they may show."""

from typing import Any

from cachetools import LRUCache, cached

from littletown.aggregate.game.log import Log
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.packs.names import card_names
from littletown.aggregate.position.state import State
from littletown.events.errors import DamagedLog
from littletown.events.records import Dealt, Forked, Variant
from littletown.projections.rows import GameRow, ObjectiveRow, OfferRow, PlayerRow, Rows, Shown
from littletown.projections.rows_of_play import Play
from littletown.projections.thinking import thinking_ms

_NAMES_OF_THE_DEAL = {"achieved", "card_used", "recruited", "buried", "cycled", "turned_up"}
_REASONS_OF_THE_DEAL = {"objective", "artisan", "card", "card_end"}


def relatives(log: Log) -> list[str]:
    """The games whose secrets this one's play gives away: its ancestors and its mirrors."""
    ids = set(log.table.created.mirrors)
    if log.table.forked:
        ids |= {record.game for record in log.records}
        ids |= {record.body.parent for record in log.records if isinstance(record.body, Forked)}
    return sorted(ids - {log.id})


def game_rows(log: Log, *, relatives_ended: bool) -> Rows:
    """A fork gets rows only for what happened after it parted, but its players' whole scores."""
    table, state, rows = log.table, log.table.state, Rows()
    complete = state is not None and bool(state.places)
    shown: Shown = "masked" if not relatives_ended else "all" if complete else "public"
    own = max(r.seq for r in log.records if type(r.body) is Forked) if table.forked else 0
    if state is None:
        rows.players = [PlayerRow(log.id, None, name) for name in table.created.setup.players]
    else:
        play = Play(log.id, [player.name for player in state.players], rows)
        try:
            play.follow(log.records[:own])
            play.forget()
            play.follow(log.records[own:])
        except LookupError:
            raise DamagedLog("bad-facts", f"the facts of move {play.move} do not fit") from None
        date = log.records[0].time if table.created.deal == "stated" else 0
        for move, time in zip(rows.moves, thinking_ms(log.records[own:], date), strict=True):
            move.thinking_ms = time
        rows.players = [_player(log.id, state, seat) for seat in range(len(state.players))]
        rows.offers = _offers(log, state, rows, shown)
        if shown == "all":
            rows.objectives += [
                ObjectiveRow(log.id, seat, player.name, objective, achieved=False)
                for seat, player in enumerate(state.players, 1)
                for objective in player.hand
            ]
        elif shown == "masked":
            _mask(rows)
    for seat in rows.players:
        seat.player = table.players.get(seat.name)
    rows.games = [_game(log, shown, len(rows.moves), log.records[own].time)]
    return rows


def _game(log: Log, shown: Shown, moves: int, started: int) -> GameRow:
    table, created, forked = log.table, log.table.created, log.table.forked
    return GameRow(
        game=log.id,
        variant=created.setup.variant,
        seats=len(created.setup.players),
        board=created.setup.board,
        terrain="/".join(table.box.rows),
        pack=log.pack.name,
        pack_hash=created.pack,
        deal=created.deal,
        tournament=None if forked else created.tournament,
        status=table.status if table.aborted is None else "aborted",
        shown=shown,
        fork=forked is not None,
        parent=forked.parent if forked else None,
        forked_at=forked.at if forked else None,
        moves=moves,
        started=started or None,
        ended=(table.time or None) if table.status == "finished" else None,
        private=created.private,
    )


def _player(game: str, state: State, seat: int) -> PlayerRow:
    player, place = state.players[seat], state.places[seat] if state.places else None
    win = None if place is None else 1 / state.places.count(1) if place == 1 else 0.0
    points: dict[str, Any] = {}
    for fact in player.points:
        column = f"points_{fact.why}"
        points[column] = points.get(column, 0) + fact.points
    resigned, stock = seat in state.withdrawn, player.stock
    standing = (player.name, player.score, place, win, resigned, stock.coins, *stock.counts)
    return PlayerRow(game, seat + 1, *standing, **points)


def _offers(log: Log, state: State, rows: Rows, shown: Shown) -> list[OfferRow]:
    deal = next(record.body.deal for record in log.records if isinstance(record.body, Dealt))
    always = [id for id, tile in state.box.tiles.items() if tile.building.always]
    offers = [OfferRow(log.id, "building", id) for id in (*always, *deal.market)]
    if shown == "masked" or not deal.decks:
        return offers
    cards = {deck[0] for deck in deal.decks.values() if deck}
    cards |= {fact.what for fact in rows.facts if fact.kind == "turned_up" and fact.what}
    cards |= {artisan.card for artisan in rows.artisans if artisan.card}
    names = _card_names(log.pack, log.table.created.setup.variant)
    return offers + [OfferRow(log.id, "card", id, names.get(id)) for id in sorted(cards)]


@cached(LRUCache(16), key=lambda pack, variant: (pack.hash, variant))
def _card_names(pack: Pack, variant: Variant) -> dict[str, str]:
    return card_names(pack, variant)


def _mask(rows: Rows) -> None:
    for move in rows.moves:
        move.card = None
    for artisan in rows.artisans:
        artisan.card = None
    for objective in rows.objectives:
        objective.objective = None
    for fact in rows.facts:
        if fact.kind in _NAMES_OF_THE_DEAL or fact.why in _REASONS_OF_THE_DEAL:
            fact.what = None
