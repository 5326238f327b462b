"""Scegli: quali schede valgono i token che costano."""

from __future__ import annotations

from attrezzi.base.errori import ErroreDiUso
from attrezzi.base.terminale import avvisa
from attrezzi.base.testo import conta_token
from attrezzi.documenti.schede import Scheda
from attrezzi.reception.prezzi import in_contrasto
from attrezzi.reception.valori import Fascicolo, Impostazioni, Quesito, Trovato

QUASI_ALLA_PARI = 0.85
SPAZIO_SCHEDE = 2000  # quanti caratteri di schede riceve il modello: ognuno in più è un'attesa
# Di un listino in quello spazio stanno trenta righe, ma le ultime allungano solo l'attesa.
MAX_SCHEDE = 8
SEMPRE_IN_GARA = 3  # le prime entrano anche oltre lo spazio, se sono quasi alla pari
DA_CONFRONTARE = 5  # di queste si guarda se un altro file dà un prezzo diverso
CON_CUI_CONFRONTARE = 20


def prepara_fascicolo(quesito: Quesito, trovato: Trovato, impostazioni: Impostazioni) -> Fascicolo:
    if trovato.elenco:
        return Fascicolo(quesito, trovato, trovato.elenco)
    classifica = list(trovato.classifica)
    schede = scegli(
        classifica,
        impostazioni.schede,
        impostazioni.soglia,
        impostazioni.token,
        impostazioni.caratteri,
    )
    contrasti = []
    for scheda in schede[:DA_CONFRONTARE]:
        for altra in in_contrasto(scheda, classifica[:CON_CUI_CONFRONTARE], quesito.capita)[:2]:
            contrasti.append((scheda, altra))
    schede += [altra for _, altra in contrasti]
    return Fascicolo(quesito, trovato, tuple(dict.fromkeys(schede)), tuple(contrasti))


def scegli(
    classifica: list[Scheda], quante: int, soglia: float, token: int, spazio: int = 0
) -> list[Scheda]:
    """Le migliori sopra la soglia: `quante`, oppure (con zero) quelle che stanno in `spazio`
    caratteri.

    Senza `spazio` si va in ordine fino a MAX_SCHEDE o a riempire SPAZIO_SCHEDE, e l'ultima entra
    intera: saltarne una perché è lunga lascerebbe fuori proprio gli articoli che dicono di più.
    """
    scelte: list[Scheda] = []
    caratteri = spazio or SPAZIO_SCHEDE
    for posto, scheda in enumerate(classifica[: quante or None]):
        c_e_posto = caratteri > 0 and len(scelte) < MAX_SCHEDE
        ci_sta = len(scheda.testo) <= caratteri if spazio else c_e_posto
        quasi_alla_pari = scheda.punteggio >= QUASI_ALLA_PARI * classifica[0].punteggio
        in_gara = posto < SEMPRE_IN_GARA and quasi_alla_pari
        if scheda.punteggio < soglia or not (quante or ci_sta or in_gara):
            continue
        costo = conta_token(nel_prompt("", scheda))
        if costo <= token:
            scelte.append(scheda)
            caratteri -= len(scheda.testo if spazio else con_i_titoli_che_mancano(scheda))
            token -= costo
        elif not scelte:
            raise ErroreDiUso("La domanda non lascia spazio ai documenti nel prompt: accorciala.")
        elif quante:
            avvisa(f"Nella finestra del modello entrano solo {len(scelte)} schede.")
            break
    return scelte


def nel_prompt(sigla: str, scheda: Scheda) -> str:
    """Una scheda come la legge il modello."""
    inizio = f"- [{sigla}] " if sigla else "- "
    return f"{inizio}{con_i_titoli_che_mancano(scheda)}\n"


def con_i_titoli_che_mancano(scheda: Scheda) -> str:
    """In un listino sono lunghi quanto le voci: contano anche loro, nello spazio del prompt."""
    titoli = [titolo for titolo in scheda.titoli if titolo not in scheda.testo]
    return f"({' › '.join(titoli)}) {scheda.testo}" if titoli else scheda.testo
