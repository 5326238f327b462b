"""Una cartella di documenti: quali file ci sono, e le loro schede."""

from __future__ import annotations

import json
import re
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from attrezzi.base.disco import controlla_peso, scrivi_file
from attrezzi.base.errori import Errore
from attrezzi.base.impostazioni import dati
from attrezzi.base.terminale import avvisa_una_volta
from attrezzi.base.testo import MAX_BYTE, MAX_TESTO, impronta, pulisci
from attrezzi.documenti.excel import da_excel
from attrezzi.documenti.pdf import da_pdf
from attrezzi.documenti.schede import Riga, Scheda
from attrezzi.documenti.taglia import taglia
from attrezzi.documenti.testuali import da_csv, da_json, da_testo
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
}


def visibili(cartella: Path) -> Iterator[Path]:
    """I file di una cartella e delle sue sottocartelle, tranne quelli nascosti o di servizio."""
    try:
        for voce in sorted(cartella.iterdir()):
            if re.match(r"(?i)\.|~\$|~.*\.tmp$|(thumbs\.db|desktop\.ini|__macosx)$", voce.name):
                continue
            if not voce.is_dir():
                yield voce
            elif voce.name in ("memory", "indici", "lucchetti") and cartella.resolve() == dati().resolve():
                continue  # se i dati salvati stanno tra i documenti, i ricordi non devono diventare schede
            elif not cartella.resolve().is_relative_to(voce.resolve()):  # un collegamento che torna indietro
                yield from visibili(voce)
    except OSError as errore:
        raise Errore(
            f"Non riesco ad aprire la cartella {cartella} ({errore.strerror}): controlla nome e permessi."
        ) from errore


def elenca_documenti(cartella: Path) -> dict[Path, tuple[int, ...]]:
    """Ogni documento, con le misure che cambiano quando lo si modifica."""
    documenti: dict[Path, tuple[int, ...]] = {}
    for file in visibili(cartella):
        if file.suffix.lower() not in LETTORI:
            avvisa_una_volta(f"Salto {file.relative_to(cartella)}: leggo solo {' '.join(LETTORI)}")
        elif not file.is_file():
            raise Errore(f"{file} non porta a un file: sistema il collegamento o toglilo dalla cartella.")
        else:
            stato = file.stat()
            controlla_peso(file, stato.st_size)
            documenti[file] = (stato.st_size, stato.st_mtime_ns, stato.st_ctime_ns)
    return documenti


def leggi_documenti(cartella: Path, documenti: dict[Path, tuple[int, ...]], deposito: Path) -> list[Scheda]:
    """Le schede di tutti i documenti; quelle dei file non cambiati vengono da schede.json."""
    copia, script = deposito / "schede.json", impronta(Path(__file__).read_text("utf-8"))
    try:
        note = {k: (int(n), [Scheda(*s) for s in schede]) for k, (n, schede) in json.loads(copia.read_bytes()).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        note = {}
    # Se cambi lo script cambiano le chiavi, e le schede si rifanno.
    chiavi = {file: impronta(f"{script} {file} {misure}") for file, misure in documenti.items()}
    righe, lunghezze, totale = {}, {}, 0
    for file, chiave in chiavi.items():
        if chiave not in note:
            righe[file] = leggi_righe(file, MAX_TESTO - totale)
        lunghezze[file] = note[chiave][0] if chiave in note else sum(len(riga.testo) + 1 for riga in righe[file]) - 1
        if (totale := totale + lunghezze[file]) > MAX_TESTO:
            raise Errore(f"Con {file} i documenti superano i 10 milioni di caratteri: togline qualcuno.")
    lette = {}
    for file, chiave in chiavi.items():
        nome = pulisci(file.relative_to(cartella).as_posix())
        lette[chiave] = note.get(chiave) or (lunghezze[file], taglia(nome, righe[file]))
    if lette.keys() != note.keys():
        scrivi_file(copia, json.dumps(lette, ensure_ascii=False))
    if not (schede := [scheda for _, schede in lette.values() for scheda in schede]):
        raise Errore(f"In {cartella} non c'è testo da leggere: mettici un documento ({' '.join(LETTORI)}).")
    return schede


def leggi_righe(file: Path, massimo: int) -> list[Riga]:
    """Le righe di un file, fermandosi appena superano `massimo` caratteri. Un file illeggibile ferma tutto."""
    righe = []
    try:
        if file.suffix.lower() in (".docx", ".xlsx"):
            with zipfile.ZipFile(file) as archivio:
                if sum(voce.file_size for voce in archivio.infolist()) > MAX_BYTE:
                    raise Errore(f"{file} supera, una volta aperto, il limite di 50 MB: dividilo in più file.")
        for riga in LETTORI[file.suffix.lower()](file):
            righe.append(riga._replace(testo=pulisci(riga.testo), tabella=pulisci(riga.tabella)))
            if (massimo := massimo - len(righe[-1].testo) - 1) < -1:
                break
    except Errore:
        raise
    except Exception as errore:
        raise Errore(
            f"Non riesco a leggere {file}: è rovinato, bloccato o protetto da password ({str(errore)[:80] or '?'}). "
            "Salvane una copia sana e senza password, oppure toglilo dalla cartella."
        ) from errore
    return righe
