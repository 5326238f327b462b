"""Incolla in fondo a ogni script i moduli di attrezzi/ che gli servono."""

import argparse
import ast
import re
import subprocess
import sys
from pathlib import Path

RADICE = Path(__file__).parents[1]
SCRIPT = ["reception_palestra.py", "memoria_demo.py"]
# Ognuno usa solo quelli che lo precedono.
PIANI = ["base", "modelli", "documenti", "memoria", "reception", "uscita", "vecchi_nomi"]
INIZIO = "# region Copiato da attrezzi/ con «python -m attrezzi.incolla»: modifica là, non qui.\n"
PIEDE = re.compile(r"(?ms)^# region.*^# endregion\n")


def nomi(nodo: ast.stmt) -> list[str]:
    """I nomi che un'istruzione definisce."""
    if isinstance(nodo, ast.FunctionDef | ast.ClassDef):
        return [nodo.name]
    if isinstance(nodo, ast.Assign):
        return [nome for meta in nodo.targets for nome in nomi_in(meta, ast.Store)]
    if isinstance(nodo, ast.AnnAssign):
        return nomi_in(nodo.target, ast.Store)
    return []


def nomi_in(albero: ast.AST, uso: type[ast.expr_context]) -> list[str]:
    """I nomi che vengono letti (Load) o assegnati (Store)."""
    tutti = [nodo for nodo in ast.walk(albero) if isinstance(nodo, ast.Name)]
    return [nodo.id for nodo in tutti if isinstance(nodo.ctx, uso)]


class Modulo:
    """Un file Python, diviso in ciò che importa e ciò che definisce."""

    def __init__(self, nome: str, testo: str) -> None:
        self.nome = nome
        self.righe = testo.split("\n")
        self.albero = ast.parse(testo)
        self.definizioni = [(nome, nodo) for nodo in self.albero.body for nome in nomi(nodo)]
        self.usa: list[str] = []
        self.importa: set[str] = set()
        self.per_i_tipi: set[str] = set()
        self.preambolo = self.albero.body[:1]  # la docstring e gli import
        for nodo in self.albero.body[1:]:
            if isinstance(nodo, ast.ImportFrom) and str(nodo.module).startswith("attrezzi."):
                self.usa.append(str(nodo.module))
            elif isinstance(nodo, ast.Import | ast.ImportFrom):
                self.importa |= uno_per_riga(nodo)
            elif isinstance(nodo, ast.If) and ast.unparse(nodo.test) == "TYPE_CHECKING":
                self.per_i_tipi.update(*map(uno_per_riga, nodo.body))
            else:
                continue
            self.preambolo.append(nodo)

    def corpo(self) -> str:
        """Il codice, tolto il preambolo."""
        tolte: set[int] = set()
        for nodo in self.preambolo:
            tolte.update(range(nodo.lineno, (nodo.end_lineno or nodo.lineno) + 1))
        tenute = [riga for n, riga in enumerate(self.righe, start=1) if n not in tolte]
        return "\n".join(tenute).strip()


def uno_per_riga(nodo: ast.stmt) -> set[str]:
    assert isinstance(nodo, ast.Import | ast.ImportFrom)
    da = f"from {nodo.module} " if isinstance(nodo, ast.ImportFrom) else ""
    return {f"{da}import {ast.unparse(nome)}" for nome in nodo.names}


def necessari(testa: Modulo, moduli: dict[str, Modulo]) -> list[Modulo]:
    """I moduli che la testa nomina, nel codice o in __all__, ognuno dopo quelli che usa."""
    voluti = set(nomi_in(testa.albero, ast.Load)) - set(nomi_in(testa.albero, ast.Store))
    voluti -= {n.arg for n in ast.walk(testa.albero) if isinstance(n, ast.arg)}
    for nodo in [nodo for nome, nodo in testa.definizioni if nome == "__all__"]:
        voluti |= {str(n.value) for n in ast.walk(nodo) if isinstance(n, ast.Constant)}
    voluti -= {nome for nome, _ in testa.definizioni}
    ordine: list[Modulo] = []

    def visita(nome: str, percorso: list[str]) -> None:
        if nome in percorso or any(piano(nome) > piano(altro) for altro in percorso):
            raise SystemExit(
                f"Gli import devono andare in un verso solo: {' → '.join([*percorso, nome])}."
            )
        if moduli[nome] not in ordine:
            for usato in moduli[nome].usa:
                visita(usato, [*percorso, nome])
            ordine.append(moduli[nome])

    for nome in sorted(moduli, key=lambda nome: (piano(nome), nome)):
        if voluti & dict(moduli[nome].definizioni).keys():
            visita(nome, [])
    return sorted(ordine, key=lambda modulo: piano(modulo.nome))


def piano(modulo: str) -> int:
    return PIANI.index(modulo.split(".")[1])


def incolla(script: Path, moduli: dict[str, Modulo]) -> str:
    """Lo script con il piede rifatto."""
    testo = script.read_text("utf-8")
    testa = Modulo(script.name, PIEDE.sub("", testo))
    usati = necessari(testa, moduli)
    importa = {riga for modulo in usati for riga in modulo.importa} - testa.importa
    per_i_tipi = {riga for modulo in usati for riga in modulo.per_i_tipi}
    per_i_tipi -= testa.per_i_tipi | importa
    dove: dict[str, str] = {}

    def definisci(nome: str, origine: str) -> None:
        if nome in dove:
            raise SystemExit(
                f"«{nome}» è definito due volte, in {dove[nome]} e in {origine}: rinominane uno."
            )
        dove[nome] = origine

    for riga in importa | per_i_tipi | testa.importa | testa.per_i_tipi:
        definisci(riga.split()[-1], f"«{riga}»")
    corpi = []
    for modulo in usati:
        for nome, _ in modulo.definizioni:
            definisci(nome, modulo.nome)
        scopo = str(ast.get_docstring(modulo.albero)).replace("\n\n", "\n").replace("\n", "\n# ")
        corpi.append(
            f"# ── {modulo.nome.replace('.', '/')}.py ──\n# {scopo}\n\n{modulo.corpo()}\n\n"
        )
    for nome in dict(testa.definizioni):
        definisci(nome, script.name)
    tipi = "".join(f"\n    {riga}" for riga in sorted(per_i_tipi))
    piede = "\n".join([*sorted(importa), f"\nif TYPE_CHECKING:{tipi}\n" if tipi else "", *corpi])
    for passo in (["check", "--select", "I", "--fix"], ["format"]):
        comando = [sys.executable, "-m", "ruff", *passo, "--quiet", "--stdin-filename", str(script)]
        piede = subprocess.run(
            comando, input=piede, stdout=subprocess.PIPE, encoding="utf-8", check=True
        ).stdout
    return PIEDE.sub(lambda _: f"{INIZIO}{piede}\n\n# endregion\n", testo)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--controlla", action="store_true", help="non scrive niente: fallisce se un piede è vecchio"
    )
    controlla = parser.parse_args().controlla
    moduli = {}
    for file in RADICE.glob("attrezzi/*/[!_]*.py"):
        nome = f"attrezzi.{file.parent.name}.{file.stem}"
        moduli[nome] = Modulo(nome, file.read_text("utf-8"))
    for script in (RADICE / nome for nome in SCRIPT):
        if (nuovo := incolla(script, moduli)) != script.read_text("utf-8"):
            if controlla:
                raise SystemExit(
                    f"Il piede di {script.name} è vecchio: lancia «uv run python -m"
                    " attrezzi.incolla»."
                )
            script.write_text(nuovo, "utf-8", newline="\n")


if __name__ == "__main__":
    main()
