"""Quali regole mostrare come sono scritte, quando una risposta del modello non c'è o non regge."""

from __future__ import annotations

from collections.abc import Iterable

from attrezzi.documenti.frasi import frase_piu_vicina
from attrezzi.documenti.schede import Scheda
from attrezzi.modelli.si_o_no import NON_SI_CAPISCE
from attrezzi.reception.note import domanda_intera, note_sulle_date
from attrezzi.reception.rilettura import (
    DI_SICURO,
    RISPONDE_DA,
    RISPONDE_DA_RESPINTA,
    RISPONDE_DA_SOLA,
    Rilettore,
    come_documento,
    la_ricerca_concorda,
    quanto_risponde,
)
from attrezzi.reception.scelta import SEMPRE_IN_GARA
from attrezzi.reception.valori import (
    Bozza,
    Citazione,
    Fascicolo,
    Giudizio,
    Impostazioni,
    Parte,
    Quesito,
    fonti_di,
)
from attrezzi.reception.verdetto import frase_che_nega

Voti = dict[tuple[Citazione, ...], float]  # quanto ogni testo risponde alla domanda

DA_RIGUARDARE = 8  # le schede che si rileggono, una per una, prima di dire «non trovato»
SCARTO_CHE_CONTA = 0.1  # tra due letture; con meno, resta la scelta di chi ha scritto la risposta
DA_MOSTRARE = 3  # tra i testi riletti
# Rispetto alla scheda migliore. Sta sotto QUOTA_DI_UNA_RARA: nessuno sa quale parola conti di più.
DA_MOSTRARE_SENZA_MODELLO = 0.5


def secondo_sguardo(
    bozza: Bozza, fascicolo: Fascicolo, rilettore: Rilettore, impostazioni: Impostazioni
) -> Giudizio:
    """Ciò che risponde, tra le frasi citate e le schede migliori.

    Nessuna citazione, se non risponde niente.
    """
    voti = voti_del_rilettore(bozza, fascicolo, rilettore, impostazioni)
    fondo = voto_di_fondo(voti.values())
    if scarta_un_divieto(voti, bozza, fascicolo.quesito, rilettore):
        voti[bozza.citazioni] = RISPONDE_DA_SOLA

    def precedenza(citazioni: tuple[Citazione, ...]) -> tuple[bool, bool, float]:
        """Tra letture incerte, la scelta del modello dice più di qualche punto di scarto."""
        return voti[citazioni] >= DI_SICURO, citazioni == bozza.citazioni, voti[citazioni]

    promosse = []
    for citazioni in sorted(voti, key=precedenza, reverse=True):
        if voti[citazioni] >= soglia_per(citazioni, bozza, fascicolo, fondo):
            promosse.append(citazioni)

    domanda = fascicolo.quesito.capita
    sulla_data = fascicolo.trovato.sulla_data
    trovate = list(sulla_data)
    for citazioni in promosse[:DA_MOSTRARE]:
        if citazioni == bozza.citazioni:
            trovate += citazioni
        else:
            trovate = con_la_scheda(trovate, citazioni[0].scheda, domanda)
    # Il rilettore sbaglia, soprattutto sui divieti. Se c'è qualcosa da mostrare, non mancano le
    # frasi scelte dal modello, né la scheda migliore per la ricerca.
    if trovate and voti.get(bozza.citazioni, 0) >= RISPONDE_DA:
        trovate += bozza.citazioni
    if trovate and fascicolo.schede:
        trovate = con_la_scheda(trovate, fascicolo.schede[0], domanda)

    sicure = []
    if promosse and voti[promosse[0]] >= DI_SICURO:
        sicure = fonti_di([*promosse[0], *sulla_data])
    return Giudizio(citazioni=tuple(dict.fromkeys(trovate)), sicure=tuple(sicure), fondo=fondo)


def scarta_un_divieto(voti: Voti, bozza: Bozza, quesito: Quesito, rilettore: Rilettore) -> bool:
    """Di un divieto il rilettore dice spesso che non risponde. Ma anche un no è una risposta."""
    if not bozza.citazioni or voti[bozza.citazioni] >= RISPONDE_DA_SOLA:
        return False
    return frase_che_nega(bozza, quesito, rilettore) is not None


