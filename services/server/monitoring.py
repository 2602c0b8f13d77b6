"""What a monitor is told. Whichever worker it reaches answers for all of them."""

import time

from littletown.events.errors import Unreachable
from littletown.services.server.metrics import text_of_workers
from littletown.services.server.service import Service
from littletown.services.server.siblings import WorkerReport

_SILENT_SECONDS = 15


def post_report(service: Service) -> None:
    service.quotas.siblings.post(
        WorkerReport(service.metrics.families(), bool(service.failing_jobs))
    )


def metrics_text(service: Service) -> bytes:
    if service.quotas.siblings.count == 1:
        return service.metrics.text()
    # Posted first, so that no later answer from another worker has a lower count for this one.
    post_report(service)
    return text_of_workers([report.metrics for report in service.quotas.siblings.reports()])


async def check_moves(service: Service) -> None:
    """Raises what keeps moves from being stored, or the work around them from being done."""
    await service.referee.journal.check()
    siblings = service.quotas.siblings
    others = [each for number, each in enumerate(siblings.reports()) if number != siblings.number]
    if service.failing_jobs or any(report.job_failing for report in others):
        raise Unreachable("job-failing", "a background job keeps failing")
    if any(time.monotonic() - report.made > _SILENT_SECONDS for report in others):
        raise Unreachable("worker-lost", "a worker hangs, or can't start")
