"""A whole position guessed from a view: what the viewer sees, and a draw for all the rest."""

from hashlib import sha256
from itertools import count
from typing import Protocol

from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.box import Box, fresh_decks, open_box
from littletown.aggregate.position.grid import BIT
from littletown.aggregate.position.state import BANK, Artisan, Lot, Player, State, Turn
from littletown.aggregate.rules import RULES
from littletown.aggregate.views.view import View
from littletown.events.errors import InvalidInput
from littletown.events.facts import Achieved, Deck, Scored
from littletown.events.formats import check_version
from littletown.events.goods import Goods


class Shuffler(Protocol):
    """A source of chance that the caller brings, such as a `random.Random`."""

    def shuffle(self, items: list[str], /) -> None: ...


class KeyedChance:
    """Chance that follows from a key, and is the same in every process and Python."""

    def __init__(self, key: str) -> None:
        self._draws = (sha256(f"{key}:{number}".encode()).digest() for number in count())

    def shuffle(self, items: list[str], /) -> None:
        items.sort(key=lambda _: next(self._draws))


def sample_state(view: View, pack: Pack, chance: Shuffler) -> State:
    """A state that gives this view. Hidden objectives and the order of decks come from `chance`."""
    if view.pack != pack.hash:
        raise InvalidInput("wrong-pack", f"the game uses the pack {view.pack}, not {pack.hash}")
    if view.first is None:
        raise InvalidInput("bad-position", "the game has not been dealt")
    check_version("rules", view.rules, max(RULES))
    box = open_box(pack, view.variant, view.board.id, len(view.players))
    seats = {player.name: seat for seat, player in enumerate(view.players)}
    players = [_player(view, box, seat) for seat in seats.values()]
    built = sum(player.built for player in players)
    working = sum(player.working for player in players)
    resigned = [seat for seat, player in enumerate(view.players) if player.resigned]
    # Whoever resigned first is placed last. Before the end, a view doesn't say who that was.
    resigned.sort(key=lambda seat: -(view.players[seat].place or 0))
    state = State(
        rules=view.rules,
        box=box,
        players=players,
        supply=view.supply + Goods(coins=BANK),
        market={offer.tile: offer.left for offer in view.market},
        decks=_decks(view, box, chance),
        empty=box.grass & ~built & ~working,
        lots={lot.cell: Lot(lot.tile, seats[lot.owner]) for lot in view.board.buildings},
        turn=_turn(view),
        built=built,
        round=view.round,
        first=seats[view.first],
        seat=seats[view.to_move or view.first],
        phase=view.phase if view.phase in ("visit", "feed", "over") else "work",
        moves=view.move,
        withdrawn=tuple(resigned),
        places=tuple(player.place for player in view.players if player.place),
    )
    _deal_hidden(state, view, chance)
    return state


def _player(view: View, box: Box, seat: int) -> Player:
    seen = view.players[seat]
    lots = [lot for lot in view.board.buildings if lot.owner == seen.name]
    return Player(
        name=seen.name,
        stock=Goods(seen.wood, seen.stone, seen.fish, seen.wheat, seen.coins),
        free=seen.free_workers,
        hand=tuple(id for id in seen.objectives if id not in seen.achieved),
        row=tuple(Artisan.of(box.cards[c.id], c.cubes) if c else None for c in seen.row),
        score=seen.score,
        points=tuple(Scored(seat, row.points, row.source, row.what) for row in seen.points),
        achieved=seen.achieved,
        tiles=tuple(lot.tile for lot in lots),
        built=sum(BIT[lot.cell] for lot in lots),
        working=sum(BIT[each.cell] for each in view.board.workers if each.owner == seen.name),
        feasts=seen.fish_feasts,
    )


def _turn(view: View) -> Turn:
    seen = view.turn
    return Turn(
        cell=seen.cell,
        action=seen.action,
        worker=seen.worker or 0,
        used=sum(BIT[cell] for cell in seen.used),
        scoring=sum(BIT[cell] for cell in seen.scoring),
        mixed=seen.mixed_payments,
        fresh=seen.fresh_payments,
        gained=seen.gained,
        card=seen.card or 0,
        upgrading=view.phase == "upgrade",
        recruited=seen.recruited,
    )


def _decks(view: View, box: Box, chance: Shuffler) -> dict[Deck, tuple[str, ...]]:
    decks = fresh_decks(box)
    held = [card.id for player in view.players for card in player.row if card]
    for seen in view.decks:
        top, below = [seen.top.id] if seen.top else [], list(decks[seen.deck])
        for id in (*held, *top):
            if id in below:
                below.remove(id)
        chance.shuffle(below)
        decks[seen.deck] = (*top, *below)
    return decks


def _deal_hidden(state: State, view: View, chance: Shuffler) -> None:
    box = state.box
    tiles = [lot.tile for lot in state.lots.values()]
    tiles += [tile for tile, left in state.market.items() for _ in range(left)]
    tags = [tag for tile in tiles for tag in box.tiles[tile].building.tags]
    seen_ids = {id for player in view.players for id in player.objectives}
    pile = [id for id in box.objectives if id not in seen_ids]
    chance.shuffle(pile)
    # Unlikely ones go last and are not left out, since a stated deal may hold any objective.
    pile.sort(key=lambda id: any(tags.count(t) < n for t, n in box.objectives[id].needs.items()))
    for seat, (player, seen) in enumerate(zip(state.players, view.players, strict=True)):
        if seen.hidden_objectives:
            # One that the player already meets would have scored, and so would not be hidden.
            player.hand = tuple(pile)
            facts = RULES[state.rules].achievements(state, seat) if state.moves else []
            met = {fact.objective for fact in facts if isinstance(fact, Achieved)}
            player.hand = tuple(sorted(pile, key=met.__contains__)[: seen.hidden_objectives])
            pile = [id for id in pile if id not in player.hand]
