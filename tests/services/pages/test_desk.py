"""Tournaments as a director runs them, in the browser alone."""

import re

from playwright.sync_api import expect

from tests.commands import run
from tests.services.files.entrants.test_workbook import with_xlsx_row
from tests.services.pages.events import Event, confirm, lose_first_reply, passes_axe
from tests.services.pages.visitors import PHONE

CELL = '<c r="{}6" t="inlineStr"><is><t>{}</t></is></c>'
WORKBOOK = with_xlsx_row(f'<row r="6">{CELL.format("C", "Fenn")}{CELL.format("D", "Tilly")}</row>')
NAMES = ["Łucja Wąsik", "Odo Krähe", "Tilly Fenn"]


def upload(director, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    director.page.get_by_label("Upload").set_input_files(file)


def pair(director, round):
    director.press(f"Pair round {round}")
    confirm(director, "Pair")
    director.sees("#round", f"Round {round}")
    return director.page.locator("#tables .seat bdi").all_text_contents()


def test_an_event_from_a_workbook_to_a_verified_archive(site, visit, axe, tmp_path):
    director = visit(f"{site.url}/desk", refusals=True)
    page = director.page
    for token in ("a-wrong-token", site.operator):
        page.get_by_label("Operator token").fill(token)
        director.press("Open the desk")
        director.sees("main", "A new event" if token == site.operator else "not this server's")
    upload(director, "club.xlsx", WORKBOOK)
    expect(page.locator(".reading li bdi")).to_have_text(NAMES)
    director.sees(".reading", "joined from the columns 'First name' and 'Surname'")
    passes_axe(page, axe)
    page.get_by_label("Name of the event").fill("Frühling")
    lose_first_reply(page, "**/v1/tournaments")
    director.press("Create the event")

    director.press("Entrants' links")
    links = {name: page.get_by_label(f"Link for {name}").input_value() for name in NAMES}
    expect(page.get_by_role("img", name="QR code")).to_have_count(3)
    passes_axe(page, axe)
    director.press("Back to the desk")
    phones = {name: visit(link, **PHONE, confirms=True) for name, link in links.items()}
    for phone in phones.values():
        phone.sees("#entrant", "Keep this page open")
        assert "token" not in phone.page.url

    # Their pages take both players to the table and check them in. The second never moves.
    first, second = pair(director, 1)
    (idle,) = set(NAMES) - {first, second}
    phones[idle].sees("#entrant", "You have a bye")
    director.sees("#tables", f"{first} to move")
    director.press("No-show: table 1")
    page.get_by_label("Who has not come").select_option(label=second)
    confirm(director, "Record the no-show")
    director.sees("#stage", "Round 1 of 2 is over")
    director.sees("#tables", f"{first} wins by forfeit")
    expect(page.locator("#tables a")).to_have_count(0)
    # The winner stays on the game's page, which must take them to the next round too.
    phones[second].page.goto(links[second].partition("#")[0])
    phones[second].sees("#entrant", "Round 1: Forfeited")

    # A move that is made while the director types a result must be confirmed away.
    first, second = pair(director, 2)
    director.sees("#tables", f"{first} to move")
    director.press("Result: table 1")
    phones[first].page.locator(".cells .lit").first.click()
    phones[first].press("End turn")
    director.sees("#tables", f"{second} to move")
    page.get_by_label(f"Score of {first}").fill("31")
    page.get_by_label(f"Score of {second}").fill("28")
    director.press("Save the result")
    director.sees("dialog", "Tick the box")
    page.get_by_label(re.compile(f"{first} has made \\d moves?")).check()
    confirm(director, "Save the result")
    director.sees("#champion", f"Champion: {first}")

    archive = director.download("Save the archive", tmp_path / "event.zip")
    phones[first].page.goto(links[first].partition("#")[0])
    phones[first].sees("#entrant", "Round 2: Won 31 – 28")
    phones[first].sees("#entrant", "Round 1: Won by forfeit" if first != idle else "Round 1: Bye")
    passes_axe(phones[first].page, axe)
    receipts = phones[first].download("Save your receipts", tmp_path / "receipts.jsonl")
    report = " ".join(run("verify", archive, "--receipt", receipts).stdout.split())
    assert "did not show up for round 1" in report
    assert "overruled" in report


def test_the_readers_doubts_are_choices_and_nothing_is_made_before_them(site, visit):
    director = visit(f"{site.url}/desk#operator={site.operator}", refusals=True)
    page = director.page
    page.get_by_label("Name of the event").fill("Doubtful")
    page.get_by_label("Or paste").fill("Ann\nBob\nann")
    director.sees(".reading", "row 3: ann is already in row 1")
    upload(director, "list.csv", "Wer,Wo\nTõnu,Au\nBob,Ried\n".encode("cp1257"))
    director.sees(".reading", "Which of these is spelled rightly?")
    director.press("Create the event")
    director.sees("#new", "check their names first")
    page.get_by_role("button", name="Tõnu").first.click()
    director.press("Wer")
    expect(page.locator(".reading li bdi")).to_have_text(["Tõnu", "Bob"])
    page.get_by_label("Mirrored tables").check()
    expect(page.get_by_text("secret objectives")).to_be_visible()
    director.press("Create the event")
    director.sees("#warnings", "secret objectives")
    expect(page.locator("#standings bdi")).to_have_text(["Tõnu", "Bob"])


def test_cardboard_results_by_keyboard_outlast_a_refresh(site, visit, axe):
    event = Event(site, "Cardboard", list("ABCDEFGH"), cardboard=True)
    event.post("/rounds")
    tables = event.tables()
    director = visit(event.desk)
    page, keyboard = director.page, director.page.keyboard
    page.get_by_label("Find a name").fill("2")
    keyboard.type("\n31\n28\n")
    director.sees("#progress", "Results: 1 of 4")
    keyboard.type("\n7\n1")

    event.post("/results", scores=dict(zip(tables[2], (1, 2), strict=True)))
    director.sees("#progress", "Results: 2 of 4")
    keyboard.type("9\n25\n")
    director.sees("#progress", "Results: 3 of 4")
    page.reload()
    expect(page.get_by_label(f"Score of {tables[3][0]}")).to_have_value("25")
    passes_axe(page, axe)
    page.get_by_label(f"Score of {tables[3][1]}").focus()
    keyboard.type("25\n")
    places = {f"Place of {tables[3][0]}": "2", f"Place of {tables[3][1]}": "1"}
    confirm(director, "Save the result", places)

    results = [[(s["score"], s["place"]) for s in t["players"]] for t in event.view()["tables"]]
    assert results == [[(7, 2), (19, 1)], [(31, 1), (28, 2)], [(1, 2), (2, 1)], [(25, 2), (25, 1)]]

    event.post("/corrections", round=1, scores=dict.fromkeys(tables[0], 7), reason="a recount")
    firsts = page.locator("#tables .seat.won")
    expect(firsts).to_contain_text(["tied", "tied", "won", "won", "won"])


def test_every_ruling_is_made_once_even_if_its_reply_is_lost(site, visit):
    event = Event(site, "Rulings", ["Ann", "Bob", "Cy", "Dee"], rounds=3, check_in=600_000)
    old_link, bobs_link, cys_link, _ = (each["link"] for each in event.post("/sheet")["links"])
    director = visit(event.desk, refusals=True)
    page = director.page

    def rule(opener, action, fields=None, *, lost=None):
        page.get_by_role("button", name=opener, exact=True).click()
        if lost:
            lose_first_reply(page, f"**/{lost}")
            for label, text in (fields or {}).items():
                page.get_by_label(label).fill(text)
            director.press(action)
            director.sees("dialog", "nothing will be done twice")
        confirm(director, action, fields)

    rule("Pair round 1", "Pair", lost="rounds")
    director.sees("#progress", "Not checked in: 4")
    rule("Pause the round", "Pause")
    rule("Resume the round", "Resume")
    rule("Take back the pairing", "Take it back", {"Reason": "too early"})
    rule("Set the clock", "Set the clock", {"Minutes each": "10"})
    rule("Add an entrant", "Add", {"Name": "Eve"})
    expect(page.locator(".slip h3")).to_have_text(["Eve"])
    director.press("Back to the desk")

    page.locator("summary", has_text="Ann").click()
    rule("Penalty", "Give the penalty", {"Points": "3", "Reason": "late"}, lost="penalties")
    rule("Withdraw", "Withdraw")
    rule("Bring back", "Bring back")
    rule("Replace a lost link", "Replace it")
    director.press("Back to the desk")
    rule("Rename", "Rename", {"New name": "Anna"})
    expect(page.locator("summary", has_text="Anna")).to_be_visible()

    director.press("Pair by hand")
    page.keyboard.type("eve\nanna\ndee\nbob\n")
    page.get_by_label("Bye: Cy").check()
    confirm(director, "Pair", {"Reason": "club mates"})
    assert event.tables() == [["Eve", "Anna"], ["Dee", "Bob"]]
    rule("Result: table 1", "Save the result", {"Score of Eve": "3", "Score of Anna": "8"})
    director.press("Correct: table 1")
    page.get_by_label("Anna did not play").check()
    confirm(director, "Save the result", {"Reason": "wrong slip"})
    rule("End early", "End it", {"Reason": "the hall closes"})

    assert [ruling["text"] for ruling in event.view()["rulings"]] == [
        "round 1 was paused",
        "round 1 was resumed",
        "the pairing of round 1 was taken back: too early",
        "the coming rounds have a clock of 600 s and 0 s a turn",
        "Eve entered late",
        "Ann lost 3 points: late",
        "Ann withdrew",
        "Ann came back",
        "Ann was renamed Anna",
        "round 1 was paired by hand: club mates",
        "table 1 of round 1 was played on cardboard: 1. Anna 8, 2. Eve 3",
        "table 1 of round 1 was corrected to 1. Eve 3: wrong slip",
        "no more rounds are paired: the hall closes",
    ]

    # Neither a second entrant's link nor a replaced one signs the browser's player out.
    for link, text in ((cys_link, "Cy"), (bobs_link, "Bob"), (old_link, "doesn't work here")):
        page.goto(link)
        director.sees("#entrant", text)
    page.goto(f"{site.url}/me")
    director.sees("main", "Cy")
