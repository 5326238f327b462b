"""Controlla: prima il codice, poi una seconda lettura. Nel dubbio resta la regola com'è scritta."""

from __future__ import annotations

from attrezzi.base.parole import parole
from attrezzi.documenti.schede import Scheda
from attrezzi.reception.affermazioni import con_i_numeri_in_cifre, parole_in_prestito
from attrezzi.reception.appoggi import con_le_frasi_delle_cifre
from attrezzi.reception.bozza import ripete_una_frase_inventata, segni
from attrezzi.reception.controllo import invenzioni
from attrezzi.reception.estratti import nessuna_risponde_meglio, secondo_sguardo
from attrezzi.reception.note import domanda_intera, note_sulle_date
from attrezzi.reception.parti import (
    con_le_parti_vere,
    parti_trascurate,
    senza_le_domande,
    senza_le_parti,
)
from attrezzi.reception.regola import con_la_regola, ne_tace_un_pezzo, tra_virgolette
from attrezzi.reception.rilettura import (
    AFFERMAZIONE_SICURA,
    CONFERMA_DA,
    CONFERMA_SICURA,
    DI_SICURO,
    FUORI_TEMA,
    NON_CONFERMATA,
    RISPONDE_DA,
    SMENTITA_SOTTO,
    Rilettore,
    chiede_una_differenza,
    come_documento,
    la_conferma,
    la_ricerca_concorda,
    la_smentisce,
    quanto_risponde,
)
from attrezzi.reception.somme import conto_di
from attrezzi.reception.valori import Bozza, Citazione, Fascicolo, Giudizio, Impostazioni, fonti_di
from attrezzi.reception.verdetto import (
    NON_E_IL_VERDETTO,
    dice_no,
    dice_si,
    dubbio_sul_verdetto,
    frase_che_nega,
)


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
    if in_dubbio and dice_no(bozza) and (regola := no_che_regge(bozza, fascicolo, rilettore)):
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
    """La frase citata che dice di no, se sono d'accordo la ricerca e una lettura da capo."""
    regola = frase_che_nega(bozza, fascicolo.quesito, rilettore)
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
    if dubbio := dubbio_del_rilettore(bozza, documento, fascicolo, rilettore):
        return dubbio
    return dubbio_sul_verdetto(bozza, documento, quesito, rilettore)


def dubbio_del_rilettore(
    bozza: Bozza, documento: str, fascicolo: Fascicolo, rilettore: Rilettore
) -> str:
    """Perché la seconda lettura la respinge. Per una risposta sospetta, deve essere sicura."""
    domanda = domanda_intera(fascicolo.quesito)
    risposta = con_i_numeri_in_cifre(bozza.risposta)
    concorde = la_ricerca_concorda(bozza.citazioni, fascicolo)
    in_prestito = parole_in_prestito(risposta, documento, domanda)
    sospetta = dice_si(bozza) or in_prestito or not concorde

    per_confermare = CONFERMA_SICURA if sospetta else CONFERMA_DA
    if la_conferma(documento, domanda, risposta, rilettore, per_confermare):
        per_affermare = SMENTITA_SOTTO
    elif riporta_un_no(bozza, fascicolo, rilettore):
        # Davanti a un divieto il modello nega anche la conferma: decidono le affermazioni.
        per_affermare = AFFERMAZIONE_SICURA if sospetta else SMENTITA_SOTTO
    else:
        return NON_CONFERMATA
    if la_smentisce(documento, domanda, risposta, rilettore, per_affermare):
        return NON_CONFERMATA

    per_rispondere = RISPONDE_DA if concorde else DI_SICURO
    if not quanto_risponde(documento, domanda, rilettore, per_rispondere):
        return FUORI_TEMA
    return ""


def riporta_un_no(bozza: Bozza, fascicolo: Fascicolo, rilettore: Rilettore) -> bool:
    """Vero se una frase citata dice di no, e la risposta lo dice a sua volta o la ripete."""
    if dice_si(bozza):
        return False
    regola = no_che_regge(bozza, fascicolo, rilettore)
    if not regola or regola not in bozza.citazioni:
        return False
    return dice_no(bozza) or not ne_tace_un_pezzo(regola, segni(bozza.risposta))
