"""Against your own Ollama: MODEL and EMBEDDER name its models, OLLAMA_HOST its address."""

import json
import os
import random
from pathlib import Path

import httpx
import pytest
from benchmark import quality
from support.home import DATA, RECEPTION

import reception_palestra as reception

pytestmark = pytest.mark.ollama


@pytest.fixture
def real(bare):
    model = reception.Modello()
    assert model.acceso and model.locale, "set MODEL=ollama/NAME"
    bare.settings.update(
        MODEL=f"ollama/{model.nome}", EMBEDDER=model.embedder, OLLAMA_HOST=model.url
    )
    bare.model = model
    return bare


@pytest.fixture
def measured(real):
    if real.model.embedder != "minilm-multi":
        pytest.skip("these floors are those of minilm-multi")
    return real


@pytest.mark.parametrize(
    ("options", "article"),
    [([], "3"), (["--cartella", DATA / "palestra", "Posso portare il cane?"], "23")],
)
def test_the_real_model_gets_the_passage_and_invents_nothing(real, options, article):
    answer = real.ask(*options)
    assert article in [passage["articolo"] for passage in answer["schede"][:3]]
    assert all(
        sentence in source["testo"] for source in answer["fonti"] for sentence in source["frasi"]
    )
    sources = [
        reception.Scheda(source["file"], source["articolo"], source["testo"])
        for source in answer["fonti"]
    ]
    if answer["esito"] == "risposta":
        texts = [source.testo for source in sources]
        assert (
            texts and reception.cifre_inventate(answer["risposta"], texts, answer["domanda"]) == ""
        )
    else:
        assert answer["risposta"] == (
            "\n".join(source.testo for source in sources) or reception.NON_TROVATO
        )


def test_the_two_day_story(real):
    real.ask("--socio", "Anna", "Ho l'abbonamento trimestrale.")
    [fact] = real.ask("--socio", "Anna", "Può venire mia sorella?")["ricordi"]
    assert fact["testo"] == "Ho l'abbonamento trimestrale."


def test_a_second_crew_recalls_what_the_first_saved(real):
    [first], [second] = (real.memory("crew", "lo stretching") for _ in range(2))
    assert any(first["salvati"].values())
    assert all(
        set(second["richiamati"][agent]) == set(saved) for agent, saved in first["salvati"].items()
    )


def test_a_chat_model_is_refused_as_embedder(real):
    assert "non è un embedder" in real.fails(RECEPTION, env={"EMBEDDER": real.model.nome})


def test_a_question_longer_than_the_embedders_window(real):
    assert real.ask("--cerca", "lucchetto " + "1 x 2, " * 280)["schede"]


def test_the_token_estimate_is_not_below_ollamas_count(real):
    def counted(text):
        body = {
            "model": real.model.nome,
            "max_tokens": 1,
            "messages": [{"role": "user", "content": text}],
        }
        return httpx.post(f"{real.model.url}/v1/chat/completions", json=body, timeout=300).json()[
            "usage"
        ]["prompt_tokens"]

    for file in (DATA / "palestra").iterdir():
        text = file.read_text("utf-8")[:2000]
        assert counted(text) - counted("a") <= reception.conta_token(text)


def test_the_gyms_floors(measured):
    first, within_1000, within_3000, _ = quality.gym_shares(measured)
    assert first >= 0.60 and within_1000 >= 0.90 and within_3000 >= 0.96


def test_the_members_floors(measured):
    answerable, right, stale_alone, foreign = quality.recall_counts(measured)
    assert right >= 0.95 * answerable and stale_alone == foreign == 0


def test_among_200_facts_an_old_one_brings_a_newer_that_shares_no_word(measured):
    members = json.loads((DATA / "ricordi.json").read_text("utf-8"))["members"].values()
    others = [fact for facts in members for fact in facts if "abbonamento" not in fact]
    facts = [f"{fact[:-1]}{when}." for when in ("", ", credo", ", da sempre") for fact in others][
        :200
    ]
    random.Random(6).shuffle(facts)
    facts[10], facts[100] = "ho il trimestrale", "sono passata all'annuale"
    measured.memory("ricorda", *facts)
    found = [fact["testo"] for fact in measured.memory("cerca", "trimestrale")[0]["ricordi"]]
    assert found[0] == facts[10] and facts[100] in found


@pytest.mark.skipif(
    "COSTITUZIONE" not in os.environ, reason="COSTITUZIONE is the path of the Italian Constitution"
)
def test_the_constitution_indexes_whole_and_every_article_is_found(real):
    real.write("knowledge/costituzione.txt", Path(os.environ["COSTITUZIONE"]).read_bytes())
    questions = "".join(f"Cosa dice l'articolo {n}?\n" for n in range(1, 140))
    answers = real.lines(RECEPTION, "--cerca", "--chat", stdin=questions, timeout=1800)
    assert [answer["schede"][0]["articolo"] for answer in answers] == [
        str(n) for n in range(1, 140)
    ]
