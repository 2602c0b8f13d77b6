"""What goes wrong. Each fault is mended again before it returns."""

import os
import resource
import signal
import time
from contextlib import contextmanager

from tests.faults.rigged import DAY
from tests.faults.site import processes, wait_for

_BEAT_LEAD_SECONDS = 2.5
_PASSWORD = "user: referee, password: $NATS_REFEREE_PASSWORD"
_WRONG_PASSWORD = "user: referee, password: another-password"


class Faults:
    """`stops` has, for each kind of loss of the leader, the seconds until play went on.

    `outages` has the start and end, by the monotonic clock, of spans in which surely nobody could
    move. `refills` counts the damaged replicas that NATS did not mend by itself.
    """

    def __init__(self, site, players, chance):
        self.site, self.players, self.chance = site, players, chance
        self.stops, self.outages, self.refills = {}, [], 0

    def kill_leader(self):
        leader = self.site.leader()
        leader.kill()
        self._time_stop("kill_leader", leader)
        leader.start()

    def stop_leader(self):
        """As in an upgrade."""
        leader = self.site.leader()
        leader.stop()
        self._time_stop("stop_leader", leader)
        leader.start()

    def pause_leader(self):
        """It wakes believing that it still leads, either before an election or after one."""
        leader = self.site.leader()
        leader.pause()
        if self.chance.random() < 0.5:
            self._time_stop("pause_leader", leader)
        else:
            time.sleep(self.chance.uniform(1, 4))
        leader.resume()

    def strand_leader(self):
        """It dies holding writes that no follower got, and must drop them when it is back."""
        leader = self.site.leader()
        followers = [one for one in self.site.cluster.servers if one is not leader]
        for follower in followers:
            follower.kill()
        with self._outage():
            time.sleep(1)
            leader.kill()
        for follower in followers:
            follower.start()
        self._play_on()
        leader.start()

    def kill_follower(self):
        follower = self._follower()
        follower.kill()
        self._play_on()
        follower.start()

    def pause_follower(self):
        follower = self._follower()
        follower.pause()
        time.sleep(self.chance.uniform(0.5, 4))
        follower.resume()

    def kill_referee(self):
        self.chance.choice(self.site.referees).kill()
        self._play_on()
        self.site.start_referees()

    def pause_referee(self):
        """Or one of its workers."""
        pid = self.chance.choice(processes(self.chance.choice(self.site.referees)))
        os.kill(pid, signal.SIGSTOP)
        time.sleep(self.chance.uniform(0.5, 4))
        os.kill(pid, signal.SIGCONT)

    def kill_worker(self):
        """Its referee must replace it. A referee that has no workers is killed itself."""
        referee = self.chance.choice(self.site.referees)
        before = processes(referee)
        if len(before) == 1:
            return self.kill_referee()
        os.kill(self.chance.choice(before), signal.SIGKILL)
        wait_for("a new worker", lambda: set(processes(referee)) - {*before, referee.process.pid})
        return self._play_on()

    def cut_acknowledgement(self):
        """Between a referee's publish and the stream's answer."""
        self._spring(self.site.publishes)

    def cut_answer(self):
        """Between a client's move and the referee's answer."""
        self._spring(self.site.moves)

    def kill_everything(self):
        everything = [*self.site.cluster.servers, *self.site.referees]
        for one in everything:
            one.process.kill()
        for one in everything:
            one.kill()
        with self._referees_away():
            for server in self.site.cluster.servers:
                server.start()

    def kill_both_referees(self):
        """Sometimes for longer than a player's bank."""
        for referee in self.site.referees:
            referee.kill()
        with self._referees_away():
            time.sleep(self.chance.uniform(3, 12))

    def split_leader(self):
        """It and its referees hear nothing of the other servers, until after an election or not."""
        with self.site.split(leader := self.site.leader()):
            if self.chance.random() < 0.5:
                self._time_stop("split_leader", leader)
            else:
                time.sleep(self.chance.uniform(1, 4))

    def split_follower(self):
        with self.site.split(self._follower()):
            time.sleep(self.chance.uniform(1, 4))

    def split_all(self):
        with self.site.split(*self.site.cluster.servers), self._outage():
            time.sleep(self.chance.uniform(3, 8))

    def fill_disk(self):
        """One server can write to no file, and is restarted once there is room, as it must be."""
        server = self.chance.choice(self.site.cluster.servers)
        # A limit on the size of its files fails its writes as a full disk does, and needs no root.
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, 0))
        time.sleep(self.chance.uniform(1, 5))
        server.kill()
        server.start()

    def lose_tail(self):
        """One server dies, and the end of its copy of the logs never reached the disk."""
        with self._newest_block() as data:
            del data[-self.chance.randint(1, min(len(data), 20_000)) :]

    def flip_bit(self):
        with self._newest_block() as data:
            data[self.chance.randrange(len(data))] ^= 1 << self.chance.randrange(8)

    def refuse_credentials(self):
        """Every server has a wrong password for the referees, and drops their connections."""
        self._reload(_PASSWORD, _WRONG_PASSWORD)
        time.sleep(0.5)
        with self._outage():
            time.sleep(self.chance.uniform(0.5, 4))
        self._reload(_WRONG_PASSWORD, _PASSWORD)
        self._play_on()

    def jump_clock(self):
        """For a second, the wall clock of one referee or both is a day ahead or behind."""
        referees = self.chance.sample(self.site.referees, self.chance.randint(1, 2))
        with self._jumped(referees, self.chance.choice([DAY, DAY, -DAY])):
            time.sleep(1)

    def start_in_jump(self):
        referee = self.chance.choice(self.site.referees)
        referee.kill()
        with self._jumped([referee], self.chance.choice([DAY, -DAY])):
            self.site.start_referees()

    def shift_clock(self):
        """One referee's wall clock is set by up to ten minutes, and stays so."""
        self.chance.choice(self.site.referees).wall.set(self.chance.randint(-600, 600))

    @contextmanager
    def _outage(self):
        began = time.monotonic()
        yield
        self.outages.append((began, time.monotonic()))

    @contextmanager
    def _referees_away(self):
        """Starts them at the end. A heartbeat begins a moment before its referee says it serves."""
        began = time.monotonic()
        yield
        started = time.monotonic()
        self.outages.append((began, max(started, self.site.start_referees() - _BEAT_LEAD_SECONDS)))

    @contextmanager
    def _newest_block(self):
        """The bytes of a file of one server's replica, to change while that server is dead."""
        server = self.chance.choice(self.site.cluster.servers)
        server.kill()
        blocks = server.folder.glob("jetstream/*/streams/LITTLETOWN/msgs/*.blk")
        block = max((one for one in blocks if one.stat().st_size), key=lambda one: int(one.stem))
        yield (data := bytearray(block.read_bytes()))
        block.write_bytes(data)
        server.start()
        self.site.wait_until_whole()
        self._play_on()
        if self.site.has_gap(server):
            self.refills += 1
            self.site.refill(server)

    def _reload(self, old, new):
        self.site.rewrite("server.conf", old, new)
        for server in self.site.cluster.servers:
            server.process.send_signal(signal.SIGHUP)

    @contextmanager
    def _jumped(self, referees, seconds):
        for referee in referees:
            referee.wall.set(referee.wall.ahead + seconds)
        try:
            yield
        finally:
            for referee in referees:
                referee.wall.set(referee.wall.ahead - seconds)

    def _follower(self):
        leader = self.site.leader()
        return self.chance.choice([one for one in self.site.cluster.servers if one is not leader])

    def _spring(self, trap):
        trap.set()
        wait_for("a request to cut", trap.sprung.is_set)

    def _time_stop(self, kind, leader):
        began = time.monotonic()
        self.outages.append((began, self.site.leaderless_until(leader)))
        self.stops.setdefault(kind, []).append(self._play_on(began))

    def _play_on(self, since=None):
        """The seconds until the first table, and the last, has made a move sent after now."""
        began, players = since or time.monotonic(), self.players

        def moved():
            return [sent > began for sent in players.latest]

        wait_for("a move", lambda: any(moved()))
        first = time.monotonic() - began
        wait_for("a move at every table", lambda: all(moved()) or players.surprises)
        return first, time.monotonic() - began


KINDS = [name for name in vars(Faults) if not name.startswith("_")]


def schedule(chance, count, kinds):
    """Every kind comes once before any comes again."""
    order = []
    while len(order) < count:
        order += chance.sample(kinds, len(kinds))
    return order[:count]
