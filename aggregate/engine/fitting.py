"""Refuses a view that no game could have, with the place and the cause."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from littletown.aggregate.engine.reading import misfit, shown
from littletown.aggregate.packs.model import Pack
from littletown.aggregate.position.box import Box, fresh_decks
from littletown.aggregate.position.grid import AROUND, cells_in
from littletown.aggregate.position.setup import box_for
from littletown.aggregate.position.state import BANK
from littletown.aggregate.rules import RULES
from littletown.aggregate.views.board import LotView, WorkerView
from littletown.aggregate.views.view import PlayerView, View
from littletown.events.errors import InvalidInput, did_you_mean
from littletown.events.formats import check_version
from littletown.events.goods import RESOURCES
from littletown.events.moves import KINDS
from littletown.events.records import Setup


def check_fit(view: View, pack: Pack) -> None:
    """That every piece is in the box and in one place, and that it is the right player's move."""
    if view.phase == "waiting":
        raise InvalidInput("bad-position", "the game has not been dealt")
    if view.aborted is not None:
        raise InvalidInput("bad-position", "the game was aborted: take a view from before that")
    check_version("rules", view.rules, max(RULES))
    names = tuple(player.name for player in view.players)
    try:
        box = box_for(pack, Setup(names, view.variant, view.board.id))
    except InvalidInput as error:
        raise misfit(error.code.removeprefix("bad-"), error.message) from None
    _between("round", view.round, 1, pack.rounds)
    _one_of("first", view.first, [names[(view.round - 1) % len(names)]], "who starts this round")
    _one_of("viewer", view.viewer, [None, *names], "a player")
    if view.phase == "over":
        _one_of("to_move", view.to_move, [None], "null, as it is at the end")
    else:
        _one_of("to_move", view.to_move, names, "a player")
    _check_board(view, box)
    _check_market(view, box)
    _check_cards(view, box)
    _check_objectives(view, box)
    for seat, player in enumerate(view.players):
        _check_player(view, box, f"players[{seat}]", player)
    _check_supply(view, box)
    _check_progress(view, box)
    _check_turn(view, box)


def _check_board(view: View, box: Box) -> None:
    names, taken = [player.name for player in view.players], set()
    kinds: dict[str, Sequence[LotView | WorkerView]] = {
        "buildings": view.board.buildings,
        "workers": view.board.workers,
    }
    for kind, pieces in kinds.items():
        for index, piece in enumerate(pieces):
            place = f"board.{kind}[{index}]"
            _one_of(f"{place}.cell", piece.cell, box.harvest, "a grass cell of this board")
            _one_of(f"{place}.owner", piece.owner, names, "a player")
            _need(f"{place}.cell", piece.cell not in taken, f"{piece.cell} is taken already")
            taken.add(piece.cell)


def _check_market(view: View, box: Box) -> None:
    copies: Counter[str] = Counter()
    what = f"a building of a {box.variant} game"
    for index, offer in enumerate(view.market):
        _one_of(f"market[{index}].tile", offer.tile, box.tiles, what)
        _need(f"market[{index}].tile", offer.tile not in copies, f"{offer.tile} is listed twice")
        _between(f"market[{index}].left", offer.left, 1, box.tiles[offer.tile].building.always or 1)
        copies[offer.tile] = offer.left
    for index, lot in enumerate(view.board.buildings):
        _one_of(f"board.buildings[{index}].tile", lot.tile, box.tiles, what)
        copies[lot.tile] += 1
    drawn = 0
    for id, tile in box.tiles.items():
        if id in copies or tile.building.always:
            drawn += not tile.building.always
            _add_up("market", f"{id} on offer and built", copies[id], tile.building.always or 1)
    _add_up("market", "drawn buildings on offer and built", drawn, box.pack.market_size)


