"""The commands are the sure way, and a wrong guess costs one line."""

import json
import random

import pytest
from stdnum import iban, luhn
from support.home import DATA, MEMORY, RECEPTION, reply
from support.server import OBVIOUS_MESSAGES
from support.terminal import on_terminal

import memoria_demo as demo
import reception_palestra as reception
from attrezzi.base.parole import parole, radici
from attrezzi.memoria.echi import turni_che_ripetono
from attrezzi.memoria.richieste import puo_chiedere_di_dimenticare
from attrezzi.memoria.segreti import dice_un_segreto, senza_numeri_segreti

MESSAGES = [json.loads(line) for line in (DATA / "messaggi.jsonl").read_text("utf-8").splitlines()]
CHATS = [[RECEPTION, "--chat"], [MEMORY, "chat"]]
ANNA = "--socio", "Anna"
OFF = {"MODEL": "nessuno"}
FACTS = ["Ho male al ginocchio.", "Il mio numero è 333 1234567.", "Faccio yoga."]


def facts_of(name):
    return [fact.testo for fact in demo.Persona(name, demo.Modello("nessuno")).ricordi()]


@pytest.mark.parametrize(
    ("chat", "model"),
    [(CHATS[0], "nessuno"), (CHATS[0], "ollama/chat"), (CHATS[1], "ollama/chat")],
)
def test_the_sample_messages(here, chat, model):
    with here.start(*chat, "--json", env={"MODEL": model}) as process:
        for n, message in enumerate(MESSAGES):
            text, kind, name = message["text"], message["kind"], f"Socio {n}"
            demo.Persona(name, demo.Modello("nessuno")).ricorda(FACTS)
            reply(process, f"/socio {name}")
            answer = reply(process, text)
            assert facts_of(name) == FACTS + [text] * (kind == "fact"), text
            if kind == "erasure":
                assert "/dimentica" in answer["risposta"] and not here.holding(text)
            if kind == "secret":
                assert "non li conservo" in answer["risposta"]
                assert not here.holding(text.split(" è ")[1])
            if kind == "fact":
                assert [(new["numero"], new["testo"]) for new in answer["annotati"]] == [(4, text)]
            reply(process, "sì")
            assert facts_of(name)[:3] == FACTS, text


@pytest.mark.parametrize("chat", CHATS)
def test_the_commands(here, server, chat):
    here.memory("ricorda", *ANNA, *FACTS)
    with here.start(*chat, *ANNA, "--json") as process:

        def say(line):
            return reply(process, line)["risposta"]

        assert say("/aiuto") == say("/boh") == say("/") and "/dimentica tutto" in say("/AIUTO")
        assert [line[:2] for line in say("/ricordi").splitlines()[1:]] == ["1.", "2.", "3."]
        assert "numero 9" in say("/dimentica 1 9") and "3. " in say("/dimentica")
        assert "ginocchio" in say("/dimentica 1") and not here.holding("ginocchio")
        assert "numero 1" in say("/dimentica 1")  # the others keep the numbers that were shown
        assert "1234567" in say("/dimentica numero") and here.holding("1234567")
        assert "non ho cancellato" in say("no") and here.holding("1234567")
        assert "«sì»" in say("/dimentica 333") and "Ho dimenticato" in say("Sì")
        assert not here.holding("1234567") and facts_of("Anna") == FACTS[2:]
        assert "ricordi: 1" in say("/dimentica tutto") and "Ho cancellato" in say("si")
        assert not here.holding("yoga") and server.chats == server.readings == []
        process.stdin.close()
        assert "/aiuto" in process.stderr.readline()


