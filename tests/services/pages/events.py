"""Tournaments for the pages' tests, and a director at the desk."""

from playwright.sync_api import expect

SURNAMES = ["Ng", "Fenn", "Wąsik", "O'Brien", "Dvořák", "Krähe", "Papadopoulos-Lindqvist"]
GIVEN_NAMES = ["Ann", "Bob", "Zoë", "Łucja", "Odo", "Jiří", "Søren", "Kwame", "Bartholomew"]
FIELD = [
    "Maximiliane Wolfeschlegelsteinhausenberg",
    *(f"{given} {surname}" for given in GIVEN_NAMES for surname in SURNAMES),
]


class Event:
    """A tournament that is directed over HTTP, behind the back of any open page."""

    def __init__(self, site, name, entrants, format="swiss", **terms):
        self.site = site
        self.path = "/v1/tournaments"
        self.id = self.post("", name=name, entrants=entrants, format=format, **terms)["tournament"]
        self.path += f"/{self.id}"
        self.page = f"{site.url}/tournaments/{self.id}"
        self.desk = f"{site.url}/desk/{self.id}#operator={site.operator}"

    def post(self, route, /, **body):
        with self.site.http(self.site.operator) as http:
            return http.post(self.path + route, json=body).raise_for_status().json()

    def view(self):
        with self.site.http() as http:
            return http.get(self.path).json()

    def tables(self):
        return [[seat["name"] for seat in table["players"]] for table in self.view()["tables"]]

    def play_round(self):
        """Whoever starts wins."""
        self.post("/rounds")
        for first, second in self.tables():
            self.post("/results", scores={first: 30, second: 20})


def confirm(director, action, fields=None):
    """Fills in the open dialog, and waits until it has been accepted."""
    dialog = director.page.locator("dialog[open]")
    for label, text in (fields or {}).items():
        dialog.get_by_label(label).fill(text)
    dialog.get_by_role("button", name=action, exact=True).click()
    expect(dialog).to_have_count(0)


def lose_first_reply(page, address):
    """The server gets the request and acts on it, and the page hears nothing."""

    def lose(route):
        route.fetch()
        route.abort()

    page.route(address, lose, times=1)


def passes_axe(page, axe):
    page.evaluate(f"window.axe || (() => {{ {axe}\n }})()")
    found = page.evaluate("axe.run({resultTypes: ['violations']}).then((r) => r.violations)")
    assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []
