"""Le parole di una pagina PDF e il posto che occupano. LiteParse le decifra, pdfplumber vede i tratti di penna."""

from __future__ import annotations

import io
import math
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from attrezzi.base.errori import Errore

if TYPE_CHECKING:
    import liteparse
    from pdfplumber.page import Page


class Pezzo(NamedTuple):
    """Del testo dentro un rettangolo, misurato dall'angolo in alto a sinistra."""

    testo: str
    sinistra: float
    alto: float
    destra: float
    basso: float

    @property
    def centro(self) -> tuple[float, float]:
        return (self.sinistra + self.destra) / 2, (self.alto + self.basso) / 2

    def contiene(self, x: float, y: float) -> bool:
        return self.sinistra <= x < self.destra and self.alto <= y < self.basso


def raddrizza(file: Path) -> bytes:
    """Il PDF con ogni pagina girata nel verso del suo testo, e ridotta a ciò che si vede."""
    import pypdfium2

    try:
        pdf = pypdfium2.PdfDocument(file.read_bytes())
    except pypdfium2.PdfiumError as errore:
        if "password" in str(errore).lower():
            raise Errore(f"{file} è protetto da password: salvane una copia senza.") from errore
        raise
    with closing(pdf):
        for pagina in pdf:
            testo = pagina.get_textpage()
            angoli = (pypdfium2.raw.FPDFText_GetCharAngle(testo, i) for i in range(0, testo.count_chars(), 3))
            for quarti, _ in Counter(round(angolo / math.pi * 2) for angolo in angoli).most_common(1):
                pagina.set_rotation(-quarti % 4 * 90)
            pagina.set_mediabox(*pagina.get_bbox())
        pdf.save(copia := io.BytesIO())
    return copia.getvalue()


def parole_pdf(letta: liteparse.ParsedPage, pagina: Page) -> list[Pezzo]:
    """Le parole visibili: senza quelle barrate, e con i centesimi in apice separati dagli euro."""
    x, y = pagina.bbox[:2]
    tratti = [(t["x0"] - x, t["x1"] - x, t["top"] - y) for t in pagina.lines + pagina.rects if t["height"] < 2]
    apici = [
        (dopo["x0"] - x, (dopo["top"] + dopo["bottom"]) / 2 - y)
        for prima, dopo in pairwise(pagina.chars)
        if (prima["text"] + dopo["text"]).isdecimal() and dopo["size"] < 0.8 * prima["size"]
    ]
    trovate = []
    for voce in letta.text_items:
        for p in voce.words or [voce]:
            parola = Pezzo(p.text, p.x, p.y, p.x + p.width, p.y + p.height)
            centro, meta = parola.centro
            if any(parola.contiene(*punto) for punto in apici):
                parola = parola._replace(testo=re.sub(r"(?<=\d)(?=\d\d\b)", ",", p.text))
            if not any(da < centro < a and abs(dove - meta) < p.height / 5 for da, a, dove in tratti):
                trovate.append(parola)
    return trovate


def in_linee(pezzi: Iterable[Pezzo]) -> list[list[Pezzo]]:
    """Le linee dall'alto in basso. In ognuna, le parole vicine formano un pezzo solo."""
    linee: list[list[Pezzo]] = []
    for pezzo in sorted(pezzi, key=lambda pezzo: pezzo.centro[1]):
        if linee and pezzo.centro[1] < linee[-1][0].basso:
            linee[-1].append(pezzo)
        else:
            linee.append([pezzo])
    for linea in linee:
        primo, *altri = sorted(linea, key=lambda pezzo: pezzo.sinistra)
        linea[:] = [primo]
        for pezzo in altri:
            if pezzo.sinistra - (ultimo := linea[-1]).destra < 0.8 * (pezzo.basso - pezzo.alto):
                linea[-1] = ultimo._replace(testo=f"{ultimo.testo} {pezzo.testo}", destra=pezzo.destra)
            else:
                linea.append(pezzo)
    return linee


def testo_pdf(pezzi: Iterable[Pezzo]) -> str:
    """Il testo, una linea per riga, con le parole spezzate a fine riga ricomposte."""
    linee = in_linee(pezzi)
    passi = [sotto[0].alto - sopra[0].alto for sopra, sotto in pairwise(linee)]
    stacchi = ["\n\n" if passo > 1.4 * min(passi) else "\n" for passo in passi]  # un passo più lungo apre un paragrafo
    testo = "".join(" ".join(p.testo for p in linea) + fine for linea, fine in zip(linee, [*stacchi, ""], strict=False))
    return re.sub(r"(?<=[^\W\d_]{2})[-\x02\xad]\n(?=[a-zà-ù])", "", testo).replace("\x02", "-")
