"""The pytest plugin of `scripts/test-seeds`: keeps only the property tests, and reseeds them."""

import random
import sys
from types import SimpleNamespace

import hypothesis
import pytest

# Property tests that have no `@given` of their own. They hold for any seed.
OTHERS = (
    "tests/aggregate/rules/test_properties.py",
    "tests/services/bots/test_sampling.py",
    "tests/services/server/test_secrecy.py",
    "tests/services/server/http/test_schema.py",
)


@pytest.hookimpl(trylast=True)
def pytest_configure():
    hypothesis.settings.register_profile("fresh", hypothesis.settings(), derandomize=False)
    hypothesis.settings.load_profile("fresh")


def pytest_collection_modifyitems(config, items):
    seed = config.getoption("--hypothesis-seed")
    given = [item for item in items if hypothesis.is_hypothesis_test(getattr(item, "obj", None))]
    for item in given:
        # Unlike the flag, this wins over a test's own `derandomize=True`.
        hypothesis.seed(seed)(item.function)
    items[:] = [item for item in items if item in given or item.nodeid.startswith(OTHERS)]

    def reseeded(own_seed):
        return random.Random(f"{seed}:{own_seed}")

    # Only the tests' generators change. The bots must keep their choices for a seed.
    for name, module in list(sys.modules.items()):
        if name.startswith("tests.") and name != __name__:
            if vars(module).get("random") is random:
                module.random = SimpleNamespace(**vars(random) | {"Random": reseeded})
            if vars(module).get("Random") is random.Random:
                module.Random = reseeded
