"""Dal testo del modello alle frasi vere dei documenti.

Ciò che dice di aver copiato è solo un indizio.
"""

from __future__ import annotations

import heapq
import re
from functools import lru_cache

from attrezzi.base.giorni import per_esteso
from attrezzi.base.numeri import NON_NUMERI, numeri
from attrezzi.base.parole import parole, piene
from attrezzi.base.testo import Json, pulisci
from attrezzi.documenti.frasi import frase_piu_vicina, frasi_della_scheda
from attrezzi.documenti.schede import Scheda
from attrezzi.modelli.chat import oggetto_json
from attrezzi.reception.valori import Bozza, Citazione, Fascicolo, fonti_di

MAX_FRASI = 3
NESSUNA = "nessuna"  # la «frase» con cui il modello dice che i documenti non rispondono
NON_LO_DICONO = "non trovato"  # la «risposta» che dice la stessa cosa
COPIA_LIBERA = 70  # quanto deve somigliare a una frase vera, da 0 a 100
LETTERE_DI_UNA_COPIA = 15  # un pezzo più corto sta in troppe frasi
# Le parole o i numeri che una frase deve spiegare, perché la risposta si regga su di lei.
SEGNI_DI_UN_APPOGGIO = 2
SIGLA = re.compile(r"\s*[(\[]S\d+(, ?S\d+)*[)\]]|\bS\d+\b")  # «[S1, S2]»


def leggi_bozza(scritto: str, fascicolo: Fascicolo, strumenti: list[Scheda]) -> Bozza:
    """`strumenti` sono i risultati degli strumenti che l'agente ha usato: valgono come fonti."""
    voci = oggetto_json(scritto) or ({"risposta": scritto} if strumenti else {})
    risposta = senza_sigle("".join(testi_in(voci.get("risposta"))[:1]), fascicolo.schede)
    indizi = testi_in(voci.get("frasi")) + testi_in(voci.get("frase"))
    tutte = frasi_del_fascicolo(fascicolo)
    copiate = []
    inventate = []
    for indizio in indizi:
        vere = ritrova(indizio, tutte) or con_quel_valore(indizio, tutte, fascicolo.quesito.capita)
        copiate += vere
        # Ciò che viene da uno strumento, un titolo o un pezzo corto non è una frase, ma è vero.
        if not (vere or strumenti or e_scritto(indizio, fascicolo.schede)):
            inventate.append(indizio)
    usati = [Citazione(s, s.testo) for s in strumenti if segni(s.testo) & segni(risposta)]
    certe = usati + per_sigla(voci, risposta, fascicolo)
    citazioni = appoggi_di(risposta, fascicolo.quesito.capita, certe, copiate, tutte)
    senza_fonti = voci.get("fonti") == [] or [NESSUNA] in map(parole, indizi)
    rinuncia = senza_fonti or parole(risposta) == parole(NON_LO_DICONO)
    si_astiene = rinuncia and not usati
    return Bozza(risposta, tuple(citazioni), tuple(copiate), si_astiene, tuple(inventate))


def frasi_del_fascicolo(fascicolo: Fascicolo) -> list[Citazione]:
    tutte = []
    for scheda in fascicolo.schede:
        tutte += [Citazione(scheda, frase) for frase in frasi_della_scheda(scheda)]
    return tutte


def e_scritto(indizio: str, schede: tuple[Scheda, ...]) -> bool:
    copia = " ".join(parole(indizio))
    return any(copia in " ".join(parole(scheda.da_indicizzare)) for scheda in schede)


def ripete_una_frase_inventata(bozza: Bozza) -> bool:
    """Vero se le frasi vere non spiegano la risposta meglio di una che nei documenti non c'è."""
    detti = segni(bozza.risposta)
    spiegati = detti & segni(" ".join(citazione.frase for citazione in bozza.citazioni))
    for inventata in bozza.inventate:
        if len(detti & segni(inventata)) >= max(len(spiegati), SEGNI_DI_UN_APPOGGIO):
            return True
    return False


def testi_in(valore: object) -> list[str]:
    """Un server che ignora lo schema può dare un testo al
    posto di una lista, o qualunque altra cosa.
    """
    voci = valore if isinstance(valore, list) else [valore]
    return [pulisci(voce) for voce in voci if isinstance(voce, str)]


def senza_sigle(risposta: str, schede: tuple[Scheda, ...]) -> str:
    """Toglie un «S1» che non venga dai documenti, dove può essere il nome di una sala."""

    def se_documentata(sigla: re.Match[str]) -> str:
        return sigla[0] if any(sigla[0].strip() in scheda.testo for scheda in schede) else ""

    return SIGLA.sub(se_documentata, risposta).strip()


@lru_cache(maxsize=256)
def segni(testo: str) -> frozenset[str]:
    """Le parole che dicono di che cosa parla un testo, e i suoi numeri."""
    cifre = {numero for numero, _ in numeri(NON_NUMERI.sub(" ", testo))}
    return frozenset(piene(per_esteso(testo)) | cifre)


