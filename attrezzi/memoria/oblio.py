"""Dimenticare davvero, e dire soltanto ciò che si è cancellato."""

from __future__ import annotations

import secrets
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from attrezzi.base.disco import elimina
from attrezzi.base.errori import Errore
from attrezzi.base.terminale import conferma
from attrezzi.memoria.archivio import Ricordo, intesta, intestatario
from attrezzi.memoria.cassetto import Cassetto
from attrezzi.memoria.echi import turni_che_ripetono
from attrezzi.memoria.nomi import nomi_simili
from attrezzi.memoria.taccuino import modifica_taccuino, storia
from attrezzi.modelli.avvio_crewai import importa_modulo, svuota_kickoff


def dimentica(persona: Cassetto, ids: list[str], messaggi: Iterable[str] = ()) -> list[Ricordo]:
    """Toglie dei ricordi, e questi messaggi, da ogni posto in cui possono essere finiti.

    Non usa Memory.forget, che lascia il testo nelle vecchie versioni di LanceDB.
    """
    with persona.lucchetto:
        tutti = {ricordo.id: ricordo for ricordo in persona.ricordi()}
        if ignoti := [id_ for id_ in ids if id_ not in tutti]:
            raise Errore(
                f"Non c'è un ricordo con id {ignoti[0]}, e non ho cancellato niente: gli id li"
                " mostra «cerca»."
            )
        scelti = [tutti[id_] for id_ in dict.fromkeys(ids)]
        da_togliere = turni_che_ripetono(storia(persona), scelti) | set(messaggi)
        with modifica_taccuino(persona) as taccuino:
            recenti = taccuino["conversation_history"]
            recenti[:] = [turno for turno in recenti if turno["message"] not in da_togliere]
        riscrivi_vettori(persona.cartella / "lancedb", tutti.keys() - set(ids))
        # Per ultimo: dopo un'interruzione, l'id c'è ancora e si può ripetere.
        with persona.archivio() as db:
            turni = db.execute("SELECT rowid, message FROM turni").fetchall()
            righe = [[riga] for riga, testo in turni if testo in da_togliere]
            db.executemany("DELETE FROM turni WHERE rowid = ?", righe)
            db.executemany("DELETE FROM ricordi WHERE id = ?", [[ricordo.id] for ricordo in scelti])
            db.execute("DROP TABLE IF EXISTS coppie")  # certi archivi vi hanno gli id dei fatti
            intesta(db, intestatario(db)[0], secrets.token_hex(8))
            db.commit()
            db.execute("VACUUM")
    svuota_kickoff()
    return scelti


def riscrivi_vettori(cartella: Path, da_tenere: set[str]) -> None:
    """Rifà LanceDB da capo con i soli vettori che restano, così l'embedder non deve ricalcolarli.

    Ciò che qui non riesce non è perso: rinasce dall'archivio alla prossima ricerca.
    """
    tenuti = {}
    for indice in cartella.glob("*"):  # uno per ogni embedder usato
        with suppress(RuntimeError, ValueError, OSError):
            tabella = importa_modulo("lancedb").connect(indice).open_table("memories").to_arrow()
            ids = tabella["id"].to_pylist()
            tenuti[indice] = tabella.filter([id_ in da_tenere for id_ in ids])
    elimina(cartella)
    for indice, tabella in tenuti.items():
        if len(tabella):
            with suppress(RuntimeError, ValueError, OSError):
                importa_modulo("lancedb").connect(indice).create_table("memories", tabella)


def quanto_c_e(persona: Cassetto) -> str:
    """Niente, se l'archivio è rovinato: anche quello si deve poter cancellare."""
    with suppress(Errore):
        return f" (ricordi: {len(persona.ricordi())}, turni: {len(storia(persona))})"
    return ""


def cancella_persona(persona: Cassetto, confermato: bool) -> tuple[bool, str]:
    """Cancella tutto di una persona. Restituisce se c'era qualcosa, e che cosa dirne."""
    chi = f"di {persona.scritto}" if persona.scritto else "personale"
    if not persona.cartella.exists():
        if simili := nomi_simili(persona.scritto or ""):
            raise Errore(
                f"Non ho cancellato niente: non c'è una memoria {chi}. Forse cercavi:"
                f" {', '.join(simili)}."
            )
        svuota_kickoff()
        return False, f"Non era salvato niente nella memoria {chi}: non c'è niente da cancellare."
    if not (confermato or conferma(f"Cancello tutta la memoria {chi}?")):
        raise Errore(f"Non ho cancellato la memoria {chi}: per confermare aggiungi --si.")
    with persona.lucchetto:
        quanto = quanto_c_e(persona)
        persona.cancella()
    simili = nomi_simili(persona.scritto or "")
    resta = f" Resta la memoria di: {', '.join(simili)}." if simili else ""
    return True, f"Ho cancellato tutta la memoria {chi}{quanto}.{resta}"
