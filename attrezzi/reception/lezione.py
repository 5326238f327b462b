"""--spiega: i cinque passi, raccontati mentre accadono."""

from __future__ import annotations

import re
from collections import Counter
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from attrezzi.base.giorni import con_i_giorni
from attrezzi.base.impostazioni import dati, impostazione
from attrezzi.base.terminale import innocuo
from attrezzi.documenti.schede import Scheda
from attrezzi.reception.pratica import Pratica
from attrezzi.reception.ricerca import Ricerca, unitario

if TYPE_CHECKING:
    import crewai
    from crewai.lite_agent_output import LiteAgentOutput


class Lezione:
    """--spiega: racconta i cinque passi mentre accadono."""

    def __init__(self, console: Console) -> None:
        self.console = console

    def passo(self, titolo: str, spiegazione: str) -> None:
        self.console.print()
        self.console.rule(Text(titolo, "bold magenta"), align="left", style="magenta")
        self.console.print(innocuo(spiegazione))

    def taglio(self, ricerca: Ricerca) -> None:
        self.passo("1. Taglia", f"Una scheda per articolo, sezione o riga di tabella: {len(ricerca.schede)} in tutto.")
        for file, n in Counter(scheda.file for scheda in ricerca.schede).most_common(8):
            self.console.print(innocuo(f"{n:>5}  {file}"), style="cyan")
        con_embedder = f"{ricerca.modello.embedder} trasforma in numeri il significato di ogni scheda."
        saltato = "Saltato: senza un modello non c'è un embedder."
        self.passo("2. Calcola gli embedding", con_embedder if ricerca.modello.acceso else saltato)

    def ricerca(self, ricerca: Ricerca, classifica: list[Scheda], pratica: Pratica) -> None:
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        self.taglio(ricerca)
        schedario, modello, coseni = ricerca.schedario, ricerca.modello, {}
        if modello.acceso:
            cercata = con_i_giorni(pratica.domanda)
            riusati, vettore = len(set(schedario.testi)) - schedario.calcolati, modello.vettore(cercata)
            coseni = {ricerca.schede[i].testo: v @ unitario(vettore) for i, v in ricerca.vicine(cercata).items()}
            inizio = "  ".join(f"{numero:+.3f}" for numero in vettore[:5])
            self.console.print(f"  Schede: {schedario.calcolati} calcolate ora, {riusati} riusate", style="cyan")
            self.console.print(f"  Domanda: {inizio}  ... ({len(vettore)} numeri)", style="cyan")
            dove = impostazione("CHROMA_URL", f"{dati().name}/indici")
            self.passo("3. Archivia", f"I vettori stanno in Chroma ({dove}); quelli superati vengono tolti.")
        else:
            self.passo("3. Archivia", "Un indice annota, per ogni parola, in quali schede compare.")
        come = "Per significato, per parole e per numero" if modello.acceso else "Per parole e per numero"
        self.passo("4. Cerca", f"{come}. Le schede scelte, con la stella, sono {len(pratica.schede)}.")
        self.console.print("Il punteggio serve solo a metterle in fila; la somiglianza vera è il coseno.", style="dim")
        tabella = Table.grid(padding=(0, 2))
        for _ in range(4):
            tabella.add_column(no_wrap=True)
        tabella.add_column(no_wrap=True, overflow="crop", max_width=max(20, self.console.width - 40))
        tabella.add_row("", "punteggio", "", "coseno", "scheda", style="dim")
        for scheda in classifica[:8]:
            scelta = scheda.testo in (altra.testo for altra in pratica.schede)
            colore = "green" if scelta else "dim"
            barra = ProgressBar(1, scheda.punteggio, width=16, complete_style=colore, finished_style=colore)
            coseno = f"{coseni[scheda.testo]:+.2f}" if scheda.testo in coseni else "-"
            inizio = innocuo(" ".join(scheda.testo.split()))
            tabella.add_row("*" * scelta, f"{scheda.punteggio:.2f}", barra, coseno, Text(inizio))
        self.console.print(tabella)
        if not (modello.acceso and pratica.serve_il_modello):
            self.passo("5. Rispondi", "Nessuna chiamata al modello: la risposta è la scheda migliore, se c'è.\n")

    def controllo(
        self, uscita: crewai.TaskOutput | LiteAgentOutput, letture: dict[str, float], pratica: Pratica
    ) -> None:
        from rich.panel import Panel

        prompt = "\n".join(str(m["content"]) for m in uscita.messages if m["role"] != "assistant")
        self.passo("5. Rispondi", "Il modello legge prima le istruzioni fisse, per ultima la domanda.")
        testo = Text(innocuo(re.sub(r"\n{2,}", "\n", prompt)), "dim")
        self.console.print(Panel(testo, title="Il prompt", border_style="dim"))
        self.console.print(innocuo(f"Il modello scrive: {uscita.raw}"))
        for richiesta, probabilita in letture.items():
            self.console.print(f"Seconda lettura, sì al {probabilita:.0%}: {richiesta.splitlines()[-1]}", style="cyan")
        if pratica.motivo:
            self.console.print(innocuo(f"Controllo: respinta, {pratica.motivo}.\n"), style="bold red")
        elif pratica.esito == "risposta":
            self.console.print("Controllo: superato, la risposta non va oltre la sua fonte.\n", style="bold green")
        else:
            self.console.print("Controllo: non c'è una risposta del modello da mostrare.\n", style="bold yellow")
