"""Il cassetto di una persona.

Una cartella solo sua, perché gli scope di CrewAI non bastano a separare.
"""

from __future__ import annotations

import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta, timezone

from attrezzi.base.disco import elimina
from attrezzi.base.errori import ErroreDiUso
from attrezzi.base.impostazioni import dati
from attrezzi.base.lucchetti import lucchetto
from attrezzi.base.terminale import DA_COMANDO, avvisa
from attrezzi.base.testo import frase_valida, pulisci, uniforma
from attrezzi.memoria.archivio import FATTI, Ricordo, apri_archivio, intesta, intestatario
from attrezzi.memoria.nomi import cartella_di, nomi_simili
from attrezzi.memoria.segreti import SEGRETO_NON_SALVATO, dice_un_segreto
from attrezzi.modelli.avvio_crewai import svuota_kickoff


class Cassetto:
    def __init__(self, nome: str | None) -> None:
        self.scritto = None if nome is None else " ".join(pulisci(nome).split())
        if self.scritto == "":
            raise ErroreDiUso("Il nome del socio è vuoto: scrivilo dopo --socio.")
        self.nome = self.scritto and uniforma(self.scritto)
        self.cartella = cartella_di(self.scritto)
        # Ognuno ha il suo, e non aspetta gli altri.
        self.lucchetto = lucchetto(f"memoria {self.cartella.name}")
        # Gli avvisi per la persona, quando a mostrarli è il programma che ci importa.
        self.da_dire: list[str] = []

    @contextmanager
    def archivio(self, crea: bool = False) -> Iterator[sqlite3.Connection]:
        """Apre l'archivio per una transazione. Finché non si scrive, sul disco non nasce niente."""
        with self.lucchetto:
            nuovo = crea and not self.cartella.exists()
            with apri_archivio(self.cartella / "archivio.db", crea) as db:
                nome, epoca = intestatario(db)
                if crea and not nome and (nuovo or self.scritto not in (None, self.cartella.name)):
                    intesta(db, self.scritto, secrets.token_hex(8) if nuovo else epoca)
                    db.commit()
                if nuovo:
                    self.presentati()
                yield db

    def presentati(self) -> None:
        """La prima volta che si salva qualcosa su un socio, glielo si dice."""
        if not self.scritto:
            return
        self.da_dire = [
            f"Da ora conservo su questo computer ciò che {self.scritto} dice di sé.\n"
            "Lo vedi con /ricordi; lo togli con /dimentica o «cancella tutti i miei dati»."
        ]
        if simili := ", ".join(nomi_simili(self.scritto)):
            self.da_dire.append(
                f"{self.scritto} è un nome nuovo, ma somiglia a: {simili}. Le memorie sono"
                " separate."
            )
        while self.da_dire and DA_COMANDO.is_set():
            avvisa(self.da_dire.pop(0))

    def epoca(self) -> str | None:
        """Cambia a ogni cancellazione.

        Chi ha aspettato il modello sa così se può ancora scrivere.
        """
        with self.archivio() as db:
            return intestatario(db)[1] if self.cartella.exists() else None

    def intatta_da(self, epoca: str | None) -> bool:
        """Da chiedere sotto chiave, prima di salvare ciò che il modello ha scritto."""
        intatta = epoca is None or epoca == self.epoca()
        if not intatta:
            avvisa(
                "Mentre il modello scriveva è stato cancellato qualcosa: la sua risposta non la"
                " salvo."
            )
        return intatta

    def ricordi(self, scope: str = "/") -> list[Ricordo]:
        """I ricordi di uno scope, dal più vecchio."""
        with self.archivio() as db:
            query = (
                "SELECT id, testo, data FROM ricordi WHERE instr(scope, ?) = 1 ORDER BY data, rowid"
            )
            return [Ricordo(*riga) for riga in db.execute(query, [scope])]

    def salva(self, ricordi: Iterable[Ricordo], scope: str) -> list[Ricordo]:
        """Scrive i ricordi nell'archivio. Uno ripetuto resta uno, e prende la data più recente."""
        salvati = []
        with self.archivio(crea=True) as db:
            for id_, testo, data, _ in ricordi:
                chiave = uniforma(testo).rstrip(".! ")
                db.execute(
                    "INSERT INTO ricordi VALUES (?, ?, ?, ?, ?) "
                    "ON CONFLICT (scope, chiave) DO UPDATE SET data = max(data, excluded.data)",
                    [id_, testo, data, scope, chiave],
                )
                query = "SELECT id, testo, data FROM ricordi WHERE scope = ? AND chiave = ?"
                salvati.append(Ricordo(*db.execute(query, [scope, chiave]).fetchone()))
        return salvati

    def ricorda(self, testi: list[str], scope: str = FATTI) -> list[Ricordo]:
        """Salva dei fatti nuovi, ognuno con una data più recente del precedente."""
        testi = [frase_valida(testo) for testo in testi]
        segreti = [testo for testo in testi if dice_un_segreto(testo)]
        if segreti:
            avvisa(SEGRETO_NON_SALVATO)
        testi = [testo for testo in testi if testo not in segreti]
        if not testi:
            return []
        with self.lucchetto:
            ultimo = [datetime.fromisoformat(ricordo.data) for ricordo in self.ricordi(scope)[-1:]]
            # Anche se l'orologio torna indietro.
            adesso = max([datetime.now(timezone.utc), *ultimo])
            nuovi = []
            for testo in testi:
                adesso += timedelta(microseconds=1)
                data = adesso.isoformat(timespec="microseconds")
                nuovi.append(Ricordo(secrets.token_hex(5), testo, data))
            return self.salva(nuovi, scope)

    def cancella(self) -> None:
        """Toglie dal disco tutto ciò che riguarda la persona."""
        with self.lucchetto:
            elimina(self.cartella)
        svuota_kickoff()


def cancella_soci() -> None:
    """Toglie dal disco la memoria di tutti."""
    for cartella in (dati() / "memory").glob("*"):
        with lucchetto(f"memoria {cartella.name}"):
            if cartella.is_dir():
                elimina(cartella)
            else:
                cartella.unlink(missing_ok=True)
    svuota_kickoff()
