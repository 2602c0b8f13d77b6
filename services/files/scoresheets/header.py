"""Turns a scoresheet's header into a pack, a set-up and a deal."""

import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from littletown.aggregate.packs.layers import BUILT_IN, default_pack
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.packs.names import card_names
from littletown.aggregate.position.box import Box, fresh_decks
from littletown.aggregate.position.setup import as_id, as_variant, box_for, set_up
from littletown.aggregate.rules import RULES
from littletown.events.errors import did_you_mean, quoted
from littletown.events.facts import Deck
from littletown.events.goods import counted, listed
from littletown.events.records import Deal, Setup, Variant
from littletown.services.files.packs import load_pack
from littletown.services.files.scoresheets.quotes import folded, items
from littletown.services.files.scoresheets.sheet import Header, Sheet

SHORTEST_HASH = 12

_SEEMS_TO_STATE = {
    "board": r"(?:\w+ board|board(?: \w+)?) [2-9]",
    "variant": r"(?:\w+ variant|variant(?: \w+)?) (?:standard|advanced)",
    "market": r"(?:\w+ )?market(?: \w+){12,}",
    "pack": r"(?:\w+ )?pack(?: \w+)+ toml",
}
"""Misspelt headers such as `Game board: 2`. They are refused, or the default would apply."""


def stated_game(sheet: Sheet, folder: Path | None) -> tuple[Pack, Setup, Deal]:
    # A label with nothing after it is a blank on a printed form, and says nothing.
    headers = {label: header for label, header in sheet.headers.items() if _words(header)}
    _check_none_is_missed(sheet, headers)
    variant: Variant = "base"
    if header := headers.get("variant"):
        word = folded(_one(header))
        with header.line.blamed():
            variant = as_variant(word)
    pack = _pack(headers, variant, folder)

    # Set up anew with each line, so that a refusal is about the line that was added.
    with headers.get("variant", headers["players"]).line.blamed():
        setup = set_up(pack, sheet.players, variant)
    board = setup.board
    if header := headers.get("board"):
        board = folded(_one(header))
        with header.line.blamed():
            setup = set_up(pack, sheet.players, variant, board=board)
    box = box_for(pack, setup)

    header = headers.get("market")
    market = _ids(header, box.tiles) if header else ["starter"]
    if header and market == ["random"]:
        raise header.line.refusal("a scoresheet lists the buildings that were drawn")
    with (header or headers["players"]).line.blamed("" if header else "add a `market:` line: "):
        setup = set_up(pack, sheet.players, variant, board=board, market=market, fixed_order=True)
    deal = Deal(setup.players, setup.market, _hands(headers, setup, box), _decks(headers, box))
    return pack, setup, deal


def stated_depths(sheet: Sheet, deal: Deal) -> dict[Deck, int]:
    """How many cards from its top each `deck` line gives."""
    return {
        deck: len(_ids(header, cards))
        for deck, cards in deal.decks.items()
        if (header := sheet.headers.get(f"deck {deck}"))
    }


def without_objectives(sheet: Sheet, box: Box) -> list[str]:
    """The players whose objectives the sheet leaves unsaid. `none` says that they had none."""
    headers = {name: sheet.headers.get(f"objectives {name}") for name in sheet.players}
    unsaid = [name for name, header in headers.items() if not (header and _words(header))]
    return unsaid if box.seating.objectives else []


def stated_rules(sheet: Sheet) -> int:
    """Without a `rules version:` line it is 1, so that no new version changes a saved game."""
    header = sheet.headers.get("rules version")
    if header is None:
        return 1
    version = _one(header)
    if version not in map(str, RULES):
        known = listed(map(str, RULES), "or")
        raise header.line.refusal(f"this littletown has rules version {known}, not {version[:9]}")
    return int(version)


