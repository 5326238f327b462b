"""Che cosa dice il dizionario di una parola."""

from __future__ import annotations

from functools import lru_cache


@lru_cache(maxsize=50_000)
def lemma(parola: str) -> str:
    """La forma del dizionario: da «aprite» ad «aprire»."""
    import simplemma

    return simplemma.lemmatize(parola, "it", low_memory=True)


def esiste(parola: str) -> bool:
    import simplemma

    return simplemma.is_known(parola.lower(), ("it", "en"), low_memory=True)


def e_un_verbo(parola: str) -> bool:
    return esiste(parola) and lemma(parola).endswith(("are", "ere", "ire", "rre"))
