"""Dove comincia ogni articolo, e dove invece se ne cita soltanto uno."""

from __future__ import annotations

import re
from collections import Counter

from attrezzi.base.numeri import ARTICOLO, numero_articolo, valore
from attrezzi.documenti.schede import Riga
from attrezzi.documenti.struttura import PUNTO, TITOLETTO, livello, senza_segni

# Dopo queste parole, o prima di quelle, «art. 4» è un rinvio.
PRIMA_DI_UN_RINVIO = re.compile(
    r"(?i)([(,'’]|\b(v|cfr)\.|\b(ved[ia]\w*|ex|anche|(precedent|successiv|seguent|citat|present)\w"
    r"|(a|da|de|ne|su)(l|i|gli)|gli|il|in|con|per|(?-i:a|da|di|e|o))\b:?)\s*$"
)
DOPO_UN_RINVIO = re.compile(r"[,;]| +(de[il]\b|dell|comma\b|co\.|lett\.|c\.[cp]\.|[eo] )")
VOCE_DI_INDICE = re.compile(r"(\.{4}|…|\t) *\d+$")


def segna_articoli(righe: list[Riga]) -> list[Riga]:
    """Dà il numero alle righe che aprono un articolo, e va a capo se uno comincia a metà riga."""
    a_capo = {numero_articolo(trovato) for riga in righe if (trovato := ARTICOLO.match(riga.testo.lstrip("#*_ \t")))}
    segnate, ultimo, sopra = [], "0", ""
    for riga in righe:
        inizio, articolo = 0, None
        for trovato in () if riga.riga else ARTICOLO.finditer(riga.testo):
            numero = numero_articolo(trovato)
            if numero != ultimo and apre_articolo(trovato, sopra, ultimo, numero in a_capo):
                if re.search(r"[^\W_]", davanti := riga.testo[inizio : trovato.start()]):
                    segnate.append(riga._replace(testo=davanti, articolo=articolo))
                    inizio = trovato.start()
                articolo = ultimo = numero
        segnate.append(riga._replace(testo=riga.testo[inizio:], articolo=articolo))
        sopra = "" if livello(riga) or riga.riga else riga.testo.strip()[-40:]
    return segnate


def apre_articolo(trovato: re.Match[str], sopra: str, ultimo: str, esiste_a_capo: bool) -> bool:
    """Distingue «Art. 4 - Pause» da «vedi art. 4», guardando che cosa c'è intorno."""
    riga = trovato.string
    prima, dopo = riga[max(0, trovato.start() - 40) : trovato.start()], riga[trovato.end() : trovato.end() + 200]
    if in_testa := not prima.strip("#*_ \t"):
        prima = "" if "#" in prima else sopra
    if PRIMA_DI_UN_RINVIO.search(prima) or DOPO_UN_RINVIO.match(dopo) or VOCE_DI_INDICE.search(dopo[:80]):
        return False
    maiuscolo, atteso = trovato[0][0] == "A", valore(trovato[1]) - int(ultimo.split("-")[0]) in (0, 1)
    if not in_testa:  # a metà riga servono tutti gli indizi
        return maiuscolo and atteso and not esiste_a_capo and bool(re.match(r"[ .:–—-]+[A-ZÀ-Ù(]", dopo))
    if re.match(r"[*_]* *[-–—:]", dopo):
        return True
    if prima[-1:].islower() and not maiuscolo:  # continua la frase della riga sopra
        return False
    return atteso or not re.match(r" +\w" if prima else r" +[a-zà-ù]", dopo)


def segna_punti(righe: list[Riga]) -> list[Riga]:
    """Senza «Art.», valgono come articoli i punti 1., 2., 3., se sono loro a reggere il documento."""
    punti = {}
    for i, riga in enumerate(righe):
        punto = PUNTO.match(riga.testo)
        if punto and not riga.riga and not VOCE_DI_INDICE.search(riga.testo[-80:]):
            punti[i] = punto
    # Un elenco interno ha un altro segno o un altro rientro, oppure riparte da 1.
    segni = {i: re.sub(r"\d", "", punto[0]) for i, punto in punti.items()}
    segno = min(segni.values(), key=lambda segno: "#" not in segno, default="")
    numerati = {i: int(punto[1] or punto[2]) for i, punto in punti.items() if segni[i] == segno}
    rimasti, articoli, ultimo, interno, a_parte = Counter(numerati.values()), {}, 0, 0, 0
    titoli = set()
    for i, n in numerati.items():
        rimasti[n] -= 1
        if ultimo and n == 1 and (a_parte := titolo_sopra(righe, i)):  # come le note in fondo: un altro conto
            titoli.add(a_parte)
            interno = 1
        elif ultimo and n == interno + 1 and (n <= ultimo or rimasti[n] or a_parte):
            interno = n
        elif n > ultimo and (ultimo or n == 1):
            articoli[i], ultimo, interno, a_parte = str(n), n, 0, 0
    if len(articoli) < 2 or not ("#" in segno or reggono(righe, numerati)):
        return righe
    return [
        riga._replace(testo=f"# {senza_segni(riga.testo)}") if i in titoli else riga._replace(articolo=articoli.get(i))
        for i, riga in enumerate(righe)
    ]


def titolo_sopra(righe: list[Riga], i: int) -> int:
    """La posizione del titoletto che sta, da solo, sopra la riga; zero se non c'è."""
    sopra = next((j for j in range(i - 1, 0, -1) if righe[j].testo.strip()), 0)
    testo = righe[sopra].testo.strip()
    staccato = not righe[sopra - 1].testo.strip() and not testo.endswith(":")
    return sopra if re.fullmatch(TITOLETTO, testo) and (staccato or re.match(r"(?i)not[ae]\b", testo)) else 0


def reggono(righe: list[Riga], punti: dict[int, int]) -> bool:
    """Vero se i punti coprono gran parte del testo, e non sono l'elenco di una sezione tra tante."""
    primo, ultimo = min(punti), max(punti)
    if titoli := [i for i in range(primo, len(righe)) if livello(righe[i])]:
        if next((n for i, n in punti.items() if i > titoli[0]), 1) == 1:  # dopo un titolo il conto non prosegue
            return False
    fine = next((i for i in range(ultimo, len(righe)) if not righe[i].testo.strip()), len(righe))
    return sum(len(riga.testo) for riga in righe[primo:fine]) >= sum(len(riga.testo) for riga in righe) / 2


def ricongiungi(righe: list[Riga]) -> list[Riga]:
    """Riporta accanto ad «Art.» il numero finito sulla riga dopo."""
    unite: list[Riga] = []
    sospeso = 0  # la posizione, da 1, di un «Art.» rimasto solo
    for riga in righe:
        if sospeso and ARTICOLO.match(f"Art. {riga.testo.strip()}"):
            sopra = unite[sospeso - 1]
            unite[sospeso - 1 :] = [sopra._replace(testo=f"{sopra.testo.rstrip()} {riga.testo.strip()}")]
        else:
            unite.append(riga)
        if riga.testo.strip():
            sospeso = len(unite) if re.fullmatch(r"(?i)[#*_ ]*art(\.|icolo)?( n\.)? *", riga.testo) else 0
    return unite
