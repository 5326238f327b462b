"""Ciò che i passi di una domanda si passano. Sono tuple: chi le riceve non le può cambiare."""

from __future__ import annotations

from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from attrezzi.documenti.frasi import aperture_di
from attrezzi.documenti.schede import Scheda
from attrezzi.reception.calendario import Periodo


class Impostazioni(NamedTuple):
    """Le scelte che valgono per una domanda, dal primo passo all'ultimo."""

    oggi: date
    token: int  # quanti ne restano per le schede, nella finestra del modello
    schede: int = 0  # con zero, quelle che stanno in `caratteri`
    caratteri: int = 0  # con zero, SPAZIO_SCHEDE
    soglia: float = 0.0
    escluse: Collection[Scheda] = ()  # quelle degli altri agenti
    non_trovato: str = ""  # che cosa dire quando i documenti non rispondono


PESO_DI_UN_SEGUITO = 0.5
PESO_DI_UNA_DOMANDA_CORTA = 0.25


class Premesse(NamedTuple):
    """Ciò che si sa già di chi domanda."""

    fatti: tuple[str, ...] = ()
    precedenti: tuple[str, ...] = ()  # le sue domande di prima
    peso: float = 0.0  # quanto contano per capire questa


class Quesito(NamedTuple):
    """La domanda, capita."""

    testo: str
    capita: str  # senza refusi, e con il giorno al posto di «domani»
    parti: tuple[str, ...] = ()  # se chiede più cose
    periodi: tuple[Periodo, ...] = ()  # le date che nomina
    premesse: Premesse = Premesse()


class Citazione(NamedTuple):
    """Una frase, o una riga di tabella, così com'è scritta nella sua scheda."""

    scheda: Scheda
    frase: str

    @property
    def per_intero(self) -> list[str]:
        """La frase; se è la voce di un elenco, dopo le parole che lo aprono."""
        return [*aperture_di(self.scheda, self.frase), " ".join(self.frase.split())]


class Parte(NamedTuple):
    """Una delle cose che la domanda chiede, con ciò che si è trovato cercandola da sola."""

    testo: str
    classifica: tuple[Scheda, ...]
    ne_parlano: frozenset[str]  # i testi delle schede che hanno le sue parole
    ignote: frozenset[str]  # le radici delle sue parole che nei documenti non ci sono


class Trovato(NamedTuple):
    """Il risultato della ricerca."""

    classifica: tuple[Scheda, ...] = ()
    parti: tuple[Parte, ...] = ()
    # Le frasi scritte apposta per le date chieste, come una chiusura.
    sulla_data: tuple[Citazione, ...] = ()
    elenco: tuple[Scheda, ...] = ()  # tutte le voci, se la domanda vuole un elenco
    incompleti: tuple[str, ...] = ()  # i file letti solo in parte


class Fascicolo(NamedTuple):
    """La domanda, con le schede scelte per il modello."""

    quesito: Quesito
    trovato: Trovato
    schede: tuple[Scheda, ...]
    # Una scheda, e un'altra che dà un prezzo diverso.
    contrasti: tuple[tuple[Scheda, Scheda], ...] = ()


class Bozza(NamedTuple):
    """Ciò che ha scritto il modello, con le frasi dei documenti su cui si regge."""

    risposta: str
    citazioni: tuple[Citazione, ...] = ()
    copiate: tuple[Citazione, ...] = ()  # quelle che ha indicato lui
    si_astiene: bool = False
    inventate: tuple[str, ...] = ()  # dice di averle copiate, ma nei documenti non ci sono


class Giudizio(NamedTuple):
    """Che cosa resta di una bozza dopo il controllo."""

    risposta: str = ""  # vuota, se non ha superato il controllo
    # Ciò su cui si regge la risposta, oppure ciò che ne prende il posto.
    citazioni: tuple[Citazione, ...] = ()
    motivo: str = ""  # perché è stata respinta; ne può restare il «No»
    aggiunte: tuple[Citazione, ...] = ()  # per le parti che la risposta trascura
    aperte: tuple[str, ...] = ()  # le parti a cui i documenti non rispondono
    sicure: tuple[Scheda, ...] = ()  # se manca la risposta, le schede da cui tentarla di nuovo
    riscritta: str = ""  # ciò che il modello ha scritto al secondo tentativo
    riformulata: str = ""  # la frase con cui si è cercato una seconda volta
    fondo: float = 0.0  # il voto che, per questa domanda, prende anche una scheda qualunque


class Esito(NamedTuple):
    """Ciò che riceve il socio."""

    tipo: str  # «risposta», «estratto» oppure «non_trovato»
    risposta: str
    citazioni: tuple[Citazione, ...] = ()
    avviso: str = ""
    motivo: str = ""
    aperte: tuple[str, ...] = ()
    forse: Scheda | None = None  # con «non_trovato», la scheda più vicina
    riscritta: str = ""
    riformulata: str = ""


def fonti_di(citazioni: Collection[Citazione]) -> list[Scheda]:
    """Le schede citate, una volta ciascuna."""
    return list(dict.fromkeys(citazione.scheda for citazione in citazioni))
