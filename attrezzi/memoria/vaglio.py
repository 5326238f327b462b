"""Prima di salvare: che cosa di un messaggio è un fatto, e quando non va salvato per niente."""

from __future__ import annotations

from typing import NamedTuple

from attrezzi.memoria.confidenze import afferma, pezzi_senza_domanda, sembra_un_fatto
from attrezzi.memoria.nomi import cartelle_dei_soci
from attrezzi.memoria.richieste import ha_la_forma_di_una_richiesta, puo_chiedere_di_dimenticare
from attrezzi.memoria.segreti import SEGRETO_NON_SALVATO, puo_dire_un_segreto, senza_numeri_segreti
from attrezzi.modelli.modello import Modello
from attrezzi.modelli.parere import Quiz, parere

FORSE_VUOLE_DIMENTICARE = (
    "Questo messaggio non l'ho salvato. Se vuoi che cancelli qualcosa su di te, scrivi /dimentica;"
    " se invece vuoi che lo ricordi, /ricorda e la frase."
)
SENZA_NOME_NON_SALVO = (
    "Senza un nome non salvo niente. Se ne avevi dato uno: /socio NOME, poi /dimentica."
)

# Un modello piccolo giudica un'affermazione meglio di come risponde a una domanda. Cominciano allo
# stesso modo, e il server legge il messaggio una volta sola. Le soglie sono basse perché dice
# «vero» di rado.
VUOLE_DIMENTICARE = Quiz(
    'Message: "{testo}"\n'
    "The writer asks us to delete, forget or not write down some information. True or False?",
    no_sotto=0.15,
    si_da=0.35,
    # Un modello che non sente questa richiesta non può togliere un sospetto alle regole.
    ovvio_si="Ho l'asma, ma non voglio che lo scriviate.",
    ovvio_no="A che ora apre la palestra?",
)
E_UN_FATTO = Quiz(
    'Message: "{testo}"\nThe writer tells us a fact about their own life or family. True or False?',
    no_sotto=0.06,  # un fatto perso non si vede; uno di troppo sì, e si toglie
    si_da=0.33,
    ovvio_si="Ho quarant'anni e ho due figli.",
    ovvio_no="A che ora apre la palestra?",
)
# Una domanda salvata come un fatto, «posso portare mia sorella», suggerirebbe la risposta.
E_DAVVERO_UN_FATTO = E_UN_FATTO._replace(si_da=0.6)
PEZZI_DA_FAR_LEGGERE = 5  # ognuno è una chiamata; per gli altri vale la regola


class Vaglio(NamedTuple):
    testo: str  # il messaggio, senza numeri di carta né IBAN
    fatti: tuple[str, ...] = ()
    avviso: str = ""  # se c'è, il messaggio non va salvato da nessuna parte


def vaglia(messaggio: str, modello: Modello | None = None) -> Vaglio:
    """Con un modello è lui a leggere. Dove è in dubbio, e senza di lui, decidono le regole."""
    if puo_dire_un_segreto(messaggio):
        return Vaglio(senza_numeri_segreti(messaggio), avviso=SEGRETO_NON_SALVATO)
    sospetto = puo_chiedere_di_dimenticare(messaggio)
    pezzi = pezzi_senza_domanda(messaggio)
    if not (modello and modello.acceso):
        if sospetto:
            return Vaglio(messaggio, avviso=FORSE_VUOLE_DIMENTICARE)
        return vaglia_con_le_regole(messaggio, pezzi)

    if parere(modello, VUOLE_DIMENTICARE, messaggio, senza_modello=sospetto):
        return Vaglio(messaggio, avviso=FORSE_VUOLE_DIMENTICARE)
    fatti = []
    for numero, pezzo in enumerate(pezzi):
        e_un_fatto = sembra_un_fatto(pezzo)
        if numero < PEZZI_DA_FAR_LEGGERE:
            quiz = E_UN_FATTO if afferma(pezzo) else E_DAVVERO_UN_FATTO
            e_un_fatto = parere(modello, quiz, pezzo, senza_modello=e_un_fatto)
        if e_un_fatto:
            fatti.append(pezzo)
    return Vaglio(messaggio, tuple(fatti))


def vaglia_con_le_regole(messaggio: str, pezzi: list[str]) -> Vaglio:
    """Nessuno ne legge il senso, quindi si salva solo da un messaggio che non chiede niente."""
    for pezzo in pezzi:
        if afferma(pezzo) and ha_la_forma_di_una_richiesta(pezzo):
            return Vaglio(messaggio, avviso=FORSE_VUOLE_DIMENTICARE)
    return Vaglio(messaggio, tuple(filter(sembra_un_fatto, pezzi)))


def vaglia_senza_nome(messaggio: str) -> Vaglio:
    """Non si salva comunque niente; ma chi scrive può aver dato il suo nome un'altra volta."""
    testo = senza_numeri_segreti(messaggio)
    if testo != messaggio:
        return Vaglio(testo, avviso=SEGRETO_NON_SALVATO)
    if puo_chiedere_di_dimenticare(messaggio) and cartelle_dei_soci():
        return Vaglio(testo, avviso=SENZA_NOME_NON_SALVO)
    return Vaglio(testo)
