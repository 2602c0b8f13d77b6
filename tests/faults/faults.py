"""What goes wrong. Each fault is mended again before it returns."""

import signal
import time

from tests.faults.site import wait_for


class Faults:
    """`stops` has, for each kind of loss of the leader, the seconds until play went on."""

    def __init__(self, site, players, chance):
        self.site, self.players, self.chance = site, players, chance
        self.stops = {}

    def kill_leader(self):
        leader = self.site.leader()
        leader.kill()
        self._time_stop("kill_leader")
        leader.start()

    def stop_leader(self):
        """As in an upgrade."""
        leader = self.site.leader()
        leader.stop()
        self._time_stop("stop_leader")
        leader.start()

    def pause_leader(self):
        """It wakes believing that it still leads, either before an election or after one."""
        leader = self.site.leader()
        leader.pause()
        if self.chance.random() < 0.5:
            self._time_stop("pause_leader")
        else:
            time.sleep(self.chance.uniform(1, 4))
        leader.resume()

    def strand_leader(self):
        """It dies holding writes that no follower got, and must drop them when it is back."""
        leader = self.site.leader()
        followers = [one for one in self.site.cluster.servers if one is not leader]
        for follower in followers:
            follower.kill()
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
        process = self.chance.choice(self.site.referees).process
        process.send_signal(signal.SIGSTOP)
        time.sleep(self.chance.uniform(0.5, 4))
        process.send_signal(signal.SIGCONT)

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
        for server in self.site.cluster.servers:
            server.start()
        self.site.start_referees()

    def _follower(self):
        leader = self.site.leader()
        return self.chance.choice([one for one in self.site.cluster.servers if one is not leader])

    def _spring(self, trap):
        trap.set()
        wait_for("a request to cut", trap.sprung.is_set)

    def _time_stop(self, kind):
        self.stops.setdefault(kind, []).append(self._play_on())

    def _play_on(self):
        """The seconds until the first table, and the last, has made a move sent after now."""
        began, players = time.monotonic(), self.players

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
