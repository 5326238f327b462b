"""Le due forme di un documento: le righe lette e le schede tagliate."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from attrezzi.base.testo import Json

# «Pagina 2 di 7», «- 2 -»
NUMERO_DI_PAGINA = re.compile(r"(?i)[-– ]*(pag\w*\.? *)?(\d{0,4})( *(di|/) *\d*)?[-– ]*")


class Riga(NamedTuple):
    """Una riga di documento, di qualunque formato. I titoli cominciano con #, come in Markdown."""

    testo: str
    pagina: int | None = None
    riga: int | None = None  # solo per le righe di una tabella
    tabella: str = ""  # il titolo di quella tabella
    articolo: str | None = None  # il numero dell'articolo che comincia qui
    colonne: tuple[str, ...] = ()  # i nomi delle colonne di quella tabella
    avviso: str = ""  # al posto del testo: ciò che qui non si è potuto leggere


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
        return self.titolo.split(" › ")[-2:] if self.titolo and not self.articolo else []

    @property
    def fonte(self) -> str:
        posti = {"art.": self.articolo, "pag.": self.pagina, "riga": self.riga}
        return ", ".join([self.file, *self.titoli, *(f"{nome} {posto}" for nome, posto in posti.items() if posto)])

    @property
    def da_indicizzare(self) -> str:
        """Il testo con il suo contesto: a una riga di tabella serve sapere che viene dal «listino»."""
        titoli = [titolo for titolo in self.titoli if not self.testo.startswith(titolo)]
        return self.testo if self.articolo else ": ".join([Path(self.file).stem, *titoli, self.testo])

    def in_json(self) -> Json:
        return {nome: v for nome, v in self._asdict().items() if v or nome in ("articolo", "punteggio")}


class Letto(NamedTuple):
    """Ciò che si è letto da un file, e ciò che è rimasto fuori."""

    file: str
    caratteri: int
    schede: list[Scheda]
    tabelle: list[dict[str, object]]
    avvisi: list[str]


def figura(larghezza: float, altezza: float, pagina: int | None = None, dove: str = "") -> list[Riga]:
    """L'avviso per un'immagine che potrebbe contenere un listino. Le misure sono in punti: un logo resta sotto."""
    avviso = f"c'è un'immagine{dove}, che non leggo. Se contiene prezzi, orari o regole, ricopiali come testo."
    return [Riga("", pagina, avviso=avviso)] if larghezza * altezza > 24_000 and min(larghezza, altezza) > 50 else []


def in_apice(prima: str, testo: str) -> str:
    """Un testo scritto in alto: due cifre dopo un numero sono i centesimi, le altre restano apici."""
    if re.search(r"(?<![\d,.:])\d+$|\d\.\d{3}$", prima) and re.match(r"\d\d(?!\d)", testo):
        return f"{':' if re.search(r'(?i)(alle|ore) [0-9]+$', prima) else ','}{testo}"
    return (
        testo
        if prima.endswith(",") or testo[:1] in ",.:"
        else testo.translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
    )
