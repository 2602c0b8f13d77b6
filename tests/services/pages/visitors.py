"""A person at a browser, and the games that tests put before one."""

from playwright.sync_api import expect

from littletown.services.files.exports import write_export
from tests.commands import run

DESK = {"viewport": {"width": 1440, "height": 900}}
PHONE = {"viewport": {"width": 375, "height": 740}, "is_mobile": True, "has_touch": True}
# The same layout with fewer pixels to paint, which is most of what a test costs.
COARSE = {"device_scale_factor": 0.5}
OFFERED = ".cells .lit, .market .lit, .answer"
# A notice goes away by itself, so each is kept for a test that comes late.
NOTICES = """
window.notices = [];
addEventListener("DOMContentLoaded", () => {
  const notice = document.getElementById("notice");
  const keep = () => notices.push(notice.textContent);
  if (notice) new MutationObserver(keep).observe(notice, { childList: true });
  if (notice) keep();
});
"""
FAST = 'if (origin !== "null") localStorage["littletown:confirm-turns"] ??= "false";'


class Visitor:
    """`refusals` are expected: the browser notes each failed request in its console.

    Unless it `confirms`, it is a fast player's browser, which sends each step at once.
    """

    def __init__(
        self, browser, address, *, refusals=False, confirms=False, prepare=None, **options
    ):
        self.page = browser.new_context(**(DESK | COARSE | options)).new_page()
        self.page.set_default_timeout(60_000)
        self.errors = []
        self.refusals = refusals
        self.page.on("console", self._note)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.add_init_script(NOTICES)
        if not confirms:
            self.page.add_init_script(FAST)
        if prepare:
            prepare(self.page)
        self.page.goto(address)

    def _note(self, message):
        expected = self.refusals and message.text.startswith("Failed to load resource")
        if message.type in ("error", "warning") and not expected:
            self.errors.append(message.text)

    def press(self, name):
        dialog = self.page.locator("dialog[open]")
        scope = dialog if dialog.count() else self.page
        scope.get_by_role("button", name=name).click()

    def pick(self, piece):
        self.page.locator(f'.lit[data-pick="{piece}"]').click()

    def sees(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text)

    def was_told(self, text):
        self.page.wait_for_function("(text) => notices.some((n) => n.includes(text))", arg=text)

    def is_at(self, move, of=None):
        expect(self.page.locator("#permalink")).to_have_text(f"{move} of {of or move}")

    def settles(self):
        """Waits until the page has drawn what the last click led to."""
        expect(self.page.locator("#tray[aria-busy]")).to_have_count(0)

    def download(self, button, to):
        with self.page.expect_download() as download:
            self.press(button)
        download.value.save_as(to)
        return to


def link(site, game, token=None):
    return f"{site.url}/games/{game}" + (f"#token={token}" if token else "")


def store(site, folder, *logs):
    """Puts games that were made in memory on the site."""
    paths = [folder / f"{log.id}.jsonl" for log in logs]
    for path, log in zip(paths, logs, strict=True):
        path.write_bytes(write_export(log))
    run("import", "--data-dir", site.data_dir, *paths)


def moves_made(site, game):
    with site.client() as client:
        return [event.played for event in client.history(game) if event.played]


def fork_for_mover(site, game, at):
    """A link for the seat that is to move in a fork of `game`."""
    with site.client(site.operator) as operator:
        fork = operator.fork(game, at)
        mover = operator.view(fork.game).to_move
    return link(site, fork.game, next(seat.token for seat in fork.seats if seat.name == mover))


def violations(page):
    """The serious faults that axe-core finds, on a page that has its script."""
    found = page.evaluate("axe.run({resultTypes: ['violations']}).then((r) => r.violations)")
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    return [(each["id"], each["nodes"][0]["html"]) for each in serious]
