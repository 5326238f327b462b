"""Il controllo sul senso: confronta le parole della risposta con quelle della fonte e degli altri documenti."""

from __future__ import annotations

import re

from attrezzi.base.giorni import MESI, con_i_giorni, giorni_in, per_esteso
from attrezzi.base.numeri import DURATA, MINUTI, NON_NUMERI, in_cifre, in_minuti, numeri
from attrezzi.base.parole import parole, piene, radici
from attrezzi.base.punteggi import IndiceParole
from attrezzi.documenti.frasi import proposizioni
from attrezzi.memoria.confidenze import PREPOSIZIONI
from attrezzi.reception.cifre import NEGAZIONE
from attrezzi.reception.domande import alternative, domanda_chiusa, nomi_ignoti

DIVIETO = re.compile(r"(?i)\b(non?|né|nessun\w?|mai|vietat\w|divieto|proibit\w|esclus[oaie]|chius[oaie])\b")
FINTO_DIVIETO = (
    r"(?i)\b(non (più|oltre|meno|super\w+|inferior\w|serve|occorre|si paga)|(purché|se|per) non|non \w+[aiu]t[oaie])\b"
)
RISERVA = re.compile(r"(?i)\b(?:solo|soltanto|solamente|esclusivamente|unicamente|riservat\w)\b([^,;.:]*)")
OBBLIGO = r"(?i)\b(serv\w+|dev\w+|bisogna|occorre|va|vanno|necessari\w|obbligatori\w|solo|previ[ao]|dopo aver|purché)\b"
PER_TUTTI = r"(?i)\b(qualunque|qualsiasi|tutt[ie])\b(?! (i |le |gli )?(giorn|or[ae]|ser[ae]|mes|ann|moment))"
CAMBIA_CASO = r"[;:]\s|,\s(?=mentre|ma\b|tranne|salvo|fatta)"
SOGLIA = r"(?:(minim|almeno|oltre)|massim|fino a|entro|non più di|non supera)\D{0,40}"


def tono(risposta: str) -> str:
    """«sì» o «no», se la risposta comincia dicendolo; se no niente."""
    inizio = re.sub(r"(?i)^\W*(ciao|buon\w+|mi (di)?spiace|purtroppo)\W*", "", risposta.lstrip("*_ "))
    if re.match(r"(?i)(s[ìí]|si'|si(?=\W*$|[,.!:])|certo|certamente|esatto|esattamente|confermo|yes)(?!\w)", inizio):
        return "sì"
    return "no" if DIVIETO.search(re.sub(FINTO_DIVIETO, "", "".join(proposizioni(inizio)[:1]))) else ""


def vieta(testo: str) -> bool:
    testo = re.sub(r"(?i)\bnon (?=ammess|consentit|permess|inclus|compres|accettat)", "no ", testo)
    return bool(DIVIETO.search(re.sub(FINTO_DIVIETO, "", testo)))


