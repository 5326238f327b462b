"""Erasure that never lies, and members who never wait for each other."""

import ctypes
import json
import os
import shutil
import threading

import pytest
from support.home import DATA, MEMORY, RECEPTION, reply
from support.server import default_reply

import memoria_demo as demo
import reception_palestra
from attrezzi.memoria.richieste import richiesta_di_oblio

OFF = {"MODEL": "nessuno"}
NICCOLO = "--socio", "Niccolò Rossi"
ERASERS = [[MEMORY, "dimentica", "--tutto", "--si"], [RECEPTION, "--azzera", "memory", "--si"]]
CHATS = [[RECEPTION, "--chat"], [MEMORY, "chat"]]


@pytest.mark.parametrize("erase", ERASERS)
def test_erasing_says_what_was_really_erased(bare, erase):
    bare.memory("ricorda", *NICCOLO, "Prendo il coumadin.")
    for near in ("Niccolo Rossi", "Rossi Niccolò", "Nicolò Rossi", "rossi"):
        assert "Niccolò Rossi" in bare.fails(*erase, "--socio", near) and bare.holding("coumadin")
    unknown = bare.run(*erase, "--socio", "Bruno Verdi")
    assert (
        "niente" in unknown.stdout + unknown.stderr
        and "Ho cancellato" not in unknown.stdout + unknown.stderr
    )
    done = bare.run(*erase, *NICCOLO)
    assert (
        "ricordi: 1" in done.stdout + done.stderr
        and [f for f in bare.data.rglob("*") if f.is_file()] == []
    )


def test_a_new_member_is_told_once_and_a_near_name_is_pointed_out(bare):
    first, second = (
        bare.run(RECEPTION, *NICCOLO, text).stderr for text in ("Ho il mensile.", "Ho un cane.")
    )
    assert (
        "cancella tutti i miei dati" in first
        and "somiglia" not in first
        and "cancella" not in second
    )
    assert (
        "somiglia a: Niccolò Rossi"
        in bare.run(MEMORY, "ricorda", "--socio", "Rossi Niccolo", "Ho un gatto.").stderr
    )


def test_a_host_program_gets_the_first_notice_in_the_answer(here):
    crew = reception_palestra.crea_crew(socio="Anna")
    first, second = (
        crew.kickoff(inputs={"domanda": text}).json_dict
        for text in ("Ho il mensile.", "Ho un cane.")
    )
    assert "cancella tutti i miei dati" in first["avvisi"][0] and "avvisi" not in second


def test_soci_lists_released_folders_as_well_as_they_allow_and_learns_their_names(bare):
    shutil.copytree(DATA / "release-1/memory", bare.data / "memory")
    niccolo, rita, unknown = bare.memory("soci")
    assert (niccolo["socio"], niccolo["fatti"], rita["socio"]) == (
        "Niccolò Rossi",
        8,
        "Rita D'Alvino",
    )
    assert niccolo["ultima_visita"].startswith("2026-") and unknown["socio"].startswith("socio-")
    assert len(bare.memory("esporta", "--socio", unknown["socio"])[0]["ricordi"]) == 2
    assert "Niccolò Rossi" in bare.fails(*ERASERS[0], "--socio", "Rossi Niccolo")
    bare.memory("ricorda", "--socio", "李", "Gioco a tennis.")
    assert [(member["socio"], member["fatti"]) for member in bare.memory("soci")][2] == ("李", 3)


@pytest.mark.parametrize(
    ("message", "understood"),
    [
        ("Dimentica quello che ho detto sul coumadin", (False, "coumadin")),
        ("per favore, dimentichi ciò che ho detto su Luca", (False, "luca")),
        ("dimentica quello che ho detto", (False, "")),
        ("Eliminate i miei dati personali, grazie", (True, "")),
        ("dimenticami", (True, "")),
        ("cancella tutto", (True, "")),
        ("puoi dimenticare il mio indirizzo?", None),
        ("ho dimenticato la password", None),
        ("dimentico sempre il lucchetto", None),
        ("non dimenticare che ho l'annuale", None),
        ("posso dimenticare il badge a casa?", None),
        ("chi dimentica il badge paga?", None),
        ("posso cancellare la prenotazione?", None),
        ("posso cancellare la data del corso?", None),
        ("cancella tutte le mie prenotazioni", None),
        ("cancellami dal corso di yoga", None),
    ],
)
def test_what_counts_as_a_plain_order(message, understood):
    assert richiesta_di_oblio(message) == understood


