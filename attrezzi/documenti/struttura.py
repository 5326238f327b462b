"""La struttura di un documento: titoli, paragrafi, articoli."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from attrezzi.base.numeri import ARTICOLO, numero_articolo, valore
from attrezzi.documenti.schede import Riga

# Dopo queste parole, o prima di quelle, «art. 4» è un rinvio.
PRIMA_DI_UN_RINVIO = re.compile(
    r"(?i)([(,'’]|\b(v|cfr)\.|\b(ved[ia]\w*|ex|anche|(precedent|successiv|seguent|citat|present)\w"
    r"|(a|da|de|ne|su)(l|i|gli)|gli|il|in|con|per|(?-i:a|da|di|e|o))\b:?)\s*$"
)
DOPO_UN_RINVIO = re.compile(r"[,;]| +(de[il]\b|dell|comma\b|co\.|lett\.|c\.[cp]\.|[eo] )")
VOCE_DI_INDICE = re.compile(r"(\.{4}|…|\t) *\d+$")
PUNTO = re.compile(r"(?i)[#*_ ]*(?:(?:punto|regola|norma|§) *(\d+)\b|(\d{1,3})(?:[.)]| [-–—])(?=[*_]* +\D))")


def livello(riga: Riga) -> int:
    """Quanti # ha un titolo (uno per «TITOLO II» e simili); zero se la riga non è un titolo."""
    if segni := re.match(r"#{1,6}(?= +\S.{0,119}$)", riga.testo):
        return len(segni[0])
    return 1 if re.fullmatch(r"(?i:titolo|capo|sezione|parte) ([IVX]+|\d+)\b[^.]{0,80}", riga.testo.strip()) else 0


def senza_segni(testo: str) -> str:
    return re.sub(r"^#{1,6} +", "", testo).rstrip()


def intestazione(riga: Riga) -> str:
    """Il titolo, o «Art. 3 - Ospiti.», da ripetere su ogni pezzo della sezione."""
    testo = senza_segni(riga.testo).strip()
    if riga.articolo and (numero := ARTICOLO.search(testo) or PUNTO.match(testo)):
        nome = re.match(r"[\W_]*[^.!?\d]{1,60}(\.|$)", testo[numero.end() :])
        return testo[: numero.end() + (nome.end() if nome else 0)].strip()
    return testo if livello(riga) else ""


def sezioni(righe: list[Riga]) -> Iterator[tuple[str, list[Riga]]]:
    """Raggruppa le righe a ogni articolo o titolo; ogni gruppo sa sotto quali titoli sta."""
    titoli: dict[int, str] = {}
    sezione = [Riga("")]
    for riga in righe:
        if riga.articolo or livello(riga):
            apertura, profondita = sezione[0], livello(riga) or 9
            vuota = not any(altra.testo.strip() for altra in islice(sezione, 1, None))
            contiene = 0 < livello(apertura) < profondita
            # Un sottotitolo fa parte del suo articolo, come il nome scritto sotto un «Art. 3» nudo.
            nudo = vuota and apertura.testo.rstrip()[-1:].isdigit()
            if riga.articolo or not (apertura.articolo and (contiene or nudo)):
                if apertura.articolo or not (vuota and contiene):
                    yield " › ".join(titoli.values()), sezione
                titoli = {n: titolo for n, titolo in titoli.items() if n < profondita}
                titoli |= {} if riga.articolo else {profondita: intestazione(riga)}
                sezione = []
        sezione.append(riga)
    yield " › ".join(titoli.values()), sezione


def paragrafi(righe: list[Riga]) -> list[list[Riga]]:
    """Divide alle righe vuote; un titoletto, o una frase che finisce con «:», resta con ciò che segue."""
    blocchi: list[list[Riga]] = [[]]
    for riga in righe:
        if riga.testo.strip():
            blocchi[-1].append(riga)
        elif blocchi[-1]:
            ultima = blocchi[-1][-1].testo.strip()
            titoletto = len(blocchi[-1]) == 1 and re.fullmatch(r"#.*|[^\d.!?;]{1,50}", ultima)
            if not (titoletto or ultima.endswith(":")):
                blocchi.append([])
    return blocchi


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
    punti = {i: punto for i, riga in enumerate(righe) if not riga.riga and (punto := PUNTO.match(riga.testo))}
    # Un elenco interno ha un altro segno o un altro rientro, oppure riparte da 1.
    segni = {i: re.sub(r"\d", "", punto[0]) for i, punto in punti.items()}
    segno = min(segni.values(), key=lambda segno: "#" not in segno, default="")
    numerati = {i: int(punto[1] or punto[2]) for i, punto in punti.items() if segni[i] == segno}
    rimasti, articoli, ultimo, interno = Counter(numerati.values()), {}, 0, 0
    for i, n in numerati.items():
        rimasti[n] -= 1
        if ultimo and n == interno + 1 and (n <= ultimo or rimasti[n]):
            interno = n
        elif n > ultimo and (ultimo or n == 1):
            articoli[i], ultimo, interno = str(n), n, 0
    if len(articoli) < 2 or not ("#" in segno or reggono(righe, numerati)):
        return righe
    return [riga._replace(articolo=articoli.get(i)) for i, riga in enumerate(righe)]


def reggono(righe: list[Riga], punti: dict[int, int]) -> bool:
    """Vero se i punti coprono gran parte del testo, e non sono l'elenco di una sezione tra tante."""
    primo, ultimo = min(punti), max(punti)
    if titoli := [i for i in range(primo, len(righe)) if livello(righe[i])]:
        if next((n for i, n in punti.items() if i > titoli[0]), 1) == 1:  # dopo un titolo il conto non prosegue
            return False
    fine = next((i for i in range(ultimo, len(righe)) if not righe[i].testo.strip()), len(righe))
    return sum(len(riga.testo) for riga in righe[primo:fine]) >= sum(len(riga.testo) for riga in righe) / 2
