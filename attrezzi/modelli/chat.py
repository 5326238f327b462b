"""Una chiamata di chat come i server la trattano davvero: schemi ignorati, rifiuti, ragionamenti."""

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


SCHEMA_RIFIUTATO = re.compile(r"(?i)response.format|json.schema|json.object|structured.output")
RAGIONAMENTO = r"(?s)<think>.*?(</think>|\Z)"


def oggetto_json(testo: str) -> Json:
    """L'ultimo oggetto JSON di una risposta, anche se è tra ``` o viene dopo un ragionamento."""
    testo, fine = re.sub(RAGIONAMENTO, "", testo), 0
    trovato: Json = {}
    for graffa in re.finditer(r"\{", testo):
        with suppress(ValueError, RecursionError):
            if graffa.start() >= fine:
                trovato, fine = json.JSONDecoder(strict=False).raw_decode(testo, graffa.start())
    return trovato


@cache
def classe_testo() -> type[pydantic.RootModel[str]]:
    """Un testo che CrewAI consegna com'è: una stringa la taglierebbe a «Final Answer:»."""
    from pydantic import RootModel

    return RootModel[str]


@cache
def classe_chat() -> Callable[..., crewai.BaseLLM]:
    from crewai import BaseLLM
    from crewai.llms.providers.openai.completion import OpenAICompletion
    from crewai.utilities.pydantic_schema_utils import generate_model_description
    from pydantic import Field, ValidationError

    class Chat(BaseLLM):
        """Passa ogni chiamata all'LLM di CrewAI, e ne traduce i guasti."""

        interno: Any = Field(exclude=True, repr=False)  # un BaseLLM: ogni fornitore ha la sua classe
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
                risposta = self.chiama(argomenti, response_model)
            if response_model and isinstance(risposta, str):
                with suppress(ValidationError):
                    return response_model.model_validate(oggetto_json(risposta))
            if isinstance(risposta, str) and isinstance(from_agent, GanciDellAgente):
                return classe_testo()(risposta) if tools or self.supports_function_calling() else risposta
            return risposta

        def chiama(self, argomenti: tuple[Any, ...], forma: type[pydantic.BaseModel] | None) -> object:
            modello, extra = self.modello, dict(self.additional_params)
            if modello.ragiona or (modello.ragiona_sempre and modello.fornitore in ("ollama", "openai")):
                # Il ragionamento consumerebbe i token della risposta; gpt-oss accetta solo di ridurlo.
                extra["reasoning_effort"] = "low" if modello.ragiona_sempre else "none"
            scelte = {"temperature": self.temperature, "additional_params": self.interno.additional_params | extra}
            scelte["max_tokens"] = self.max_tokens or (modello.max_risposta if modello.locale else None)
            if not isinstance(self.interno, OpenAICompletion):
                with suppress(ValidationError):
                    return self.interno.model_copy(update=scelte).call(*argomenti, forma)
                return ""
            formati = [generate_model_description(forma), {"type": "json_object"}] if forma else []
            formato = [*formati[self.formati_rifiutati :], None][0]
            try:
                return self.interno.model_copy(update=scelte | {"response_format": formato}).call(*argomenti)
            except Exception as errore:
                if codice_http(errore) == 400 and re.search("content_(filter|policy)|invalid_prompt", str(errore)):
                    return ""  # come un rifiuto del modello: non è un guasto, e riprovare non serve
                if formato and codice_http(errore) in (400, 422, 500, 501) and SCHEMA_RIFIUTATO.search(str(errore)):
                    self.formati_rifiutati += 1
                    return self.chiama(argomenti, forma)
                raise

        def supports_function_calling(self) -> bool:
            return self.interno.supports_function_calling()

        def get_token_usage_summary(self) -> UsageMetrics:
            return self.interno.get_token_usage_summary()

    return Chat
