"""What a column's heading says that it holds, in the languages of Europe."""

import re
import unicodedata
from enum import Enum, auto


class Holds(Enum):
    FULL_NAME = auto()
    NAME = auto()
    """The whole name. Beside a given or a family name it is the other half: `Name;Vorname`."""
    GIVEN_NAME = auto()
    PARTICLE = auto()
    """The `van der` of a Dutch name."""
    FAMILY_NAME = auto()
    PERSON = auto()
    NICKNAME = auto()


def words(text: str) -> list[str]:
    """Its words in lower case, without accents or punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i"))
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(words(text))


_NAME = _vocabulary("""
    name names namen naam nom noms nombre nombres nome nomes nomi nume numele navn namn nafn nimi
    nimet nimesi imię imiona nazwa jméno meno ime név neve neved vardas vārds ad adı adınız isim
    isminiz emri ainm enw izena όνομα ονόματα имя имена ім'я імя име heißt heißen llamas appelez
    chiami heet nazywasz зовут
""") - {"я"}
_GIVEN = _vocabulary("""
    firstname forename forenames givenname fname vorname vornamen rufname voornaam roepnaam prénom
    prénoms prenume prenumele fornavn förnamn etunimi eesnimi keresztnév utónév křestní krstné
""")
_FAMILY = _vocabulary("""
    surname surnames lastname familyname lname nachname familienname zuname achternaam familienaam
    apellido apellidos cognome cognom cognoms sobrenome efternavn etternavn efternamn eftirnafn
    sukunimi perekonnanimi perenimi nazwisko příjmení priezvisko prezime priimek vezetéknév
    családnév pavardė uzvārds soyad soyadı soyadınız soyisim mbiemri επώνυμο επίθετο фамилия
    прізвище прозвішча презиме apelido
""")
_FULL = _vocabulary("""
    full fullname complete complet completo completa vollständiger voller volledige fulde fullt
    fullständigt koko teljes pełne celé nominativo ονοματεπώνυμο фио піб полное повне adsoyad
    playername spielername teilnehmername spelersnaam spillernavn spelarnamn
""")
_NICKNAME = _vocabulary("""
    nickname nicknames nick username usernames user login handle alias gamertag screenname screen
    display displayname spitzname benutzername nutzername anzeigename bijnaam gebruikersnaam pseudo
    pseudonyme pseudonym surnom utilisateur apodo usuario seudónimo soprannome utente utilizador
    alcunha kaldenavn kallenavn smeknamn brugernavn brukernavn användarnamn nimimerkki lempinimi
    käyttäjänimi käyttäjätunnus kasutajanimi hüüdnimi pseudonim ksywa ksywka użytkownik użytkownika
    přezdívka prezývka uživatel uživatelské používateľské nadimak vzdevek korisničko uporabniško
    becenév felhasználónév poreclă utilizator slapyvardis vartotojo segvārds lietotājvārds takma
    rumuz kullanıcı ψευδώνυμο χρήστη χρήστης ник никнейм псевдоним логин пользователь пользователя
    нік нікнейм псевдонім користувача прякор потребителско надимак
""")
PEOPLE = _vocabulary("""
    player players entrant entrants participant participants attendee attendees competitor
    competitors contestant contestants member members person people registrant registrants
    anmeldungen aanmeldingen inscriptions inscripciones iscrizioni zgłoszenia zapisy spieler
    spielerin spielerinnen spielers spielende mitspieler teilnehmer teilnehmerin teilnehmerinnen
    teilnehmers teilnehmende teilnehmerliste spielerliste mitglied speler spelers deelnemer
    deelnemers joueur joueurs joueuse joueuses participante participantes inscrits jugador jugadora
    jugadores jugadors asistente inscritos giocatore giocatori giocatrice partecipante partecipanti
    iscritti jogador jogadora jogadores jucător jucători jucătorului participanți spiller spillere
    spelare deltager deltagere deltaker deltakere deltagare leikmaður keppandi pelaaja pelaajat
    pelaajan osallistuja osallistujat osallistujan mängija mängijad osaleja osalejad gracz gracze
    gracza zawodnik zawodnicy zawodnika uczestnik uczestnicy uczestnika hráč hráči hráče hráča
    účastník účastníci účastníka igrač igrači igrača igralec igralci sudionik učesnik natjecatelj
    udeleženec játékos játékosok résztvevő résztvevők versenyző žaidėjas žaidėjai žaidėjo dalyvis
    dalyviai dalyvio spēlētājs spēlētāji dalībnieks dalībnieki oyuncu oyuncular katılımcı
    katılımcılar lojtari παίκτης παίκτες παίκτη παίχτης συμμετέχων συμμετέχοντες συμμετέχοντα игрок
    игроки игрока участник участники участника гравець гравці гравця учасник учасники учасника играч
    играчи участници учесник
