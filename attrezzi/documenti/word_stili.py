"""Le parti di un file Word, i suoi stili e i numeri automatici, che nel testo non sono scritti."""

from __future__ import annotations

import io
import re
from collections import defaultdict
from itertools import islice
from pathlib import Path
from string import ascii_lowercase
from typing import TYPE_CHECKING, Any

from attrezzi.documenti.office import parti_di

if TYPE_CHECKING:
    from lxml.etree import _Element as Elemento

PARTE_DI_WORD = re.compile(r"word/(\w+?)\d*\.xml")  # «word/header2.xml» è una parte «header»
POSTO_DI_UN_NUMERO = re.compile(r"%(\d)")  # in «Art. %1»
MAX_STILI = 20  # uno stile può discendere da sé stesso


class StiliDiWord:
    def __init__(self, file: Path | io.BytesIO) -> None:
        from lxml import etree

        # I collegamenti tra le parti non servono, così uno rotto non fa danni.
        lettore = etree.XMLParser(resolve_entities=False)
        self.xml = {}
        for nome, xml in sorted(parti_di(file).items()):
            if PARTE_DI_WORD.fullmatch(nome):
                self.xml[nome] = etree.fromstring(xml, lettore)
        if not self.parti("document"):
            raise ValueError("non contiene un documento Word")
        self.spazi = {"w": etree.QName(self.parti("document")[0]).namespace}
        stili = [stile for parte in self.parti("styles") for stile in self.trova(parte, "w:style")]
        self.stili = {self.valore(stile, "@w:styleId"): stile for stile in stili}
        self.contatori: dict[str, dict[int, int]] = defaultdict(dict)

    def parti(self, nomi: str) -> list[Elemento]:
        """Quelle di un tipo, o di più tipi: «header|footer»."""
        tipi = nomi.split("|")
        return [xml for nome, xml in self.xml.items() if PARTE_DI_WORD.sub(r"\1", nome) in tipi]

    def trova(self, elemento: Elemento, percorso: str) -> list[Any]:  # XPath dà elementi o testi
        return elemento.xpath(percorso, namespaces=self.spazi)

    def valore(self, elemento: Elemento, percorso: str) -> str:
        return "".join(self.trova(elemento, percorso))

    def proprieta(self, elemento: Elemento, percorso: str) -> str:
        """Il valore di una proprietà, cercato sull'elemento e poi nei suoi stili."""
        da_vedere = [elemento]
        for dove in islice(da_vedere, MAX_STILI):
            if trovata := self.trova(dove, percorso):
                return self.valore(trovata[0], "@w:val") or "true"
            nomi = self.trova(dove, "w:rPr/w:rStyle/@w:val | w:basedOn/@w:val")
            nomi += self.trova(dove, "ancestor-or-self::w:p[1]/w:pPr/w:pStyle/@w:val")
            da_vedere += [self.stili[nome] for nome in nomi if nome in self.stili]
        return ""

    def numero(self, paragrafo: Elemento) -> str:
        """Il numero che Word mostra davanti a un paragrafo: va ricontato."""
        lista = int(self.proprieta(paragrafo, "w:pPr/w:numPr/w:numId") or 0)
        rientro = int(self.proprieta(paragrafo, "w:pPr/w:numPr/w:ilvl") or 0)
        if not (lista and self.parti("numbering")):
            return ""
        conto = self.conta(lista, rientro)

        def cifra(segnaposto: re.Match[str]) -> str:
            livello = int(segnaposto[1]) - 1
            numero = conto.get(livello, 1)
            if "Letter" in self.regola(lista, livello, "numFmt"):
                return ascii_lowercase[(numero - 1) % len(ascii_lowercase)]
            return str(numero)

        if self.regola(lista, rientro, "numFmt") == "bullet":
            etichetta = "-"
        else:
            etichetta = POSTO_DI_UN_NUMERO.sub(cifra, self.regola(lista, rientro, "lvlText"))
        return f"{'  ' * rientro}{etichetta} "

    def conta(self, lista: int, rientro: int) -> dict[int, int]:
        """Le liste dello stesso modello continuano il conto, se non dicono da dove ripartire."""
        riparte = self.della_lista(lista, f"w:lvlOverride[@w:ilvl={rientro}]/w:startOverride")
        modello = self.della_lista(lista, "w:abstractNumId")
        conto = self.contatori[f"lista {lista}" if riparte else modello]
        primo = int(riparte or self.regola(lista, rientro, "start") or 1)
        conto[rientro] = conto.get(rientro, primo - 1) + 1
        for interno in [livello for livello in conto if livello > rientro]:
            del conto[interno]
        return conto

    def della_lista(self, lista: int, percorso: str) -> str:
        return self.valore(self.parti("numbering")[0], f"w:num[@w:numId={lista}]/{percorso}/@w:val")

    def regola(self, lista: int, livello: int, nome: str) -> str:
        """Quella della lista, se ne ha una sua; se no, quella del suo modello."""
        if propria := self.della_lista(lista, f"w:lvlOverride[@w:ilvl={livello}]/w:lvl/w:{nome}"):
            return propria
        modello = int(self.della_lista(lista, "w:abstractNumId") or -1)
        percorso = f"w:abstractNum[@w:abstractNumId={modello}]/w:lvl[@w:ilvl={livello}]/w:{nome}"
        return self.valore(self.parti("numbering")[0], f"{percorso}/@w:val")
