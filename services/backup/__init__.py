"""Backups: all of the journal in one file, and back again."""

from littletown.services.backup.file import Contents
from littletown.services.backup.restoring import Backup, open_backup, restore
from littletown.services.backup.taking import back_up

__all__ = ["Backup", "Contents", "back_up", "open_backup", "restore"]
