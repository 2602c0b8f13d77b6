"""The audit: decides every record of a log again, and says what that proves."""

from littletown.services.audit.auditing import audit, check_log
from littletown.services.audit.receipts import read_receipts
from littletown.services.audit.report import Failure, Note, Report

__all__ = ["Failure", "Note", "Report", "audit", "check_log", "read_receipts"]
