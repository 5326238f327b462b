"""Ciò che di un PDF si capisce solo guardando più pagine:
margini, loghi, tabelle lunghe, sommario.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from attrezzi.base.parole import parole
from attrezzi.documenti.pdf_parole import Pezzo, in_linee
from attrezzi.documenti.pdf_tabelle import TabellaPdf
from attrezzi.documenti.pdf_vista import riquadri
from attrezzi.documenti.schede import NUMERO_DI_PAGINA, Riga, figura
from attrezzi.documenti.tabelle import da_tabella

if TYPE_CHECKING:
    from pdfplumber.page import Page

SOLO_IMMAGINE = (
    "c'è solo un'immagine, che non leggo. Se è una scansione, passala a un programma OCR."
)
MARGINE = 0.15  # in parti della pagina
LARGHEZZA_DI_UN_LOGO = 1 / 3
# «Quote ... 2»
VOCE_DI_SOMMARIO = re.compile(r"(?P<titolo>.*[^\W\d_].*?)[ .…;_]+(?P<pagina>\d{1,4})")
MIN_VOCI = 3
PAGINE_DI_SCARTO = 2  # la copertina spesso non è contata


class Pagine:
    def __init__(self) -> None:
        self.margini: set[tuple[str, int]] = set()
        self.in_fondo: dict[int, TabellaPdf] = {}  # la tabella che arriva in fondo a una pagina
        self.immagini: dict[int, list[Riga]] = defaultdict(list)
        self.senza_testo: list[int] = []

    def senza_margini(self, pezzi: list[Pezzo], pagina: int) -> list[Pezzo]:
        """Toglie il numero di pagina, e la prima o l'ultima
        linea se c'era già in un'altra pagina.
        """
        linee = in_linee(pezzi)
        for linea in linee[:1] + linee[1:][-1:]:
            for voce in linea:
                numero = NUMERO_DI_PAGINA.fullmatch(voce.testo)
                sola = len(linea) == 1
                e_il_numero = numero and numero[2] == str(pagina) and (numero[1] or sola)
                posto = (voce.testo, round(voce.alto))
                if e_il_numero or (sola and posto in self.margini):
                    pezzi = [pezzo for pezzo in pezzi if not voce.contiene(*pezzo.centro)]
                if sola:  # con qualcosa accanto può essere la voce di un sommario
                    self.margini.add(posto)
        return pezzi

    def con_il_seguito(self, tabella: TabellaPdf, pagina: Page) -> TabellaPdf:
        """Una tabella che prosegue dalla pagina prima ne riceve titolo e nomi delle colonne."""
        di_prima = self.in_fondo.get(pagina.page_number - 1)
        in_cima = tabella.area.alto < pagina.height * MARGINE
        if di_prima and in_cima and len(di_prima.celle[0]) == len(tabella.celle[0]):
            tabella = tabella._replace(titolo=tabella.titolo or di_prima.titolo)
            ha_i_nomi = any(riga.colonne for riga in da_tabella(di_prima.celle))
            if ha_i_nomi and di_prima.celle[0] != tabella.celle[0]:
                tabella = tabella._replace(celle=[di_prima.celle[0], *tabella.celle])
        if tabella.area.basso > pagina.height * (1 - MARGINE):
            self.in_fondo[pagina.page_number] = tabella
        return tabella

    def annota_immagini(self, pagina: Page, pezzi: list[Pezzo]) -> None:
        if not pezzi and (pagina.images or pagina.curves):
            self.senza_testo.append(pagina.page_number)
            return
        for immagine, posto in zip(pagina.images, riquadri(pagina, pagina.images), strict=True):
            stretta = immagine["width"] < pagina.width * LARGHEZZA_DI_UN_LOGO
            in_testa = all(pezzo.basso > posto.alto for pezzo in pezzi)
            if not (stretta and in_testa):
                contenuto = hash(immagine["stream"].get_rawdata() or immagine["stream"].get_data())
                self.immagini[contenuto] += figura(
                    immagine["width"], immagine["height"], pagina.page_number
                )

    def avvisi_sulle_immagini(self) -> Iterator[Riga]:
        """La stessa immagine su più pagine è un logo o uno sfondo, e non ne merita uno."""
        for avvisi in self.immagini.values():
            if len(set(avvisi)) == 1:
                yield avvisi[0]
        for pagina in self.senza_testo:
            yield Riga("", pagina, avviso=SOLO_IMMAGINE)


def senza_sommario(righe: list[Riga]) -> list[Riga]:
    """Toglie le voci del sommario: quelle il cui titolo si
    ritrova davvero alla pagina che indicano.
    """
    testi: dict[int, str] = defaultdict(str)
    for riga in righe:
        testi[riga.pagina or 0] += "".join(parole(riga.testo))
    candidate: Counter[int | None] = Counter()
    confermate: dict[int | None, dict[Riga, str]] = defaultdict(dict)
    for riga in righe:
        if voce := VOCE_DI_SOMMARIO.fullmatch(riga.testo[:300]):
            candidate[riga.pagina] += 1
            indicata = int(voce["pagina"])
            vicine = set(range(indicata, indicata + PAGINE_DI_SCARTO + 1)) - {riga.pagina or 0}
            if any("".join(parole(voce["titolo"])) in testi[pagina] for pagina in vicine):
                confermate[riga.pagina][riga] = voce["titolo"]
    voci: set[Riga] = set()
    for pagina, sue in confermate.items():
        titoli = set(sue.values())  # «Art. 1», «Art. 2» e «Art. 3» ne hanno uno solo
        if len(titoli) >= max(MIN_VOCI, candidate[pagina] / 2):
            voci.update(sue)
    return [riga for riga in righe if riga not in voci]
