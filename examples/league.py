"""A league on a littletown server: everyone meets everyone, and each result is audited.

    LITTLETOWN_OPERATOR_TOKEN=… python league.py http://127.0.0.1:8000 Ada Bo Cy

The members here move at random. Real ones would get `member.link`, and sign on their own devices.
Each member's key is kept in the current folder.
"""

import asyncio
import os
import random
import sys
from itertools import combinations

from littletown.services import AsyncClient
from littletown.services.audit import audit


async def play(client, games):
    """One member's side: a single feed for all of their games."""
    async for event in client.follow_me():
        if event.kind == "seated":
            own = next(seat for seat in event.view.players if seat.name == event.name)
            if not own.joined:
                await client.join(event.game)
        elif event.kind == "your_turn":
            await client.move(event.game, random.choice(event.moves), at=event.view.move)
        elif event.kind == "ended" and (games := games - 1) == 0:
            return


async def hold_match(operator, pair, keys):
    seats = [{"player": member.player} for member in pair]
    game = (await operator.create(seats, wait=True, metadata={"league": "example"})).game
    async for _ in operator.follow(game):
        pass
    pins = {member.name: keys[member.player] for member in pair}
    report = audit(await operator.log(game), keys=[await operator.key()], players=pins)
    if not report.ok:
        raise SystemExit(f"{game} fails the audit: {report.failure}")
    print(game, *(f"{result.name} {result.score}" for result in report.results), sep="  ")


async def league(url, names):
    async with AsyncClient(url, os.environ["LITTLETOWN_OPERATOR_TOKEN"]) as operator:
        members = [await operator.create_player(name) for name in names]
        clients = {m.player: AsyncClient(url, m.token, key_file=f"{m.player}.key") for m in members}
        keys = {player: await client.player_key() for player, client in clients.items()}
        await asyncio.gather(
            *(play(client, len(members) - 1) for client in clients.values()),
            *(hold_match(operator, pair, keys) for pair in combinations(members, 2)),
        )
        for client in clients.values():
            await client.close()
        profiles = [await operator.player(member.player) for member in members]
    for each in sorted(profiles, key=lambda each: -each.rating):
        record = each.record
        print(f"{each.name}: rated {each.rating:.1f}, won {record.wins} of {record.games}")


if __name__ == "__main__":
    if len(sys.argv) < 4 or "LITTLETOWN_OPERATOR_TOKEN" not in os.environ:
        sys.exit("usage: LITTLETOWN_OPERATOR_TOKEN=… python league.py URL NAME NAME…")
    asyncio.run(league(sys.argv[1], sys.argv[2:]))
