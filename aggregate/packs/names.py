"""What players call each artisan card: its author's name for it, or one of ours.

Ours are not in the pack, so they change no hash, and every stored game has them.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count

from littletown.aggregate.packs.layers import builtin_pack
from littletown.aggregate.packs.model import Amounts, Card, Pack, spelling_key
from littletown.events.records import Variant

# For the built-in standard cards: a deck's names go to its ids in order, as in g1a, g1b.
# Scoresheets may use them, so none may change.
_TRADES = {
    "g1": "Woodcutter, Stonepicker, Angler, Gleaner, Pedlar, Fiddler, Carter, Forager, Busker",
    "g2": "Scout, Ranger, Tinker, Minstrel, Raftsman, Ploughman, Drayman, Cook, Potter",
    "g3": "Merchant, Poet, Broker, Weaver, Glassblower, Runner, Courier, Trapper, Prospector",
    "g4": "Treasurer, Laureate, Banker, Goldsmith, Jeweller, Herald, Steward, Explorer, Shipowner",
    "b1": "Whittler, Sawyer, Thatcher, Paver, Hodman, Plasterer, Handyman, Clerk, Painter",
    "b2": "Salvager, Fitter, Cooper, Bricklayer, Roofer, Woodcarver, Tiler, Bookkeeper, Glazier",
    "b3": "Foreman, Decorator, Contractor, Scaffolder, Draughtsman, Wheelwright, Stonecutter, "
    "Cabinetmaker, Slater",
    "b4": "Architect, Sculptor, Financier, Engineer, Overseer, Shipwright, Vaulter, Planner, "
    "Bridgewright",
}
_BUILT_IN = {
    deck + letter: name
    for deck, names in _TRADES.items()
    for letter, name in zip("abcdefghi", names.split(", "), strict=True)
}
_BUILT_IN |= {"g1": "Picker", "g2": "Collector", "g3": "Harvester", "g4": "Reeve"}
_BUILT_IN |= {"b1": "Labourer", "b2": "Wright", "b3": "Artificer", "b4": "Warden"}
_RANKS = ("", "Novice", "Skilled", "Expert", "Master")
_GOODS = {"coins": "Coin", "vp": "Fame", "any": "Goods", "cube1": "", "cube2": ""}


@lru_cache(maxsize=64)
def card_names(pack: Pack, variant: Variant) -> dict[str, str]:
    """Each card's name by its id. No two are spelled alike, and none is like another's id."""
    artisans = pack.artisans(variant)
    cards = artisans.cards if artisans else ()
    taken = {spelling_key(text) for card in cards for text in (card.id, card.name) if text}
    names = {}
    for card in cards:
        name = card.name or next(n for n in _candidates(card) if spelling_key(n) not in taken)
        taken.add(spelling_key(name))
        names[card.id] = name
    return names


def _candidates(card: Card) -> Iterator[str]:
    if _does_as_built_in(card):
        yield _BUILT_IN[card.id]
    name = _from_effect(card)
    yield name
    yield from (f"{name} {number}" for number in count(2))


def _does_as_built_in(card: Card) -> bool:
    pack = builtin_pack("artisans")
    return any(
        (ours.id, ours.kind, ours.options) == (card.id, card.kind, card.options)
        for artisans in filter(None, (pack.standard, pack.advanced))
        for ours in artisans.cards
    )


def _from_effect(card: Card) -> str:
    """Its level, what its first option is chiefly about, and its trade: `Skilled Fish Trader`."""
    option = card.options[0]
    amounts = option.discount or option.gain or Amounts()
    chief = max(Amounts.__struct_fields__, key=lambda kind: getattr(amounts, kind))
    goods = _GOODS.get(chief, chief.title()) if getattr(amounts, chief) else ""
    trade = "Builder" if card.kind == "build" else "Trader" if option.pay else "Gatherer"
    return " ".join(filter(None, (_RANKS[card.level], goods, trade)))