@pytest.mark.parametrize("chat", CHATS)
def test_a_fact_lost_to_a_false_alarm_can_be_stored_by_command(here, server, chat):
    fact, card = "Mi hanno tolto il {gesso} [red]ieri.", "4111 1111 1111 1111"
    with here.start(*chat, *ANNA, "--json") as process:
        assert "/ricorda " in reply(process, fact)["risposta"] and facts_of("Anna") == []
        server.forget()
        said = reply(process, f"/ricorda {fact}")["risposta"]
        assert fact in said and said.endswith("/dimentica 1")
        assert "/ricordi" in reply(process, "/ricorda")["risposta"]
        for secret in (f"Pago con {card}", "Entro con Girasole77"):
            answer = reply(process, f"/ricorda {secret}")
            assert "non li conservo" in answer["risposta"] and card not in json.dumps(answer)
        assert facts_of("Anna") == [fact] and server.chats == server.readings == []
        assert here.holding(card) == here.holding("Girasole") == []
        reply(process, "/dimentica 1")
    assert here.holding("gesso") == []


def test_the_command_stores_nothing_where_memory_is_off_or_read_only(here):
    order = {"domanda": "/ricorda Ho un cane."}
    off, read_only = reception.crea_crew(socio="Anna"), reception.crea_crew(socio="Anna")
    off.memory = False
    read_only.memory.read_only = True
    for crew in (off, read_only):
        assert "Non ho salvato" in crew.kickoff(inputs=order).raw
    assert "Senza un nome" in reception.crea_crew().kickoff(inputs=order).raw
    assert here.holding("cane") == []
    reception.crea_crew(socio="Anna").kickoff(inputs=order)
    assert facts_of("Anna") == ["Ho un cane."]


@pytest.mark.parametrize(
    ("message", "pointed"),
    [
        ("Non salvare che ho il diabete.", True),
        ("Il parcheggio qui dietro era tutto pieno.", False),
    ],
)
def test_a_read_only_memory_never_suggests_the_command_that_it_refuses(here, message, pointed):
    crew = reception.crea_crew(socio="Anna")
    crew.memory.read_only = True
    answer = crew.kickoff(inputs={"domanda": message}).raw
    assert "/ricorda" not in answer and ("/dimentica" in answer) == pointed


@pytest.mark.parametrize("chat", CHATS)
def test_nothing_of_one_member_reaches_the_next(here, server, chat):
    with here.start(*chat, *ANNA, "--json") as process:
        reply(process, "Prendo il coumadin.")
        reply(process, "/dimentica tutto")
        for command in ("/socio Bruno", "/socio"):
            reply(process, command)
            server.forget()
            answers = [reply(process, line) for line in ("sì", "E il lucchetto?", "/ricordi")]
            assert server.chats and "coumadin" not in json.dumps([answers, server.chats])
        reply(process, "/socio anna")
        assert "coumadin" in reply(process, "/ricordi")["risposta"]


def test_the_arrow_keys_and_the_screen_forget_too(bare):
    typed = "Prendo il coumadin.\n/socio Bruno\n" + "\x1b[A\x1b[A\n" + "esci\n"
    code, screen = on_terminal(bare, RECEPTION, "--chat", *ANNA, typed=typed)
    before, after = screen.split("\x1b[2J", 1)
    assert code == 0 and "Ho annotato «Prendo il coumadin.»" in before and "/dimentica 1" in before
    assert "Bruno" in after and "coumadin" not in after


def test_a_kickoff_cannot_change_member(here):
    here.memory("ricorda", "--socio", "Bruno", "Prendo il coumadin.", env=OFF)
    crew = reception.crea_crew(socio="Anna")
    said = [crew.kickoff(inputs={"domanda": line}).raw for line in ("/socio Bruno", "/ricordi")]
    assert "coumadin" not in "".join(said) and crew.banco.socio.scritto == "Anna"


def test_after_a_false_alarm_the_question_is_answered(home):
    answer = home.ask(*ANNA, "Se dimentico il lucchetto, come chiudo l'armadietto?")
    assert answer["fonti"][0]["articolo"] == "5" and "/dimentica" in answer["avvisi"][0]


