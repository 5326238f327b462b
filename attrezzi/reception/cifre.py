"""Il controllo su ciò che si copia alla lettera: articoli, prezzi, orari, altri numeri e recapiti."""

from __future__ import annotations

import re

from attrezzi.base.giorni import GIORNI, con_i_giorni, per_esteso
from attrezzi.base.numeri import DURATA, NON_NUMERI, RINVIO, in_cifre, in_minuti, numeri
from attrezzi.base.parole import PAROLE_VUOTE, parole, piene, radici
from attrezzi.documenti.frasi import FINE_VOCE, proposizioni

GRATIS = re.compile(r"(?i)\bgrat(is|uit)")  # anche questo è un prezzo
NON_SI_PAGA = re.compile(
    r"(?i)grat(is|uit)|omaggio|regal|inclu[sd]|compre[sn]|liber[oa]\b|offert|offr|free|(?<![\d,.:])0(,00)?\b(?![,.:]\d)"
    r"|\b(non|senza|nessun\w?) (\w+ ){0,2}(pag|cost|spes|supplement|sovrapprezz)"
)
TIPI = ("prezzo", "orario", "numero", "")
RECAPITO = re.compile(
    r"(?i:[\w.+-]*@[\w.-]*\w|(?:https?://|www\.)\S*\w|\b[\w-]{2,}\.(?:it|com|org|net|eu|info|app)\b)"
    r"|\b(?:[Vv]ia|[Vv]iale|[Pp]iazza|[Cc]orso|[Ll]argo) (?:d\w+ )?[A-Z]\w+"
)
NEGAZIONE = re.compile(r"(?i)\b(non?|né|nessun\w?|niente|mai|neanche|nemmeno|neppure|anziché|not)\b")


def cifre_inventate(risposta: str, testi: list[str], domanda: str) -> str:
    """Il primo numero o recapito che nei testi non c'è. Dalla domanda vale tutto, tranne prezzi e orari."""
    fonte = " \n".join(re.sub(r"(?m)^ *\d+[.)] ", "", testo) for testo in testi)  # «2.» apre solo un elenco
    if recapito := next((r for r in RECAPITO.findall(risposta) if r.lower() not in fonte.lower()), ""):
        if recapito.split()[0].lower() not in ("corso", "via") or not set(parole(recapito)[1:]) <= set(parole(fonte)):
            return f"nelle schede citate non c'è questo recapito: {recapito}"
    noti, chiesti = set(numeri(fonte)), set(numeri(domanda))
    noti.add(
        (str(len(re.findall(r"(?m)(^|: )(\d[.)]|[-•]) ", risposta)) or ""), "numero")
    )  # «due cose», e poi l'elenco
    durate = {in_minuti(durata) for testo in (fonte, domanda) for durata in DURATA.finditer(in_cifre(testo))}
    orari = [float(numero.replace(",", ".")) for numero, tipo in noti if tipo == "orario"]
    senza_elenchi = re.sub(r"(?m)(?:^ *\d\.|(?:^ *|(?<= ))\d\)|(?<=: )1\.|(?<=[,;] )\d\.) ", "", risposta)
    for pezzo in proposizioni(in_cifre(NON_NUMERI.sub(" ", RINVIO.sub(" ", senza_elenchi)))):
        for durata in DURATA.finditer(pezzo):
            if in_minuti(durata) not in durate and not {(durata[1], "")} & (noti | chiesti):
                if not re.search(rf"\b{durata[1]} [eo] \d+ {durata[2]}", in_cifre(fonte)):  # «14 e 15 anni»
                    return f"nelle schede citate non c'è questo numero: {durata[0]}"
        for numero, tipo in numeri(DURATA.sub(" ", pezzo)):
            # Un prezzo o un orario non può venire da altro: «30 giorni» non giustifica «30 euro».
            ammessi = {(numero, t) for t in ([tipo, ""] if tipo in ("prezzo", "orario") else TIPI)}
            in_orario = tipo == "orario" and orari and min(orari) <= float(numero.replace(",", ".")) <= max(orari)
            ripreso = tipo not in ("prezzo", "orario") or in_orario or NEGAZIONE.search(pezzo)
            if not (ammessi & noti or (ammessi & chiesti and ripreso)):
                return f"nelle schede citate non c'è questo {tipo or 'numero'}: {numero}"
    for parola in re.findall(r"\b([a-z]+) (?:di )?(?:euros?\b|€)(?! ?\d)", in_cifre(risposta)):  # «una ventina di euro»
        if parola not in PAROLE_VUOTE and parola not in parole(fonte):
            return f"nelle schede citate non c'è questo prezzo: {parola} euro"
    if GRATIS.search(re.sub(r"(?i)\b(non|né)\b[^.,:;]*", "", risposta)) and not NON_SI_PAGA.search(fonte):
        return "nelle schede citate non c'è questo prezzo: gratis"
    return ""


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
