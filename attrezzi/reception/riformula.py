"""Una seconda ricerca, con le parole che userebbe un regolamento.

Il socio chiede «si paga?» e il documento dice «gratuito». I modi sono troppi per una tabella,
ma il modello li conosce. La frase che scrive è inventata, quindi serve solo a cercare.
"""

from __future__ import annotations

from collections.abc import Callable

from attrezzi.base.parole import piene
from attrezzi.documenti.schede import Scheda
from attrezzi.modelli.modello import Modello
from attrezzi.modelli.si_o_no import dopo_gli_esempi
from attrezzi.reception.estratti import con_la_scheda, per_spiccare, voto_per
from attrezzi.reception.note import domanda_intera
from attrezzi.reception.ricerca import Ricerca
from attrezzi.reception.rilettura import Rilettore
from attrezzi.reception.stagioni import di_stagione
from attrezzi.reception.trova import ammesse
from attrezzi.reception.valori import Citazione, Fascicolo, Giudizio, Impostazioni, fonti_di

Riformulatore = Callable[[str], str]  # da una domanda, la frase con cui cercare

COME_UN_REGOLAMENTO = (
    "Rewrite the customer's question as the one formal Italian sentence of a rule book that"
    " answers it. Use other, more formal words.\n"
)
ESEMPI_DI_REGOLE = (
    (
        "Se rompo un libro che succede?",
        "In caso di danneggiamento del volume l'utente è tenuto al risarcimento.",
    ),
    ("Dove lascio il motorino?", "La sosta dei veicoli è consentita nell'area di parcheggio."),
    ("Quanto ci mette il pacco?", "La consegna della merce avviene entro i termini di spedizione."),
)
LUNGHEZZA_DI_UNA_REGOLA = 300  # al più, in caratteri


def riformula(modello: Modello, domanda: str) -> str:
    dialogo = dopo_gli_esempi(COME_UN_REGOLAMENTO, ESEMPI_DI_REGOLE, domanda)
    return str(modello.llm.call(dialogo))[:LUNGHEZZA_DI_UNA_REGOLA]


def cerca_ancora(
    giudizio: Giudizio,
    fascicolo: Fascicolo,
    ricerca: Ricerca,
    riformulatore: Riformulatore,
    rilettore: Rilettore,
    impostazioni: Impostazioni,
) -> Giudizio:
    """Se niente risponde di sicuro, forse la scheda giusta mancava, o si è persa tra le altre."""
    if giudizio.risposta or giudizio.sicure or impostazioni.schede:
        return giudizio
    quesito = fascicolo.quesito
    senza_i_fatti = quesito.premesse._replace(fatti=())  # porterebbero la ricerca su altro
    frase = riformulatore(domanda_intera(quesito._replace(premesse=senza_i_fatti)))
    giudizio = giudizio._replace(riformulata=frase)
    scheda = la_migliore_per(frase, fascicolo, ricerca, impostazioni)
    if not scheda:
        return giudizio

    def voto_di(letta: Scheda) -> float:
        return voto_per((Citazione(letta, letta.testo),), quesito, rilettore, impostazioni)

    voto = voto_di(scheda)
    if voto < per_spiccare(giudizio.fondo):
        return giudizio
    # Da sola davanti al modello, una voce simile a quella chiesta darebbe il prezzo sbagliato.
    if any(voto_di(altra) > voto for altra in fonti_di(giudizio.citazioni)):
        in_coda = con_la_scheda(list(giudizio.citazioni), scheda, quesito.capita)
        return giudizio._replace(citazioni=tuple(in_coda))
    sulla_data = fascicolo.trovato.sulla_data
    gia_citate = [citazione for citazione in giudizio.citazioni if citazione.scheda == scheda]
    sue = con_la_scheda(gia_citate, scheda, f"{quesito.capita} {frase}")
    citazioni = dict.fromkeys([*sulla_data, *sue, *giudizio.citazioni])
    sicure = fonti_di([*sue, *sulla_data])
    return giudizio._replace(citazioni=tuple(citazioni), sicure=tuple(sicure))


def la_migliore_per(
    frase: str, fascicolo: Fascicolo, ricerca: Ricerca, impostazioni: Impostazioni
) -> Scheda | None:
    if not piene(frase):  # il modello non ha scritto niente che si possa cercare
        return None
    classifica = ammesse(ricerca.classifica(frase), impostazioni)
    classifica = di_stagione(classifica, fascicolo.quesito.periodi, impostazioni.oggi)
    if not classifica or classifica[0].punteggio < impostazioni.soglia:
        return None
    migliore = classifica[0]
    for nota in fascicolo.trovato.classifica:  # con due punteggi, sembrerebbero due schede
        if nota._replace(punteggio=migliore.punteggio) == migliore:
            return nota
    return migliore
