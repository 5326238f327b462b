"""Un file solo: il lettore adatto, le sue schede, e la causa vera quando non si legge."""

from __future__ import annotations

import json
import threading
import zipfile
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path

from attrezzi.base.disco import controlla_peso
from attrezzi.base.errori import Errore, ErroreNeiDocumenti
from attrezzi.base.testo import MAX_TESTO, pulisci
from attrezzi.documenti.excel import da_excel
from attrezzi.documenti.pdf import da_pdf
from attrezzi.documenti.schede import Letto, Riga
from attrezzi.documenti.separati import da_csv
from attrezzi.documenti.taglia import taglia
from attrezzi.documenti.testuali import da_json, da_testo
from attrezzi.documenti.web import da_html
from attrezzi.documenti.word import da_word

LETTORI: dict[str, Callable[[Path], Iterator[Riga]]] = {
    ".txt": da_testo,
    ".md": da_testo,
    ".markdown": da_testo,
    ".pdf": da_pdf,
    ".docx": da_word,
    ".csv": da_csv,
    ".xlsx": da_excel,
    ".json": da_json,
    ".html": da_html,
    ".htm": da_html,
}

UN_FILE_ALLA_VOLTA = threading.RLock()  # PDFium non si può usare da due thread insieme

COME_SALVARLO = {
    ".doc .odt .rtf .pages": "aprilo e scegli «Salva con nome», in formato Word (.docx)",
    ".xls .xlsm .ods .numbers": "aprilo e scegli «Salva con nome», in formato Excel (.xlsx)",
    ".mht .mhtml .webarchive": "aprilo nel browser e salvalo come «Pagina web, solo HTML»",
    ".ppt .pptx .odp .key": "aprilo ed esportalo in PDF",
    ".jpg .jpeg .png .gif .webp .heic .tif .tiff .bmp": (
        "se l'immagine contiene del testo, ricopialo in un file .txt"
    ),
}


def leggi_documento(file: Path, nome: str, massimo: int = MAX_TESTO) -> Letto:
    """Le schede, le tabelle e gli avvisi di un file."""
    nome = pulisci(nome)
    tipo = file.suffix.lower()
    if tipo not in LETTORI:
        come = next((come for tipi, come in COME_SALVARLO.items() if tipo in tipi.split()), "")
        rimedio = come or f"leggo solo {' '.join(LETTORI)}"
        return Letto(nome, 0, [], [], [f"Salto {nome}: {rimedio}."])
    with UN_FILE_ALLA_VOLTA:
        righe = leggi_righe(file, massimo)
    caratteri = sum(len(riga.testo) + 1 for riga in righe) - 1
    schede = taglia(nome, righe) if caratteri <= massimo else []
    avvisi = avvisi_di(nome, righe)
    tabelle = tabelle_di(righe)
    if avvisi and not schede and tipo == ".docx":
        raise ErroreNeiDocumenti(
            f"{file} contiene solo immagini: passale a un programma OCR o usa l'originale."
        )
    if not (schede or avvisi):
        avvisi = [
            f"In {nome} non ho trovato testo: controlla di averlo salvato, oppure toglilo dalla"
            " cartella."
        ]
    return Letto(nome, caratteri, schede, tabelle, avvisi)


def avvisi_di(nome: str, righe: list[Riga]) -> list[str]:
    """Ogni avviso una volta sola, con tutte le sue pagine."""
    pagine_di: dict[str, list[str]] = {}
    for avviso, pagina in dict.fromkeys(
        (riga.avviso, riga.pagina) for riga in righe if riga.avviso
    ):
        pagine = pagine_di.setdefault(avviso, [])
        if pagina:
            pagine.append(str(pagina))
    avvisi = []
    for avviso, pagine in pagine_di.items():
        dove = "".join(f", pagina {pagina}" for pagina in pagine[:1])
        if pagine[1:]:
            dove += f" (e anche {', '.join(pagine[1:])})"
        avvisi.append(f"In {nome}{dove}, {avviso}" if dove else f"In {nome} {avviso}")
    return avvisi


def tabelle_di(righe: list[Riga]) -> list[dict[str, object]]:
    """Per --letti: titolo, colonne e prima riga di ogni tabella."""
    tabelle: list[dict[str, object]] = []
    di_tabelle = [riga for riga in righe if riga.riga]
    for (titolo, colonne), gruppo in groupby(di_tabelle, key=lambda r: (r.tabella, r.colonne)):
        sue = list(gruppo)
        tabella: dict[str, object] = {"titolo": titolo, "colonne": list(colonne)}
        tabelle.append(tabella | {"righe": len(sue), "esempio": sue[0].testo})
    return tabelle


def leggi_righe(file: Path, massimo: int) -> list[Riga]:
    """Le righe di un file, fermandosi appena superano `massimo` caratteri.

    Un file illeggibile ferma tutto.
    """
    righe = []
    try:
        if not file.is_file():
            raise Errore(
                f"{file} non porta a un file: sistema il collegamento o toglilo dalla cartella."
            )
        controlla_peso(file, file.stat().st_size)
        for riga in LETTORI[file.suffix.lower()](file):
            righe.append(riga._replace(testo=pulisci(riga.testo), tabella=pulisci(riga.tabella)))
            massimo -= len(righe[-1].testo) + 1
            if massimo < -1:
                break
    except Exception as errore:
        raise ErroreNeiDocumenti(causa_di(file, errore)) from errore
    return righe


def causa_di(file: Path, errore: Exception) -> str:
    if isinstance(errore, Errore):
        return str(errore)
    if isinstance(errore, OSError):
        return (
            f"Non riesco ad aprire {file} ({errore.strerror}): chiudilo negli altri programmi e"
            " controlla i permessi."
        )
    if isinstance(errore, json.JSONDecodeError):
        return (
            f"{file} è rovinato: alla riga {errore.lineno}, colonna {errore.colno}, il JSON non è"
            " valido. Correggilo."
        )
    causa = str(errore)[:100] or type(errore).__name__
    if not file.stat().st_size:
        causa = "è vuoto"
    elif isinstance(errore, zipfile.BadZipFile) or "format error" in causa:
        causa = f"è incompleto, o non è davvero un file {file.suffix.lower()}"
    return f"{file} è rovinato ({causa}): aprilo e salvalo di nuovo, oppure toglilo dalla cartella."
