"""Cerca: la domanda intera, ogni sua parte, e ciò che è scritto per le sue date."""

from __future__ import annotations

from attrezzi.base.giorni import per_esteso
from attrezzi.base.parole import piene
from attrezzi.documenti.frasi import frasi_della_scheda
from attrezzi.documenti.schede import Scheda
from attrezzi.reception.calendario import GIORNI_DI_UNA_ECCEZIONE, che_coprono
from attrezzi.reception.elenchi import tutte_quelle_di
from attrezzi.reception.ricerca import Ricerca
from attrezzi.reception.stagioni import di_stagione
from attrezzi.reception.valori import Citazione, Impostazioni, Parte, Quesito, Trovato

QUOTA_DI_UNA_PARTE = 0.99  # al più, rispetto alla migliore scheda della domanda intera
NE_PARLA = 0.6  # rispetto alla scheda che ha più parole della parte
MAX_SULLA_DATA = 2


def trova(quesito: Quesito, ricerca: Ricerca, impostazioni: Impostazioni) -> Trovato:
    premesse = quesito.premesse
    precedente = "".join(premesse.precedenti[:1])
    fatti = [fatto for fatto in premesse.fatti if fatto not in quesito.testo]
    intera = ammesse(
        ricerca.classifica(quesito.testo, precedente, premesse.peso, fatti), impostazioni
    )
    da_cercare = quesito.parti if intera else ()
    parti = tuple(cerca_parte(parte, ricerca, impostazioni) for parte in da_cercare)
    classifica = di_stagione(riunite(intera, parti), quesito.periodi, impostazioni.oggi)
    sulla_data = frasi_sulla_data(quesito, classifica, impostazioni)
    elenco = [] if impostazioni.schede else tutte_quelle_di(quesito.capita, ricerca.schede)
    incompleti = tuple(ricerca.schedario.incompleti)
    return Trovato(classifica, parti, sulla_data, ammesse(elenco, impostazioni), incompleti)


def ammesse(schede: list[Scheda], impostazioni: Impostazioni) -> tuple[Scheda, ...]:
    escluse = impostazioni.escluse
    return tuple(scheda for scheda in schede if scheda._replace(punteggio=0.0) not in escluse)


def cerca_parte(testo: str, ricerca: Ricerca, impostazioni: Impostazioni) -> Parte:
    capita = ricerca.capita(testo)
    per_parole = ricerca.lessico.cerca(per_esteso(capita))
    minimo = NE_PARLA * max(per_parole.values(), default=0)
    posti = [i for i, punteggio in per_parole.items() if punteggio >= minimo]
    ne_parlano = frozenset(ricerca.schede[i].testo for i in posti)
    ignote = frozenset(piene(capita) - ricerca.per_parole.dove.keys())
    return Parte(testo, ammesse(ricerca.classifica(testo), impostazioni), ne_parlano, ignote)


def riunite(intera: tuple[Scheda, ...], parti: tuple[Parte, ...]) -> tuple[Scheda, ...]:
    """Una classifica sola, in cui ogni scheda ha il migliore dei suoi punteggi."""
    punteggi = {scheda._replace(punteggio=0.0): scheda.punteggio for scheda in intera}
    for parte in parti:
        for scheda in parte.classifica:
            tetto = QUOTA_DI_UNA_PARTE * intera[0].punteggio
            scala = min(1, tetto / (parte.classifica[0].punteggio or 1))
            chiave = scheda._replace(punteggio=0.0)
            punteggi[chiave] = max(punteggi.get(chiave, 0), round(scala * scheda.punteggio, 3))
    ordine = sorted(punteggi, key=lambda scheda: -punteggi[scheda])
    return tuple(scheda._replace(punteggio=punteggi[scheda]) for scheda in ordine)


def frasi_sulla_data(
    quesito: Quesito, classifica: tuple[Scheda, ...], impostazioni: Impostazioni
) -> tuple[Citazione, ...]:
    """Le frasi che danno una regola per pochi giorni, tra cui uno di quelli chiesti."""
    if not quesito.periodi:
        return ()
    trovate = []
    for scheda in classifica:
        for frase in frasi_della_scheda(scheda):
            periodi = che_coprono(frase, quesito.periodi, impostazioni.oggi)
            if periodi and len(periodi[0].giorni) <= GIORNI_DI_UNA_ECCEZIONE:
                trovate.append(Citazione(scheda, frase))
    return tuple(trovate[:MAX_SULLA_DATA])
