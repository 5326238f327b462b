"""I fatti di un messaggio, quando c'è un modello che lo legge."""

from __future__ import annotations

from typing import NamedTuple

from attrezzi.memoria.confidenze import afferma, pezzi_senza_domanda, sembra_un_fatto
from attrezzi.memoria.generi import Genere, genere_di
from attrezzi.modelli.modello import Modello

# Tra queste due probabilità decide la regola. Sono basse perché un fatto perso non si vede; uno di
# troppo sì, e si toglie.
FATTO_POSSIBILE_DA = 0.1
FATTO_CERTO_DA = 0.4
# Una domanda salvata come un fatto, «posso portare mia sorella», suggerirebbe la risposta.
DOMANDA_POSSIBILE_DA = 0.2
PEZZI_DA_FAR_LEGGERE = 5  # ognuno è una chiamata; per gli altri vale la regola


class PezzoLetto(NamedTuple):
    testo: str
    e_un_fatto: bool
    in_dubbio: bool = False  # un'affermazione che da sola dice poco, come «Quella e basta.»


def fatti_nel_messaggio(modello: Modello, messaggio: str, genere: Genere | None) -> tuple[str, ...]:
    """Un fatto per frase. Una frase in dubbio resta attaccata al fatto che ha accanto."""
    puo_chiedere = "?" in messaggio or genere is None or genere.domanda >= DOMANDA_POSSIBILE_DA
    pezzi = pezzi_senza_domanda(messaggio, minimo_di_parole=1, frasi_intere=not puo_chiedere)
    letti: list[PezzoLetto] = []
    for numero, pezzo in enumerate(pezzi):
        if pezzo == messaggio:
            letto = giudica_il_pezzo(pezzo, genere)
        elif numero < PEZZI_DA_FAR_LEGGERE:
            letto = giudica_il_pezzo(pezzo, genere_di(modello, pezzo))
        else:
            letto = giudica_il_pezzo(pezzo, None)

        if letti and si_completano(letti[-1], letto, messaggio):
            prima = letti.pop()
            letto = PezzoLetto(f"{prima.testo} {letto.testo}", e_un_fatto=True)
        letti.append(letto)
    return tuple(letto.testo for letto in letti if letto.e_un_fatto)


def giudica_il_pezzo(pezzo: str, genere: Genere | None) -> PezzoLetto:
    if genere is None:
        return PezzoLetto(pezzo, sembra_un_fatto(pezzo))
    if FATTO_POSSIBILE_DA <= genere.fatto < FATTO_CERTO_DA:
        return PezzoLetto(pezzo, sembra_un_fatto(pezzo), in_dubbio=afferma(pezzo))
    return PezzoLetto(pezzo, genere.fatto >= FATTO_CERTO_DA)


def si_completano(prima: PezzoLetto, dopo: PezzoLetto, messaggio: str) -> bool:
    """Vero se sono scritti di seguito, e uno è in dubbio mentre l'altro è di certo un fatto."""
    if prima.in_dubbio == dopo.in_dubbio:
        return False
    quello_certo = dopo if prima.in_dubbio else prima
    return quello_certo.e_un_fatto and f"{prima.testo} {dopo.testo}" in messaggio
