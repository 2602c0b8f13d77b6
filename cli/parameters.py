"""Two adjustments to Typer's parameters. Where Typer's insides differ, they change nothing."""

from typing import Any

_PLAIN = (str, str | None, int, int | None)


class _Shortcut:
    """Typer converts every value with pydantic, whose import takes as long as all of `show`.

    Text, a whole number and a missing value need no converting. Typer is asked about the rest.
    """

    def __init__(self, long_way: Any) -> None:
        self._long_way = long_way

    def coerce(self, value: Any, param: Any, ctx: Any) -> Any:
        kind, info = param.type_descriptor, param.type_descriptor.parameter_info
        if value is None and param.nargs == 1 and not param.multiple:
            return None
        if kind.validation_annotation in _PLAIN and not (
            kind.is_ranged or kind.is_path or info.parser
        ):
            if type(value) is kind.annotation:
                return value
            if isinstance(value, str) and value.isascii() and value.isdigit() and len(value) < 20:
                return int(value)
        return self._long_way().coerce(value, param=param, ctx=ctx)


def adjust_parameters(command: Any) -> None:
    listed = command.get_params

    def get_params(ctx: Any) -> list[Any]:
        params: list[Any] = listed(ctx)
        for param in params:
            _adjust(param)
        return params

    command.get_params = get_params


def _adjust(param: Any) -> None:
    # Else the help has `--json <bool>`, as if the flag took a value.
    if getattr(param, "is_flag", False):
        param.metavar = ""
    if hasattr(param, "get_runtime_param") and "get_runtime_param" not in vars(param):
        shortcut = _Shortcut(param.get_runtime_param)
        param.get_runtime_param = lambda: shortcut