def ritrova(indizio: str, tutte: list[Citazione]) -> list[Citazione]:
    """Le frasi che l'indizio copia per intero; se no quella di cui è un pezzo, o una parafrasi."""
    from rapidfuzz import fuzz

    copia = " ".join(parole(indizio))
    scritte = {citazione: " ".join(parole(citazione.frase)) for citazione in tutte}
    if uguali := [citazione for citazione, frase in scritte.items() if frase == copia]:
        return uguali[:1]
    if len(copia) < LETTERE_DI_UNA_COPIA or not tutte:
        return []
    contenute = []
    somiglianza = {}
    for citazione, frase in scritte.items():
        if len(frase) >= LETTERE_DI_UNA_COPIA and frase in copia:
            contenute.append(citazione)
        somiglianza[citazione] = (fuzz.token_set_ratio(copia, frase), fuzz.ratio(copia, frase))
    if contenute:
        return contenute
    piu_simile = max(tutte, key=lambda citazione: somiglianza[citazione])
    return [piu_simile] if somiglianza[piu_simile][0] >= COPIA_LIBERA else []


def con_quel_valore(indizio: str, tutte: list[Citazione], domanda: str) -> list[Citazione]:
    """Di una riga il modello copia a volte solo «€ 11,00»: vale quella che lo ha, ed è chiesta."""
    valore = " ".join(parole(indizio))
    if not any(carattere.isdigit() for carattere in valore):
        return []
    della_domanda = piene(domanda)
    in_comune = {}
    for citazione in tutte:
        chieste = piene(citazione.frase) & della_domanda
        if chieste and f" {valore} " in f" {' '.join(parole(citazione.frase))} ":
            in_comune[citazione] = len(chieste)
    return heapq.nlargest(1, in_comune, key=lambda citazione: in_comune[citazione])


def per_sigla(voci: Json, risposta: str, fascicolo: Fascicolo) -> list[Citazione]:
    """A Banco.controlla si può anche indicare la fonte con la sua
    sigla: {"fonti": ["S1"], "risposta": "..."}.
    """
    citazioni = []
    for numero, scheda in enumerate(fascicolo.schede, start=1):
        if f"S{numero}" in testi_in(voci.get("fonti")):
            citazioni.append(
                Citazione(
                    scheda, frase_piu_vicina(scheda, f"{risposta} {fascicolo.quesito.capita}")
                )
            )
    return citazioni


def appoggi_di(
    risposta: str,
    domanda: str,
    certe: list[Citazione],
    copiate: list[Citazione],
    tutte: list[Citazione],
) -> list[Citazione]:
    """Le poche frasi che spiegano le parole e i numeri della risposta, a cominciare dalla più
    vicina tra quelle copiate.

    Un modello piccolo ne copia anche che non c'entrano, e ne usa altre che non ha copiato.
    """
    detti = segni(risposta)
    chiesti = segni(domanda)

    def quanto_somiglia(citazione: Citazione) -> int:
        return len(segni(citazione.frase) & (detti | chiesti))

    piu_vicina = heapq.nlargest(1, copiate, key=quanto_somiglia)
    citazioni = list(dict.fromkeys(certe + piu_vicina))

    def quanto_aggiunge(citazione: Citazione) -> int:
        nuovi = segni(citazione.frase).difference(*(segni(scelta.frase) for scelta in citazioni))
        spiegati = nuovi & detti
        if citazione in copiate:  # a lei basta spiegare una parola sola della risposta
            return len(nuovi & (detti | chiesti)) + bool(spiegati)
        a_portata = citazione.scheda in fonti_di(citazioni)
        return len(spiegati) + (a_portata and any(segno[0].isdigit() for segno in spiegati))

    while tutte and len(citazioni) < MAX_FRASI:
        appoggio = max(copiate + tutte, key=quanto_aggiunge)
        if quanto_aggiunge(appoggio) < SEGNI_DI_UN_APPOGGIO:
            break
        citazioni.append(appoggio)
    for citazione in piu_vicina:
        if citazione not in certe and non_c_entra(citazione, citazioni, detti, chiesti):
            citazioni.remove(citazione)
    come_le_ha_date = [*certe, *copiate, *citazioni]
    return sorted(citazioni, key=come_le_ha_date.index)


def non_c_entra(
    citazione: Citazione, citazioni: list[Citazione], detti: frozenset[str], chiesti: frozenset[str]
) -> bool:
    """Vero se non ha parole della domanda, e la risposta si regge tutta su altre schede."""
    altre = [altra for altra in citazioni if altra != citazione]
    if not altre or citazione.scheda in fonti_di(altre):  # lì accanto può essere una condizione
        return False
    suoi = segni(citazione.frase)
    delle_altre = segni(" ".join(altra.frase for altra in altre))
    return not suoi & chiesti and suoi & detti <= delle_altre
