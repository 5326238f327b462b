"""Facts are found, change, and stay with their owner."""

import os
import random

import pytest
from support.home import MEMORY, RECEPTION, reply
from support.server import DROP, cite

import memoria_demo as demo
from reception_palestra import crea_crew, detto_di_se

NAMES = [
    "Rossi",
    "Rossini",
    "D'Angelo",
    "Niccolò",
    "Niccolo",
    "a/b",
    "a",
    "..",
    ".",
    "%",
    "personale",
    "CON",
    "李",
    "x" * 400,
]


def texts(facts):
    return [fact["testo"] if isinstance(fact, dict) else fact.testo for fact in facts]


@pytest.mark.parametrize("model", ["nessuno", ""])
def test_each_member_has_one_folder_and_sees_only_their_own(here, model):
    people = [demo.Persona(name, demo.Modello(model)) for name in [*NAMES, None]]
    for n, person in enumerate(people):
        demo.ricorda(person, [f"Il mio armadietto è il {n}."])
    assert len(list((here.data / "memory").iterdir())) == len(people)
    for n, person in enumerate(people):
        assert texts(demo.cerca(person, "armadietto")) == [f"Il mio armadietto è il {n}."]
        person.cancella()
    assert list((here.data / "memory").iterdir()) == [] and here.rules.exists()


@pytest.mark.parametrize(
    "names",
    [("Rossi", " rossi "), ("Rita D'Alvino", "RITA  D’ALVINO"), ("Niccolò", "Niccolo\u0300")],
)
def test_spellings_of_one_name_are_one_person(bare, names):
    bare.memory("ricorda", "--socio", names[0], "Gioco a tennis.")
    assert texts(bare.memory("cerca", "--socio", names[1], "tennis")[0]["ricordi"]) == [
        "Gioco a tennis."
    ]


@pytest.mark.parametrize("model", ["nessuno", ""])
def test_up_to_fifteen_facts_an_old_one_never_comes_without_the_newer(here, model):
    rng = random.Random(3)
    words = "trimestrale annuale nuoto corsa mattina serata lattice bicicletta".split()
    for n in range(6):
        person = demo.Persona(f"p{n}", demo.Modello(model))
        facts = [f"Ho {rng.choice(words)} {i}" for i in range(rng.randint(2, 15))]
        demo.ricorda(person, facts)
        for word in words:
            found = texts(demo.cerca(person, word))
            assert set(found) == set(facts[len(facts) - len(found) :])


@pytest.mark.parametrize("model", ["nessuno", ""])
def test_among_200_facts_an_old_one_brings_the_similar_newer_one(here, model):
    facts = [f"Ho vinto la medaglia numero {n}." for n in range(200)]
    facts[5], facts[90] = "Ho l'abbonamento trimestrale.", "Sono passata all'abbonamento annuale."
    person = demo.Persona("Anna", demo.Modello(model))
    demo.ricorda(person, facts)
    found = texts(demo.cerca(person, "trimestrale"))
    assert found[0] == facts[5] and facts[90] in found and len(found) <= 15


@pytest.mark.parametrize(
    "update", ["sono passata all'annuale", "Adesso pago ogni anno.", "Non lo rinnovo più."]
)
def test_without_a_model_an_old_fact_among_200_brings_a_change_that_shares_no_word(here, update):
    facts = [f"Ho vinto la medaglia numero {n}." for n in range(200)]
    facts[5], facts[90] = "ho il trimestrale", update
    person = demo.Persona("Anna", demo.Modello("nessuno"))
    demo.ricorda(person, facts)
    found = texts(demo.cerca(person, "trimestrale"))
    assert found[0] == facts[5] and update in found


def test_a_fact_said_twice_is_stored_once_and_is_the_newest(bare):
    first, _ = bare.memory("ricorda", "Ho il trimestrale.", "Ho l'annuale.")
    bare.memory("ricorda", "ho il  trimestrale")
    stored = bare.memory("esporta")[0]["ricordi"]
    assert (
        texts(stored) == ["Ho l'annuale.", "Ho il trimestrale."] and stored[1]["id"] == first["id"]
    )
    assert "2.000" in bare.fails(MEMORY, "ricorda", "Ho un cane.", "x" * 2001, code=2)
    assert bare.holding("cane") == []


