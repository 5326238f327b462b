"""A file that can't be read stops the run: half the rules give wrong answers."""

import zipfile

import pymupdf
import pytest
from support import office
from support.home import RECEPTION


def bomb(file):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(50_000_001))


def huge(file):
    with file.open("wb") as opened:
        opened.truncate(50_000_001)


BAD = {
    "rotto.pdf": (lambda f: f.write_bytes(b"%PDF-1.4 no"), "rovinato"),
    "vuoto.docx": (lambda f: f.touch(), "rovinato"),
    "chiuso.xlsx": (lambda f: f.write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600)), "password"),
    "chiuso.pdf": (
        lambda f: office.pdf(f, "x", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="x"),
        "password",
    ),
    "scansione.pdf": (lambda f: office.pdf(f, None, None), "OCR"),
    "lungo.pdf": (lambda f: office.pdf(f, *[""] * 5001), "5001 pagine"),
    "rotto.json": (lambda f: f.write_text('{"a": '), "rovinato"),
    "binario.txt": (lambda f: f.write_bytes(bytes(range(256))), "non è un file di testo"),
    "virgolette.csv": (lambda f: f.write_text('a;b\n"aperta;1\nx;2'), "rovinato"),
    "virgole.csv": (lambda f: f.write_text("Voce,Prezzo\nTelo,2,50"), "riga 2"),
    "formula.xlsx": (lambda f: office.workbook(f, A=[["Voce", "Euro"], ["Telo", "=1+1"]]), "B2"),
    "collegamento.txt": (lambda f: f.symlink_to("assente"), "collegamento"),
    "enorme.txt": (huge, "50 MB"),
    "bomba.docx": (bomb, "50 MB"),
    "troppo.txt": (lambda f: f.write_text("parola " * 1_430_000), "10 milioni"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_named_with_what_to_do(home, server, name):
    make, remedy = BAD[name]
    make(home.knowledge / name)
    message = home.fails(RECEPTION)
    assert name in message and remedy in message and server.embedded == []


def test_hidden_files_are_ignored_and_other_types_get_one_line(bare):
    for name in (".nascosto.pdf", "~$regole.docx", ".git/a.pdf", "Thumbs.db", "foto.jpg"):
        bare.write(f"knowledge/{name}", "no")
    bare.write("knowledge/a.txt", "La sauna è aperta.")
    (bare.knowledge / "giro").symlink_to(bare.knowledge)
    result = bare.run(RECEPTION, "--chat", stdin="sauna\nsauna\n")
    assert [line.split(":")[0] for line in result.stderr.splitlines()[:-2]] == ["Salto foto.jpg"]


def test_a_folder_with_nothing_to_read_gets_no_sample(bare):
    bare.write("knowledge/regolamento.odt", "x")
    assert "non c'è testo" in bare.fails(RECEPTION)
    assert "assente" in bare.fails(RECEPTION, "--cartella", "assente")
    assert list(bare.path.rglob("regolamento_palestra.txt")) == []
