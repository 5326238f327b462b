"""Le due forme di un documento: le righe lette e le schede tagliate."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple


class Riga(NamedTuple):
    """Una riga di documento, di qualunque formato. I titoli cominciano con #, come in Markdown."""

    testo: str
    pagina: int | None = None
    riga: int | None = None  # solo per le righe di una tabella
    tabella: str = ""  # il titolo di quella tabella
    articolo: str | None = None  # il numero dell'articolo che comincia qui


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

    def in_json(self) -> dict[str, Any]:
        return {nome: v for nome, v in self._asdict().items() if v or nome in ("articolo", "punteggio")}
