"""`littletown` with its write guard off, which the fault test must catch."""

from littletown.cli.main import main
from littletown.services.store.broker import Journal

if __name__ == "__main__":
    Journal._guard = lambda self, after: {}
    Journal._guard_leaks = lambda self: False
    main()
