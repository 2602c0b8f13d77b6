"""Steps through a game's positions with the keys, on the whole screen."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from prompt_toolkit import ANSI, Application
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import FormattedTextControl, Layout, Window
from rich.console import Console

from littletown.aggregate.views.view import View
from littletown.cli.render import print_view, terminal
from littletown.cli.render.page import Page

_KEYS = "← → move   p n turn   P N round   Home End   ↑ ↓ scroll   q quit"
_STORY_LINES = 2


class Slide(NamedTuple):
    """A position, and how it came about."""

    view: View
    told: list[str]


class _Projector:
    def __init__(self, slides: Sequence[Slide], at: int) -> None:
        self.slides, self.at, self.top = slides, at, 0
        self.console = terminal()

    def go(self, at: int) -> None:
        self.at = max(0, min(at, len(self.slides) - 1))

    def skip(self, direction: int, stops: Callable[[View, View], bool]) -> None:
        """On to the next position that `stops`, which is given the one before it too."""
        self.go(self.at + direction)
        while 0 < self.at < len(self.slides) - 1 and not stops(
            self.slides[self.at - 1].view, self.slides[self.at].view
        ):
            self.go(self.at + direction)

    def scroll(self, lines: int) -> None:
        self.top = max(0, self.top + lines)

    def screen(self) -> ANSI:
        slide = self.slides[self.at]
        story = Page(self.console)
        story.paragraph([(" ".join(slide.told), "")])
        for _ in range(_STORY_LINES - len(story.lines)):
            story.add()
        count = f" {self.at}/{len(self.slides) - 1} "
        story.add([(count, "reverse"), (story.cut(f"  {_KEYS}", story.width - len(count)), "dim")])
        below = self._captured(lambda _: story.print())
        position = self._captured(lambda console: print_view(slide.view, console))
        room = max(1, self.console.height - len(below))
        self.top = min(self.top, max(0, len(position) - room))
        shown = position[self.top : self.top + room]
        return ANSI("\n".join([*shown, *[""] * (room - len(shown)), *below]))

    def _captured(self, draw: Callable[[Console], None]) -> list[str]:
        with self.console.capture() as capture:
            draw(self.console)
        return capture.get().splitlines()


def step_through(slides: Sequence[Slide], at: int) -> None:
    show = _Projector(slides, at)
    actions: dict[tuple[str, ...], Callable[[], None]] = {
        ("right", "l", " ", "enter"): lambda: show.go(show.at + 1),
        ("left", "h", "backspace"): lambda: show.go(show.at - 1),
        ("n",): lambda: show.skip(1, _new_turn),
        ("p",): lambda: show.skip(-1, _new_turn),
        ("N",): lambda: show.skip(1, _new_round),
        ("P",): lambda: show.skip(-1, _new_round),
        ("home", "g"): lambda: show.go(0),
        ("end", "G"): lambda: show.go(len(slides)),
        ("down", "j"): lambda: show.scroll(3),
        ("up", "k"): lambda: show.scroll(-3),
        ("pagedown",): lambda: show.scroll(show.console.height - 5),
        ("pageup",): lambda: show.scroll(5 - show.console.height),
        ("c-l",): lambda: application.renderer.clear(),
        ("q", "c-c", "c-d"): lambda: application.exit(),
    }
    bindings = KeyBindings()
    for keys, action in actions.items():

        def pressed(_: KeyPressEvent, action: Callable[[], None] = action) -> None:
            action()

        for key in keys:
            bindings.add(key)(pressed)
    window = Window(FormattedTextControl(show.screen, show_cursor=False))
    application: Application[None] = Application(
        Layout(window), key_bindings=bindings, full_screen=True
    )
    application.run()


def _new_turn(before: View, after: View) -> bool:
    return after.phase in ("place", "feed") or before.to_move != after.to_move


def _new_round(before: View, after: View) -> bool:
    return before.round != after.round
