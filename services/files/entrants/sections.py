"""Headings in the middle of a list, such as "Waiting list", in the languages of Europe."""

import re

from littletown.services.files.entrants.headings import PEOPLE, words

_SECTIONS = frozenset(
    words("""
    waiting waitlist waitlisted wait reserve reserves standby substitutes subs alternates backups
    cancelled canceled cancellations withdrawn withdrawals dropouts dropped declined absent
    confirmed unconfirmed pending tentative maybe maybes paid unpaid late coming attending
    warteliste nachrücker nachrückerliste ersatz ersatzspieler ersatzliste reserveliste abgesagt
    absagen abgemeldet abmeldungen storniert bestätigt zusagen vielleicht wachtlijst reservelijst
    reserven afgemeld afmeldingen geannuleerd bevestigd attente remplaçants suppléants réservistes
    annulé annulés annulées annulations désistements confirmés espera reservas suplentes cancelado
    cancelados cancelaciones cancelamentos bajas desistências confirmados attesa riserve ritirati
    annullati cancellati disdette confermati așteptare rezerve anulat anulate retrași venteliste
    väntelista reservlista reserver afbud afmeldt avbud avmeldt återbud avanmälda avbokade biðlisti
    jonotuslista odotuslista varasijat varasijalla varalla peruneet peruutetut ootenimekiri
    ootejärjekord rezerwowa rezerwowi rezerwa oczekujących rezygnacje anulowane odwołane náhradníci
    čekací čakacia zrušeno zrušené odhlášení čekanja čakalna otkazano otkazali várólista tartalék
    tartalékok lemondta lemondások laukiančiųjų atsarginiai gaidīšanas rezervisti bekleme yedek
    yedekler iptal αναμονής αναπληρωματικοί ακυρώσεις ожидания резерв запасные отказались отменено
    очікування запасні скасовано чакащи резерви чекања
    """)
)
_BESIDE = PEOPLE | frozenset(
    words("""
    list lists the on not yet out entries registrations and or liste d de en em di in lista llista
    listă listina seznam zoznam sąrašas saraksts listesi λίστα лист список списък листа на
    """)
)


def is_section_heading(text: str) -> bool:
    """Every word must be known, so `Reserves (2)` is one and `Tom Waiting` is not."""
    said = set(words(re.sub(r"\(.*?\)", "", text[:200])))
    return bool(said & _SECTIONS) and said <= _SECTIONS | _BESIDE
