"""Il lettore dei PDF: prima di tutto il testo, e un controllo che non se ne perda."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from attrezzi.base.errori import Errore
from attrezzi.base.parole import parole
from attrezzi.base.terminale import a_lotti
from attrezzi.base.testo import MAX_TESTO
from attrezzi.documenti.pdf_elenchi import Zona, separa_elenchi
from attrezzi.documenti.pdf_pagine import Pagine, senza_sommario
from attrezzi.documenti.pdf_parole import Pezzo, ricomposto, testo_pdf
from attrezzi.documenti.pdf_reparti import Brano, per_reparto, reparti_di, titolo_in
from attrezzi.documenti.pdf_tabelle import (
    TabellaPdf,
    blocchi_di,
    sembra_una_tabella,
    tabelle_con_bordi,
)
from attrezzi.documenti.pdf_titoli import titolo_della_tabella
from attrezzi.documenti.pdf_vista import parole_pdf, raddrizza, testo_nel_file
from attrezzi.documenti.schede import Riga
from attrezzi.documenti.tabelle import da_tabella

if TYPE_CHECKING:
    import liteparse
    from pdfplumber.page import Page

TABELLA_DUBBIA = (
    "non sono sicuro di una tabella. Controllala con --letti, oppure salvala in Excel o in CSV."
)
PAGINA_DUBBIA = (
    "parte del testo è illeggibile. Usa il documento originale, o esportalo di nuovo in PDF."
)
LINEE_MESCOLATE = (
    "alcune linee si sono mescolate. Controllale con --letti, oppure usa il documento originale."
)
PAROLE_IN_FILA = 5
MIN_MESCOLATE = 2  # una sola può essere l'intestazione tolta, o avere una parola barrata
PAGINE_PER_VOLTA = 10
CARATTERE_IGNOTO = re.compile("[\ufffd\ue000-\uf000]")
MAX_IGNOTI = 3
COLONNE_SENZA_NOME = 3
NUMERO_COMPOSTO = re.compile(r"\d+[.,:]\d+")  # «11.50», «7:15»


class FineDiUnElenco:
    """Ciò che si legge dopo non ne è il seguito."""


Blocco = TabellaPdf | Brano | FineDiUnElenco


def da_pdf(file: Path) -> Iterator[Riga]:
    """PDF: i paragrafi e le tabelle di ogni pagina, nell'ordine in cui li legge una persona."""
    import pdfplumber

    byte = raddrizza(file)
    pagine = Pagine()
    righe: list[Riga] = []
    with pdfplumber.open(io.BytesIO(byte)) as pdf:
        for lotto in a_lotti(pdf.pages, f"Leggo le pagine di {file.name}", PAGINE_PER_VOLTA):
            for pagina, letta in zip(lotto, con_liteparse(byte, lotto), strict=True):
                righe += leggi_pagina(pagina, letta, pagine)
                pagina.close()
            if sum(len(riga.testo) for riga in righe) > MAX_TESTO:
                break
    avvisi = list(pagine.avvisi_sulle_immagini())
    if avvisi and not any(riga.testo for riga in righe):
        raise Errore(f"{file} è una scansione: passala a un programma OCR o usa l'originale.")
    yield from senza_sommario(righe)
    yield from avvisi


def con_liteparse(byte: bytes, lotto: list[Page]) -> list[liteparse.ParsedPage]:
    from liteparse import LiteParse

    lettore = LiteParse(
        ocr_enabled=False,  # scaricherebbe i suoi modelli dalla rete
        skip_diagonal_text=True,  # le filigrane
        render_form_fields=True,
        keep_headers_footers=True,
        emit_word_boxes=True,
        include_complexity=True,
        target_pages=f"{lotto[0].page_number}-{lotto[-1].page_number}",
        quiet=True,
    )
    return lettore.parse(byte).pages


def leggi_pagina(pagina: Page, letta: liteparse.ParsedPage, pagine: Pagine) -> list[Riga]:
    """Se nel ricostruire tabelle e colonne si perde qualcosa, valgono le linee così come sono."""
    riscontro = testo_nel_file(pagina)
    numero = pagina.page_number
    pezzi = pagine.senza_margini(parole_pdf(letta, pagina, riscontro), numero)
    pagine.annota_immagini(pagina, pezzi)
    righe = list(impaginata(pagina, pezzi, pagine))
    if manca_qualcosa(pezzi, righe):
        righe = list(come_testo(pezzi, numero))
    if e_illeggibile(pagina, letta) or ha_numeri_spezzati(riscontro, righe):
        righe.append(Riga("", numero, avviso=PAGINA_DUBBIA))
    elif ha_linee_mescolate(letta, righe):
        righe.append(Riga("", numero, avviso=LINEE_MESCOLATE))
    return righe


def impaginata(pagina: Page, pezzi: list[Pezzo], pagine: Pagine) -> Iterator[Riga]:
    for blocco in blocchi_della_pagina(pagina, pezzi):
        if isinstance(blocco, TabellaPdf):
            yield Riga("", pagina.page_number)  # il testo sopra non continua in quello sotto
            yield from come_tabella(pagine.con_il_seguito(blocco, pagina), pagina.page_number)
        elif isinstance(blocco, FineDiUnElenco):
            yield Riga("", pagina.page_number)
            # Un titolo scritto sopra un elenco poteva valere anche per quello accanto.
            yield Riga("", pagina.page_number, avviso=TABELLA_DUBBIA)
        else:
            yield from come_testo(blocco.pezzi, pagina.page_number, blocco.titolo)


