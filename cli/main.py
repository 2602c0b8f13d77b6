"""The `littletown` command: finds the one subcommand that is asked for, and reports errors."""

import sys
from collections.abc import Iterator, MutableMapping, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup
from typer.main import get_command, get_group

from littletown.cli import session
from littletown.cli.parameters import adjust_parameters
from littletown.cli.streams import drop_unwritten, prepare_streams
from littletown.events.errors import LittleTownError, Unreachable

PANELS = ("Play", "Read", "Audit", "Serve", "Compete", "Analyse", "Set up")
# Each command's panel in the help, and the function or Typer app under littletown.cli that it is.
COMMANDS = {
    "demo": ("Play", "demo:demo"),
    "new": ("Play", "new:new"),
    "move": ("Play", "move:move"),
    "moves": ("Play", "moves:moves"),
    "fork": ("Play", "fork:fork"),
    "show": ("Read", "show:show"),
    "replay": ("Read", "replay:replay"),
    "log": ("Read", "log:log"),
    "list": ("Read", "listing:list_games"),
    "export": ("Read", "export:export"),
    "import": ("Read", "imports:import_games"),
    "tournament": ("Compete", "tournament:app"),
    "play": ("Play", "play:play"),
    "bot": ("Compete", "bot:bot"),
    "simulate": ("Compete", "simulate:simulate"),
    "verify": ("Audit", "verify:verify"),
    "diff": ("Audit", "diff:diff"),
    "key": ("Audit", "key:key"),
    "sql": ("Analyse", "sql:sql"),
    "stats": ("Analyse", "stats:stats"),
    "review": ("Analyse", "review:review"),
    "serve": ("Serve", "serve:serve"),
    "join": ("Serve", "seats:join"),
    "resign": ("Serve", "seats:resign"),
    "abort": ("Serve", "seats:abort"),
    "player": ("Serve", "player_app:app"),
    "clock": ("Serve", "clock:clock"),
    "token": ("Serve", "seats:new_token"),
    "rebuild": ("Serve", "serve:rebuild"),
    "backup": ("Serve", "backup:backup"),
    "restore": ("Serve", "backup:restore"),
    "doctor": ("Set up", "doctor:doctor"),
    "pack": ("Set up", "pack:app"),
}


class _Commands(MutableMapping[str, Any]):
    """Imports a command only when it is wanted, so that `show` never waits for a web server."""

    def __getitem__(self, name: str) -> Any:
        panel, place = COMMANDS[name]
        module, attribute = place.split(":")
        found = getattr(import_module(f"littletown.cli.{module}"), attribute)
        if isinstance(found, typer.Typer):
            command: Any = get_group(found)
        else:
            single = typer.Typer(add_completion=False)
            single.command(name)(found)
            command = get_command(single)
        command.name, command.rich_help_panel = name, panel
        _add_settings(command)
        return command

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(COMMANDS, key=lambda name: PANELS.index(COMMANDS[name][0])))

    def __len__(self) -> int:
        return len(COMMANDS)

    def __setitem__(self, name: str, command: Any) -> None:
        raise TypeError("add commands to COMMANDS")

    def __delitem__(self, name: str) -> None:
        raise TypeError("remove commands from COMMANDS")


class _Root(TyperGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.commands = _Commands()
        _add_settings(self)


def _add_settings(command: Any) -> None:
    """The settings are accepted both before and after a command's name."""
    carrier = typer.Typer(add_completion=False)
    carrier.command()(session.setting_flags)
    command.params.extend(get_command(carrier).params)
    adjust_parameters(command)
    if isinstance(command, TyperGroup) and not isinstance(command, _Root):
        for subcommand in command.commands.values():
            _add_settings(subcommand)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"littletown {version('littletown')}")
        raise typer.Exit


app = typer.Typer(
    cls=_Root,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Play, replay, fork and audit games of Little Town. Start with `littletown demo`."""


def main(args: Sequence[str] | None = None) -> None:
    prepare_streams()
    session.forget_flags()
    try:
        try:
            app(args, prog_name="littletown")
        finally:
            sys.stdout.flush()
    except LittleTownError as error:
        _fail(str(error), 3 if isinstance(error, Unreachable) else 1)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        sys.exit(1)
    except OSError as error:
        where = error.filename or "input or output failed"
        _fail(f"{where}: {error.strerror or error}", 1)
    except UnicodeEncodeError as error:
        if error.reason != "surrogates not allowed":
            raise
        _fail(f"an argument or a setting is not text in {sys.getfilesystemencoding()}", 2)
    finally:
        drop_unwritten()


def _fail(message: str, code: int) -> NoReturn:
    with suppress(OSError):
        session.tell(f"littletown: {message}")
    sys.exit(code)
