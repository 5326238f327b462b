"""Il controllo su ciò che è esatto: articoli, recapiti, cifre, giorni e date.

Il senso spetta alla seconda lettura.
"""

from __future__ import annotations

import re
from datetime import date

from attrezzi.base.giorni import GIORNI, con_i_giorni, giorni_in
from attrezzi.base.numeri import articoli_nominati, numeri
from attrezzi.base.parole import parole
from attrezzi.base.punteggi import IndiceParole
from attrezzi.documenti.schede import Scheda
from attrezzi.reception.calendario import che_coprono, periodi_chiesti, periodi_in
from attrezzi.reception.cifre import cifre_inventate, cifre_scambiate
from attrezzi.reception.conteggi import conteggi_scambiati

RECAPITO = re.compile(
    r"(?i:[\w.+-]*@[\w.-]*\w|(?:https?://|www\.)\S*\w|\b[\w-]{2,}\.(?:it|com|org|net|eu|info|app)\b)"
    r"|\b(?:[Vv]ia|[Vv]iale|[Pp]iazza|[Cc]orso|[Ll]argo) (?:d\w+ )?[A-Z]\w+"
)


def invenzioni(
    risposta: str,
    fonti: list[Scheda],
    domanda: str,
    frase: str = "",
    documenti: IndiceParole | None = None,
    caso: str = "",
) -> str:
    """Il motivo per respingere la risposta; niente, se è tutto in regola.

    `caso` è ciò che il socio ha detto di sé, e vale come la domanda. `frase` e `documenti` non
    cambiano l'esito.
    """
    if estranei := articoli_nominati(risposta) - {scheda.articolo for scheda in fonti}:
        return f"l'articolo {min(estranei)} non è tra le schede citate"
    testi = []
    for scheda in fonti:
        testi += [*scheda.titoli, scheda.testo]
        risposta = risposta.replace(scheda.fonte, "").replace(scheda.file, "")
    domanda_e_caso = f"{domanda}\n{caso}"
    controlli = [
        (recapiti_inventati, domanda),
        (cifre_inventate, domanda_e_caso),
        (giorni_inventati, domanda_e_caso),
        (orario_di_un_altro_giorno, domanda),
        (date_inventate, domanda_e_caso),
        (cifre_scambiate, domanda),
        (conteggi_scambiati, domanda_e_caso),
    ]
    for controllo, del_socio in controlli:
        if motivo := controllo(risposta, testi, del_socio):
            return motivo
    return ""


def recapiti_inventati(risposta: str, testi: list[str], domanda: str) -> str:
    fonte = "\n".join(testi).lower()
    for recapito in RECAPITO.findall(risposta):
        tipo, *nome = parole(recapito) or [""]
        # «il corso di Yoga», «via App»
        altro_senso = tipo in ("corso", "via") and set(nome) <= set(parole(fonte))
        if recapito.lower() not in fonte and not altro_senso:
            return f"nelle schede citate non c'è questo recapito: {recapito}"
    return ""


def giorni_inventati(risposta: str, testi: list[str], domanda: str) -> str:
    """Un giorno che le fonti non nominano può venire solo dalla domanda."""
    delle_fonti = giorni_in("\n".join(testi))
    if nuovi := giorni_in(risposta) - delle_fonti - giorni_in(con_i_giorni(domanda)):
        return f"nelle schede citate non c'è questo giorno: {min(nuovi, key=GIORNI.index)}"
    return ""


def orario_di_un_altro_giorno(risposta: str, testi: list[str], domanda: str) -> str:
    """«Dalle 10», detto del sabato da fonti che parlano solo del venerdì."""
    delle_fonti = giorni_in("\n".join(testi))
    detti = giorni_in(con_i_giorni(risposta)) or giorni_in(con_i_giorni(domanda))
    if (
        delle_fonti
        and detti
        and not detti & delle_fonti
        and "orario" in dict(numeri(risposta)).values()
    ):
        return (
            "nelle schede citate non c'è un orario per questo giorno:"
            f" {min(detti, key=GIORNI.index)}"
        )
    return ""


def date_inventate(risposta: str, testi: list[str], domanda: str) -> str:
    oggi = date.today()
    chiesti = {giorno for periodo in periodi_chiesti(domanda, oggi) for giorno in periodo.giorni}
    for periodo in periodi_in(risposta, oggi):
        if not periodo.giorni & chiesti and not any(
            che_coprono(testo, (periodo,), oggi) for testo in testi
        ):
            return f"nelle schede citate non c'è questa data: {periodo}"
    return ""
