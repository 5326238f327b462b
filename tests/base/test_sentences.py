"""Where a sentence ends, in a document, a reply or a member's message."""

import pytest

from attrezzi.base.parole import frasi_di
from attrezzi.memoria.confidenze import pezzi_senza_domanda


@pytest.mark.parametrize("initials", ["R.M.N.", "A.S.D.", "O.L.", "S.p.A.", "U.I.S.P."])
@pytest.mark.parametrize("gap", [" ", "  "])
def test_a_fact_is_not_cut_at_initials(initials, gap):
    facts = [f"Lavoro per la {initials}{gap}da due anni.", "Ho il mensile."]
    assert pezzi_senza_domanda(" ".join(facts)) == facts


@pytest.mark.parametrize("gap", ["", " ", "\n"])
def test_two_sentences_stay_two_with_or_without_a_space(gap):
    sentences = ["Gli ospiti pagano.", "Il resto è gratuito."]
    assert frasi_di(gap.join(sentences)) == sentences
