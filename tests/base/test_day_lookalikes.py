"""Letters that only look like a day's are left as text."""

import pytest

from attrezzi.base.giorni import date_nominate, giorni_in, per_esteso


@pytest.mark.parametrize("word", ["domanı", "gıovedì", "frıday", "FRİDAY day", "ſabato"])
def test_a_lookalike_letter_is_no_crash(word):
    assert date_nominate(word) == {}
    assert per_esteso(word) == word


def test_capitals_still_name_a_day():
    assert list(date_nominate("DOMANI")) == ["domani"]
    assert giorni_in("GIOVEDÌ or Friday") == {"giovedì", "venerdì"}
