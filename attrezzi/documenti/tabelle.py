"""Le tabelle di ogni formato: a ogni valore il nome della sua colonna."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from attrezzi.documenti.affiancate import separa_affiancate
from attrezzi.documenti.colonne import Celle, distinte, nuove_colonne, trova_colonne
from attrezzi.documenti.gruppi import LUNGHEZZA_DEI_TITOLI, trova_gruppi
from attrezzi.documenti.schede import Riga

RIGHE_DA_CONFRONTARE = 50


def da_tabella(
    tabella: Iterable[Iterable[str | None] | None],
    titolo: str = "",
    pagina: int | None = None,
    intestata: bool = True,
) -> Iterator[Riga]:
    """Ogni riga di una tabella, con il nome della colonna accanto a ogni valore.

    Le celle unite arrivano ripetute, e una riga nascosta è None.
    `intestata` è falso quando il file dice che non c'è una riga con i nomi delle colonne.
    """
    numeri: list[int] = []  # quelli che le righe visibili hanno nel file
    piene = {}
    for numero, riga in enumerate(tabella, start=1):
        if riga is not None:
            testi = [" ".join((cella or "").split()) for cella in riga]
            celle = {colonna: testo for colonna, testo in enumerate(testi) if testo}
            if celle:
                piene[len(numeri)] = celle
            numeri.append(numero)
    for una in separa_tabelle(piene):
        for parte in separa_affiancate(una) if intestata else [una]:
            for posto, letta in righe_della_tabella(parte, titolo, intestata):
                yield letta._replace(pagina=pagina, riga=numeri[posto])


def righe_della_tabella(
    tabella: dict[int, Celle], titolo: str, intestata: bool
) -> Iterator[tuple[int, Riga]]:
    inizio, colonne = trova_colonne(list(tabella.values())) if intestata else (0, {})
    titoli = [titolo] if titolo else []
    gruppi = trova_gruppi(tabella, inizio, colonne)
    gruppo = ""
    for i, (posto, celle) in enumerate(tabella.items()):
        valori = distinte(celle)
        if posto in gruppi:
            gruppo = gruppi[posto]
        elif i < inizio and len(" ".join(titoli + valori)) <= LUNGHEZZA_DEI_TITOLI:
            titoli.append(" ".join(valori))
        elif i < inizio:
            yield posto, Riga("; ".join(valori), tabella=" › ".join(titoli))
        elif not colonne or (i > inizio and celle != colonne):
            testo = con_i_nomi(celle, colonne)
            if gruppo:
                testo = f"{gruppo}; {testo}"
            yield posto, Riga(testo, tabella=" › ".join(titoli), colonne=tuple(colonne.values()))


def con_i_nomi(celle: Celle, colonne: Celle) -> str:
    """Una cella unita si scrive una volta sola, se le sue colonne non hanno nomi diversi."""
    voci = [f"{colonne[c]}: {cella}" if c in colonne else cella for c, cella in celle.items()]
    scritte: list[str] = []
    for voce, ripetute in groupby(voci):
        e_un_valore = not colonne and len(voce.split()) == 1  # «Telo; 2; 2» sono due prezzi
        scritte += ripetute if e_un_valore else [voce]
    return "; ".join(scritte)


def separa_tabelle(righe: dict[int, Celle]) -> Iterator[dict[int, Celle]]:
    """Un foglio può avere più tabelle, una sotto l'altra,
    divise da una riga vuota o da un titolo.
    """
    tabella: dict[int, Celle] = {}
    titoli: dict[int, Celle] = {}  # non si sa ancora di quale tabella sono
    for n, celle in righe.items():
        staccata = n - 1 not in tabella
        chiude = not staccata and n + 1 not in righe  # come una nota in fondo
        if len(distinte(celle)) == 1 and not chiude:
            titoli[n] = celle
            continue
        if staccata:
            sopra = list(islice(tabella.values(), RIGHE_DA_CONFRONTARE))
            if nuove_colonne(celle, righe.get(n + 1, {}), sopra):
                yield tabella
                tabella = {}
        tabella |= titoli | {n: celle}
        titoli = {}
    yield tabella | titoli
