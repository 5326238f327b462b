"""The check on articles, numbers, prices and times, and on meaning."""

import random

import pytest
from benchmark.answers import written_replies

from attrezzi.base.numeri import articoli_nominati, valore
from attrezzi.base.punteggi import IndiceParole
from attrezzi.documenti.frasi import frasi_della_scheda
from attrezzi.documenti.schede import Scheda
from attrezzi.reception.controllo import invenzioni
from attrezzi.reception.domande import domanda_aperta, domanda_chiusa

SOURCE = Scheda(
    "regole_2026.txt",
    "3",
    "Art. 3 - Ospiti. Un ospite paga 8 euro, due volte al mese, dalle 7:00 alle 22:15, per 30 giorni.\n"
    "1. Il pacchetto costa 1.200,50 €, con il 70% subito. Massimo 16 posti. Vedi art. 4.\n"
    "Prezzo (€): 11,50; apertura festiva 9.30",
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
        ("L'ospite entra gratis.", "prezzo: gratis"),
        ("Non preoccuparti, l'ingresso è gratuito.", "prezzo: gratis"),
        ("Paga 3 euro.", "prezzo: 3"),
        ("Paga 30 euro.", "prezzo: 30"),
        ("Paga 7€.", "prezzo: 7"),
        ("Paga € 16.", "prezzo: 16"),
        ("Paga un euro.", "prezzo: 1"),
        ("Paga sei euro.", "prezzo: 6"),
        ("Paga 8,50 euro.", "prezzo: 8,50"),
        ("Paga 8 euro e mezzo.", "8,50"),
        ("Paga 8 euro e 50.", "50"),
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


@pytest.mark.parametrize(
    "source", ["È gratuita.", "È compresa nella quota.", "Non si paga.", "Senza alcun costo.", "Prezzo: 0,00"]
)
def test_free_of_charge_in_other_words(source):
    assert invenzioni("La doccia è gratis.", [Scheda("f.txt", None, source)], "") == ""


def in_words(n):
    units = "zero uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici quindici"
    units = f"{units} sedici diciassette diciotto diciannove".split()
    for size, one, many in [(1000, "mille", "mila"), (100, "cento", "cento")]:
        if n >= size:
            return (one if n // size == 1 else in_words(n // size) + many) + (in_words(n % size) if n % size else "")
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


PLANS = [
    "Art. 1 - Piani. Ci sono il piano base, il piano famiglia e il piano premium.",
    "Art. 2 - Piscina. La piscina è inclusa nel piano premium. Apre dal lunedì al giovedì dalle 9:00 alle 19:00, "
    "il venerdì dalle 10:00 alle 14:00. Una corsia costa 6 euro per 30 minuti. È vietato tuffarsi. "
    "Si entra con almeno 12 anni. Chiude il 25 dicembre. Solo gli istruttori aprono il magazzino. "
    "Il piano famiglia comprende tutti i giorni la sauna.",
]


@pytest.mark.parametrize(
    ("question", "sentence", "answer", "passes"),
    [
        ("Ho il piano base, ho la piscina?", "inclusa", "Sì.", False),
        ("Ho il piano premium, ho la piscina?", "inclusa", "Sì.", True),
        ("Ho il piano premium, ho la piscina?", "inclusa", "No.", False),
        ("Ho il piano base, ho la piscina?", "inclusa", "No, è nel piano premium.", True),
        ("Ho il piano premium, ho la sauna?", "sauna", "Sì.", False),
        ("Il venerdì apre alle 9:00, vero?", "Apre", "Sì.", False),
        ("Avete un bar?", "corsia", "Sì.", False),
        ("Avete un bar?", "corsia", "No.", False),
        ("Quando apre il martedì?", "Apre", "Il martedì dalle 9 alle 7 di sera.", True),
        ("Quando apre il venerdì?", "Apre", "Dalle 9:00.", False),
        ("Quando apre il martedì?", "Apre", "Il venerdì dalle 10:00.", False),
        ("Quando apre il sabato?", "Apre", "Dalle 10:00.", False),
        ("Una corsia costa 4 euro, vero?", "corsia", "Sì.", False),
        ("Una corsia costa 4 euro, vero?", "corsia", "Costa 4 euro.", False),
        ("Una corsia costa 4 euro, vero?", "corsia", "No, non 4 euro: 6 euro per mezz'ora.", True),
        ("Quanto costa una corsia?", "corsia", "6 euro per 30 giorni.", False),
        ("Quanto costa il solarium?", "corsia", "Il solarium costa 6 euro.", False),
        ("Quanto costa una corsia?", "corsia", "6 euro, su www.piscina.example.com.", False),
        ("Quanto costa una corsia?", "corsia", "6 euro, in Via Verdi.", False),
        ("Quanto costa una corsia?", "corsia", "6 euro, ma serve la tessera sanitaria.", False),
        ("Quanto costa una corsia?", "corsia", "1. Una corsia: 6 euro\n2. Per 30 minuti", True),
        ("Posso tuffarmi?", "vietato", "Sì.", False),
        ("Posso tuffarmi?", "vietato", "No.", True),
        ("Ho 10 anni, posso entrare?", "almeno", "Sì.", False),
        ("Ho 13 anni, posso entrare?", "almeno", "Sì.", True),
        ("Quando chiude?", "Chiude", "Il 25/12.", True),
        ("Quando chiude?", "Chiude", "Il 25/11.", False),
        ("Posso aprire il magazzino?", "Solo", "Sì.", False),
    ],
)
def test_the_check_on_meaning(question, sentence, answer, passes):
    source = Scheda("f.txt", "2", PLANS[1])
    sentence = next(whole for whole in frasi_della_scheda(source) if sentence in whole)
    assert (invenzioni(answer, [source], question, sentence, IndiceParole(PLANS)) == "") == passes


def test_the_floors_on_written_replies():
    right, wrong = written_replies()
    assert right >= 0.85 and wrong <= 0.35


def test_any_text_is_checked_without_a_crash_and_every_sentence_is_in_its_passage():
    rng = random.Random(2)
    bits = 'sì no non solo 3 8,50 25/12 euro anni alle lunedì art. - . , ; : ( " \n \n\n e mezza dott. @ ９'.split(" ")
    for _ in range(500):
        text, answer, question = (" ".join(rng.choices(bits, k=rng.randint(1, 14))).strip() or "x" for _ in range(3))
        source = Scheda("f.txt", rng.choice([None, "3"]), text)
        assert all(sentence in text for sentence in frasi_della_scheda(source))
        assert isinstance(invenzioni(answer, [source], question, "", IndiceParole([text])), str)


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("ho il mensile, domani a che ora aprite?", "open"),
        ("Il sabato quando chiudete?", "open"),
        ("fino a quando posso disdire", "open"),
        ("Puoi dirmi quanto costa?", "open"),
        ("Dov'è il parcheggio?", "open"),
        ("Posso portare un amico e quanto paga?", "closed"),
        ("posso entrare quando voglio", "closed"),
        ("La sala è aperta di notte?", "closed"),
        ("Fate sconti?", "closed"),
        ("Costa 10 euro, vero?", "closed"),
        ("e il sabato?", None),
        ("Orario del sabato?", None),
        ("Mia moglie è incinta.", None),
    ],
)
def test_which_questions_want_a_yes_or_no(question, kind):
    assert (domanda_aperta(question), domanda_chiusa(question)) == (kind == "open", kind == "closed")


def test_each_line_of_a_typed_price_list_keeps_its_own_price():
    source = Scheda("f.txt", None, "Mensile 45 euro\nAnnuale 400 euro")
    assert frasi_della_scheda(source) == source.testo.splitlines()
    assert invenzioni("Il mensile costa 45 euro.", [source], "") == ""
    assert "un'altra cosa" in invenzioni("Il mensile costa 400 euro.", [source], "")
