"""Every part answered, sums redone, conditions kept, and no "non trovato" before a second look."""

import json
import random
import re
from types import SimpleNamespace

import pytest
from benchmark.answers import with_wrong_totals
from support.home import DATA, RECEPTION
from support.server import IN_OTHER_WORDS, ON_THE_PARTS, cite, prompt_of, reads, written
from support.terminal import on_terminal

import reception_palestra as reception

GYM = DATA / "palestra"
COMPOUND = [
    json.loads(line) for line in (DATA / "palestra.composte.jsonl").read_text("utf-8").splitlines()
]
RULE = "Chi ha il mensile o il trimestrale non può portare ospiti."
LOCK = "Ognuno usa il proprio lucchetto e svuota l'armadietto entro sera."
TWO_PARTS = "Quanto paga un ospite? Serve il lucchetto?"


def ask(question, **options):
    return reception.crea_crew(**options).kickoff(inputs={"domanda": question}).json_dict


def shares_a_word(prompt):
    document, _, asked = prompt.partition("A customer asked:")
    return bool(reception.piene(document) & reception.piene(asked.split("\n")[0]))


def compares(prompt):
    return "rispetto" in prompt


def replied(desk, reply):
    """The case after a written reply that quotes the sentences holding its evidence."""
    case = desk.prepara(reply["q"])
    cards = [
        next(c for c in case.schede if reception.giusta(c, {"evidence": e}))
        for e in reply["evidence"]
    ]
    quotes = list(map(reception.frase_piu_vicina, cards, reply["evidence"]))
    desk.controlla(
        SimpleNamespace(raw=json.dumps({"frasi": quotes, "risposta": reply["risposta"]}))
    )
    return case


@pytest.fixture
def desk(here):
    desk = reception.Banco(GYM, schede=12)
    desk.indicizza()
    return desk


def test_the_exact_checks_let_every_right_compound_reply_through(desk, server):
    server.reader = reads(
        answers=lambda prompt: not re.search(r'asked: "(c.è il wifi|fate anche)', prompt),
        compares=compares,
    )
    for reply in COMPOUND:
        server.said_no = reception.parole(reply["risposta"])[0] == "no"
        case = replied(desk, reply)
        assert case.esito == "risposta", (reply["q"], case.motivo)
        assert all(reception.lo_dice(case.risposta, wanted) for wanted in reply["holds"]), (
            case.risposta
        )
        assert bool(case.aperte) == (reply["kind"] == "half_answerable"), case.risposta


def test_a_wrong_total_gives_way_to_the_rows_even_if_the_model_would_confirm_it(desk, server):
    server.reader = reads(compares=compares)
    for reply in with_wrong_totals():
        case = replied(desk, reply)
        assert case.esito == "estratto" and reception.tutte_giuste(case.fonti, reply), reply[
            "risposta"
        ]


def test_any_total_of_two_prices_passes_with_its_arithmetic_and_its_neighbour_does_not():
    rng = random.Random(3)
    for _ in range(100):
        fee, each, times = rng.randrange(101, 900), rng.randrange(1001, 5000), rng.randrange(2, 9)
        fee_text, each_text, right, wrong = (
            f"{n / 100:.2f}".replace(".", ",")
            for n in (fee, each, fee + each * times, fee + each * times + 1)
        )
        row = reception.Scheda("f.txt", None, f"Tessera {fee_text} euro, lezione {each_text} euro.")
        quoted, question = (
            (reception.Citazione(row, row.testo),),
            f"Quanto costano {times} lezioni con la tessera?",
        )
        assert f"{times} × " in reception.conto_di(
            reception.Bozza(f"In tutto {right} euro.", quoted), question
        )
        assert (
            reception.conto_di(reception.Bozza(f"In tutto {wrong} euro.", quoted), question) == ""
        )


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        (TWO_PARTS, ["Quanto paga un ospite?", "Serve il lucchetto?"]),
        (
            "Quando c'è yoga, e quanto costa la sauna?",
            ["Quando c'è yoga", "quanto costa la sauna?"],
        ),
        ("Posso portare un amico e quanto paga?", []),
        ("Ho 15 anni e vorrei iscrivermi, posso?", []),
        ("Posso entrare alle sette e mezza?", []),
        ("Serve il lucchetto? Grazie mille", []),
    ],
)
def test_the_parts_of_a_question(question, parts):
    assert list(reception.parti_della_domanda(question)) == parts


