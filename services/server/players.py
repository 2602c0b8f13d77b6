"""What a remote caller can ask of players, with who may ask it."""

from littletown.events.records import Voucher
from littletown.services.client import wire
from littletown.services.referee import Players
from littletown.services.server.caller import Caller
from littletown.services.server.quotas import Quotas
from littletown.services.server.site import Site
from littletown.services.store.directory import Directory


class PlayerService:
    """A link starts with `base_url`, which is the address of the pages."""

    def __init__(self, players: Players, directory: Directory, quotas: Quotas, site: Site) -> None:
        self._players = players
        self._directory = directory
        self._quotas = quotas
        self._site = site

    async def create(
        self, caller: Caller, asked: wire.NewPlayer, base_url: str, key: str | None = None
    ) -> wire.PlayerToken:
        if asked.ref is not None or not self._site.open:
            caller.check_operator()
        retry_key = caller.retry_key(key)
        if not caller.operator:
            self._quotas.charge_player(caller.address)
        issued = await self._players.create(
            asked.name, ref=asked.ref, visitor=not caller.operator, key=retry_key
        )
        return issued.with_link(base_url)

    async def page(self, caller: Caller, limit: int, after: str | None) -> wire.PlayerPage:
        caller.check_operator()
        return await self._directory.players(limit, after)

    async def profile(self, caller: Caller, id: str) -> wire.Profile:
        return await self._directory.player(id, reader=caller.reader)

    async def rename(self, caller: Caller, id: str, asked: wire.NewName) -> wire.Profile:
        _check_own(caller, id)
        await self._players.rename(id, asked.name, by_operator=caller.operator)
        return await self.profile(caller, id)

    async def replace_token(self, caller: Caller, id: str, base_url: str) -> wire.PlayerToken:
        _check_own(caller, id)
        return (await self._players.replace_token(id)).with_link(base_url)

    async def identity(self, caller: Caller) -> wire.Identity:
        if caller.game:
            return wire.Identity("seat", caller.game, caller.name)
        if caller.player:
            player = await self._players.get(caller.player)
            return wire.Identity("player", None, player.name, player.id)
        return wire.Identity("operator" if caller.operator else "spectator", None, None)

    async def vouch(self, caller: Caller, asked: wire.NewKey) -> wire.PublicKey:
        voucher = Voucher(asked.key, asked.by, asked.signature)
        await self._players.vouch(caller.own_player(), voucher)
        return wire.PublicKey(asked.key)

    async def games(
        self, caller: Caller, status: str | None, limit: int, after: str | None
    ) -> wire.GamePage:
        return await self._directory.games_of(caller.own_player(), status, limit, after)


def _check_own(caller: Caller, id: str) -> None:
    if not caller.operator and caller.player != id:
        raise caller.refusal("wrong-player", "that player's token, or the operator's")
