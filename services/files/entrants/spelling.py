"""How unlike a name a word is, by where each language puts its letters beyond ASCII.

A wrong code page turns a consonant into a vowel or a sign: `Jiří` becomes `Jiøí`, and `Søren`
becomes `Sřren`. That shows in one word, where statistics of running text need a paragraph.
"""

import re
from functools import lru_cache

ODD = 3
"""A letter of the language, in a place where the language seldom has it."""
FOREIGN = 6
"""Letters that no one language has together."""
GARBLED = 12
"""A sign inside a word, a capital in its middle, or two scripts."""

_VOWELS = "aeiouyáàâãäåæăąāéèêëěęēėíìîïıīįóòôõöøőúùûüůűūųý"
_CLASSES = {
    "V": f"[{_VOWELS}]",
    "K": f"[^{_VOWELS}]",
    "S": f"(?<=[{_VOWELS}])[šž]|[šž](?=[{_VOWELS}])|(?:^|(?<=r))[šž](?=[ptkčcvlmnrťď])|(?<=[ņļ])š",
    "C": "[бвгґджзклмнпрстфхцчшщђјљњћџѓќѕ]",
}
# Each language's letters, and a pattern for their usual places. V is a vowel, K a consonant, C a
# Cyrillic consonant, and S an š or ž in a usual place.
_LATIN = {
    "German": ("äöüßé", "[äöüé]|(?<=V)ß"),
    "Dutch": ("ëïéèöü", "[éöü]|(?<=[aeiou])[ëï]"),
    "French": (
        "éèêëàâçîïôûùüÿœæ",
        "é|(?<![aeo])è(?=(K[rl]?|ch|[qg]u)es?$|s$)|(?<=[^aeo])ê(?=(tr?|qu|[nmv]|ch)e)"
        "|(?<=[aeiou])[ëï]|ç(?=[aou])|(?<=[oa])î(?=[tn])|(?<=K)ô(?=[mtn])|(?<=[hl])â(?=t)|œ(?=u)",
    ),
    "Spanish": ("áéíóúüñªº", "[áéíóú]|(?<=g)ü|(?<=V)ñ(?=V)|(?<=^m)ª$|(?<=^n)º$"),
    "Catalan": (
        "àèéíïòóúüç",
        "[éíóúü]|(?<=[il])à$|(?<=K)à(?=u?K+(i[ao]|s)?$)|^[àèò](?=K)|(?<=K)[èò](?=K+(i[ao]|ica)$)"
        "|(?<=V)ï|ç(?=[aou])|(?<=n)ç$",
    ),
    "Portuguese": (
        "áàâãçéêíóôõúü",
        "[áéíóú]|ã(?=[oe])|(?<=u)ã$|õ(?=e)|ç(?=[aouãõ])|[âêô](?=[nm]i[aoc]|n[cgd][ie])"
        "|â(?=m)|ê(?=[sa]?$)",
    ),
    "Italian": ("àèéìòù", "é|(?<=K)[àèìòù]$|(?<=[iu])[àè]$|(?<=o)à$"),
    "Danish": ("æøåéöäü", "[éöäü]|(?<!V)[æøå](?![aou])(?!$)(?![áéíý])|(?<=[bs])ø$"),
    "Swedish": ("åäöéü", "[äöéü]|(?<!V)å"),
    "Icelandic": (
        "áéíóúýþæöð",
        "[áéíóúö]|(?<!V)æ(?!V)|^þ(?=[óorö])|þ(?=ór)|ý(?=rs?$|ð)|(?<=[nl])ý$|(?<=dd)ý$"
        "|(?<=[aeiuáíóúýöærg])ð(?=ur$|[rmnbjsvfgþ]|ar|al|[ai]?s?$|l[aei])",
    ),
    "Estonian": ("õäöüšž", "[äöü]|(?<=^K)õ(?!$)|^õ|(?<=^KK)õ(?!$)"),
    "Albanian": ("ëç", "^ç(?=V)|(?<=K)ë(?=[rnmsz])"),
    "Polish": (
        "ąćęłńóśźż",
        "ó|(?<=[^aeouy])[ąę](?![aeiouylnmrjh]|$)|(?<=i)ę$|(?<=K)ą$"
        "|(?<=[aeiouyóęąśźr])ć(?=$|[kwm])|^ć(?=w)|(?<=V)ń(?!V)"
        "|ś(?![aeiouy])|(?<=V)ź(?!V)|^ź(?=K)|[łż](?=V|[bwdm]V)|(?<=V)[łż]",
    ),
    "Czech": (
        "áčďéěíňóřšťúůýžäöü",
        "[áéíóúäöü]|S|č(?=V|k|n[íiý])|^č[lmt]|(?<=V)č$|(?<=.)ř(?=[aeiíáé])|^ř(?=[eíáé])|(?<=[aeiouáíéý])ř"
        "|(?<=[bdmnptv])ě(?=K)|(?<=V)[ňťď](?=$|k)|[ňťď](?=[aáou])|(?<=K)ů(?=K)|(?<=K)ý(?=$|š)",
    ),
    "Slovak": (
        "áäčďéíĺľňóôŕšťúýžöü",
        "[áéíóúäöü]|S|č(?=V|k|n[íiý])|(?<=V)č$|(?<=V)[ňťďľ](?=$|k)|[ňťďľ](?=[aáou])|(?<=K)ý$",
    ),
    "Croatian": ("čćđšž", "S|(?<=r)[šž]|[čđ](?=V)|ć(?=[aeiu])|(?<=[aeiour])[čć](?=$|k|ni)|^čr"),
    "Hungarian": ("áéíóöőúüű", "[áéíóöúü]|(?<![aeiou])ő(?![aeou])|(?<![aeiou])ű(?!V)"),
    "Romanian": (
        "ăâîşţ",
        "(?<![aeo])ă(?![oe])|(?<=K)â(?=[nrlmi])|^î|ş(?=V|[tc])|(?<=V)ş|(?<=[aiunrăe])ţ(?=V|$)"
        "|^ţ(?=V)",
    ),
    "Turkish": (
        "çğıöşüâîû",
        "[öü]|[çş](?=V)|(?<=[aeıioöuürn])[çş]|(?<=V)ğ(?![vjf])|(?<![eiou])(?<![eiou]K)(?<![eiou]KK)ı(?!V)"
        "|(?<=[klg])â",
    ),
    "Lithuanian": (
        "ąčęėįšųūž",
        "S|č(?=V)|(?<=V)č(?=$|k)|(?<!V)ė(?!V)|(?<![aeou])ū(?!V)|(?<=^k)ę(?=s)",
    ),
    "Latvian": (
        "āčēģīķļņšūž",
        "S|č(?=V)|(?<=V)č(?=$|k)|(?<!V)[āēīū](?!V)|(?<=[aeiouāēīūšļ])[ģķļņ](?=V|š)|^[ģķļ](?=V)"
        "|(?<=V)[ļņ](?=[^s]V)",
    ),
}
# Each script's letters, and a pattern for what its words seldom have.
_SCRIPTS = {
    "Russian": ("а-яё", "Cй|^[ьыъ]|(?<!C)[ьыъ]|C{5}|^C{2,}$|[аеиоуыэюя]{4}|[щъэ].*[щъэ]"),
    "Ukrainian": ("а-щьюяіїєґ", "Cй|(?<!C)ь|C{5}|^C{2,}$|Cї"),
    "Belarusian": ("а-зй-шы-яёіў", "C[йў]|(?<!C)[ьы]|C{5}|^C{2,}$"),
    "Serbian": ("а-ик-шђјљњћџѓќѕ", "C{6}|^C{2,}$"),
    "Greek": (
        "ΐά-ώ",
        "ς.|σ$|[ΐΰ]|[άέήίόύώ].*[άέήίόύώ]|^[^άέήίόύώ]{5,}$|[βγδζθκλμπτφχψ]$|(?<![αεοάέό])[ϊϋ]",
    ),
    "Hebrew": ("א-ת", "[ךםןףץ].|[כמנצ]$"),
    "Arabic": ("ء-يپچژگک", "[ةى].|^[ئؤء]"),
}


