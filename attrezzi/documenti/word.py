"""Il lettore dei documenti Word: ciò che si vede sulla pagina, e nient'altro."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from attrezzi.documenti.office import PUNTI_PER_EMU
from attrezzi.documenti.schede import NUMERO_DI_PAGINA, Riga, figura
from attrezzi.documenti.tabelle import da_tabella
from attrezzi.documenti.word_testo import TestoDiWord, nome_di

if TYPE_CHECKING:
    from lxml.etree import _Element as Elemento

STILE_DI_TITOLO = re.compile(r"(?i)title|heading ([1-5])")  # «heading 2»
MISURA_IN_PUNTI = re.compile(r"(?:width|height):([\d.]+)pt")  # «width:120pt»
IMMAGINE_O_GRAFICO = (
    ".//*[contains(' blip imagedata chart relIds ', concat(' ', local-name(), ' '))]"
)
SALTI_DI_PAGINA = ("w:lastRenderedPageBreak", "w:br[@w:type = 'page']")


def da_word(file: Path) -> Iterator[Riga]:
    """Word: testate, paragrafi, tabelle e caselle di testo, con le note e i numeri automatici."""
    word = Word(file)
    margini = [riga for parte in word.parti("header|footer") for riga in word.righe(parte)]
    for riga in dict.fromkeys(margini):
        # Un'immagine che sta qui è su ogni pagina: è un logo, e non merita un avviso.
        if not (riga.avviso or NUMERO_DI_PAGINA.fullmatch(riga.testo)):
            yield riga
            yield Riga("")
    for parte in word.parti("document"):
        yield from word.righe(parte)


class Word(TestoDiWord):
    def righe(self, radice: Elemento) -> Iterator[Riga]:
        """Le righe del corpo, di una cella che fa da cornice o di una casella di testo."""
        for elemento in self.figli(radice, "p", "tbl"):
            if nome_di(elemento) == "p":
                yield from self.righe_del_paragrafo(elemento)
                yield from self.disegni(elemento)
                continue
            celle = self.griglia(elemento)
            if any(len(riga) > 1 for riga in celle) and not self.trova(elemento, ".//w:tbl"):
                yield from da_tabella(celle, intestata=self.puo_avere_un_intestazione(elemento))
                yield from self.disegni(elemento)
            else:  # una tabella di una colonna, o che ne contiene altre, è solo una cornice
                for cella in self.figli(elemento, "tc"):
                    yield from self.righe(cella)

    def righe_del_paragrafo(self, paragrafo: Elemento) -> Iterator[Riga]:
        testo = self.testo(paragrafo).rstrip()
        if not testo:
            return
        testo = self.numero(paragrafo) + testo
        if titolo := STILE_DI_TITOLO.fullmatch(self.proprieta(paragrafo, "w:name")):
            segni = "#" * (int(titolo[1] or 0) + 1)
            testo = f"{segni} {testo.lstrip()}"
        yield from map(Riga, f"{testo}\n".split("\n"))

    def puo_avere_un_intestazione(self, tabella: Elemento) -> bool:
        """Falso se in grassetto c'è solo la prima colonna, dall'alto in basso: i nomi stanno lì."""
        if self.trova(tabella, "w:tr/w:trPr/w:tblHeader"):
            return True
        for riga in list(self.figli(tabella, "tr"))[:2]:
            grassetti = [self.in_grassetto(cella) for cella in self.figli(riga, "tc")]
            if grassetti != [True] + [False] * (len(grassetti) - 1):
                return True
        return False

    def in_grassetto(self, cella: Elemento) -> bool:
        return any(self.acceso(tratto, "b") for tratto in self.figli(cella, "r"))

    def disegni(self, elemento: Elemento) -> Iterator[Riga]:
        """Il testo delle caselle, e un avviso per ogni immagine grande."""
        for disegno in self.figli(elemento, "drawing", "pict", "object"):
            for casella in self.figli(disegno, "txbxContent"):
                yield from self.righe(casella)
            if not self.trova(disegno, IMMAGINE_O_GRAFICO):
                continue
            misure = [int(n) * PUNTI_PER_EMU for n in self.trova(disegno, "*/*/@cx | */*/@cy")]
            misure += map(float, MISURA_IN_PUNTI.findall(" ".join(self.trova(disegno, "*/@style"))))
            larghezza, altezza = [*misure, math.inf, math.inf][:2]
            salti = [len(self.trova(disegno, f"preceding::{salto}")) for salto in SALTI_DI_PAGINA]
            yield from figura(larghezza, altezza, 1 + max(salti))

    def griglia(self, tabella: Elemento) -> list[list[str]]:
        """Le celle, ognuna nella sua colonna; una cella unita è ripetuta ovunque arrivi."""
        righe: list[list[str]] = []
        for riga in self.figli(tabella, "tr"):
            celle = [""] * int(self.valore(riga, "w:trPr/w:gridBefore/@w:val") or 0)
            for cella in self.figli(riga, "tc"):
                if righe and self.trova(cella, "w:tcPr/w:vMerge[not(@w:val = 'restart')]"):
                    # Quello della cella sopra.
                    testo = "".join(righe[-1][len(celle) : len(celle) + 1])
                else:
                    testo = self.paragrafi(cella)
                celle += [testo] * int(self.valore(cella, "w:tcPr/w:gridSpan/@w:val") or 1)
            righe.append(celle)
        return righe