def test_both_parts_are_cited_and_highlighted(home, server):
    server.replies = [
        cite(["paga 8", "lucchetto"], "L'ospite paga 8 euro. Ognuno usa il proprio lucchetto.")
    ]
    answer = home.ask(TWO_PARTS)
    assert [source["articolo"] for source in answer["fonti"]] == ["3", "5"]
    assert all(
        source["frase"] == source["frasi"][0] and source["frase"] in source["testo"]
        for source in answer["fonti"]
    )
    screen = on_terminal(home, RECEPTION, TWO_PARTS)[1]
    assert f"\x1b[1;33m{LOCK}" in screen and "\x1b[1;33mPortare un ospite" in screen


def test_a_part_that_the_model_skips_gets_its_rule(here, server):
    server.replies, server.reader = [cite("paga 8", "Paga 8 euro.")], reads(answers=shares_a_word)
    answer = ask(TWO_PARTS)
    assert answer["esito"] == "risposta" and answer["risposta"].endswith(f"«{LOCK}»")


def test_a_part_that_the_documents_leave_open_is_named_and_the_models_guess_is_dropped(
    here, server
):
    server.replies = [cite("paga 8", "L'ospite paga 8 euro. Sì, il wifi è gratuito.")]
    server.reader = reads(answers=shares_a_word)
    answer = ask("Quanto paga un ospite? E c'è il wifi?")
    assert answer["senza_risposta"] == ["c'è il wifi?"] and "gratuito" not in answer["risposta"]
    assert "8 euro" in answer["risposta"] and "«c'è il wifi» non ho trovato" in answer["risposta"]


def test_the_reply_is_not_reread_against_an_open_part_but_its_premise_stays(here, server):
    server.replies = [cite("paga 8", "L'ospite paga 8 euro.")]
    server.reader = reads(answers=lambda prompt: "wifi" not in prompt)
    answer = ask("Ho l'annuale, c'è il wifi? E quanto paga un ospite?")
    [reading] = [text for text in map(prompt_of, server.readings) if "Answer: " in text]
    assert answer["esito"] == "risposta" and len(answer["senza_risposta"]) == 1
    assert "Question: Ho l'annuale quanto paga un ospite?" in reading


ONE_QUESTION = "Se porto un ospite e piove quanto paga?"


@pytest.mark.parametrize(
    ("how_many", "left_open"),
    [({"one": 0.7, "two": 0.3}, 0), ({"one": 0.3, "two": 0.7}, 1), ({"Dipende": 1.0}, 1)],
)
def test_a_part_is_left_open_only_if_the_model_does_not_read_one_question(
    here, server, how_many, left_open
):
    server.replies, server.how_many = [cite("paga 8", "L'ospite paga 8 euro.")], how_many
    server.reader = reads(answers=shares_a_word)
    answer = ask(ONE_QUESTION)
    assert answer["esito"] == "risposta" and len(answer.get("senza_risposta", [])) == left_open


@pytest.mark.parametrize(("question", "calls"), [("Quanto paga un ospite?", 0), (ONE_QUESTION, 1)])
def test_the_questions_are_counted_once_and_only_after_a_split(here, server, question, calls):
    server.replies = [cite("paga 8", "L'ospite paga 99 euro.")]
    ask(question)
    assert sum(prompt_of(body).startswith(ON_THE_PARTS) for body in server.readings) == calls


def test_the_count_of_the_questions_is_explained(home, server):
    server.replies, server.how_many = [cite("paga 8", "L'ospite paga 8 euro.")], {"one": 1.0}
    screen = home.run(RECEPTION, "--spiega", ONE_QUESTION).stdout
    assert f"sì al 100% e no al 0%: {ON_THE_PARTS}" in screen


@pytest.mark.parametrize(("says_yes_to", "outcome"), [("Serve", "risposta"), ("?!", "estratto")])
def test_a_yes_to_two_questions_must_be_the_answer_to_one(here, server, says_yes_to, outcome):
    server.replies = [cite(["paga 8", "lucchetto"], "Sì, il proprio lucchetto. Paga 8 euro.")]
    server.reader = reads(allows=lambda prompt: 0.9 if says_yes_to in prompt else SILENT)
    assert ask(TWO_PARTS)["esito"] == outcome