def _check_none_is_missed(sheet: Sheet, headers: dict[str, Header]) -> None:
    # In `board: #2` the value passes for a comment.
    board = [sheet.headers["board"].line] if "board" in sheet.headers else []
    for line in (*sheet.title, *board):
        words = " ".join(re.findall(r"\w+", folded(line.text[:400])))
        for label, pattern in _SEEMS_TO_STATE.items():
            if label not in headers and re.fullmatch(pattern, words):
                raise line.refusal(
                    f"{quoted(line.text)} seems to give the {label}; write `{label}:` and then "
                    "only its value, or start the line with # if it is a note"
                )


def _pack(headers: dict[str, Header], variant: Variant, folder: Path | None) -> Pack:
    pack = default_pack(variant)
    if header := headers.get("pack"):
        name = _one(header)
        if folder is None and name.lower() not in BUILT_IN:
            cause = f"this scoresheet is not in a folder, so it can't use the file {quoted(name)}"
            raise header.line.refusal(cause)
        with header.line.blamed():
            pack = load_pack(name, folder=folder)
    if header := headers.get("pack hash"):
        stated = folded(_one(header))
        if len(stated) < SHORTEST_HASH:
            raise header.line.refusal(f"a pack's hash has at least {SHORTEST_HASH} characters")
        if not pack.hash.startswith(stated):
            raise header.line.refusal(
                f"the pack is not the one that this game was played with: its hash is {pack.hash}; "
                "to play the moves with this pack all the same, delete this line"
            )
    return pack


def _hands(headers: dict[str, Header], setup: Setup, box: Box) -> tuple[tuple[str, ...], ...]:
    hands: list[tuple[str, ...]] = []
    holders: dict[str, str] = {}
    for name in setup.players:
        header = headers.get(f"objectives {name}")
        if header is None or (hand := _ids(header, box.objectives)) == ["none"]:
            hands.append(())
            continue
        for id in hand:
            _check_known(header, id, box.objectives, f"an objective of a {box.variant} game")
            if id in holders:
                raise header.line.refusal(f"there is only one {id}, and {holders[id]} has it")
            holders[id] = name
        if len(hand) > (most := box.seating.objectives):
            raise header.line.refusal(
                f"each of {len(setup.players)} players is dealt {counted(most, 'objective')}, "
                f"and this lists {len(hand)}"
            )
        hands.append(tuple(hand))
    return tuple(hands)


def _decks(headers: dict[str, Header], box: Box) -> dict[Deck, tuple[str, ...]]:
    decks = fresh_decks(box)
    for label, header in headers.items():
        if label.startswith("deck ") and not decks:
            raise header.line.refusal("the base game has no decks; add `variant: standard`")
    for deck, cards in decks.items():
        if stated := headers.get(f"deck {deck}"):
            ids = {as_id(folded(n)): id for id, n in card_names(box.pack, box.variant).items()}
            top = [each if each in cards else ids.get(each, each) for each in _ids(stated, cards)]
            below = [*cards]
            for id in top:
                _check_known(stated, id, cards, f"a card of the {deck} deck")
                if id not in below:
                    raise stated.line.refusal(f"the deck has only {Counter(cards)[id]} of {id}")
                below.remove(id)
            decks[deck] = (*top, *below)
    return decks


def _check_known(header: Header, id: str, known: Collection[str], what: str) -> None:
    if id not in known:
        raise header.line.refusal(f"{quoted(id)} is not {what}{did_you_mean(id, sorted(known))}")


def _words(header: Header) -> list[str]:
    return [item for item, _ in items(header.value)]


def _one(header: Header) -> str:
    first, *others = _words(header)
    if others:
        raise header.line.refusal(f"it takes one value, but has {quoted(others[0])} too")
    return first


def _ids(header: Header, known: Collection[str]) -> list[str]:
    """`gold mine` is one id, but `well castle` is two."""
    ids = []
    for item, _ in items(",".join(_words(header))):
        for cell in [item] if as_id(folded(item)) in known else item.split("\t"):
            whole = as_id(folded(cell).rstrip("."))
            apart = [as_id(word) for word in folded(cell).split()]
            ids += apart if whole not in known and all(id in known for id in apart) else [whole]
    return ids
