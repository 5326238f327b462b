"""Le parti di un file Word, i suoi stili e i numeri automatici, che nel testo non sono scritti."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrezzi.documenti.office import parti_di

if TYPE_CHECKING:
    from lxml.etree import _Element as Elemento


class StiliDiWord:
    def __init__(self, file: Path) -> None:
        from lxml import etree

        # I collegamenti tra le parti non servono, così uno rotto non fa danni.
        parti, lettore = parti_di(file), etree.XMLParser(resolve_entities=False)
        self.xml = {n: etree.fromstring(x, lettore) for n, x in parti.items() if re.fullmatch(r"word/\w+\.xml", n)}
        if not self.parti("document"):
            raise ValueError("non contiene un documento Word")
        self.spazi = {"w": self.parti("document")[0].tag[1:].partition("}")[0]}
        stili = [stile for parte in self.parti("styles") for stile in self.trova(parte, "w:style")]
        self.stili = {"".join(self.trova(stile, "@w:styleId")): stile for stile in stili}
        self.contatori: dict[str, dict[int, int]] = defaultdict(dict)

    def parti(self, nomi: str) -> list[Elemento]:
        return [xml for nome, xml in sorted(self.xml.items()) if re.fullmatch(rf"word/({nomi})\d*\.xml", nome)]

    def trova(self, elemento: Elemento, percorso: str) -> list[Any]:  # XPath dà elementi oppure testi
        return elemento.xpath(percorso, namespaces=self.spazi)

    def proprieta(self, elemento: Elemento, percorso: str) -> str:
        """Il valore di una proprietà, cercato sull'elemento e poi nei suoi stili."""
        da_vedere = [elemento]
        for dove in islice(da_vedere, 20):
            if trovata := self.trova(dove, percorso):
                return "".join(self.trova(trovata[0], "@w:val")) or "true"
            nomi = self.trova(dove, "w:rPr/w:rStyle/@w:val | w:basedOn/@w:val")
            nomi += self.trova(dove, "ancestor-or-self::w:p[1]/w:pPr/w:pStyle/@w:val")
            da_vedere += [self.stili[nome] for nome in nomi if nome in self.stili]
        return ""

    def numero(self, paragrafo: Elemento) -> str:
        """Il numero che Word mostra davanti a un paragrafo: va ricontato."""
        lista, rientro = (int(self.proprieta(paragrafo, f"w:pPr/w:numPr/w:{n}") or 0) for n in ("numId", "ilvl"))
        if not (lista and self.parti("numbering")):
            return ""
        cerca = partial(self.trova, self.parti("numbering")[0])
        modello = "".join(cerca(f"w:num[@w:numId={lista}]/w:abstractNumId/@w:val"))

        def regola(n: int, nome: str) -> str:
            propria = f"w:num[@w:numId={lista}]/w:lvlOverride[@w:ilvl={n}]/w:lvl/w:{nome}/@w:val"
            ereditata = f"w:abstractNum[@w:abstractNumId={int(modello or -1)}]/w:lvl[@w:ilvl={n}]/w:{nome}/@w:val"
            return "".join(cerca(propria) or cerca(ereditata))

        # Le liste dello stesso modello continuano il conto, a meno che non dicano da dove ripartire.
        riparte = cerca(f"w:num[@w:numId={lista}]/w:lvlOverride[@w:ilvl={rientro}]/w:startOverride/@w:val")
        conto = self.contatori[f"lista {lista}" if riparte else modello]
        conto[rientro] = conto.get(rientro, int((riparte or [regola(rientro, "start") or 1])[0]) - 1) + 1
        for interno in [n for n in conto if n > rientro]:
            del conto[interno]

        def cifra(segnaposto: re.Match[str]) -> str:
            n = int(segnaposto[1]) - 1
            return (
                chr(ord("a") + (conto.get(n, 1) - 1) % 26) if "Letter" in regola(n, "numFmt") else str(conto.get(n, 1))
            )

        etichetta = (
            "-" if regola(rientro, "numFmt") == "bullet" else re.sub(r"%(\d)", cifra, regola(rientro, "lvlText"))
        )
        return f"{'  ' * rientro}{etichetta} "
