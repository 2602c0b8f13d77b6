"""The audit: decides every record of a log again, and says what that proves."""

from littletown.services.audit.auditor import audit
from littletown.services.audit.auditor import check_log as check_log
from littletown.services.audit.receipts import read_receipts
from littletown.services.audit.report import Failure as Failure
from littletown.services.audit.report import Note as Note
from littletown.services.audit.report import Report

__all__ = ["Report", "audit", "read_receipts"]
