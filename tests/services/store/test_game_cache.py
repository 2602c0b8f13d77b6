import gc
import random
import tracemalloc

import pytest

from benchmarks.stores import random_game
from littletown.services.store.game_cache import GameCache
from littletown.services.store.game_chain import GameChain
from littletown.services.store.games import GameStore


class Game:
    """As much of a chain as the cache looks at."""

    def __init__(self, id, sealed=None):
        self.id, self.sealed, self.size_bytes = id, sealed, 100_000
        self.log = self.table = self


@pytest.fixture
def cache():
    """It has room for 1,000 games."""
    cache = GameCache()
    cache.resize(1000 * 100_000)
    return cache


def missed(cache, games):
    """The share that was not cached. A request uses its game more than once."""
    misses = 0
    for game in games:
        misses += game.id not in cache
        cache.keep(game)
        cache.keep(game)
        assert cache.size_bytes <= 1000 * 100_000
    return misses / len(games)


def games(name, count, **options):
    return [Game(f"{name}{number}", **options) for number in range(count)]


@pytest.mark.parametrize(("count", "most"), [(968, 0), (1100, 0.13), (2000, 0.52)])
def test_of_games_in_turn_only_those_that_do_not_fit_are_missed(cache, count, most):
    playing = games("a", count)
    missed(cache, playing)
    assert max(missed(cache, playing) for _ in range(5)) <= most


def test_games_that_nobody_plays_give_way(cache):
    missed(cache, games("left", 1000) * 20)
    playing = games("new", 900)
    assert [missed(cache, playing) for _ in range(3)] == [1, 1, 0]


def test_games_that_are_seen_once_or_finished_push_out_none_that_is_played(cache):
    playing = games("a", 968)
    missed(cache, playing)
    missed(cache, games("once", 3000) + games("over", 500, sealed=True) * 3)
    assert missed(cache, playing) == 0


def end(cache, playing):
    for game in playing:
        cache.keep(game)
        game.sealed = True
        cache.keep(game)


def test_games_that_end_unwatched_take_little_room_and_push_out_no_replay(cache):
    replayed, ended = games("replayed", 24, sealed=True), games("ended", 500)
    missed(cache, replayed)
    end(cache, ended)
    assert [game for game in ended if game.id in cache] == ended[-7:]
    assert missed(cache, replayed) == 0


def test_a_game_that_is_asked_for_after_its_end_outlasts_those_that_are_not(cache):
    end(cache, watched := games("watched", 5))
    assert missed(cache, watched) == 0
    end(cache, games("unwatched", 500))
    assert missed(cache, watched) == 0


def test_games_that_grow_or_end_are_counted_again(cache):
    playing = games("a", 1000)
    missed(cache, playing)
    for game in playing:
        game.size_bytes *= 2
    missed(cache, playing * 2)
    assert (len(cache), cache.size_bytes) == (499, 499 * 200_000)
    for game in playing:
        game.sealed = True
    missed(cache, playing)
    assert len(cache) == 15


async def test_the_estimate_of_a_game_is_near_its_real_size(journal):
    store, log = GameStore(journal), random_game(random.Random(1))
    await store.put(log)
    entries = await journal.read(f"game.{log.id}")
    chain = GameChain(journal, store.packs, log.id)
    tracemalloc.start()
    for entry in entries:
        await chain.take(entry)
    gc.collect()
    real = tracemalloc.get_traced_memory()[0] + sum(map(len, log.lines))
    tracemalloc.stop()
    assert real < chain.size_bytes < 1.4 * real
