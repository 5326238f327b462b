"""I comandi sulla memoria. Li esegue il codice, e ciò che è indicato a parole aspetta un «sì»."""

from __future__ import annotations

import re
from collections.abc import Callable

from attrezzi.base.chat import svuota_cronologia
from attrezzi.base.parole import parole, radici
from attrezzi.base.terminale import DA_COMANDO, avvisa
from attrezzi.base.testo import Json, elenco, frase_valida
from attrezzi.memoria.archivio import PERSONA, Ricordo
from attrezzi.memoria.cassetto import Cassetto
from attrezzi.memoria.oblio import cancella_persona, dimentica, quanto_c_e
from attrezzi.memoria.richieste import richiesta_di_oblio
from attrezzi.memoria.segreti import SEGRETO_NON_SALVATO, puo_dire_un_segreto
from attrezzi.memoria.taccuino import storia

AIUTO = """Comandi:
  /ricordi            ciò che ricordo di te, con un numero per ogni fatto
  /ricorda FRASE      salva quella frase tra i fatti, così com'è
  /dimentica 2 5      cancella subito i fatti con quei numeri
  /dimentica PAROLE   mostra ciò che ne parla, e lo cancella se scrivi «sì»
  /dimentica tutto    cancella tutto ciò che ho su di te, se scrivi «sì»
  /socio NOME         in chat, passa a un altro socio; da solo, a nessuno
  /aiuto              questo elenco
  esci                chiude la chat"""
COMANDO = re.compile(r"(?s)/\s*(\w*)(.*)")  # «/dimentica 2 5»
SOLO_NUMERI = re.compile(r"[0-9]{1,6}(?:[ ,e]+[0-9]{1,6})*\.?")  # «2», «2, 5 e 7»
CONSENSI = {"s", "si", "y", "yes", "confermo", "certo", "ok"}
ATTORNO_AL_CONSENSO = {"grazie", "pure", "cancella", "tutto", "procedi"}
RIFIUTI = {"n", "no", "annulla", "grazie"}
ANNOTATO = "Ho annotato «{testo}». Per toglierlo: /dimentica {numero}"
NON_POSSO_SALVARE = "Non ho salvato niente: qui la memoria è spenta, o è di sola lettura."
PER_CONFERMARE = "Non si torna indietro: per cancellare scrivi «sì»."
NIENTE_DA_CANCELLARE = "Con questo nome non ho salvato niente, quindi non c'è niente da cancellare."
NESSUN_RICORDO_COSI = (
    "Non ho cancellato niente: non trovo ricordi con quelle parole. Li mostra /ricordi; se l'avevi"
    " detto in un altro modo, scrivi /dimentica e il suo numero."
)


def comando_in(messaggio: str) -> tuple[str | None, str]:
    """Il nome del comando, se il messaggio lo è, e ciò che lo segue."""
    trovato = COMANDO.fullmatch(messaggio.strip())
    if not trovato:
        return None, ""
    return trovato[1].lower(), trovato[2].strip().strip('"«»')


def e_un_si(messaggio: str) -> bool:
    dette = set(parole(messaggio))
    if "?" in messaggio:
        return False
    return bool(dette & CONSENSI) and dette <= CONSENSI | ATTORNO_AL_CONSENSO


def a_uno_sconosciuto(messaggio: str) -> str:
    """La risposta a un comando di chi non ha dato un nome; niente, per ogni altro messaggio."""
    comando, _ = comando_in(messaggio)
    if comando in ("ricordi", "ricorda", "dimentica") or richiesta_di_oblio(messaggio):
        return (
            "Senza un nome non salvo niente. Se ne avevi dato uno, ripeti dopo /socio NOME, o con"
            " --socio."
        )
    return "" if comando is None else AIUTO