def voto_di_fondo(voti: Iterable[float]) -> float:
    """Il voto di mezzo, contando zero per le letture che mancano o che non si capiscono.

    Dipende dalla domanda: a chi chiede un prezzo, ogni riga di un listino risponde un poco.
    """
    capiti = [voto for voto in voti if voto != NON_SI_CAPISCE]
    dal_migliore = sorted(capiti, reverse=True) + [0.0] * DA_RIGUARDARE
    return dal_migliore[DA_RIGUARDARE // 2]


def per_spiccare(fondo: float) -> float:
    """Il voto che serve a una scheda che il modello non ha citato."""
    return min(fondo + RISPONDE_DA_SOLA, DI_SICURO)


def voti_del_rilettore(
    bozza: Bozza, fascicolo: Fascicolo, rilettore: Rilettore, impostazioni: Impostazioni
) -> Voti:
    """Quanto risponde ogni testo, fino al primo che risponde di sicuro."""
    candidati = [bozza.citazioni] if bozza.citazioni else []
    for scheda in da_riguardare(fascicolo, impostazioni):
        candidati.append((Citazione(scheda, scheda.testo),))
    voti = {}
    for citazioni in candidati:
        voti[citazioni] = voto_per(citazioni, fascicolo.quesito, rilettore, impostazioni)
        if voti[citazioni] >= DI_SICURO:
            break
    return voti


def voto_per(
    citazioni: tuple[Citazione, ...],
    quesito: Quesito,
    rilettore: Rilettore,
    impostazioni: Impostazioni,
) -> float:
    note = note_sulle_date(quesito, fonti_di(citazioni), impostazioni.oggi)
    documento = come_documento(citazioni, note)
    return quanto_risponde(documento, domanda_intera(quesito), rilettore)


def nessuna_risponde_meglio(
    bozza: Bozza, fascicolo: Fascicolo, rilettore: Rilettore, impostazioni: Impostazioni
) -> bool:
    """Vero se le frasi citate rispondono, e nessun'altra scheda lo fa chiaramente meglio."""
    voti = voti_del_rilettore(bozza, fascicolo, rilettore, impostazioni)
    loro_voto = voti[bozza.citazioni]
    for citazioni, voto in voti.items():
        e_un_altra = citazioni[0].scheda not in fonti_di(bozza.citazioni)
        # Alla prima per la ricerca basta un pareggio.
        scarto = 0 if citazioni[0].scheda in fascicolo.schede[:1] else SCARTO_CHE_CONTA
        if e_un_altra and voto >= min(loro_voto + scarto, DI_SICURO):
            return False
    return loro_voto >= RISPONDE_DA_SOLA


def soglia_per(
    citazioni: tuple[Citazione, ...], bozza: Bozza, fascicolo: Fascicolo, fondo: float
) -> float:
    """Meno un testo è piaciuto alla ricerca e al modello, più la lettura deve essere sicura."""
    if citazioni != bozza.citazioni:
        era_nel_prompt = citazioni[0].scheda in fascicolo.schede
        return per_spiccare(fondo) if era_nel_prompt else DI_SICURO
    concorde = not bozza.si_astiene and la_ricerca_concorda(citazioni, fascicolo)
    return RISPONDE_DA_RESPINTA if concorde else RISPONDE_DA_SOLA


def da_riguardare(fascicolo: Fascicolo, impostazioni: Impostazioni) -> list[Scheda]:
    """Le schede del prompt e poi quelle che non ci stavano, se non se n'è chiesto un numero."""
    schede = list(fascicolo.schede)
    if not impostazioni.schede:
        for scheda in fascicolo.trovato.classifica:
            if scheda.punteggio >= impostazioni.soglia and scheda not in fascicolo.schede:
                schede.append(scheda)
    return schede[:DA_RIGUARDARE]


def senza_il_modello(fascicolo: Fascicolo) -> Giudizio:
    """Nessuno legge: valgono ciò che è scritto per le date chieste,
    le schede migliori, e quella di ogni parte.
    """
    quesito = fascicolo.quesito
    trovato = fascicolo.trovato
    if trovato.elenco:
        voci = tuple(estratto_da(scheda, quesito.capita) for scheda in trovato.elenco)
        return Giudizio(citazioni=voci)
    citazioni = [
        citazione for citazione in trovato.sulla_data if citazione.scheda in fascicolo.schede
    ]
    for scheda in fascicolo.schede[:SEMPRE_IN_GARA]:
        if scheda.punteggio >= DA_MOSTRARE_SENZA_MODELLO * fascicolo.schede[0].punteggio:
            citazioni = con_la_scheda(citazioni, scheda, quesito.capita)
    aperte = []
    for parte in trovato.parti:
        if not parte.ne_parlano:
            aperte.append(parte.testo)
        elif not any(citazione.scheda.testo in parte.ne_parlano for citazione in citazioni):
            for scheda in schede_della_parte(parte, fascicolo)[:1]:
                citazioni = con_la_scheda(citazioni, scheda, parte.testo)
    return Giudizio(citazioni=tuple(citazioni), aperte=tuple(aperte))


def schede_della_parte(parte: Parte, fascicolo: Fascicolo) -> list[Scheda]:
    """Le schede del fascicolo, nell'ordine in cui servono a questa parte."""
    scelte = {scheda._replace(punteggio=0.0): scheda for scheda in fascicolo.schede}
    in_ordine = [scheda._replace(punteggio=0.0) for scheda in parte.classifica]
    return [scelte[scheda] for scheda in in_ordine if scheda in scelte]


def con_la_scheda(citazioni: list[Citazione], scheda: Scheda, domanda: str) -> list[Citazione]:
    if scheda in fonti_di(citazioni):
        return citazioni
    return [*citazioni, estratto_da(scheda, domanda)]


def estratto_da(scheda: Scheda, domanda: str) -> Citazione:
    return Citazione(scheda, frase_piu_vicina(scheda, domanda))
