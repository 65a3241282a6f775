import pytest

from nl2viz_widget.text.numbers import number_at
from nl2viz_widget.text.tokens import tokenize


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1,200 and 3.5", [1200, 3.5]),
        ("from -0.5 to .25", [-0.5, 0.25]),
        ("0-100", [0, 100]),
        ("10%-20%", [10, 20]),
        ("min=-$2k", [-2000]),
        ("3 million or 4m", [3e6, 4e6]),
        ("top 5 B nodes", [5]),
        ("1e3", [1000]),
        ("大于-3万", [-30000]),
    ],
)
def test_a_number_takes_what_clings_to_it(text, values):
    tokens = tokenize(text)
    places = [at for at, token in enumerate(tokens) if token.kind == "number"]
    assert [number_at(tokens, at).value for at in places] == values