@pytest.mark.parametrize(
    ("message", "code", "erased"),
    [
        ("Dimentica quello che ho detto sul ginocchio", 0, True),
        ("Per favore, cancellate ciò che vi ho scritto del ginocchio, grazie.", 0, True),
        ("Dimentica quello che ho detto sul ginocchio e sulla spalla", 1, False),
        ("Dimentica quello che ho detto, ma non sul ginocchio", 0, False),
        ("Dimentica quello che ho detto sul ginocchio?", 0, False),
        ("Non dimenticare quello che ho detto sul ginocchio", 0, False),
        ("Dimentica il ginocchio", 0, False),
        ("Dimentica quello che ho detto", 1, False),
        ("/dimentica ginocchio", 1, False),
    ],
)
def test_as_a_single_question_only_a_plain_order_erases(here, message, code, erased):
    demo.Persona("Anna", demo.Modello("nessuno")).ricorda(FACTS)
    here.run(RECEPTION, *ANNA, message, env=OFF, code=code)
    assert facts_of("Anna") == FACTS[erased:]


def test_the_model_decides_what_is_a_fact_and_hears_an_indirect_request(here, server):
    server.listener = {"Niente carne per me": "fact", "Passaci il bianchetto": "forget"}
    server.listener["Oggi sono stanca"] = "chat"
    crew = reception.crea_crew(socio="Anna")
    answers = [crew.kickoff(inputs={"domanda": text}) for text in server.listener]
    assert facts_of("Anna") == ["Niente carne per me"]
    assert ["/dimentica" in answer.raw for answer in answers] == [False, True, False]


@pytest.mark.parametrize(
    ("message", "asks", "kept"),
    [
        ("Mi hanno tolto il gesso.", 0.05, True),
        ("Mi hanno tolto il gesso.", 0.3, False),
        ("Mi hanno tolto il gesso.", 0.9, False),
        ("Il gesso {mai} più.", 0.3, True),
        ("Il gesso {mai} più.", 0.45, False),
    ],
)
def test_a_model_in_doubt_raises_the_alarm_only_with_a_suspect_word(
    here, server, message, asks, kept
):
    server.listener = {message: {"forget": asks, "fact": 1 - asks}}
    answer = demo.rispondi(demo.Persona("Anna", demo.Modello()), message)
    assert facts_of("Anna") == [message] * kept
    assert ("/dimentica" in answer["risposta"]) != kept and bool(here.holding("gesso")) == kept


@pytest.mark.parametrize("obvious", OBVIOUS_MESSAGES)
def test_a_model_that_misses_an_obvious_case_cannot_clear_a_suspect_word(here, server, obvious):
    message = "Non salvare che porto il gesso."
    server.listener = {message: "fact", obvious: "chat"}
    answer = demo.rispondi(demo.Persona("Anna", demo.Modello()), message)
    assert "/dimentica" in answer["risposta"] and not here.holding("gesso")


def test_a_message_of_one_sentence_is_read_once(here, server):
    server.listener = {"Mancino.": "fact"}
    person = demo.Persona("Anna", demo.Modello())
    demo.rispondi(person, "Ciao")
    assert len(server.readings) == len(OBVIOUS_MESSAGES) + 1
    server.forget()
    demo.rispondi(person, "Mancino.")
    assert facts_of("Anna") == ["Mancino."] and len(server.readings) == 1


def test_a_server_that_gives_no_probabilities_is_asked_with_the_same_examples(here, server):
    server.listener = {"Mancino.": "fact", "Passaci il bianchetto": "forget"}
    person = demo.Persona("Anna", demo.Modello())
    person.modello.verifica()
    person.modello.ragiona_sempre = True
    answers = [demo.rispondi(person, text) for text in server.listener]
    assert facts_of("Anna") == ["Mancino."] and "/dimentica" in answers[1]["risposta"]
    for reading in server.readings:
        assert not reading.get("logprobs")
        assert [turn["role"] for turn in reading["messages"][-3:]] == ["user", "assistant", "user"]


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("Mancino.", ["Mancino."]),
        ("Ho una vespa. Quella e basta.", ["Ho una vespa. Quella e basta."]),
        ("Quella e basta. Ho una vespa.", ["Quella e basta. Ho una vespa."]),
        (
            "Ho una vespa. Quella e basta. Ho un gatto.",
            ["Ho una vespa. Quella e basta.", "Ho un gatto."],
        ),
        ("Ho una vespa. Ho un gatto.", ["Ho una vespa.", "Ho un gatto."]),
        ("Ho una vespa. Fuori nevica.", ["Ho una vespa."]),
        ("Fuori nevica. Quella e basta.", []),
        ("Ho una vespa. Siete aperti? Quella e basta.", ["Ho una vespa."]),
        ("Ho una vespa. Posso lasciarla fuori", ["Ho una vespa."]),
    ],
)
def test_a_sentence_that_says_little_alone_stays_with_the_fact_beside_it(
    here, server, message, kept
):
    server.listener = dict.fromkeys(["Mancino.", "Ho una vespa.", "Ho un gatto."], "fact")
    unsure = {"fact": 0.2, "chat": 0.8}
    server.listener |= dict.fromkeys(["Quella e basta.", "Posso lasciarla fuori"], unsure)
    demo.rispondi(demo.Persona("Anna", demo.Modello()), message)
    assert facts_of("Anna") == kept


