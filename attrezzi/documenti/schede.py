"""Le due forme di un documento: le righe lette e le schede tagliate."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from attrezzi.base.testo import Json

# «Pagina 2 di 7», «- 2 -»
NUMERO_DI_PAGINA = re.compile(r"(?i)[-– ]*(pag\w*\.? *)?(\d{0,4})( *(di|/) *\d*)?[-– ]*")
FINISCE_CON_UN_INTERO = re.compile(r"(?<![\d,.:])\d+$|\d\.\d{3}$")  # «costa 12», «1.200»
FINISCE_CON_UN_ORA = re.compile(r"(?i)(alle|ore) [0-9]+$")  # «alle 18»
DUE_CIFRE = re.compile(r"\d\d(?!\d)")
APICI = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
AREA_DI_UN_LOGO = 24_000  # in punti quadrati, cioè circa 30 cm²
LATO_DI_UN_FREGIO = 50
TITOLI_DI_UNA_SCHEDA = 2


class Riga(NamedTuple):
    """Una riga di documento, di qualunque formato. I titoli cominciano con #, come in Markdown."""

    testo: str
    pagina: int | None = None
    riga: int | None = None  # solo per le righe di una tabella
    tabella: str = ""  # il titolo di quella tabella, o del reparto di un listino
    articolo: str | None = None  # il numero dell'articolo che comincia qui
    colonne: tuple[str, ...] = ()  # i nomi delle colonne di quella tabella
    avviso: str = ""  # al posto del testo: ciò che qui non si è potuto leggere


def ultimi_titoli(titolo: str) -> list[str]:
    """Di «Listino › Adulti › Mattina», quelli che accompagnano una scheda: Adulti e Mattina."""
    return titolo.split(" › ")[-TITOLI_DI_UNA_SCHEDA:]


class Scheda(NamedTuple):
    """Un brano che ha senso da solo, e il posto da cui viene."""

    file: str
    articolo: str | None
    testo: str
    titolo: str = ""
    pagina: int | None = None
    riga: int | None = None
    punteggio: float = 0.0

    @property
    def titoli(self) -> list[str]:
        """I due titoli più vicini. Un articolo si spiega da sé, e non ne ha bisogno."""
        if self.articolo or not self.titolo:
            return []
        return ultimi_titoli(self.titolo)

    @property
    def con_i_titoli(self) -> str:
        """Il periodo in cui vale un prezzo è scritto spesso sopra la sua tabella."""
        return "; ".join([*self.titoli, self.testo])

    @property
    def fonte(self) -> str:
        posti = {"art.": self.articolo, "pag.": self.pagina, "riga": self.riga}
        noti = [f"{nome} {posto}" for nome, posto in posti.items() if posto]
        return ", ".join([self.file, *self.titoli, *noti])

    @property
    def da_indicizzare(self) -> str:
        """Il testo con il suo contesto.

        A una riga di tabella serve sapere che viene dal «listino».
        """
        titoli = [titolo for titolo in self.titoli if not self.testo.startswith(titolo)]
        if self.articolo:
            return self.testo
        return ": ".join([Path(self.file).stem, *titoli, self.testo])

    def in_json(self) -> Json:
        sempre = ("articolo", "punteggio")
        return {nome: voce for nome, voce in self._asdict().items() if voce or nome in sempre}


class Letto(NamedTuple):
    """Ciò che si è letto da un file, e ciò che è rimasto fuori."""

    file: str
    caratteri: int
    schede: list[Scheda]
    tabelle: list[dict[str, object]]
    avvisi: list[str]


def figura(
    larghezza: float, altezza: float, pagina: int | None = None, dove: str = ""
) -> list[Riga]:
    """L'avviso per un'immagine che potrebbe contenere un listino.

    Le misure sono in punti: un logo resta sotto.
    """
    avviso = (
        f"c'è un'immagine{dove}, che non leggo. Se contiene prezzi, orari o regole, ricopiali come"
        " testo."
    )
    grande = larghezza * altezza > AREA_DI_UN_LOGO and min(larghezza, altezza) > LATO_DI_UN_FREGIO
    return [Riga("", pagina, avviso=avviso)] if grande else []


def in_apice(prima: str, testo: str) -> str:
    """Un testo scritto in alto.

    Due cifre dopo un numero sono i centesimi, le altre restano apici.
    """
    if FINISCE_CON_UN_INTERO.search(prima) and DUE_CIFRE.match(testo):
        segno = ":" if FINISCE_CON_UN_ORA.search(prima) else ","
        return segno + testo
    if prima.endswith(",") or testo[:1] in ",.:":
        return testo
    return testo.translate(APICI)
