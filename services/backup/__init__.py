"""Backups: all of the journal in one file, and back again."""

from littletown.services.backup.file import Contents as Contents
from littletown.services.backup.restoring import Backup as Backup
from littletown.services.backup.restoring import open_backup as open_backup
from littletown.services.backup.restoring import restore as restore
from littletown.services.backup.taking import back_up as back_up
