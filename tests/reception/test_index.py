"""The index follows the folder, and embeds only what changed."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import office
from support.home import DATA, RECEPTION, Home, reply
from support.server import DROP

import reception_palestra as reception

COLD = 6 + 10 + 1  # the passages, the sentences of those that have several, and the question


def search(question="ospite", **options):
    """One question by a new desk, as a new run would ask it."""
    desk = reception.Banco(**options)
    desk.indicizza()
    return desk.prepara(question).schede


def edit(file, old, new):
    before = file.stat()
    file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_a_warm_run_embeds_the_question_and_an_edit_its_article(home, server):
    home.ask("ospite")
    assert len(server.embedded) == COLD
    server.forget()
    home.ask("ospite")
    assert server.embedded == ["ospite"]
    server.forget()
    edit(home.rules, "paga 8 euro", "paga 9 euro")
    home.ask("ospite")
    article, sentence, question = server.embedded
    assert sentence.startswith("Portare un ospite") and question == "ospite"
    assert (
        article.startswith("Art. 3")
        and "paga 9 euro" in server.prompts[0]
        and "paga 8 euro" not in server.prompts[0]
    )
    assert home.holding("paga 8 euro") == []


def test_a_rule_inside_a_long_article_is_found_by_its_own_vector(here):
    others = "Servono scarpe pulite, asciugamano personale, borraccia chiusa, lucchetto robusto."
    here.rules.write_text(
        f"Art. 1 - Varie. {others} Parcheggiano gratis.\n"
        "Art. 2 - Fornitori. Parcheggiano gratis camion grandi."
    )
    desk, question = reception.Banco(), "Parcheggiano gratis"
    desk.indicizza()
    whole, vector = desk.ricerca.vicine(question), desk.modello.vettore(question)
    scores = desk.ricerca.per_significato(question)
    assert whole[0] @ vector < whole[1] @ vector and scores[0] > scores[1]


def test_a_deleted_file_leaves_the_index(here):
    extra = here.write("knowledge/sala/sauna.TXT", "La sauna apre alle 16.")
    assert search("sauna")[0].file == "sala/sauna.TXT"
    extra.unlink()
    assert {passage.file for passage in search("sauna")} == {"regolamento.txt"}
    assert here.holding("sauna") == []


def test_an_interrupted_run_resumes(here, server):
    server.fault = lambda path, body: (
        DROP if path == "/api/embed" and len(server.batches) == 2 else None
    )
    with pytest.raises(reception.Errore):
        search(cartella=DATA / "palestra")
    server.fault = lambda path, body: None
    search(cartella=DATA / "palestra")
    assert (
        max(map(len, server.batches)) == 16
        and len(server.embedded) == len(set(server.embedded)) == 145
    )


@pytest.mark.parametrize("change", ["name", "weights"])
def test_another_embedder_of_the_same_size_needs_no_reset(here, server, change):
    search()
    server.forget()
    if change == "name":
        os.environ["EMBEDDER"] = "other-embed"
    else:
        server.models["embed"]["digest"] = "new"
    assert search("lucchetto")[0].articolo == "5" and len(server.embedded) == COLD


@pytest.mark.parametrize(
    ("embedder", "document", "query"),
    [
        ("", "search_document: ", "search_query: "),
        ("embeddinggemma", "title: none | text: ", "task: search result | query: "),
    ],
)
def test_each_embedder_gets_its_prefixes(here, server, embedder, document, query):
    os.environ["EMBEDDER"] = embedder
    search()
    assert (
        all(text.startswith(document) for text in server.embedded[:-1])
        and server.embedded[-1] == query + "ospite"
    )


def test_text_too_long_for_the_embedder_is_embedded_in_halves(here, server):
    too_long = 400, {"error": "the input length exceeds the context length"}
    server.fault = lambda path, body: (
        too_long if max(map(len, body.get("input", [""]))) > 120 else None
    )
    assert search("lucchetto")[0].articolo == "5"
    assert "non può portare ospiti" in "".join(server.embedded)


def test_each_folder_has_its_own_index(here, server):
    other = here.write("altrove/knowledge/a.txt", "L'ospite entra gratis.").parent
    search()
    assert [passage.file for passage in search(cartella=other)] == ["a.txt"]
    server.forget()
    search()
    assert server.embedded == ["ospite"]


def test_an_unchanged_pdf_or_workbook_is_not_parsed_again(here, monkeypatch):
    office.pdf(here.knowledge / "a.pdf", "La sauna apre alle 16.")
    office.workbook(here.knowledge / "b.xlsx", Prezzi=[["Voce", "Euro"], ["Sauna", 5]])
    cold = search("sauna")
    edit(here.rules, "Orari", "Orari estivi")
    for suffix in (".pdf", ".xlsx"):
        monkeypatch.setitem(reception.LETTORI, suffix, None)
    assert [p.testo for p in search("sauna")[:2]] == [p.testo for p in cold[:2]]


@pytest.mark.parametrize("damage", [b"", b"\xff" * 5000])
@pytest.mark.parametrize("pattern", ["*.sqlite3", "*.bin", "*.json", "*"])
def test_a_damaged_index_is_rebuilt(home, pattern, damage):
    before = home.ask("--cerca")
    files = [file for file in home.data.rglob(pattern) if file.is_file()]
    for file in files:
        file.write_bytes(damage)
    assert files and home.ask("--cerca") == before


def test_a_large_index_stays_warm_and_is_rebuilt_where_chroma_would_crash(home, server):
    # Past a thousand vectors, Chroma reads them from files that it does not check.
    home.rules.write_text("\n".join(f"Art. {n} - Regola {n}abcd." for n in range(1, 1100)))
    before = home.ask("--cerca", "777abcd")
    server.forget()
    for _ in range(2):
        assert home.ask("--cerca", "777abcd")["fonti"] == before["fonti"]
    assert server.embedded == ["777abcd"] * 2
    [vectors] = home.data.rglob("data_level0.bin")
    vectors.write_bytes(b"\x7f" * vectors.stat().st_size)
    assert home.ask("--cerca", "777abcd")["fonti"] == before["fonti"]


def test_a_damaged_kickoff_database_is_replaced(home):
    home.write(".crewai/latest_kickoff_task_outputs.db", b"\xff" * 5000)
    assert home.ask()["esito"] == "risposta"


def test_reset_memories_erases_the_index_from_python(here, server):
    crew = reception.crea_crew()
    crew.kickoff(inputs={"domanda": "ospite"})
    assert here.holding("lucchetto")
    crew.reset_memories(command_type="knowledge")
    assert here.holding("lucchetto") == [] and list(here.data.rglob("chroma*")) == []
    server.forget()
    assert crew.kickoff(inputs={"domanda": "armadietto"}).json_dict["fonti"][0]["articolo"] == "5"
    assert len(server.embedded) == COLD


@pytest.mark.parametrize(
    "kind", ["knowledge", "agent_knowledge", "kickoff_outputs", "memory", "all"]
)
def test_azzera_works_with_the_server_off_and_a_broken_document(home, closed_url, kind):
    home.ask("--cerca")
    home.write("knowledge/rotto.pdf", "no")
    assert home.ask("--azzera", kind, "--si", env={"OLLAMA_HOST": closed_url}) == {"azzerato": kind}
    assert (
        bool(home.holding("lucchetto")) == (kind not in ("knowledge", "all"))
        and home.rules.exists()
    )


def test_the_index_moves_with_the_project_and_azzera_all_erases_every_folders(
    home, server, tmp_path
):
    home.ask("--cerca", "--cartella", DATA / "palestra")
    home.ask("--cerca")
    moved = Home(home.path.rename(tmp_path / "moved"), **home.settings)
    server.forget()
    moved.ask("--cerca", "ospite")
    assert server.embedded == ["ospite"]
    moved.ask("--azzera", "all", "--si")
    assert moved.holding("lucchetto") == []


def test_several_processes_share_one_folder(home, server):
    shutil.copytree(DATA / "palestra", home.knowledge, dirs_exist_ok=True)
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda _: home.ask("parcheggio"), range(3)))
    assert [answer["fonti"][0]["articolo"] for answer in answers] == ["24"] * 3
    documents = [text for text in server.embedded if text != "parcheggio"]
    assert len(documents) == len(set(documents))


def test_an_open_chat_sees_edits_and_other_processes(home, server):
    with home.start(RECEPTION, "--chat", "--json") as chat:
        assert "paga 8 euro" in reply(chat, "Quanto paga un ospite?")["fonti"][0]["testo"]
        edit(home.rules, "paga 8 euro", "paga 9 euro")
        home.ask("--cerca")  # another desk indexes the edit first
        assert "paga 9 euro" in reply(chat, "Quanto paga un ospite?")["fonti"][0]["testo"]
        assert "paga 8 euro" not in server.prompts[-1]
        home.ask("--azzera", "knowledge")
        assert reply(chat, "Serve il lucchetto?")["fonti"][0]["articolo"] == "5"
        home.write("knowledge/sauna.md", "La sauna apre alle 16.")
        assert reply(chat, "Quando apre la sauna?")["schede"][0]["file"] == "sauna.md"
