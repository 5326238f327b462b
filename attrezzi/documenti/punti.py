"""I punti 1., 2., 3., che in un documento senza «Art.» possono valere come articoli."""

from __future__ import annotations

from collections import Counter

from attrezzi.base.parole import parole
from attrezzi.documenti.articoli import LUNGHEZZA_DI_UNA_VOCE, VOCE_DI_INDICE
from attrezzi.documenti.schede import Riga
from attrezzi.documenti.struttura import PUNTO, TITOLETTO, livello, senza_segni


def segna_punti(righe: list[Riga]) -> list[Riga]:
    """Valgono come articoli solo se sono loro a reggere il documento."""
    segno, numerati = punti_principali(righe)
    articoli, titoli = in_progressione(righe, numerati)
    if len(articoli) < 2 or not ("#" in segno or reggono(righe, numerati)):
        return righe
    segnate = []
    for i, riga in enumerate(righe):
        if i in titoli:
            segnate.append(riga._replace(testo=f"# {senza_segni(riga.testo)}"))
        else:
            segnate.append(riga._replace(articolo=articoli.get(i)))
    return segnate


def punti_principali(righe: list[Riga]) -> tuple[str, dict[int, int]]:
    """Il segno dei punti più esterni, e il numero di ognuno.

    Un elenco interno ha un altro segno.
    """
    per_segno: dict[str, dict[int, int]] = {}
    for i, riga in enumerate(righe):
        punto = PUNTO.match(riga.testo)
        if not punto or riga.riga or VOCE_DI_INDICE.search(riga.testo[-LUNGHEZZA_DI_UNA_VOCE:]):
            continue
        segno = "".join(carattere for carattere in punto[0] if not carattere.isdigit())
        per_segno.setdefault(segno, {})[i] = int(punto[1] or punto[2])
    segno = min(per_segno, key=lambda segno: "#" not in segno, default="")
    return segno, per_segno.get(segno, {})


def in_progressione(righe: list[Riga], numerati: dict[int, int]) -> tuple[dict[int, str], set[int]]:
    """I punti che proseguono il conto, e i titoletti sotto
    cui ne comincia un altro, come le note.
    """
    rimasti = Counter(numerati.values())
    articoli = {}
    titoli = set()
    ultimo = 0
    interno = 0  # a che punto è un elenco che è ripartito da 1
    suo_titolo = 0
    for i, n in numerati.items():
        rimasti[n] -= 1
        riparte = ultimo and n == 1
        if riparte:
            suo_titolo = titolo_sopra(righe, i)
        if riparte and suo_titolo:
            titoli.add(suo_titolo)
            interno = 1
        elif ultimo and n == interno + 1 and (n <= ultimo or rimasti[n] or suo_titolo):
            interno = n
        elif n > ultimo and (ultimo or n == 1):
            articoli[i] = str(n)
            ultimo = n
            interno = suo_titolo = 0
    return articoli, titoli


def titolo_sopra(righe: list[Riga], i: int) -> int:
    """La posizione del titoletto che sta, da solo, sopra la riga; zero se non c'è."""
    sopra = next((j for j in range(i - 1, 0, -1) if righe[j].testo.strip()), 0)
    testo = righe[sopra].testo.strip()
    staccato = not righe[sopra - 1].testo.strip() and not testo.endswith(":")
    sono_note = parole(testo)[:1] in (["nota"], ["note"])
    return sopra if TITOLETTO.fullmatch(testo) and (staccato or sono_note) else 0


def reggono(righe: list[Riga], punti: dict[int, int]) -> bool:
    """Vero se i punti coprono gran parte del testo, e non
    sono l'elenco di una sezione tra tante.
    """
    primo = min(punti)
    titoli = [i for i in range(primo, len(righe)) if livello(righe[i])]
    if titoli:
        dopo_il_titolo = next((n for i, n in punti.items() if i > titoli[0]), 1)
        if dopo_il_titolo == 1:  # il conto non prosegue
            return False
    vuote = (i for i in range(max(punti), len(righe)) if not righe[i].testo.strip())
    coperti = sum(len(riga.testo) for riga in righe[primo : next(vuote, len(righe))])
    return coperti >= sum(len(riga.testo) for riga in righe) / 2
