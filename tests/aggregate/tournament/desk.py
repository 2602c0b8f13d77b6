"""A tournament in memory, whose tables get their results with no game played."""

from random import Random

from littletown.aggregate.tournament.chain import first_record, next_record
from littletown.aggregate.tournament.decide import results_from
from littletown.aggregate.tournament.pairing import pair_round, status
from littletown.aggregate.tournament.state import Tournament
from littletown.events.tournament import Entrant, Opened, Reported, Terms


class Desk:
    def __init__(self, entrants, system="swiss", table=2, rounds=None, seed=0, version=1, **terms):
        names = [f"P{n}" for n in range(entrants)] if isinstance(entrants, int) else entrants
        terms = Terms(system, table, "base", "0" * 64, "1", rounds=rounds, **terms)
        record, line = first_record(Opened(1, version, "Cup", terms, tuple(map(Entrant, names))), 0)
        self.state = Tournament(record, line)
        self.lines = [line]
        self.random = Random(seed)

    def add(self, body):
        record, line = next_record(self.state, body, 0)
        self.state.evolve(record, line)
        self.lines.append(line)
        return body

    def pair(self):
        return self.add(pair_round(self.state))

    def report(self, table, **scores):
        self.add(Reported(len(self.state.rounds), table, results_from(self.state, scores)))

    def settle(self):
        for table in self.state.open_tables:
            scores = {name: int(self.random.random() * 12) for name in table.present}
            self.report(table.number, **scores)

    def rounds(self):
        """Each round as it is paired. It gets its results once the caller has looked."""
        while status(self.state) != "finished":
            yield self.pair()
            self.settle()

    def finish(self):
        return list(self.rounds())
