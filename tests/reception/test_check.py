"""What code verifies: articles, numbers, prices, times, weekdays, dates and contacts."""

import random

import pytest

from attrezzi.base.numeri import articoli_nominati, valore
from attrezzi.base.punteggi import IndiceParole
from attrezzi.documenti.frasi import frasi_della_scheda
from attrezzi.documenti.schede import Scheda
from attrezzi.reception.controllo import invenzioni

SOURCE = Scheda(
    "regole_2026.txt",
    "3",
    "Art. 3 - Ospiti. Un ospite paga 8 euro, due volte al mese, dalle 7:00 alle 22:15, per 30"
    " giorni.\n1. Il pacchetto costa 1.200,50 €, con il 70% subito. Massimo 16 posti. Vedi art."
    " 4.\nPrezzo (€): 11,50; apertura festiva 9.30",
)


@pytest.mark.parametrize(
    "answer",
    [
        "L'ospite paga 8 euro (art. 3).",
        "Paga 8,00 €, lo dice l'articolo tre.",
        "Paga otto euro, 2 volte al mese.",
        "Secondo l'articolo 3, 8 euro.",
        "Per l'articolo 3 e due volte al mese.",
        "Costa €8.00, come dice l'**Art. 3** di regole_2026.txt [S1].",
        "Dalle 7 alle 22.15, oppure dalle sette.",
        "Si apre alle 07:00, e nei festivi alle nove e mezza.",
        "Sono 1200,5 euro, con il settanta per cento subito.",
        "Costa 11.50 euro per trenta giorni.",
        "Undici euro e cinquanta.",
        "Costa 11 euro e 50 centesimi per trenta giorni.",
        "Se sei socio puoi portare un ospite una volta. Grazie mille!",
        "Puoi portare 1 ospite, e ci sono sedici posti.",
        "Per i tuoi 45 anni, sì.",
        "No, non è gratis: costa 8 euro.",
    ],
)
def test_a_sound_answer_passes(answer):
    assert invenzioni(answer, [SOURCE], "Ho 45 anni, posso?") == ""


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("Lo dice l'articolo 7.", "articolo 7"),
        ("Lo dice l'ART.7", "articolo 7"),
        ("Lo dice l'articolo **7**.", "articolo 7"),
        ("Lo dice l'articolo n. 8.", "articolo 8"),
        ("Lo dice l'articolo sette.", "articolo 7"),
        ("Lo dice l'articolo VII.", "articolo 7"),
        ("Lo dice il settimo articolo.", "articolo 7"),
        ("Lo dicono gli articoli 3 e 8.", "articolo 8"),
        ("Gli articoli tre e otto lo dicono.", "articolo 8"),
        ("Lo dicono gli artt. 3, 7.", "articolo 7"),
        ("Lo dice l'art. 3-bis.", "articolo 3-bis"),
        ("Lo dice l'art. 4.", "articolo 4"),
        ("See article 7.", "articolo 7"),
        ("Paga 15 euro.", "prezzo: 15"),
        ("Paga quindici euro.", "prezzo: 15"),
        ("Paga quindicieuro.", "prezzo: 15"),
        ("It costs fifteen euros.", "fifteen"),
        ("Paga una ventina di euro.", "ventina"),
        ("Paga 3 euro.", "prezzo: 3"),
        ("Paga 30 euro.", "prezzo: 30"),
        ("Paga 7€.", "prezzo: 7"),
        ("Paga € 16.", "prezzo: 16"),
        ("Paga un euro.", "prezzo: 1"),
        ("Paga sei euro.", "prezzo: 6"),
        ("Paga 8,50 euro.", "prezzo: 8,50"),
        ("Paga 8 euro e mezzo.", "8,50"),
        ("Paga 8 euro e 50.", "prezzo: 8,50"),
        ("Paga 8 euro e 50 il sabato.", "50"),
        ("Paga 8 mila euro.", "1000"),
        ("Paga milleduecento euro.", "prezzo: 1200"),
        ("Paga ９ euro.", "prezzo: 9"),
        ("Apre alle 7:30.", "orario: 7,30"),
        ("Apre alle sette e mezza.", "orario: 7,30"),
        ("Apre alle 8.", "orario: 8"),
        ("Chiude alle 22.", "orario: 22"),
        ("Chiude a mezzanotte.", "orario: 24"),
        ("Puoi portare sei ospiti.", "numero: 6"),
        ("Fino a ventitré giorni.", "numero: 23"),
    ],
)
def test_an_invention_is_named(answer, reason):
    assert reason in invenzioni(answer, [SOURCE], "Cosa dice l'articolo 7?")


