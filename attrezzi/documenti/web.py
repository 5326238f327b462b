"""Il lettore delle pagine web salvate. Dalla rete non scarica niente."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from attrezzi.base.disco import leggi_file
from attrezzi.documenti.schede import Riga, figura, in_apice
from attrezzi.documenti.tabelle import da_tabella
from attrezzi.documenti.web_nascosti import togli_il_contorno

if TYPE_CHECKING:
    from lxml.html import HtmlElement

TITOLI_HTML = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCCHI_HTML = set(
    """p div section article main header footer aside address blockquote pre ul ol li dl dt dd
    figure figcaption details summary form fieldset table caption thead tbody tfoot tr td th hr
    center body""".split()
).union(TITOLI_HTML)
PUNTI_PER_PIXEL = 0.75
MAX_CELLE_UNITE = 100
INCORPORATO = "c'è un documento incorporato, che non leggo. Se serve, salvalo a parte."


def da_html(file: Path) -> Iterator[Riga]:
    """HTML: titoli, paragrafi, elenchi e tabelle, senza menu né parti nascoste."""
    from lxml import html

    lettore = html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    pagina = html.document_fromstring(f"{leggi_file(file)}<p>".encode(), lettore)
    togli_il_contorno(pagina)
    yield from righe_html(pagina)
    for immagine in pagina.iter("img"):
        larghezza = misura_html(immagine, "width", 0) * PUNTI_PER_PIXEL
        altezza = misura_html(immagine, "height", 0) * PUNTI_PER_PIXEL
        yield from figura(larghezza, altezza)
    if pagina.xpath("//embed | //object | //frame | //iframe[contains(@src, '.pdf')]"):
        yield Riga("", avviso=INCORPORATO)


def misura_html(elemento: HtmlElement, nome: str, predefinita: int) -> int:
    scritta = elemento.get(nome, "").strip().removesuffix("px")
    return int(scritta) if scritta.isdecimal() else predefinita


def righe_html(elemento: HtmlElement) -> Iterator[Riga]:
    """Il testo scorre finché non incontra un blocco, che va a capo."""
    testo = segno_di_voce(elemento) + su_una_linea(elemento.text)
    for figlio in elemento:
        if figlio.tag in BLOCCHI_HTML or any(e.tag in BLOCCHI_HTML for e in figlio.iter()):
            dentro = list(righe_del_blocco(figlio))
            if dentro and testo.strip() and testo.strip() == segno_di_voce(elemento).strip():
                dentro[0] = dentro[0]._replace(testo=testo + dentro[0].testo)  # <li><p>...
                testo = ""
            yield from linee_di(testo)
            yield from dentro
            testo = ""
        else:
            testo += testo_html(figlio, testo)
        testo += su_una_linea(figlio.tail)
    yield from linee_di(testo)


def righe_del_blocco(blocco: HtmlElement) -> Iterator[Riga]:
    if blocco.tag in TITOLI_HTML:
        if titolo := " ".join(testo_html(blocco).split()):
            yield Riga(f"{'#' * int(blocco.tag[1])} {titolo}")
    elif blocco.tag == "pre":
        yield from map(Riga, blocco.text_content().splitlines())
    elif blocco.tag == "table" and e_di_dati(blocco):
        titolo = " ".join(" ".join(testo_html(c) for c in blocco.findall("caption")).split())
        righe = blocco.findall(".//tr")
        voci_a_sinistra = all(riga.xpath("*[1][self::th] and td") for riga in righe)
        yield from da_tabella(griglia_html(righe), titolo, intestata=not voci_a_sinistra)
    else:
        yield from righe_html(blocco)
    if blocco.tag in ("p", "ul", "ol", "dl", "table", "section", "article") or len(blocco) > 1:
        yield Riga("")


def segno_di_voce(elemento: HtmlElement) -> str:
    """Il trattino, o il numero che il browser scrive davanti a una voce di elenco."""
    if elemento.tag != "li":
        return ""
    lista = elemento.getparent()
    if lista.tag != "ol":
        return "- "
    numero = misura_html(lista, "start", 1) + len(list(elemento.itersiblings("li", preceding=True)))
    rientro = "  " * len(list(lista.iterancestors("li")))
    return f"{rientro}{misura_html(elemento, 'value', numero)}. "


def su_una_linea(testo: str | None) -> str:
    """Nel codice di una pagina, un a capo vale uno spazio."""
    return (testo or "").replace("\n", " ")


def linee_di(testo: str) -> Iterator[Riga]:
    if testo.strip(" -\n\t"):
        for linea in testo.strip().split("\n"):
            yield Riga(" ".join(linea.split()))


def testo_html(elemento: HtmlElement, prima: str = "") -> str:
    if elemento.tag == "br":
        return "\n"
    if elemento.tag == "input" and elemento.get("type") == "checkbox":
        return "☐ " if elemento.get("checked") is None else "☒ "
    testo = su_una_linea(elemento.text)
    for figlio in elemento:
        testo += testo_html(figlio, prima + testo) + su_una_linea(figlio.tail)
    if elemento.tag == "sup":
        return in_apice(prima, testo)
    # Due elementi attaccati, come una voce e il suo prezzo, di solito li separa lo stile.
    vicino = elemento.getprevious()
    con_uno_stile = elemento.tag == "span" and elemento.get("class")
    attaccato = con_uno_stile and vicino is not None and not vicino.tail
    return f" {testo}" if attaccato or elemento.tag in BLOCCHI_HTML else testo


def e_di_dati(tabella: HtmlElement) -> bool:
    """Una tabella che contiene titoli o altre tabelle serve solo a impaginare."""
    if tabella.xpath(".//table | .//h1 | .//h2"):
        return False
    return len(tabella.xpath(".//tr[count(td | th) > 1]")) > 1


def griglia_html(righe: list[HtmlElement]) -> list[list[str]]:
    """Le celle, ognuna nella sua colonna; una cella unita è ripetuta ovunque arrivi."""
    griglia: list[dict[int, str]] = [{} for _ in righe]
    for r, riga in enumerate(righe):
        c = 0
        for cella in riga.xpath("td | th"):
            while c in griglia[r]:
                c += 1
            larga = min(misura_html(cella, "colspan", 1), MAX_CELLE_UNITE)
            alta = max(misura_html(cella, "rowspan", 1), 1)
            for coperta in griglia[r : r + alta]:
                coperta.update(dict.fromkeys(range(c, c + larga), testo_html(cella)))
    return [[celle.get(c, "") for c in range(max(celle, default=0) + 1)] for celle in griglia]
