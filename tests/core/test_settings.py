import pytest

import nl2viz_widget as nv
from nl2viz_widget.core.settings import reset, settings


def test_a_key_in_the_environment_names_no_model(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    reset()
    assert (settings.model, settings.share) == ("", "schema")


def test_the_environment_sets_and_none_resets(monkeypatch):
    monkeypatch.setenv("NL2VIZ_MODEL", "small")
    reset()
    assert settings.model == "small"
    nv.configure(model=None)
    assert settings.model == ""


@pytest.mark.parametrize("bad", [{"share": "everything"}, {"modle": "x"}, {"max_rows": 0}])
def test_a_bad_setting_is_named_and_changes_nothing(bad):
    with pytest.raises(nv.NL2VizError, match=next(iter(bad))):
        nv.configure(model="small", **bad)
    assert settings.model == ""
