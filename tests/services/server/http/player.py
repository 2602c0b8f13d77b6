"""One seat's program. Arguments: the referees' addresses, a token, and a file for receipts."""

import random
import sys

from littletown.services.client.blocking import Client

urls, token, receipts = sys.argv[1:]
with Client(urls, token, receipts=receipts) as client:
    me = client.me()
    chance = random.Random(me.name)
    client.join(me.game)
    for event in client.follow(me.game):
        if event.kind == "dealt" or event.played == "end" or str(event.played).startswith("feed"):
            while (view := client.view(me.game)).to_move == me.name:
                client.move(me.game, chance.choice(client.moves(me.game)), view.move)
