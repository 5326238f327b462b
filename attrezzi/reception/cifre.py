"""I numeri di una risposta, confrontati con quelli delle sue fonti."""

from __future__ import annotations

import re

from attrezzi.base.giorni import GIORNI, con_i_giorni, per_esteso
from attrezzi.base.numeri import DURATA, NON_NUMERI, RINVIO, in_cifre, in_minuti, numeri
from attrezzi.base.parole import PAROLE_VUOTE, parole, piene, radici
from attrezzi.documenti.frasi import FINE_VOCE, proposizioni
from attrezzi.documenti.struttura import DOPO_IL_NUMERO

TIPI = ("prezzo", "orario", "numero", "")
APRE_UNA_RIGA = rf"(?m)^ *\d+{DOPO_IL_NUMERO} "  # «2.» in un elenco non è una quantità
APRE_UNA_VOCE = r"(?m)(?:^ *\d\.|(?:^ *|(?<= ))\d\)|(?<=: )1\.|(?<=[,;] )\d\.) "
PREZZO_A_PAROLE = r"\b([a-z]+) (?:di )?(?:euros?\b|€)(?! ?\d)"  # «una ventina di euro»
VOCE_DI_ELENCO = re.compile(r"(?m)(^|: )(\d[.)]|[-•]) ")  # «- », «1) »
TRA_DUE_VOCI = re.compile(rf"{FINE_VOCE}|\n- ")
DOPO_IL_NOME_DI_COLONNA = re.compile(r"(?<=\D): ")  # in «Soci: 8»
NON_DIVIDERE = "\t"  # ne tiene il posto, mentre si divide alla punteggiatura
# Una «e» che tocca un prezzo: «la pasta 9 euro e il dolce 4», «€ 9 la pasta e € 4 il dolce».
TRA_DUE_PREZZI = re.compile(r"(?:(?<=[\d€])|(?<=euro)) e | e (?=[\d€])")
TRA_DUE_CELLE = "; "
DA_ABBINARE = ("prezzo", "orario")  # le cifre di cui si controlla a che cosa si riferiscono
RISPOSTA_SECCA = 2  # al più, in proposizioni

Cifra = tuple[str, str]  # un numero, e ciò che misura


def cifre_inventate(risposta: str, testi: list[str], domanda: str) -> str:
    """Il primo numero che non viene dai testi, né dalla domanda."""
    fonte = " \n".join(re.sub(APRE_UNA_RIGA, "", testo) for testo in testi)
    detto = in_cifre(NON_NUMERI.sub(" ", RINVIO.sub(" ", re.sub(APRE_UNA_VOCE, "", risposta))))
    if durata := durata_inventata(detto, fonte, domanda):
        return f"nelle schede citate non c'è questo numero: {durata}"
    voci = len(VOCE_DI_ELENCO.findall(risposta))  # «due cose», e poi l'elenco
    note = set(numeri(fonte)) | {(str(voci or ""), "numero")}
    dette = [cifra for pezzo in proposizioni(detto) for cifra in numeri(DURATA.sub(" ", pezzo))]
    for cifra in dette:
        ripresa = si_trova(cifra, set(numeri(domanda))) and si_puo_riprendere(cifra, dette, note)
        if not (si_trova(cifra, note) or ripresa):
            return f"nelle schede citate non c'è questo {cifra[1] or 'numero'}: {cifra[0]}"
    for parola in re.findall(PREZZO_A_PAROLE, in_cifre(risposta)):
        if parola not in PAROLE_VUOTE and parola not in parole(fonte):
            return f"nelle schede citate non c'è questo prezzo: {parola} euro"
    return ""


def durata_inventata(detto: str, fonte: str, domanda: str) -> str:
    """Le durate si confrontano in minuti: «3 settimane» e «21 giorni» sono la stessa."""
    note = in_cifre(f"{fonte}\n{domanda}")
    minuti = {in_minuti(durata) for durata in DURATA.finditer(note)}
    for durata in DURATA.finditer(detto):
        senza_misura = (durata[1], "") in numeri(note)
        in_coppia = re.search(rf"\b{durata[1]} [eo] \d+ {durata[2]}", note)  # «14 e 15 anni»
        if in_minuti(durata) not in minuti and not senza_misura and not in_coppia:
            return durata[0]
    return ""


def si_trova(cifra: Cifra, tra: set[Cifra]) -> bool:
    """Un prezzo o un orario non può venire da altro: «30 giorni» non giustifica «30 euro»."""
    numero, tipo = cifra
    tipi = (tipo, "") if tipo in ("prezzo", "orario") else TIPI
    return any((numero, altro) in tra for altro in tipi)


