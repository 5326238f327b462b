"""--spiega: i cinque passi, raccontati mentre accadono."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from attrezzi.base.giorni import con_i_giorni
from attrezzi.base.impostazioni import dati, impostazione
from attrezzi.base.punteggi import unitario
from attrezzi.base.terminale import innocuo
from attrezzi.documenti.schede import Scheda
from attrezzi.modelli.si_o_no import ConEsempi, SiONo
from attrezzi.reception.pratica import Pratica
from attrezzi.reception.ricerca import Ricerca

if TYPE_CHECKING:
    import crewai
    from crewai.lite_agent_output import LiteAgentOutput


SCHEDE_IN_VISTA = 8


def coseni_con(domanda: str, ricerca: Ricerca) -> dict[str, float]:
    """Per il testo di ogni scheda vicina, quanto somiglia alla domanda.

    Niente, senza un modello.
    """
    if not ricerca.modello.acceso:
        return {}
    cercata = con_i_giorni(domanda)
    vettore = unitario(ricerca.modello.vettore(cercata))
    vicine = ricerca.vicine(cercata)
    return {ricerca.schede[i].testo: float(altro @ vettore) for i, altro in vicine.items()}


class Lezione:
    def __init__(self, console: Console) -> None:
        self.console = console

    def passo(self, titolo: str, spiegazione: str) -> None:
        self.console.print()
        self.console.rule(Text(titolo, "bold magenta"), align="left", style="magenta")
        self.scrivi(spiegazione)

    def scrivi(self, testo: str, stile: str = "") -> None:
        self.console.print(innocuo(testo), style=stile)

    def mostra_il_prompt(self, prompt: str) -> None:
        from rich.panel import Panel

        testo = Text(innocuo(prompt), "dim")
        self.console.print(Panel(testo, title="Il prompt", border_style="dim"))

    def taglio(self, ricerca: Ricerca) -> None:
        self.passo(
            "1. Taglia",
            f"Una scheda per articolo, sezione o riga di tabella: {len(ricerca.schede)} in tutto.",
        )
        for file, n in Counter(scheda.file for scheda in ricerca.schede).most_common(8):
            self.scrivi(f"{n:>5}  {file}", "cyan")
        con_embedder = (
            f"{ricerca.modello.embedder} trasforma in numeri il significato di ogni scheda, e delle"
            " sue frasi."
        )
        saltato = "Saltato: senza un modello non c'è un embedder."
        self.passo("2. Calcola gli embedding", con_embedder if ricerca.modello.acceso else saltato)

    def ricerca(self, ricerca: Ricerca, classifica: list[Scheda], pratica: Pratica) -> None:
        self.taglio(ricerca)
        acceso = ricerca.modello.acceso
        if acceso:
            self.vettori(ricerca, pratica.domanda)
        else:
            self.passo("3. Archivia", "Un indice annota, per ogni parola, in quali schede compare.")
        come = "Per significato, per parole e per numero" if acceso else "Per parole e per numero"
        self.passo(
            "4. Cerca", f"{come}. Le schede scelte, con la stella, sono {len(pratica.schede)}."
        )
        self.scrivi(
            "Il punteggio serve solo a metterle in fila; la somiglianza vera è il coseno.", "dim"
        )
        self.barre(classifica, pratica.schede, coseni_con(pratica.domanda, ricerca))
        if not (acceso and pratica.serve_il_modello):
            self.passo(
                "5. Rispondi",
                "Nessuna chiamata al modello: la risposta è la scheda migliore, se c'è.\n",
            )

    def vettori(self, ricerca: Ricerca, domanda: str) -> None:
        calcolati = ricerca.schedario.calcolati
        riusati = len(set(ricerca.schedario.testi)) - calcolati
        vettore = ricerca.modello.vettore(con_i_giorni(domanda))
        inizio = "  ".join(f"{numero:+.3f}" for numero in vettore[:5])
        self.scrivi(f"  Schede e frasi: {calcolati} calcolate ora, {riusati} riusate", "cyan")
        self.scrivi(f"  Domanda: {inizio}  ... ({len(vettore)} numeri)", "cyan")
        dove = impostazione("CHROMA_URL", f"{dati().name}/indici")
        self.passo(
            "3. Archivia", f"I vettori stanno in Chroma ({dove}); quelli superati vengono tolti."
        )

    def barre(
        self, classifica: list[Scheda], scelte: list[Scheda], coseni: dict[str, float]
    ) -> None:
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        tabella = Table.grid(padding=(0, 2))
        for _ in range(4):
            tabella.add_column(no_wrap=True)
        tabella.add_column(
            no_wrap=True, overflow="crop", max_width=max(20, self.console.width - 40)
        )
        tabella.add_row("", "punteggio", "", "coseno", "scheda", style="dim")
        for scheda in classifica[:SCHEDE_IN_VISTA]:
            scelta = scheda.testo in (altra.testo for altra in scelte)
            colore = "green" if scelta else "dim"
            barra = ProgressBar(
                1, scheda.punteggio, width=16, complete_style=colore, finished_style=colore
            )
            coseno = f"{coseni[scheda.testo]:+.2f}" if scheda.testo in coseni else "-"
            inizio = innocuo(" ".join(scheda.testo.split()))
            tabella.add_row("*" * scelta, f"{scheda.punteggio:.2f}", barra, coseno, Text(inizio))
        self.console.print(tabella)

    def controllo(
        self,
        uscita: crewai.TaskOutput | LiteAgentOutput,
        letture: dict[str | ConEsempi, SiONo],
        pratica: Pratica,
    ) -> None:
        prompt = "\n".join(str(m["content"]) for m in uscita.messages if m["role"] != "assistant")
        self.passo(
            "5. Rispondi", "Il modello legge prima le istruzioni fisse, per ultima la domanda."
        )
        righe_piene = [riga for riga in prompt.split("\n") if riga]
        self.mostra_il_prompt("\n".join(righe_piene))
        self.scrivi(f"Il modello scrive: {uscita.raw}")
        for richiesta, lettura in letture.items():
            quote = f"sì al {lettura.si:.0%} e no al {lettura.no:.0%}"
            self.scrivi(f"Seconda lettura, {quote}: {str(richiesta).splitlines()[-1]}", "cyan")
        if pratica.riformulata:
            self.scrivi(f"Seconda ricerca, con parole del modello: {pratica.riformulata}", "cyan")
        if pratica.riscritta:
            self.secondo_tentativo(pratica)
        elif pratica.motivo and pratica.esito == "risposta":
            self.scrivi(
                "Controllo: regge solo il «No», che va al socio con le parole della regola.\n",
                "bold yellow",
            )
        elif pratica.motivo:
            self.scrivi(f"Controllo: respinta, {pratica.motivo}.\n", "bold red")
        elif pratica.esito == "risposta":
            self.scrivi(
                "Controllo: superato, la risposta non va oltre la sua fonte.\n", "bold green"
            )
        else:
            self.scrivi("Controllo: non c'è una risposta del modello da mostrare.\n", "bold yellow")

    def secondo_tentativo(self, pratica: Pratica) -> None:
        motivo = pratica.motivo or "il modello si è arreso troppo presto"
        self.scrivi(f"Controllo: respinta, {motivo}.", "bold red")
        self.scrivi(f"Con davanti solo ciò che risponde, il modello riscrive: {pratica.riscritta}")
        if pratica.esito == "risposta":
            self.scrivi("Controllo: al secondo tentativo la risposta regge.\n", "bold green")
        else:
            self.scrivi("Controllo: resta la regola com'è scritta.\n", "bold yellow")
