"""One game of the environment. Its log is written only when someone asks for it."""

import secrets
from collections.abc import Mapping

from littletown.aggregate.engine.game import Game
from littletown.aggregate.engine.history import as_log, unwound
from littletown.aggregate.game import procedure
from littletown.aggregate.game.log import Log
from littletown.aggregate.rules import advance, default_move, legal_moves
from littletown.aggregate.views.view import View, view, view_of_state
from littletown.events.errors import InvalidInput
from littletown.events.moves import Move
from littletown.services.bots.bot import Bot, legal_answer


class Episode:
    """It plays for the seats that have a bot or have resigned, and stops at any other."""

    def __init__(self, start: Game, bots: Mapping[int, Bot]) -> None:
        self.state = start._state.copy()
        self.state.turn.lost = False
        self._start, self._bots = start, bots
        self._log: Log | None = None
        self._unlogged: list[Move] = []
        self._play_others()

    @property
    def truncated(self) -> bool:
        """Whether its log has no room for another move."""
        records = 1 + self.state.moves + len(self.state.withdrawn)
        return records >= procedure.LAST_FREE_SEQ and self.state.phase != "over"

    def play(self, move: Move) -> None:
        self._make(move)
        self._play_others()

    def view(self, seat: int | None) -> View:
        name = None if seat is None else self.state.players[seat].name
        if self._log is None and unwound(self._start._history)[0] is None:
            return view_of_state(self.state, name)
        return view(self.log().table, name)

    def log(self) -> Log:
        if self._log is None:
            # The id doesn't follow the seed: episodes of one deal are different games.
            id, secret = secrets.token_hex(6), secrets.token_hex(32)
            self._log = as_log(self._start._history, self._start._state, id, secret)
            self._log.settle()
        for move in self._unlogged:
            self._log.play(move)
        self._unlogged.clear()
        return self._log

    def _make(self, move: Move) -> None:
        advance(self.state, move)
        self._unlogged.append(move)

    def _play_others(self) -> None:
        state = self.state
        while state.phase != "over" and not self.truncated:
            if state.absent:
                advance(state, default_move(state))
            elif state.seat in self._bots:
                seen = view_of_state(state, state.player.name)
                answer = self._bots[state.seat].choose(seen, legal_moves(state))
                if not isinstance(answer, Move | str):
                    cause = f"an opponent gave {type(answer).__name__}, not a move"
                    raise InvalidInput("bad-bot", cause)
                self._make(legal_answer(state, answer))
            else:
                return
