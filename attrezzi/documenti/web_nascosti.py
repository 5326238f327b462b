"""Ciò che di una pagina web non è il suo testo: menu, programmi, parti nascoste o barrate."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lxml.html import HtmlElement

NON_SONO_TESTO = set(
    "head script style noscript template svg canvas nav menu select textarea del s strike".split()
)
RUOLI_DI_CONTORNO = {"navigation", "menu", "menubar", "search", "dialog", "alertdialog"}
STILE_CHE_NASCONDE = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden|line-through")
REGOLA_DI_STILE = re.compile(r"([^{}]{1,500})\{([^{}]*)\}")  # «.vecchio { display: none }»
REGOLE_PER_UNO_SCHERMO = re.compile(r"@media[^{]*\{(?:[^{}]*\{[^{}]*\})*\s*\}")
COMMENTO_DI_STILE = re.compile(r"(?s)/\*.*?\*/")
CLASSE_O_ID = re.compile(r"[.#][\w-]+")  # «.vecchio», «#offerta»
ORARIO_PREZZO_O_TELEFONO = re.compile(r"\d[:.,]\d\d\b|€|(?i:tel)\D{0,12}\d{2}")
VOCI_DI_UN_MENU = 3


def togli_il_contorno(pagina: HtmlElement) -> None:
    nascosti = nascosti_dallo_stile(" ".join(pagina.xpath("//style/text()")))
    for elemento in list(pagina.iterdescendants()):
        if not (
            elemento.tag in NON_SONO_TESTO or e_nascosto(elemento, nascosti) or e_contorno(elemento)
        ):
            continue
        if elemento.tag in ("td", "th"):  # deve tenere il posto della sua colonna
            elemento.clear(keep_tail=True)
        elif elemento.tag != "body":  # c'è chi lo mostra solo a caricamento finito
            elemento.drop_tree()


def nascosti_dallo_stile(stile: str) -> set[str]:
    """Le classi e gli id che una regola nasconde, e
    nessun'altra mostra: come fa un pannello da aprire.
    """
    stile = COMMENTO_DI_STILE.sub("", stile)
    nascosti: set[str] = set()
    for selettori, regola in REGOLA_DI_STILE.findall(REGOLE_PER_UNO_SCHERMO.sub("", stile)):
        if STILE_CHE_NASCONDE.search(regola):
            nascosti.update(selettore.strip() for selettore in selettori.split(","))
    for selettori, regola in REGOLA_DI_STILE.findall(stile):
        if ("display" in regola or "visibility" in regola) and not STILE_CHE_NASCONDE.search(
            regola
        ):
            nascosti.difference_update(CLASSE_O_ID.findall(selettori))
    return nascosti


def e_nascosto(elemento: HtmlElement, nascosti: set[str]) -> bool:
    if elemento.get("role") in ("tabpanel", "region"):  # si apre con un clic
        return False
    nomi = [f".{classe}" for classe in elemento.classes] + [f"#{elemento.get('id')}"]
    if nascosti.intersection(nomi + [elemento.tag + nome for nome in nomi]):
        return True
    return "hidden" in elemento.attrib or bool(STILE_CHE_NASCONDE.search(elemento.get("style", "")))


def e_contorno(elemento: HtmlElement) -> bool:
    """Un menu, o un piè di pagina. Se questo ha orari, prezzi o un telefono, però, serve."""
    if elemento.get("role") in RUOLI_DI_CONTORNO:
        return True
    if elemento.tag == "footer" and not elemento.xpath("ancestor::main | ancestor::article"):
        return not ORARIO_PREZZO_O_TELEFONO.search(elemento.text_content())
    if elemento.tag not in ("ul", "div", "p") or len(elemento.xpath("a | li/a")) < VOCI_DI_UN_MENU:
        return False
    fuori_dai_link = "".join(elemento.xpath(".//text()[not(ancestor::a)]"))
    solo_link = not any(carattere.isalnum() for carattere in fuori_dai_link)
    return solo_link and not ORARIO_PREZZO_O_TELEFONO.search(elemento.text_content())
