"""Gli indirizzi dei server. Solo qui si decide se uno sta su questo computer, in casa o fuori."""

from __future__ import annotations

import ipaddress
import os
import re
from urllib.parse import urlsplit

from attrezzi.base.errori import Errore
from attrezzi.base.impostazioni import impostazione

OPENAI = "https://api.openai.com/v1"
QUESTO_COMPUTER = "127.0.0.1"
IPV6_NUDO = re.compile(r"^(\w+://)?([0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:]*)$")  # «::1»
CODA_DELL_API = re.compile(r"/(v1|api/embed\w*)$")  # in «localhost:11434/v1»
DOMINI_DI_CASA = (".local", ".lan", ".internal", ".home.arpa", ".localhost")

# I programmi che fanno girare un modello da te: la variabile di CrewAI o di LiteLLM, e l'indirizzo
# di serie.
SERVER_PROPRI = {
    "hosted_vllm": ("VLLM_BASE_URL", "http://localhost:8000/v1"),
    "lm_studio": ("LM_STUDIO_API_BASE", "http://localhost:1234/v1"),
    "llamafile": ("LLAMAFILE_API_BASE", "http://localhost:8080/v1"),
}


def host_di(url: str) -> str:
    return urlsplit(url).hostname or ""


def su_questo_computer(url: str) -> bool:
    try:
        numero = ipaddress.ip_address(host_di(url))
    except ValueError:
        return host_di(url) == "localhost"
    return numero.is_loopback or numero.is_unspecified


def nella_tua_rete(url: str) -> bool:
    """Questo computer, un indirizzo privato, o un nome che su internet non esiste, come «nas»."""
    host = host_di(url)
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return bool(host) and ("." not in host or host.endswith(DOMINI_DI_CASA))


def indirizzo(variabile: str, porta: int, scritto: str = "") -> str:
    """Completa l'indirizzo di un server («0.0.0.0», «:11434»...) e lo tiene fuori da ogni proxy."""
    scritto = scritto or impostazione(variabile)
    completo = IPV6_NUDO.sub(r"\1[\2]", scritto)
    if completo.startswith("https://"):
        porta_di_serie = 443
    elif completo.startswith("http://") and variabile == "OLLAMA_HOST":
        porta_di_serie = 80  # Ollama lo legge come un browser
    else:
        porta_di_serie = porta
    try:
        url = urlsplit(completo if "://" in completo else f"http://{completo}")
        porta_scelta = url.port or porta_di_serie
    except ValueError as errore:
        rimedio = f"scrivi per esempio localhost:{porta}"
        raise Errore(f"{variabile}={scritto} non è un indirizzo: {rimedio}.") from errore
    host = QUESTO_COMPUTER if url.hostname in (None, "0.0.0.0", "::") else str(url.hostname)
    senza_proxy(host)
    if ":" in host:
        host = f"[{host}]"
    percorso = CODA_DELL_API.sub("", url.path.rstrip("/"))
    return f"{url.scheme}://{host}:{porta_scelta}{percorso}"


def indirizzo_di_openai() -> str:
    """OpenAI, o il server compatibile indicato da una delle
    due variabili che anche CrewAI guarda.
    """
    return impostazione("OPENAI_BASE_URL", impostazione("OPENAI_API_BASE", OPENAI))


def indirizzo_del_fornitore(fornitore: str) -> str:
    """Quello che verrà chiamato.

    Niente, per un servizio che ha il suo e non ne hai scritto un altro.
    """
    if fornitore == "ollama":
        return indirizzo("OLLAMA_HOST", 11434)
    if fornitore == "openai":
        return indirizzo_di_openai()
    variabile, di_serie = SERVER_PROPRI.get(fornitore, (f"{fornitore}_BASE_URL".upper(), ""))
    return impostazione(variabile) or impostazione(f"{fornitore}_API_BASE".upper(), di_serie)


def indirizzo_dell_embedder(modello: str) -> str:
    """Accanto al modello, se è su un server tuo; se no, o se in EMBEDDER lo chiedi, da OpenAI."""
    fornitore = modello.partition("/")[0].lower()
    url = indirizzo_del_fornitore(fornitore)
    e_tuo = fornitore in SERVER_PROPRI or nella_tua_rete(url)
    if e_tuo and not impostazione("EMBEDDER").startswith("openai/"):
        return url
    return indirizzo_di_openai()


def senza_proxy(host: str) -> None:
    esclusi = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    if esclusi != "*" and host not in esclusi.split(","):
        os.environ["no_proxy"] = f"{esclusi},{host}".lstrip(",")
