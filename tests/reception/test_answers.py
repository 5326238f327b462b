"""What reaches the member, whatever the model says."""

import json
from datetime import date

import pytest
from support.home import DATA, RECEPTION
from support.server import choices, cite, reads, written
from support.terminal import on_terminal

from reception_palestra import DOMANDA, MAX_RISPOSTA, NON_TROVATO, conta_token, crea_crew

RULE = "Chi ha il mensile o il trimestrale non può portare ospiti."
SOUND = "No: per l'articolo 3, con il trimestrale non puoi portare ospiti."


def ask(crew, question=DOMANDA):
    return crew.kickoff(inputs={"domanda": question}).json_dict


@pytest.mark.parametrize("provider", ["ollama", "openai"])
def test_a_sound_answer_passes_untouched_after_four_readings_of_one_word(
    home, server, openai, provider
):
    server.replies = [cite(RULE, SOUND)]
    answer = home.ask(env=openai if provider == "openai" else {})
    assert list(answer) == ["domanda", "risposta", "esito", "fonti", "schede", "ricordi"]
    assert (answer["domanda"], answer["risposta"], answer["esito"]) == (DOMANDA, SOUND, "risposta")
    [source] = answer["fonti"]
    assert source == {
        "file": "regolamento.txt",
        "articolo": "3",
        "testo": source["testo"],
        "frase": RULE,
        "frasi": [RULE],
    }
    assert source["testo"] in home.rules.read_text("utf-8")
    scores = [passage["punteggio"] for passage in answer["schede"]]
    assert scores == sorted(scores, reverse=True)
    [request] = server.chats
    schema = request["response_format"]["json_schema"]["schema"]
    assert list(schema["properties"]) == ["frasi", "risposta"]
    assert [reading["max_tokens"] for reading in server.readings] == [1, 1, 1, 1]
    assert "tools" not in request
    assert ({"temperature", "max_tokens"} <= request.keys()) == (provider == "ollama")


def test_the_screen_shows_the_question_the_answer_and_the_source_alone(home, server):
    server.replies = [cite(RULE, SOUND)]
    result = home.run(RECEPTION)
    lines = [line for line in result.stdout.splitlines() if line]
    assert lines[:3] == [
        f"Domanda: {DOMANDA}",
        f"Risposta: {SOUND}",
        "Fonte: regolamento.txt, art. 3",
    ]
    assert len(lines) == 6 and "8 euro" in lines[4] and result.stderr == ""


@pytest.mark.parametrize(
    ("invented", "reason"),
    [
        (cite(RULE, "No, per l'articolo 7."), "articolo 7"),
        (cite(RULE, "No, paga 15 euro."), "prezzo: 15"),
        (cite(RULE, "No, paga 45 euro."), "prezzo: 45"),  # in the documents, but not cited
        (cite(RULE, "Sì."), "seconda lettura"),
        (written("Le sorelle entrano sempre senza pagare.", "Sì."), "frase dei documenti"),
        (cite(RULE, " "), "JSON"),
        (cite(RULE, "[S1]."), "JSON"),
        (json.dumps({"risposta": "Paga 15 euro."}), "JSON"),
        (json.dumps({"frasi": [3, None, {}], "risposta": 15}), "JSON"),
        ("Paga 15 euro, per l'articolo 7.", "JSON"),
        (('{"frase": "Chi ha", "risposta": "Paga 15', "length"), "JSON"),
    ],
)
def test_an_invention_that_is_repeated_gives_way_to_the_passage(here, server, invented, reason):
    server.replies, server.reader = [invented], reads(confirms=0.4)
    crew = crea_crew()
    result = crew.kickoff(inputs={"domanda": DOMANDA})
    answer = result.json_dict
    assert answer["esito"] == "estratto" and answer["fonti"][0]["articolo"] == "3"
    assert result.raw == answer["risposta"] == answer["fonti"][0]["testo"]
    assert reason in crew.banco.pratica.motivo and len(server.chats) == 2


def test_a_rejected_reply_does_not_hide_the_best_passage(here, server):
    server.replies = [cite("Martedì; Ora: 19:30", "Alle 19:30.")]
    answer = ask(
        crea_crew(cartella=DATA / "palestra", schede=6), "A che ora è spinning il giovedì?"
    )
    assert answer["esito"] == "estratto" and "Giovedì" in answer["risposta"]


def test_the_prompt_is_short_with_fixed_instructions_first_and_the_question_last(here, server):
    crew = crea_crew(cartella=DATA / "palestra")
    questions = ["Quanto costa il duplicato del badge?", "Posso pagare col bancomat?"]
    for question in questions:
        assert sum(len(passage["testo"]) for passage in ask(crew, question)["schede"][:-1]) < 2000
    (system, first), (same, second) = (
        [message["content"] for message in body["messages"]] for body in server.chats
    )
    assert system == same and '"frasi"' in system and str(date.today().year) in first
    assert first.endswith(questions[0]) and second.endswith(questions[1])


def test_a_terminal_shows_the_best_passage_while_waiting_then_highlights_the_sentence(home, server):
    server.replies = [cite(RULE, "No, paga 15 euro.")]
    _, screen = on_terminal(home, RECEPTION)
    assert (
        screen.index("Intanto, da regolamento.txt, art. 3") < screen.index("Domanda:")
        and "15 euro" not in screen
    )
    server.replies = [cite(RULE, "No.")]
    assert f"\x1b[1;33m{RULE}" in on_terminal(home, RECEPTION)[1]


