"""The list of games: a read model that can be thrown away and rebuilt from the logs."""

from littletown.services.store.directory.lobby import Lobby as Lobby