@pytest.mark.parametrize("chat", CHATS)
def test_forgetting_from_a_chat(home, server, chat):
    with home.start(*chat, *NICCOLO, "--json") as process:
        for message in ("Ho un cane.", "Ho perso il badge.", "Prendo il coumadin."):
            reply(process, message)
        server.forget()
        assert "«sì»" in reply(process, "Dimentica quello che ho detto sul coumadin")["risposta"]
        assert home.holding("coumadin")
        forgotten = reply(process, "sì")
        assert (forgotten["esito"], forgotten["fonti"]) == ("risposta", []) and server.chats == []
        assert "Prendo il coumadin." in forgotten["risposta"] and home.holding("coumadin") == []
        reply(process, "E il lucchetto?")
        assert "coumadin" not in server.prompts[0] and home.holding("badge")
        for answer, kept in (("no", True), ("Serve il lucchetto?", True), ("sì", False)):
            assert "«sì»" in reply(process, "cancellate tutti i miei dati")["risposta"]
            assert home.holding("cancellate") == []
            reply(process, answer)
            assert bool(home.holding("cane")) == kept
    assert list((home.data / "memory").iterdir()) == []


def test_a_single_request_to_erase_everything_needs_si(bare):
    bare.memory("ricorda", *NICCOLO, "Prendo il coumadin.")
    assert "--si" in bare.fails(RECEPTION, *NICCOLO, "cancella i miei dati") and bare.holding(
        "coumadin"
    )
    assert "Ho cancellato" in bare.ask(*NICCOLO, "--si", "cancella i miei dati")["risposta"]
    assert bare.holding("coumadin") == []


@pytest.mark.parametrize("command", [*CHATS, [MEMORY, "crew", "farmaci"]])
def test_erased_while_the_model_writes_stays_erased(home, server, command):
    def erase_then_reply(body):
        home.run(*ERASERS[0], *NICCOLO)
        return default_reply(body) if "response_format" in body else "Prendi il coumadin."

    home.memory("ricorda", *NICCOLO, "Ho un cane.", env=OFF)
    server.replies = [erase_then_reply, default_reply]
    home.run(*command, *NICCOLO, stdin="Prendo il coumadin.\n")
    assert list((home.data / "memory").iterdir()) == []


def test_an_open_reception_drops_a_sentence_erased_elsewhere(home, server):
    with home.start(RECEPTION, "--chat", "--json", *NICCOLO) as chat:
        [fact] = reply(chat, "Prendo il coumadin.")["ricordi"]
        home.memory("dimentica", *NICCOLO, fact["id"])
        reply(chat, "E il lucchetto?")
    assert "coumadin" not in server.prompts[-1]


def test_importing_another_persons_export_names_both(bare):
    bare.memory("ricorda", *NICCOLO, "Ho un cane.")
    file = bare.write("a.json", bare.run(MEMORY, "esporta", *NICCOLO).stdout)
    warning = bare.run(MEMORY, "importa", file, "--socio", "Bruno").stderr.splitlines()[0]
    assert "Niccolò Rossi" in warning and "Bruno" in warning
    assert bare.run(MEMORY, "importa", file, "--socio", "niccolò rossi").stderr == ""


def test_an_emptied_archive_is_named_and_can_still_be_erased(bare):
    bare.memory("ricorda", *NICCOLO, "Ho un cane.")
    [archive] = bare.data.rglob("archivio.db")
    archive.write_bytes(b"")
    for command in (["cerca", "cane"], ["ricorda", "Ho un gatto."], ["esporta"]):
        assert "archivio.db (è vuoto" in bare.fails(MEMORY, *command, *NICCOLO)
    assert archive.read_bytes() == b"" and bare.memory("soci")[0]["fatti"] is None
    bare.run(*ERASERS[0], *NICCOLO)
    assert not archive.exists()