def test_the_model_is_loaded_before_crewai_is_ready(home, server):
    home.ask()
    assert server.paths.index("/api/generate") < server.paths.index("/api/embed")


@pytest.mark.parametrize(
    "reply",
    [
        written("nessuna", "La sauna costa 5 euro."),
        lambda body: written(choices(body)[0], "La sauna costa 5 euro.", False),
        lambda body: written(choices(body)[0], "Non è specificato nei documenti."),
        cite("", "Non trovato."),
    ],
)
def test_words_without_a_source_never_reach_the_member(here, server, reply):
    server.replies, server.reader = [reply], reads(answers=0.01)
    answer = ask(crea_crew(), "Avete la sauna?")
    assert (answer["esito"], answer["risposta"], answer["fonti"]) == (
        "non_trovato",
        NON_TROVATO,
        [],
    )


@pytest.mark.parametrize(
    ("question", "options"), [("Cosa dice l'articolo 7?", {}), (DOMANDA, {"soglia": 0.99})]
)
def test_with_no_passage_the_model_is_not_called(here, server, question, options):
    assert ask(crea_crew(**options), question)["esito"] == "non_trovato"
    assert server.chats == []


def test_promotions_are_the_agents_own_citable_and_not_stored(here, server):
    offer = "A gennaio la sauna costa 3 euro."
    server.replies = [cite("gennaio", "Costa 3 euro.")]
    crew = crea_crew(promozioni=offer)
    assert ask(crew, "Quanto costa la sauna?")["fonti"] == [
        {"file": "promozioni", "articolo": None, "testo": offer, "frase": offer, "frasi": [offer]}
    ]
    assert offer in crew.agents[0].knowledge.query(["sauna"], score_threshold=0)[0]["content"]
    assert offer not in str(crew.query_knowledge(["sauna"], score_threshold=0))
    assert here.holding("gennaio") == []
    crew.reset_memories("agent_knowledge")
    server.replies = []
    ask(crew, "Quanto costa la sauna?")
    assert offer not in server.prompts[-1]


def test_a_follow_up_is_searched_with_the_question_before_it(here, server):
    crew = crea_crew(cartella=DATA / "palestra", schede=2, chat=True)
    ask(crew, "Quando c'è yoga?")
    server.forget()
    assert "Yoga" in str(ask(crew, "e il sabato?")["schede"])
    assert "Quando c'è yoga?" in server.prompts[0] and server.embedded == ["e il sabato?"]
    assert ask(crew, "Posso parcheggiare la bicicletta?")["schede"][0]["articolo"] == "24"


def test_without_a_model_a_short_new_question_is_not_drowned_by_the_last(bare):
    answers = bare.lines(
        RECEPTION, "--chat", stdin="Quanto paga un ospite?\nServe il lucchetto?\nE la piscina?\n"
    )
    assert [[source["articolo"] for source in answer["fonti"]] for answer in answers] == [
        ["3"],
        ["5"],
        [],
    ]


def test_cerca_gives_the_models_passages_without_calling_it(home, server):
    options = "--cartella", DATA / "palestra", "--schede", 4
    alone = home.ask(*options, "e il sabato?")["schede"]
    server.forget()
    answers = home.lines(
        RECEPTION,
        *options,
        "--cerca",
        "--chat",
        stdin="Quando c'è yoga?\n\ne il sabato?\nesci\naltro\n",
    )
    assert len(answers) == 2 and answers[1]["schede"] == alone and len(alone) == 4
    assert server.chats == []


def test_the_largest_prompt_fits_ollamas_window(here, server):
    here.write(
        "knowledge/cifre.txt",
        "\n\n".join(f"Art. {n} - Tariffe. " + "12,50; " * 100 for n in range(1, 60)),
    )
    crew = crea_crew(socio="Anna", schede=50)
    for n in range(3):
        ask(crew, f"Ho {n} tariffe " + "molto lunghe " * 40)
    too_long = cite("12,50", "Costa 99 euro. " + "9" * (MAX_RISPOSTA - 50))
    server.replies = [too_long, "{}"]
    assert ask(crew, "Quali tariffe " + "x" * 1980 + "?")["esito"] == "estratto"
    assert max(map(conta_token, server.prompts)) + MAX_RISPOSTA <= 4096


def test_braces_brackets_quotes_and_escapes_stay_text(home, server):
    odd = "{domanda} {tools} {input} {0} [/bold] [red]x \"OR\" 'a' * :smile: \x1b[2J"
    home.write("knowledge/[b]{x}.txt", f"Il trampolino {odd} è vietato.")
    server.replies = [cite("vietato", f"No {odd.replace('{0}', '')}")]
    result = home.run(RECEPTION, "--spiega", f"trampolino {odd}")
    assert server.prompts[0].count(odd) == 2
    assert "\x1b" not in result.stdout + result.stderr
    assert result.stdout.split("Domanda:")[-1].count(odd.replace("\x1b", "\\x1b")) == 2


def test_escapes_stay_text_in_crewais_own_panels(home, server):
    server.replies = [cite("lucchetto", "Serve il lucchetto \x1b[J")]
    result = home.run(RECEPTION, "--verbose", "Serve il lucchetto \x1b[J?")
    assert "Agent" in result.stdout and "\x1b[J" not in result.stdout + result.stderr


def test_a_thinking_model_is_asked_not_to_think(here, server):
    server.models["chat"]["capabilities"].append("thinking")
    server.replies = [cite(RULE, SOUND)]
    assert ask(crea_crew())["risposta"] == SOUND  # though the server fences it
    assert server.chats[0]["reasoning_effort"] == "none"
