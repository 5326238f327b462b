"""Names that a release offered and today's scripts no longer use, each called as it was then."""

from collections import defaultdict

import pdfplumber
import pytest
from support import office

import memoria_demo
import reception_palestra as reception


@pytest.mark.parametrize("script", [reception, memoria_demo])
def test_the_memory_and_its_vectors(here, script):
    person = script.Persona("Anna", script.Modello())
    [fact] = person.ricorda(["Ho un cane."])
    assert list(script.Persona.leggi_vettori(person.indice())) == [fact.id]
    assert len(person.modello.chiama_embedder(["uno", "due"])) == 2
    memory = script.crea_memory(person.modello, person.cerca_vettore, person.cancella)
    assert memory.recall("cane", depth="shallow")[0].record.content == "Ho un cane."
    memory.read_only = False
    memory.reset()
    assert person.ricordi() == []


def test_the_reply_with_short_names():
    schema = reception.schema_risposta(["S1", "S2"])
    assert schema.model_json_schema()["properties"]["fonti"]["items"]["enum"] == ["S1", "S2"]
    assert schema(fonti=["S1"], risposta="No.").risposta == "No."


def test_the_pdf_helpers(tmp_path):
    pages = "Palestra\nUno.\n\n\nDue.\nPagina 1", "Palestra\nTre.\n2", None
    margins = set()
    with pdfplumber.open(office.pdf(tmp_path / "a.pdf", *pages)) as pdf:
        assert [reception.scansionata(page) for page in pdf.pages] == [False, False, True]
        lines = [
            rows[0].testo
            for page in pdf.pages
            for _, rows in reception.linee_pdf(page.extract_text_lines(), page.page_number, margins)
        ]
    assert lines == ["Palestra", "Uno.", "", "Due.", "Tre."]


def test_the_word_helpers():
    document = office.numbered_word("Art. %1")
    paragraphs = [document.add_paragraph(text) for text in ("Orari", "Ospiti")]
    for paragraph in paragraphs:
        office.number(paragraph._p)
    office.note(paragraphs[1], "footnote", "Solo il sabato.")
    counters = defaultdict(dict)
    numbers = [reception.numero_automatico(document, p._p, p.style, counters) for p in paragraphs]
    reception.incorpora_note(document)
    assert numbers == ["Art. 1 ", "Art. 2 "] and paragraphs[1].text == "Ospiti (Solo il sabato.)"


def test_the_memorys_functions_from_the_reception(here):
    person = reception.Persona("Anna", reception.Modello())
    reception.cambia_preferenze(person, "corto", ["nuoto"])
    reception.ricorda(person, ["Ho un cane."])
    assert reception.cerca(person, "cane")[0].testo == "Ho un cane."
    assert reception.rispondi(person, "Come va?")["risposta"] == "Una risposta del modello."
    assert reception.riassumi(person, here.write("a.txt", "Un testo."))["ricordi"]
    assert "corto" in reception.gusti(person) and len(reception.storia(person)) == 4
