"""The deal: turn order, market, objectives and decks, all from one key. And the first state."""

from littletown.aggregate.position.box import DECKS, Box, fresh_decks
from littletown.aggregate.position.setup import check_ids, check_market, draw_pile
from littletown.aggregate.position.state import BANK, Player, State, Turn
from littletown.aggregate.rules.model import Rules
from littletown.aggregate.rules.v1.shuffle import shuffled
from littletown.events.errors import InvalidInput
from littletown.events.goods import Goods
from littletown.events.records import Deal, Setup


def deal(box: Box, setup: Setup, key: str) -> Deal:
    """Objectives go to seats and not to names, so that a mirrored table can rotate its players."""
    players = len(setup.players)
    market = setup.market or tuple(
        sorted(shuffled(draw_pile(box, setup), key, "market")[: box.pack.market_size])
    )
    tags = [
        tag
        for id, tile in box.tiles.items()
        for tag in tile.building.tags * (tile.building.always or id in market)
    ]
    pile = [
        id
        for id in shuffled(box.objectives, key, "objectives")
        if all(tags.count(tag) >= count for tag, count in box.objectives[id].needs.items())
    ]
    # A pack may have so few objectives that fit this market that everyone gets fewer.
    each = min(box.seating.objectives, len(pile) // players)
    return Deal(
        order=setup.players if setup.fixed_order else tuple(shuffled(setup.players, key, "order")),
        market=market,
        objectives=tuple(tuple(pile[seat * each : (seat + 1) * each]) for seat in range(players)),
        decks={deck: tuple(shuffled(cards, key, deck)) for deck, cards in fresh_decks(box).items()},
    )


def check_deal(box: Box, setup: Setup, stated: Deal) -> None:
    """That a deal could be laid out from the box. It may give a player fewer objectives."""
    if sorted(stated.order) != sorted(setup.players) or (
        setup.fixed_order and stated.order != setup.players
    ):
        raise InvalidInput("bad-deal", "the turn order does not match the players")
    check_market(box, stated.market)
    if setup.market and stated.market != setup.market:
        raise InvalidInput("bad-deal", "the market is not the one that was chosen")
    most = box.seating.objectives
    if len(stated.objectives) != len(stated.order) or max(map(len, stated.objectives)) > most:
        raise InvalidInput(
            "bad-deal", f"each of {len(stated.order)} players is dealt at most {most} objectives"
        )
    everyone = [id for hand in stated.objectives for id in hand]
    check_ids(everyone, box.objectives, "bad-deal", f"an objective of a {box.variant} game")
    fresh = fresh_decks(box)
    for deck in DECKS.values():
        if (deck in stated.decks) != (deck in fresh):
            raise InvalidInput("bad-deal", f"the decks do not fit a {box.variant} game")
        if deck in fresh and sorted(stated.decks[deck]) != sorted(fresh[deck]):
            raise InvalidInput("bad-deal", f"the {deck} deck holds {', '.join(fresh[deck])}")


def first_state(rules: Rules, box: Box, deal: Deal) -> State:
    pack, workers = box.pack, box.seating.workers
    always = {id: tile.building.always for id, tile in box.tiles.items() if tile.building.always}
    return State(
        rules=rules.version,
        box=box,
        players=[
            Player(
                name=name,
                stock=Goods(coins=pack.starting_coins),
                free=tuple(range(1, workers + 1)),
                hand=hand,
                row=(None,) * (workers + 1) if box.cards else (),
            )
            for name, hand in zip(deal.order, deal.objectives, strict=True)
        ],
        supply=Goods(pack.supply, pack.supply, pack.supply, pack.supply, BANK),
        market=always | dict.fromkeys(deal.market, 1),
        decks=deal.decks,
        empty=box.grass,
        lots={},
        turn=Turn(),
    )
