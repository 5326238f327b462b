"""La tabella dei sinonimi: quella di sinonimi.txt, accanto allo script, oppure quella di serie."""

from __future__ import annotations

import re

from attrezzi.base.disco import leggi_file
from attrezzi.base.errori import ErroreNeiDocumenti
from attrezzi.base.impostazioni import casa

FILE_DEI_SINONIMI = "sinonimi.txt"
SINONIMI_DI_SERIE = """\
# Sinonimi per la ricerca: su ogni riga, separate da virgole, parole che valgono l'una per l'altra.
# Basta una forma sola: «aprire» vale anche per «aprite» e «apriamo». \
Aggiungi le parole dei tuoi clienti.
orario, ora, aprire, aperto, apertura, chiudere, chiuso, chiusura
prezzo, costo, costare, tariffa, euro
pagare, pagamento, saldare, versare
carta, bancomat, pos
sconto, riduzione, ridotto, agevolazione, promozione, convenzione
gratis, gratuito, omaggio
iscrivere, iscrizione, tesserare, tesseramento
disdire, disdetta, recedere, recesso, annullare, cancellare
sospendere, sospensione, pausa, congelare
rimborsare, rimborso, rimborsabile, restituire, soldi
prenotare, prenotazione
ingresso, entrare, entrata, accesso, accedere
ospite, amico, accompagnatore
bambino, figlio, ragazzo, minore, minorenne
anziano, pensionato, senior, over
tessera, badge, card
perdere, perso, smarrire, smarrito, smarrimento
rubare, furto
malattia, malato, infortunio
incinta, gravidanza
certificato, visita
corso, lezione
istruttore, allenatore, insegnante, trainer
parcheggio, parcheggiare, auto, macchina
bicicletta, bici
animale, cane, gatto
noleggio, noleggiare, affittare, affitto
reclamo, lamentela, lamentare
"""
TRA_DUE_SINONIMI = re.compile(r"[,;=:\t]")
PAROLA_SINGOLA = re.compile(r"[\w'’-]+\.?")  # «badge», «e-mail»

Sinonimi = tuple[tuple[str, ...], ...]  # gruppi di parole che valgono l'una per l'altra


def leggi_sinonimi() -> Sinonimi:
    file = casa() / FILE_DEI_SINONIMI
    testo = leggi_file(file) if file.exists() else SINONIMI_DI_SERIE
    gruppi = []
    for numero, riga in enumerate(testo.lower().split("\n"), start=1):
        voci = [voce.strip(' "') for voce in TRA_DUE_SINONIMI.split(riga.partition("#")[0])]
        gruppo = tuple(voce for voce in voci if voce)
        if len(gruppo) == 1 or not all(PAROLA_SINGOLA.fullmatch(voce) for voce in gruppo):
            raise ErroreNeiDocumenti(
                f"Non capisco la riga {numero} di {file}: scrivi due o più parole singole, come"
                " «tessera, badge»."
            )
        if gruppo:
            gruppi.append(gruppo)
    return tuple(gruppi)
