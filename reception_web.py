# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = [
#     "flask", "waitress", "werkzeug",
#     # Le altre sono quelle di reception_palestra.py.
#     "crewai[tools]==1.15.21", "chromadb", "holidays", "httpx", "lancedb", "liteparse>=2.18,<3",
#     "lxml", "numpy", "ollama", "openai", "openpyxl", "pdfminer.six", "pdfplumber", "portalocker",
#     "posthog", "pydantic", "pypdfium2", "pystemmer", "python-dotenv>=1.2", "python-stdnum",
#     "rapidfuzz", "rich", "sentencex", "simplemma", "socksio",
# ]
# [tool.uv]
# exclude-newer = "2026-12-24T00:00:00Z"
# ///
"""La reception in una pagina web. Tienilo accanto a reception_palestra.py: la crew è la sua.

La pagina si apre solo da questo computer, perché il nome di un socio non è una password.
"""

from __future__ import annotations

import json
import logging
import os
import queue
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import flask
import waitress
from werkzeug.exceptions import HTTPException

try:
    import reception_palestra as reception
except ModuleNotFoundError as manca:
    if manca.name != "reception_palestra":
        raise
    raise SystemExit("Manca reception_palestra.py: copialo accanto a questo file.") from None

QUESTO_COMPUTER = "127.0.0.1"
PORTA = 8765
ESEMPI = [reception.DOMANDA, "A che ora aprite?", "Quali corsi fate?", "Come mi iscrivo?"]
RICHIESTE_APERTE = 32  # anche una domanda che aspetta il suo turno ne occupa una
MAX_RICHIESTA = 1_000_000  # in byte

Json = dict[str, Any]

app = flask.Flask(__name__, static_folder=None)
app.config["MAX_CONTENT_LENGTH"] = MAX_RICHIESTA


# ── La crew: ce n'è una sola, e risponde a una domanda alla volta ──

fila = ThreadPoolExecutor(max_workers=1)
ultimo_servito: list[object] = []  # la conversazione e il socio dell'ultima domanda


@cache
def il_banco() -> reception.Banco:
    return reception.Banco(chat=True)


@cache
def la_crew() -> Any:
    return reception.crea_crew(il_banco())


def rispondi(richiesta: Json, manda: Callable[[Json], None]) -> Json:
    banco = il_banco()
    chi = [richiesta.get("conversazione"), richiesta.get("socio")]
    if chi != ultimo_servito:  # chi arriva non deve trovare niente di chi c'era prima
        banco.cambia_socio(richiesta.get("socio"))
        ultimo_servito[:] = chi
    manda({"attesa": "Cerco nei documenti…"})

    def prima_del_modello(pratica: reception.Pratica) -> None:
        da_leggere = [scheda.in_json() for scheda in pratica.fonti[:1]]
        manda({"attesa": "Il modello scrive…", "schede": da_leggere})

    banco.anteprima = prima_del_modello
    banco.lezione = racconto = reception.Racconto()
    if banco.modello.acceso:
        reception.fai_la_domanda(la_crew(), richiesta["domanda"])  # qui c'è crew.kickoff
    else:
        banco.senza_modello(richiesta["domanda"])

    pratica = banco.pratica
    in_piu = {"risposta": pratica.risposta, "avviso": pratica.avviso, "respinta": pratica.motivo}
    return pratica.in_json() | in_piu | {"passi": racconto.passi}


# ── Le richieste della pagina. Nomi e domande non stanno mai nell'indirizzo, che il browser ricorda
# ──


@app.post("/domanda")
def domanda() -> flask.Response:
    """Un oggetto JSON per riga: prima a che punto è il lavoro, per ultima la risposta."""
    richiesta = letta("domanda")
    notizie: queue.Queue[Json] = queue.Queue()
    notizie.put({"attesa": "Aspetto il mio turno…"})

    def lavora() -> None:
        try:
            notizie.put(rispondi(richiesta, notizie.put))
        except Exception as errore:
            notizie.put({"errore": str(reception.spiegato(errore))})

    def righe() -> Iterator[str]:
        while True:
            notizia = notizie.get()
            yield json.dumps(notizia) + "\n"
            if "attesa" not in notizia:
                return

    fila.submit(lavora)
    return flask.Response(righe(), mimetype="application/x-ndjson")


