"""Controlla: prima il codice, poi una seconda lettura. Nel dubbio resta la regola com'è scritta."""

from __future__ import annotations

from attrezzi.base.parole import parole
from attrezzi.documenti.schede import Scheda
from attrezzi.reception.appoggi import con_le_frasi_delle_cifre
from attrezzi.reception.bozza import ripete_una_frase_inventata
from attrezzi.reception.controllo import invenzioni
from attrezzi.reception.estratti import nessuna_risponde_meglio, secondo_sguardo
from attrezzi.reception.note import domanda_intera, note_sulle_date
from attrezzi.reception.parti import (
    con_le_parti_vere,
    parti_trascurate,
    senza_le_domande,
    senza_le_parti,
)
from attrezzi.reception.regola import con_la_regola, tra_virgolette
from attrezzi.reception.rilettura import (
    FUORI_TEMA,
    NON_CONFERMATA,
    Rilettore,
    chiede_una_differenza,
    come_documento,
    dubbio_del_rilettore,
    la_ricerca_concorda,
)
from attrezzi.reception.somme import conto_di
from attrezzi.reception.valori import Bozza, Citazione, Fascicolo, Giudizio, Impostazioni, fonti_di
from attrezzi.reception.verdetto import NON_E_IL_VERDETTO, dubbio_sul_verdetto, ragione_del_no


def giudica(
    bozza: Bozza, fascicolo: Fascicolo, rilettore: Rilettore, impostazioni: Impostazioni
) -> Giudizio:
    fascicolo = con_le_parti_vere(fascicolo, rilettore)
    bozza = con_le_frasi_delle_cifre(bozza, fascicolo, rilettore)
    aggiunte, aperte = parti_trascurate(bozza.citazioni, fascicolo, rilettore)
    bozza = bozza._replace(risposta=senza_le_parti(bozza.risposta, aperte))
    fascicolo = senza_le_domande(fascicolo, aperte)
    motivo = "" if bozza.si_astiene else difetto(bozza, fascicolo, rilettore, impostazioni)
    if motivo == FUORI_TEMA and nessuna_risponde_meglio(bozza, fascicolo, rilettore, impostazioni):
        motivo = difetto(bozza, con_in_testa(bozza, fascicolo), rilettore, impostazioni)
    in_dubbio = motivo in (NON_CONFERMATA, FUORI_TEMA, NON_E_IL_VERDETTO)
    if in_dubbio and (regola := no_che_regge(bozza, fascicolo, rilettore)):
        return Giudizio(f"No. {tra_virgolette(regola)}", (regola,), motivo)
    if motivo or bozza.si_astiene:
        giudizio = secondo_sguardo(bozza, fascicolo, rilettore, impostazioni)
    else:
        giudizio = Giudizio(con_la_regola(bozza, fascicolo), bozza.citazioni)
    senza_risposta = tuple(parte.testo for parte in aperte)
    return giudizio._replace(motivo=motivo, aggiunte=aggiunte, aperte=senza_risposta)


def con_in_testa(bozza: Bozza, fascicolo: Fascicolo) -> Fascicolo:
    """La ricerca aveva messo per prima un'altra scheda, ma la lettura la corregge."""
    schede = dict.fromkeys([*fonti_di(bozza.citazioni), *fascicolo.schede])
    return fascicolo._replace(schede=tuple(schede))


def no_che_regge(bozza: Bozza, fascicolo: Fascicolo, rilettore: Rilettore) -> Citazione | None:
    """Di una risposta in dubbio si salva il «No», se lo reggono ricerca e lettura da capo."""
    regola = ragione_del_no(bozza, fascicolo.quesito, rilettore)
    if regola and la_ricerca_concorda([regola], fascicolo):
        return regola
    return None


def ne_tiene_conto(bozza: Bozza, citazione: Citazione) -> bool:
    """Vero se la cita, o se cita una riga che la porta come titolo: chi rilegge la vede."""
    fa_da_titolo = any(citazione.frase in fonte.titoli for fonte in fonti_di(bozza.citazioni))
    return citazione in bozza.citazioni or fa_da_titolo


def difetto(
    bozza: Bozza, fascicolo: Fascicolo, rilettore: Rilettore, impostazioni: Impostazioni
) -> str:
    """Il primo motivo per respingere la bozza; niente, se non ce n'è."""
    quesito = fascicolo.quesito
    fonti = fonti_di(bozza.citazioni)
    if not (fonti and parole(bozza.risposta)):
        return "serve un oggetto JSON breve, con una frase dei documenti e una risposta"
    if ripete_una_frase_inventata(bozza):
        return "ripete una frase che nei documenti non c'è"

    sulla_data = fascicolo.trovato.sulla_data
    if sulla_data and not any(ne_tiene_conto(bozza, frase) for frase in sulla_data):
        return (
            f"non tiene conto di ciò che è scritto per quella data in {sulla_data[0].scheda.fonte}"
        )

    note = note_sulle_date(quesito, fonti, impostazioni.oggi)
    caso = "\n".join([*quesito.premesse.fatti, note])
    if conto := conto_di(bozza, quesito.testo):  # rifatto dal codice, vale come una fonte
        fonti.append(Scheda("(conto)", None, conto))
        note += f"- {conto}\n"
    if motivo := invenzioni(bozza.risposta, fonti, quesito.testo, caso=caso):
        return motivo

    if conto and (" - " in conto) != chiede_una_differenza(quesito.testo, rilettore):
        return f"il conto torna, ma non è quello che la domanda chiede: {conto}"

    documento = come_documento(bozza.citazioni, note)
    domanda = domanda_intera(quesito)
    concorde = la_ricerca_concorda(bozza.citazioni, fascicolo)
    if dubbio := dubbio_del_rilettore(documento, domanda, bozza.risposta, rilettore, concorde):
        return dubbio
    return dubbio_sul_verdetto(bozza, documento, quesito, rilettore)
