"""Il lettore dei PDF."""

from __future__ import annotations

import io
import math
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from attrezzi.base.errori import Errore
from attrezzi.documenti.pdf_parole import Pezzo, in_linee, parole_pdf, raddrizza, testo_pdf
from attrezzi.documenti.pdf_tabelle import SEGNO_DI_ELENCO, TabellaPdf, tabelle_con_bordi, tabelle_senza_bordi
from attrezzi.documenti.schede import NUMERO_DI_PAGINA, Riga, figura
from attrezzi.documenti.tabelle import da_tabella

if TYPE_CHECKING:
    import liteparse
    from pdfplumber.page import Page


TABELLA_DUBBIA = "non sono sicuro di una tabella. Controllala con --letti, oppure salvala in Excel o in CSV."
PAGINA_DUBBIA = "parte del testo è illeggibile. Usa il documento originale, o esportalo di nuovo in PDF."


def da_pdf(file: Path) -> Iterator[Riga]:
    """PDF: i paragrafi e le tabelle di ogni pagina, nell'ordine in cui li legge una persona."""
    import pdfplumber
    from liteparse import LiteParse

    byte = raddrizza(file)
    lettore = LiteParse(
        ocr_enabled=False,  # scaricherebbe i suoi modelli dalla rete
        skip_diagonal_text=True,  # le filigrane
        render_form_fields=True,
        keep_headers_footers=True,
        extract_blocks=True,
        emit_word_boxes=True,
        include_complexity=True,
        max_pages=1_000_000,
        quiet=True,
    )
    margini: set[tuple[str, int]] = set()
    colonne: list[str] = []  # quelle di una tabella arrivata in fondo alla pagina
    with pdfplumber.open(io.BytesIO(byte)) as pdf:
        for n, (pagina, letta) in enumerate(zip(pdf.pages, lettore.parse(byte).pages, strict=True), start=1):
            pezzi = parole_pdf(letta, pagina)
            yield from non_letto(file, pagina, letta)
            pezzi = senza_margini(pezzi, n, margini)
            tabelle: list[TabellaPdf] = []
            for cerca in (partial(tabelle_con_bordi, pagina), tabelle_senza_bordi):
                tabelle += cerca(pezzi)
                pezzi = [p for p in pezzi if not any(tabella.area.contiene(*p.centro) for tabella in tabelle)]
            di_prima, colonne = colonne, []
            for area, celle, _ in sorted(tabelle, key=lambda tabella: tabella.area.alto):
                if area.alto < pagina.height * 0.15 and len(di_prima) == len(celle[0]) and di_prima != celle[0]:
                    celle.insert(0, di_prima)
                colonne = celle[0] if area.basso > pagina.height * 0.85 else []
            yield from in_ordine_di_lettura(letta, pezzi, tabelle)
            pagina.close()


def non_letto(file: Path, pagina: Page, letta: liteparse.ParsedPage) -> Iterator[Riga]:
    """Gli avvisi per le immagini e per il testo indecifrabile. Una scansione ferma tutto."""
    testo, n = "".join(voce.text for voce in letta.text_items), letta.page_num
    area = sum(immagine["width"] * immagine["height"] for immagine in pagina.images)
    if len(testo) < 50 and area > pagina.width * pagina.height / 2 or not testo and (area or pagina.curves):
        raise Errore(f"La pagina {n} di {file} è una scansione: passala a un programma OCR o usa l'originale.")
    yield from (riga for immagine in pagina.images for riga in figura(immagine["width"], immagine["height"], n))
    dritte = sum(min(map(abs, c["matrix"][:2])) < 0.01 and not c["text"].isspace() for c in pagina.chars)
    strane = len(re.findall("[\ufffd\ue000-\uf000]", testo))
    if len(testo) < dritte / 3 or strane > 3 or (letta.complexity and letta.complexity.is_garbled):
        yield Riga("", n, avviso=PAGINA_DUBBIA)


def senza_margini(pezzi: list[Pezzo], pagina: int, visti: set[tuple[str, int]]) -> list[Pezzo]:
    """Toglie il numero di pagina, e la prima o l'ultima linea se c'era già in una pagina precedente."""
    linee = in_linee(pezzi)
    for linea in linee[:1] + linee[1:][-1:]:
        for voce in linea:
            numero, posto = re.fullmatch(NUMERO_DI_PAGINA, voce.testo), (voce.testo, round(voce.alto))
            if (numero and numero[2] == str(pagina) and (numero[1] or len(linea) == 1)) or (
                posto in visti and len(linea) == 1
            ):
                pezzi = [pezzo for pezzo in pezzi if not voce.contiene(*pezzo.centro)]
            visti.add(posto)
    return pezzi


def in_ordine_di_lettura(letta: liteparse.ParsedPage, pezzi: list[Pezzo], tabelle: list[TabellaPdf]) -> Iterator[Riga]:
    """Segue i blocchi di LiteParse, che riconosce colonne e paragrafi; ciò che ne resta fuori va in fondo."""
    n, lati = letta.page_num, [(b.kind, b.bbox) for b in letta.blocks or [] if b.bbox]
    aree = [Pezzo(tipo, r.x, r.y, r.x + r.width, r.y + r.height) for tipo, r in lati]
    fin_qui, chiuso = math.inf, True
    for area in [*aree, Pezzo("", -math.inf, -math.inf, math.inf, math.inf)]:
        for tabella in sorted(tabelle, key=lambda tabella: tabella.area.alto):
            if tabella.area.centro[1] < area.basso and tabella.area.sinistra < area.destra:
                tabelle.remove(tabella)
                yield from da_tabella(tabella.celle, pagina=n)
                yield from [Riga("", n, avviso=TABELLA_DUBBIA)] * tabella.dubbia
        if dentro := [pezzo for pezzo in pezzi if area.contiene(*pezzo.centro)]:
            pezzi = [pezzo for pezzo in pezzi if not area.contiene(*pezzo.centro)]
            divise = [
                linea for linea in in_linee(dentro) if linea[1:] and not re.fullmatch(SEGNO_DI_ELENCO, linea[0].testo)
            ]
            if len(divise) > (1 if area.testo == "table" else 2):
                yield Riga("", n, avviso=TABELLA_DUBBIA)
            # LiteParse può chiudere un blocco a metà frase, dove finisce un grassetto, una colonna o la pagina.
            if not chiuso and area.alto - fin_qui > (dentro[0].basso - dentro[0].alto) / 2:
                yield Riga("", n)
            testo, fin_qui = testo_pdf(dentro), area.basso
            chiuso = testo.endswith((".", "!", "?"))
            yield from (Riga(riga, n) for riga in (testo + "\n" * chiuso).split("\n"))