def test_without_a_model_each_part_gets_its_passage(bare):
    answer = bare.ask(f"{TWO_PARTS} E c'è il wifi?")
    assert {"3", "5"} <= {source["articolo"] for source in answer["fonti"]}
    assert answer["senza_risposta"] == ["c'è il wifi?"]


@pytest.mark.parametrize("bare_reply", ["No.", "no", "No [S1]."])
def test_a_bare_no_comes_with_its_reason(here, server, bare_reply):
    server.replies = [cite(RULE, bare_reply)]
    assert ask(reception.DOMANDA)["risposta"].capitalize() == f"No. «{RULE}»".capitalize()


def test_a_reply_that_leaves_out_the_condition_is_followed_by_the_rule(here, server):
    server.replies = [cite(["qualunque abbonamento", "6 euro"], "Sì, puoi portarla e paga 6 euro.")]
    assert "ai corsi del sabato" in ask(reception.DOMANDA, cartella=GYM)["risposta"]


SILENT = {"Yes": 0.2, "No": 0.3, "Unknown": 0.5}


def forbids(prompt):
    """As a small model does, it sees the ban only when the permission is not beside it."""
    return 0.01 if "non può" in prompt and "8 euro" not in prompt else 0.9


def test_a_yes_that_one_of_its_sentences_denies_gives_way_to_the_rule(here, server):
    server.replies = [cite(["paga 8", RULE], "Sì, col trimestrale l'ospite paga 8 euro.")]
    assert ask(reception.DOMANDA)["esito"] == "risposta"
    server.reader = reads(allows=forbids)
    assert ask(reception.DOMANDA)["esito"] == "estratto"


@pytest.mark.parametrize(
    ("quotes", "reply", "reader", "kept"),
    [
        (["paga 8", RULE], "No, col trimestrale. Lei paga 8 euro.", {"allows": forbids}, True),
        ([RULE], "No, mai.", {"allows": 0.4}, False),
        ([RULE], "No, mai.", {"allows": SILENT, "forced": 0.01}, True),
        ([RULE], "No, mai.", {"allows": SILENT, "forced": 0.01, "answers": 0.1}, False),
        ([RULE], "No, mai.", {"allows": SILENT, "forced": 0.3}, False),
        ([RULE], "No, mai.", {"allows": {"Yes": 0.35, "Unknown": 0.65}, "forced": 0.01}, True),
        ([RULE], "No, mai.", {"allows": 0.45, "forced": 0.01}, False),
        ([RULE], "No, paga 15 euro.", {"allows": 0.0}, False),
        ([RULE], "Sì.", {"allows": 0.0}, False),
        ([LOCK], "No, mai.", {"allows": 0.0}, False),
    ],
)
def test_a_doubted_reply_keeps_its_no_if_the_best_passage_says_so_alone(
    here, server, quotes, reply, reader, kept
):
    server.replies, server.reader = [cite(quotes, reply)], reads(confirms=0.4, **reader)
    answer = ask(reception.DOMANDA)
    assert (answer["esito"] == "risposta") == kept == (answer["risposta"] == f"No. «{RULE}»")


def test_a_no_that_is_kept_is_not_explained_as_a_reply_that_passed(home, server):
    server.replies = [cite(RULE, "No, serve un permesso scritto.")]
    server.reader = reads(confirms=0.4, allows=0.01, alone=0.1)
    screen = home.run(RECEPTION, "--spiega").stdout
    assert "regge solo il «No»" in screen and "superato" not in screen


def test_a_paraphrased_quote_is_resolved_and_padding_is_not_cited(here, server):
    quotes = [
        "Con il mensile o il trimestrale non si può portare ospiti",
        LOCK,
        "Le sorelle entrano gratis.",
    ]
    server.replies = [json.dumps({"frasi": quotes, "risposta": "No."})]
    assert [source["frasi"] for source in ask(reception.DOMANDA, schede=6)["fonti"]] == [[RULE]]