def in_words(n):
    units = (
        "zero uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici"
        " quattordici quindici"
    )
    units = f"{units} sedici diciassette diciotto diciannove".split()
    for size, one, many in [(1000, "mille", "mila"), (100, "cento", "cento")]:
        if n >= size:
            return (one if n // size == 1 else in_words(n // size) + many) + (
                in_words(n % size) if n % size else ""
            )
    if n < 20:
        return units[n]
    tens = "venti trenta quaranta cinquanta sessanta settanta ottanta novanta".split()[n // 10 - 2]
    return (tens[:-1] if n % 10 in (1, 8) else tens) + {0: "", 3: "tré"}.get(n % 10, units[n % 10])


def test_any_price_equals_its_other_spellings_and_no_other_price():
    rng = random.Random(1)
    for n in [*range(2, 130), *rng.sample(range(130, 100_000), 300)]:
        assert valore(in_words(n)) == n
        forms = [f"{n} euro", f"€ {n},00", f"{n:,} €".replace(",", "."), f"{in_words(n)} euro"]
        source = [Scheda("f.txt", None, f"Costa {rng.choice(forms)}.")]
        assert invenzioni(f"Paghi {rng.choice(forms)}.", source, "") == ""
        assert invenzioni(f"Paghi {n + rng.randint(1, 9)} euro.", source, "")


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("articolo ventuno", {"21"}),
        ("l'art. 2 bis e l'art 10", {"2-bis", "10"}),
        ("art. 2.1", {"2"}),
        ("ho comprato un articolo 2 giorni fa", set()),
        ("c'è un articolo una tantum? E un articolo sui pesi?", set()),
        ("la parte 3 della carta 4", set()),
        ("l'articolo secondo cui si paga", set()),
    ],
)
def test_articles_named_in_a_text(text, numbers):
    assert articoli_nominati(text) == numbers


POOL = (
    "Art. 2 - Piscina. Apre dal lunedì al giovedì dalle 9:00 alle 19:00, il venerdì dalle 10:00"
    " alle 14:00. Una corsia costa 6 euro per 30 minuti. Chiude il 25 dicembre e dal 5 al 18"
    " agosto."
)


@pytest.mark.parametrize(
    ("question", "answer", "reason"),
    [
        ("Quando apre il martedì?", "Il martedì dalle 9 alle 7 di sera.", ""),
        ("Quando apre il venerdì?", "Dalle 9:00.", "un'altra cosa"),
        ("Quando apre il sabato?", "Dalle 10:00.", "giorno: sabato"),
        ("Apre il sabato?", "No, il sabato no.", ""),
        ("Quando apre?", "Anche la domenica.", "giorno: domenica"),
        ("Posso venire alle 11?", "Sì, alle 11 è aperta.", ""),
        ("Posso venire alle 23?", "Sì, alle 23 è aperta.", "orario: 23"),
        ("Una corsia costa 4 euro, vero?", "Costa 4 euro.", "prezzo: 4"),
        ("Una corsia costa 4 euro, vero?", "No, non 4 euro: 6 euro per mezz'ora.", ""),
        ("Quanto costa una corsia?", "6 euro per 30 giorni.", "30 giorni"),
        ("Quanto costa una corsia?", "6 euro, su www.piscina.example.com.", "recapito"),
        ("Quanto costa una corsia?", "6 euro, in Via Verdi.", "recapito"),
        ("Quanto costa una corsia?", "1. Una corsia: 6 euro\n2. Per 30 minuti", ""),
        ("Quando chiude?", "Il 25/12.", ""),
        ("Quando chiude?", "A Natale e a Ferragosto.", ""),
        ("Quando chiude?", "Il 25/11.", "data: 25 novembre"),
        ("Quando chiude?", "A Capodanno.", "data: 1 gennaio"),
    ],
)
def test_times_days_dates_and_contacts(question, answer, reason):
    found = invenzioni(answer, [Scheda("f.txt", "2", POOL)], question)
    assert reason in found and bool(found) == bool(reason)


@pytest.mark.parametrize(
    ("written", "said", "passes"),
    [
        ("30 gg.", "30 giorni", True),
        ("30gg", "un mese", True),
        ("45 min.", "45 minuti", True),
        ("30 giorni", "30 gg", True),
        ("30 gg.", "30 minuti", False),
    ],
)
def test_a_shortened_unit_is_the_same_unit(written, said, passes):
    source = [Scheda("f.txt", None, f"Si paga entro {written} dalla domanda.")]
    assert (invenzioni(f"Entro {said}.", source, "Quando pago?") == "") == passes


def test_a_weekday_is_invented_even_if_the_source_names_none():
    source = [Scheda("f.txt", None, "C'è una lezione a settimana.")]
    assert "mercoledì" in invenzioni("La lezione è il mercoledì.", source, "Quando c'è lezione?")


def test_any_text_is_checked_without_a_crash_and_every_sentence_is_in_its_passage():
    rng = random.Random(2)
    bits = (
        'sì no non solo 3 8,50 25/12 euro anni alle lunedì art. - . , ; : ( " \n \n\n e mezza'
        " dott. @ ９".split(" ")
    )
    for _ in range(500):
        text, answer, question = (
            " ".join(rng.choices(bits, k=rng.randint(1, 14))).strip() or "x" for _ in range(3)
        )
        source = Scheda("f.txt", rng.choice([None, "3"]), text)
        assert all(sentence in text for sentence in frasi_della_scheda(source))
        assert isinstance(invenzioni(answer, [source], question, "", IndiceParole([text])), str)


def test_each_line_of_a_typed_price_list_keeps_its_own_price():
    source = Scheda("f.txt", None, "Mensile 45 euro\nAnnuale 400 euro")
    assert frasi_della_scheda(source) == source.testo.splitlines()
    assert invenzioni("Il mensile costa 45 euro.", [source], "") == ""
    assert "un'altra cosa" in invenzioni("Il mensile costa 400 euro.", [source], "")
