"""La seconda lettura: il modello, a mente fresca, dice con una parola che cosa c'è in un testo."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from attrezzi.reception.scelta import nel_prompt
from attrezzi.reception.valori import Citazione, fonti_di

Rilettore = Callable[[str], float]  # a una richiesta da sì o no dà la probabilità del sì

# Sono in inglese perché così un modello piccolo sbaglia meno, anche su testi italiani.
# Cominciano allo stesso modo, e il server legge il documento una volta sola.
CONFERMA = """Document:
{documento}
Question: {domanda}
Answer: {risposta}

Is everything in the answer stated by the document? Reply Yes or No."""
# Se gli si chiede solo «il documento risponde?», davanti a un divieto un modello piccolo dice di
# no.
RISPONDE = """Document:
{documento}
A customer asked: "{domanda}"

Does the document have a rule or a fact that settles this, one way or the other? Reply Yes or No."""
DIFFERENZA = """A customer asked: "{domanda}"

Is the customer comparing two prices? Reply Yes or No."""
# Le soglie stanno dalla parte del danno minore: mostrare la regola com'è scritta.
CONFERMA_DA = 0.8
RISPONDE_DA = 0.05  # per le frasi che il modello ha citato
RISPONDE_DA_SOLA = 0.2  # per una scheda che ha visto, e non ha scelto


def come_documento(citazioni: Sequence[Citazione], note: str = "") -> str:
    """Solo le frasi citate, sotto il loro titolo: il resto della scheda distrae, e fa aspettare."""
    righe = []
    for scheda in fonti_di(citazioni):
        frasi = " ".join(citazione.frase for citazione in citazioni if citazione.scheda == scheda)
        righe.append(nel_prompt("", scheda._replace(testo=" ".join(frasi.split()))))
    return "".join(righe) + note


def quanto_risponde(
    documento: str, domanda: str, rilettore: Rilettore, soglia: float = RISPONDE_DA
) -> float:
    """Zero, se il documento non risponde alla domanda."""
    probabilita = rilettore(RISPONDE.format(documento=documento, domanda=domanda))
    return probabilita if probabilita >= soglia else 0


def chiede_una_differenza(domanda: str, rilettore: Rilettore) -> bool:
    return rilettore(DIFFERENZA.format(domanda=domanda)) >= 0.5


def la_conferma(documento: str, domanda: str, risposta: str, rilettore: Rilettore) -> bool:
    return (
        rilettore(CONFERMA.format(documento=documento, domanda=domanda, risposta=risposta))
        >= CONFERMA_DA
    )
