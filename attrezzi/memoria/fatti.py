"""I fatti di un messaggio, quando c'è un modello che lo legge."""

from __future__ import annotations

from typing import NamedTuple

from attrezzi.memoria.confidenze import afferma, pezzi_senza_domanda, sembra_un_fatto
from attrezzi.modelli.modello import Modello
from attrezzi.modelli.parere import Quiz, parere_da, probabilita_al_quiz, si_no_o_dubbio

# Comincia come VUOLE_DIMENTICARE, così il server legge il messaggio una volta sola.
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


class PezzoLetto(NamedTuple):
    testo: str
    e_un_fatto: bool
    in_dubbio: bool = False  # un'affermazione che da sola dice poco, come «Quella e basta.»


def fatti_nel_messaggio(modello: Modello, messaggio: str) -> tuple[str, ...]:
    """Un fatto per frase. Una frase in dubbio resta attaccata al fatto che ha accanto."""
    letti: list[PezzoLetto] = []
    for numero, pezzo in enumerate(pezzi_senza_domanda(messaggio, minimo_di_parole=1)):
        if numero < PEZZI_DA_FAR_LEGGERE:
            letto = leggi_il_pezzo(modello, pezzo)
        else:
            letto = PezzoLetto(pezzo, sembra_un_fatto(pezzo))

        if letti and si_completano(letti[-1], letto, messaggio):
            prima = letti.pop()
            letto = PezzoLetto(f"{prima.testo} {letto.testo}", e_un_fatto=True)
        letti.append(letto)
    return tuple(letto.testo for letto in letti if letto.e_un_fatto)


def leggi_il_pezzo(modello: Modello, pezzo: str) -> PezzoLetto:
    quiz = E_UN_FATTO if afferma(pezzo) else E_DAVVERO_UN_FATTO
    probabilita = probabilita_al_quiz(modello, quiz, pezzo)
    e_un_fatto = parere_da(modello, quiz, probabilita, senza_modello=sembra_un_fatto(pezzo))
    in_dubbio = afferma(pezzo) and si_no_o_dubbio(quiz, probabilita) is None
    return PezzoLetto(pezzo, e_un_fatto, in_dubbio)


def si_completano(prima: PezzoLetto, dopo: PezzoLetto, messaggio: str) -> bool:
    """Vero se sono scritti di seguito, e uno è in dubbio mentre l'altro è di certo un fatto."""
    if prima.in_dubbio == dopo.in_dubbio:
        return False
    quello_certo = dopo if prima.in_dubbio else prima
    return quello_certo.e_un_fatto and f"{prima.testo} {dopo.testo}" in messaggio