def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(re.sub("[VKCS]", lambda name: _CLASSES[name[0]], pattern))


_USUAL = {
    language: (re.compile(f"[a-z{letters}]+"), _compiled(places))
    for language, (letters, places) in _LATIN.items()
}
_SELDOM = {
    language: (re.compile(f"[{letters}]+"), _compiled(faults))
    for language, (letters, faults) in _SCRIPTS.items()
}
_ANY_LATIN = re.compile("[a-zß-öø-ž]+")
# What Mac Roman makes of `öh`, and DOS of `ß` after two vowels.
_IN_NO_LANGUAGE = re.compile("šh|(ei|ie|au)á")
_SIGNS = re.compile(r"[0-9€£§°½¼¾©®™×]+")


@lru_cache(maxsize=4096)
def oddness(word: str) -> tuple[int, dict[str, int]]:
    """The word's oddness in the language that suits it best, and in each that has its letters."""
    if _SIGNS.fullmatch(word):
        return 0, {}
    lower = word.replace("İ", "i").lower()
    if word.isupper() and "İ" in word:
        lower = word.replace("I", "ı").replace("İ", "i").lower()
    found = {}
    for language, (letters, places) in _USUAL.items():
        if letters.fullmatch(lower) and ("İ" not in word or language == "Turkish"):
            found[language] = ODD * sum(not c.isascii() for c in places.sub("", lower))
            found[language] += ODD * bool(_IN_NO_LANGUAGE.search(lower))
    for language, (letters, faults) in _SELDOM.items():
        if letters.fullmatch(lower):
            # Greek capitals are written without their accents.
            spelled = f"ά{lower}" if language == "Greek" and word.isupper() else lower
            found[language] = ODD * len(faults.findall(spelled)) + word.islower()
            found[language] += ODD * (len(word) == 1)
    if _has_a_stray_capital(word) or not (found or _ANY_LATIN.fullmatch(lower)):
        return GARBLED, {}
    if len(word) > 3 and _ANY_LATIN.fullmatch(lower) and not any(map(str.isascii, word)):
        return GARBLED, {}
    return min([FOREIGN + ODD * (not found), *found.values()]), found


def _has_a_stray_capital(word: str) -> bool:
    if word.replace("ß", "").isupper():
        return False
    tail = re.sub(r"^(Mc|Mac|De|Di|Le|La|O)(?=.[a-z])|(?<=[a-z])(?=[ÁÅÄÉÖØÜ][a-z]{3})", " ", word)
    return any(c.isupper() and not c.isascii() for part in tail.split() for c in part[1:]) or (
        len(word) > 2 and word[0].islower() and word[1:].isupper()
    )
