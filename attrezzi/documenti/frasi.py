"""Le frasi di una scheda, e i loro pezzi."""

from __future__ import annotations

import re

from attrezzi.base.giorni import per_esteso
from attrezzi.base.numeri import ARTICOLO
from attrezzi.base.parole import frasi_di
from attrezzi.base.punteggi import IndiceParole
from attrezzi.documenti.schede import Riga, Scheda
from attrezzi.documenti.struttura import DOPO_IL_NUMERO, intestazione
from attrezzi.documenti.voci import RIGA_CORTA, SEGNO_DI_UNA_VOCE, UN_PALLINO, aperture

# In un listino scritto a mano ogni voce finisce con il suo numero, senza un punto: «Mensile 45
# euro».
FINE_VOCE = r"(?:(?<=[\d€])|(?<=euro)) *\n(?=[A-ZÀ-Ù])"
RIGA_VUOTA = r"\n\s*\n(?![a-zà-ù])"
# Un segno che può dire qualcosa, come una casella vuota, resta nella sua frase.
PALLINO = rf"(?:^|\n)\s*(?:[-*•▪] +|(?={UN_PALLINO} ))"
NUMERO_DI_VOCE = rf"\d{{1,3}}(?:\.\d{{1,2}})*{DOPO_IL_NUMERO}\s+(?=\D)"  # «4. », «2.1) »
NUMERO_DI_COMMA = r"(?i:art(?:icolo)?)\.? *\d+(?: ?\.\d+)+[\s.:)–-]*(?=[A-ZÀ-Ù]|$)"  # «Art. 2.1»
NUMERO_DI_ELENCO = f"(?:{NUMERO_DI_VOCE}|{NUMERO_DI_COMMA})"
VOCE_NUMERATA = rf"(?<=[.;:!?])\s*\n\s*(?={NUMERO_DI_ELENCO})"
APRE_UN_ALTRO_ELENCO = rf"(?<=[.;!?])\n(?=[A-ZÀ-Ù].*\n+{SEGNO_DI_UNA_VOCE.pattern})"
FINE_DI_UN_BLOCCO = re.compile(
    f"{RIGA_VUOTA}|{PALLINO}|{FINE_VOCE}|{VOCE_NUMERATA}|{APRE_UN_ALTRO_ELENCO}"
)
NUMERO_IN_TESTA = re.compile(f"^{NUMERO_DI_ELENCO}")
UNA_PAROLA = re.compile(r"[^\W\d_]{2}")
COMINCIA_CON_ART = re.compile(r"(?i)\W*art")  # «**Art. 3»
TITOLO_IN_MAIUSCOLO = re.compile(rf"{NUMERO_DI_ELENCO}?[^\d.!]+")  # «2. ORARI»
FINE_DI_UNA_PROPOSIZIONE = re.compile(  # «, », « ma », « e 8 euro»
    r"(?i)[,;:.!?](?!\d)(?<!art\.)|\s(?:ma|mentre|invece|però)\s"
    r"|\s(?:e|più)\s(?=\d+(?:,\d+)? ?(?:€|euro))"
)


def frasi_della_scheda(scheda: Scheda) -> list[str]:
    """Le frasi che si possono citare, così come sono scritte. Una riga di tabella resta intera."""
    if scheda.riga:
        return [scheda.testo]
    frasi = []
    for blocco in FINE_DI_UN_BLOCCO.split(senza_titolo(scheda)):
        for capoverso in capoversi(blocco):
            frasi += frasi_come_scritte(capoverso)
    return [frase for frase in frasi if UNA_PAROLA.search(frase)] or [scheda.testo]


def senza_titolo(scheda: Scheda) -> str:
    """Il testo di una scheda, tolti «Art. 3 - Ospiti.» e il titolo che la apre."""
    testo = scheda.testo
    if re.match(NUMERO_DI_COMMA, testo):  # è il numero di una voce, e lo toglie frasi_come_scritte
        return testo
    prima_riga = testo.split("\n")[0]
    titolo = "".join(scheda.titoli[-1:])
    if scheda.articolo and COMINCIA_CON_ART.match(prima_riga):
        titolo = intestazione(Riga(prima_riga, articolo=scheda.articolo))
    if si_apre_con(testo, titolo):
        testo = testo[len(titolo) :].lstrip()
    elif scheda.articolo and (numero := ARTICOLO.match(testo)):
        testo = testo[numero.end() :].lstrip(" .:-–\n")
    prima_riga, _, resto = testo.partition("\n")
    in_maiuscolo = prima_riga.isupper() and TITOLO_IN_MAIUSCOLO.fullmatch(prima_riga)
    if in_maiuscolo and resto and not resto.isupper() and not resto[0].islower():
        return resto
    return testo


def titolo_in_testa(scheda: Scheda) -> str:
    """Ciò che senza_titolo toglie."""
    return scheda.testo.removesuffix(senza_titolo(scheda))


def si_apre_con(testo: str, titolo: str) -> bool:
    """Ciò che sembra un titolo, ma sulla riga dopo prosegue
    in minuscolo, è l'inizio di una frase.
    """
    if titolo.endswith("."):
        return testo.startswith((f"{titolo}\n", f"{titolo} "))
    seguito = testo[len(titolo) + 1 : len(titolo) + 3]
    prosegue = len(seguito) == 2 and all(lettera.islower() for lettera in seguito)
    return testo.startswith(f"{titolo}\n") and not prosegue


def capoversi(blocco: str) -> list[str]:
    """Divide dove una riga corta è seguita da una maiuscola.

    Negli elenchi il punto spesso manca.
    """
    righe = blocco.split("\n")
    corta = RIGA_CORTA * max(map(len, righe))
    trovati = [righe[0]]
    for prima, riga in zip(righe, righe[1:], strict=False):
        if len(prima) < corta and riga[:1].isupper() and not prima.rstrip().endswith((":", ",")):
            trovati.append(riga)
        else:
            trovati[-1] += f"\n{riga}"
    return trovati


def frasi_come_scritte(testo: str) -> list[str]:
    """Le frasi con i loro a capo, e senza il numero che apre una voce di elenco."""
    su_una_riga = testo.replace("\n", " ")
    frasi = []
    fine = 0
    for frase in frasi_di(su_una_riga):
        inizio = su_una_riga.index(frase, fine)
        fine = inizio + len(frase)
        frasi.append(testo[inizio:fine])
    return [NUMERO_IN_TESTA.sub("", frase) for frase in frasi]


def aperture_di(scheda: Scheda, frase: str) -> list[str]:
    """Se la frase comincia una voce di elenco, le parole che lo aprono: «È vietato:»."""
    testo = senza_titolo(scheda)
    if segno := SEGNO_DI_UNA_VOCE.match(frase):
        frase = frase[segno.end() :]
    for posto, sue in aperture(testo).items():
        if testo.startswith(frase, posto):
            return sue
    return []


def frase_piu_vicina(scheda: Scheda, testo: str) -> str:
    """La frase che ha più parole in comune con il testo; tutta la scheda, se nessuna ne ha."""
    frasi = frasi_della_scheda(scheda)
    punteggi = IndiceParole(map(per_esteso, frasi)).cerca(testo)
    return frasi[max(punteggi, key=lambda i: punteggi[i])] if punteggi else scheda.testo


def proposizioni(testo: str) -> list[str]:
    """Divide alla punteggiatura, a «ma» e a «mentre», e a una «e» che porta un altro numero."""
    pezzi = [pezzo.strip() for pezzo in FINE_DI_UNA_PROPOSIZIONE.split(testo)]
    return [pezzo for pezzo in pezzi if pezzo]
