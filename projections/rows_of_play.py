"""Moves and facts as rows, and what each building and card earned. It reads only public facts."""

from collections.abc import Callable, Iterable
from typing import Any, get_args

from littletown.events import facts as f
from littletown.events.records import REFEREE, Moved, Record
from littletown.projections.rows import (
    ArtisanRow,
    BuildingRow,
    FactRow,
    MoveRow,
    ObjectiveRow,
    RoundRow,
    Rows,
)


class Play:
    """Follows one game. It keeps its own few counts, as folding the state again costs far more."""

    def __init__(self, game: str, names: list[str], rows: Rows) -> None:
        self.game, self.names, self.rows = game, names, rows
        self.move = self.fact = self.seat = 0
        self.round = self.turn = 1
        self.phase = "work"
        self.scores = [0] * len(names)
        self.lots: dict[str, BuildingRow] = {}
        self.slots: dict[tuple[int, int], ArtisanRow] = {}
        # The building or card that the current move uses. Its gains and points go to that.
        self.cell: str | None = None
        self.lot: BuildingRow | None = None
        self.artisan: ArtisanRow | None = None
        self.credited: list[object] = []

    def forget(self) -> None:
        """Called at a fork: drops the rows so far, which belong to the parent game."""
        for table in self.rows.__struct_fields__:
            getattr(self.rows, table).clear()

    def follow(self, records: Iterable[Record]) -> None:
        game, scores, facts, moves = self.game, self.scores, self.rows.facts, self.rows.moves
        for record in records:
            body, seat, number = record.body, self.seat, None
            round, turn, phase, before = self.round, self.turn, self.phase, scores[seat]
            if type(body) is Moved:
                number = self.move = self.move + 1
            self.cell = self.lot = self.artisan = None
            for fact in getattr(body, "facts", ()):
                self.fact += 1
                kind, fill = _FACTS[type(fact)]
                row = FactRow(game, self.fact, number, self.round, kind)
                fill(self, fact, row)
                facts.append(row)
            if type(body) is Moved:
                moves.append(
                    MoveRow(
                        game,
                        self.move,
                        round,
                        turn,
                        phase,
                        seat + 1,
                        self.names[seat],
                        body.move.partition(" ")[0],
                        body.move,
                        self.cell,
                        self.lot and self.lot.building,
                        self.artisan and self.artisan.card,
                        scores[seat] - before,
                        scores[seat],
                        record.actor == REFEREE,
                        record.time or None,
                    )
                )

    def _placed(self, fact: f.Placed, row: FactRow) -> None:
        row.seat = fact.seat + 1
        row.cell = self.cell = fact.cell

    def _paid(self, fact: f.Paid, row: FactRow) -> None:
        goods = fact.goods
        row.seat, row.why, row.what = fact.seat + 1, fact.why, fact.what or None
        row.wood, row.stone, row.coins = -goods.wood, -goods.stone, -goods.coins
        row.fish, row.wheat = -goods.fish, -goods.wheat

    def _toll_paid(self, fact: f.TollPaid, row: FactRow) -> None:
        lot = self.lots[fact.cell]
        lot.tolls += fact.coins
        row.seat, row.to_seat, row.coins = fact.seat + 1, fact.owner + 1, -fact.coins
        row.what, row.cell = lot.building, fact.cell

    def _gained(self, fact: f.Gained, row: FactRow) -> None:
        goods = fact.goods
        row.seat, row.why, row.what = fact.seat + 1, fact.why, fact.what or None
        row.wood, row.stone, row.coins = goods.wood, goods.stone, goods.coins
        row.fish, row.wheat = goods.fish, goods.wheat
        earner = self.lot if fact.why == "building" else self.artisan
        if earner and fact.why != "terrain" and earner.seat == row.seat:
            earner.resources += goods.cubes
            earner.coins += goods.coins

    def _scored(self, fact: f.Scored, row: FactRow) -> None:
        row.seat, row.why, row.what = fact.seat + 1, fact.why, fact.what or None
        row.points = fact.points
        self.scores[fact.seat] += fact.points
        earner = self._earner(fact)
        if earner and earner.seat == row.seat:
            earner.points += fact.points

    def _earner(self, fact: f.Scored) -> BuildingRow | ArtisanRow | ObjectiveRow | None:
        copies: list[BuildingRow] | list[ArtisanRow]
        match fact.why:
            case "build" | "building":
                return self.lot
            case "artisan" | "card":
                return self.artisan
            case "objective":
                return self.rows.objectives[-1]
            case "round_end" | "building_end":
                copies = [lot for lot in self.lots.values() if lot.building == fact.what]
            case "card_end":
                copies = [each for each in self.slots.values() if each.card == fact.what]
            case _:
                return None
        # These facts name no cell or slot, so a player's copies of one piece take them in turn.
        for copy in copies:
            mark = (fact.why, id(copy))
            if copy.seat == fact.seat + 1 and mark not in self.credited:
                self.credited.append(mark)
                return copy
        return None

    def _built(self, fact: f.Built, row: FactRow) -> None:
        row.seat, row.what, row.cell = fact.seat + 1, fact.tile, fact.cell
        name, self.cell = self.names[fact.seat], fact.cell
        self.lot = self.lots[fact.cell] = BuildingRow(
            self.game, self.move, self.round, fact.seat + 1, name, fact.tile, fact.cell
        )
        self.rows.buildings.append(self.lot)

    def _used(self, fact: f.Used, row: FactRow) -> None:
        row.seat, row.what, row.cell = fact.seat + 1, fact.tile, fact.cell
        self.cell, self.lot = fact.cell, self.lots[fact.cell]
        if self.lot.seat == row.seat:
            self.lot.uses += 1
        else:
            self.lot.uses_by_others += 1

    def _card_used(self, fact: f.CardUsed, row: FactRow) -> None:
        row.seat, row.what = fact.seat + 1, fact.card
        self.artisan = self.slots[fact.seat, fact.position]
        self.artisan.uses += 1

    def _recruited(self, fact: f.Recruited, row: FactRow) -> None:
        row.seat, row.what = fact.seat + 1, fact.card
        if replaced := self.slots.get((fact.seat, fact.position)):
            replaced.replaced_at = self.move
        kind, level = fact.deck.split()
        self.artisan = self.slots[fact.seat, fact.position] = ArtisanRow(
            self.game,
            self.move,
            self.round,
            fact.seat + 1,
            self.names[fact.seat],
            fact.card,
            kind,
            int(level),
            fact.position,
            " ".join(fact.cubes) or None,
        )
        self.rows.artisans.append(self.artisan)

    def _cube_placed(self, fact: f.CubePlaced, row: FactRow) -> None:
        row.seat = fact.seat + 1
        setattr(row, fact.cube, -1)

    def _of_a_seat(self, fact: f.Withdrew, row: FactRow) -> None:
        row.seat = fact.seat + 1

    def _of_a_deck(self, fact: f.TurnedUp, row: FactRow) -> None:
        row.what = fact.card

    def _cycled(self, fact: f.Cycled, row: FactRow) -> None:
        row.seat, row.what = fact.seat + 1, fact.card

    def _achieved(self, fact: f.Achieved, row: FactRow) -> None:
        row.seat, row.what = fact.seat + 1, fact.objective
        name = self.names[fact.seat]
        self.rows.objectives.append(
            ObjectiveRow(self.game, row.seat, name, fact.objective, True, self.move, self.round)
        )

    def _turn_passed(self, fact: f.TurnPassed, row: FactRow) -> None:
        row.seat, row.why, row.cell = fact.seat + 1, fact.phase, fact.cell
        self.seat, self.phase = fact.seat, fact.phase
        self.turn += 1

    def _round_began(self, fact: f.RoundBegan, row: FactRow) -> None:
        self._ended(fact, row)
        row.seat = fact.seat + 1
        row.round = self.round = fact.round

    def _ended(self, fact: f.Fact, row: FactRow) -> None:
        self.credited.clear()
        self.rows.rounds += [
            RoundRow(self.game, self.round, seat + 1, name, self.scores[seat])
            for seat, name in enumerate(self.names)
        ]


_FILL: dict[type, Callable[[Play, Any, FactRow], None]] = {
    f.Placed: Play._placed,
    f.Paid: Play._paid,
    f.TollPaid: Play._toll_paid,
    f.Gained: Play._gained,
    f.Scored: Play._scored,
    f.Built: Play._built,
    f.Used: Play._used,
    f.CardUsed: Play._card_used,
    f.Recruited: Play._recruited,
    f.CubePlaced: Play._cube_placed,
    f.CubesReturned: Play._of_a_seat,
    f.Buried: Play._of_a_deck,
    f.Cycled: Play._cycled,
    f.TurnedUp: Play._of_a_deck,
    f.Fed: Play._of_a_seat,
    f.Achieved: Play._achieved,
    f.TurnPassed: Play._turn_passed,
    f.RoundBegan: Play._round_began,
    f.TurnLost: Play._of_a_seat,
    f.Withdrew: Play._of_a_seat,
    f.Ended: Play._ended,
}
_FACTS = {kind: (kind.__struct_config__.tag, _FILL[kind]) for kind in get_args(f.Fact)}
