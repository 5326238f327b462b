"""Le tabelle di ogni formato: a ogni valore il nome della sua colonna."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

from attrezzi.base.giorni import GIORNI
from attrezzi.documenti.schede import Riga


def da_tabella(tabella: Iterable[Iterable[str | None]], titolo: str = "", pagina: int | None = None) -> Iterator[Riga]:
    """Ogni riga di una tabella, con il nome della colonna accanto a ogni valore. Le celle unite arrivano ripetute."""
    tutte = (
        {c: " ".join(cella.split()) for c, cella in enumerate(riga) if cella and cella.strip()} for riga in tabella
    )
    for piene in separa_tabelle({n: celle for n, celle in enumerate(tutte, start=1) if celle}):
        (inizio, colonne), titoli, gruppo = trova_colonne(list(piene.values())), [titolo] if titolo else [], ""
        for i, (n, celle) in enumerate(piene.items()):
            distinte = list(dict.fromkeys(celle.values()))
            testo = "; ".join(f"{colonne[c]}: {cella}" if c in colonne else cella for c, cella in celle.items())
            # Un giorno, o una riga tutta unita, apre un gruppo che vale fino al prossimo.
            apre = len(distinte) == 1 and len(distinte[0]) <= 60 and len(set(piene.get(n + 1, {}).values())) > 1
            if apre and (distinte[0].lower().startswith(GIORNI) or (len(celle) > 1 and i >= inizio)):
                gruppo = distinte[0]
            elif i < inizio and len(" ".join(titoli + distinte)) <= 150:
                titoli.append(" ".join(distinte))
            elif i < inizio:
                yield Riga("; ".join(distinte), pagina, n, " › ".join(titoli))
            elif not colonne or (i > inizio and celle != colonne):
                testo = f"{gruppo}; {testo}" if gruppo else testo
                yield Riga(testo, pagina, n, " › ".join(titoli), colonne=tuple(colonne.values()))


def separa_tabelle(righe: dict[int, dict[int, str]]) -> Iterator[dict[int, dict[int, str]]]:
    """Un foglio può avere più tabelle, una sotto l'altra, divise da una riga vuota o da un titolo."""
    tabella: dict[int, dict[int, str]] = {}
    titoli: dict[int, dict[int, str]] = {}  # non si sa ancora di quale tabella sono
    for n, celle in righe.items():
        chiude = n - 1 in tabella and n + 1 not in righe  # come una nota in fondo
        if len(set(celle.values())) == 1 and not chiude:
            titoli[n] = celle
            continue
        if n - 1 not in tabella and nuove_colonne(celle, righe.get(n + 1, {}), list(islice(tabella.values(), 50))):
            yield tabella
            tabella = {}
        tabella |= titoli | {n: celle}
        titoli = {}
    yield tabella | titoli


def nuove_colonne(riga: dict[int, str], sotto: dict[int, str], sopra: list[dict[int, str]]) -> bool:
    """Vero se la riga ha solo nomi, e ne ripete uno della tabella sopra o passa dai prezzi agli orari (o viceversa)."""

    def dati_in(righe: list[dict[int, str]]) -> set[str]:
        forme = [forma(cella) for celle in righe for cella in celle.values()]
        return {"orari" if "#:#" in cella else "numeri" for cella in forme if "#" in cella}

    if dati_in([riga]) or not (dati_in([sotto]) and dati_in(sopra)):
        return False
    ripete = set(riga.values()) & set(trova_colonne(sopra)[1].values())
    return bool(ripete) or ("orari" in dati_in([sotto])) != ("orari" in dati_in(sopra))


def forma(cella: str) -> str:
    """Una cella con # al posto dei numeri. Un anno resta, perché può essere il nome di una colonna."""
    return re.sub(r"\b(?!20\d\d\b)\d+", "#", cella)


def trova_colonne(righe: list[dict[int, str]]) -> tuple[int, dict[int, str]]:
    """Dove comincia la tabella, sotto gli eventuali titoli, e i nomi delle colonne se li ha."""
    larghezze = [len(set(riga.values())) for riga in righe]  # le celle unite valgono per una
    meta = max(larghezze, default=0) / 2
    for i, (riga, sotto) in enumerate(pairwise(righe)):
        sotto_solo_nomi = not re.search(r"\d", "".join(sotto.values()))
        divisa = any(cella == riga.get(c + 1) and sotto.get(c) != sotto.get(c + 1) for c, cella in riga.items())
        prima = min(riga | sotto)
        stessa_voce = prima not in sotto or sotto[prima] == riga.get(prima) == forma(sotto[prima])
        if divisa and (larghezze[i] > 1 or prima not in riga) and (sotto_solo_nomi or (stessa_voce and not i)):
            # Un'intestazione su due righe: «Prezzo» sopra «Soci» e «Ospiti».
            return i + 1, {
                c: nome if riga.get(c, nome) == nome else f"{riga[c]} {nome}" for c, nome in (riga | sotto).items()
            }
        if larghezze[i] <= meta or (sotto_solo_nomi and max(sotto) > max(riga)):
            continue  # è un titolo
        # «Mensile; 45» sopra «Annuale; 400» è già un dato.
        e_un_dato = any(cella != forma(cella) == forma(sotto.get(c, "")) for c, cella in riga.items())
        return i, {} if e_un_dato else riga
    return 0, {}