@app.post("/ricordi")
def ricordi() -> Json:
    fatti = il_socio().ricordi("/persona")
    return {"ricordi": [{"id": fatto.id, "testo": str(fatto)} for fatto in fatti]}


@app.post("/dimentica")
def dimentica() -> Json:
    reception.dimentica(il_socio(), [letta("id")["id"]])
    return {"detto": "Ho dimenticato quel fatto."}


@app.post("/dimentica-tutto")
def dimentica_tutto() -> Json:
    _, detto = reception.cancella_persona(il_socio(), confermato=True)
    return {"detto": detto}


@app.post("/documenti")
def documenti() -> Json:
    return {"documenti": il_banco().letti()}


@app.post("/stato")
def stato() -> Json:
    modello = il_banco().modello
    note = [f"Modello: {modello.scelta}."] if modello.acceso else [reception.SENZA_MODELLO]
    return {"attivita": reception.ATTIVITA, "note": note + modello.cosa_esce(), "esempi": ESEMPI}


@app.get("/")
@app.get("/<any('stile.css', 'pagina.js'):file>")
def pagina(file: str = "") -> flask.Response:
    if file == "stile.css":
        return flask.Response(STILE, mimetype="text/css")
    if file == "pagina.js":
        return flask.Response(PROGRAMMA, mimetype="text/javascript")
    return flask.Response(PAGINA)


def letta(voce: str) -> Json:
    """Il JSON della richiesta, che deve avere un testo in questa voce."""
    richiesta = flask.request.get_json()
    if not isinstance(richiesta, dict) or not isinstance(richiesta.get(voce), str):
        raise reception.ErroreDiUso(f"Nella richiesta manca «{voce}».")
    if not isinstance(richiesta.get("socio"), str | None):
        raise reception.ErroreDiUso("Il nome del socio deve essere un testo.")
    return richiesta


def il_socio() -> reception.Persona:
    """Per vedere e cancellare i ricordi non serve il modello, né aspettare il turno."""
    return reception.Persona(letta("socio")["socio"], reception.Modello("nessuno"))


@app.errorhandler(Exception)
def in_caso_di_errore(errore: Exception) -> tuple[Json, int]:
    if not isinstance(errore, HTTPException):
        return {"errore": str(reception.spiegato(errore))}, 400
    if errore.code == 413:
        return {"errore": "Il testo è troppo lungo: scrivi da 1 a 2.000 caratteri."}, 413
    return {"errore": f"Richiesta rifiutata ({errore.code})."}, errore.code or 400


# ── La sicurezza: un altro sito, aperto nello stesso browser, non deve poter parlare con noi ──


@app.before_request
def solo_dalla_nostra_pagina() -> None:
    porta = flask.request.environ["SERVER_PORT"]
    nostri = [f"{nome}:{porta}".removesuffix(":80") for nome in (QUESTO_COMPUTER, "localhost")]
    host = flask.request.headers.get("Host")
    if host not in nostri or flask.request.origin not in (None, f"http://{host}"):
        flask.abort(403)


@app.after_request
def niente_rete_e_niente_copie(risposta: flask.Response) -> flask.Response:
    regole = "default-src 'self'; img-src data:; form-action 'none'; frame-ancestors 'none'"
    risposta.headers["Content-Security-Policy"] = regole
    risposta.headers["X-Content-Type-Options"] = "nosniff"
    risposta.headers["Cache-Control"] = "no-store"
    return risposta


