"""Il banco della reception: porta ogni domanda attraverso i cinque passi."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from attrezzi.base.impostazioni import casa
from attrezzi.base.parole import parole, radici
from attrezzi.base.testo import conta_token, elenco, frase_valida, pulisci
from attrezzi.documenti.schede import Riga, Scheda
from attrezzi.documenti.taglia import spezza
from attrezzi.memoria.confidenze import detto_di_se
from attrezzi.memoria.persona import Persona, in_ordine
from attrezzi.modelli.modello import MAX_RISPOSTA, Modello
from attrezzi.reception.controllo import invenzioni
from attrezzi.reception.esempio import crea_esempio
from attrezzi.reception.lezione import Lezione
from attrezzi.reception.pratica import Pratica
from attrezzi.reception.ricerca import Ricerca, scegli
from attrezzi.reception.schedario import Schedario

ISTRUZIONI = """Un socio chiede: «{domanda}»

Rispondi usando soltanto le schede qui sotto, ognuna con la sua sigla tra parentesi quadre.
- In "fonti" metti le sigle delle schede che contengono la risposta. Se nessuna la contiene, lascia la lista vuota.
- In "risposta" scrivi da una a tre frasi in italiano, senza sigle. Se la scheda è un articolo, dinne il numero.
- Copia prezzi, orari e numeri come sono scritti, senza fare calcoli.
- Ciò che il socio dice di sé serve a scegliere la regola, ma non è mai una regola."""


class Banco:
    """Il banco della reception: porta ogni domanda attraverso i cinque passi."""

    def __init__(
        self,
        cartella: str | Path | None = None,
        socio: str | None = None,
        promozioni: str = "",
        schede: int = 0,
        soglia: float = 0.0,
        verbose: bool = False,
        modello: Modello | None = None,
    ) -> None:
        self.modello = modello or Modello()
        self.schedario = Schedario(Path(cartella or casa() / "knowledge").expanduser().resolve(), self.modello)
        self.socio = None if socio is None else Persona(socio, self.modello)
        self.schede, self.soglia, self.verbose = schede, soglia, verbose
        self.promuovi(promozioni)
        self.esempio = cartella is None  # solo in knowledge/ può nascere il regolamento di esempio
        self.lezione: Lezione | None = None
        self.precedenti: list[str] = []
        self.pratica = Pratica("", [], [], "")

    def promuovi(self, testo: str) -> None:
        self.promozioni = pulisci(testo).strip()
        self.ricerca: Ricerca | None = None

    def leggi(self) -> list[str]:
        """Passo 1: aggiorna le schede e restituisce i testi da indicizzare."""
        if self.esempio:
            crea_esempio(self.schedario)
            self.esempio = False
        schede = self.schedario.leggi()
        if not self.ricerca or self.ricerca.documenti is not schede:
            promozioni = [Scheda("promozioni", None, testo) for testo, _ in spezza([Riga(self.promozioni)])]
            self.ricerca = Ricerca(self.schedario, promozioni)
            self.testi = [scheda.da_indicizzare for scheda in schede]
        return self.testi

    def indicizza(self) -> None:
        """I passi da 1 a 3, per quando la crew non serve."""
        testi = self.leggi()
        if self.modello.acceso:
            self.schedario.archivia(testi)

    def prepara(self, domanda: str, usa_memoria: bool = True) -> Pratica:
        """Passo 4: raccoglie ricordi e schede, quanti ne stanno nella finestra del modello."""
        assert self.ricerca, "prima va chiamato leggi()"
        domanda, ricordi = frase_valida(domanda), []
        token = self.modello.spazio - conta_token(ISTRUZIONI + domanda) - MAX_RISPOSTA  # posto per riprovare
        if self.socio and usa_memoria:
            self.socio.ricorda(detto_di_se(domanda))
            ricordi = in_ordine(self.socio.richiama(domanda), token // 2)
        contesto = elenco("Il socio ha detto di sé, in ordine di tempo (tra due in contrasto vale l'ultima):", ricordi)
        # Solo le domande: le risposte di prima potrebbero citare un prezzo che nel frattempo è cambiato.
        if conta_token(" ".join(self.precedenti)) < token // 8:
            contesto += elenco("Le sue domande precedenti, utili solo a capire questa:", self.precedenti)

        # «E il sabato?» continua di sicuro il discorso; «quanto costa?» forse.
        continua = re.match(r"(?i)(e|ed|ma|anche|invece|allora)\b(?!['’])", domanda)
        peso = 0.5 if continua else 0.25 if len(radici(domanda)) <= 2 else 0
        classifica = self.ricerca.classifica(domanda, "".join(self.precedenti[:1]), peso)
        self.precedenti = [*self.precedenti[:1], domanda] if continua else [domanda]

        schede = scegli(classifica, self.schede, self.soglia, token - conta_token(contesto))
        self.pratica = Pratica(domanda, schede, ricordi, contesto)
        if self.lezione:
            self.lezione.ricerca(self.schedario, classifica, self.pratica)
        return self.pratica

    def controlla(self, uscita: Any) -> tuple[bool, str]:
        """Il guardrail: respinge una volta la risposta che non torna; la seconda, dà la scheda com'è."""
        pratica, scritta = self.pratica, json.loads(uscita.raw) if uscita.raw.startswith("{") else {}
        if not pratica.schede:
            return True, pratica.risposta
        sigle, risposta = scritta.get("fonti"), scritta.get("risposta", "").strip()
        fonti = [pratica.sigle[sigla] for sigla in dict.fromkeys(sigle or []) if sigla in pratica.sigle]
        if sigle is None or (sigle and not parole(re.sub(r"\bS\d+\b", "", risposta))):  # una sigla non è una frase
            motivo = 'serve un oggetto JSON breve, con "fonti" e una frase in "risposta"'
        elif set(sigle) - pratica.sigle.keys():
            motivo = f'in "fonti" vanno solo le sigle da S1 a S{len(pratica.sigle)}'
        else:
            motivo = invenzioni(risposta, fonti, pratica.domanda) if fonti else ""
        if self.lezione:
            self.lezione.controllo(uscita, motivo, pratica)
        if not motivo:
            pratica.chiudi(fonti, risposta)
            return True, pratica.risposta
        pratica.respinte += 1
        pratica.chiudi(fonti[:1] or pratica.schede[:1])
        return (False, f"Risposta respinta: {motivo}.") if pratica.respinte == 1 else (True, pratica.risposta)
