"""Il tema di un fatto, detto dal modello con una parola.

Per un embedder piccolo «vengo in tram» e «mi hanno regalato una Panda» sono lontani. Il modello
sa che parlano della stessa cosa.
"""

from __future__ import annotations

import json
from functools import lru_cache

from attrezzi.base.terminale import attesa
from attrezzi.base.testo import impronta
from attrezzi.memoria.archivio import Ricordo
from attrezzi.memoria.vettori import CassettoConVettori
from attrezzi.modelli.modello import Modello
from attrezzi.modelli.si_o_no import per_prima_parola, prime_parole, risposta_intera

# Le parole che il modello potrebbe dire, con la loro probabilità. Di ognuna si tiene solo
# l'impronta: «diabetes», scritto per un altro fatto, sopravvivrebbe a «/dimentica diabete».
Tema = dict[str, float]

DI_CHE_COSA_PARLA = """Say in one English word which part of a person's life a statement is about.
"ho preso un gattino" -> pets
"ormai il treno non lo prendo più" -> transport
"Faccio l'infermiera." -> job
"mi hanno tolto i punti" -> health
"{testo}" ->"""
FRASE_OVVIA = "Vengo in autobus."
TEMA_OVVIO = "transport"
ABBASTANZA_SICURO = 0.2
PAROLE_DI_UN_TEMA = 20  # i server non ne danno di più
LETTERE_DI_UN_TEMA = 3  # un inizio più corto sta in troppe parole
CARATTERI_DA_LEGGERE = 300  # il resto farebbe solo aspettare
TEMI_PER_DOMANDA = 12  # ognuno è una chiamata; gli altri aspettano la prossima domanda

# Il trigger sta nell'archivio: il tema se ne va con il suo fatto, chiunque lo cancelli.
TABELLA_DEI_TEMI = """
    CREATE TABLE IF NOT EXISTS temi (id, modello, tema, PRIMARY KEY (id, modello));
    CREATE TRIGGER IF NOT EXISTS via_il_tema AFTER DELETE ON ricordi
        BEGIN DELETE FROM temi WHERE id = old.id; END;"""


def leggi_i_temi(
    persona: CassettoConVettori, ricordi: list[Ricordo], domanda: str
) -> tuple[dict[str, Tema], Tema]:
    """Quelli dei ricordi, per id, e quello della domanda."""
    with attesa("Il modello sceglie i ricordi"):
        if not sa_dire_un_tema(persona.modello):
            return {}, {}
        return temi_dei_ricordi(persona, ricordi), leggi_il_tema(persona.modello, domanda)


@lru_cache(maxsize=16)
def sa_dire_un_tema(modello: Modello) -> bool:
    """Dei temi detti a caso sono peggio che nessuno."""
    return leggi_il_tema(modello, FRASE_OVVIA).get(impronta(TEMA_OVVIO), 0) >= ABBASTANZA_SICURO


def leggi_il_tema(modello: Modello, testo: str) -> Tema:
    richiesta = DI_CHE_COSA_PARLA.format(testo=testo[:CARATTERI_DA_LEGGERE])
    inizi = prime_parole(modello, richiesta, PAROLE_DI_UN_TEMA)
    pesi = per_prima_parola(inizi or risposta_intera(modello, richiesta))
    tema: Tema = {}
    for parola, probabilita in pesi.items():
        if parola.isalpha() and len(parola) >= LETTERE_DI_UN_TEMA:
            tema[impronta(parola)] = probabilita
    return tema


def temi_dei_ricordi(persona: CassettoConVettori, ricordi: list[Ricordo]) -> dict[str, Tema]:
    """I temi già letti, più quelli dei primi ricordi che ancora non ne hanno uno."""
    temi = temi_gia_letti(persona)
    da_leggere = [ricordo for ricordo in ricordi if ricordo.id not in temi]
    for ricordo in da_leggere[:TEMI_PER_DOMANDA]:
        if c_e_ancora(persona, ricordo):
            temi[ricordo.id] = leggi_il_tema(persona.modello, ricordo.testo)
            salva_il_tema(persona, ricordo, temi[ricordo.id])
    return temi


def c_e_ancora(persona: CassettoConVettori, ricordo: Ricordo) -> bool:
    """Mentre il modello legge, un'altra finestra può cancellare."""
    with persona.archivio() as db:
        return bool(db.execute("SELECT 1 FROM ricordi WHERE id = ?", [ricordo.id]).fetchone())


def temi_gia_letti(persona: CassettoConVettori) -> dict[str, Tema]:
    with persona.archivio() as db:
        db.executescript(TABELLA_DEI_TEMI)
        query = "SELECT id, tema FROM temi WHERE modello = ?"
        righe = db.execute(query, [persona.modello.nome]).fetchall()
    return {id_: json.loads(tema) for id_, tema in righe}


def salva_il_tema(persona: CassettoConVettori, ricordo: Ricordo, tema: Tema) -> None:
    with persona.lucchetto:
        if not c_e_ancora(persona, ricordo):
            return
        with persona.archivio() as db:
            db.executescript(TABELLA_DEI_TEMI)
            riga = [ricordo.id, persona.modello.nome, json.dumps(tema)]
            db.execute("INSERT OR REPLACE INTO temi VALUES (?, ?, ?)", riga)
