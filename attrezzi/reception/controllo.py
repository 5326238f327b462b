"""Il controllo: che cosa dice la risposta che le sue fonti non dicono."""

from __future__ import annotations

import re
from typing import Any

from attrezzi.base.numeri import NON_NUMERI, articoli_nominati, in_cifre, numeri
from attrezzi.base.parole import PAROLE_VUOTE, parole
from attrezzi.documenti.schede import Scheda

GRATIS = re.compile(r"(?i)\bgrat(is|uit)")  # anche questo è un prezzo
NON_SI_PAGA = re.compile(
    r"(?i)grat(is|uit)|omaggio|regal|inclu[sd]|compre[sn]|liber[oa]\b|offert|offr|free|(?<![\d,.:])0(,00)?\b(?![,.:]\d)"
    r"|\b(non|senza|nessun\w?) (\w+ ){0,2}(pag|cost|spes|supplement|sovrapprezz)"
)


def schema_risposta(sigle: list[str]) -> Any:
    """La forma della risposta: il modello può citare solo le sigle che ha davanti."""
    from pydantic import Field, create_model

    fonti = Field(json_schema_extra={"items": {"type": "string", "enum": list(sigle)}})
    return create_model("Risposta", fonti=(list[str], fonti), risposta=(str, ...))


def invenzioni(risposta: str, fonti: list[Scheda], domanda: str) -> str:
    """Che cosa dice la risposta che le fonti citate non dicono; niente, se è tutto in regola."""
    if estranei := articoli_nominati(risposta) - {scheda.articolo for scheda in fonti}:
        return f"l'articolo {min(estranei)} non è tra le schede citate"
    testi = [domanda]
    for scheda in fonti:
        testi += [*scheda.titoli, re.sub(r"(?m)^ *\d+[.)] ", "", scheda.testo)]  # «2.» apre solo un elenco
        risposta = risposta.replace(scheda.fonte, "").replace(scheda.file, "")
    noti = {numero for testo in testi for numero in numeri(testo)}
    for numero, tipo in numeri(NON_NUMERI.sub(" ", risposta)):
        # Un prezzo o un orario non può venire da altro: «30 giorni» non giustifica «30 euro».
        ammessi = [tipo, ""] if tipo in ("prezzo", "orario") else ["prezzo", "orario", "numero", ""]
        if not any((numero, ammesso) in noti for ammesso in ammessi):
            return f"nelle schede citate non c'è questo {tipo or 'numero'}: {numero}"
    for parola in re.findall(r"\b([a-z]+) (?:di )?(?:euros?\b|€)(?! ?\d)", in_cifre(risposta)):  # «una ventina di euro»
        if parola not in PAROLE_VUOTE and parola not in parole(" ".join(testi)):
            return f"nelle schede citate non c'è questo prezzo: {parola} euro"
    if GRATIS.search(re.sub(r"(?i)\b(non|né)\b[^.,:;]*", "", risposta)) and not NON_SI_PAGA.search(" ".join(testi)):
        return "nelle schede citate non c'è questo prezzo: gratis"
    return ""