def main() -> None:
    parser = reception.crea_parser(__doc__)
    parser.add_argument("--porta", metavar="N", type=int, default=PORTA, help=f"di serie {PORTA}")
    porta = parser.parse_args().porta
    if not 0 <= porta <= 65535:
        parser.error("--porta vuole un numero da 0 a 65535")
    try:
        server: Any = waitress.create_server(
            app, host=QUESTO_COMPUTER, port=porta, threads=RICHIESTE_APERTE
        )
    except OSError as errore:
        causa = f"Non posso usare la porta {porta} ({errore.strerror})"
        raise SystemExit(f"{causa}: scegline un'altra con --porta.") from None
    sys.stdin = open(os.devnull)  # una domanda al terminale lascerebbe la pagina in attesa
    logging.disable(logging.CRITICAL)  # gli errori li mostra la pagina
    print(f"Apri http://{QUESTO_COMPUTER}:{server.effective_port} (Ctrl-C per finire).", flush=True)
    server.run()
    os._exit(0)  # senza aspettare il modello: ciò che era salvato resta salvato


# ── La pagina ──

PAGINA = """<!doctype html>
<html lang="it">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Reception</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="stile.css">
<script src="pagina.js" defer></script>
<header>
  <h1 id="titolo">Reception</h1>
  <form id="scegli" autocomplete="off">
    <input id="nome" aria-label="Nome del socio" placeholder="Nome del socio" spellcheck="false">
    <button>Scegli</button>
    <button type="button" id="nessuno">Nessuno</button>
  </form>
  <p id="chi" role="status"></p>
  <nav aria-label="Sezioni">
    <button data-apre="domande">Domande</button>
    <button data-apre="ricordi">Ricordi</button>
    <button data-apre="documenti">Documenti</button>
  </nav>
</header>
<main>
  <p id="note" class="piccolo"></p>
  <p id="messaggio" role="alert"></p>
  <section id="domande">
    <div id="esempi" role="group" aria-label="Domande di esempio"></div>
    <div id="turni" role="log"></div>
    <form id="chiedi" autocomplete="off">
      <input id="testo" aria-label="Domanda" placeholder="Scrivi una domanda" spellcheck="false">
      <button class="pieno">Chiedi</button>
    </form>
  </section>
  <section id="ricordi" hidden></section>
  <section id="documenti" hidden></section>
</main>
<dialog id="conferma" aria-labelledby="che-cosa">
  <p id="che-cosa"></p>
  <button id="annulla" autofocus>Annulla</button>
  <button id="cancella" class="pericolo">Sì, cancella</button>
</dialog>
</html>"""

