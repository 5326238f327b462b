"""What the member is told: by a real chat model, and by the check on written replies."""

import json
import sys

from support.home import DATA, ROOT

from attrezzi.base.giorni import per_esteso
from attrezzi.base.punteggi import IndiceParole
from attrezzi.documenti.frasi import frasi_della_scheda
from attrezzi.documenti.lettura import leggi_documento
from attrezzi.reception.controllo import invenzioni
from attrezzi.uscita.prova import giusta

ASK = """
import json, sys
from pathlib import Path
import reception_palestra as reception

crew = reception.crea_crew(cartella=sys.argv[1])
for test in reception.leggi_prove(Path(sys.argv[2])):
    answer = crew.kickoff(inputs={"domanda": test["q"]}).json_dict
    useful, misleading = reception.utile_o_fuorviante(crew.banco.pratica, test)
    verdict = {"answerable": len(test) > 1, "useful": useful, "misleading": misleading}
    print(json.dumps(answer | verdict | {"rejected": crew.banco.pratica.motivo}), flush=True)
"""
SETS = {"aurora.risposte.jsonl": ROOT / "knowledge", "palestra.risposte.jsonl": DATA / "palestra"}
OTHER = {"piscina.risposte.jsonl": DATA / "piscina"}


def real_answers(home, sets=SETS):
    """Each question's answer with the verdict of `--prova`. They go to stderr too, to be read."""
    for questions, folder in sets.items():
        with home.start("-c", ASK, folder, DATA / questions, stderr=None) as process:
            for answer in map(json.loads, process.stdout):
                verdict = "MISLEADING" if answer["misleading"] else "useful" if answer["useful"] else "USELESS"
                sources = [source["frase"] for source in answer["fonti"]]
                shown = answer["risposta"] if answer["esito"] == "risposta" else answer["esito"]
                print(f"{verdict}: {answer['domanda']} -> {shown} {sources} {answer['rejected']}", file=sys.stderr)
                yield answer
        assert process.returncode == 0


def written_replies():
    """The shares of right and of wrong replies that pass the check, sums aside."""
    cards = [card for file in sorted((DATA / "palestra").iterdir()) for card in leggi_documento(file, file.name).schede]
    index, passed = IndiceParole(per_esteso(card.da_indicizzare) for card in cards), {True: [], False: []}
    for reply in map(json.loads, (DATA / "palestra.repliche.jsonl").read_text("utf-8").splitlines()):
        card = next(card for card in cards if giusta(card, reply))
        sentence = next((s for s in frasi_della_scheda(card) if giusta(card._replace(testo=s), reply)), "")
        if reply["kind"] != "sum_difference":
            reason = invenzioni(reply["risposta"], [card], index.senza_refusi(reply["q"]), sentence, index)
            passed[reply["giusta"]].append(not reason)
    return [sum(passed[right]) / len(passed[right]) for right in (True, False)]