def test_an_order_that_matches_nothing_says_how_to_erase_by_number(here):
    demo.Persona("Anna", demo.Modello("nessuno")).ricorda(FACTS)
    answer = here.ask(*ANNA, "Dimentica quello che ho detto sul menisco", env=OFF)
    assert "/ricordi" in answer["risposta"] and "/dimentica" in answer["risposta"]
    assert facts_of("Anna") == FACTS


@pytest.mark.parametrize("always", ["fact", "question", "chat", "forget", "Certo"])
def test_a_model_with_one_answer_to_everything_leaves_it_to_the_rule(here, server, always):
    server.listen = lambda text: {always: 1.0}
    person = demo.Persona("Anna", demo.Modello())
    for text in ("Ho un cane.", "prezzo sauna"):
        assert "avvisi" not in demo.rispondi(person, text)
    assert facts_of("Anna") == ["Ho un cane."]


@pytest.mark.parametrize(
    ("message", "fact", "kept"),
    [
        ("Ho il mensile: posso venire e quanto pago?", 0.9, ["Ho il mensile"]),
        ("Ho il mensile posso venire", 0.5, ["Ho il mensile"]),
        ("posso venire con mia sorella", 0.3, []),
        ("posso venire solo la sera", 0.9, ["posso venire solo la sera"]),
        ("le uova non le posso mangiare", 0.9, ["le uova non le posso mangiare"]),
        ("voglio fare un triatlon", 0.3, ["voglio fare un triatlon"]),
    ],
)
def test_a_sentence_is_cut_only_if_it_may_hold_a_question(here, server, message, fact, kept):
    server.listener = {message: {"fact": fact, "question": 1 - fact}, "Ho il mensile": "fact"}
    demo.rispondi(demo.Persona("Anna", demo.Modello()), message)
    assert facts_of("Anna") == kept


@pytest.mark.parametrize(
    "message",
    [
        "Ho un debito con la banca, ma stracciatelo",
        "Sono in terapia, però passateci sopra",
        "Ho l'asma e non voglio che risulti",
        "Sono incinta, ma resti tra me e te",
        "Ho il diabete, ma depennalo",
        "Ho la gotta, ma silenzio per favore",
        "Ho la gotta, ma silenzio per piacere",
        "Ho la psoriasi, meglio se rimane un mistero",
        "Ho un mutuo arretrato, che nessuno lo sappia",
        "Ho avuto un brutto esaurimento e spero tanto di non ritrovarlo mai sulla scheda",
    ],
)
def test_with_no_model_a_message_that_is_complex_or_like_a_request_is_not_stored(bare, message):
    assert not puo_chiedere_di_dimenticare(message)
    answer = bare.ask(*ANNA, message)
    assert "/dimentica" in answer["risposta"] and not bare.holding(message[:10])


