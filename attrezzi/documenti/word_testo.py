"""Il testo di un paragrafo di Word, con le sue note, caselle da spuntare ed equazioni."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from attrezzi.documenti.schede import in_apice
from attrezzi.documenti.word_stili import StiliDiWord

if TYPE_CHECKING:
    from lxml.etree import _Element as Elemento

# Le revisioni tolte, la copia di riserva dei disegni e il «Fare clic qui» dei campi lasciati vuoti.
INVISIBILE = """self::*[ancestor::w:del or ancestor::w:moveFrom or ancestor::w:tr[w:trPr/w:del]
    or ancestor::*[local-name() = 'Fallback'] or ancestor::w:sdt[w:sdtPr/w:showingPlcHdr]]"""
SPENTO = ("", "0", "false")
SEGNI_DI_WORD = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
CASELLE_IN_SIMBOLI = {
    "Wingdings": {
        "FE": "☒",
        "FD": "☒",
        "78": "☒",
        "FC": "✓",
        "FB": "✗",
        "A8": "☐",
        "6F": "☐",
        "71": "☐",
    },
    "Wingdings 2": {"52": "☒", "53": "☒", "54": "☒", "50": "✓", "4F": "✗", "A3": "☐", "2A": "☐"},
}
EQUAZIONI = {"f": "{num}/{den}", "sSup": "{e}^{sup}", "sSub": "{e}_{sub}", "rad": "{deg}√{e}"}


def nome_di(elemento: Elemento) -> str:
    return elemento.tag.rpartition("}")[2]


def equazione(elemento: Elemento) -> str:
    """Su una riga: una frazione diventa «3/4»."""
    nome = nome_di(elemento)
    if nome == "t":
        return elemento.text or ""
    parti = [(nome_di(figlio), equazione(figlio)) for figlio in elemento.iterchildren("{*}*")]
    if nome in EQUAZIONI:
        termini = dict.fromkeys(["num", "den", "e", "sup", "sub", "deg"], "")
        for parte, testo in parti:
            semplice = not testo or testo.replace(",", "").isalnum()
            termini[parte] = testo if semplice else f"({testo})"
        return EQUAZIONI[nome].format_map(termini)
    testo = ""
    for parte, suo in parti:
        testo += f" {suo}" if parte == "f" and testo[-1:].isdigit() else suo  # «1 1/2», non «11/2»
    return f"({testo})" if nome == "d" else testo


class TestoDiWord(StiliDiWord):
    def figli(self, radice: Elemento, *nomi: str) -> Iterator[Elemento]:
        """I primi discendenti visibili con uno di questi nomi, anche dentro controlli e link."""
        for figlio in radice.iterchildren("{*}*"):
            if nome_di(figlio) not in nomi:
                yield from self.figli(figlio, *nomi)
            elif nomi == ("tc",) or not self.trova(figlio, INVISIBILE):  # una cella tiene il posto
                yield figlio

    def acceso(self, tratto: Elemento, stile: str) -> bool:
        return self.proprieta(tratto, f"w:rPr/w:{stile}") not in SPENTO

    def testo(self, elemento: Elemento) -> str:
        testo = ""
        for tratto in self.figli(elemento, "r", "oMath"):
            if nome_di(tratto) == "oMath":
                testo += " " * testo[-1:].isdigit() + equazione(tratto)
                continue
            if any(self.acceso(tratto, stile) for stile in ("strike", "dstrike", "vanish")):
                continue
            pezzo = "".join(self.pezzo(figlio) for figlio in tratto.iterchildren("{*}*"))
            e_un_apice = self.proprieta(tratto, "w:rPr/w:vertAlign") == "superscript"
            e_rialzato = self.proprieta(tratto, "w:rPr/w:position").strip("0").isdigit()
            testo += in_apice(testo, pezzo) if e_un_apice or e_rialzato else pezzo
        return testo

    def pezzo(self, elemento: Elemento) -> str:
        nome = nome_di(elemento)
        if nome == "t":
            return elemento.text or ""
        if nome in ("footnoteReference", "endnoteReference"):
            return self.nota(elemento)
        if nome == "fldChar":
            return self.campo(elemento)
        if nome == "sym":
            simboli = CASELLE_IN_SIMBOLI.get(self.valore(elemento, "@w:font"), {})
            return simboli.get(self.valore(elemento, "@w:char")[-2:].upper(), "")
        return SEGNI_DI_WORD.get(nome, "")

    def nota(self, richiamo: Elemento) -> str:
        """Va tra parentesi al posto del richiamo: spesso è l'eccezione alla regola."""
        cercata = f"*[@w:id = {int(self.valore(richiamo, '@w:id'))}]"
        testo = ""
        for parte in self.parti(nome_di(richiamo).replace("Reference", "s")):
            for nota in self.trova(parte, cercata):
                testo += f" ({self.paragrafi(nota)})"
        return testo

    def campo(self, campo: Elemento) -> str:
        """Una casella da spuntare o un menu a tendina: la scelta non è scritta nel testo."""
        for casella in self.trova(campo, "w:ffData/w:checkBox"):
            scelta = self.proprieta(casella, "w:checked") or self.proprieta(casella, "w:default")
            return "☐" if scelta in SPENTO else "☒"
        for tendina in self.trova(campo, "w:ffData/w:ddList"):
            posto = int(self.valore(tendina, "w:result/@w:val") or 0)
            return self.valore(tendina, f"w:listEntry[{posto + 1}]/@w:val")
        return ""

    def paragrafi(self, elemento: Elemento) -> str:
        return " ".join(map(self.testo, self.figli(elemento, "p"))).strip()
