"""Da ciò che ha scritto il modello a ciò che riceve il socio: le sue parole, la regola com'è, o «non trovato»."""

from __future__ import annotations

import re
from collections.abc import Callable

from attrezzi.base.giorni import giorni_in, per_esteso
from attrezzi.base.parole import parole, piene, radici
from attrezzi.base.punteggi import IndiceParole
from attrezzi.base.testo import pulisci
from attrezzi.documenti.frasi import frase_piu_vicina
from attrezzi.documenti.schede import Scheda
from attrezzi.modelli.chat import oggetto_json
from attrezzi.reception.controllo import invenzioni
from attrezzi.reception.domande import domanda_aperta, domanda_chiusa, nomi_ignoti
from attrezzi.reception.pratica import NESSUNA, Pratica
from attrezzi.reception.senso import tono

NON_LO_DICE = re.compile(
    r"(?i)\bnon (\w+ ){0,3}(specificat|indicat|menzionat|riportat|elencat|scritt)\w\b"
    r"|\b(non|nessuna) (\w+[ '’]){0,3}informazion"
    r"|\b(document\w+|regolamento) (\w+ )?non (ne |lo )?(dic|parl|specific|indic|menzion|riport|conten)"
)


def giudica(pratica: Pratica, testo: str, strumenti: list[Scheda], documenti: IndiceParole) -> None:
    """Chiude la pratica. `strumenti` sono i risultati degli strumenti che l'agente ha usato: valgono come fonti."""
    scritta = oggetto_json(testo) or ({"frase": "", "risposta": testo} if strumenti else {})
    frase, risposta = (pulisci(v) if isinstance(v := scritta.get(k), str) else None for k in ("frase", "risposta"))
    risposta = re.sub(r"\s*[(\[]S\d+(, ?S\d+)*[)\]]|\bS\d+\b(?!\w)", senza_sigle(pratica), risposta or "").strip()
    scelta = frase_vera(frase or "", pratica) or per_sigla(scritta.get("fonti"), risposta, pratica)
    usati = [strumento for strumento in strumenti if set(radici(strumento.testo)) & set(radici(risposta))]
    pratica.schede = pratica.schede + strumenti
    fonti = ([scelta[0]] if scelta else []) + usati
    # Un modello piccolo scrive «presente: false» anche per dire di no. Gli si crede se la domanda nomina cose che
    # i documenti ignorano, e la frase scelta non ne copre molte di più.
    ignoti, coperte = nomi_ignoti(pratica.capita, documenti), piene(pratica.capita) & piene(frase or "")
    dubita = scritta.get("presente") is False and ignoti and 2 * len(ignoti) >= len(coperte)
    si_astiene = dubita or parole(frase or "") == [NESSUNA] or scritta.get("fonti") == []
    if not usati and (si_astiene or NON_LO_DICE.search(risposta)):
        # Se la prima scheda ha tutte le parole della domanda, il dubbio vale un estratto.
        chieste = piene(pratica.capita)
        return pratica.chiudi([s for s in pratica.schede[:1] if len(chieste) > 1 and chieste <= piene(s.testo)])
    if not (fonti and parole(risposta)):
        pratica.motivo = "serve un oggetto JSON breve, con una frase dei documenti e una risposta"
    elif parole(risposta) in (["si"], ["no"]) and domanda_aperta(pratica.domanda):
        pratica.motivo = "la domanda non vuole un sì o un no"
    elif scelta and not usati and fuori_tema(scelta[0], pratica):
        pratica.motivo = "la frase citata non riguarda la domanda"
    else:
        caso = " ".join(ricordo.testo for ricordo in pratica.ricordi)
        decisiva = usati[0].testo if usati else scelta[1] if scelta else ""
        pratica.motivo = invenzioni(risposta, fonti, pratica.capita, decisiva, documenti, caso)
    if not pratica.motivo:
        pratica.frasi = dict([scelta] if scelta else [])
        return pratica.chiudi(fonti, con_si_o_no(risposta, pratica.domanda))
    # La parola di una risposta respinta non basta: la sua scheda si aggiunge solo se anche la ricerca la mette in alto.
    migliore = pratica.schede[0]
    alla_pari = [
        f for f in fonti if f in usati or (f.punteggio >= 0.85 * migliore.punteggio and not fuori_tema(f, pratica))
    ]
    pratica.respinte += 1
    pratica.chiudi([migliore, *alla_pari])


def senza_sigle(pratica: Pratica) -> Callable[[re.Match[str]], str]:
    """Toglie un «S1» che non venga dai documenti, dove può essere il nome di una sala."""
    return lambda sigla: sigla[0] if any(sigla[0].strip() in scheda.testo for scheda in pratica.schede) else ""


def frase_vera(frase: str, pratica: Pratica) -> tuple[Scheda, str] | None:
    """La frase dei documenti che il modello ha copiato. Senza uno schema può averla accorciata, o allungata."""
    copiata = " ".join(parole(frase))
    scelte = {" ".join(parole(scritta)): scelta for scritta, scelta in reversed(pratica.scelte.items())}
    simili = [s for s in reversed(scelte) if min(len(s), len(copiata)) > 15 and (s in copiata or copiata in s)]
    return pratica.scelte.get(frase) or scelte.get(copiata) or (scelte[simili[0]] if simili else None)


def per_sigla(sigle: object, risposta: str, pratica: Pratica) -> tuple[Scheda, str] | None:
    """A Banco.controlla si può anche indicare la fonte con la sua sigla: {"fonti": ["S1"], "risposta": "..."}."""
    scheda = pratica.sigle.get(str(sigle[0])) if isinstance(sigle, list) and sigle else None
    return (scheda, frase_piu_vicina(scheda, f"{risposta} {pratica.capita}")) if scheda else None


def fuori_tema(scheda: Scheda, pratica: Pratica) -> bool:
    """La prima scheda parla della domanda più di quella citata: ne ha almeno due parole in più, o il giorno."""
    citata, prima = (per_esteso(s.da_indicizzare) for s in (scheda, pratica.schede[0]))
    giorni = giorni_in(pratica.capita)
    altro_giorno = giorni & giorni_in(prima) and giorni_in(citata) and not giorni & giorni_in(citata)
    nella_citata, nella_prima = (piene(pratica.capita) & piene(testo) for testo in (citata, prima))
    return bool(altro_giorno) or (len(nella_prima - nella_citata) > 1 and len(nella_prima) > len(nella_citata))


def con_si_o_no(risposta: str, domanda: str) -> str:
    """A una domanda aperta il sì o il no davanti non serve; a una chiusa sì."""
    if domanda_aperta(domanda):
        resto = re.sub(r"^Sì[,.] +", "", risposta)
        return resto[0].upper() + resto[1:]
    if re.fullmatch(r"(?i)(sì|no)\W*", risposta):
        return risposta[:2].capitalize() + "."
    detto = tono(risposta) or ("sì" if re.match(r"Puoi\b|È possibile\b", risposta) else "")
    if not (detto and domanda_chiusa(domanda)) or re.match(r"(?i)\W*(s[ìi]|no)\b(?! pu)", risposta):
        return risposta
    return f"{detto.capitalize()}. {risposta}"