def _check_cards(view: View, box: Box) -> None:
    seen: Counter[str] = Counter()

    def count(place: str, id: str) -> None:
        _one_of(place, id, box.cards, f"a card of a {box.variant} game")
        seen[id] += 1
        copies = box.cards[id].copies
        _need(place, seen[id] <= copies, f"the game has {copies} of {id}, and this is one more")

    slots = box.seating.workers + 1 if box.cards else 0
    for seat, player in enumerate(view.players):
        _add_up(f"players[{seat}].row", "slots", len(player.row), slots)
        for slot, card in enumerate(player.row):
            if card:
                place = f"players[{seat}].row[{slot}]"
                count(f"{place}.id", card.id)
                _add_up(f"{place}.cubes", "cubes", len(card.cubes), box.cards[card.id].cubes)
    decks = fresh_decks(box)
    listed = sorted(deck.deck for deck in view.decks)
    _need("decks", listed == sorted(decks), f"a {box.variant} game has {len(decks)}, each once")
    for index, deck in enumerate(view.decks):
        if deck.top:
            place = f"decks[{index}].top.id"
            _one_of(place, deck.top.id, decks[deck.deck], f"a card of the {deck.deck} deck")
            count(place, deck.top.id)
        else:
            _need(f"decks[{index}].top", not deck.size, "only an empty deck has no top card")


def _check_objectives(view: View, box: Box) -> None:
    seen: set[str] = set()
    for seat, player in enumerate(view.players):
        place, most = f"players[{seat}]", box.seating.objectives
        for id in player.objectives:
            _one_of(f"{place}.objectives", id, box.objectives, "an objective of this game")
            _need(f"{place}.objectives", id not in seen, f"{id} is held twice")
            seen.add(id)
        _between(f"{place}.objectives", len(player.objectives), 0, most)
        hidden = 0 if player.name == view.viewer else most - len(player.objectives)
        _between(f"{place}.hidden_objectives", player.hidden_objectives, 0, hidden)
        for id in player.achieved:
            _one_of(f"{place}.achieved", id, player.objectives, "among the player's objectives")
        scored = sorted(row.what for row in player.points if row.source == "objective")
        cause = "they are not the objectives in `points`"
        _need(f"{place}.achieved", scored == sorted(player.achieved), cause)
    dealt = len(seen) + sum(player.hidden_objectives for player in view.players)
    _need("players", dealt <= len(box.objectives), "they hold more objectives than the game has")


def _check_player(view: View, box: Box, place: str, player: PlayerView) -> None:
    workers, free = box.seating.workers, list(player.free_workers)
    for kind in RESOURCES:
        _between(f"{place}.{kind}", getattr(player, kind), 0, box.pack.supply)
    _between(f"{place}.coins", player.coins, 0, BANK)
    _between(f"{place}.fish_feasts", player.fish_feasts, 0, view.round)
    points = sum(row.points for row in player.points)
    cause = f"it is {player.score}, and `points` add up to {points}"
    _need(f"{place}.score", player.score == points, cause)
    everyone = range(1, workers + 1)
    # Without cards, the lowest worker always goes first.
    possible = everyone if box.cards else everyone[max(workers - len(free), 0) :]
    cause = f"{free} can't be the ones at home of workers 1 to {workers}"
    _need(f"{place}.free_workers", free == [n for n in possible if n in free], cause)
    built = sum(lot.owner == player.name for lot in view.board.buildings)
    _need(place, built <= box.seating.houses, f"{built} buildings are more than there are houses")
    out, on_board = workers - len(free), sum(w.owner == player.name for w in view.board.workers)
    cause = f"{out} of the workers are out, with {on_board} on the board and {built} buildings"
    _need(f"{place}.free_workers", on_board <= out <= on_board + built, cause)


def _check_supply(view: View, box: Box) -> None:
    cubes = [cube for each in view.players for card in each.row if card for cube in card.cubes]
    for kind in RESOURCES:
        held = sum(getattr(player, kind) for player in view.players) + cubes.count(kind)
        what = f"{kind} in the supply, with the players and on cards"
        _add_up(f"supply.{kind}", what, view.supply[kind] + held, box.pack.supply)