@pytest.mark.parametrize(
    ("question", "articles"),
    [("Quanto dura la pausa?", ["4"]), ("Quanto dura la pausa con un ospite?", ["3", "4"])],
)
def test_a_quote_that_serves_neither_question_nor_reply_is_not_cited(here, question, articles):
    desk = reception.Banco()
    desk.leggi()
    sentences = [
        reception.Citazione(passage, sentence)
        for passage in desk.ricerca.schede
        for sentence in reception.frasi_della_scheda(passage)
    ]
    copied = [quote for quote in sentences if "non può portare" in quote.frase]
    cited = reception.appoggi_di("Non supera i 30 giorni.", question, [], copied, sentences)
    assert [quote.scheda.articolo for quote in cited] == articles


@pytest.mark.parametrize(
    ("reply", "settles", "articles"),
    [("Sono 30.", 0.9, ["4"]), ("Sono 30.", 0.1, None), ("Sono 8.", 0.9, None)],
)
def test_a_figure_from_an_unquoted_sentence_needs_that_sentence_to_answer_and_is_no_price(
    here, server, reply, settles, articles
):
    server.reader = reads(answers=lambda prompt: settles * ("lucchetto" not in prompt))
    desk = reception.Banco(schede=5)
    desk.indicizza()
    case = desk.prepara("Quanto dura la pausa?")
    desk.controlla(SimpleNamespace(raw=json.dumps({"frasi": [LOCK], "risposta": reply})))
    cited = [source.articolo for source in case.fonti] if case.esito == "risposta" else None
    assert cited == articles
    assert not articles or "«La pausa è concessa una sola volta" in case.risposta


def test_a_reply_that_repeats_an_invented_quote_gives_way_to_the_rule(here, server):
    invented = "Alla reception prestiamo volentieri un lucchetto per qualunque armadietto."
    server.replies = [json.dumps({"frasi": [invented, LOCK], "risposta": invented})]
    answer = ask("Serve il lucchetto?")
    assert answer["esito"] == "estratto" and LOCK in answer["risposta"]


def test_a_short_piece_of_a_real_sentence_is_not_an_invented_quote(here, server):
    server.replies = [json.dumps({"frasi": ["ospite paga 8"], "risposta": "L'ospite paga 8 euro."})]
    assert ask("Quanto paga un ospite?")["esito"] == "risposta"


def test_a_quote_that_explains_one_word_of_the_reply_is_kept(desk, server):
    case = replied(desk, next(reply for reply in COMPOUND if "bancomat" in reply["q"]))
    assert "Si accettano contanti" in prompt_of(
        next(body for body in server.readings if "supported" in prompt_of(body))
    )
    assert case.esito == "risposta"


def test_the_second_reading_sees_the_heading_that_a_sentence_leans_on(desk, server):
    reply = {"evidence": ["gli altri soci pagano 5 euro a seduta"], "risposta": "5 euro a seduta."}
    replied(desk, reply | {"q": "Quanto costa la sauna?"})
    document = prompt_of(server.readings[0]).partition("Question:")[0]
    assert "Sauna" in document and "maggiorenni" not in document


@pytest.mark.parametrize(
    ("reply", "afresh", "outcome"),
    [
        ("No, non si può.", 0.1, "risposta"),
        ("No, non si può.", 0.9, "estratto"),
        ("No, non si può.", SILENT, "estratto"),
        ("Sì, 8 euro.", 0.9, "risposta"),
        ("Sì, 8 euro.", 0.35, "estratto"),
        ("Sì, 8 euro.", SILENT, "estratto"),
        ("Paga 8 euro.", SILENT, "risposta"),
    ],
)
def test_a_yes_or_no_must_be_what_a_fresh_reading_finds(here, server, reply, afresh, outcome):
    server.replies, server.reader = [cite("paga 8", reply)], reads(allows=afresh, forced=0.3)
    assert ask("Posso portare un ospite?")["esito"] == outcome


def test_a_sentence_that_is_silent_does_not_deny_a_yes(here, server):
    def afresh(prompt):
        return 0.9 if "8 euro" in prompt else SILENT

    server.replies = [cite(["paga 8", RULE], "Sì, con l'annuale; col mensile non si può.")]
    server.reader = reads(allows=afresh, forced=0.01, answers=lambda prompt: "8 euro" in prompt)
    assert ask("Posso portare un ospite?")["esito"] == "risposta"


