"""Una pagina PDF come la si vede: dritta, e senza le parole barrate o coperte."""

from __future__ import annotations

import io
import math
import re
from collections import Counter, defaultdict
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from attrezzi.base.errori import Errore
from attrezzi.base.parole import parole
from attrezzi.documenti.pdf_parole import (
    Pezzo,
    in_linee,
    parole_della_voce,
    senza_puntini,
    senza_spaziatura,
)

if TYPE_CHECKING:
    import liteparse
    from pdfminer.layout import LTCurve
    from pdfplumber.page import Page
    from pypdfium2 import PdfPage

MAX_PAGINE = 5000
SPESSORE_DI_UN_TRATTO = 2  # in punti
ALTEZZA_DI_UN_APICE = 0.8  # rispetto alla cifra che lo precede
PRIMA_DEI_CENTESIMI = re.compile(r"(?<=\d)(?=\d\d\b)")  # in «1250», dopo il 12
BIANCHI = ((1,), (1, 1, 1), (0, 0, 0, 0))  # in grigi, RGB e CMYK
LINEE_SOTTO_UNA_TOPPA = 4
LATO_DEL_DISEGNO = 1600  # in pixel
PUNTI_PER_POLLICE = 72
CARTA = 255  # un pixel senza inchiostro
# In altezze del carattere.
RIBATTUTA = 0.15  # meno della lettera più stretta
SPAZIO_NON_SCRITTO = 0.15
SALTO = 0.6
SOTTO_LA_RIGA = 0.2  # la gamba di una «p»
ALTEZZA_GONFIATA = 1.4  # da qui in su, due linee senza interlinea sembrerebbero una


def raddrizza(file: Path) -> bytes:
    """Il PDF con ogni pagina girata nel verso del suo testo, e ridotta a ciò che si vede."""
    import pypdfium2

    try:
        pdf = pypdfium2.PdfDocument(file.read_bytes())
    except pypdfium2.PdfiumError as errore:
        if "password" in str(errore).lower():
            raise Errore(f"{file} è protetto da password: salvane una copia senza.") from errore
        raise
    copia = io.BytesIO()
    with closing(pdf):
        if len(pdf) > MAX_PAGINE:
            raise Errore(
                f"{file} ha {len(pdf)} pagine, e il limite è 5.000: tieni quelle che servono."
            )
        for pagina in pdf:
            testo = pagina.get_textpage()
            versi: Counter[int] = Counter()
            for carattere in range(0, testo.count_chars(), 3):
                angolo = pypdfium2.raw.FPDFText_GetCharAngle(testo, carattere)
                versi[round(angolo / math.pi * 2)] += 1
            for quarti, _ in versi.most_common(1):
                pagina.set_rotation(-quarti % 4 * 90)
            if ha_scritte_aggiunte(pagina):
                pypdfium2.raw.FPDFPage_Flatten(pagina, pypdfium2.raw.FLAT_NORMALDISPLAY)
            pagina.set_mediabox(*pagina.get_bbox())
            pagina.close()
        pdf.save(copia)
    return copia.getvalue()


def ha_scritte_aggiunte(pagina: PdfPage) -> bool:
    """Una casella di testo messa con Anteprima o Acrobat si vede, ma non fa parte della pagina."""
    from pypdfium2 import raw

    tipi = set()
    for numero in range(raw.FPDFPage_GetAnnotCount(pagina)):
        aggiunta = raw.FPDFPage_GetAnnot(pagina, numero)
        tipi.add(raw.FPDFAnnot_GetSubtype(aggiunta))
        raw.FPDFPage_CloseAnnot(aggiunta)
    return raw.FPDF_ANNOT_FREETEXT in tipi


def riquadro(pagina: Page, lati: tuple[float, ...], testo: str = "") -> Pezzo:
    """Dalle misure di pdfplumber a quelle di LiteParse."""
    x, y = pagina.bbox[:2]
    return Pezzo(testo, lati[0] - x, lati[1] - y, lati[2] - x, lati[3] - y)


def riquadri(pagina: Page, oggetti: list[dict]) -> list[Pezzo]:
    pezzi = []
    for oggetto in oggetti:
        lati = (oggetto["x0"], oggetto["top"], oggetto["x1"], oggetto["bottom"])
        pezzi.append(riquadro(pagina, lati, oggetto.get("text", "")))
    return pezzi


