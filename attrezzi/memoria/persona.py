"""La memoria di una persona."""

from __future__ import annotations

import re
import secrets
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta, timezone
from functools import cache, cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from attrezzi.base.disco import elimina
from attrezzi.base.errori import Errore, ErroreDiUso
from attrezzi.base.impostazioni import dati
from attrezzi.base.lucchetti import lucchetto
from attrezzi.base.parole import IndiceParole, fondi, parole
from attrezzi.base.terminale import a_lotti
from attrezzi.base.testo import conta_token, frase_valida, impronta, pulisci, uniforma
from attrezzi.modelli.avvio_crewai import importa_modulo, prepara_crewai, svuota_kickoff
from attrezzi.modelli.modello import Modello

FORMATO = 1  # la versione del formato in cui si salva la memoria
FATTI = "/persona/fatti"  # lo scope di ciò che una persona ha detto di sé
PERTINENTI, MAX_RICORDI = 5, 15  # i ricordi scelti dalla domanda, e il totale con quelli detti dopo
# «Sono passata all'annuale» può superare «ho il trimestrale» senza avere con esso una parola in comune.
CAMBIAMENTO = re.compile(
    r"(?i)\b(ora|adesso|ormai|invece|non (\w+ ){1,3}più|(cambi|pass|torn|divent)at[oaie]|smesso|disdetto|sostituito)\b"
)
# Gli scope sono i cassetti della memoria: ciò che scrivono gli agenti non si mescola con ciò che dice la persona.
PERSONA, LETTURE, RICERCATORE, SQUADRA = "/persona", "/persona/letture", "/agent/ricercatore", "/crew"


class Ricordo(NamedTuple):
    """Un fatto salvato, con la data in cui è stato detto l'ultima volta."""

    id: str
    testo: str
    data: str
    punteggio: float = 0.0

    def __str__(self) -> str:
        return f"{datetime.fromisoformat(self.data).astimezone():%d/%m/%Y}: {self.testo}"


def in_ordine(ricordi: list[Ricordo], spazio: int) -> list[Ricordo]:
    """Dal più vecchio al più nuovo; se superano `spazio` token, restano fuori i più vecchi."""
    ordinati = sorted(ricordi, key=lambda ricordo: ricordo.data)
    while ordinati and sum(conta_token(f"- {ricordo}\n") for ricordo in ordinati) > spazio:
        del ordinati[0]
    return ordinati


