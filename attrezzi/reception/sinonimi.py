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
prezzo, costo, costare, tariffa, euro, listino, importo, spendere
pagare, pagamento, saldare, versare, versamento
carta, bancomat, pos
sconto, scontato, riduzione, ridotto, agevolazione, agevolato, promozione, convenzione
gratis, gratuito, gratuitamente, omaggio
iscrivere, iscrizione, iscritto, tesserare, tesseramento, aderire, adesione
disdire, disdetta, recedere, recesso, annullare, annullamento, cancellare, cancellazione, rinuncia
sospendere, sospensione, sospeso, pausa, congelare, congelamento
rimborsare, rimborso, rimborsabile, restituire, restituzione, soldi
prenotare, prenotazione
ingresso, entrare, entrata, accesso, accedere
ospite, amico, accompagnatore, visitatore
bambino, bimbo, figlio, ragazzo, minore, minorenne
anziano, pensionato, senior, over
tessera, tesserino, badge, card
perdere, perso, perdita, smarrire, smarrito, smarrimento
rubare, furto, ladro, sottrazione
malattia, malato, ammalarsi, febbre, infortunio, infortunato
incinta, gravidanza, gestante, maternità
certificato, certificazione, visita, idoneità
corso, lezione
istruttore, istruttrice, allenatore, insegnante, trainer, maestro, docente, professore, coach
parcheggio, parcheggiare, posteggio, auto, automobile, macchina, veicolo, autovettura
bicicletta, bici
animale, cane, cagnolino, gatto
noleggio, noleggiare, affittare, affitto
reclamo, reclamare, lamentela, lamentare, protestare, contestazione
rata, rateale, rateizzare, rateizzazione, dilazionare, dilazione
caparra, acconto, cauzione, cauzionale
penale, penalità, multa, sanzione
supplemento, sovrapprezzo, maggiorazione, extra
fattura, fatturazione, scontrino
scadere, scadenza, validità
rinnovare, rinnovo, prorogare, proroga, prolungare
cedere, cessione, cedibile, incedibile, prestare, trasferibile
spostare, spostamento, rimandare, rinviare, posticipare, riprogrammare
assenza, assente, assentarsi, saltare
ritardo, tardi, ritardatario
avvisare, avvertire, preavviso
genitore, mamma, papà, madre, padre, tutore
famiglia, familiare, parente, fratello, sorella, coniuge, marito, moglie
studente, alunno, allievo, scolaro
disabile, disabilità, invalido, invalidità, handicap, carrozzina
reception, segreteria, portineria, sportello
telefonare, telefono, telefonico, chiamare, contattare, recapito
cellulare, telefonino, smartphone
wifi, internet, wireless
foto, fotografia, fotografare, fotografico, filmare, video
fumare, fumo, fumatore, sigaretta, svapare
mangiare, cibo, alimento, vivanda, spuntino, merenda
alcol, alcool, alcolico, birra, vino
allergia, allergico, allergene, intolleranza, intollerante
celiaco, celiachia, glutine
farmaco, medicina, medicinale
abbigliamento, vestito, indumento, abito
scarpa, calzatura, ciabatta, infradito
asciugamano, telo, salvietta
phon, asciugacapelli
rompere, rotto, rottura, danno, danneggiare, danneggiamento, guasto
rumore, rumoroso, chiasso, schiamazzo, silenzio, quiete
pioggia, piovere, maltempo, meteo, meteorologico, atmosferico
spazzatura, immondizia, rifiuti, pattumiera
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
