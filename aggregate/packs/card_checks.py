"""What a pack's costs, effects and artisan cards may say."""

import re

from littletown.aggregate.packs.fault import PackFault, Place
from littletown.aggregate.packs.limits import PackLimits
from littletown.aggregate.packs.model import Amounts, Artisans, Card, Option, spelling_key
from littletown.events.errors import quoted
from littletown.events.goods import RESOURCES, counted, listed
from littletown.events.moves import KINDS

_MAY_HOLD = {
    "cost": (*RESOURCES, "coins"),
    "pay": (*RESOURCES, "coins", "any"),
    "gain": (*RESOURCES, "coins", "any", "vp"),
    "discount": (*RESOURCES, "any"),
}
_CUBES = ("cube1", "cube2")
_PLAIN = Option()
_NAME = re.compile(r"(?=.{1,30}$)[^\W\d_][^\W_]*(?:[ '’-][^\W_]+)*")


def check_amounts(place: Place, key: str, amounts: Amounts | None, cubes: int = 0) -> None:
    allowed = (*_MAY_HOLD[key], *_CUBES[:cubes])
    for kind in Amounts.__struct_fields__ if amounts else ():
        if kind in allowed or not getattr(amounts, kind):
            continue
        if kind in _CUBES and key != "cost":
            cause = f"`{kind}` needs a card that bears {counted(_CUBES.index(kind) + 1, 'cube')}"
        else:
            cause = f"`{key}` may hold {listed(allowed)}, but not {kind}"
        raise PackFault((*place, key), cause)


def check_effect(place: Place, effect: Option) -> None:
    _check_option(place, effect, "a building's effect", ("pay", "gain"))


def check_cards(name: str, artisans: Artisans, most: PackLimits) -> None:
    if artisans.cycle_price == 0:
        cause = "it must be at least 1, or a turn need never end; `false` means no cycling"
        raise PackFault((name, "cycle_price"), cause)
    section = (name, "cards")
    for card in artisans.cards:
        _check_card((*section, card.id), card, most.options)
    _check_names(section, artisans.cards)
    for kind in KINDS:
        below = 0
        for level in (1, 2, 3, 4):
            deck = [card for card in artisans.cards if (card.kind, card.level) == (kind, level)]
            _check_deck(section, f"{kind} {level}", deck, below, most.deck_cards)
            below = deck[0].cubes


def _check_names(section: Place, cards: tuple[Card, ...]) -> None:
    """A scoresheet must be able to tell a name from the rest of a move, and from other cards."""
    owners = {spelling_key(card.id): card.id for card in cards}
    for card in cards:
        if card.name is None:
            continue
        place = (*section, card.id, "name")
        if not _NAME.fullmatch(card.name):
            raise PackFault(
                place,
                f"{quoted(card.name)} is no name: one starts with a letter, and is up to 30 "
                "letters and digits, with single spaces, hyphens or apostrophes between them",
            )
        if clause := {"cube", "buy"} & {*card.name.casefold().split()}:
            raise PackFault(place, f"`{min(clause)}` would be read as part of a move")
        if (owner := owners.setdefault(spelling_key(card.name), card.id)) != card.id:
            raise PackFault(place, f"{quoted(card.name)} already means the card {owner}")


def _check_deck(section: Place, name: str, deck: list[Card], cubes_below: int, limit: int) -> None:
    if not deck:
        raise PackFault(section, f"too few cards: the deck {name} has none")
    if (size := sum(card.copies for card in deck)) > limit:
        raise PackFault(section, f"the deck {name} has {size} cards, and the limit is {limit}")
    for card in deck:
        place = (*section, card.id, "cubes")
        if not cubes_below <= card.cubes <= cubes_below + 1:
            raise PackFault(
                place,
                f"it must be {cubes_below} or {cubes_below + 1}, not {card.cubes}: "
                "a new card keeps the cubes of the level below, and adds at most one",
            )
        if card.cubes != deck[0].cubes:
            raise PackFault(
                place,
                f"all cards of the deck {name} must bear as many cubes, "
                f"but this has {card.cubes} and {deck[0].id} has {deck[0].cubes}",
            )


def _check_card(place: Place, card: Card, most_options: int) -> None:
    check_amounts(place, "cost", card.cost)
    if not 1 <= len(card.options) <= most_options:
        cause = f"a card has from 1 to {most_options} options, not {len(card.options)}"
        raise PackFault((*place, "options"), cause)
    if card.game_end and card.game_end.per.startswith("adjacent_"):
        cause = f"a card is not on the board, so it can't count {card.game_end.per}"
        raise PackFault((*place, "game_end", "per"), cause)
    for number, option in enumerate(card.options, 1):
        at = (*place, "options", str(number))
        if card.kind == "build":
            _check_option(at, option, "a Build card's option", ("discount", "gain"), card.cubes)
            if option.gain and option.gain.any:
                cause = "a Build card can't gain `any`, because a `build` move has no `take`"
                raise PackFault((*at, "gain"), cause)
        elif option.again:
            _check_option(at, option, "an option with `again`", ("again",))
        else:
            _check_option(
                at, option, "a Gather card's option", ("pay", "gain", "times"), card.cubes
            )
            if option.times > 1 and option.pay != Amounts(any=1):
                raise PackFault((*at, "times"), "`times` needs exactly `pay = { any = 1 }`")


def _check_option(
    place: Place, option: Option, what: str, keys: tuple[str, ...], cubes: int = 0
) -> None:
    for key in Option.__struct_fields__:
        if key not in keys and getattr(option, key) != getattr(_PLAIN, key):
            raise PackFault((*place, key), f"{what} has only {listed(keys)}")
    amounts = {"pay": option.pay, "gain": option.gain, "discount": option.discount}
    if not option.again and all(each in (None, Amounts()) for each in amounts.values()):
        raise PackFault(place, "it does nothing; say what it gives, or leave it out")
    for key, each in amounts.items():
        check_amounts(place, key, each, cubes)
