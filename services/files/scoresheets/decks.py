"""Works out the order of the decks from the cards that a scoresheet says were taken."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from littletown.aggregate.packs.model import spelling_key
from littletown.aggregate.packs.names import card_names
from littletown.aggregate.position.box import DECKS, Box
from littletown.aggregate.position.state import State
from littletown.events.errors import InvalidInput, did_you_mean, quoted
from littletown.events.facts import Buried, Cycled, Deck, Fact, Recruited
from littletown.events.goods import RESOURCES
from littletown.events.moves import Hire, Move, Upgrade
from littletown.events.notation import parse_move


@dataclass
class _Place:
    """One card's place in a deck. Until it is `known`, `card` is only the pack's next one."""

    card: str
    known: bool


class Decks:
    """Follows each place of each deck through a game, so a card can be named after cycling."""

    def __init__(self, dealt: dict[Deck, tuple[str, ...]], stated: dict[Deck, int]) -> None:
        """`stated` says how many cards from each deck's top a `deck` line gives."""
        self._dealt = {
            deck: [_Place(card, index < stated.get(deck, 0)) for index, card in enumerate(cards)]
            for deck, cards in dealt.items()
        }
        self._now = {deck: deque(places) for deck, places in self._dealt.items()}
        self.guessed: dict[Deck, int] = {}
        """For each deck, the first line that took an unknown card from it without naming it."""

    def as_dealt(self) -> dict[Deck, tuple[str, ...]]:
        return {deck: tuple(p.card for p in places) for deck, places in self._dealt.items()}

    def turn_up(self, state: State, move: Move, written: str | None, line: int) -> None:
        """Before `move`: if it takes a card, puts the `written` one on top of its deck."""
        deck = _deck_of(state, move)
        if deck is None or not self._now[deck]:
            return
        top = self._now[deck][0]
        unknown = [place for place in self._dealt[deck] if not place.known]
        cards = [place.card for place in unknown]
        if written is None:
            if not top.known and len(set(cards)) > 1:
                self.guessed.setdefault(deck, line)
        elif (card := _card_called(state.box, deck, written)) != top.card:
            if top.known or card not in cards:
                raise InvalidInput("bad-scoresheet", self._why_not(state, deck, card))
            cards.remove(card)
            top.card = card
            for place, other in zip((p for p in unknown if p is not top), cards, strict=True):
                place.card = other
            state.decks = {**state.decks, deck: tuple(place.card for place in self._now[deck])}
        top.known = True

    def follow(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            match fact:
                case Recruited():
                    self._now[fact.deck].popleft()
                case Cycled():
                    self._now[fact.deck].rotate(-1)
                case Buried():
                    self._now[fact.deck].append(_Place(fact.card, known=True))

    def doubt(self) -> str:
        """Why the cards in play may not be those of the real game. Empty if they are."""
        for deck, line in self.guessed.items():
            return (
                f"the order of the {deck} deck is unknown, and line {line} doesn't say which card "
                f"it took; name each card, as in `{'hire' if deck[-1] == '1' else 'upgrade'} 2 "
                f"{self._dealt[deck][0].card}`, or add a `deck {deck}:` line"
            )
        return ""

    def _why_not(self, state: State, deck: Deck, card: str) -> str:
        box, places = state.box, self._now[deck]
        cards = [place.card for place in places]
        if card in cards:
            cause = f"{_both(box, card)} is card {cards.index(card) + 1} of the {deck} deck"
            cause += f", under {_both(box, cards[0])}" if places[0].known else ", not its top card"
        else:
            rows = ((player.name, held) for player in state.players for held in player.row)
            holder = next(name for name, held in rows if held and held.card.id == card)
            cause = f"{_both(box, card)} is not in the {deck} deck: {holder} has it"
        if deck in self.guessed:
            cause += f", if line {self.guessed[deck]} took the pack's next card; name its card too"
        return cause


def _deck_of(state: State, move: Move) -> Deck | None:
    """The deck that `move` draws from. Where there is none, the rules will say why."""
    action = state.turn.action
    if not state.decks or action is None or state.turn.recruited:
        return None
    if isinstance(move, Hire):
        return DECKS[action, 1]
    row = state.player.row
    old = row[move.card - 1] if isinstance(move, Upgrade) and move.card <= len(row) else None
    return DECKS.get((action, old.card.level + 1)) if old and old.card.kind == action else None


def _card_called(box: Box, deck: Deck, written: str) -> str:
    names, key = card_names(box.pack, box.variant), spelling_key(written)
    homes = {id: DECKS[card.kind, card.level] for id, card in box.cards.items()}
    fitting = [id for id, name in names.items() if key in (spelling_key(id), spelling_key(name))]
    card = written if written in names else fitting[0] if len(fitting) == 1 else None
    if card is None:
        if written.split()[-1].lower() in RESOURCES:
            # It is a misspelt clause, as in `hire 2 by wood`, which the notation explains best.
            parse_move(f"{'hire' if deck[-1] == '1' else 'upgrade'} 1 {written}")
        known = [text for id in names if homes[id] == deck for text in (id, names[id])]
        cause = f"{quoted(written)} is not a card of the {deck} deck{did_you_mean(written, known)}"
        raise InvalidInput("bad-scoresheet", cause)
    if homes[card] != deck:
        cause = f"{_both(box, card)} is a {homes[card]} card, and this move draws from {deck}"
        raise InvalidInput("bad-scoresheet", cause)
    return card


def _both(box: Box, card: str) -> str:
    return f"{card_names(box.pack, box.variant)[card]} ({card})"
