"""Which code page a file that is not Unicode was saved in."""

import re
from itertools import islice

from littletown.services.files.entrants.spelling import GARBLED, ODD, oddness

WESTERN = "windows-1252"
# Each with a handicap, in the units of `oddness`, for being rare.
_CODE_PAGES = {
    **dict.fromkeys((WESTERN, "windows-1250", "windows-1251", "windows-1253"), 0),
    **dict.fromkeys(("windows-1254", "windows-1257"), 0),
    **dict.fromkeys(("windows-1255", "windows-1256", "iso-8859-2", "koi8-u"), 3),
    **dict.fromkeys(("mac-roman", "cp850", "cp852", "cp866"), 4),
}
_CLEAR_LEAD = 4
_CLEAR_LEAD_OF_WESTERN = 2
# Windows-1257 has the letters of Polish and Slovene too, but their writers don't use it.
_BALTIC = ("Estonian", "Latvian", "Lithuanian", "German", "Swedish", "Danish")
_MOST_READINGS = 6
_MOST_WORDS = 400
_WORD_BYTES = re.compile(rb"[A-Za-z\x80-\xff]{1,60}")
_PUNCTUATION = re.compile(r"[\xa0\xad‘’´·]|(?<![\w©®])[“”„«»•–—…]|[“”«»…](?!\w)|[–—](?![a-z])")


def likely_code_pages(data: bytes) -> list[str]:
    """One code page if it is clearly the best, and else several, best first, that read unalike."""
    unique = dict.fromkeys(word for word in _WORD_BYTES.findall(data) if not word.isascii())
    sample = b" ".join(islice(unique, _MOST_WORDS))
    beyond_ascii = bytes(set(data) - set(range(128)))
    scores: dict[str, tuple[int, int]] = {}
    seen = set()
    for code_page, handicap in _CODE_PAGES.items():
        try:
            letters = beyond_ascii.decode(code_page)
        except UnicodeDecodeError:
            continue
        if letters not in seen:
            seen.add(letters)
            total, worst = _score(sample.decode(code_page), code_page)
            scores[code_page] = total + handicap, worst
    best, *others = sorted(scores, key=scores.__getitem__)
    total, worst = scores[best]
    garbled = worst >= GARBLED
    lead = _CLEAR_LEAD if best != WESTERN else _CLEAR_LEAD_OF_WESTERN if worst else 1
    if not garbled and all(scores[other][0] >= total + lead for other in others):
        return [best]
    close = [other for other in others if scores[other][0] < total + GARBLED]
    return [best, *(others if garbled else close)][:_MOST_READINGS]


def _score(text: str, code_page: str) -> tuple[int, int]:
    """Its words' oddness, plus 1 for each outside the main language, and that of the oddest."""
    words = [oddness(word) for word in _PUNCTUATION.sub(" ", text).split(" ") if not word.isascii()]
    if code_page == "windows-1257":
        words = [_among_baltic(*word) for word in words]
    languages = {language for _, found in words for language in found} or {""}
    total = min(
        sum(min(least + 1, found.get(language, GARBLED)) for least, found in words)
        for language in languages
    )
    return total, max((least for least, _ in words), default=0)


def _among_baltic(least: int, found: dict[str, int]) -> tuple[int, dict[str, int]]:
    baltic = {language: found[language] for language in _BALTIC if language in found}
    return min([least + ODD, *baltic.values()]), baltic
