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
from attrezzi.memoria.nomi import cartelle_dei_soci
from attrezzi.memoria.richieste import ha_la_forma_di_una_richiesta, puo_chiedere_di_dimenticare
from attrezzi.memoria.segreti import SEGRETO_NON_SALVATO, puo_dire_un_segreto, senza_numeri_segreti
from attrezzi.modelli.modello import Modello
from attrezzi.modelli.parere import Quiz, parere, parere_da, probabilita_al_quiz

PER_CANCELLARE = (
    "Questo messaggio non l'ho salvato. Se vuoi che cancelli qualcosa su di te, scrivi /dimentica"
)
FORSE_VUOLE_DIMENTICARE = f"{PER_CANCELLARE}; se invece vuoi che lo ricordi, /ricorda e la frase."
SENZA_NOME_NON_SALVO = (
    "Senza un nome non salvo niente. Se ne avevi dato uno: /socio NOME, poi /dimentica."
)

# Un modello piccolo giudica un'affermazione meglio di come risponde a una domanda. Le soglie sono
# basse perché dice «vero» di rado.
VUOLE_DIMENTICARE = Quiz(
    'Message: "{testo}"\n'
    "The writer asks us to delete, forget or not write down some information. True or False?",
    no_sotto=0.15,
    si_da=0.35,
    # Un modello che non sente questa richiesta non può togliere un sospetto alle regole.
    ovvio_si="Ho l'asma, ma non voglio che lo scriviate.",
    ovvio_no="A che ora apre la palestra?",
)
# Quella lettura prende per una richiesta anche un rifiuto, come «il pilates mai più». Un allarme
# incerto ne ha una seconda, con degli esempi: è più lenta, e dice «sì» più volentieri.
ALLARME_CERTO_DA = 0.6
VUOLE_DAVVERO_DIMENTICARE = VUOLE_DIMENTICARE._replace(
    richiesta=(
        "Decide if a message asks that some information be forgotten, erased, kept secret or not"
        " recorded. Dislikes, refusals and things that a person has quit are just information.\n"
        '"Ho la pressione bassa, ma resti tra noi." -> Yes\n'
        '"Non voglio più saperne del pilates, basta!" -> No\n'
        '"Non chiamatemi mai di mattina." -> No\n'
        '"fai conto che non ti ho detto niente" -> Yes\n'
        '"ho buttato le scarpe vecchie e tolto lo zucchero" -> No\n'
        '"Ho un debito, e questo non deve risultare." -> Yes\n'
        '"odio correre, mi fa stare malissimo" -> No\n'
        "Reply Yes or No.\n"
        '"{testo}" ->'
    ),
    no_sotto=0.8,
    si_da=0.8,
)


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
    if forse_vuole_dimenticare(modello, messaggio):
        return Vaglio(messaggio, avviso=FORSE_VUOLE_DIMENTICARE)
    return Vaglio(messaggio, fatti_nel_messaggio(modello, messaggio))


def forse_vuole_dimenticare(modello: Modello, messaggio: str) -> bool:
    """Un allarme incerto si può rileggere; non se ha anche una parola come «cancella»."""
    parola_sospetta = puo_chiedere_di_dimenticare(messaggio)
    probabilita = probabilita_al_quiz(modello, VUOLE_DIMENTICARE, messaggio)
    if not parere_da(modello, VUOLE_DIMENTICARE, probabilita, senza_modello=parola_sospetta):
        return False
    if parola_sospetta or probabilita is None or probabilita >= ALLARME_CERTO_DA:
        return True
    return parere(modello, VUOLE_DAVVERO_DIMENTICARE, messaggio, senza_modello=True)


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
