"""Il primo passo: dai documenti alle schede."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate

from attrezzi.documenti.articoli import ricongiungi, segna_articoli
from attrezzi.documenti.punti import segna_punti
from attrezzi.documenti.schede import Riga, Scheda, ultimi_titoli
from attrezzi.documenti.struttura import (
    TITOLETTO,
    intestazione,
    livello,
    paragrafi,
    senza_segni,
    sezioni,
)
from attrezzi.documenti.voci import aperture

LUNGHEZZA_SCHEDA = 800  # in caratteri: un articolo più lungo viene diviso
FINE_FRASE = r"(?<![Aa]rt)(?<!\n\d)[.!?;]{spazio}(?=[^a-z\d]|\w[.)] )"  # non «art. 4», né «1. »
# «Art. 2.5», «2.5. Gli ospiti»; non «2.50 euro».
APRE_UN_COMMA = re.compile(r"[#*_ ]*(?i:art\w*\.? *)?(\d+) ?\.\d+[\W_]*(?:[A-ZÀ-Ù]|$)")
PAUSE = [
    re.compile(FINE_FRASE.format(spazio=r"\n\s*")),  # una frase che finisce con la sua riga
    re.compile(FINE_FRASE.format(spazio=r"\s+")),
    re.compile(r"\n\s*"),
    re.compile(r"\s+"),
]


def taglia(file: str, righe: list[Riga]) -> list[Scheda]:
    """Una scheda per ogni articolo, sezione o riga di tabella.

    Senza struttura, una per paragrafo.
    """
    righe = segna_articoli(ricongiungi([riga for riga in righe if not riga.avviso]))
    if not any(riga.articolo for riga in righe):
        righe = segna_punti(righe)
    # Un titolo solo è quello del documento.
    ha_sezioni = sum(livello(riga) > 0 for riga in righe) > 1
    schede = []
    for titolo, sezione in sezioni(righe):
        articolo = sezione[0].articolo
        testa = intestazione(sezione[0])
        prosa = [riga for riga in sezione if not riga.riga]
        if not articolo:
            prosa = senza_i_titoli_delle_tabelle(prosa, sezione)
        tabella = [[riga] for riga in sezione if riga.riga]
        if articolo:
            blocchi = commi(prosa, articolo, testa)
        else:
            blocchi = [prosa] if testa and ha_sezioni else paragrafi(prosa)
        for blocco in blocchi + tabella:
            for testo, riga in spezza(blocco):
                if testo == testa and tabella:
                    continue  # da sola non dice niente, ed è già su ogni riga della tabella
                if not testo.startswith(testa):
                    testo = f"{testa}\n{testo}"
                suo_titolo = riga.tabella or titolo
                schede.append(Scheda(file, articolo, testo, suo_titolo, riga.pagina, riga.riga))
    return schede


def commi(righe: list[Riga], articolo: str, testa: str) -> list[list[Riga]]:
    """Un articolo troppo lungo si divide dove lo divide il suo autore: a 2.1, a 2.2 e così via.

    Non se i commi sono le voci di un elenco: senza «È vietato:» direbbero il contrario.
    """
    if sum(len(riga.testo) for riga in righe) <= LUNGHEZZA_SCHEDA:
        return [righe]
    blocchi: list[list[Riga]] = [[]]
    for riga in righe:
        comma = APRE_UN_COMMA.match(riga.testo)
        if comma and comma[1] == articolo:
            sopra = "\n".join(senza_segni(altra.testo) for altra in blocchi[-1]).strip()
            if sopra.endswith(":"):
                return [righe]
            if sopra not in ("", testa):
                blocchi.append([])
        blocchi[-1].append(riga)
    return blocchi


def senza_i_titoli_delle_tabelle(prosa: list[Riga], sezione: list[Riga]) -> list[Riga]:
    """Sono già su ogni riga della loro tabella: lasciati qui, finirebbero sopra un altro testo."""
    titoli = set()
    for riga in sezione:
        for titolo in ultimi_titoli(riga.tabella):
            if TITOLETTO.fullmatch(titolo):
                titoli.add((riga.pagina, titolo))
    return [riga for riga in prosa if (riga.pagina, riga.testo) not in titoli]


def spezza(righe: list[Riga]) -> Iterator[tuple[str, Riga]]:
    """Il testo delle righe, diviso se è lungo; ogni pezzo dice da quale riga parte."""
    testi = [senza_segni(riga.testo) for riga in righe]
    fine_righe = list(accumulate(len(testo) + 1 for testo in testi))
    testo = "\n".join(testi).rstrip()
    voci = aperture(testo) if len(testo) > LUNGHEZZA_SCHEDA else {}
    posti = list(voci)
    inizio = len(testo) - len(testo.lstrip())
    while inizio < len(testo):
        fine = inizio + LUNGHEZZA_SCHEDA
        if fine < len(testo):
            fine = ultima_pausa(testo, inizio + LUNGHEZZA_SCHEDA // 4, fine)
        if pezzo := testo[inizio:fine].strip():
            prima_voce = bisect(posti, inizio)
            if inizio and prima_voce < bisect(posti, fine):
                pezzo = con_le_aperture(pezzo, voci[posti[prima_voce]])
            yield pezzo, righe[bisect(fine_righe, inizio)]
        inizio = fine


def con_le_aperture(pezzo: str, sue: list[str]) -> str:
    """Un elenco tagliato a metà ripete le parole che lo aprono."""
    rimaste_sopra = [apertura for apertura in sue if apertura not in " ".join(pezzo.split())]
    return f"{' '.join(rimaste_sopra)}\n{pezzo}".lstrip()


def ultima_pausa(testo: str, da: int, a: int) -> int:
    """Il punto migliore per tagliare: la prima di PAUSE che c'è, il più avanti possibile."""
    for pausa in PAUSE:
        if trovate := list(pausa.finditer(testo, da, a)):
            return trovate[-1].end()
    return a
