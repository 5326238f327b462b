"""Records what the scripts in a folder offer and store: `python tests/release/record.py FOLDER
TARGET`.
"""

import importlib
import inspect
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.home import MEMORY, RECEPTION, Home  # noqa: E402
from support.server import ModelServer  # noqa: E402

SHARED = (
    "Errore ErroreDiUso Modello Persona Ricordo carica_env casa conta_token crea_crew detto_di_se"
    " importa_crewai"
)
NAMED = {
    "reception_palestra": f"""{SHARED} indirizzo main prepara_crewai Banco Pratica
        Ricerca Riga Scheda Schedario articoli_nominati azzera calcola_embedding
        come_in_excel crea_knowledge invenzioni leggi_righe scegli taglia valore
        vicinanza""",
    "memoria_demo": f"""{SHARED} indirizzo main prepara_crewai annota_turno archivia
        cambia_preferenze cerca dimentica dividi esporta importa leggi_taccuino
        modifica_taccuino riassumi ricorda rispondi storia""",
}
MEMBERS = ["Niccolò Rossi", "Rita D'Alvino", "李", None]


def parameters(function):
    return [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(function).parameters.values()
    ]


def signatures(script):
    module, found = importlib.import_module(script), {}
    for name in NAMED[script].split():
        thing = getattr(module, name)
        found[name] = [] if name.startswith("Errore") else parameters(thing)
        for method, function in vars(thing).items() if inspect.isclass(thing) else ():
            if inspect.isfunction(function) and not method.startswith("_"):
                found[f"{name}.{method}"] = parameters(function)
    return found


def record(folder, target, home, server):
    exports = {}
    for name in MEMBERS:
        who = ["--socio", name] if name else []
        home.memory("preferenze", *who, "--lunghezza", "corto", "--argomento", "età")
        home.memory(
            "ricorda", *who, "Ho il trimestrale.", f"Il mio armadietto è il {len(exports)}."
        )
        if name == MEMBERS[0]:
            home.memory("chat", *who, stdin="".join(f"Ho {n} medaglie.\n" for n in range(6)))
            server.replies = [
                "Il nuoto allena il dorso.",
                "Entra in acqua piano.",
                "- Dormire aiuta.",
            ]
            home.memory("crew", *who, "il nuoto")
            home.memory("riassumi", *who, home.write("sonno.txt", "Un testo sul sonno."))
        [exports[name or ""]] = home.memory("esporta", *who)
    shutil.copytree(home.data / "memory", target / "memory")
    commands = re.findall(
        r"(?m)^    (\w+)\s", home.run(MEMORY, "--help").stdout.split("COMANDO\n")[-1]
    )
    helps = [[RECEPTION], *([MEMORY, command] for command in commands)]
    flags = {
        " ".join(c): sorted(set(re.findall(r"--[a-z]+", home.run(*c, "--help").stdout)))
        for c in helps
    }
    sys.path.insert(0, str(folder))
    offered = {"flags": flags, "signatures": {script: signatures(script) for script in NAMED}}
    for name, content in {"exports": exports, "offered": offered}.items():
        text = re.sub(r"\n {4,}", "", json.dumps(content, ensure_ascii=False, indent=1))
        (target / f"{name}.json").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    folder, target = map(Path, sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        server = ModelServer()
        home = Home(Path(scratch), MODEL="ollama/chat", EMBEDDER="embed", OLLAMA_HOST=server.url)
        for script in (RECEPTION, MEMORY):
            shutil.copy(folder / script, scratch)
        record(folder, target, home, server)
