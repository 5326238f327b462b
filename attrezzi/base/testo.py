"""Il testo come lo scrivono e lo salvano le persone."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from attrezzi.base.errori import ErroreDiUso

MAX_BYTE = 50_000_000  # un file
MAX_TESTO = 10_000_000  # tutti i documenti, in caratteri
MAX_FRASE = 2_000  # una domanda

A_CAPO = re.compile(r"\r\n?|[\v\f\x85\u2028\u2029]")
SPAZIO_SPECIALE = re.compile(r"[\xa0\u2000-\u200a\u202f]")
CARATTERE_INVISIBILE = re.compile(
    r"[\x1a\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff]"
)
PAROLA_O_SPAZIO = re.compile(rb"\s+|\S+")
UN_TOKEN = re.compile(rb" ?[a-z]{1,3}| ?[A-Z]{1,2}|[\s\S]")  # «osp», «ite», «8»

Json = dict[str, Any]  # un oggetto che entra o esce come JSON: i valori sono di ogni tipo


def decodifica(byte: bytes) -> str:
    """Legge il testo come lo salvano davvero le persone: UTF-8,
    UTF-16, Windows-1252, o incollati insieme.
    """
    if byte[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return pulisci(byte.decode("utf-32" if byte[2:4] == b"\0\0" else "utf-16"))
    if byte.count(0) > len(byte) / 3:  # UTF-16 senza BOM: un byte su due è zero
        return pulisci(byte.decode("utf-16-le" if byte[0] else "utf-16-be"))
    return pulisci(in_testo(byte.removeprefix(b"\xef\xbb\xbf")))


def in_testo(byte: bytes) -> str:
    """UTF-8 dove lo è; dove non lo è, Windows-1252, una parola alla volta."""
    try:
        return byte.decode()
    except UnicodeDecodeError:
        pezzi = PAROLA_O_SPAZIO.findall(byte)
        return "".join(map(in_testo, pezzi)) if len(pezzi) > 1 else byte.decode("cp1252")


def pulisci(testo: str) -> str:
    """Dà una sola forma ad accenti, spazi e a capo, e toglie i caratteri invisibili."""
    testo = unicodedata.normalize("NFC", testo)
    testo = A_CAPO.sub("\n", testo)
    testo = SPAZIO_SPECIALE.sub(" ", testo)
    return CARATTERE_INVISIBILE.sub("", testo)


def uniforma(testo: str) -> str:
    """La forma in cui si confrontano nomi e fatti: maiuscole,
    spazi e tipo di apostrofo non contano.
    """
    return " ".join(testo.casefold().replace("’", "'").split())


def impronta(testo: str) -> str:
    """Una sigla che cambia solo se cambia il testo."""
    return hashlib.sha256(testo.encode(errors="replace")).hexdigest()[:20]


def elenco(titolo: str, voci: Sequence[object]) -> str:
    """Un elenco puntato sotto il suo titolo; senza voci, niente."""
    return titolo + "".join(f"\n- {voce}" for voce in voci) + "\n" if voci else ""


def frase_valida(testo: str) -> str:
    """Ripulisce una domanda o un fatto, e rifiuta quelli vuoti o troppo lunghi."""
    testo = pulisci(testo).strip()
    if not 0 < len(testo) <= MAX_FRASE:
        raise ErroreDiUso(f"Il testo ha {len(testo)} caratteri: scrivine da 1 a 2.000.")
    return testo


def conta_token(testo: str) -> int:
    """Stima i token per eccesso: uno ogni due o tre lettere, uno per ogni altro byte."""
    return len(UN_TOKEN.findall(testo.encode()))


def senza_doppioni(voci: list[str]) -> list[str]:
    uniche: dict[str, str] = {}
    for voce in voci:
        uniche.setdefault(voce.casefold(), voce)
    return list(uniche.values())