def test_a_ban_is_an_answer_though_the_model_says_it_settles_nothing(here, server):
    server.replies = [cite(RULE, "No, non puoi.")]
    server.reader = reads(answers=0.01, allows=0.05)
    assert ask(reception.DOMANDA)["risposta"] == f"No. «{RULE}»"


def test_the_quote_that_fits_the_reply_is_cited_wherever_the_model_put_it(here, server):
    server.replies = [cite(["Chi ha il mensile", "paga 8"], "Per ogni ingresso paga 8 euro.")]
    [source] = ask("Quanto paga un ospite?")["fonti"]
    assert len(source["frasi"]) == 1 and "paga 8 euro" in source["frase"]


def test_the_search_backs_a_reply_that_cites_a_passage_on_each_part(desk, server):
    server.reader = reads(answers=0.2)
    reply = next(reply for reply in COMPOUND if reply["kind"] == "comparison")
    assert replied(desk, reply).esito == "risposta"


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Art. 4 - Cani. Restano fuori.", ["Restano fuori."]),
        ("Art. 4\n1. Si paga prima.\n2. Si entra dopo.", ["Si paga prima.", "Si entra dopo."]),
        (
            "Art. 4 - Cani.\n4. Restano fuori, dice il dott. Neri.",
            ["Restano fuori, dice il dott. Neri."],
        ),
        (
            "Art 4 Tutti i cani restano\nfuori dalla sala.",
            ["Tutti i cani restano\nfuori dalla sala."],
        ),
    ],
)
def test_a_heading_or_a_list_number_is_not_a_sentence(text, sentences):
    assert reception.frasi_della_scheda(reception.Scheda("f.txt", "4", text)) == sentences


@pytest.mark.parametrize("reply", [cite("", "non trovato"), written("nessuna", "")])
def test_a_model_that_gives_up_too_soon_is_asked_again_passage_by_passage(here, server, reply):
    server.replies, server.reader = (
        [reply],
        reads(answers=lambda prompt: 0.9 * ("proprio lucchetto" in prompt)),
    )
    answer = ask("Devo comprare un lucchetto?")
    assert answer["esito"] == "estratto" and answer["fonti"][0]["articolo"] == "5"


@pytest.mark.parametrize(("settles", "articles"), [(0.1, {"3", "5"}), (0.01, {"3"})])
def test_an_extract_keeps_the_sentence_that_the_model_copied(here, server, settles, articles):
    server.replies = [cite("lucchetto", "non trovato")]
    server.reader = reads(answers=lambda prompt: 0.4 if "8 euro" in prompt else settles, allows=0.5)
    answer = ask("Posso portare un ospite?")
    assert {source["articolo"] for source in answer["fonti"]} == articles


def test_non_trovato_shows_the_nearest_passage_apart_from_the_sources(home, server):
    server.replies = [cite("", "non trovato")]
    answer = home.ask("Quanto costa un lucchetto nuovo?")
    assert (answer["esito"], answer["fonti"], answer["forse_ti_serve"]["articolo"]) == (
        "non_trovato",
        [],
        "5",
    )
    assert len(server.readings) <= 9
    assert (
        "Forse ti serve regolamento.txt, art. 5"
        in home.run(RECEPTION, "Quanto costa un lucchetto nuovo?").stdout
    )


def test_the_second_reading_knows_the_member_and_the_question_before(here, server):
    crew = reception.crea_crew(socio="Anna")
    for message in ("Ho il trimestrale.", "Posso portare un ospite?", "e il sabato?"):
        crew.kickoff(inputs={"domanda": message})
    assert "Ho il trimestrale. Posso portare un ospite? e il sabato?" in prompt_of(
        server.readings[-1]
    )


def test_a_short_question_on_its_own_topic_does_not_get_the_last_ones_rule(here, server):
    server.reader = reads(answers=shares_a_word)
    crew = reception.crea_crew(chat=True)
    server.replies = [cite("paga 8", "L'ospite paga 8 euro.")]
    outcomes = [
        crew.kickoff(inputs={"domanda": question}).json_dict["esito"]
        for question in ("Posso portare un ospite?", "Quanto paga?", "Avete la piscina?")
    ]
    assert outcomes == ["risposta", "risposta", "non_trovato"]


