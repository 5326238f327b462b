"""Runs beside a copy of the script, and prints one JSON verdict a line: `ask.py JOB
FOLDER FILE`.
"""

import json
import sys
from datetime import date
from functools import partial
from pathlib import Path
from types import SimpleNamespace

from rapidfuzz import fuzz

sys.path.insert(0, str(Path.cwd()))

import reception_palestra as reception  # noqa: E402

NEARLY_THE_SAME = 90  # of 100


def lines_of(file):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines() if line.strip()]


def verdict(case, test):
    measures = reception.misura(case, test, solo_schede=False, con_risposte=True)
    notes = {"answerable": len(test) > 1, "rejected": case.motivo}
    return case.in_json() | measures | notes | {"to_read": reception.va_letta(case, test)}


def cards_with(fragment, cards):
    """A quote copied with another PDF reader can differ by a hyphen or a broken word."""
    if exact := [card for card in cards if reception.giusta(card, {"evidence": fragment})]:
        return exact
    whole = [card for card in cards if len(card.testo) >= NEARLY_THE_SAME / 100 * len(fragment)]
    return [card for card in whole if fuzz.partial_ratio(fragment, card.testo) >= NEARLY_THE_SAME]


def as_the_model(reply, cards):
    """The written reply, quoting the sentences that hold its evidence; and the passages that they
    are in.
    """
    sentences, sources = [], []
    for fragment in reception.come_lista(reply["evidence"]):
        for card in cards_with(fragment, cards)[:1]:
            sentences.append(reception.frase_piu_vicina(card, fragment))
            sources.append(card)
    return json.dumps({"frasi": sentences, "risposta": reply["risposta"]}), tuple(
        dict.fromkeys(sources)
    )


def questions(folder, file):
    """The model writes, and the desk answers."""
    crew = reception.crea_crew(cartella=folder)
    for test in reception.leggi_prove(file):
        crew.kickoff(inputs={"domanda": test["q"]})
        yield verdict(crew.banco.pratica, test)


def whole(folder, file):
    """A written reply takes the model's place, after the real search."""
    desk = reception.Banco(folder)
    desk.indicizza()
    for reply in lines_of(file):
        case = desk.prepara(reply["q"])
        desk.controlla(SimpleNamespace(raw=as_the_model(reply, desk.ricerca.schede)[0]))
        yield verdict(case, reception.leggi_prova(reply))


def check(folder, file):
    """The check alone, on written replies and the passages that they rest on."""
    desk = reception.Banco(folder)
    desk.leggi()
    desk.modello.verifica()
    settings = reception.Impostazioni(date.today(), desk.modello.spazio)
    reader = partial(reception.chiedi_si_o_no, desk.modello)
    for reply in lines_of(file):
        text, sources = as_the_model(reply, desk.ricerca.schede)
        question = reception.capisci(reply["q"], reception.Premesse(), desk.ricerca, settings)
        dossier = reception.Fascicolo(question, reception.Trovato(), sources)
        reason = reception.difetto(
            reception.leggi_bozza(text, dossier, []), dossier, reader, settings
        )
        yield reply | {"rejected": reason, "located": bool(sources)}


job, folder, file = sys.argv[1:]
for line in {"questions": questions, "whole": whole, "check": check}[job](folder, Path(file)):
    print(json.dumps(line), flush=True)
