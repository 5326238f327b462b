"""Le linee di una pagina PDF, come le dà LiteParse, e il posto di ogni loro parola."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import liteparse

# Le distanze si misurano in altezze del carattere.
SPAZIO_TRA_COLONNE = 0.8
RIENTRO = 10  # al più, tra un segno e ciò che lo segue
STESSA_PAROLA = 0.05
STESSO_POSTO = 0.2
PASSO_DI_UN_PARAGRAFO = 1.3  # rispetto al passo tra le linee vicine
LINEA_SALTATA = 2.2
LETTERE_DI_UNA_BRICIOLA = 2  # in media
MAX_BRICIOLE = 25

SEGNO_DI_ELENCO = re.compile(r"\W|\w{1,2}[.)]|[\d.]+[.)]|(?i:art\S*) \d+\S*")  # «-», «a)», «Art. 2»
PUNTINI_DI_GUIDA = re.compile(r"[.…]{4,}")  # «Caffè ........ 1,30»
ACCENTO_STACCATO = re.compile(r"([`´])([aeiouıAEIOU])\b|([aeiouAEIOU]) ?([`´])(?!\w)")  # «citt`a»
PALLINI_DI_WORD = str.maketrans("\uf0b7\uf0a7", "•▪")  # fuori dal loro font non si vedono
ACCENTI = {"`": "\u0300", "´": "\u0301"}
PAROLA_SPEZZATA = re.compile(r"(?<=[^\W\d_]{2})[-\x02\xad]\n(?=[a-zà-ù])")  # «abbo-», «namento»


class Pezzo(NamedTuple):
    """Del testo dentro un rettangolo, misurato dall'angolo in alto a sinistra."""

    testo: str
    sinistra: float
    alto: float
    destra: float
    basso: float

    @property
    def centro(self) -> tuple[float, float]:
        return (self.sinistra + self.destra) / 2, (self.alto + self.basso) / 2

    @property
    def altezza(self) -> float:
        return self.basso - self.alto

    def contiene(self, x: float, y: float) -> bool:
        return self.sinistra <= x < self.destra and self.alto <= y < self.basso

    def racchiude(self, altro: Pezzo) -> bool:
        """A meno di un punto."""
        in_larghezza = self.sinistra - 1 < altro.sinistra and altro.destra < self.destra + 1
        return in_larghezza and self.alto - 1 < altro.alto and altro.basso < self.basso + 1

    def con(self, altro: Pezzo, spazio: str) -> Pezzo:
        testo = self.testo + spazio + altro.testo
        return self._replace(testo=testo, destra=max(self.destra, altro.destra))


Linea = list[Pezzo]


def parole_della_voce(voce: liteparse.TextItem, posto: Pezzo) -> list[Pezzo]:
    """Dove stanno gli spazi lo dice il testo della voce: i riquadri dividerebbero «11» da «.50»."""
    trovate: list[Pezzo] = []
    resto = voce.text
    for riquadro in voce.words or []:
        destra = riquadro.x + riquadro.width
        pezzo = Pezzo(riquadro.text, riquadro.x, posto.alto, destra, posto.basso)
        if trovate and resto.startswith(riquadro.text):
            trovate[-1] = trovate[-1].con(pezzo, "")
        else:
            trovate.append(pezzo)
        resto = resto.lstrip().removeprefix(riquadro.text)
    if [parola.testo for parola in trovate] != voce.text.split():
        return [posto]
    return trovate


def senza_puntini(parola: Pezzo) -> list[Pezzo]:
    """I puntini che portano l'occhio da una voce al suo prezzo valgono come spazio bianco."""
    prima, *altre = PUNTINI_DI_GUIDA.split(parola.testo)
    if not altre:
        return [parola]
    dopo = " ".join(altre).strip()
    lettera = (parola.destra - parola.sinistra) / len(parola.testo)  # larghezza media
    voce = parola._replace(testo=prima.strip(), destra=parola.sinistra + lettera * len(prima))
    valore = parola._replace(testo=dopo, sinistra=parola.destra - lettera * len(dopo))
    return [pezzo for pezzo in (voce, valore) if pezzo.testo]


def senza_spaziatura(parole: list[Pezzo], riscontro: str) -> list[Pezzo]:
    """Con le lettere distanziate LiteParse legge «3,5 0».

    Si riunisce ciò che nel riscontro è unito.
    """
    intere = set(riscontro.split())
    in_ordine = f" {' '.join(riscontro.split())} "
    unite = []
    inizio = 0
    while inizio < len(parole):
        parola = fin_qui = spaziata = parole[inizio]
        usate = 1
        for quante, briciola in enumerate(parole[inizio + 1 : inizio + MAX_BRICIOLE], start=2):
            lontana = briciola.sinistra - fin_qui.destra > SPAZIO_TRA_COLONNE * briciola.altezza
            if lontana or not alla_stessa_altezza(fin_qui, briciola):
                break
            fin_qui = fin_qui.con(briciola, "")
            spaziata = spaziata.con(briciola, " ")
            corte = len(fin_qui.testo) <= LETTERE_DI_UNA_BRICIOLA * quante
            if corte and fin_qui.testo in intere and f" {spaziata.testo} " not in in_ordine:
                parola = fin_qui
                usate = quante
        unite.append(parola)
        inizio += usate
    return unite


