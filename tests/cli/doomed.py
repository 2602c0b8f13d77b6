"""`littletown`, killed as it is about to count one table more than its first argument allows.

A kill from outside would race with the run, and could land after its end.
"""

import itertools
import os
import signal
import sys

from littletown.cli.main import main
from littletown.events.tournament import Played
from littletown.services.store import tournaments as log

if __name__ == "__main__":
    allowed, counted, next_record = int(sys.argv[1]), itertools.count(), log.next_record

    def next_record_or_death(tournament, body, *rest):
        if isinstance(body, Played) and next(counted) == allowed:
            os.kill(os.getpid(), signal.SIGKILL)
        return next_record(tournament, body, *rest)

    log.next_record = next_record_or_death
    main(sys.argv[2:])
