"""Little Town as a PettingZoo environment. It needs the extra `littletown[rl]`."""

try:
    from littletown.services.rl.encoder import Encoder
    from littletown.services.rl.environment import env
except ModuleNotFoundError as error:
    if (error.name or "").partition(".")[0] not in ("gymnasium", "numpy", "pettingzoo"):
        raise
    raise ModuleNotFoundError(
        f"the learning environment needs {error.name}; install littletown with its extra, as in "
        "pip install 'littletown[rl]'",
        name=error.name,
    ) from None

__all__ = ["Encoder", "env"]