class Persona:
    """La memoria di una persona, in una cartella solo sua: gli scope di CrewAI non bastano a separare.

    I ricordi stanno in SQLite. LanceDB ne tiene una copia con i vettori, che si può sempre buttare
    e rifare: è così che un ricordo lascia davvero il disco, e che si cambia embedder.
    """

    def __init__(self, nome: str | None, modello: Modello) -> None:
        self.modello, self.nome, cartella = modello, nome, "personale"
        if nome is not None:
            self.nome = uniforma(pulisci(nome))
            if not self.nome:
                raise ErroreDiUso("Il nome del socio è vuoto: scrivilo dopo --socio.")
            cartella = f"{re.sub('[^a-z0-9]', '', ''.join(parole(self.nome)))[:30] or 'socio'}-{impronta(self.nome)}"
        self.cartella = dati() / "memory" / cartella
        self.lucchetto = lucchetto("memoria")
        self.vettori: dict[str, Any] = {}

    @contextmanager
    def archivio(self, crea: bool = False) -> Iterator[sqlite3.Connection]:
        """Apre l'archivio per una transazione. Finché non si scrive, sul disco non nasce niente."""
        file = self.cartella / "archivio.db"
        with self.lucchetto:
            if crea:
                self.cartella.mkdir(parents=True, exist_ok=True, mode=0o700)
            try:
                with closing(sqlite3.connect(file if crea or file.exists() else ":memory:")) as db, db:
                    versione = db.execute("PRAGMA user_version").fetchone()[0]
                    controlla_formato(versione, file)
                    if not versione:
                        db.executescript(f"""BEGIN;
                            CREATE TABLE ricordi (id TEXT PRIMARY KEY, testo, data, scope, chiave,
                                                  UNIQUE (scope, chiave));
                            CREATE TABLE turni (role, message, timestamp, volta,
                                                UNIQUE (role, message, timestamp, volta));
                            PRAGMA user_version = {FORMATO}; COMMIT;""")
                    db.execute("PRAGMA secure_delete = ON")  # ciò che si cancella viene sovrascritto
                    yield db
            except sqlite3.DatabaseError as errore:
                raise Errore(
                    f"Non riesco a usare {file} ({errore}) e lo lascio com'è. Controlla spazio e permessi; "
                    "se è rovinato, ripristinalo da una copia o spostalo altrove."
                ) from errore

    def ricordi(self, scope: str = "/") -> list[Ricordo]:
        """I ricordi di uno scope, dal più vecchio."""
        with self.archivio() as db:
            query = "SELECT id, testo, data FROM ricordi WHERE instr(scope, ?) = 1 ORDER BY data, rowid"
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
        if not testi:
            return []
        testi = [frase_valida(testo) for testo in testi]
        with self.lucchetto:
            ultimo = [datetime.fromisoformat(ricordo.data) for ricordo in self.ricordi(scope)[-1:]]
            adesso = max([datetime.now(timezone.utc), *ultimo])  # anche se l'orologio torna indietro
            date = [
                (adesso + timedelta(microseconds=i + 1)).isoformat(timespec="microseconds") for i in range(len(testi))
            ]
            nuovi = [Ricordo(secrets.token_hex(5), testo, data) for testo, data in zip(testi, date, strict=True)]
            return self.salva(nuovi, scope)

    def indice(self, riprova: bool = True) -> Any:
        """Apre LanceDB e vi aggiunge i ricordi che mancano. Se non torna con l'archivio, lo rifà."""
        self.modello.verifica()
        prepara_crewai()
        from crewai.memory.storage.lancedb_storage import LanceDBStorage
        from crewai.memory.types import MemoryRecord

        with self.archivio(crea=True) as db:
            tutti = {riga[0]: riga for riga in db.execute("SELECT id, testo, scope FROM ricordi")}
            try:
                indice = LanceDBStorage(self.cartella / "lancedb" / self.modello.firma, compact_every=0)
                self.vettori = self.leggi_vettori(indice)
                if self.vettori.keys() - tutti.keys():
                    raise ValueError("l'indice ha ricordi che l'archivio non ha")
                if mancanti := [riga for id_, riga in tutti.items() if id_ not in self.vettori]:
                    for lotto in a_lotti(mancanti, "Calcolo gli embedding dei ricordi", 32):
                        vettori = self.modello.vettori([testo for _, testo, _ in lotto])
                        coppie = zip(lotto, vettori, strict=True)
                        indice.save([MemoryRecord(id=i, content=t, scope=s, embedding=v) for (i, t, s), v in coppie])
                    if indice._table.stats()["fragment_stats"]["num_fragments"] > 16:
                        indice._table.optimize(cleanup_older_than=timedelta(0))  # tanti file rallentano
                    self.vettori = self.leggi_vettori(indice)
                return indice
            except (RuntimeError, ValueError, OSError) as errore:
                if not riprova:
                    raise OSError(f"{self.cartella}: {errore}") from errore
        elimina(self.cartella / "lancedb")
        return self.indice(riprova=False)

    @staticmethod
    def leggi_vettori(indice: Any) -> dict[str, Any]:
        """Il vettore di ogni ricordo che LanceDB ha già."""
        if indice._table is None:
            return {}
        tabella = indice._table.to_arrow()
        return dict(zip(tabella["id"].to_pylist(), tabella["vector"].to_numpy(), strict=True))

    @cached_property
    def memoria(self) -> Any:
        """La Memory di CrewAI. È in sola lettura: se no una crew vi salverebbe le risposte del modello."""
        return crea_memory(self.modello, self.cerca_vettore, self.cancella)

    def cerca_vettore(self, vettore: list[float], **filtri: Any) -> list[Any]:
        """La ricerca che Memory.recall fa in LanceDB, sempre sui dati di adesso."""
        with self.lucchetto:
            return self.indice().search(vettore, **filtri) if self.cartella.exists() else []

    def richiama(self, domanda: str, scope: str = FATTI) -> list[Ricordo]:
        """I ricordi più pertinenti, dal migliore, seguiti da quelli che potrebbero averli superati."""
        if self.modello.acceso and self.cartella.exists():
            prepara_crewai()  # gli import sono lenti: meglio farli prima di prendere il lucchetto
            importa_modulo("lancedb")
        with self.lucchetto:
            if not (ricordi := self.ricordi(scope)):
                return []
            per_parole = IndiceParole(ricordo.testo for ricordo in ricordi)
            per_significato = {}
            if self.modello.acceso:
                posto = {ricordo.id: i for i, ricordo in enumerate(ricordi)}
                trovati = self.memoria.recall(domanda, scope=scope, limit=40, depth="shallow")
                per_significato = {posto[trovato.record.id]: trovato.score for trovato in trovati}
        punteggi = fondi(per_significato, per_parole.cerca(domanda))
        scelti = sorted(punteggi, key=lambda i: (punteggi[i], i), reverse=True)[:PERTINENTI]
        scelti += sorted(self.detti_dopo(scelti, ricordi, per_parole), key=lambda i: -punteggi.get(i, 0))
        return [ricordi[i]._replace(punteggio=round(punteggi.get(i, 0.0), 3)) for i in scelti]

    def detti_dopo(self, scelti: list[int], ricordi: list[Ricordo], per_parole: IndiceParole) -> list[int]:
        """I fatti cambiano: a turno, ogni ricordo porta con sé il più affine tra quelli più recenti."""
        cambiamenti = {i for i, ricordo in enumerate(ricordi) if CAMBIAMENTO.search(ricordo.testo)}

        @cache
        def successivi(vecchio: int) -> list[int]:
            dopo = range(vecchio + 1, len(ricordi))
            per_significato = {}
            if self.modello.acceso:
                vettore = self.vettori[ricordi[vecchio].id]
                per_significato = {i: (1 + float(vettore @ self.vettori[ricordi[i].id])) / 2 for i in dopo}
            in_comune = {i: p for i, p in per_parole.cerca(ricordi[vecchio].testo).items() if i in dopo}
            affinita = fondi(per_significato, in_comune)
            return sorted(dopo, key=lambda i: (affinita.get(i, 0) + 0.15 * (i in cambiamenti), i), reverse=True)

        presi, coda = list(scelti), list(scelti)
        while coda and len(presi) < MAX_RICORDI:
            vecchio = coda.pop(0)
            if (nuovo := next((i for i in successivi(vecchio) if i not in presi), None)) is not None:
                presi.append(nuovo)
                coda += [vecchio, nuovo]
        return presi[len(scelti) :]

    def cancella(self) -> None:
        """Toglie dal disco tutto ciò che riguarda la persona."""
        with self.lucchetto:
            elimina(self.cartella)
        svuota_kickoff()


def crea_memory(modello: Modello, cerca: Callable[..., list[Any]], cancella: Callable[[], None]) -> Any:
    """Una Memory che cerca con `cerca` e, al reset, chiama `cancella`."""
    prepara_crewai()
    from crewai import Memory

    def reset(scope_prefix: str | None = None) -> None:
        if scope_prefix:
            raise Errore("Un solo scope non si può azzerare: usa «memoria_demo.py dimentica».")
        cancella()

    return Memory(
        llm=modello.llm,  # quello predefinito sarebbe di OpenAI
        embedder=lambda domande: [modello.vettore(domanda) for domanda in domande],
        storage=SimpleNamespace(search=cerca, reset=reset),
        read_only=True,
        semantic_weight=1,
        recency_weight=0,
        importance_weight=0,
    )


def controlla_formato(versione: int, file: Path) -> None:
    """Rifiuta i dati scritti da una versione futura, che questa potrebbe rovinare."""
    if versione > FORMATO:
        raise Errore(f"{file} ha un formato più recente (versione {versione}, non {FORMATO}): aggiorna lo script.")


def cancella_soci() -> None:
    with lucchetto("memoria"):
        elimina(dati() / "memory")