@pytest.mark.parametrize(
    ("quote", "confirms", "answers", "outcome"),
    [
        ("paga 8", 0.8, 0.15, "risposta"),
        ("lucchetto", 0.8, 0.9, "estratto"),
        ("lucchetto", 0.95, 0.3, "estratto"),
        ("lucchetto", 0.95, 0.1, "non_trovato"),
        ("lucchetto", 0.95, 0.9, "risposta"),
    ],
)
def test_a_reply_from_a_passage_that_was_not_found_first_needs_a_sure_reading(
    here, server, quote, confirms, answers, outcome
):
    server.replies, server.reader = [cite(quote, "Si può.")], reads(confirms, answers)
    assert ask("Posso portare un ospite?")["esito"] == outcome


@pytest.mark.parametrize(
    ("confirms", "its_own", "the_others", "afresh", "passes"),
    [
        (0.95, 0.3, 0.1, 0.9, True),
        (0.8, 0.3, 0.1, 0.9, False),
        (0.95, 0.15, 0.1, 0.9, False),
        (0.95, 0.3, 0.4, 0.9, False),
        (0.95, 0.3, 0.1, 0.1, False),
    ],
)
def test_a_passage_that_wins_the_second_look_need_not_have_been_found_first(
    here, server, confirms, its_own, the_others, afresh, passes
):
    server.replies = [cite("lucchetto", "Sì.")]
    server.reader = reads(
        confirms, lambda prompt: its_own if "lucchetto" in prompt else the_others, allows=afresh
    )
    assert (ask("Posso portare un ospite?")["esito"] == "risposta") == passes
    assert len(server.chats) == 1


def three_saunas(here, server, reply, votes):
    """The search prefers article 1, and the model quotes article 2."""
    here.rules.write_text(
        "Art. 1 - Sauna. La sauna è in legno.\n"
        "Art. 2 - Benessere. Bagno turco e sauna sono gratis.\n"
        "Art. 3 - Varie. Docce, phon e sauna stanno al piano terra."
    )
    by_word = dict(zip(("legno", "gratis", "piano"), votes, strict=True))
    server.replies = [cite("gratis", reply), cite("", "non trovato")]
    server.reader = reads(answers=lambda prompt: max(by_word[w] for w in by_word if w in prompt))
    return ask("Com'è la sauna?", schede=3)


@pytest.mark.parametrize(
    ("votes", "outcome"),
    [
        ((0.1, 0.3, 0.35), "risposta"),
        ((0.1, 0.3, 0.45), "estratto"),
        ((0.35, 0.3, 0.1), "estratto"),
        ((0.1, 0.45, 0.52), "estratto"),
    ],
)
def test_a_slight_lead_does_not_overrule_the_writer(here, server, votes, outcome):
    assert three_saunas(here, server, "È gratis.", votes)["esito"] == outcome


@pytest.mark.parametrize(("votes", "first"), [((0.4, 0.25, 0.45), "2"), ((0.1, 0.25, 0.6), "3")])
def test_an_extract_opens_with_a_sure_text_or_else_the_models_choice(here, server, votes, first):
    answer = three_saunas(here, server, "Costa 99 euro.", votes)
    assert (answer["esito"], answer["fonti"][0]["articolo"]) == ("estratto", first)


@pytest.mark.parametrize(("options", "outcome"), [({}, "estratto"), ({"schede": 3}, "non_trovato")])
def test_the_second_look_goes_past_the_prompt_unless_a_number_was_set(
    here, server, options, outcome
):
    padding = "Il testo prosegue senza dire altro. " * 19
    articles = [f"Art. {n} - Sauna. La sauna è in legno. {padding}" for n in (1, 2, 3)]
    here.rules.write_text("\n".join([*articles, f"Art. 4 - Varie. {padding}La sauna è gratis."]))
    server.replies = [cite("", "non trovato")]
    server.reader = reads(answers=lambda prompt: "gratis" in prompt)
    answer = ask("Si paga la sauna?", **options)
    assert "gratis" not in server.prompts[0] and answer["esito"] == outcome
    assert ("gratis" in answer["risposta"]) == (outcome == "estratto")