# Ogni testo entra nella pagina con append o textContent, mai con innerHTML: così resta testo.
PROGRAMMA = r"""
const $ = (id) => document.getElementById(id);
const ESITI = {
  risposta: "✓ Risposta controllata",
  estratto: "❝ La regola, com'è scritta",
  non_trovato: "? Non trovato",
  errore: "! Qualcosa non va",
};
let socio = null;
let conversazione = null;

function crea(tipo, classe, ...figli) {
  const elemento = document.createElement(tipo);
  elemento.className = classe;
  elemento.append(...figli.flat().filter(Boolean));
  return elemento;
}

function bottone(testo, azione, classe = "") {
  return Object.assign(crea("button", classe, testo), { onclick: azione });
}

async function invia(dove, dati = {}) {
  const body = JSON.stringify({ socio, conversazione, ...dati });
  const headers = { "Content-Type": "application/json" };
  const risposta = await fetch(dove, { method: "POST", headers, body }).catch(() => {
    throw Error("La reception non risponde: rilancia «uv run reception_web.py».");
  });
  if (!risposta.ok) throw Error((await risposta.json()).errore);
  return risposta;
}

// Se intanto è cambiato il socio, ciò che arriva è di un altro e non va mostrato.
async function leggi(dove, mostra, dati) {
  const mia = conversazione;
  try {
    const letto = await (await invia(dove, dati)).json();
    if (mia === conversazione) mostra(letto);
  } catch (errore) {
    if (mia === conversazione) $("messaggio").textContent = errore.message;
  }
}

function apri(sezione) {
  $("messaggio").textContent = "";
  for (const voce of document.querySelectorAll("[data-apre]")) {
    voce.ariaCurrent = voce.dataset.apre === sezione;
    $(voce.dataset.apre).hidden = voce.dataset.apre !== sezione;
  }
  if (sezione === "ricordi") mostraRicordi();
  if (sezione === "documenti") mostraDocumenti();
}

function ricomincia(nome) {
  socio = nome.trim() || null;
  conversazione = crypto.randomUUID();
  for (const id of ["turni", "ricordi", "che-cosa"]) $(id).replaceChildren();
  // Un campo nuovo, e non solo svuotato: se no Ctrl-Z riporterebbe ciò che c'era scritto.
  for (const id of ["nome", "testo"]) {
    $(id).replaceWith(Object.assign($(id).cloneNode(), { value: "" }));
  }
  $("esempi").hidden = false;
  $("chi").textContent = socio
    ? `Socio: ${socio}. Ciò che dice di sé viene conservato su questo computer.`
    : "Nessun socio: non conservo niente.";
  apri("domande");
  $("testo").focus();
}

// ── Domande ──

async function chiedi(domanda) {
  const esito = crea("div", "");
  const turno = crea("article", "", crea("p", "domanda", domanda), esito);
  $("esempi").hidden = true;
  $("turni").append(turno);
  $("testo").value = "";
  $("testo").focus();
  const mostra = (notizia) => {
    esito.replaceChildren(notizia.attesa ? inAttesa(notizia) : laRisposta(notizia));
    turno.scrollIntoView({ block: "start" });
  };
  try {
    const flusso = (await invia("/domanda", { domanda })).body;
    const lettore = flusso.pipeThrough(new TextDecoderStream()).getReader();
    let resto = "";
    for (let pezzo; !(pezzo = await lettore.read()).done; ) {
      const righe = (resto + pezzo.value).split("\n");
      resto = righe.pop();
      for (const riga of righe) mostra(JSON.parse(riga));
    }
  } catch (errore) {
    const interrotta = "Il collegamento si è interrotto: rilancia «uv run reception_web.py».";
    mostra({ errore: errore instanceof TypeError ? interrotta : errore.message });
  }
}

function inAttesa({ attesa, schede = [] }) {
  const intanto = schede.map((scheda) => laFonte(scheda, "Intanto, da"));
  return crea("div", "scheda attesa", crea("p", "etichetta", attesa), intanto);
}

function laRisposta(r) {
  if (r.errore) {
    const etichetta = crea("p", "etichetta", ESITI.errore);
    return crea("div", "scheda errore", etichetta, crea("p", "", r.errore));
  }
  const fissa = r.esito === "risposta" && !r.fonti.length; // un saluto, un comando
  const note = [
    r.esito === "estratto" && r.respinta && "La risposta del modello non ha superato il controllo.",
    r.esito === "estratto" && r.avviso,
    ...(r.avvisi ?? []),
    ...(r.annotati ?? []).map((fatto) => `Ho annotato «${fatto.testo}». Lo togli da Ricordi.`),
    ...(r.altri ?? []).map((altro) => `${altro.agente} (testo non controllato): ${altro.testo}`),
  ];
  return crea("div", `scheda ${fissa ? "fissa" : r.esito}`,
    !fissa && crea("p", "etichetta", ESITI[r.esito]),
    r.esito !== "estratto" && crea("p", "detto", r.risposta),
    r.fonti.map((fonte) => laFonte(fonte, "Fonte:")),
    r.forse_ti_serve && laFonte(r.forse_ti_serve, "Forse ti serve"),
    note.filter(Boolean).map((nota) => crea("p", "nota", nota)),
    r.passi.length > 0 &&
      crea("details", "", crea("summary", "", "Come ci sono arrivato"), r.passi.map(ilPasso)));
}

function dove({ file, articolo, pagina, riga }) {
  const posti = Object.entries({ "art.": articolo, "pag.": pagina, riga });
  return [file, ...posti.filter(([, n]) => n).map((posto) => posto.join(" "))].join(", ");
}

function laFonte(scheda, etichetta) {
  const pezzi = [];
  let resto = scheda.testo;
  const frasi = [...(scheda.frasi ?? [])].sort((a, b) => resto.indexOf(a) - resto.indexOf(b));
  for (const frase of frasi) {
    const inizio = resto.indexOf(frase);
    if (inizio < 0 || (frase === scheda.testo && !scheda.riga)) continue;
    pezzi.push(resto.slice(0, inizio), crea("mark", "", frase));
    resto = resto.slice(inizio + frase.length);
  }
  return crea("figure", "",
    crea("figcaption", "", `${etichetta} ${dove(scheda)}`), crea("blockquote", "", pezzi, resto));
}

function ilPasso({ titolo, righe, barre, prompt }) {
  const [prima, ...altre] = righe.map((riga) => crea("p", "piccolo", riga));
  return crea("div", "", crea("h2", "", titolo), prima,
    prompt && crea("blockquote", "piccolo", prompt), altre, barre.map(laBarra));
}

function laBarra(scheda) {
  const coseno = scheda.coseno === null ? "" : ` (coseno ${scheda.coseno.toFixed(2)})`;
  const misura = Object.assign(crea("meter", ""), { value: scheda.punteggio });
  const stella = scheda.scelta ? "★" : "☆";
  const testo = `${stella} ${scheda.punteggio.toFixed(2)}${coseno} ${scheda.testo}`;
  return crea("label", "barra piccolo", misura, crea("span", "", testo));
}

// ── Ricordi e documenti ──

function mostraRicordi() {
  if (!socio) return $("ricordi").replaceChildren("Scegli un socio per vedere che cosa ricordo.");
  leggi("/ricordi", ({ ricordi }) => {
    const voci = ricordi.map(({ id, testo }) => crea("li", "scheda", crea("span", "", testo),
      bottone("Dimentica", () => cancella(`Dimentico «${testo}»?`, "/dimentica", { id }))));
    const tutto = () => cancella(`Cancello tutto ciò che ho su ${socio}?`, "/dimentica-tutto");
    $("ricordi").replaceChildren(
      voci.length ? crea("ul", "", voci) : crea("p", "", `Di ${socio} non ricordo nessun fatto.`),
      bottone("Dimentica tutto", tutto, "pericolo"));
  });
}

function cancella(domanda, dove, dati) {
  $("che-cosa").textContent = `${domanda} Non si torna indietro.`;
  $("cancella").onclick = () => {
    $("conferma").close();
    leggi(dove, ({ detto }) => {
      ricomincia(socio); // anche le risposte già date potrebbero parlarne
      apri("ricordi");
      $("messaggio").textContent = detto;
      document.querySelector("[data-apre=ricordi]").focus();
    }, dati);
  };
  $("conferma").showModal();
}

function mostraDocumenti() {
  $("documenti").replaceChildren("Leggo i documenti…");
  leggi("/documenti", ({ documenti }) => $("documenti").replaceChildren(...documenti.map(ilFile)));
}

function ilFile({ file, schede, articoli, articoli_mancanti, tabelle, non_letto, brani }) {
  const righe = tabelle.map(({ righe, colonne }) =>
    `Tabella: righe ${righe}; colonne ${colonne.join(", ") || "senza nome"}`);
  if (articoli.length) {
    righe.unshift(`Articoli: ${articoli.length}, dal numero ${articoli[0]} al ${articoli.at(-1)}`);
  }
  const mancanti = articoli_mancanti.join(", ");
  const buchi = mancanti && `Nella numerazione mancano: ${mancanti}`;
  return crea("div", "scheda", crea("h2", "", file),
    righe.map((riga) => crea("p", "piccolo", riga)),
    [buchi, ...non_letto].filter(Boolean).map((avviso) => crea("p", "nota", avviso)),
    schede > 0 && crea("details", "",
      crea("summary", "", `Schede: ${schede}`), crea("div", "", brani.map((b) => laFonte(b, "")))));
}

// ── All'apertura ──

for (const voce of document.querySelectorAll("[data-apre]")) {
  voce.onclick = () => apri(voce.dataset.apre);
}
$("annulla").onclick = () => $("conferma").close();
$("nessuno").onclick = () => ricomincia("");
$("scegli").onsubmit = (evento) => {
  evento.preventDefault();
  ricomincia($("nome").value);
};
$("chiedi").onsubmit = (evento) => {
  evento.preventDefault();
  if ($("testo").value.trim()) chiedi($("testo").value);
};
addEventListener("pagehide", () => ricomincia(""));
ricomincia("");
invia("/stato").then(async (risposta) => {
  const { attivita, note, esempi } = await risposta.json();
  $("titolo").textContent = `Reception della ${attivita}`;
  $("note").textContent = note.join(" ");
  $("esempi").append(...esempi.map((esempio) => bottone(esempio, () => chiedi(esempio))));
}).catch((errore) => ($("note").textContent = errore.message));
"""