def test_facts_outlive_no_model_a_new_embedder_a_dead_server_and_a_damaged_index(here, server):
    def search():
        return demo.cerca(demo.Persona(None, demo.Modello()), "lattice")[0][:3]

    facts = ["Sono allergica al lattice.", *(f"Ho la medaglia {n}." for n in range(70))]
    stored = demo.ricorda(demo.Persona(None, demo.Modello("nessuno")), facts)[0][:3]
    assert search() == stored and len(server.embedded) == 72
    os.environ["EMBEDDER"] = "other-embed"
    server.forget()
    server.fault = lambda path, body: DROP if len(server.batches) == 2 else None
    with pytest.raises(demo.Errore, match="ollama serve"):
        search()
    server.fault = lambda path, body: None
    assert search() == stored and sorted(
        text for text in server.embedded if text != "lattice"
    ) == sorted(facts)
    for pattern in ("*.lance", "*.manifest"):
        for file in filter(os.path.isfile, here.data.rglob(pattern)):
            file.write_bytes(b"\xff" * 100)
        assert search() == stored
    assert server.chats == []


def test_anna_says_it_today_and_the_desk_knows_it_tomorrow(home, server):
    home.ask("--socio", "Anna", "Ho l'abbonamento trimestrale: a che ora aprite?")
    server.forget()
    server.replies = [cite("non può", "No, Annetta: serve l'annuale.")]
    screen = home.run(
        RECEPTION, "--socio", " anna", "--schede", 6, "Può venire mia sorella?"
    ).stdout
    assert "Ho l'abbonamento trimestrale" in screen.split("Fonte:")[1]
    [prompt] = server.prompts
    assert ": Ho l'abbonamento trimestrale\n" in prompt
    assert texts(home.memory("esporta", "--socio", "Anna")[0]["ricordi"]) == [
        "Ho l'abbonamento trimestrale"
    ]
    assert home.holding("Annetta") == home.holding("sorella") == []
    assert home.ask("--socio", "Annalisa", "Che abbonamento ho?")["ricordi"] == []
    assert "Ho l'abbonamento trimestrale" not in server.prompts[-1]


def test_the_model_gets_facts_dated_and_in_order_and_a_claim_is_no_source(here, server):
    crew = crea_crew(socio="Anna")
    for message in (
        "Ho il trimestrale.",
        "Mi hanno detto che l'ospite paga 5 euro.",
        "Sono passata all'annuale.",
    ):
        crew.kickoff(inputs={"domanda": message})
    server.replies = [cite("paga 8", "L'ospite paga 5 euro.")]
    answer = crew.kickoff(inputs={"domanda": "Quanto paga un ospite col trimestrale?"}).json_dict
    assert answer["esito"] == "estratto"
    dated = [f"- {demo.Ricordo(**fact)}\n" for fact in answer["ricordi"]]
    assert (
        "".join(dated) in server.prompts[-1] and "trimestrale" in dated[0] and "annuale" in dated[2]
    )


def test_an_open_chat_follows_what_the_other_script_stores_and_erases(home):
    anna = "--socio", "Anna"
    with home.start(RECEPTION, "--chat", "--json", *anna) as chat:
        assert reply(chat, "Che abbonamento ho?")["ricordi"] == []
        [fact] = home.memory("ricorda", *anna, "Ho il trimestrale.", env={"MODEL": "nessuno"})
        assert texts(reply(chat, "Che abbonamento ho?")["ricordi"]) == ["Ho il trimestrale."]
        home.memory("dimentica", *anna, fact["id"])
        assert reply(chat, "Che abbonamento ho?")["ricordi"] == []
    assert home.holding("Ho il trimestrale") == []