""")
_FIRST = _vocabulary("first given christian pila próprio primeiro μικρό")
_LAST = _vocabulary("last family famille familie último")
_FILLER = _vocabulary("""
    what whats s is your the of and or please enter type tell us real preferred in game discord bga
    wie ist lautet du sie dein deine ihr des der und bitte innen wat je jouw uw van en hoe quel est
    votre vos ton de d et comment vous e cuál es tu su sus del y cómo te primer segundo qual è il
    tuo di come ti o seu teu do da și dit ditt din og och hvad hva vad er är mikä on ja twoje i
    jak się podaj vaše tvoje a és teie ir jūsų un jūsu ve και το σας σου ваше ваша ваши и та как
    вас я отчество
""")
_PHRASES = {
    "vor und nachname": Holds.FULL_NAME,
    "vor und zuname": Holds.FULL_NAME,
    "vor nachname": Holds.FULL_NAME,
    "voor en achternaam": Holds.FULL_NAME,
    "for och efternamn": Holds.FULL_NAME,
    "for og efternavn": Holds.FULL_NAME,
    "for og etternavn": Holds.FULL_NAME,
    "etu ja sukunimi": Holds.FULL_NAME,
    "ees ja perekonnanimi": Holds.FULL_NAME,
    "ф и о": Holds.FULL_NAME,
    "krestni jmeno": Holds.GIVEN_NAME,
    "krstne meno": Holds.GIVEN_NAME,
    "tussenvoegsel": Holds.PARTICLE,
    "apellido 1": Holds.FAMILY_NAME,
    "apellido 2": Holds.FAMILY_NAME,
    "second name": Holds.FAMILY_NAME,
    "who": Holds.PERSON,
    "spieler in": Holds.PERSON,
    "spieler innen": Holds.PERSON,
    "teilnehmer in": Holds.PERSON,
    "teilnehmer innen": Holds.PERSON,
    "jugador a": Holds.PERSON,
}
_NOUNS = _NAME | _GIVEN | _FAMILY | _FULL | _NICKNAME
_KNOWN = _NOUNS | PEOPLE | _FIRST | _LAST | _FILLER
_LONGEST_HEADING = 200


def holds(heading: str) -> Holds | None:
    """Every word must be known, so `Your name?` is a name and `Club name` is not."""
    if len(heading) > _LONGEST_HEADING:
        return None
    without_remarks = re.sub(r"\(.*?\)|\[.*?\]|(?<=\?).+|^\w?\d+[.)] (?=.* )", "", heading)
    return _meaning(words(heading)) or _meaning(words(without_remarks))


def _meaning(phrase: list[str]) -> Holds | None:
    if known := _PHRASES.get(" ".join(phrase)):
        return known
    said = set(phrase)
    if not said <= _KNOWN:
        return None
    if not said & _NOUNS and len(phrase) > 1:
        return None
    if said & _NICKNAME:
        return Holds.NICKNAME
    given, family = said & (_GIVEN | _FIRST), said & (_FAMILY | _LAST)
    if said & _FULL or (given and family) or (said & _NAME and said & (_GIVEN | _FAMILY)):
        return Holds.FULL_NAME
    if given or family:
        return Holds.GIVEN_NAME if given else Holds.FAMILY_NAME
    if said & _NAME:
        return Holds.NAME
    return Holds.PERSON if said & PEOPLE else None
