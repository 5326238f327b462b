"""Prima di salvare: che cosa di un messaggio è un fatto, e quando non va salvato per niente."""

from __future__ import annotations

from typing import NamedTuple

from attrezzi.memoria.confidenze import (
    afferma,
    e_semplice,
    e_un_discorso,
    pezzi_senza_domanda,
    sembra_un_fatto,
)
from attrezzi.memoria.fatti import fatti_nel_messaggio
from attrezzi.memoria.generi import Genere, genere_di
from attrezzi.memoria.nomi import cartelle_dei_soci
from attrezzi.memoria.richieste import ha_la_forma_di_una_richiesta, puo_chiedere_di_dimenticare
from attrezzi.memoria.segreti import SEGRETO_NON_SALVATO, puo_dire_un_segreto, senza_numeri_segreti
from attrezzi.modelli.modello import Modello

PER_CANCELLARE = (
    "Questo messaggio non l'ho salvato. Se vuoi che cancelli qualcosa su di te, scrivi /dimentica"
)
FORSE_VUOLE_DIMENTICARE = f"{PER_CANCELLARE}; se invece vuoi che lo ricordi, /ricorda e la frase."
SENZA_NOME_NON_SALVO = (
    "Senza un nome non salvo niente. Se ne avevi dato uno: /socio NOME, poi /dimentica."
)

# Tra queste due probabilità, per dare l'allarme serve anche una parola come «cancella».
OBLIO_POSSIBILE_DA = 0.2
OBLIO_CERTO_DA = 0.4


class Vaglio(NamedTuple):
    testo: str  # il messaggio, senza numeri di carta né IBAN
    fatti: tuple[str, ...] = ()
    avviso: str = ""  # se c'è, il messaggio non va salvato da nessuna parte


def vaglia(messaggio: str, modello: Modello | None = None) -> Vaglio:
    """Con un modello è lui a leggere. Dove è in dubbio, e senza di lui, decidono le regole."""
    if puo_dire_un_segreto(messaggio):
        return Vaglio(senza_numeri_segreti(messaggio), avviso=SEGRETO_NON_SALVATO)
    if not (modello and modello.acceso):
        if puo_chiedere_di_dimenticare(messaggio):
            return Vaglio(messaggio, avviso=FORSE_VUOLE_DIMENTICARE)
        return vaglia_con_le_regole(messaggio, pezzi_senza_domanda(messaggio))
    genere = genere_di(modello, messaggio)
    if forse_vuole_dimenticare(messaggio, genere):
        return Vaglio(messaggio, avviso=FORSE_VUOLE_DIMENTICARE)
    return Vaglio(messaggio, fatti_nel_messaggio(modello, messaggio, genere))


def forse_vuole_dimenticare(messaggio: str, genere: Genere | None) -> bool:
    if genere is None or OBLIO_POSSIBILE_DA <= genere.oblio < OBLIO_CERTO_DA:
        return puo_chiedere_di_dimenticare(messaggio)
    return genere.oblio >= OBLIO_CERTO_DA


def c_e_una_richiesta(pezzi: list[str]) -> bool:
    return any(afferma(pezzo) and ha_la_forma_di_una_richiesta(pezzo) for pezzo in pezzi)


def vaglia_con_le_regole(messaggio: str, pezzi: list[str]) -> Vaglio:
    """Nessuno ne legge il senso, quindi si salvano solo frasi semplici che non chiedono niente."""
    fatti = tuple(filter(sembra_un_fatto, pezzi))
    troppo_complesso = fatti and not all(map(e_semplice, pezzi))
    # Può essere una richiesta, o un fatto sfuggito alla regola: non deve passare in silenzio.
    non_capito = not fatti and e_un_discorso(messaggio)
    if c_e_una_richiesta(pezzi) or troppo_complesso or non_capito:
        return Vaglio(messaggio, avviso=FORSE_VUOLE_DIMENTICARE)
    return Vaglio(messaggio, fatti)


def vaglia_in_sola_lettura(messaggio: str) -> Vaglio:
    """Non si salva comunque niente, nemmeno con /ricorda; ma ciò che c'è si può cancellare."""
    if puo_dire_un_segreto(messaggio):
        return Vaglio(senza_numeri_segreti(messaggio), avviso=SEGRETO_NON_SALVATO)
    if puo_chiedere_di_dimenticare(messaggio) or c_e_una_richiesta(pezzi_senza_domanda(messaggio)):
        return Vaglio(messaggio, avviso=f"{PER_CANCELLARE}.")
    return Vaglio(messaggio)


def vaglia_senza_nome(messaggio: str) -> Vaglio:
    """Non si salva comunque niente; ma chi scrive può aver dato il suo nome un'altra volta."""
    testo = senza_numeri_segreti(messaggio)
    if testo != messaggio:
        return Vaglio(testo, avviso=SEGRETO_NON_SALVATO)
    if puo_chiedere_di_dimenticare(messaggio) and cartelle_dei_soci():
        return Vaglio(testo, avviso=SENZA_NOME_NON_SALVO)
    return Vaglio(testo)
