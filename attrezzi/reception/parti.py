"""Una domanda che chiede più cose: ognuna ha la sua risposta, oppure si dice che manca."""

from __future__ import annotations

from attrezzi.base.parole import frasi_di, piene
from attrezzi.memoria.confidenze import affermazioni
from attrezzi.modelli.si_o_no import ConEsempi
from attrezzi.reception.estratti import estratto_da, schede_della_parte
from attrezzi.reception.rilettura import (
    RISPONDE_DA_SOLA,
    Rilettore,
    come_documento,
    quanto_risponde,
)
from attrezzi.reception.valori import Citazione, Fascicolo, Parte

SCHEDE_PER_PARTE = 2  # quelle che si rileggono, prima di dire che resta aperta
# Con «sì o no» al posto di queste etichette, un modello piccolo non distingue i due casi.
QUANTE_DOMANDE = "Say how many separate questions a message asks, with one word: one or two.\n"
ESEMPI_DI_DOMANDE = (
    ("Pane e coperto si pagano a parte?", "one"),
    ("Dove siete e come ci arrivo in treno?", "two"),
    ("Avete il seggiolone? e il menu senza glutine?", "two"),
    ("Se ordino e non ritiro devo pagare lo stesso?", "one"),
    ("Consegnate a casa? sono senza macchina", "one"),
    ("Chi è il titolare, e posso parlarci?", "two"),
)
UNA_SOLA_DA = 0.5


def con_le_parti_vere(fascicolo: Fascicolo, rilettore: Rilettore) -> Fascicolo:
    """Per cercare, il codice taglia a ogni «e». Se le domande sono davvero più d'una, lo dice il
    modello: «se prenoto e non vengo?» è una sola.
    """
    quesito = fascicolo.quesito
    if not quesito.parti:
        return fascicolo
    richiesta = ConEsempi(QUANTE_DOMANDE, ESEMPI_DI_DOMANDE, quesito.testo, si="one", no="two")
    if rilettore(richiesta).si < UNA_SOLA_DA:
        return fascicolo
    return fascicolo._replace(quesito=quesito._replace(parti=()))


def parti_trascurate(
    citazioni: tuple[Citazione, ...], fascicolo: Fascicolo, rilettore: Rilettore
) -> tuple[tuple[Citazione, ...], list[Parte]]:
    """Per le parti di cui le frasi citate non parlano: le frasi che
    rispondono, e le parti che restano aperte.
    """
    if not fascicolo.quesito.parti:
        return (), []
    aggiunte = []
    aperte = []
    for parte in fascicolo.trovato.parti:
        if gia_trattata(parte, citazioni, rilettore):
            continue
        for scheda in schede_della_parte(parte, fascicolo)[:SCHEDE_PER_PARTE]:
            documento = come_documento([Citazione(scheda, scheda.testo)])
            if quanto_risponde(documento, parte.testo, rilettore, RISPONDE_DA_SOLA):
                aggiunte.append(estratto_da(scheda, parte.testo))
                break
        else:
            aperte.append(parte)
    return tuple(aggiunta for aggiunta in aggiunte if aggiunta not in citazioni), aperte


def gia_trattata(parte: Parte, citazioni: tuple[Citazione, ...], rilettore: Rilettore) -> bool:
    """Basta che una frase citata abbia le parole chieste; se no, lo dice una seconda lettura."""
    premesse = " ".join(affermazioni(parte.testo))
    chieste = piene(parte.testo) - piene(premesse)
    for citazione in citazioni:
        if citazione.scheda.testo in parte.ne_parlano and piene(citazione.frase) & chieste:
            return True
    if not citazioni:
        return False
    return quanto_risponde(come_documento(citazioni), parte.testo, rilettore) > 0


def senza_le_domande(fascicolo: Fascicolo, aperte: list[Parte]) -> Fascicolo:
    """Per il controllo: una risposta non è sbagliata perché tace su ciò che resta aperto."""
    parti = fascicolo.trovato.parti
    if len(aperte) in (0, len(parti)):
        return fascicolo
    restano = []
    for parte in parti:
        if parte in aperte:
            restano += affermazioni(parte.testo)  # «ho il mensile» vale anche per le altre parti
        else:
            restano.append(parte.testo)
    quesito = fascicolo.quesito._replace(testo=" ".join(restano))
    return fascicolo._replace(quesito=quesito)


def senza_le_parti(risposta: str, aperte: list[Parte]) -> str:
    """Toglie ciò che il modello ha scritto su cose di cui i documenti non parlano."""
    for frase in frasi_di(risposta):
        if any(piene(frase) & parte.ignote for parte in aperte):
            risposta = risposta.replace(frase, "")
    return risposta.strip()
