"""One sitting at a game: people are asked, bots think, and all that happens is told."""

import asyncio
import re
import shlex
from collections.abc import Mapping, Sequence
from random import Random

from littletown.aggregate.engine.sampling import sample_state
from littletown.aggregate.game.log import Log
from littletown.aggregate.rules import legal_moves
from littletown.aggregate.views.view import PlayerView, View, view
from littletown.cli.interactive.guide import COMMANDS, print_help
from littletown.cli.interactive.keyboard import LONGEST_LINE, Terminal, open_keyboard
from littletown.cli.render import print_moves, print_view, terminal
from littletown.cli.render.offers import draw_buildings, draw_decks, draw_market
from littletown.cli.render.page import Page
from littletown.cli.render.players import draw_players
from littletown.cli.render.position import situation
from littletown.cli.session import given_flags, say, tell
from littletown.events.errors import InvalidInput, LittleTownError, Unreachable, did_you_mean
from littletown.events.goods import Goods, counted
from littletown.events.moves import Move
from littletown.events.notation import FORMS
from littletown.projections.feed import Event, events
from littletown.services.bots import built_in, is_code
from littletown.services.bots.local import play_one, thinkers
from littletown.services.bots.thinker import Thinker
from littletown.services.referee import Referee

RECENT_EVENTS = 12
HINT = "search:3000"
POLL_SECONDS = 0.3
_ALIASES = {"?": "help", "h": "help", "q": "quit", "exit": "quit", "board": "show"}


class PlayerQuit(Exception):
    """The player quit, or the input ended."""


async def sit(
    referee: Referee, log: Log, people: Sequence[str], bots: Mapping[str, str], seconds: float
) -> None:
    """`bots` are checked already. A seat with no bot and nobody here is played elsewhere."""
    try:
        async with thinkers(log, bots, allow_code=True, seconds=seconds) as seated:
            await Sitting(referee, log, people, seated).play()
    except PlayerQuit:
        pass
    finally:
        if log.table.status != "finished":
            words = ["littletown", "play", log.id]
            if len(people) + len(bots) < len(log.table.created.setup.players):
                words += ["--as", ",".join(people)]
            if any(map(is_code, bots.values())):
                words.append("--allow-code")
            if folder := given_flags().get("data_dir"):
                words += ["--data-dir", folder]
            same = " (with the same --nats)" if "nats_url" in given_flags() else ""
            tell(f"The game is kept. To go on{same}: {shlex.join(words)}")