def _check_progress(view: View, box: Box) -> None:
    """That workers went out in turn order, and that the game is over exactly when it should be."""
    players, workers = view.players, box.seating.workers
    first = (view.round - 1) % len(players)
    order = players[first:] + players[:first]
    out = [workers - len(player.free_workers) for player in order]
    turns = sum(out) + (view.round - 1) * workers * len(players)
    _need("move", view.move >= turns, f"{view.move} moves are too few for {turns} workers placed")
    staying, over = sum(not player.resigned for player in players), view.phase == "over"
    _need("players", staying >= 2 - over, "too many have resigned")
    for seat, player in enumerate(players):
        cause = "each player has a place at the end, and none before"
        _need(f"players[{seat}].place", (player.place is not None) == over, cause)
    if over and staying > 1:
        _need("phase", view.round == box.pack.rounds, f"the game isn't over in round {view.round}")
    if view.phase in ("visit", "feed") or (over and staying > 1):
        _need("phase", min(out) == workers, f"it can't be {view.phase} with workers at home")
    elif not over:
        in_turn = out == sorted(out, reverse=True) and out[0] - out[-1] <= 1
        _need("players", in_turn, f"in turn order, they can't have placed {out} workers")
        done = sum(out) - (view.phase != "place")
        _need("phase", 0 <= done < workers * len(order), f"no worker fits {view.phase}")
        _one_of("to_move", view.to_move, [order[done % len(order)].name], "whose turn it is")


def _check_turn(view: View, box: Box) -> None:
    turn, phase, lots = view.turn, view.phase, {lot.cell: lot for lot in view.board.buildings}
    mover = next((player for player in view.players if player.name == view.to_move), None)
    acting, now = phase in ("action", "upgrade"), f"possible in this {phase} phase"
    _one_of("turn.action", turn.action, KINDS if acting else [None], now)
    _need("phase", phase != "upgrade" or bool(box.cards), "the base game has no Upgrade phase")
    _one_of("turn.recruited", turn.recruited, [False, phase == "upgrade"], now)
    workers: list[int | None] = [None]
    cells: list[str | None] = [None]
    cards: list[int | None] = [None]
    if mover and acting:
        workers = [n for n in range(1, box.seating.workers + 1) if n not in mover.free_workers]
    _one_of("turn.worker", turn.worker, workers, now)
    if mover and turn.worker and mover.row:
        beside = {slot: mover.row[slot - 1] for slot in (turn.worker, turn.worker + 1)}
        cards += [slot for slot, card in beside.items() if card and card.kind == turn.action]
    _one_of("turn.card", turn.card, cards, "a card beside the worker that fits its action")
    working = [worker.cell for worker in view.board.workers if worker.owner == view.to_move]
    if turn.action == "build":
        cause = f"all the workers that {view.to_move} has placed are gathering"
        _need("turn.action", len(working) < len(workers), cause)
    elif turn.action == "gather":
        cells = [*working]
    elif phase == "visit":
        own = [lot for lot in lots.values() if lot.owner == view.to_move]
        cells = [lot.cell for lot in own if box.tiles[lot.tile].building.visit]
    _one_of("turn.cell", turn.cell, cells, now)
    near = [cell for cell in cells_in(AROUND[turn.cell]) if cell in lots] if turn.cell else []
    for cell in turn.used:
        _one_of("turn.used", cell, near, "a building within reach")
        near.remove(cell)
    used = list(turn.used)
    for cell in turn.scoring:
        _one_of("turn.scoring", cell, used, "a building that was used")
        used.remove(cell)
    # A card can repeat one of the buildings.
    uses = len(turn.used) + bool(turn.card)
    _between("turn.mixed_payments", turn.mixed_payments, 0, uses)
    _between("turn.fresh_payments", turn.fresh_payments, 0, uses)
    _need("turn.gained", acting or phase == "visit" or not turn.gained, f"it is not {now}")


def _need(place: str, holds: bool, cause: str) -> None:
    if not holds:
        raise misfit(place, cause)


def _one_of(place: str, value: object, known: Collection[Any], what: str) -> None:
    if value not in known:
        hint = did_you_mean(value, list(filter(None, known))) if isinstance(value, str) else ""
        raise misfit(place, f"{shown(value)} is not {what}{hint}")


def _between(place: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise misfit(place, f"it is from {least} to {most}, not {shown(value)}")


def _add_up(place: str, what: str, found: int, wanted: int) -> None:
    if found != wanted:
        raise misfit(place, f"there are {found} {what}, not {wanted}")
