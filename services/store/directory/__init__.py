"""The list of games and tournaments: a read model that can be rebuilt from the logs."""

from littletown.services.store.directory.directory import Directory as Directory