def testo_nel_file(pagina: Page) -> str:
    """I caratteri come li legge pdfplumber: con gli spazi
    scritti nel file, e non quelli che sembrano.
    """
    con_gli_spazi = any(carattere["text"] == " " for carattere in pagina.chars)
    salto = SALTO if con_gli_spazi else SPAZIO_NON_SCRITTO
    testo = [carattere["text"] for carattere in pagina.chars[:1]]
    for prima, dopo in pairwise(pagina.chars):
        distanza = math.hypot(dopo["x0"] - prima["x1"], dopo["top"] - prima["top"])
        if distanza > salto * dopo["size"]:
            testo.append(" ")
        testo.append(dopo["text"])
    return "".join(testo)


def parole_pdf(letta: liteparse.ParsedPage, pagina: Page, riscontro: str = "") -> list[Pezzo]:
    """Le parole visibili, con i centesimi in apice separati dagli euro."""
    tratti = riquadri(pagina, pagina.lines + pagina.rects)
    tratti = [tratto for tratto in tratti if tratto.altezza < SPESSORE_DI_UN_TRATTO]
    apici = cifre_in_apice(pagina)
    coperte = lettere_coperte(pagina) + lettere_bianche_su_bianco(pagina)
    ribattute = lettere_ribattute(pagina)
    lettere = lettere_sulla_riga(pagina)
    tutte = []
    letti = []
    for voce in letta.text_items:
        posto = posto_della_voce(voce, lettere)
        letti.append(posto)
        tutte += parole_della_voce(voce, posto)
    tutte += parole_saltate(letti, pagina)
    visibili = []
    for parola in senza_spaziatura(tutte, riscontro):
        parola = senza_ribattute(parola, ribattute)
        if any(parola.contiene(*apice.centro) for apice in apici):
            parola = parola._replace(testo=PRIMA_DEI_CENTESIMI.sub(",", parola.testo))
        if not (e_barrata(parola, tratti) or e_coperta(parola, coperte)):
            visibili += senza_puntini(parola)
    return visibili


def lettere_sulla_riga(pagina: Page) -> dict[str, list[Pezzo]]:
    """Dove compare ogni lettera: alta quanto il suo corpo, e appoggiata dove è stata scritta."""
    lettere = defaultdict(list)
    for carattere, pezzo in zip(pagina.chars, riquadri(pagina, pagina.chars), strict=True):
        *_, riga_dal_fondo = carattere["matrix"]
        riga = pezzo.basso - (riga_dal_fondo - carattere["y0"])
        basso = riga + SOTTO_LA_RIGA * pezzo.altezza
        lettere[pezzo.testo].append(pezzo._replace(alto=basso - pezzo.altezza, basso=basso))
    return lettere


def posto_della_voce(voce: liteparse.TextItem, lettere: dict[str, list[Pezzo]]) -> Pezzo:
    """LiteParse si fida dell'altezza che il font dichiara, e che può invadere le linee vicine."""
    posto = Pezzo(voce.text.strip(), voce.x, voce.y, voce.x + voce.width, voce.y + voce.height)
    iniziali = [una for una in lettere.get(posto.testo[:1], []) if posto.contiene(*una.centro)]
    if not iniziali:
        return posto
    angolo = (posto.sinistra, posto.centro[1])
    iniziale = min(iniziali, key=lambda lettera: math.dist(lettera.centro, angolo))
    if posto.altezza < ALTEZZA_GONFIATA * iniziale.altezza:
        return posto
    return posto._replace(alto=iniziale.alto, basso=iniziale.basso)


def parole_saltate(letti: list[Pezzo], pagina: Page) -> list[Pezzo]:
    """Il testo orizzontale che pdfplumber vede dove LiteParse non ha letto niente.

    Succede con il corsivo fatto inclinando le lettere, che lui prende per una filigrana.
    """
    gia_letto = "".join(parole(" ".join(letto.testo for letto in letti)))

    def e_saltato(oggetto: dict) -> bool:
        verso_destra, verso_l_alto, *_ = oggetto.get("matrix") or (0, 0)
        if abs(verso_l_alto) >= verso_destra / 100 or "(cid:" in oggetto["text"]:
            return False
        x, y = riquadri(pagina, [oggetto])[0].centro
        return not any(letto.contiene(x, y) for letto in letti)

    resto = pagina.within_bbox(pagina.bbox).filter(e_saltato)
    saltate = []
    # Una linea per volta: prese da sole, le parole comuni sembrerebbero tutte già lette.
    for linea in in_linee(riquadri(pagina, resto.extract_words(keep_blank_chars=True))):
        for pezzo in linea:
            if "".join(parole(pezzo.testo)) not in gia_letto:
                saltate.append(pezzo._replace(testo=" ".join(pezzo.testo.split())))
    return saltate


