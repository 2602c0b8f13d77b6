"""The list of games and tournaments: a read model that can be rebuilt from the logs."""

from littletown.services.store.directory.directory import Directory as Directory
from littletown.services.store.directory.reader import OPERATOR as OPERATOR
from littletown.services.store.directory.reader import STRANGER as STRANGER
from littletown.services.store.directory.reader import Reader as Reader
