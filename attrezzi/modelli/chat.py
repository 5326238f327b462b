"""Una chiamata di chat come i server la trattano davvero:
schemi ignorati, rifiuti, ragionamenti.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from attrezzi.base.privati import GanciDellAgente
from attrezzi.base.testo import Json
from attrezzi.modelli.diagnosi import codice_http

if TYPE_CHECKING:
    import crewai
    import pydantic
    from crewai.tools import BaseTool
    from crewai.types.usage_metrics import UsageMetrics
    from crewai.utilities.types import LLMMessage

# Nel messaggio di un errore: «response_format type is unavailable», «content_filter».
SCHEMA_RIFIUTATO = re.compile(r"(?i)response.format|json.schema|json.object|structured.output")
TESTO_FILTRATO = re.compile("content_(filter|policy)|invalid_prompt")
CODICI_DI_UNO_SCHEMA_RIFIUTATO = (400, 422, 500, 501)


def senza_ragionamento(testo: str) -> str:
    """Alcuni modelli non scrivono il <think> che lo apre.

    Uno interrotto non scrive quello che lo chiude.
    """
    dopo_la_chiusura = testo.rpartition("</think>")[2]
    return dopo_la_chiusura.partition("<think>")[0]


def oggetto_json(testo: str) -> Json:
    """L'ultimo oggetto JSON di una risposta, anche se è tra ``` o viene dopo un ragionamento."""
    testo = senza_ragionamento(testo)
    lettore = json.JSONDecoder(strict=False)
    trovato: Json = {}
    inizio = testo.find("{")
    while inizio >= 0:
        fine = inizio + 1
        with suppress(ValueError, RecursionError):
            trovato, fine = lettore.raw_decode(testo, inizio)
        inizio = testo.find("{", fine)
    return trovato


def scelte_per(chat: Any) -> dict[str, Any]:
    """I parametri di una chiamata."""
    modello = chat.modello
    altri = chat.interno.additional_params | chat.additional_params
    # Il ragionamento consumerebbe i token della risposta; gpt-oss accetta solo di ridurlo.
    if modello.ragiona_sempre and (modello.locale or modello.come_openai):
        altri["reasoning_effort"] = "low"
    elif modello.ragiona:
        altri["reasoning_effort"] = "none"
    massimo = modello.max_risposta if modello.locale else None
    scelte = {"temperature": chat.temperature, "max_tokens": chat.max_tokens or massimo}
    return scelte | {"additional_params": altri}


def chiama_il_server(
    chat: Any, argomenti: tuple[Any, ...], forma: type[pydantic.BaseModel] | None
) -> object:
    """Se il server rifiuta lo schema gli chiede un JSON qualunque, e poi un testo qualunque."""
    from crewai.llms.providers.openai.completion import OpenAICompletion
    from crewai.utilities.pydantic_schema_utils import generate_model_description
    from pydantic import ValidationError

    scelte = scelte_per(chat)
    if not isinstance(chat.interno, OpenAICompletion):
        with suppress(ValidationError):
            return chat.interno.model_copy(update=scelte).call(*argomenti, forma)
        return ""
    formati = [generate_model_description(forma), {"type": "json_object"}] if forma else []
    scelte["response_format"] = next(iter(formati[chat.formati_rifiutati :]), None)
    try:
        return chat.interno.model_copy(update=scelte).call(*argomenti)
    except Exception as errore:
        codice = codice_http(errore)
        if codice == 400 and TESTO_FILTRATO.search(str(errore)):
            return ""  # come un rifiuto del modello: non è un guasto, e riprovare non serve
        nomina_lo_schema = SCHEMA_RIFIUTATO.search(str(errore))
        per_lo_schema = nomina_lo_schema and codice in CODICI_DI_UNO_SCHEMA_RIFIUTATO
        if not (scelte["response_format"] and per_lo_schema):
            raise
    chat.formati_rifiutati += 1
    return chiama_il_server(chat, argomenti, forma)


@cache
def classe_testo() -> type[pydantic.RootModel[str]]:
    """Un testo che CrewAI consegna com'è: una stringa la taglierebbe a «Final Answer:»."""
    from pydantic import RootModel

    return RootModel[str]


@cache
def classe_chat() -> Callable[..., crewai.BaseLLM]:
    from crewai import BaseLLM
    from pydantic import Field, ValidationError

    class Chat(BaseLLM):
        """Passa ogni chiamata all'LLM di CrewAI, e ne traduce i guasti."""

        interno: Any = Field(exclude=True, repr=False)  # un BaseLLM: ogni fornitore ha il suo
        modello: Any = Field(exclude=True, repr=False)  # un Modello, che importa questo modulo
        formati_rifiutati: int = 0

        def call(
            self,
            messages: str | list[LLMMessage],
            tools: list[dict[str, BaseTool]] | None = None,
            callbacks: list[object] | None = None,
            available_functions: dict[str, object] | None = None,
            from_task: crewai.Task | None = None,
            from_agent: object = None,
            response_model: type[pydantic.BaseModel] | None = None,
        ) -> object:
            self.modello.verifica()
            argomenti = (messages, tools, callbacks, available_functions, from_task, from_agent)
            with self.modello.guasti(self.model):
                risposta = chiama_il_server(self, argomenti, response_model)
            if not isinstance(risposta, str):
                return risposta
            risposta = senza_ragionamento(risposta).strip()
            if response_model:
                with suppress(ValidationError):
                    return response_model.model_validate(oggetto_json(risposta))
            if isinstance(from_agent, GanciDellAgente) and (
                tools or self.supports_function_calling()
            ):
                return classe_testo()(risposta)
            return risposta

        def supports_function_calling(self) -> bool:
            return self.interno.supports_function_calling()

        def get_token_usage_summary(self) -> UsageMetrics:
            return self.interno.get_token_usage_summary()

    return Chat
