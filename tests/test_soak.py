"""How the soak judges memory."""

import pytest

from benchmarks.soak import growth


@pytest.mark.parametrize(
    ("size_at", "seconds", "flat"),
    [
        (lambda second: 100 + min(second, 240), 600, True),
        (lambda second: 300 + second / 10, 600, False),
        (lambda second: 300, 242, False),
    ],
    ids=["caches fill", "a slow leak", "too short to tell"],
)
def test_memory_is_flat_only_if_it_is_seen_to_stop_growing(size_at, seconds, flat):
    assert growth([(second, size_at(second)) for second in range(seconds)], 240).met == flat
