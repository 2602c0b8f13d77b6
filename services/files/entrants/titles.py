"""Telling a title above the names, or a footer below them, from a name."""

import re
from collections.abc import Callable

from littletown.services.files.entrants.headings import PEOPLE, words
from littletown.services.files.entrants.rows import SheetRow

_LIKE_A_TITLE = (
    re.compile(
        r"\b(tournament|tourney|championships?|cup|league|open|swiss|knockout|club|night|round"
        r"|little ?town|entrants|entries|players|participants|names|list|roster|sign-?ups?"
        r"|registrations?|report|export|\w*turnier|\w*meisterschaft|tournoi|torneo|torneio|turniej"
        r"|turnaj|toernooi|turnering|турнир|турнір|τουρνουά|\w*liste|lista|список)\b",
        re.IGNORECASE,
    ),
    re.compile(r"\b20\d\d\b"),
    re.compile(r"[:?]$"),
)
_TOTALS = frozenset(
    words("""
    total totals totaal totale totali totalt totaux subtotal sum summe summa suma somme gesamt
    gesamtsumme insgesamt anzahl aantal antal count average razem łącznie ogółem celkem spolu
    ukupno skupaj összesen yhteensä kokku viso kopā toplam σύνολο итого всего разом всього общо
    """)
)
_ALSO_NAMES = frozenset(("count", "sum", "suma", "antal", "viso", "kopa"))
_COUNTED = PEOPLE | frozenset(
    words("grand number of no de di i alt iš entries rows records tickets names registered rating")
)
_SMALL_PRINT = re.compile(
    r"^((generated|exported|printed|created|updated|downloaded|powered) (on|by|at|from|with|\d)"
    r"|(generated|exported|printed|updated|source|note|stand|quelle):|last updated?\b|as of \d"
    r"|(erstellt|gedruckt|exportiert) (am|mit)\b|(page|seite|página|pagina|strona) \d"
    r"|end of (the )?(list|report)|©|https?://|www\.|[-=_*]{3,}$)",
    re.IGNORECASE,
)
_SENTENCE = re.compile(
    r"^[A-Z]\S* (\S+ )*[a-z]+ [a-z]{4,}$|^(\S+ ){5}|\w\w\w: |https?://|^\S+ \S+ .*[a-z]{3}[.!]$"
)


def title_signs(row: SheetRow) -> set[re.Pattern[str]]:
    return {sign for sign in _LIKE_A_TITLE if sign.search(row.text[:500])}


def title_of_a_list(rows: list[SheetRow]) -> tuple[list[SheetRow], list[SheetRow]]:
    """The rows that are a title, and the row that has one sign of being one and stays a name.

    It takes two signs to make a title, as a name may have one, and empty rows are allowed.
    """
    gaps = _after_gaps(rows)
    top = gaps[0] if gaps and gaps[0] <= 3 and all(map(title_signs, rows[: gaps[0]])) else 1
    if len(rows) < top + 2:
        return [], []
    # What the names below have too, as in "Club A" and "Club B", tells nothing.
    below = {sign for row in rows[top : top + 50] for sign in title_signs(row)}
    signs = min(len(title_signs(row) - below) for row in rows[:top]) + (gaps == [top])
    asks = top == 1 and rows[0].text.endswith((":", "?")) and _LIKE_A_TITLE[2] not in below
    return (rows[:top], []) if signs > 1 or asks else ([], rows[:signs])


def footer(rows: list[SheetRow], name: Callable[[SheetRow], str]) -> list[SheetRow]:
    """The last rows, as far up as each is a total, small print or a remark that stands apart."""
    apart = min((n for n in _after_gaps(rows) if n >= len(rows) - 10), default=len(rows))
    width = len(rows[0].filled) if rows else 0
    end = len(rows)
    while end > 1:
        row = rows[end - 1]
        if name(row):
            remark = end > apart and len(row.filled) == 1 and bool(_SENTENCE.search(row.text[:500]))
        else:
            # A row as full as an entrant's, or with an address, is an entrant who has no name.
            sparse = len(row.filled) == 1 or (end > apart and len(row.filled) < width)
            remark = sparse and (end > apart or "@" not in row.text)
        if not (remark or is_total(row, name(row)) or _SMALL_PRINT.match(row.text)):
            break
        end -= 1
    return rows[end:]


def is_total(row: SheetRow, name: str) -> bool:
    """As in `Total: 12` or `12 players`. `Player 12` and `Sum Lee` are names."""
    said = words((name or row.text)[:200])
    if name.isdigit():
        said = words(row.filled[0][:200]) + said
    text = {word for word in said if not word.isdigit()}
    if said and said[0] in _TOTALS - _ALSO_NAMES and re.search(r": *\d", name):
        return True
    if not text or not text <= _TOTALS | _COUNTED:
        return False
    counts = len(text) < len(said) and (said[0].isdigit() or ":" in name)
    if text <= _ALSO_NAMES and name.isalpha():
        return False
    return bool(text & _TOTALS) or (counts and text != {"no"})


def _after_gaps(rows: list[SheetRow]) -> list[int]:
    return [n for n in range(1, len(rows)) if rows[n].number > rows[n - 1].number + 1]