def lettere_ribattute(pagina: Page) -> list[Pezzo]:
    """Quelle stampate di nuovo, appena più in là, per sembrare in grassetto."""
    ribattute = []
    for prima, dopo in pairwise(pagina.chars):
        scarto = math.hypot(dopo["x0"] - prima["x0"], dopo["top"] - prima["top"])
        if prima["text"] == dopo["text"] != " " and 0 < scarto < RIBATTUTA * dopo["size"]:
            ribattute.append(dopo)
    return riquadri(pagina, ribattute)


def senza_ribattute(parola: Pezzo, ribattute: list[Pezzo]) -> Pezzo:
    """Da «TTeelloo» a «Telo», se LiteParse non ci ha già pensato."""
    semplice = "".join(lettera.testo for lettera in ribattute if parola.contiene(*lettera.centro))
    if len(parola.testo) > len(semplice) and set(parola.testo) == set(semplice):
        return parola._replace(testo=semplice)
    return parola


def cifre_in_apice(pagina: Page) -> list[Pezzo]:
    apici = []
    for prima, dopo in pairwise(pagina.chars):
        due_cifre = (prima["text"] + dopo["text"]).isdecimal()
        if due_cifre and dopo["size"] < ALTEZZA_DI_UN_APICE * prima["size"]:
            apici.append(dopo)
    return riquadri(pagina, apici)


def e_barrata(parola: Pezzo, tratti: list[Pezzo]) -> bool:
    x, y = parola.centro
    return any(t.sinistra < x < t.destra and abs(t.alto - y) < parola.altezza / 5 for t in tratti)


def lettere_coperte(pagina: Page) -> list[Pezzo]:
    """Quelle su cui è stata poi disegnata una toppa bianca, come si fa per correggere un prezzo."""
    from pdfminer.layout import LTChar, LTContainer, LTCurve

    scritte: list[LTChar] = []
    coperte = []
    da_vedere = list(pagina.layout)[::-1]  # nell'ordine in cui sono disegnati
    while da_vedere:
        oggetto = da_vedere.pop()
        if isinstance(oggetto, LTChar):
            scritte.append(oggetto)
        elif isinstance(oggetto, LTContainer):
            da_vedere += list(oggetto)[::-1]
        elif isinstance(oggetto, LTCurve) and e_una_toppa(oggetto):
            toppa = Pezzo("", *oggetto.bbox)
            for lettera in scritte:
                piccola = toppa.altezza < LINEE_SOTTO_UNA_TOPPA * lettera.height
                if piccola and toppa.contiene(*Pezzo("", *lettera.bbox).centro):
                    coperte.append(pagina.process_object(lettera))
    return riquadri(pagina, coperte)


def e_una_toppa(disegno: LTCurve) -> bool:
    return disegno.fill and e_bianco(disegno.non_stroking_color) and len(set(disegno.pts)) == 4


def e_bianco(colore: object) -> bool:
    return (tuple(colore) if isinstance(colore, list | tuple) else (colore,)) in BIANCHI


def lettere_bianche_su_bianco(pagina: Page) -> list[Pezzo]:
    """Così si nasconde uno «0,00». Lo sfondo può essere di ogni genere: lo dice solo il disegno."""
    bianche = [lettera for lettera in pagina.chars if e_bianco(lettera["non_stroking_color"])]
    if not bianche:
        return []
    scala = LATO_DEL_DISEGNO / max(pagina.width, pagina.height)
    disegno = pagina.to_image(resolution=scala * PUNTI_PER_POLLICE).original.convert("L")
    invisibili = []
    for lettera in riquadri(pagina, bianche):
        _, y = lettera.centro
        a_meta_altezza = (
            lettera.sinistra * scala,
            y * scala,
            lettera.destra * scala,
            y * scala + 1,
        )
        if disegno.crop(a_meta_altezza).getextrema() == (CARTA, CARTA):
            invisibili.append(lettera)
    return invisibili


def e_coperta(parola: Pezzo, coperte: list[Pezzo]) -> bool:
    """Il prezzo nuovo sta nello stesso posto di quello coperto, ma ha altre cifre."""
    sotto = [lettera for lettera in coperte if parola.contiene(*lettera.centro)]
    return bool(sotto) and parola.testo.strip(".,;:") in "".join(lettera.testo for lettera in sotto)
