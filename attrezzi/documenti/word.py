"""Il lettore dei documenti Word: ciò che si vede sulla pagina, e nient'altro."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from attrezzi.documenti.office import PUNTI_PER_EMU
from attrezzi.documenti.schede import NUMERO_DI_PAGINA, Riga, figura, in_apice
from attrezzi.documenti.tabelle import da_tabella
from attrezzi.documenti.word_stili import StiliDiWord

if TYPE_CHECKING:
    from lxml.etree import _Element as Elemento


# Le revisioni tolte, la copia di riserva dei disegni e il «Fare clic qui» dei campi lasciati vuoti.
INVISIBILE = """ancestor::w:del or ancestor::w:moveFrom or ancestor::w:tr[w:trPr/w:del]
    or ancestor::*[local-name() = 'Fallback'] or ancestor::w:sdt[w:sdtPr/w:showingPlcHdr]"""
SEGNI_DI_WORD = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def da_word(file: Path) -> Iterator[Riga]:
    """Word: testate, paragrafi, tabelle e caselle di testo, con le note e i numeri che Word mette da solo."""
    word = Word(file)
    margini = [riga for parte in word.parti("header|footer") for riga in word.righe(parte)]
    margini = [riga for riga in dict.fromkeys(margini) if not re.fullmatch(NUMERO_DI_PAGINA, riga.testo) or riga.avviso]
    yield from (pezzo for riga in margini for pezzo in (riga, Riga("")))
    for parte in word.parti("document"):
        yield from word.righe(parte)


class Word(StiliDiWord):
    def righe(self, radice: Elemento) -> Iterator[Riga]:
        """Le righe del corpo, di una cella che fa da cornice o di una casella di testo."""
        for elemento in self.figli(radice, "p", "tbl"):
            if elemento.tag.endswith("}p"):
                titolo = re.fullmatch(r"(?i)title|heading ([1-5])", self.proprieta(elemento, "w:name"))
                segni = "#" * (int(titolo[1] or 0) + 1) + " " if titolo else ""
                if testo := self.testo(elemento).rstrip():
                    testo = self.numero(elemento) + testo
                    yield from map(Riga, f"{segni}{testo.lstrip() if segni else testo}\n".split("\n"))
            elif max(map(len, celle := self.griglia(elemento)), default=0) > 1 and not self.trova(elemento, ".//w:tbl"):
                yield from da_tabella(celle)
            else:  # una tabella di una colonna, o che ne contiene altre, è solo una cornice
                yield from (riga for cella in self.figli(elemento, "tc") for riga in self.righe(cella))
                continue
            yield from self.disegni(elemento)

    def disegni(self, elemento: Elemento) -> Iterator[Riga]:
        """Il testo delle caselle, e un avviso per ogni immagine grande."""
        for disegno in self.figli(elemento, "drawing", "pict", "object"):
            for casella in self.figli(disegno, "txbxContent"):
                yield from self.righe(casella)
            if self.trova(disegno, ".//*[contains(' blip imagedata chart relIds ', concat(' ', local-name(), ' '))]"):
                misure = [int(n) * PUNTI_PER_EMU for n in self.trova(disegno, "*/*/@cx | */*/@cy")]
                stile = re.findall(r"(?:width|height):([\d.]+)pt", " ".join(self.trova(disegno, "*/@style")))
                larghezza, altezza = [*misure, *map(float, stile), math.inf, math.inf][:2]
                salti = ("w:lastRenderedPageBreak", "w:br[@w:type = 'page']")
                pagina = 1 + max(len(self.trova(disegno, f"preceding::{salto}")) for salto in salti)
                yield from figura(larghezza, altezza, pagina)

    def figli(self, radice: Elemento, *nomi: str) -> Iterator[Elemento]:
        """I primi discendenti visibili con uno di questi nomi, anche dentro controlli e collegamenti."""
        for figlio in radice.iterchildren("{*}*"):
            if figlio.tag.rpartition("}")[2] not in nomi:
                yield from self.figli(figlio, *nomi)
            elif nomi == ("tc",) or not self.trova(figlio, f"self::*[{INVISIBILE}]"):  # una cella vuota tiene il posto
                yield figlio

    def testo(self, elemento: Elemento) -> str:
        testo = ""
        for tratto in self.figli(elemento, "r"):
            stile = partial(self.proprieta, tratto)
            if any(stile(f"w:rPr/w:{nome}") not in ("", "0", "false") for nome in ("strike", "dstrike", "vanish")):
                continue
            pezzo = "".join(self.pezzo(figlio) for figlio in tratto.iterchildren("{*}*"))
            in_alto = stile("w:rPr/w:vertAlign") == "superscript" or stile("w:rPr/w:position").strip("0").isdigit()
            testo += in_apice(testo, pezzo) if in_alto else pezzo
        return testo

    def pezzo(self, elemento: Elemento) -> str:
        """Il testo di un pezzo. Una nota va tra parentesi al posto del richiamo: spesso è l'eccezione alla regola."""
        nome = elemento.tag.rpartition("}")[2]
        if nome in ("footnoteReference", "endnoteReference"):
            cercata = f"*[@w:id = {int(self.trova(elemento, '@w:id')[0])}]"
            note = [n for parte in self.parti(nome.replace("Reference", "s")) for n in self.trova(parte, cercata)]
            return "".join(f" ({self.paragrafi(nota)})" for nota in note)
        return elemento.text or "" if nome == "t" else SEGNI_DI_WORD.get(nome, "")

    def paragrafi(self, elemento: Elemento) -> str:
        return " ".join(map(self.testo, self.figli(elemento, "p"))).strip()

    def griglia(self, tabella: Elemento) -> list[list[str]]:
        """Le celle, ognuna nella sua colonna; una cella unita è ripetuta ovunque arrivi."""
        righe: list[list[str]] = []
        for riga in self.figli(tabella, "tr"):
            celle = [""] * int("".join(self.trova(riga, "w:trPr/w:gridBefore/@w:val")) or 0)
            for cella in self.figli(riga, "tc"):
                continua = righe and self.trova(cella, "w:tcPr/w:vMerge[not(@w:val = 'restart')]")
                testo = "".join(righe[-1][len(celle) :][:1]) if continua else self.paragrafi(cella)
                celle += [testo] * int("".join(self.trova(cella, "w:tcPr/w:gridSpan/@w:val")) or 1)
            righe.append(celle)
        return righe