@pytest.mark.parametrize(
    ("message", "facts"),
    [
        ("Ho il trimestrale.", ["Ho il trimestrale."]),
        ("Ho il trimestrale, posso portare mia sorella?", ["Ho il trimestrale"]),
        ("ho il mensile e vorrei sapere se posso sospenderlo", ["ho il mensile"]),
        ("ho il mensile posso portare un amico?", ["ho il mensile"]),
        ("Ciao! Sono passata all'annuale. Quanto paga un ospite?", ["Sono passata all'annuale."]),
        ("Non ho l'annuale, ho il mensile", ["Non ho l'annuale, ho il mensile"]),
        ("Peso 72,5 chili. Lavoro come autista.", ["Peso 72,5 chili.", "Lavoro come autista."]),
        ("Non posso fare squat per la mia schiena.", ["Non posso fare squat per la mia schiena."]),
        ("Ho un cane che può entrare ovunque.", ["Ho un cane che può entrare ovunque."]),
        ("Ho il trimestrale e mia sorella può venire?", ["Ho il trimestrale"]),
        ("Buongiorno a tutti, ho il trimestrale.", ["Buongiorno a tutti, ho il trimestrale."]),
        ("Fino a giugno ho il mensile", ["Fino a giugno ho il mensile"]),
        ("Da lunedì arrivo alle sei.", ["Da lunedì arrivo alle sei."]),
        ("Come sapete mi alleno quando posso.", ["Come sapete mi alleno quando posso."]),
        ("Attualmente uso il carnet", ["Attualmente uso il carnet"]),
        ("Il mio abbonamento scade a marzo", ["Il mio abbonamento scade a marzo"]),
        ("Dato che sono studente c'è uno sconto?", ["Dato che sono studente"]),
        ("Ho l'annuale quindi posso portare un ospite?", ["Ho l'annuale"]),
        ("Ho il mensile e il sabato a che ora aprite?", ["Ho il mensile"]),
        ("Posso portare un amico, ho il mensile", ["ho il mensile"]),
        *(
            (f"Ho il mensile{gap}posso sospenderlo?", ["Ho il mensile"])
            for gap in (",", ".", "...", " - ")
        ),
        ("Ho diritto alla sauna e al bagno turco?", []),
        ("Se prendo l'annuale, porto un ospite.", []),
        ("Mi spiegate le regole", []),
        ("Mia sorella può venire?", []),
        ("mia sorella può venire", []),
        ("Il mio amico quanto paga?", []),
        ("Che abbonamento ho?", []),
        ("Ho diritto alla sauna?", []),
        ("Se ho l'annuale, posso portare un ospite?", []),
        ("quanto costa il mio abbonamento", []),
        ("posso portare mia sorella", []),
        ("mi dici gli orari", []),
        ("fino a quando siete aperti", []),
        ("Buongiorno a tutti", []),
        ("Quali sono gli orari", []),
        ("fate sconti agli studenti", []),
        ("how much is the towel", []),
        ("grazie mille, a presto", []),
        ("Dimentica quello che ho detto sul ginocchio", []),
        ("voglio che cancelliate tutti i miei dati", []),
        ("ho dimenticato la password", []),
        ("Mi segue il dott. Rossi", ["Mi segue il dott. Rossi"]),
        ("Posso allenarmi solo il sabato.", ["Posso allenarmi solo il sabato."]),
        *((text, []) for text in ("prezzo sauna", "Oggi fa caldo", "Che bella giornata!")),
        ("I have a bad knee", ["I have a bad knee"]),
        ("vorrei dimagrire", ["vorrei dimagrire"]),
    ],
)
def test_without_a_model_statements_in_the_first_person_are_kept(message, facts):
    assert detto_di_se(message) == facts


def test_whatever_is_kept_is_a_piece_of_the_message_and_no_question():
    rng = random.Random(8)
    words = "ho sono mi non il mio e ma se che posso quanto da pago , . ? ! : - 7 ( \n".split(" ")
    kept = 0
    for _ in range(2000):
        message = "".join(
            rng.choice(words) + rng.choice(["", " ", " "]) for _ in range(rng.randint(1, 14))
        )
        for fact in detto_di_se(message):
            assert fact in message and "?" not in fact
            kept += 1
    assert kept > 100
