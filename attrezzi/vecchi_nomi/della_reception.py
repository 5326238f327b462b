"""Nomi della prima versione, tenuti per i programmi che li usano. Puoi non leggerli."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import Any

from attrezzi.documenti.pdf_pagine import Pagine
from attrezzi.documenti.pdf_parole import Pezzo
from attrezzi.documenti.schede import Riga
from attrezzi.documenti.word import Word

STACCO_TRA_PARAGRAFI = 0.7  # in altezze della linea
CARATTERI_DI_UNA_SCANSIONE = 50


def schema_risposta(sigle: list[str]) -> Any:
    """Una risposta che cita le schede con la loro sigla, come Banco.controlla accetta ancora."""
    from pydantic import Field, create_model

    ammesse: dict[str, Any] = {"items": {"type": "string", "enum": list(sigle)}}
    fonti = Field(json_schema_extra=ammesse)
    return create_model("Risposta", fonti=(list[str], fonti), risposta=(str, ...))


def scansionata(pagina: Any) -> bool:
    """Per una pagina di pdfplumber: solo disegni, o una grande immagine e quasi niente testo."""
    if not pagina.chars:
        return bool(pagina.images or pagina.curves)
    area = sum(immagine["width"] * immagine["height"] for immagine in pagina.images)
    quasi_senza_testo = len(pagina.chars) < CARATTERI_DI_UNA_SCANSIONE
    return quasi_senza_testo and area > pagina.width * pagina.height / 2


def linee_pdf(
    linee: list[Any], pagina: int, margini: set[tuple[str, int]]
) -> Iterator[tuple[float, list[Riga]]]:
    """Le linee di pdfplumber, ognuna con la sua altezza, senza ciò che si ripete nei margini."""
    pagine = Pagine()
    pagine.margini = margini
    pezzi = [Pezzo(linea["text"], 0, linea["top"], 1, linea["bottom"]) for linea in linee]
    tenuti = pagine.senza_margini(pezzi, pagina)
    for i, pezzo in enumerate(pezzi):
        if pezzo not in tenuti:
            continue
        if i and pezzo.alto - pezzi[i - 1].basso > STACCO_TRA_PARAGRAFI * pezzo.altezza:
            yield pezzo.alto, [Riga("", pagina)]
        yield pezzo.alto, [Riga(pezzo.testo, pagina)]


def word_da(documento: Any) -> Word:
    """Il nostro lettore, su un documento di python-docx."""
    copia = io.BytesIO()
    documento.save(copia)
    return Word(copia)


def come_elemento(di_docx: Any) -> Any:
    """python-docx cambia il metodo xpath dei suoi elementi: a noi serve quello di lxml."""
    from lxml import etree

    return etree.fromstring(etree.tostring(di_docx))


def incorpora_note(documento: Any) -> None:
    """Scrive ogni nota di un documento di python-docx al posto del suo richiamo."""
    word = word_da(documento)
    for richiamo in documento.element.xpath(".//w:footnoteReference | .//w:endnoteReference"):
        richiamo.getparent().add_t(word.nota(come_elemento(richiamo)))


def numero_automatico(
    documento: Any, paragrafo: Any, stile: Any, contatori: dict[str, dict[int, int]]
) -> str:
    """Il numero che Word mostra davanti a un paragrafo. Lo stile ora si ricava dal paragrafo."""
    word = word_da(documento)
    word.contatori = contatori
    return word.numero(come_elemento(paragrafo))
