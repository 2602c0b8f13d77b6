"""Backups: all of the journal in one file, and back again."""

from littletown.services.operations.backup.backup import back_up as back_up
from littletown.services.operations.backup.file import Contents as Contents
from littletown.services.operations.backup.recovery import Backup as Backup
from littletown.services.operations.backup.recovery import open_backup as open_backup
from littletown.services.operations.backup.recovery import restore as restore
