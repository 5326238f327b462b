"""Il modello di chat e il suo embedder."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import Any

from attrezzi.base.errori import Errore
from attrezzi.base.impostazioni import impostazione, indirizzo
from attrezzi.base.predefiniti import MODELLO
from attrezzi.base.terminale import avanzamento, conferma
from attrezzi.base.testo import impronta
from attrezzi.modelli.avvio_crewai import prepara_crewai

PREFISSI = {  # alcuni embedder vogliono sapere se un testo è una domanda o un documento
    "nomic-embed": ("search_query: ", "search_document: "),
    "embeddinggemma": ("task: search result | query: ", "title: none | text: "),
    "mxbai-embed": ("Represent this sentence for searching relevant passages: ", ""),
    "multilingual-e5": ("query: ", "passage: "),
}
FINESTRA, MAX_RISPOSTA = 4096, 600  # in token: oltre la finestra, Ollama taglia il prompt senza dirlo
SENZA_MODELLO = "Senza modello cerco per parole. Per accenderlo scrivi MODEL=ollama/qwen2.5:7b nel file .env."


class Modello:
    """Il modello di chat scelto da MODEL, con il suo embedder. Con «nessuno» non è acceso."""

    def __init__(self, scelta: str = "") -> None:
        scelta = scelta or impostazione("MODEL", MODELLO if impostazione("OPENAI_API_KEY") else "nessuno")
        self.acceso = scelta.lower() != "nessuno"
        if not self.acceso:
            scelta = "ollama/nessuno"  # un Agent vuole comunque un LLM: questo non viene mai chiamato
        elif scelta.lower().startswith("gpt-") and ":" not in scelta and "/" not in scelta:
            scelta = f"openai/{scelta.lower()}"
        fornitore, _, self.nome = scelta.partition("/")
        if not (fornitore and self.nome):
            esempio = f"ollama/{scelta.strip('/') if '/' not in scelta else 'qwen2.5:7b'}"
            raise Errore(f"MODEL={scelta} non dice dove gira il modello. Per Ollama scrivi MODEL={esempio}")
        self.fornitore = fornitore.lower().removesuffix("_chat")
        self.locale = self.fornitore == "ollama"
        predefinito = "nomic-embed-text" if self.locale else "text-embedding-3-small"
        self.embedder = impostazione("EMBEDDER", predefinito).removeprefix("ollama/").removeprefix("openai/")
        self.url = impostazione("OPENAI_BASE_URL", "https://api.openai.com/v1")
        if self.locale:
            self.url = indirizzo("OLLAMA_HOST", 11434)
        if not re.fullmatch(r"[1-9]\d{0,5}", attesa := impostazione("ATTESA_MASSIMA", "120")):
            raise Errore(f"ATTESA_MASSIMA={attesa} non va bene: scrivi un numero di secondi, per esempio 120.")
        self.attesa = int(attesa)
        # I token che restano a noi, tolti quelli della risposta e delle frasi che aggiunge CrewAI.
        self.spazio = FINESTRA - MAX_RISPOSTA - 300 if self.locale and self.acceso else 30_000
        self.firma = ""  # identifica l'embedder, dopo verifica(): vettori di firme diverse non si mescolano
        self.ragiona = False
        self.vettore = lru_cache(maxsize=16)(lambda domanda: self.vettori([domanda], domande=True)[0])

    def verifica(self) -> None:
        """Controlla i modelli prima di cominciare: dopo, CrewAI nasconderebbe il guasto."""
        if self.firma or not self.acceso:
            return
        if not self.locale:
            if not impostazione("OPENAI_API_KEY"):
                raise Errore("Manca la chiave di OpenAI, che serve anche all'embedder: scrivi OPENAI_API_KEY in .env.")
            self.firma = impronta(self.url + self.embedder)
            return
        import httpx

        with self.guasti(self.nome), httpx.Client(base_url=self.url, timeout=min(10, self.attesa)) as server:
            self.ragiona = "thinking" in self.capacita(server, self.nome, "completion")
            self.capacita(server, self.embedder, "embedding")
            versioni = {m["name"]: m.get("digest") for m in server.get("/api/tags").json()["models"]}
        nome = self.embedder if ":" in self.embedder else f"{self.embedder}:latest"
        self.firma = impronta(f"{nome} {versioni.get(nome)}")

    def capacita(self, server: Any, nome: str, richiesta: str) -> list[str]:
        """Chiede a Ollama che cosa sa fare un modello, e offre di scaricarlo se manca."""
        risposta = server.post("/api/show", json={"model": nome})
        if risposta.status_code == 404 and conferma(f"A Ollama manca {nome}. Lo scarico?"):
            self.scarica(nome)
            risposta = server.post("/api/show", json={"model": nome})
        with self.guasti(nome):
            scheda = risposta.raise_for_status().json()
        if scheda.get("remote_host"):
            raise Errore(f"{nome} gira nel cloud, e i dati uscirebbero dal computer: scegli un modello locale.")
        if richiesta not in (capacita := scheda.get("capabilities", [richiesta])):
            if richiesta == "embedding":
                raise Errore(f"{nome} non è un embedder: scrivi in .env, per esempio, EMBEDDER=embeddinggemma")
            raise Errore(f"{nome} non è un modello di chat: scrivi in .env, per esempio, MODEL=ollama/qwen2.5:7b")
        return capacita

    def scarica(self, nome: str) -> None:
        """Fa «ollama pull», con la barra di avanzamento."""
        import ollama

        try:
            with avanzamento(f"Scarico {nome}", None) as aggiorna:
                for passo in ollama.Client(self.url, timeout=self.attesa).pull(nome, stream=True):
                    aggiorna(total=passo.total, completed=passo.completed)
        except ollama.ResponseError as errore:
            raise Errore(f"Non ho potuto scaricare {nome} ({errore.error}). Riprova: ollama pull {nome}") from errore

    def vettori(self, testi: list[str], domande: bool = False) -> list[list[float]]:
        """L'embedding di ogni testo: la lista di numeri che ne rappresenta il significato."""
        prefissi = next((p for nome, p in PREFISSI.items() if nome in self.embedder.lower()), ("", ""))
        ingressi = [prefissi[0 if domande else 1] + testo for testo in testi]
        with self.guasti(self.embedder):
            try:
                vettori = self.chiama_embedder(ingressi)
            except Exception as errore:
                if "context length" not in str(errore) or max(map(len, testi)) < 50:
                    raise
                # Un testo è troppo lungo per l'embedder: invece di troncarlo, si fa la media delle sue metà.
                meta = [self.vettori([t[: len(t) // 2], t[len(t) // 2 :]], domande) for t in testi]
                vettori = [[(x + y) / 2 for x, y in zip(*coppia, strict=True)] for coppia in meta]
            if len(vettori) != len(testi) or not all(vettori):
                raise ValueError("mancano dei vettori")
        return vettori

    @cached_property
    def chiama_embedder(self) -> Callable[[list[str]], Any]:
        """La chiamata all'embedder, con la libreria del suo fornitore."""
        if self.locale:
            import ollama

            locale = ollama.Client(self.url, timeout=self.attesa / 2)
            return lambda testi: locale.embed(self.embedder, testi, truncate=False).embeddings
        import openai

        remoto = openai.OpenAI(base_url=self.url, timeout=self.attesa / 2, max_retries=1)
        return lambda testi: [d.embedding for d in remoto.embeddings.create(model=self.embedder, input=testi).data]

    @cached_property
    def llm(self) -> Any:
        """Il modello di chat, come lo vuole CrewAI."""
        prepara_crewai()
        from crewai import LLM

        scelte: dict[str, Any] = {"timeout": self.attesa / 2, "max_retries": 1}  # gpt-5 rifiuta temperature
        if self.locale:
            scelte = {"timeout": self.attesa, "max_retries": 0, "temperature": 0, "max_tokens": MAX_RISPOSTA}
        with self.guasti(self.nome):
            if self.fornitore in ("ollama", "openai"):
                return LLM(model=self.nome, provider=self.fornitore, base_url=self.url, **scelte)
            return LLM(model=f"{self.fornitore}/{self.nome}", timeout=self.attesa)

    @contextmanager
    def guasti(self, nome: str) -> Iterator[None]:
        """Traduce ogni guasto del modello `nome` in un Errore con la causa e il rimedio."""
        try:
            yield
        except Errore:
            raise
        except (Exception, SystemExit) as errore:
            raise Errore(self.diagnosi(errore.__cause__ or errore, errore, nome)) from errore

    def diagnosi(self, causa: BaseException, errore: BaseException, nome: str) -> str:
        """Sceglie il messaggio adatto a un guasto."""
        testo = f"{errore!r} {causa!r}"
        codice = next((c for e in (errore, causa) if (c := getattr(getattr(e, "response", e), "status_code", 0))), 0)
        chi = "openai" if nome == self.embedder else self.fornitore
        server = f"Ollama ({self.url})" if self.locale else "OpenAI" if chi == "openai" else chi
        if extra := re.search(r"crewai\[[\w-]+\]", testo):
            return f"Per {chi} manca un pacchetto. Lancia lo script con: uv run --with '{extra[0]}' ..."
        if codice in (401, 403) or "_API_KEY" in testo:
            chiave = (re.findall(r"[A-Z]+_API_KEY", testo) or [f"{'ollama' if self.locale else chi}_api_key"])[0]
            return f"La chiave per {server} manca o è sbagliata: correggi {chiave.upper()} in .env."
        if "insufficient_quota" in testo:
            return f"Il credito su {server} è finito: ricaricalo, oppure scegli in MODEL un modello di Ollama."
        if codice == 429:
            return f"{server} ha ricevuto troppe richieste: aspetta un minuto e riprova."
        if codice == 404:
            rimedio = f"Scaricalo con: ollama pull {nome}" if self.locale else "Controlla MODEL ed EMBEDDER in .env."
            return f"{server} non ha il modello {nome}. {rimedio}"
        if re.search("timeout|timed out", testo, re.I):
            return f"{server} non risponde in tempo: riprova o, se è solo lento, alza ATTESA_MASSIMA in .env."
        if re.search("connect|ReadError|ProtocolError", testo, re.I):
            rimedio = "Avvialo con: ollama serve" if self.locale else "Controlla la rete e OPENAI_BASE_URL."
            return f"Non riesco a raggiungere {server}. {rimedio}"
        rimedio = "Riavvia Ollama (ollama serve) e riprova." if self.locale else "Riprova tra poco."
        return f"{server} ha dato un errore con {nome}: {' '.join(str(errore).split())[:200]}. {rimedio}"