def si_puo_riprendere(cifra: Cifra, dette: list[Cifra], note: set[Cifra]) -> bool:
    """Un prezzo o un orario della domanda vale solo accanto a quello
    vero; un orario anche tra due delle fonti.
    """
    numero, tipo = cifra
    if tipo not in ("prezzo", "orario") or any(
        altra[1] == tipo and si_trova(altra, note) for altra in dette
    ):
        return True
    orari = [float(noto.replace(",", ".")) for noto, suo_tipo in note if suo_tipo == "orario"]
    if tipo != "orario" or not orari:
        return False
    return min(orari) <= float(numero.replace(",", ".")) <= max(orari)


def cifre_scambiate(risposta: str, testi: list[str], domanda: str) -> str:
    """Un numero vero, ma che nei testi sta accanto ad altre
    parole: l'orario del sabato dato alla domenica.
    """
    fonte = pezzi_con_cifre(testi)
    detti = proposizioni(in_cifre(per_esteso(con_i_giorni(NON_NUMERI.sub(" ", risposta)))))
    # Una risposta secca, come «Alle 19», parla di ciò che nomina la domanda. Con due prezzi, non
    # si sa quali parole della domanda vadano con l'uno e quali con l'altro.
    secca = len(detti) <= RISPOSTA_SECCA and quanti_prezzi("; ".join(detti)) <= 1
    sottintese = piene(domanda) if secca else set()
    for pezzo in un_prezzo_alla_volta(detti):
        for numero, tipo in numeri(pezzo):
            if tipo in DA_ABBINARE and e_di_un_altro(
                (numero, tipo), piene(pezzo), sottintese, fonte
            ):
                return f"nelle schede citate questo {tipo} riguarda un'altra cosa: {numero}"
    return ""


def un_prezzo_alla_volta(detti: list[str]) -> list[str]:
    """Se due prezzi restano insieme, non si vede quali parole stanno con l'uno o con l'altro."""
    pezzi: list[str] = []
    for detto in detti:
        pezzi += TRA_DUE_PREZZI.split(detto) if quanti_prezzi(detto) > 1 else [detto]
    return pezzi


def quanti_prezzi(testo: str) -> int:
    return sum(tipo == "prezzo" for _, tipo in numeri(testo))


def pezzi_con_cifre(testi: list[str]) -> list[tuple[set[str], dict[str, str]]]:
    """Le parole e i numeri di ogni proposizione.

    Una cella tiene con sé il nome della sua colonna, e quello della sua riga.
    """
    pezzi = []
    for testo in testi:
        for voce in TRA_DUE_VOCI.split(testo):
            voce = in_cifre(per_esteso(voce))
            nome = nome_della_riga(voce)
            for pezzo in proposizioni(DOPO_IL_NOME_DI_COLONNA.sub(NON_DIVIDERE, voce)):
                # Sono i due punti di «Prezzo (€): 8» a dire che quello è un prezzo.
                cella = pezzo.replace(NON_DIVIDERE, ": ")
                cifre = dict(numeri(cella))
                pezzi.append((nome | piene(cella), cifre))
    return pezzi


def nome_della_riga(voce: str) -> set[str]:
    """Le parole delle celle senza prezzi né orari: in «Sorbetto; € 4» dicono di chi è il prezzo."""
    nome: set[str] = set()
    for cella in voce.split(TRA_DUE_CELLE):
        if not any(tipo in DA_ABBINARE for _, tipo in numeri(cella)):
            nome |= piene(cella)
    return nome


def e_di_un_altro(
    cifra: Cifra,
    accanto: set[str],
    sottintese: set[str],
    fonte: list[tuple[set[str], dict[str, str]]],
) -> bool:
    """Vero se le parole che le stanno accanto, nella fonte, stanno di più con un'altra cifra."""
    numero, tipo = cifra
    sue: set[str] = set()
    altre = []
    for dette, cifre in fonte:
        if numero in cifre:
            sue |= dette
        elif tipo in cifre.values():
            altre.append(dette)
    if not sue:
        return False
    distinguono = set().union(*altre) ^ sue
    contesto = accanto & distinguono or sottintese & distinguono
    giorni = set(radici(" ".join(GIORNI)))
    if contesto & giorni and sue & giorni:
        contesto &= giorni
    return any(len(contesto & (dette - sue)) > len(contesto & (sue - dette)) for dette in altre)
