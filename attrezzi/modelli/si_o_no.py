"""Una domanda al modello, che risponde con una parola sola: di solito, sì o no."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from attrezzi.base.parole import parole
from attrezzi.base.testo import Json
from attrezzi.modelli.chat import senza_ragionamento
from attrezzi.modelli.modello import Modello

if TYPE_CHECKING:
    from crewai.utilities.types import LLMMessage

PAROLE_DEL_SI = ("yes", "si", "true", "vero")
PAROLE_DEL_NO = ("no", "false", "falso")
PAROLE_DEL_SILENZIO = ("unknown",)
NON_SI_CAPISCE = 1 / 3  # sì, no e «non lo dice» alla pari: non basta a confermare niente
PAROLE_CANDIDATE = 10
# Non tutti i server danno le probabilità: resta la chiamata normale.
RICHIESTA_RIFIUTATA = (400, 422)


class SiONo(NamedTuple):
    """Due probabilità. Ciò che manca per arrivare a 1 è quella di «il testo non lo dice»."""

    si: float
    no: float


class ConEsempi(NamedTuple):
    """Una scelta tra due etichette, che fanno da sì e da no, spiegata con degli esempi."""

    consegna: str
    esempi: tuple[tuple[str, str], ...]
    testo: str
    si: str
    no: str

    def __str__(self) -> str:
        return f"{self.consegna.strip()} (il sì è «{self.si}»)"


def chiedi_si_o_no(modello: Modello, richiesta: str | ConEsempi) -> SiONo:
    """Un server tuo dice quanto il modello è sicuro. Dagli altri si ha solo 0 oppure 1."""
    if isinstance(richiesta, str):
        return scelta_tra(modello, richiesta, PAROLE_DEL_SI, PAROLE_DEL_NO)
    dialogo = dopo_gli_esempi(richiesta.consegna, richiesta.esempi, richiesta.testo)
    return scelta_tra(modello, dialogo, [richiesta.si], [richiesta.no])


def scelta_tra(
    modello: Modello, richiesta: str | list[LLMMessage], si: Sequence[str], no: Sequence[str]
) -> SiONo:
    quote = quote_in(prime_parole(modello, richiesta), si, no)
    if quote is None:
        quote = quote_in(risposta_intera(modello, richiesta), si, no)
    return quote or SiONo(NON_SI_CAPISCE, NON_SI_CAPISCE)


def dopo_gli_esempi(
    consegna: str, esempi: Iterable[tuple[str, str]], testo: str
) -> list[LLMMessage]:
    """Un modello piccolo segue gli esempi molto meglio se sono turni di un dialogo."""
    dialogo: list[LLMMessage] = []
    for esempio, etichetta in esempi:
        dialogo.append({"role": "user", "content": f'"{esempio}"'})
        dialogo.append({"role": "assistant", "content": etichetta})
    dialogo.append({"role": "user", "content": f'"{testo}"'})
    dialogo[0]["content"] = f"{consegna}{dialogo[0]['content']}"
    return dialogo


def risposta_intera(modello: Modello, richiesta: str | list[LLMMessage]) -> dict[str, float]:
    """Per quando mancano le probabilità: ciò che il modello scrive conta come certo."""
    return {senza_ragionamento(str(modello.llm.call(richiesta))): 1.0}


def prime_parole(
    modello: Modello, richiesta: str | list[LLMMessage], quante: int = PAROLE_CANDIDATE
) -> dict[str, float]:
    """Le parole con cui il modello potrebbe cominciare, con la loro probabilità.

    L'LLM di CrewAI non le dà: si chiedono al server, se è tuo.
    """
    modello.verifica()
    if not modello.in_casa or modello.ragiona_sempre:
        return {}
    if isinstance(richiesta, str):
        richiesta = [{"role": "user", "content": richiesta}]
    corpo: Json = {
        "model": modello.nome,
        "messages": richiesta,
        "temperature": 0,
        "max_tokens": 1,
        "logprobs": True,
        "top_logprobs": quante,
    }
    if modello.ragiona:
        corpo["reasoning_effort"] = "none"
    percorso = "/v1/chat/completions" if modello.locale else "/chat/completions"
    chiave = {} if modello.locale else {"Authorization": f"Bearer {modello.chiave()}"}
    with modello.collegamento(modello.nome) as server:
        risposta = server.post(percorso, json=corpo, headers=chiave, timeout=modello.attesa)
        if risposta.status_code in RICHIESTA_RIFIUTATA:
            return {}
        scelta = risposta.raise_for_status().json()["choices"][0]
        scritte = (scelta.get("logprobs") or {}).get("content")
        if not scritte:
            return {scelta["message"].get("content") or "": 1.0}
        return {voce["token"]: math.exp(voce["logprob"]) for voce in scritte[0]["top_logprobs"]}


def per_prima_parola(inizi: dict[str, float]) -> dict[str, float]:
    """Somma le probabilità degli inizi che sono la stessa parola, come «Yes» e « yes.»."""
    pesi: dict[str, float] = {}
    for inizio, probabilita in inizi.items():
        prima_parola = "".join(parole(inizio)[:1])
        pesi[prima_parola] = pesi.get(prima_parola, 0) + probabilita
    return pesi


def quote_in(inizi: dict[str, float], del_si: Sequence[str], del_no: Sequence[str]) -> SiONo | None:
    """Quanto pesano il sì e il no. Niente, se il modello sta per dire altro."""
    pesi = per_prima_parola(inizi)
    si = sum(pesi.get(parola, 0) for parola in del_si)
    no = sum(pesi.get(parola, 0) for parola in del_no)
    tace = sum(pesi.get(parola, 0) for parola in PAROLE_DEL_SILENZIO)
    totale = si + no + tace
    return SiONo(si / totale, no / totale) if totale > 0.5 else None
