"""Plays a whole game with whichever `Client` is first on the path, and prints what it saw.

Its arguments are a server's address, the operator's token, and a folder for the log and receipts.
"""

import json
import sys
from pathlib import Path
from random import Random

from littletown.events import Conflict, IllegalMove
from littletown.services import Client


def refusal(kind, request):
    try:
        request()
    except kind as error:
        return error.code


def play(url, operator_token, folder):
    chance = Random(0)
    with Client(url, operator_token) as operator:
        game = operator.create(
            ["Ann", "Robot"],
            variant="advanced",
            fixed_order=True,
            wait=True,
            clock={"bank": 3_600_000, "increment": 5000},
            bots={"Robot": "random"},
        ).game
        token = operator.replace_token(game, "Ann")
        with Client(url, token, receipts=folder / "receipts.jsonl") as ann:
            assert (ann.me().name, ann.find(game[:6])) == ("Ann", game)
            ann.join(game)
            followed = []
            for event in ann.follow(game):
                followed.append(event)
                view = ann.view(game)
                if view.to_move == "Ann":
                    ann.move(game, chance.choice(ann.moves(game)), at=view.move)
            assert followed == ann.history(game)
            assert ann.pack(game).hash == view.pack
            (folder / "game.jsonl").write_bytes(ann.log(game))

        fork = operator.fork(game, 0)
        with Client(url, fork.seats[0].token) as ann:
            refusals = [
                refusal(IllegalMove, lambda: ann.move(fork.game, "gather A1")),
                refusal(Conflict, lambda: ann.move(fork.game, "end", at=9)),
            ]
            ann.resign(fork.game)
        operator.abort(operator.create(["Red", "Blue"]).game, "nobody came")
        return {
            "key": operator.key(),
            "scores": {player.name: player.score for player in view.players},
            "refusals": refusals,
            "listed": len(list(operator.games(status="finished"))),
        }


if __name__ == "__main__":
    seen = play(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
    loaded = [module for name, module in sys.modules.items() if name.startswith("littletown.")]
    print(json.dumps(seen | {"files": [module.__file__ for module in loaded]}))