def in_linee(pezzi: Iterable[Pezzo]) -> list[Linea]:
    """Le linee dall'alto in basso. In ognuna, le parole vicine formano un pezzo solo."""
    linee: list[Linea] = []
    for pezzo in sorted(pezzi, key=lambda pezzo: pezzo.centro[1]):
        if linee and alla_stessa_altezza(linee[-1][0], pezzo):
            linee[-1].append(pezzo)
        else:
            linee.append([pezzo])
    return [accostati(linea) for linea in linee]


def alla_stessa_altezza(uno: Pezzo, altro: Pezzo) -> bool:
    return abs(uno.centro[1] - altro.centro[1]) < min(uno.altezza, altro.altezza) * 0.7


def accostati(parole: list[Pezzo]) -> Linea:
    prima, *altre = sorted(parole, key=lambda parola: parola.sinistra)
    linea = [prima]
    for precedente, parola in pairwise([prima, *altre]):
        altezza = parola.altezza or 1
        spostata = (parola.sinistra - precedente.sinistra) / altezza
        distanza = (parola.sinistra - linea[-1].destra) / altezza
        if parola.testo == precedente.testo and spostata < STESSO_POSTO:
            continue  # è stampata due volte, per sembrare in grassetto
        if abs(distanza) < STESSA_PAROLA:
            linea[-1] = linea[-1].con(parola, "")
        elif distanza < SPAZIO_TRA_COLONNE or (distanza < RIENTRO and aspetta(linea, parola)):
            linea[-1] = linea[-1].con(parola, " ")
        else:
            linea.append(parola)
    return linea


def aspetta(linea: Linea, parola: Pezzo) -> bool:
    """Vero se la linea finisce con un segno che non sta da solo: «a)» in testa, o «€»."""
    *prima, ultimo = linea
    if not prima:
        return bool(SEGNO_DI_ELENCO.fullmatch(ultimo.testo))
    e_del_numero_prima = prima[-1].testo[0].isdigit() and prima[-1].testo[-1].isdigit()
    return ultimo.testo == "€" and parola.testo[0].isdigit() and not e_del_numero_prima


def in_paragrafi(linee: list[Linea]) -> list[list[Linea]]:
    """I passi tra le linee si misurano come se avessero tutte lo stesso corpo.

    L'occhio guarda il bianco: sopra una nota in piccolo il passo è corto, a parità di bianco.
    """
    if not linee:
        return []
    corpo = median(linea[0].altezza for linea in linee)
    passi = [sotto[0].alto - sopra[0].basso + corpo for sopra, sotto in pairwise(linee)]
    paragrafi = [[linee[0]]]
    for n, linea in enumerate(linee[1:]):
        if passi[n] > LINEA_SALTATA * corpo or e_uno_stacco(passi, n):
            paragrafi.append([])
        paragrafi[-1].append(linea)
    return paragrafi


def e_uno_stacco(passi: list[float], n: int) -> bool:
    """Un passo più lungo del solito. Ma una linea sola sta con il testo che ha più vicino: un
    piatto con la sua descrizione, anche se le linee di questa sono più strette.
    """
    solito = min(passi[max(0, n - 2) : n + 3])
    accanto = passi[n - 1 : n] if n else passi[1:2]
    sta_con_il_seguito = PASSO_DI_UN_PARAGRAFO * passi[n] < min(accanto, default=0)
    return passi[n] > PASSO_DI_UN_PARAGRAFO * solito and not sta_con_il_seguito


def testo_pdf(pezzi: Iterable[Pezzo]) -> str:
    """Il testo: una linea per riga, e una riga vuota tra i paragrafi."""
    testo = ""
    for paragrafo in in_paragrafi(in_linee(pezzi)):
        for linea in paragrafo:
            testo += " ".join(pezzo.testo for pezzo in linea) + "\n"
        testo += "\n"
    return ricomposto(testo.strip().translate(PALLINI_DI_WORD))


def ricomposto(testo: str) -> str:
    """Riunisce le parole spezzate a fine riga, e le lettere
    agli accenti che LaTeX stampa a parte.
    """

    def accentata(trovato: re.Match[str]) -> str:
        vocale = (trovato[2] or trovato[3]).replace("ı", "i")
        return unicodedata.normalize("NFC", vocale + ACCENTI[trovato[1] or trovato[4]])

    testo = PAROLA_SPEZZATA.sub("", testo).replace("\x02", "-")
    return ACCENTO_STACCATO.sub(accentata, testo)
