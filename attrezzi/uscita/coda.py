"""Una chat che serve più persone, una dopo l'altra.

/socio esiste solo qui, al terminale: in un kickoff aprirebbe a chiunque la memoria di un altro.
"""

from __future__ import annotations

import sys
from collections.abc import Callable

from attrezzi.base.chat import conversa, risposta_fissa, svuota_cronologia
from attrezzi.base.terminale import MESSAGGI, SCHERMO, avvisa, mostra, mostra_json
from attrezzi.memoria.ascolto import comando_in

TOGLI_LE_RIGHE_SCORSE = "\x1b[3J"  # quelle che si rivedono tornando su con il mouse
PER_I_COMANDI = "Per i comandi scrivi /aiuto."


def chat_con_comandi(
    benvenuto: str,
    rispondi: Callable[[str], None],
    cambia_socio: Callable[[str | None], str],
    in_json: bool,
) -> None:
    """`cambia_socio` restituisce il benvenuto per chi arriva."""

    def alla_riga(riga: str) -> None:
        comando, nome = comando_in(riga)
        if comando != "socio":
            rispondi(riga)
            return
        detto = f"{cambia_socio(nome or None)} {PER_I_COMANDI}"
        pulisci_il_terminale()
        if in_json:
            mostra_json(risposta_fissa(riga, detto))
        else:
            mostra(detto, "green")

    avvisa(f"{benvenuto} {PER_I_COMANDI}", "dim")
    conversa(alla_riga, in_json)


def pulisci_il_terminale() -> None:
    """Chi arriva non deve leggere, né ritrovare con le
    frecce, ciò che ha scritto chi c'era prima.
    """
    svuota_cronologia()
    for console in (SCHERMO, MESSAGGI):
        if console.is_terminal and sys.stdin.isatty():
            console.clear()
            if not console.legacy_windows:
                print(TOGLI_LE_RIGHE_SCORSE, end="", file=console.file, flush=True)