def test_a_hung_embedder_holds_no_lock_and_its_late_vectors_are_not_kept(home, server):
    waiting, erased = threading.Event(), threading.Event()
    server.fault = lambda path, body: (
        (waiting.set(), erased.wait(100), None)[2] if path == "/api/embed" else None
    )
    home.memory("ricorda", "--socio", "Bruno", "Ho un cane.", env=OFF)
    with home.start(MEMORY, "ricorda", *NICCOLO, "Prendo il coumadin.") as hung:
        assert waiting.wait(100)
        for who in (("--socio", "Bruno"), NICCOLO):
            home.run(*ERASERS[0], *who, timeout=30)
        erased.set()
        hung.communicate()
    assert list((home.data / "memory").iterdir()) == []


def test_a_member_opens_inside_another_ones_lock_or_their_own(here):
    anna, again, bruno = (
        demo.Persona(name, demo.Modello("nessuno")) for name in ("Anna", "anna", "Bruno")
    )
    with anna.lucchetto:
        assert bruno.ricorda(["Ho un cane."]) and again.ricorda(["Ho un gatto."])
        assert here.memory("esporta", "--socio", "Bruno", timeout=30)[0]["ricordi"]


@pytest.mark.parametrize(
    "error", [(500, "failed to encode response: json: unsupported value: NaN"), (400, "bad input")]
)
def test_a_fact_that_the_embedder_rejects_is_still_found_by_its_words(here, server, error):
    server.fault = lambda path, body: (
        (error[0], {"error": error[1]}) if "zzz" in str(body.get("input")) else None
    )
    person = demo.Persona("Anna", demo.Modello())
    demo.ricorda(person, ["Ho un cane.", "Il mio armadietto è zzz.", "Gioco a tennis."])
    assert (
        demo.cerca(demo.Persona("Anna", demo.Modello()), "armadietto")[0].testo
        == "Il mio armadietto è zzz."
    )
    server.fault = lambda path, body: (500, {"error": "no memory"}) if "input" in body else None
    with pytest.raises(demo.Errore, match="no memory"):
        demo.ricorda(person, ["Ho un gatto."])


def test_esporta_works_on_a_read_only_folder(bare):
    def without_roots_override():
        if os.geteuid() == 0:
            assert ctypes.CDLL(None).prctl(24, 1, 0, 0, 0) == 0  # PR_CAPBSET_DROP, CAP_DAC_OVERRIDE

    shutil.copytree(DATA / "release-1/memory", bare.data / "memory")
    for file in [bare.data, *bare.data.rglob("*")]:
        file.chmod(0o555)
    exported = bare.memory("esporta", *NICCOLO, preexec_fn=without_roots_override)
    assert exported == [
        json.loads((DATA / "release-1/exports.json").read_text("utf-8"))["Niccolò Rossi"]
    ]
    assert "permessi" in bare.fails(
        MEMORY, "ricorda", *NICCOLO, "Ho un cane.", preexec_fn=without_roots_override
    )


@pytest.mark.parametrize("model", ["nessuno", "ollama/chat"])
def test_what_a_member_said_leads_to_their_price_and_ten_facts_are_the_most(home, model):
    shutil.copy(DATA / "palestra/listino.csv", home.knowledge / "prezzi.csv")
    home.rules.unlink()
    home.memory("ricorda", *NICCOLO, "Ho il trimestrale.", env=OFF)
    first = home.ask(*NICCOLO, "quanto costa rinnovare?", env={"MODEL": model})
    assert "Trimestrale" in first["schede"][0]["testo"]
    home.memory("ricorda", *NICCOLO, *(f"Ho la medaglia {n}." for n in range(20)), env=OFF)
    assert (
        len(home.ask(*NICCOLO, "Dove metto la medaglia 3?", env={"MODEL": model})["ricordi"]) == 10
    )


@pytest.mark.parametrize("chat", CHATS)
def test_a_model_gets_every_fact_when_they_all_fit(home, chat):
    facts = ["Sono celiaca.", *(f"Ho vinto le gare del {2000 + n}." for n in range(9))]
    home.memory("ricorda", *NICCOLO, *facts, env=OFF)
    [answer] = home.lines(*chat, *NICCOLO, stdin="Dopo le gare che cosa mangio al bar?")
    assert [fact["testo"] for fact in answer["ricordi"]] == facts
