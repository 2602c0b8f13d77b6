"""Where a game stands, in a few words."""

from littletown.aggregate.views.view import View
from littletown.events.goods import counted, listed
from littletown.projections.story import who_wins

_DOING = {
    "place": "is to place a worker",
    "action": "is taking a turn",
    "upgrade": "is finishing a turn",
    "visit": "has a visit",
    "feed": "is to feed the workers",
}


def progress(view: View) -> str:
    if view.status == "finished":
        return "Game over"
    return f"Round {view.round} of {view.rounds}" if view.round else "Not yet dealt"


def headline(view: View, latest: View | None = None) -> str:
    """`latest` is the running game, if `view` is another of its positions."""
    if latest and latest.move > view.move:
        yours = latest.to_move == latest.viewer and not latest.paused
        return (
            f"Looking back at move {view.move}. {'It is your turn' if yours else headline(latest)}."
        )
    if view.paused:
        return "The operator has paused the game, and no clock runs"
    if view.aborted is not None:
        return f"The game was aborted: {view.aborted}"
    if view.status == "waiting":
        missing = listed(player.name for player in view.players if not player.joined)
        return f"Waiting for {missing} to join" if missing else "Waiting for the deal"
    if view.status == "finished":
        score = max((p.score for p in view.players if p.name in view.winners), default=0)
        return f"{who_wins(view.winners)} with {counted(score, 'point')}"
    return f"{view.to_move} {_DOING[view.phase]}"