class Ascolto:
    def __init__(self, persona: Cassetto) -> None:
        self.persona = persona
        self.in_sospeso: Callable[[], str] | None = None  # ciò che aspetta un «sì»
        self.ordine_netto = False  # vero se è stato ordinato, e ogni sua parola è stata trovata
        # Un numero già mostrato resta del suo fatto fino al prossimo /ricordi, anche se altri
        # spariscono.
        self.numeri: dict[str, int] = {}

    def rispondi(self, messaggio: str, puo_salvare: bool = True) -> str:
        """La risposta a un comando, a un ordine o alla sua
        conferma; niente, per ogni altro messaggio.
        """
        azione = self.in_sospeso
        self.in_sospeso = None
        self.ordine_netto = False
        if azione and e_un_si(messaggio):
            return azione()
        if azione and set(parole(messaggio)) <= RIFIUTI:
            return "Va bene: non ho cancellato niente."
        if azione:
            avvisa("Senza un «sì» non ho cancellato niente.")

        comando, resto = comando_in(messaggio)
        if comando == "ricorda":
            return self.ricorda(resto) if puo_salvare else NON_POSSO_SALVARE
        if comando is not None:
            return self.al_comando(comando, resto)
        richiesta = richiesta_di_oblio(messaggio)
        if not richiesta:
            return ""
        if richiesta.tutto:
            return self.proponi_tutto()
        return self.dimentica_argomento(richiesta.argomento, ordinato=True)

    def al_comando(self, comando: str, resto: str) -> str:
        if comando == "ricordi":
            return self.elenca()
        if comando != "dimentica":
            return AIUTO
        if not parole(resto):
            modi = "/dimentica e il numero, /dimentica e delle parole, oppure /dimentica tutto"
            return f"{self.elenca()}\nPer cancellare scrivi {modi}."
        if parole(resto) == ["tutto"]:
            return self.proponi_tutto()
        if SOLO_NUMERI.fullmatch(resto):
            return self.dimentica_numeri(resto)
        return self.dimentica_argomento(resto)

    def numerati(self) -> dict[int, Ricordo]:
        """I fatti di adesso. Quelli che non hanno ancora un numero prendono i primi liberi."""
        fatti = {}
        for ricordo in self.persona.ricordi(PERSONA):
            numero = self.numeri.setdefault(ricordo.id, len(self.numeri) + 1)
            fatti[numero] = ricordo
        return fatti

    def elenca(self) -> str:
        self.numeri = {}
        righe = [f"{numero}. {ricordo}" for numero, ricordo in self.numerati().items()]
        if not righe:
            return "Di te non ricordo nessun fatto."
        return "\n".join(["Di te ricordo:", *righe])

    def annota(self, fatti: tuple[str, ...]) -> list[Json]:
        """Salva i fatti, e li mostra subito con il numero che serve a toglierli."""
        salvati = self.persona.ricorda(list(fatti))
        if salvati:
            self.numerati()
        annotati = []
        for ricordo in salvati:
            numero = self.numeri.get(ricordo.id)
            annotati.append({"numero": numero, "id": ricordo.id, "testo": ricordo.testo})
            if DA_COMANDO.is_set():
                avvisa(ANNOTATO.format(testo=ricordo.testo, numero=numero), "cyan")
        return annotati

    def ricorda(self, frase: str) -> str:
        """La via sicura per salvare: nessuno interpreta la frase."""
        if not parole(frase):
            return "Dopo /ricorda scrivi che cosa devo ricordare. L'elenco lo mostra /ricordi."
        frase = frase_valida(frase)
        if puo_dire_un_segreto(frase):
            return SEGRETO_NON_SALVATO
        [ricordo] = self.persona.ricorda([frase])
        self.numerati()
        return ANNOTATO.format(testo=ricordo.testo, numero=self.numeri.get(ricordo.id))

    def dimentica_numeri(self, scritti: str) -> str:
        fatti = self.numerati()
        numeri = [int(numero) for numero in parole(scritti) if numero.isdigit()]
        if fatti.keys() >= set(numeri):
            return self.togli([fatti[numero] for numero in dict.fromkeys(numeri)], [])
        proposta = self.dimentica_argomento(scritti)  # può essere un numero che la persona ha detto
        if self.in_sospeso:
            return proposta
        ignoto = min(set(numeri) - fatti.keys())
        return f"Non ho cancellato niente: non c'è un fatto numero {ignoto}. Li mostra /ricordi."

    def proponi_tutto(self) -> str:
        if not self.persona.cartella.exists():
            return NIENTE_DA_CANCELLARE
        self.in_sospeso = self.togli_tutto
        return (
            f"Cancello tutto ciò che ho salvato su di te{quanto_c_e(self.persona)}?"
            f" {PER_CONFERMARE}"
        )

    def dimentica_argomento(self, argomento: str, ordinato: bool = False) -> str:
        """Propone i fatti che hanno più parole dell'argomento; senza argomento, l'ultimo."""
        if not self.persona.cartella.exists():
            return NIENTE_DA_CANCELLARE
        volute = set(radici(argomento))
        ricordi = self.persona.ricordi()
        in_comune = {r: len(volute.intersection(radici(r.testo))) for r in ricordi}
        massimo = max(in_comune.values(), default=0)
        scelti = [ricordo for ricordo in ricordi if 0 < in_comune[ricordo] == massimo]
        if not argomento:
            scelti = ricordi[-1:]
        messaggi = []
        for turno in storia(self.persona):
            if volute and volute.issubset(radici(turno["message"])):
                messaggi.append(turno["message"])
        if not (scelti or messaggi):
            return NESSUN_RICORDO_COSI

        self.in_sospeso = lambda: self.togli(scelti, messaggi)
        self.ordine_netto = ordinato and bool(volute) and (massimo == len(volute) or not scelti)
        proposta = elenco("Posso cancellare:", scelti)
        if messaggi:
            proposta += f"Messaggi che ne parlano, da cancellare: {len(messaggi)}.\n"
        return proposta + PER_CONFERMARE

    def togli(self, ricordi: list[Ricordo], messaggi: list[str]) -> str:
        with self.persona.lucchetto:
            presenti = {ricordo.id for ricordo in self.persona.ricordi()}
            ids = [ricordo.id for ricordo in ricordi if ricordo.id in presenti]
            if self.persona.cartella.exists():
                dimentica(self.persona, ids, messaggi)
        dimentica_le_righe_scritte()
        if not ricordi:
            return f"Ho cancellato i messaggi che ne parlavano: {len(messaggi)}."
        return elenco("Ho dimenticato:", ricordi).strip()

    def togli_tutto(self) -> str:
        _, detto = cancella_persona(self.persona, confermato=True)
        self.numeri = {}
        dimentica_le_righe_scritte()
        return detto


def dimentica_le_righe_scritte() -> None:
    """La cronologia di un programma che ci importa non è nostra, e resta."""
    if DA_COMANDO.is_set():
        svuota_cronologia()
