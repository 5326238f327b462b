"""La struttura di un documento: titoli, sezioni e paragrafi."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate, islice

from attrezzi.base.numeri import ARTICOLO
from attrezzi.documenti.schede import Riga
from attrezzi.documenti.voci import aperture

TITOLETTO = re.compile(r"#.*|[^\d.!?;]{1,50}")  # «Orari estivi»
DOPO_IL_NUMERO = r"(?:[.)]| ?[•·▪●])"  # ciò che segue il numero di una voce
PUNTO = re.compile(  # «3. », «3) », «3 • », «Regola 3»
    r"(?i)[#*_ ]*(?:(?:punto|regola|norma|§) *(\d+)\b"
    rf"|(\d{{1,3}})(?:{DOPO_IL_NUMERO}| [-–—])(?=[*_]* +\D))"
)
TITOLO_DI_MARKDOWN = re.compile(r"#{1,6}(?= +\S.{0,119}$)")  # «## Orari»
SEGNI_DEL_TITOLO = re.compile(r"^#{1,6} +")
# «CAPO II»
TITOLO_DI_LEGGE = re.compile(r"(?i:titolo|capo|sezione|parte) ([IVX]+|\d+)\b[^.]{0,80}")
NOME_DELL_ARTICOLO = re.compile(r"[\W_]*[^.!?\d]{1,60}(\.|$)")  # « - Ospiti.»
SOTTO_OGNI_TITOLO = 9  # il livello di un articolo


def livello(riga: Riga) -> int:
    """Quanti # ha un titolo (uno per «TITOLO II» e simili); zero se la riga non è un titolo."""
    if segni := TITOLO_DI_MARKDOWN.match(riga.testo):
        return len(segni[0])
    return 1 if TITOLO_DI_LEGGE.fullmatch(riga.testo.strip()) else 0


def senza_segni(testo: str) -> str:
    return SEGNI_DEL_TITOLO.sub("", testo).rstrip()


def intestazione(riga: Riga) -> str:
    """Il titolo, o «Art. 3 - Ospiti.», da ripetere su ogni pezzo della sezione."""
    testo = senza_segni(riga.testo).strip()
    numero = riga.articolo and (ARTICOLO.search(testo) or PUNTO.match(testo))
    if numero:
        nome = NOME_DELL_ARTICOLO.match(testo, numero.end())
        return testo[: (nome or numero).end()].strip()
    return testo if livello(riga) else ""


def sezioni(righe: list[Riga]) -> Iterator[tuple[str, list[Riga]]]:
    """Raggruppa le righe a ogni articolo o titolo; ogni gruppo sa sotto quali titoli sta."""
    titoli: dict[int, str] = {}
    sezione = [Riga("")]
    for riga in righe:
        if riga.articolo or livello(riga):
            apertura = sezione[0]
            profondita = livello(riga) or SOTTO_OGNI_TITOLO
            vuota = not any(altra.testo.strip() for altra in islice(sezione, 1, None))
            contiene = 0 < livello(apertura) < profondita
            # Un sottotitolo fa parte del suo articolo, come il nome scritto sotto un «Art. 3» nudo.
            nudo = vuota and apertura.testo.rstrip()[-1:].isdigit()
            if riga.articolo or not (apertura.articolo and (contiene or nudo)):
                if apertura.articolo or not (vuota and contiene):
                    yield " › ".join(titoli.values()), sezione
                titoli = {n: titolo for n, titolo in titoli.items() if n < profondita}
                if not riga.articolo:
                    titoli[profondita] = intestazione(riga)
                sezione = []
        sezione.append(riga)
    yield " › ".join(titoli.values()), sezione


def paragrafi(righe: list[Riga]) -> list[list[Riga]]:
    """Divide alle righe vuote; un titoletto, o una frase non finita, resta con ciò che segue.

    Un elenco resta con le parole che lo aprono.
    """
    blocchi: list[list[Riga]] = [[]]
    stacco = False
    in_un_elenco = righe_sotto_una_apertura(righe)
    for n, riga in enumerate(righe):
        if not (testo := riga.testo.strip()):
            stacco = bool(blocchi[-1])
            continue
        if blocchi[-1] and riga.tabella != blocchi[-1][-1].tabella:
            blocchi.append([])
        elif stacco:
            ultima = blocchi[-1][-1].testo.strip()
            titoletto = len(blocchi[-1]) == 1 and TITOLETTO.fullmatch(ultima)
            continua = ultima.endswith(":") or (ultima[-1] not in ".!?" and testo[0].islower())
            solo_un_prezzo = not any(carattere.isalpha() for carattere in testo)
            if not (titoletto or continua or solo_un_prezzo or n in in_un_elenco):
                blocchi.append([])
        blocchi[-1].append(riga)
        stacco = False
    return blocchi


def righe_sotto_una_apertura(righe: list[Riga]) -> set[int]:
    fine_righe = list(accumulate(len(riga.testo) + 1 for riga in righe))
    voci = aperture("\n".join(riga.testo for riga in righe))
    return {bisect(fine_righe, posto) for posto, sue in voci.items() if sue}
