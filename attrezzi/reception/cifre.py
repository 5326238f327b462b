"""I numeri di una risposta, confrontati con quelli delle sue fonti."""

from __future__ import annotations

import re

from attrezzi.base.giorni import GIORNI, con_i_giorni, per_esteso
from attrezzi.base.numeri import DURATA, NON_NUMERI, RINVIO, in_cifre, in_minuti, numeri
from attrezzi.base.parole import PAROLE_VUOTE, parole, piene, radici
from attrezzi.documenti.frasi import FINE_VOCE, proposizioni

TIPI = ("prezzo", "orario", "numero", "")
APRE_UNA_RIGA = r"(?m)^ *\d+[.)] "  # «2.» in un elenco non è una quantità
APRE_UNA_VOCE = r"(?m)(?:^ *\d\.|(?:^ *|(?<= ))\d\)|(?<=: )1\.|(?<=[,;] )\d\.) "
PREZZO_A_PAROLE = r"\b([a-z]+) (?:di )?(?:euros?\b|€)(?! ?\d)"  # «una ventina di euro»

Cifra = tuple[str, str]  # un numero, e ciò che misura


def cifre_inventate(risposta: str, testi: list[str], domanda: str) -> str:
    """Il primo numero che non viene dai testi, né dalla domanda."""
    fonte = " \n".join(re.sub(APRE_UNA_RIGA, "", testo) for testo in testi)
    detto = in_cifre(NON_NUMERI.sub(" ", RINVIO.sub(" ", re.sub(APRE_UNA_VOCE, "", risposta))))
    if durata := durata_inventata(detto, fonte, domanda):
        return f"nelle schede citate non c'è questo numero: {durata}"
    voci = len(re.findall(r"(?m)(^|: )(\d[.)]|[-•]) ", risposta))  # «due cose», e poi l'elenco
    note = set(numeri(fonte)) | {(str(voci or ""), "numero")}
    dette = [cifra for pezzo in proposizioni(detto) for cifra in numeri(DURATA.sub(" ", pezzo))]
    for cifra in dette:
        ripresa = si_trova(cifra, set(numeri(domanda))) and si_puo_riprendere(cifra, dette, note)
        if not (si_trova(cifra, note) or ripresa):
            return f"nelle schede citate non c'è questo {cifra[1] or 'numero'}: {cifra[0]}"
    for parola in re.findall(PREZZO_A_PAROLE, in_cifre(risposta)):
        if parola not in PAROLE_VUOTE and parola not in parole(fonte):
            return f"nelle schede citate non c'è questo prezzo: {parola} euro"
    return ""


def durata_inventata(detto: str, fonte: str, domanda: str) -> str:
    """Le durate si confrontano in minuti: «3 settimane» e «21 giorni» sono la stessa."""
    note = in_cifre(f"{fonte}\n{domanda}")
    minuti = {in_minuti(durata) for durata in DURATA.finditer(note)}
    for durata in DURATA.finditer(detto):
        senza_misura = (durata[1], "") in numeri(note)
        in_coppia = re.search(rf"\b{durata[1]} [eo] \d+ {durata[2]}", note)  # «14 e 15 anni»
        if in_minuti(durata) not in minuti and not senza_misura and not in_coppia:
            return durata[0]
    return ""


def si_trova(cifra: Cifra, tra: set[Cifra]) -> bool:
    """Un prezzo o un orario non può venire da altro: «30 giorni» non giustifica «30 euro»."""
    numero, tipo = cifra
    tipi = (tipo, "") if tipo in ("prezzo", "orario") else TIPI
    return any((numero, altro) in tra for altro in tipi)


def si_puo_riprendere(cifra: Cifra, dette: list[Cifra], note: set[Cifra]) -> bool:
    """Un prezzo o un orario della domanda vale solo accanto a quello vero; un orario anche tra due delle fonti."""
    numero, tipo = cifra
    if tipo not in ("prezzo", "orario") or any(altra[1] == tipo and si_trova(altra, note) for altra in dette):
        return True
    orari = [float(noto.replace(",", ".")) for noto, suo_tipo in note if suo_tipo == "orario"]
    return tipo == "orario" and bool(orari) and min(orari) <= float(numero.replace(",", ".")) <= max(orari)


def cifre_scambiate(risposta: str, testi: list[str], domanda: str) -> str:
    """Un numero vero, ma che nei testi sta accanto ad altre parole: l'orario del sabato dato alla domenica."""
    # In una riga di tabella ogni cella tiene con sé il nome della sua colonna.
    voci = (in_cifre(per_esteso(voce)) for testo in testi for voce in re.split(rf"{FINE_VOCE}|\n- ", testo))
    pezzi = [pezzo for voce in voci for pezzo in proposizioni(re.sub(r"(?<=\D): ", " ", voce))]
    fonte = [(piene(pezzo), set(numeri(pezzo))) for pezzo in pezzi]
    detti = proposizioni(in_cifre(per_esteso(con_i_giorni(NON_NUMERI.sub(" ", risposta)))))
    for pezzo in detti:
        for numero, tipo in numeri(pezzo):
            sue = set().union(*(dette for dette, cifre in fonte if numero in dict(cifre)))
            altre = [dette for dette, cifre in fonte if numero not in dict(cifre) and tipo in dict(cifre).values()]
            if not sue or tipo not in ("prezzo", "orario"):
                continue
            distinguono = set().union(*altre) ^ sue
            # Una risposta secca, come «Alle 19», parla di ciò che nomina la domanda.
            contesto = piene(pezzo) & distinguono or (piene(domanda) & distinguono if len(detti) < 3 else set())
            giorni = {radice for giorno in GIORNI for radice in radici(giorno)}
            if contesto & giorni and sue & giorni:
                contesto &= giorni
            if any(len(contesto & dette - sue) > len(contesto & sue - dette) for dette in altre):
                return f"nelle schede citate questo {tipo} riguarda un'altra cosa: {numero}"
    return ""
