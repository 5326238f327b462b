"""Quale modello gira: quello che la testa scrive in MODELLO, o quello delle impostazioni."""

from __future__ import annotations

import os
from contextlib import suppress

from attrezzi.base.errori import Errore
from attrezzi.base.impostazioni import impostazione, righe_di_env, senza_virgolette
from attrezzi.base.testa import testa


class DalleImpostazioni(str):
    """Un MODELLO che viene da MODEL.

    Se un programma cambia MODEL dopo l'import, vale quello nuovo.
    """


def con_il_file_env(modello: str) -> str:
    """os.getenv non vede il file .env.

    Qui lo si legge, senza toccare l'ambiente di chi importa lo script.
    """
    predefinito = testa().MODELLO_PREDEFINITO
    if modello != os.getenv("MODEL", predefinito):  # nella testa c'è un nome, e vale quello
        return modello
    with suppress(Errore):  # un .env scritto male ferma la prima domanda, non l'import
        modello = os.getenv("MODEL", righe_di_env().get("MODEL", ""))
    return DalleImpostazioni(senza_virgolette(modello) or predefinito)


def modello_scelto(scelta: str = "") -> str:
    """Il modello predefinito, se è di OpenAI, vale solo quando c'è la chiave."""
    scelta = scelta or testa().MODELLO
    if not isinstance(scelta, DalleImpostazioni):
        return scelta
    predefinito = testa().MODELLO_PREDEFINITO
    utilizzabile = predefinito.startswith("ollama/") or impostazione("OPENAI_API_KEY")
    return impostazione("MODEL", predefinito if utilizzabile else "nessuno")
