"""Il lettore dei documenti Word."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from attrezzi.base.errori import Errore
from attrezzi.documenti.schede import Riga
from attrezzi.documenti.tabelle import da_tabella


def da_word(file: Path) -> Iterator[Riga]:
    """Word: paragrafi e tabelle, con le note, i titoli e i numeri che Word mette da solo."""
    import docx
    from docx.table import Table
    from docx.text.paragraph import Paragraph

    def testo_di(elemento: Any) -> str:  # comprende le revisioni inserite, che python-docx salta
        pezzi = elemento.xpath(".//w:p | .//w:r[not(ancestor::w:moveFrom or ancestor::w:del or ancestor::w:pict)]")
        return "".join("\n" if pezzo.tag.endswith("}p") else pezzo.text for pezzo in pezzi)

    documento = docx.Document(str(file))
    incorpora_note(documento)
    contatori: dict[str, dict[int, int]] = defaultdict(dict)
    if not testo_di(documento.element.body).strip() and documento.element.xpath(".//w:drawing | .//w:pict"):
        raise Errore(f"{file} contiene solo immagini: passale a un programma OCR o usa l'originale.")
    for elemento in documento.element.xpath("(.//w:p | .//w:tbl)[not(ancestor::w:tbl or ancestor::w:p)]"):
        if elemento.tag.endswith("}tbl"):
            celle = [[testo_di(cella._tc) for cella in riga.cells] for riga in Table(elemento, documento).rows]
            if max(map(len, celle), default=0) > 1:
                yield from da_tabella(celle)
            else:  # una tabella di una colonna è solo una cornice
                yield from map(Riga, testo_di(elemento).split("\n"))
            continue
        stile = Paragraph(elemento, documento).style
        titolo = re.fullmatch(r"Title|Heading ([1-5])", (stile and stile.name) or "")
        segni = "#" * (int(titolo[1] or 0) + 1) + " " if titolo else ""
        numero = numero_automatico(documento, elemento, stile, contatori)
        if testo := f"{numero}{testo_di(elemento)}".rstrip():
            yield from map(Riga, f"{segni}{testo.lstrip() if segni else testo}\n".split("\n"))


def incorpora_note(documento: Any) -> None:
    """Scrive ogni nota, tra parentesi, al posto del suo richiamo: spesso è l'eccezione alla regola."""
    from docx.oxml import parse_xml
    from docx.oxml.ns import qn

    for tipo in ("footnote", "endnote"):
        parti = [legame.target_part for legame in documento.part.rels.values() if legame.reltype.endswith(f"/{tipo}s")]
        note = {nota.get(qn("w:id")): nota for parte in parti for nota in parse_xml(parte.blob)}
        for richiamo in documento.element.xpath(f".//w:{tipo}Reference"):
            paragrafi = note[richiamo.get(qn("w:id"))].iter(qn("w:p"))
            testo = " ".join("".join(pezzo.text or "" for pezzo in p.iter(qn("w:t"))) for p in paragrafi)
            richiamo.getparent().add_t(f" ({testo.strip()})")


def numero_automatico(documento: Any, paragrafo: Any, stile: Any, contatori: dict[str, dict[int, int]]) -> str:
    """Il numero che Word mostra davanti a un paragrafo: nel file non è scritto, va ricontato."""
    elementi = [paragrafo]
    while stile is not None and len(elementi) < 10:
        elementi, stile = [*elementi, stile.element], stile.base_style
    lista, rientro = (
        next((int(v) for e in elementi for v in e.xpath(f"w:pPr/w:numPr/w:{nome}/@w:val")), 0)
        for nome in ("numId", "ilvl")
    )
    if not lista:
        return ""
    cerca = documento.part.numbering_part.element.xpath
    modello = "".join(cerca(f"w:num[@w:numId={lista}]/w:abstractNumId/@w:val"))

    def regola(n: int, nome: str) -> str:
        propria = f"w:num[@w:numId={lista}]/w:lvlOverride[@w:ilvl={n}]/w:lvl/w:{nome}/@w:val"
        ereditata = f"w:abstractNum[@w:abstractNumId={int(modello or -1)}]/w:lvl[@w:ilvl={n}]/w:{nome}/@w:val"
        return "".join(cerca(propria) or cerca(ereditata))

    # Le liste dello stesso modello continuano il conto, a meno che non dicano da dove ripartire.
    riparte = cerca(f"w:num[@w:numId={lista}]/w:lvlOverride[@w:ilvl={rientro}]/w:startOverride/@w:val")
    conto = contatori[f"lista {lista}" if riparte else modello]
    conto[rientro] = conto.get(rientro, int((riparte or [regola(rientro, "start") or 1])[0]) - 1) + 1
    for interno in [n for n in conto if n > rientro]:
        del conto[interno]

    def cifra(segnaposto: re.Match[str]) -> str:
        n = int(segnaposto[1]) - 1
        return chr(ord("a") + (conto.get(n, 1) - 1) % 26) if "Letter" in regola(n, "numFmt") else str(conto.get(n, 1))

    etichetta = "-" if regola(rientro, "numFmt") == "bullet" else re.sub(r"%(\d)", cifra, regola(rientro, "lvlText"))
    return f"{'  ' * rientro}{etichetta} "
