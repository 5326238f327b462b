"""I documenti di esempio, per chi parte da una cartella vuota."""

from __future__ import annotations

from attrezzi.base.disco import scrivi_file
from attrezzi.base.impostazioni import casa
from attrezzi.base.terminale import avvisa
from attrezzi.documenti.cartella import visibili
from attrezzi.reception.schedario import Schedario
from attrezzi.reception.sinonimi import FILE_DEI_SINONIMI, SINONIMI_DI_SERIE

REGOLAMENTO = """\
Palestra Aurora: regolamento per i soci (dati di esempio, la palestra non esiste)

Art. 1 - Orari. Apriamo alle 7:00 e chiudiamo alle 22:00 dal lunedì al venerdì.
Di sabato l'apertura va dalle 9:00 alle 18:00, mentre di domenica si resta chiusi.

Art. 2 - Abbonamenti. Il prezzo è di 45 euro per il mensile, 120 euro per il trimestrale
e 400 euro per l'annuale. Solo la prima volta si aggiungono 20 euro di iscrizione,
assicurazione inclusa.

Art. 3 - Ospiti. Portare un ospite è un vantaggio riservato all'abbonamento annuale,
fino a due volte in un mese; per ogni ingresso l'ospite paga 8 euro in reception.
Chi ha il mensile o il trimestrale non può portare ospiti.

Art. 4 - Sospensione. Con un certificato medico è possibile sospendere l'abbonamento annuale.
La pausa è concessa una sola volta e non supera i 30 giorni.

Art. 5 - Armadietti. Ognuno usa il proprio lucchetto e svuota l'armadietto entro sera.
Quelli ancora chiusi alle 22:15 vengono aperti dal personale.
"""

INFORMAZIONI = """\
# Informazioni (dati di esempio)

## Iscrizione

Per iscriverti passa in reception con un documento e un certificato di idoneità sportiva.
Ci si può iscrivere dai 16 anni; ai minorenni serve la firma di un genitore.

## Pagamenti

Si paga in contanti, con il bancomat o con la carta di credito.
Gli studenti hanno uno sconto del 10% sul mensile.

## Disdetta e rimborsi

L'abbonamento finisce da sé alla scadenza, senza bisogno di disdirlo. \
I giorni non usati non vengono rimborsati.

## Prenotazioni

I corsi sono compresi nell'abbonamento, e si prenotano in reception entro il giorno prima.
La prima lezione di prova è gratuita.

## Giorni di chiusura

La palestra resta chiusa a Natale, a Capodanno e dal 10 al 20 agosto.

## Docce e parcheggio

Le docce sono gratuite. \
Il parcheggio in cortile ha 15 posti per le auto e una rastrelliera per le biciclette.
"""


def crea_esempio(schedario: Schedario) -> None:
    """Scrive i documenti di esempio, ma solo se la cartella non ha proprio niente."""
    with schedario.lucchetto:
        if not schedario.cartella.exists() or not any(visibili(schedario.cartella)):
            scrivi_file(schedario.cartella / "regolamento_palestra.txt", REGOLAMENTO)
            scrivi_file(schedario.cartella / "informazioni.md", INFORMAZIONI)
            if not (casa() / FILE_DEI_SINONIMI).exists():
                scrivi_file(casa() / FILE_DEI_SINONIMI, SINONIMI_DI_SERIE)
            avvisa(
                "Non c'erano documenti: ho scritto un regolamento di esempio in"
                f" {schedario.cartella}."
            )
