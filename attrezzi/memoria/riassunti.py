"""Riassumere un file, e ricordarne i punti chiave."""

from __future__ import annotations

import re
from pathlib import Path

from attrezzi.base.disco import leggi_file
from attrezzi.base.errori import Errore
from attrezzi.base.parole import frasi_di, parole
from attrezzi.base.terminale import avvisa
from attrezzi.base.testa import testa
from attrezzi.base.testo import MAX_TESTO, Json, conta_token, pulisci, senza_doppioni
from attrezzi.memoria.archivio import LETTURE
from attrezzi.memoria.conversazione import chiedi, gusti
from attrezzi.memoria.persona import Persona
from attrezzi.memoria.segreti import SEGRETO_NON_SALVATO, dice_un_segreto
from attrezzi.modelli.modello import Modello

# Fino a 300 caratteri: il resto del testo, o fino a un punto, o fino a uno spazio, o dove capita.
BRANO = re.compile(r"(?s).{1,300}\Z|.{1,300}[.!?\n]\s|.{1,300}\s|.{1,300}")
TITOLO_O_SEGNO_DI_ELENCO = re.compile(r"(?m)^\s*(#.*|[-*•] |\d+[.)] )")  # «# Titolo», «- », «1. »
PUNTI_DA_RICORDARE = 8
LUNGHEZZA_DI_UN_PUNTO = 400


def riassumi(persona: Persona, file: Path) -> Json:
    testo = leggi_file(file).strip()
    if not 0 < len(testo) <= MAX_TESTO:
        rimedio = "scegli un testo che ne abbia da 1 a 10 milioni"
        raise Errore(f"{file} ha {len(testo)} caratteri: {rimedio}.")
    epoca = persona.epoca()
    richiesta = "Riassumi il testo in punti chiave, uno per riga, per questa persona. "
    richiesta += f"{gusti(persona)}\nTesto:\n"
    testo = accorciato(testo, persona.modello, persona.modello.spazio - conta_token(richiesta))
    riassunto = chiedi(persona.modello, richiesta + testo)

    salvati = []
    with persona.lucchetto:
        if dice_un_segreto(riassunto):
            avvisa(SEGRETO_NON_SALVATO)
        elif persona.intatta_da(epoca):
            punti = punti_chiave(riassunto)[:PUNTI_DA_RICORDARE]
            salvati = persona.ricorda([f"Da {file.name}: {punto}" for punto in punti], LETTURE)
            testa().annota_turno(persona, "user", f"Riassumi {pulisci(file.name)}")
            testa().annota_turno(persona, "agent", riassunto)
    return {"riassunto": riassunto, "ricordi": [punto._asdict() for punto in salvati]}


def accorciato(testo: str, modello: Modello, token: int) -> str:
    """Finché il testo non entra nel modello, al posto di ogni sua parte mette un riassunto."""
    parti = dividi(testo, token)
    if len(parti) == 1:
        return testo
    riassunti = []
    for n, parte in enumerate(parti, start=1):
        avvisa(f"Riassumo la parte {n} di {len(parti)}.", "dim")
        richiesta = f"Riassumi in 100 parole questa parte di un testo:\n{parte}"
        riassunti.append(chiedi(modello, richiesta))
    piu_corto = "\n".join(riassunti)
    if len(piu_corto) >= len(testo):
        rimedio = "scegli in MODEL un modello più capace"
        raise Errore(f"{modello.nome} non accorcia il testo: {rimedio}.")
    return accorciato(piu_corto, modello, token)


def dividi(testo: str, token: int) -> list[str]:
    """Parti che non superano `token`, tagliate se si può a fine frase.

    In fila, ridanno il testo.
    """
    parti = [""]
    occupati = 0
    for brano in BRANO.findall(testo):
        costo = conta_token(brano)
        if occupati + costo > token:
            parti.append("")
            occupati = 0
        parti[-1] += brano
        occupati += costo
    return parti


def punti_chiave(testo: str) -> list[str]:
    """Le frasi di un testo scritto dal modello, senza titoli né segni di elenco."""
    punti = []
    for riga in TITOLO_O_SEGNO_DI_ELENCO.sub("", testo).split("\n"):
        for frase in frasi_di(riga):
            if parole(frase) and not frase.endswith(":"):
                punti.append(frase[:LUNGHEZZA_DI_UN_PUNTO])
    return senza_doppioni(punti)
