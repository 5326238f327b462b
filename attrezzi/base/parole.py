"""Parole, radici e frasi."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from Stemmer import Stemmer

PAROLE_VUOTE = set(
    """a ad agli ai al all alla alle allo anche c che chi ci coi col come con cosa cui d
    da dagli dai dal dall dalla dalle dallo degli dei del dell della delle dello di dove
    e ed era essere fra gli ha hai hanno ho i il in io l la le lei li lo loro lui ma me
    mi mia mie miei mio ne negli nei nel nell nella nelle nello noi non o per perche piu
    puo qual quale quali quando quanta quante quanti quanto quel quella quello questa
    questo se si sia siamo siete sono su sua sue sugli sui sul sull sulla sulle sullo
    suo suoi te ti tra tu tua tuo un una uno vi voi""".split()
)


SEGNO_DI_ACCENTO = re.compile(r"[\u0300-\u036f]")
PAROLA = re.compile(r"[^\W_]+")  # «ospite», «45»
FINISCE_CON_UNA_INIZIALE = re.compile(r"\b[A-Z]\.\s*\Z")


def parole(testo: str) -> list[str]:
    """Le parole di un testo, in minuscolo e senza accenti."""
    scomposto = unicodedata.normalize("NFKD", testo.casefold())
    return PAROLA.findall(SEGNO_DI_ACCENTO.sub("", scomposto))


@lru_cache(maxsize=4096)
def radici(testo: str) -> list[str]:
    """Le parole che contano, ridotte alla radice: «ospite» e «ospiti» diventano uguali."""
    # Uno Stemmer nuovo ogni volta costa poco, e non si può dividere tra due thread.
    che_contano = [parola for parola in parole(testo) if parola not in PAROLE_VUOTE]
    return Stemmer("italian", 0).stemWords(che_contano)


def frasi_di(testo: str) -> list[str]:
    """Le frasi di un testo, così come sono scritte: «dott.» e «art.» non ne chiudono una."""
    from sentencex import segment

    frasi: list[str] = []
    precedente = ""
    for pezzo in segment("it", testo):
        if tagliata_a_una_sigla(precedente, pezzo):
            frasi[-1] += pezzo
        else:
            frasi.append(pezzo)
        precedente = pezzo
    return [frase.strip() for frase in frasi if frase.strip()]


def tagliata_a_una_sigla(prima: str, dopo: str) -> bool:
    """sentencex taglia anche dentro «A.S.D.», e dopo «S.p.A.» quando la frase continua."""
    if not FINISCE_CON_UNA_INIZIALE.search(prima):
        return False
    return prima.endswith(".") or dopo[:1].islower()


# Verbi di servizio, avverbi e parole con cui si parla di un documento: stanno bene in qualunque
# frase.
LEGGERE = """posso puoi possono possiamo potete potrei potrai puo possibile devo devi
    deve devono dovete bisogna serve servono voglio vuoi vorrei fare faccio fai fa fate
    fanno facciamo avere avete abbiamo sei sara viene vengono vengo venire va vanno vado
    andare sta sto stare dice dicono dire detto scritto indicato previsto prevede
    stabilisce costa costano costo prezzo prezzi euro paga pago paghi pagano pagare
    spendo spendi ora ore orario orari regolamento regola regole documento documenti
    articolo art secondo risposta no certo esatto vero giusto purtroppo dispiace grazie
    ciao solo soltanto pero quindi cioe infatti inoltre oppure gia ancora sempre molto
    poco bene circa fino nostro nostra nostri nostre vostro vostra tuoi tue qui cosi
    tutto tutta tutti tutte ogni"""


def piene(testo: str) -> set[str]:
    """Le radici delle parole che dicono di che cosa si parla."""
    di_lettere = {radice for radice in radici(testo) if radice.isalpha() and len(radice) > 1}
    return di_lettere - set(radici(LEGGERE))
