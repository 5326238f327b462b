"""I giorni: «domani», «dal lunedì al venerdì», «25/12»."""

from __future__ import annotations

import re
from datetime import date, timedelta

GIORNI = ("lunedì", "martedì", "mercoledì", "giovedì", "venerdì", "sabato", "domenica")
GIORNI_INGLESI = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MESI = """gennaio febbraio marzo aprile maggio giugno
    luglio agosto settembre ottobre novembre dicembre""".split()
TRA_QUANTI_GIORNI = {
    **dict.fromkeys("oggi stasera stamattina stamani stanotte today tonight".split(), 0),
    **dict.fromkeys("domani domattina tomorrow".split(), 1),
    "dopodomani": 2,
}
GIORNO_VICINO = re.compile(rf"\b(?:{'|'.join(TRA_QUANTI_GIORNI)})\b")  # «domani»
# «(?a:» tiene fuori lettere come «ı», che per «(?i)» valgono «i» ma negli elenchi non ci sono.
SIGLA_DI_UN_GIORNO = "(?a:lun|mar|mer|gio|ven|sab|dom)"
GIORNO = rf"\b({SIGLA_DI_UN_GIORNO})(?:(?:ed|ted|coled|ved|erd)[iìí]['’]?|ato|enica|\.|\b)"
# «sab.», «lun-ven», «lunedì al venerdì»
GIORNO_O_INTERVALLO = re.compile(rf"(?i){GIORNO}(?:(?: ?[-–] ?|\s+a(?:l|lla)?\s+){GIORNO})?(?!\w)")
GIORNO_INTERO = re.compile("|".join(GIORNI))
GIORNO_INGLESE = re.compile(rf"(?i)\b((?a:{'|'.join(GIORNI_INGLESI)}))s?\b")  # «Sundays»
TRA_DUE_GIORNI_INGLESI = re.compile(r"(?i)(?<=day )(?:to|through)(?= \w+day)")  # «Monday to Friday»
FINE_SETTIMANA = re.compile(r"(?i)\b(week.?end|fine.?settimana)\b")
FERIALI = re.compile(r"(?i)\b(ferial[ei])\b")


def data_a_parole(giorno: date) -> str:
    return f"{GIORNI[giorno.weekday()]} {giorno.day} {MESI[giorno.month - 1]} {giorno.year}"


def date_nominate(testo: str) -> dict[str, date]:
    """Le parole come «stasera» o «domani», ognuna con la sua data."""
    nominate = GIORNO_VICINO.findall(testo.lower())
    return {parola: date.today() + timedelta(TRA_QUANTI_GIORNI[parola]) for parola in nominate}


def con_i_giorni(testo: str) -> str:
    """Il testo, con il giorno della settimana al posto di «oggi» e simili."""
    for parola, giorno in date_nominate(testo).items():
        testo = re.sub(rf"(?i)\b{parola}\b", GIORNI[giorno.weekday()], testo)
    return testo


def per_esteso(testo: str) -> str:
    """Scrive tutti i giorni che un intervallo, o una sigla, lascia sottintesi."""
    sigle = [giorno[:3] for giorno in GIORNI]

    def in_italiano(trovato: re.Match[str]) -> str:
        return GIORNI[GIORNI_INGLESI.index(trovato[1].lower())]

    def intervallo(trovato: re.Match[str]) -> str:
        primo = sigle.index(trovato[1].lower())
        ultimo = sigle.index((trovato[2] or trovato[1]).lower())
        quanti = (ultimo - primo) % 7 + 1
        return " ".join(GIORNI[(primo + n) % 7] for n in range(quanti))

    if "day" in testo:
        testo = TRA_DUE_GIORNI_INGLESI.sub("a", testo)
        testo = GIORNO_INGLESE.sub(in_italiano, testo)
    testo = FINE_SETTIMANA.sub(r"\1 sabato domenica", testo)
    testo = FERIALI.sub(r"\1 lunedì-venerdì", testo)
    return GIORNO_O_INTERVALLO.sub(intervallo, testo)


def giorni_in(testo: str) -> set[str]:
    return set(GIORNO_INTERO.findall(per_esteso(testo)))