def blocchi_della_pagina(pagina: Page, pezzi: list[Pezzo]) -> Iterator[Blocco]:
    """Le tabelle con i bordi dividono la pagina in fasce, che si leggono dall'alto."""
    tabelle = sorted(tabelle_con_bordi(pagina, pezzi), key=lambda tabella: tabella.area.alto)
    fuori = [p for p in pezzi if not any(tabella.area.contiene(*p.centro) for tabella in tabelle)]
    for tabella in tabelle:
        fascia = [pezzo for pezzo in fuori if pezzo.alto < tabella.area.alto]
        yield from blocchi_della_fascia(fascia, pezzi)
        yield tabella._replace(titolo=titolo_della_tabella(tabella, pezzi))
        fuori = [pezzo for pezzo in fuori if pezzo.alto >= tabella.area.alto]
    yield from blocchi_della_fascia(fuori, pezzi)


def blocchi_della_fascia(fascia: list[Pezzo], pagina: list[Pezzo]) -> Iterator[Blocco]:
    della_fascia = set(fascia)
    resto_della_pagina = [pezzo for pezzo in pagina if pezzo not in della_fascia]
    for n, zona in enumerate(separa_elenchi(Zona(fascia, resto_della_pagina))):
        if n > 0:
            yield FineDiUnElenco()
        yield from blocchi_della_zona(zona)


def blocchi_della_zona(zona: Zona) -> Iterator[Blocco]:
    in_vista = zona.attorno + zona.pezzi
    reparti = list(reparti_di(in_vista))
    for blocco in blocchi_di(zona.pezzi):
        if isinstance(blocco, TabellaPdf):
            titolo = titolo_della_tabella(blocco, in_vista) or titolo_in(reparti, blocco.area)
            yield blocco._replace(titolo=titolo)
        else:
            yield from per_reparto(blocco, reparti)


def come_tabella(tabella: TabellaPdf, pagina: int) -> Iterator[Riga]:
    """Più valori su una riga, senza i nomi delle colonne, non si sa più che cosa siano."""
    righe = list(da_tabella(tabella.celle, tabella.titolo, pagina))
    yield from righe
    if len(tabella.celle[0]) > COLONNE_SENZA_NOME and not any(riga.colonne for riga in righe):
        yield Riga("", pagina, avviso=TABELLA_DUBBIA)


def come_testo(pezzi: list[Pezzo], pagina: int, titolo: str = "") -> Iterator[Riga]:
    testo = testo_pdf(pezzi)
    # Se no la frase continua, nella colonna o nella pagina dopo.
    if testo.endswith((".", "!", "?")):
        testo += "\n"
    for riga in testo.split("\n"):
        yield Riga(riga, pagina, tabella=titolo)
    if sembra_una_tabella(pezzi):
        yield Riga("", pagina, avviso=TABELLA_DUBBIA)


def manca_qualcosa(pezzi: list[Pezzo], righe: list[Riga]) -> bool:
    """Confronta le parole e i numeri della pagina con quelli delle sue righe."""
    tenuto = " ".join(f"{riga.tabella} {riga.testo}" for riga in righe)
    lettere_tenute = "".join(parole(tenuto))
    for pezzo in pezzi:
        if any(numero not in tenuto for numero in NUMERO_COMPOSTO.findall(pezzo.testo)):
            return True
        if any(parola not in lettere_tenute for parola in parole(ricomposto(pezzo.testo))):
            return True
    return False


def ha_numeri_spezzati(riscontro: str, righe: list[Riga]) -> bool:
    """Vero se un numero, intero nel riscontro, nelle righe c'è solo con degli spazi dentro."""
    tenuto = " ".join(f"{riga.tabella} {riga.testo}" for riga in righe)
    senza_spazi = tenuto.replace(" ", "")
    return any(n not in tenuto and n in senza_spazi for n in NUMERO_COMPOSTO.findall(riscontro))


def ha_linee_mescolate(letta: liteparse.ParsedPage, righe: list[Riga]) -> bool:
    """Vero se le parole che nel file stanno in fila, nelle righe ci sono ma in un altro ordine."""
    tenute = parole(" ".join(f"{riga.tabella} {riga.testo}" for riga in righe))
    presenti = set(tenute)
    in_ordine = "".join(tenute)
    mescolate = 0
    for voce in letta.text_items:
        interne = parole(voce.text)[1:-1]  # la prima e l'ultima possono essere spezzate
        ci_sono = len(interne) >= PAROLE_IN_FILA and set(interne) <= presenti
        if ci_sono and "".join(interne) not in in_ordine:
            mescolate += 1
    return mescolate >= MIN_MESCOLATE


def e_illeggibile(pagina: Page, letta: liteparse.ParsedPage) -> bool:
    """Vero se LiteParse dà caratteri senza senso, o molti meno di quelli che conta pdfplumber."""
    testo = "".join(voce.text for voce in letta.text_items)
    dritti = [c for c in pagina.chars if min(map(abs, c["matrix"][:2])) < 0.01]
    attesi = sum(not carattere["text"].isspace() for carattere in dritti)
    if len(testo) < attesi / 3 or len(CARATTERE_IGNOTO.findall(testo)) > MAX_IGNOTI:
        return True
    return bool(letta.complexity and letta.complexity.is_garbled)
