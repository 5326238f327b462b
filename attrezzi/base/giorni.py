"""I giorni: «domani», «dal lunedì al venerdì», «25/12»."""

from __future__ import annotations

import re
from datetime import date, timedelta

GIORNI = ("lunedì", "martedì", "mercoledì", "giovedì", "venerdì", "sabato", "domenica")
GIORNI_INGLESI = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MESI = "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre".split()
TRA_QUANTI_GIORNI = {"oggi|stasera|stamattina|stamani|stanotte|today|tonight": 0, "domani|domattina|tomorrow": 1}
TRA_QUANTI_GIORNI |= {"dopodomani": 2}
GIORNO = r"\b(lun|mar|mer|gio|ven|sab|dom)(?:(?:ed|ted|coled|ved|erd)[iìí]['’]?|ato|enica|\.|\b)"


def data_a_parole(giorno: date) -> str:
    return f"{GIORNI[giorno.weekday()]} {giorno.day} {MESI[giorno.month - 1]} {giorno.year}"


def date_nominate(testo: str) -> dict[str, date]:
    """Le parole come «stasera» o «domani», ognuna con la sua data."""
    return {
        parola.lower(): date.today() + timedelta(giorni)
        for modi, giorni in TRA_QUANTI_GIORNI.items()
        for parola in re.findall(rf"(?i)\b({modi})\b", testo)
    }


def con_i_giorni(testo: str) -> str:
    """Il testo, con il giorno della settimana al posto di «oggi» e simili."""
    for parola, giorno in date_nominate(testo).items():
        testo = re.sub(rf"(?i)\b{parola}\b", GIORNI[giorno.weekday()], testo)
    return testo


def per_esteso(testo: str) -> str:
    """Scrive tutti i giorni che un intervallo, o una sigla, lascia sottintesi."""
    sigle = [giorno[:3] for giorno in GIORNI]

    def intervallo(trovato: re.Match[str]) -> str:
        da, a = (sigle.index((sigla or trovato[1]).lower()) for sigla in trovato.groups())
        return " ".join(GIORNI[n % 7] for n in range(da, da + (a - da) % 7 + 1))

    if "day" in testo:
        testo = re.sub(r"(?i)(?<=day )(?:to|through)(?= \w+day)", "a", testo)
        for inglese, italiano in zip(GIORNI_INGLESI, GIORNI, strict=True):
            testo = re.sub(rf"(?i)\b{inglese}s?\b", italiano, testo)
    testo = re.sub(r"(?i)\b(week.?end|fine.?settimana)\b", r"\1 sabato domenica", testo)
    testo = re.sub(r"(?i)\b(ferial[ei])\b", r"\1 lunedì-venerdì", testo)
    return re.sub(rf"(?i){GIORNO}(?:(?: ?[-–] ?|\s+a(?:l|lla)?\s+){GIORNO})?(?!\w)", intervallo, testo)


def giorni_in(testo: str) -> set[str]:
    return set(re.findall("|".join(GIORNI), per_esteso(testo)))
