"""Il quinto passo: che cosa dice la risposta che le sue fonti non dicono."""

from __future__ import annotations

from attrezzi.base.numeri import articoli_nominati
from attrezzi.base.punteggi import IndiceParole
from attrezzi.documenti.frasi import frase_piu_vicina, frasi_della_scheda
from attrezzi.documenti.schede import Scheda
from attrezzi.reception.cifre import cifre_inventate, cifre_scambiate
from attrezzi.reception.senso import Confronto, tono


def invenzioni(
    risposta: str,
    fonti: list[Scheda],
    domanda: str,
    frase: str = "",
    documenti: IndiceParole | None = None,
    caso: str = "",
) -> str:
    """Il motivo per respingere la risposta; niente, se è tutto in regola.

    `frase` è quella scelta dal modello, `documenti` l'indice di tutte le schede, `caso` ciò che si sa del socio.
    """
    if estranei := articoli_nominati(risposta) - {scheda.articolo for scheda in fonti}:
        return f"l'articolo {min(estranei)} non è tra le schede citate"
    testi, frasi = [], []
    for scheda in fonti:
        testi += [*scheda.titoli, scheda.testo]
        frasi += frasi_della_scheda(scheda)
        risposta = risposta.replace(scheda.fonte, "").replace(scheda.file, "")
    if motivo := cifre_inventate(risposta, testi, domanda) or cifre_scambiate(risposta, testi, domanda):
        return motivo
    if tono(risposta) == "sì" and (motivo := cifre_scambiate(domanda, testi, domanda)):  # un sì fa suoi quei numeri
        return motivo
    if not fonti:
        return ""
    frase = frase or frase_piu_vicina(fonti[0], f"{risposta} {domanda}")
    confronto = Confronto(risposta, testi, list(dict.fromkeys([frase, *frasi])), domanda, caso)
    return (
        confronto.regola_spostata(documenti)
        or confronto.si_su_un_divieto()
        or confronto.si_oltre_un_limite()
        or confronto.no_senza_divieto()
        or confronto.condizione_inventata()
    )
