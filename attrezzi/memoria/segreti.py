"""Ciò che non va conservato, nemmeno se è la persona a dirlo: carte, IBAN, password e PIN."""

from __future__ import annotations

import re

SEGRETO_NON_SALVATO = "Carte, IBAN, password e PIN non li conservo: questo testo non l'ho salvato."
OMISSIS = "[omesso]"

GRUPPI_DI_CIFRE = re.compile(r"\d+(?:[ .\-]{1,3}\d+)*")  # «4111 1111 1111 1111»
GRUPPO_DI_CIFRE = re.compile(r"\d+")
CIFRE_DI_UNA_CARTA = range(13, 20)
INIZIO_DI_IBAN = re.compile(r"(?i)[a-z]{2}[ \-]?\d\d")  # «IT60»
LETTERE_DI_UN_IBAN = range(15, 35)

NOMI_DI_SEGRETI = (
    r"pass?[ -]?word|passphrase|passcode|pwd?|psw|pin|puk|cv[vc]|otp|iban|credenziali|combinazione"
    r"|parola (?:d['’]ordine|segreta|chiave)|codice (?:segreto|d(?:i |['’])(?:accesso|sicurezza))"
)
NOMINA_UN_SEGRETO = re.compile(rf"(?i)(?<![a-z])(?:{NOMI_DI_SEGRETI})(?![a-z])")
DICE_UN_VALORE = re.compile(r"(?i)[\d:=]|\b(?:è|e['’]|is)\s")  # «... è Girasole», «...: 1234»
# «Girasole77», oppure «codice» e «carta» seguiti da un numero: potrebbero essere segreti anche
# loro.
SOMIGLIA_A_UN_SEGRETO = re.compile(
    r"(?i)(?<!\S)(?![^\s@]+@\S+\.)(?=\S*\d)(?=\S*[a-z]{3})\S{8,}|\b(?:codice|carta|code)\b\D*\d{3}"
)


def carte_in(testo: str) -> list[str]:
    """I numeri di carta, riconosciuti dalla cifra di controllo.

    Attorno possono avere altri numeri.
    """
    from stdnum import luhn

    trovate = []
    for numero in GRUPPI_DI_CIFRE.findall(testo):
        gruppi = GRUPPO_DI_CIFRE.findall(numero)
        for primo in range(len(gruppi)):
            cifre = ""
            for gruppo in gruppi[primo : primo + max(CIFRE_DI_UNA_CARTA)]:
                cifre += gruppo
                if len(cifre) in CIFRE_DI_UNA_CARTA and e_una_carta(cifre) and luhn.is_valid(cifre):
                    trovate.append(numero)
    return trovate


def e_una_carta(cifre: str) -> bool:
    """Le carte di pagamento cominciano da 2 a 6; un telefono con il prefisso comincia da 0."""
    return cifre[0] in "23456"


def iban_in(testo: str) -> list[str]:
    """Gli IBAN, riconosciuti dalle cifre di controllo, comunque siano spaziati."""
    from stdnum import iban

    trovati = []
    for inizio in INIZIO_DI_IBAN.finditer(testo):
        seguito = testo[inizio.start() : inizio.start() + 2 * max(LETTERE_DI_UN_IBAN)]
        for fine in range(min(LETTERE_DI_UN_IBAN), len(seguito) + 1):
            if iban.is_valid(seguito[:fine], check_country=False):
                trovati.append(seguito[:fine])
                break
    return trovati


def senza_numeri_segreti(testo: str) -> str:
    """Il testo con un omissis al posto di carte e IBAN: così non arrivano nemmeno al modello."""
    if sum(carattere.isdigit() for carattere in testo) < min(CIFRE_DI_UNA_CARTA) / 2:
        return testo
    for segreto in iban_in(testo) + carte_in(testo):
        testo = testo.replace(segreto, OMISSIS)
    return testo


def dice_un_segreto(testo: str) -> bool:
    """Vero se c'è una carta o un IBAN, oppure una password con il suo valore."""
    nome = NOMINA_UN_SEGRETO.search(testo)
    if nome and DICE_UN_VALORE.search(testo, nome.end()):
        return True
    return senza_numeri_segreti(testo) != testo


def puo_dire_un_segreto(messaggio: str) -> bool:
    """In chat basta il sospetto: un falso allarme costa una riga, e il messaggio non salvato."""
    if NOMINA_UN_SEGRETO.search(messaggio) or SOMIGLIA_A_UN_SEGRETO.search(messaggio):
        return True
    return dice_un_segreto(messaggio)