STILE = """
:root { --blu: #1d4e89; --riga: #d8dde5; --tenue: #566072; }
* { box-sizing: border-box; overflow-wrap: anywhere; }
[hidden], #messaggio:empty { display: none !important; }
body { margin: 0; background: #f4f6f9; color: #1b2330; font: 1rem/1.5 system-ui, sans-serif; }
header, main { padding: 1rem max(1rem, 50% - 24rem) 0; }
header { display: flex; flex-wrap: wrap; gap: .5rem 1rem; justify-content: space-between;
  align-items: center; background: var(--blu); color: white; }
h1 { margin: 0; font-size: 1.4rem; }
h2 { margin: .8rem 0 .2rem; font-size: 1rem; }
p { margin: .4rem 0; white-space: pre-wrap; }
#chi, nav { width: 100%; margin: 0; font-size: .9rem; }
form { display: flex; gap: .5rem; max-width: 100%; }
input, button { padding: .55rem .9rem; border: 1px solid #aab3c2; border-radius: .5rem;
  background: white; color: #1b2330; font: inherit; }
input { flex: 1; min-width: 0; }
button, summary { cursor: pointer; overflow-wrap: normal; }
:focus-visible { outline: 3px solid #e08a00; outline-offset: 1px; }
.pieno { background: var(--blu); color: white; }
.pericolo { border-color: #b42318; color: #b42318; }
nav button { border: 0; border-radius: .5rem .5rem 0 0; background: none; color: white; }
nav [aria-current=true] { background: #f4f6f9; color: var(--blu); font-weight: 600; }
#esempi { display: flex; flex-wrap: wrap; gap: .5rem; margin-top: 1rem; }
#esempi button { border-radius: 1.2rem; color: var(--blu); text-align: left; }
#chiedi { position: sticky; bottom: 0; padding: 1rem 0; background: #f4f6f9; }
.domanda { width: fit-content; max-width: 85%; margin: 1.2rem 0 .5rem auto; padding: .5rem 1rem;
  border-radius: 1rem 1rem .2rem; background: #dce7f6; }
.scheda { --colore: var(--riga); margin-bottom: .7rem; padding: .6rem 1rem; border-radius: .5rem;
  border: 1px solid var(--riga); border-left: .4rem solid var(--colore); background: white; }
.risposta { --colore: #1a7f4b; }
.estratto { --colore: var(--blu); background: #f3f7fd; }
.non_trovato { --colore: #96590a; background: #fffaf0; }
.errore { --colore: #b42318; background: #fef4f3; }
.attesa { --colore: var(--tenue); border-style: dashed; }
.etichetta { color: var(--colore); font-size: .9rem; font-weight: 700; }
.detto { font-size: 1.1rem; }
.piccolo, figcaption, summary { color: var(--tenue); font-size: .875rem; }
.nota, #messaggio { padding: .3rem .7rem; border-radius: .4rem; background: #fdf0d5; }
figure { margin: .7rem 0; }
blockquote { margin: .2rem 0; padding-left: .8rem; border-left: 2px solid var(--riga);
  white-space: pre-wrap; }
mark { background: #ffe98a; color: inherit; }
.barra { display: flex; gap: .6rem; align-items: center; }
.barra meter { flex: 0 0 6rem; }
.barra span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
ul { padding: 0; }
li { display: flex; gap: 1rem; justify-content: space-between; align-items: center; }
dialog { max-width: min(28rem, 90vw); border: 0; border-radius: .7rem; }
dialog::backdrop { background: #1b233088; }
"""

if __name__ == "__main__":
    main()
