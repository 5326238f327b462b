"""Un numero vero, ma dato alla cosa sbagliata: «3 notti», da «3 giorni e 2 notti»."""

from __future__ import annotations

from attrezzi.base.numeri import NON_NUMERI, cose_contate, numeri


def conteggi_scambiati(risposta: str, testi: list[str], domanda: str) -> str:
    """Nei testi quel numero conta solo altro, e quella cosa ha un altro numero.

    Una condizione sola non basta: «10 atleti» può essere un altro modo di dire «10 giocatori».
    """
    scritti = cose_contate("\n".join(testi))
    chiesti = {numero for numero, _ in numeri(domanda)}
    for numero, cosa in cose_contate(NON_NUMERI.sub(" ", risposta)):
        if not cosa or numero in chiesti:
            continue
        sue_cose = {altra for altro, altra in scritti if altro == numero}
        conta_solo_altro = cosa not in sue_cose and "" not in sue_cose
        ha_un_altro_numero = any(altra == cosa for _, altra in scritti)
        if sue_cose and conta_solo_altro and ha_un_altro_numero:
            return f"nelle schede citate questo numero conta un'altra cosa: {numero}"
    return ""
