"""I turni di una conversazione in cui un fatto è stato detto, o ripreso."""

from __future__ import annotations

from collections import defaultdict

from attrezzi.base.parole import parole, radici
from attrezzi.memoria.archivio import Ricordo
from attrezzi.memoria.formato import Turno


def turni_che_ripetono(turni: list[Turno], ricordi: list[Ricordo]) -> set[str]:
    """I messaggi in cui la persona ha detto quei fatti, e quelli in cui l'agente li ha ripresi."""
    echi = Echi(turni)
    trovati: set[int] = set()
    for ricordo in ricordi:
        trovati |= echi.dove_e_detto(ricordo.testo)
        trovati |= echi.dove_e_ripreso(ricordo.testo)
    return {turni[numero]["message"] for numero in trovati}


def in_fila(testo: str) -> str:
    """Le parole tra due spazi, per cercare una frase dentro un'altra."""
    return f" {' '.join(parole(testo))} "


class Echi:
    """Sa in quali turni sta ogni parola.

    Per un fatto si rileggono solo quelli con le sue più rare.
    """

    def __init__(self, turni: list[Turno]) -> None:
        self.frasi = [in_fila(turno["message"]) for turno in turni]
        self.con_la_parola: dict[str, set[int]] = defaultdict(set)
        self.con_la_radice: dict[str, set[int]] = defaultdict(set)  # solo i turni dell'agente
        self.radici_dell_agente: dict[int, set[str]] = defaultdict(set)
        for numero, turno in enumerate(turni):
            # Un messaggio senza parole, come un'emoji, vale per intero.
            for parola in self.frasi[numero].split() or [turno["message"]]:
                self.con_la_parola[parola].add(numero)
            if turno["role"] != "user":
                self.radici_dell_agente[numero] = set(radici(turno["message"]))
                for radice in self.radici_dell_agente[numero]:
                    self.con_la_radice[radice].add(numero)

    def dove_e_detto(self, fatto: str) -> set[int]:
        """I turni che lo contengono, e le risposte a quei
        turni che ne riprendono anche una parola.
        """
        frase = in_fila(fatto)
        candidati = min((self.con_la_parola[p] for p in frase.split() or [fatto]), key=len)
        trovati = set()
        for numero in candidati:
            if frase in self.frasi[numero]:
                trovati.add(numero)
                if self.radici_dell_agente[numero + 1].intersection(radici(fatto)):
                    trovati.add(numero + 1)
        return trovati

    def dove_e_ripreso(self, fatto: str) -> set[int]:
        """I turni dell'agente con più di metà delle sue parole. Uno già trovato non si rilegge."""
        sue = sorted(set(radici(fatto)), key=lambda radice: len(self.con_la_radice[radice]))
        bastano = len(sue) // 2 + 1
        # Chi ne ha abbastanza ha per forza una delle più rare.
        piu_rare = sue[: len(sue) - bastano + 1]
        candidati = set().union(*(self.con_la_radice[radice] for radice in piu_rare))
        trovati = set()
        for numero in candidati:
            if len(self.radici_dell_agente[numero].intersection(sue)) >= bastano:
                trovati.add(numero)
                for radice in self.radici_dell_agente[numero]:
                    self.con_la_radice[radice].discard(numero)
        return trovati
