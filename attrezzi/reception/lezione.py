"""--spiega: i cinque passi, raccontati mentre accadono."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

from rich.console import Console
from rich.text import Text

from attrezzi.base.impostazioni import dati, impostazione
from attrezzi.base.terminale import innocuo
from attrezzi.base.testo import conta_token
from attrezzi.documenti.schede import Scheda
from attrezzi.reception.pratica import Pratica
from attrezzi.reception.schedario import Schedario


class Lezione:
    """--spiega: racconta i cinque passi mentre accadono."""

    def __init__(self, console: Console) -> None:
        self.console = console

    def passo(self, titolo: str, spiegazione: str) -> None:
        self.console.print()
        self.console.rule(Text(titolo, "bold magenta"), align="left", style="magenta")
        self.console.print(innocuo(spiegazione))

    def taglio(self, schedario: Schedario) -> None:
        self.passo(
            "1. Taglia", f"Una scheda per articolo, sezione o riga di tabella: {len(schedario.schede)} in tutto."
        )
        for file, n in Counter(scheda.file for scheda in schedario.schede).most_common(8):
            self.console.print(innocuo(f"{n:>5}  {file}"), style="cyan")
        con_embedder = f"{schedario.modello.embedder} trasforma in numeri il significato di ogni scheda."
        saltato = "Saltato: senza un modello non c'è un embedder."
        self.passo("2. Calcola gli embedding", con_embedder if schedario.modello.acceso else saltato)

    def ricerca(self, schedario: Schedario, classifica: list[Scheda], pratica: Pratica) -> None:
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        modello = schedario.modello
        if modello.acceso:
            riusati, vettore = len(set(schedario.testi)) - schedario.calcolati, modello.vettore(pratica.domanda)
            inizio = "  ".join(f"{numero:+.3f}" for numero in vettore[:5])
            self.console.print(f"  Schede: {schedario.calcolati} calcolate ora, {riusati} riusate", style="cyan")
            self.console.print(f"  Domanda: {inizio}  ... ({len(vettore)} numeri)", style="cyan")
            dove = impostazione("CHROMA_URL", f"{dati().name}/indici")
            self.passo("3. Archivia", f"I vettori stanno in Chroma ({dove}); quelli superati vengono tolti.")
        else:
            self.passo("3. Archivia", "Un indice annota, per ogni parola, in quali schede compare.")
        come = "Per significato, per parole e per numero" if modello.acceso else "Per parole e per numero"
        self.passo("4. Cerca", f"{come}. Schede scelte: {len(pratica.schede)}.")
        tabella = Table.grid(padding=(0, 2))
        for _ in range(3):
            tabella.add_column(no_wrap=True)
        tabella.add_column(no_wrap=True, overflow="crop", max_width=max(20, self.console.width - 34))
        sigle = {scheda: sigla for sigla, scheda in pratica.sigle.items()}
        for scheda in classifica[:8]:
            colore = "green" if scheda in sigle else "dim"
            barra = ProgressBar(1, scheda.punteggio, width=16, complete_style=colore, finished_style=colore)
            inizio = innocuo(" ".join(scheda.testo.split()))
            tabella.add_row(f"{sigle.get(scheda, '-'):>5}", f"{scheda.punteggio:.2f}", barra, Text(inizio))
        self.console.print(tabella)
        if not (modello.acceso and pratica.schede):
            self.passo("5. Rispondi", "Nessuna chiamata al modello: la risposta è la scheda migliore, se c'è.\n")

    def controllo(self, uscita: Any, motivo: str, pratica: Pratica) -> None:
        from rich.panel import Panel

        if not pratica.respinte:
            prompt = "\n".join(m["content"] for m in uscita.messages if m["role"] != "assistant")
            self.passo(
                "5. Rispondi", f"Una sola chiamata al modello, con un prompt di circa {conta_token(prompt)} token."
            )
            self.console.print(
                Panel(Text(innocuo(re.sub(r"\n{2,}", "\n", prompt)), "dim"), title="Il prompt", border_style="dim")
            )
        self.console.print(innocuo(f"Il modello scrive: {uscita.raw}"))
        if motivo:
            self.console.print(f"Controllo: respinta, {motivo}.\n", style="bold red")
        else:
            self.console.print("Controllo: superato, nessun articolo o numero fuori dalle fonti.\n", style="bold green")