class Sitting:
    def __init__(
        self, referee: Referee, log: Log, people: Sequence[str], bots: Mapping[str, Thinker]
    ) -> None:
        self.referee, self.log, self.people, self.bots = referee, log, people, bots
        self.console, self.keyboard = terminal(), open_keyboard()
        self.told = log.table.seq
        self.prompted = -1
        self.made_for_them: str | None = None
        self.suggested = ""

    async def play(self) -> None:
        say(f"Game {self.log.id}. Type `help` for help, and `quit` to leave and come back later.")
        awaited = None
        while True:
            self.log = await self.referee.settle(self.log.id)
            table = self.log.table
            if table.status == "finished":
                self._tell_news()
                await self._finish()
                return
            late = [] if table.state else [p for p in self.people if p not in table.nonces]
            if late and table.created.waits:
                await self.referee.join(self.log.id, late[0], Random().randbytes(16).hex())
            elif table.state and table.state.player.name in self.people:
                await self._ask(view(table, table.state.player.name), legal_moves(table.state))
            elif not await play_one(self.referee, self.log.id, self.bots):
                self._tell_news()
                if awaited != (line := situation(view(table))):
                    awaited = line
                    say("".join(text for text, _ in line) + " (not at this keyboard)")
                await asyncio.sleep(POLL_SECONDS)

    async def _ask(self, seen: View, moves: Sequence[Move]) -> None:
        """One line from the player to move."""
        try:
            if len(moves) == 1:
                self.made_for_them = str(moves[0]).split()[0]
                await self.referee.move(seen.game, str(moves[0]), by=seen.viewer, at=seen.move)
                self._tell_news()
                return
            self._present(seen, moves)
            typed, self.suggested = self.suggested, ""
            guess = sample_state(seen, self.log.pack, Random(0))
            line = await self.keyboard.read(f"{seen.viewer}> ", guess, _status(seen), typed)
            if line is None:
                raise PlayerQuit
            await self._obey(line, seen, moves)
            self._tell_news()
        except Unreachable:
            raise
        except LittleTownError as error:
            tell(str(error))

    def _present(self, seen: View, moves: Sequence[Move]) -> None:
        """The board and the news come last, so that a small screen still shows them."""
        if seen.move == self.prompted:
            return
        first, self.prompted = self.prompted < 0, seen.move
        if first or seen.phase == "place":
            page, shown = Page(self.console), self._shown(seen)
            if first:
                draw_players(page, shown)
            draw_decks(page, shown)
            draw_market(page, shown)
            draw_buildings(page, shown)
            page.add()
            page.print()
            print_view(shown, self.console, brief=True)
            self.console.print()
        self._tell_news()
        if seen.decks and seen.phase in ("place", "action"):
            self._paragraph(_cards(seen))
        if seen.phase != "place":
            print_moves(moves, self.console)

    def _shown(self, seen: View) -> View:
        # Others look at this screen too, so a hand is shown only when its player asks.
        return seen if len(self.people) == 1 else view(self.log.table)

    async def _obey(self, line: str, seen: View, moves: Sequence[Move]) -> None:
        if len(line) > LONGEST_LINE:
            raise InvalidInput("too-long", f"a line has at most {LONGEST_LINE} characters")
        first, *rest = line.lower().split() or [""]
        match _ALIASES.get(first, first):
            case "":
                pass
            case "quit":
                raise PlayerQuit
            case "help":
                print_help(self.console, self.log.pack, bool(seen.decks))
            case "show":
                print_view(self._shown(seen), self.console)
            case "moves":
                self._list(moves, " ".join(rest))
            case "hint":
                await self._hint(seen, moves)
            case "objectives":
                await self._objectives(seen)
            case "log":
                for event in list(events(self.log))[-RECENT_EVENTS:]:
                    self._tell(event)
            case "undo":
                say("A move is never taken back. `littletown fork GAME --at N` starts again from")
                say(f"any earlier one, and this game is at move {seen.move}.")
            case "resign":
                answer = await self.keyboard.read("Resign for good? (yes/no) ")
                if (answer or "").strip().lower() in ("y", "yes"):
                    await self.referee.resign(seen.game, str(seen.viewer))
            case word if not rest and (hint := _mistyped_command(word)):
                tell(f"there is no such command{hint}")
            case _:
                await self._move(line, seen, moves)

    async def _move(self, line: str, seen: View, moves: Sequence[Move]) -> None:
        said = [part for part in re.split("[,;]", line) if part.strip()]
        # Someone who types ahead can't know that the move was made for them.
        made, self.made_for_them = self.made_for_them, None
        if said and said[0].split()[0].lower() == made != str(moves[-1]).split()[0]:
            del said[0]
        if said:
            await self.referee.moves(seen.game, said, by=seen.viewer, at=seen.move)

    def _list(self, moves: Sequence[Move], start: str) -> None:
        fitting = [move for move in moves if str(move).lower().startswith(start)]
        if fitting:
            print_moves(fitting, self.console)
        else:
            say("No legal move starts like that.")

    async def _hint(self, seen: View, moves: Sequence[Move]) -> None:
        adviser = built_in(HINT, self.log.pack)
        self.suggested = str(await asyncio.to_thread(adviser.choose, seen, moves))
        say(f"The search bot would play: {self.suggested}")

    async def _objectives(self, seen: View) -> None:
        own, page = _own(seen), Page(self.console)
        page.paragraph([(f"{own.name}'s objectives", "bold")])
        page.table(
            [
                [(id, "cyan")],
                [
                    (
                        "scored"
                        if id in own.achieved
                        else counted(seen.objectives[id].vp, "point"),
                        "",
                    )
                ],
                [(seen.objectives[id].text, "")],
            ]
            for id in own.objectives
        )
        if len(self.people) == 1 or not isinstance(self.keyboard, Terminal):
            page.print()
            return
        # The alternate screen leaves nothing for the next player to scroll back to.
        self.console.set_alt_screen(True)
        try:
            page.print()
            await self.keyboard.read("Press Enter to hide them. ")
        finally:
            self.console.set_alt_screen(False)

    async def _finish(self) -> None:
        viewer = self.people[0] if len(self.people) == 1 else None
        self.console.print()
        print_view(await self.referee.view(self.log.id, viewer), self.console)
        tell(f"To see it again: littletown replay {self.log.id}")

    def _tell_news(self) -> None:
        for event in events(self.log, self.told):
            self._tell(event)
        self.told = self.log.table.seq

    def _tell(self, event: Event) -> None:
        if event.kind != "sealed" and not event.text.endswith(" ends the turn."):
            self._paragraph(event.text)

    def _paragraph(self, text: str) -> None:
        page = Page(self.console)
        page.paragraph([(text, "")], hang=2)
        page.print()


def _own(seen: View) -> PlayerView:
    return next(player for player in seen.players if player.name == seen.viewer)


def _cards(seen: View) -> str:
    own = _own(seen)
    cards = [f"{n} ({c.kind} {c.level}): {c.text}" for n, c in enumerate(own.row, 1) if c]
    free = ", ".join(map(str, own.free_workers)) or "none"
    return f"Free workers: {free}. Cards: {'; '.join(cards) or 'all blank'}."


def _status(seen: View) -> str:
    own = _own(seen)
    stock = Goods(own.wood, own.stone, own.fish, own.wheat, own.coins)
    asked = "".join(text for text, _ in situation(seen))
    return f"{asked} · {counted(own.score, 'point')} · has {stock}"


def _mistyped_command(word: str) -> str:
    hint = did_you_mean(word, [*COMMANDS, *FORMS], cutoff=0.7)
    return hint if any(f" {command}?" in hint for command in COMMANDS) else ""
