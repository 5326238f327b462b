"""La seconda lettura: il modello, a mente fresca, dice con una parola che cosa c'è in un testo."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from attrezzi.documenti.frasi import titolo_in_testa
from attrezzi.modelli.si_o_no import ConEsempi, SiONo
from attrezzi.reception.affermazioni import affermazioni_di
from attrezzi.reception.scelta import nel_prompt
from attrezzi.reception.valori import Citazione, Fascicolo, fonti_di

Rilettore = Callable[[str | ConEsempi], SiONo]  # legge una richiesta, e risponde con una parola

# Sono in inglese perché così un modello piccolo sbaglia meno, anche su testi italiani.
# Cominciano allo stesso modo, e il server legge il documento una volta sola.
# Questa chiede «vero o falso»: con «sì o no», il modello ripete il «No» che apre una risposta.
CONFERMA = """Document:
{documento}
Question: {domanda}
Answer: {risposta}

Is the answer supported by the document? Reply True or False."""
# Davanti alla domanda il modello conferma quasi ogni «Sì». Senza, guarda se la frase è vera.
AFFERMAZIONE = """Document:
{documento}
Statement: {affermazione}

Is the statement supported by the document? Reply True or False."""
# Se gli si chiede solo «il documento risponde?», davanti a un divieto un modello piccolo dice di
# no. Con degli esempi davanti distingue peggio.
RISPONDE = """Document:
{documento}
A customer asked: "{domanda}"

Does the document have a rule or a fact that settles this, one way or the other? Reply Yes or No."""
DIFFERENZA = """A customer asked: "{domanda}"

Is the customer comparing two prices? Reply Yes or No."""
# Le soglie stanno dalla parte del danno minore: mostrare la regola com'è scritta.
CONFERMA_DA = 0.5
SMENTITA_SOTTO = 0.15  # senza la domanda, anche un'affermazione vera convince di meno
RISPONDE_DA = 0.05  # per le frasi su cui il modello e la ricerca sono d'accordo
RISPONDE_DA_RESPINTA = 0.1  # per quelle stesse, se la risposta che ne ha tratto non regge
RISPONDE_DA_SOLA = 0.2  # per mostrarne altre, come sono scritte
DI_SICURO = 0.5  # con un testo che risponde così, non serve rileggerne altri
# Le risposte sbagliate vengono per lo più da una scheda che la ricerca non aveva messo per prima,
# o coprono con le parole della domanda ciò che la scheda non dice, o cominciano con un «Sì».
CONFERMA_SICURA = 0.95
AFFERMAZIONE_SICURA = 0.75  # per fare a meno della conferma
NON_CONFERMATA = "a una seconda lettura, le frasi citate non la confermano"
FUORI_TEMA = "a una seconda lettura, le frasi citate parlano d'altro"


def la_ricerca_concorda(citazioni: Sequence[Citazione], fascicolo: Fascicolo) -> bool:
    """Vero se cita la scheda migliore per la domanda, per una sua parte o per la sua data;
    oppure se per ogni parte ne cita una che ha le sue parole.

    Ciò che viene da uno strumento non è passato dalla ricerca, e vale come quella.
    """
    trovato = fascicolo.trovato
    migliori = [*fascicolo.schede[:1], *fonti_di(trovato.sulla_data)]
    for parte in trovato.parti:
        migliori += parte.classifica[:1]
    testi_migliori = {scheda.testo for scheda in migliori}
    for fonte in fonti_di(citazioni):
        if fonte.testo in testi_migliori or fonte not in fascicolo.schede:
            return True
    citati = {fonte.testo for fonte in fonti_di(citazioni)}
    return bool(trovato.parti) and all(citati & parte.ne_parlano for parte in trovato.parti)


def come_documento(citazioni: Sequence[Citazione], note: str = "") -> str:
    """Solo le frasi citate, sotto il loro titolo: il resto della scheda distrae, e fa aspettare."""
    righe = []
    for scheda in fonti_di(citazioni):
        frasi = di_seguito([citazione for citazione in citazioni if citazione.scheda == scheda])
        # Senza il titolo, «È compresa nell'annuale» non dice che cosa.
        if " ".join(titolo_in_testa(scheda).split()) not in frasi:
            frasi = f"{titolo_in_testa(scheda)} {frasi}"
        righe.append(nel_prompt("", scheda._replace(testo=" ".join(frasi.split()))))
    return "".join(righe) + note


def di_seguito(citazioni: list[Citazione]) -> str:
    """Ogni voce di un elenco dopo ciò che lo apre: senza, un divieto sembrerebbe un permesso."""
    frasi: list[str] = []
    for citazione in citazioni:
        intera = citazione.per_intero
        if frasi[-1:] == intera[:1]:  # l'apertura è stata citata a parte
            frasi.pop()
        frasi += intera
    return " ".join(frasi)


def quanto_risponde(
    documento: str, domanda: str, rilettore: Rilettore, soglia: float = RISPONDE_DA
) -> float:
    """Zero, se il documento non risponde alla domanda."""
    probabilita = rilettore(RISPONDE.format(documento=documento, domanda=domanda)).si
    return probabilita if probabilita >= soglia else 0


def chiede_una_differenza(domanda: str, rilettore: Rilettore) -> bool:
    return rilettore(DIFFERENZA.format(domanda=domanda)).si >= 0.5


def la_conferma(
    documento: str, domanda: str, risposta: str, rilettore: Rilettore, soglia: float
) -> bool:
    richiesta = CONFERMA.format(documento=documento, domanda=domanda, risposta=risposta)
    return rilettore(richiesta).si >= soglia


def la_smentisce(
    documento: str, domanda: str, risposta: str, rilettore: Rilettore, soglia: float
) -> bool:
    """Vero se una delle sue affermazioni, letta da sola, nel documento non c'è."""
    for affermazione in affermazioni_di(risposta, documento, domanda):
        richiesta = AFFERMAZIONE.format(documento=documento, affermazione=affermazione)
        if rilettore(richiesta).si < soglia:
            return True
    return False