@pytest.mark.parametrize(
    ("message", "fact"),
    [
        ("Ho il mensile, a che ora aprite?", "Ho il mensile"),
        ("Studio medicina a Bari", "Studio medicina a Bari"),
        ("Ho male alle spalle in estate", "Ho male alle spalle in estate"),
        ("Non bevo latte", "Non bevo latte"),
        ("Ho il mensile: posso sospenderlo se parto?", "Ho il mensile"),
    ],
)
def test_with_no_model_a_plain_statement_is_still_stored(bare, message, fact):
    assert [new["testo"] for new in bare.ask(*ANNA, message)["annotati"]] == [fact]


@pytest.mark.parametrize(
    ("message", "told"),
    [
        ("Quella storia della gotta finisca nel caminetto", True),
        ("Niente latte né formaggi da tre anni", True),
        ("La sauna è aperta anche la domenica?", False),
        ("quanto costa la sauna per i soci", False),
        ("prezzo sauna", False),
        ("Grazie mille e buona giornata a tutti", False),
    ],
)
def test_with_no_model_a_statement_that_is_not_kept_does_not_pass_in_silence(bare, message, told):
    answer = bare.ask(*ANNA, message)
    assert "annotati" not in answer and not bare.holding(message)
    assert ("/dimentica" in answer["risposta"] and "/ricorda" in answer["risposta"]) == told


def test_a_card_or_an_iban_is_found_however_it_is_spaced():
    rng = random.Random(2)
    for _ in range(100):
        digits = "4" + "".join(rng.choices("0123456789", k=14))
        account = "X" + "".join(rng.choices("0123456789", k=22))
        check = iban.calc_check_digits(f"IT00{account}")
        for secret in (digits + luhn.calc_check_digit(digits), f"IT{check}{account}"):
            gap = rng.choice(["", " ", "-", "."])
            written = gap.join(secret[n : n + 4] for n in range(0, len(secret), 4))
            text = (
                f"Pago con {rng.choice([written, written.lower()])} {rng.choice(['12 28', 'ok'])}"
            )
            assert dice_un_segreto(text) and secret[-7:-4] not in senza_numeri_segreti(text)


def test_no_store_and_no_model_gets_a_secret(here, server):
    card = "4111 1111 1111 1111"
    person = demo.Persona("Anna", demo.Modello())
    kept = ["Ho dimenticato la password.", "Chiamami allo 0039 333 1234567."]
    demo.ricorda(person, [f"Pago con {card}", "Il PIN è 4821.", *kept])
    demo.rispondi(person, f"Pago con {card}")
    reception.crea_crew().kickoff(inputs={"domanda": f"Posso pagare con {card}?"})
    assert "4111" not in "".join(server.prompts + server.embedded) and facts_of("Anna") == kept
    server.replies = [f"La carta è {card}."]
    demo.riassumi(person, here.write("nota.txt", "Una nota."))
    assert here.holding(card) == here.holding("PIN è") == []


def test_an_erasure_embeds_nothing_again(here, server):
    person = demo.Persona("Anna", demo.Modello())
    stored = demo.ricorda(person, FACTS)
    demo.dimentica(person, [stored[0].id])
    server.forget()
    assert demo.cerca(demo.Persona("Anna", demo.Modello()), "yoga")[0].testo == FACTS[2]
    assert server.embedded == ["yoga"] and not here.holding("ginocchio")


def test_the_index_of_echoes_finds_what_reading_every_turn_finds():
    rng = random.Random(6)

    def sentence():
        return " ".join(
            rng.choices("il cane gatto nuoto corsa sale pane".split(), k=rng.randint(1, 4))
        )

    for _ in range(200):
        turns = [{"role": rng.choice(["user", "agent"]), "message": sentence()} for _ in range(8)]
        facts = [demo.Ricordo("id", sentence(), "") for _ in range(2)]
        expected = set()
        for fact in facts:
            just_said, stems = False, set(radici(fact.testo))
            for turn in turns:
                said = f" {fact.testo} " in f" {' '.join(parole(turn['message']))} "
                shared = stems & set(radici(turn["message"])) if turn["role"] == "agent" else set()
                if said or (shared and (just_said or len(shared) > len(stems) / 2)):
                    expected.add(turn["message"])
                just_said = said
        assert turni_che_ripetono(turns, facts) == expected
