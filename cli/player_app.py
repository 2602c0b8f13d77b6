"""Puts `littletown player` together, and gives the commands on the store a `--server` form."""

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import typer

from littletown.cli import player, player_keys
from littletown.cli.remote import ServerOption, TokenOption, connected, is_remote
from littletown.cli.session import say
from littletown.events.errors import NotFound, quoted
from littletown.events.records import is_game_id

if TYPE_CHECKING:
    from littletown.services.client.blocking import Client

app = typer.Typer(help="Players: one link for all of a person's games.", no_args_is_help=True)


def _new(client: "Client", given: dict[str, Any]) -> None:
    player.print_link(client.create_player(given["name"], given["ref"]), as_json=given["as_json"])


def _list(client: "Client", given: dict[str, Any]) -> None:
    player.print_profiles(list(client.players()), as_json=given["as_json"])


def _show(client: "Client", given: dict[str, Any]) -> None:
    player.print_profile(client.player(_find(client, given["player"])), as_json=given["as_json"])


def _link(client: "Client", given: dict[str, Any]) -> None:
    issued = client.replace_player_token(_find(client, given["player"]))
    player.print_link(issued, as_json=given["as_json"])


def _rename(client: "Client", given: dict[str, Any]) -> None:
    renamed = client.rename_player(_find(client, given["player"]), given["name"])
    say(f"The player {renamed.player} is now {quoted(renamed.name)}.")


def _find(client: "Client", wanted: str) -> str:
    """Never by name: a server's list doesn't say which names visitors chose for themselves."""
    if client.me().role == "operator" and not is_game_id(wanted):
        for profile in client.players():
            if profile.ref == wanted:
                return profile.player
    if not is_game_id(id := wanted.strip().lower()):
        cause = "with --server, give a player's id, or as the operator their ref"
        raise NotFound("no-such-player", f"there is no player {quoted(wanted)}; {cause}")
    return id


def _add(
    name: str, local: Callable[..., None], remote: Callable[["Client", dict[str, Any]], None]
) -> None:
    """Adds a command with the parameters of `local`, and `--server` and `--token` after them."""

    def command(*, server: ServerOption = None, token: TokenOption = None, **given: Any) -> None:
        if not is_remote(server, token):
            local(**given)
            return
        with connected(server, token) as client:
            remote(client, given)

    *flags, _ = inspect.signature(command).parameters.values()
    parameters = [*inspect.signature(local).parameters.values(), *flags]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ |= local.__annotations__
    app.command(name, help=local.__doc__)(command)


_add("new", player.new, _new)
_add("list", player.list_players, _list)
_add("show", player.show, _show)
_add("link", player.link, _link)
_add("rename", player.rename, _rename)
app.command()(player_keys.key)
app.command()(player_keys.vouch)