class Confronto:
    """Una risposta accanto alla sua fonte. `caso` è la domanda, con ciò che il socio ha detto di sé."""

    def __init__(self, risposta: str, testi: list[str], frasi: list[str], domanda: str, caso: str) -> None:
        self.risposta, self.frase, self.frasi, self.domanda = risposta, frasi[0], frasi, domanda
        self.testo, self.tono = " \n".join(testi), tono(risposta)
        self.dette, self.chieste = piene(per_esteso(con_i_giorni(risposta))), piene(per_esteso(domanda))
        self.fonte, self.decisive = piene(per_esteso(self.testo)), piene(per_esteso(self.frase))
        self.caso = self.chieste | piene(caso)
        self.dice_si = self.tono == "sì" or (
            not self.tono and domanda_chiusa(domanda) and bool(self.dette & self.fonte)
        )
        self.titoli = self.fonte - piene(per_esteso(" ".join(frasi)))

    def regola_spostata(self, documenti: IndiceParole | None) -> str:
        """La risposta parla di un giorno, di un abbonamento o di un servizio che la fonte non nomina."""
        nominati = giorni_in(con_i_giorni(self.risposta)) | set(parole(in_cifre(self.risposta))) & set(MESI)
        ammessi = giorni_in(self.testo) | set(parole(in_cifre(self.testo)))
        if self.tono == "no" or not giorni_in(self.testo):
            ammessi |= giorni_in(self.domanda) | set(parole(self.domanda))
        elif len(chiesti := giorni_in(self.domanda)) == 1:
            nominati |= chiesti
        if estranei := nominati - ammessi:
            return f"le schede citate non parlano di {min(estranei)}"
        detti, chiesti = giorni_in(con_i_giorni(self.risposta)), giorni_in(self.domanda)
        if self.tono != "no" and detti and chiesti and not detti & chiesti:
            return f"la domanda non era su {min(detti)}"
        if self.tono == "no" or not documenti:
            return ""
        if not re.search(PER_TUTTI, self.frase) and (self.tono or not re.search(r"\baltr[ie]\b", self.frase)):
            for radice in sorted((self.dette - self.fonte | self.caso) - self.decisive - self.titoli):
                if alternative(documenti, radice, self.decisive - self.caso):
                    return f"la frase citata non parla di «{radice}…», ma di altro"
        ignote = nomi_ignoti(self.domanda, documenti) - self.fonte
        riprese = ignote & self.dette if len(self.dette & self.fonte) > 1 else ignote
        if riprese and len(riprese) >= len(self.chieste & self.fonte) and any(numeri(self.risposta)):
            return f"i documenti non parlano di «{min(riprese)}…»"
        if ignote and self.tono and not (self.chieste | self.dette) & self.fonte:
            return f"i documenti non parlano di «{min(ignote)}…»"
        return ""

    def condizione_inventata(self) -> str:
        for pezzo in re.split(r"[.;:!?](?!\d)|,\s|\sma\s", self.risposta):
            nuove = piene(pezzo) - self.fonte - self.caso
            if len(nuove) >= (2 if self.tono != "no" and re.search(OBBLIGO, pezzo) else 4):
                return f"le schede citate non dicono «{pezzo.strip()}»"
        return ""

    def si_su_un_divieto(self) -> str:
        """Un sì, detto o sottinteso, dove la fonte vieta."""
        if self.tono == "no" or not (self.tono or self.dette & (self.chieste | self.fonte)):
            return ""
        pezzi = [pezzo for frase in self.frasi for pezzo in re.split(CAMBIA_CASO, frase)]
        in_comune = {pezzo: piene(per_esteso(pezzo)) & (self.caso | self.dette) for pezzo in pezzi}
        vicino = max((pezzo for pezzo in pezzi if pezzo in self.frase), key=lambda pezzo: len(in_comune[pezzo]))
        for ripetuto in re.findall(r"(?i)\bnon \w{5,}", self.risposta):  # come «certificato non agonistico»
            vicino = vicino.replace(ripetuto, "")
        if vieta(vicino) and (self.tono or not vieta(self.risposta)):
            return "la frase citata vieta, e la risposta permette"
        if vieta(self.risposta) or (not self.tono and NEGAZIONE.search(self.risposta)):
            return ""
        for pezzo, sue in in_comune.items():
            if vieta(pezzo) and pezzo not in self.frase and sue - self.decisive and len(sue) > 2 - self.dice_si:
                return "un'altra frase della scheda vieta proprio questo caso"
        return ""

    def si_oltre_un_limite(self) -> str:
        """Un sì dove la fonte riserva la cosa ad altri, pone una soglia o dà un altro prezzo."""
        if not self.dice_si:
            return ""
        if self.tono and {n for n in numeri(self.domanda) if n[1] == "prezzo"} - set(numeri(self.testo)):
            return "il prezzo della domanda non è quello delle schede citate"
        for riserva in [] if vieta(self.risposta) else RISERVA.findall(self.frase):
            # In «solo il semestrale e l'abbonamento annuale» conta l'ultima parola di ogni voce.
            a_chi = re.split(rf"(?i) (?:può|\w+[ao]no|è|si|che|{PREPOSIZIONI}) ", " ".join(riserva.split()) + " ")[0]
            voci = {radice for voce in re.split(" [eo] ", a_chi) for radice in radici(voce)[-1:]} & piene(a_chi)
            if voci and not voci & (self.caso | self.dette) and not re.match(r"un|la prima|\d", in_cifre(a_chi)):
                return f"la frase citata vale solo per questo: {a_chi.strip()}"
        for soglia in re.finditer(SOGLIA + DURATA.pattern, in_cifre(self.frase)) if self.tono else []:
            e_un_minimo, limite = soglia[1], int(soglia[2]) * MINUTI[soglia[3]]
            for durata in DURATA.finditer(in_cifre(NON_NUMERI.sub(" ", self.domanda))):
                oltre = in_minuti(durata) < limite if e_un_minimo else in_minuti(durata) > limite
                if oltre and (durata[2] == "ann") == (soglia[3] == "ann"):  # un'età non è una durata
                    return f"{durata[0]} non rispetta la soglia della frase citata"
        return ""

    def no_senza_divieto(self) -> str:
        """Un no ha bisogno di un divieto, di un limite, o di una regola fatta per un altro caso."""
        if self.tono != "no":
            return ""
        altrove = self.caso & self.fonte - self.decisive
        for frase in self.frasi[1:]:
            sue = piene(per_esteso(frase))
            if not vieta(frase) and altrove & sue and len(sue & self.caso) > len(self.decisive & self.caso):
                return "un'altra frase della scheda parla proprio di questo caso, e non vieta"
        limita = RISERVA.search(self.frase) or any(numeri(self.frase))
        in_tema = (self.chieste | self.dette) & self.fonte or any(numeri(self.risposta))
        if not vieta(self.frase) and not (in_tema and (limita or self.chieste - self.fonte)):
            return "la frase citata non vieta niente"
        return ""
