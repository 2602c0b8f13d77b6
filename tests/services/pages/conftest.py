import os
import shutil
from pathlib import Path

import pytest

from tests.services.pages.visitors import Visitor
from tests.serving import Served

AXE = Path(__file__).parents[3] / "node_modules/axe-core/axe.min.js"
# Even headless, Chromium would give each window an address bar that is a web page of its own.
FRUGAL = ["--disable-gpu", "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI"]


def lacking(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


# Not for the whole session: while Playwright is open, no other event loop runs in this thread.
@pytest.fixture(scope="package")
def browser():
    from playwright.sync_api import expect, sync_playwright

    chromium = shutil.which("chromium") or lacking("the pages' tests need chromium on PATH")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FRUGAL)


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("site")) as served:
        yield served


@pytest.fixture
def visit(browser):
    """Opens an address in a browser of its own, whose console must stay clean."""
    visitors = []

    def opened(address, **options):
        visitors.append(Visitor(browser, address, **options))
        return visitors[-1]

    yield opened
    errors = [error for visitor in visitors for error in visitor.errors]
    for visitor in visitors:
        visitor.page.context.close()
    assert errors == []


@pytest.fixture(scope="package")
def axe():
    if not AXE.exists():
        lacking("axe-core is not installed: scripts/setup-node needs Node.js")
    return AXE.read_text()