@pytest.mark.parametrize(("sure", "outcome"), [(0.3, "non_trovato"), (0.6, "estratto")])
def test_the_eighth_passage_is_read_too_and_shown_only_if_sure(here, server, sure, outcome):
    padding = "Il testo prosegue senza dire altro. " * 19
    articles = [f"Art. {n} - Sauna. La sauna è in legno. {padding}" for n in range(1, 8)]
    here.rules.write_text("\n".join([*articles, f"Art. 8 - Varie. {padding}La sauna è gratis."]))
    server.replies = [cite("", "non trovato")]
    server.reader = reads(answers=lambda prompt: sure * ("gratis" in prompt))
    assert ask("Si paga la sauna?")["esito"] == outcome
    prompts = map(prompt_of, server.readings)
    readings = [prompt for prompt in prompts if not prompt.startswith(IN_OTHER_WORDS)]
    assert "gratis" in readings[-1] and len(readings) >= 8


def test_the_values_of_the_pipeline_are_frozen(here):
    desk = reception.Banco()
    desk.indicizza()
    path = desk.prepara(TWO_PARTS).percorso
    assert hash(path.fascicolo) and hash(path.estratto)  # nothing inside is a list or a dict
    with pytest.raises(AttributeError):
        path.fascicolo.schede = ()


@pytest.mark.parametrize(
    ("copied", "outcome"), [("€ 11,00", "risposta"), ("€ 8,00", "estratto"), ("€ 1,00", "estratto")]
)
def test_a_copied_price_alone_stands_for_the_row_that_was_asked(here, server, copied, outcome):
    here.rules.write_text("Sauna € 11,00\n\nBoxe € 11,00\n\nYoga € 8,00", "utf-8")
    server.replies = [json.dumps({"frasi": [copied], "risposta": copied})]
    answer = ask("Quanto viene la boxe?", schede=3)
    assert answer["esito"] == outcome
    assert [source["testo"] for source in answer["fonti"]] == ["Boxe € 11,00"]


def test_an_item_is_checked_and_shown_with_the_words_that_open_its_list(here, server):
    opener = "Occorre il permesso scritto della direzione per:"
    here.write("knowledge/sale.txt", f"{opener}\n• girare dei video\n• esporre manifesti")
    server.replies = [written("girare dei video", "Puoi girare dei video.")]
    answer = ask("Posso girare dei video?")
    assert answer["risposta"] == f"Puoi girare dei video. «{opener} girare dei video»"
    assert server.readings and all(opener in str(reading) for reading in server.readings)


def test_a_bare_price_comes_with_its_row_and_heading(here, server):
    table = "| Zona | Prezzo |\n|---|---|\n| Ascelle | da 13 euro |\n| Gambe | 30 euro |"
    here.write("knowledge/estetica.md", f"# Ceretta\n\n{table}")
    row = "Zona: Ascelle; Prezzo: da 13 euro"
    server.replies = [written(row, "€ 13")]
    assert ask("Quanto costa il laser alle ascelle?")["risposta"] == f"€ 13. «Ceretta {row}»"


@pytest.mark.parametrize(("settles", "outcome"), [(0.07, "non_trovato"), (0.15, "estratto")])
def test_the_quote_under_a_rejected_reply_needs_a_surer_reading(here, server, settles, outcome):
    server.replies = [cite("paga 8", "Un ospite paga 77 euro.")]
    server.reader = reads(answers=settles)
    assert ask("Quanto paga un ospite?")["esito"] == outcome


def test_headings_take_their_share_of_the_prompts_room():
    row = reception.Scheda("listino.csv", None, "x" * 197, riga=1, punteggio=1.0)
    rows = [row._replace(riga=n, titolo="T" * 200) for n in range(1, 60)]
    assert len(reception.scegli(rows, 0, 0, 10_000)) == reception.SPAZIO_SCHEDE // 400


@pytest.mark.parametrize(("asked", "room", "given"), [(0, 0, 8), (20, 0, 20), (0, 300, 30)])
def test_a_small_model_gets_only_the_best_rows_of_a_long_list(asked, room, given):
    rows = [reception.Scheda("menu.csv", None, "x" * 10, riga=n, punteggio=1.0) for n in range(60)]
    assert reception.scegli(rows, asked, 0, 10_000, room) == rows[:given]
