"""Fare a turno, tra processi e tra thread."""

from __future__ import annotations

import errno
import io
import itertools
import os
import threading
import time
from contextlib import suppress
from pathlib import Path

from attrezzi.base.impostazioni import dati
from attrezzi.base.terminale import avvisa
from attrezzi.base.testo import impronta

TRA_DUE_TENTATIVI = 0.02  # in secondi
TENTATIVI_SU_WINDOWS = 20
TENTATIVI_IN_SILENZIO = 250


class Lucchetto:
    """Fa entrare uno alla volta; chi è dentro può rientrare.

    Se il processo muore, il sistema lo riapre da sé.

    Il suo file esiste solo mentre è chiuso, così di una persona cancellata non resta nemmeno
    quello.
    """

    def __init__(self, file: Path) -> None:
        self.file = file
        self.turno = threading.RLock()
        self.ingressi = 0
        self.aperto: io.TextIOWrapper | None = None

    def acquire(self) -> None:
        self.turno.acquire()
        try:
            if not self.ingressi:
                self.aperto = self.prendi()
        except BaseException:
            self.turno.release()
            raise
        self.ingressi += 1

    def prendi(self) -> io.TextIOWrapper | None:
        import portalocker

        for tentativo in itertools.count():
            try:
                self.file.parent.mkdir(parents=True, exist_ok=True)
                aperto = self.file.open("a")
            except OSError as errore:
                if errore.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
                    # Là vuol dire anche che un altro lo sta togliendo.
                    if os.name == "nt" and tentativo < TENTATIVI_SU_WINDOWS:
                        time.sleep(TRA_DUE_TENTATIVI)
                        continue
                    return None  # in sola lettura non serve, e una scrittura fallirà da sé
                raise
            with suppress(portalocker.LockException, FileNotFoundError):
                portalocker.lock(aperto, portalocker.LOCK_EX | portalocker.LOCK_NB)
                # Chi è uscito può averlo tolto.
                if os.path.samestat(os.fstat(aperto.fileno()), self.file.stat()):
                    break
            aperto.close()
            if tentativo == TENTATIVI_IN_SILENZIO:
                avvisa("Aspetto un altro processo, che sta usando gli stessi dati.", "dim")
            time.sleep(TRA_DUE_TENTATIVI)
        return aperto

    def release(self) -> None:
        self.ingressi -= 1
        if self.aperto and not self.ingressi:
            if os.name == "nt":  # non toglie un file aperto
                self.aperto.close()
            with suppress(OSError):
                self.file.unlink()
            self.aperto.close()
        self.turno.release()

    def __enter__(self) -> None:
        self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()


LUCCHETTI: dict[Path, Lucchetto] = {}


def lucchetto(nome: str) -> Lucchetto:
    """Il lucchetto che ha questo nome: lo stesso, per tutto il processo."""
    file = dati() / "lucchetti" / impronta(nome)
    return LUCCHETTI.setdefault(file, Lucchetto(file))
