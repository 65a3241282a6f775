"""The one place for settings: `%config NL2Viz...`, `nv.configure` and the environment."""

import os
from typing import Any

from traitlets import Enum, Float, Int, TraitError, Unicode
from traitlets.config import Configurable

from nl2viz_widget.core.errors import NL2VizError

FROM_ENVIRONMENT = ("model", "embedding_model", "share", "store", "glossary")


class NL2Viz(Configurable):
    model = Unicode(help="The chat model to ask. None is called until one is named.")
    base_url = Unicode(help="The model's endpoint. Empty: the openai client's own variables.")
    embedding_model = Unicode(help="A model at the same endpoint that helps to find tables.")
    model_timeout = Float(60, min=0, help="Seconds to wait for the model to say something.")
    share = Enum(["schema", "samples"], "schema", help="What a model may see of the data.")
    store = Unicode(".nl2viz", help="The folder that keeps charts. `:memory:` keeps nothing.")
    glossary = Unicode("nl2viz-glossary.json", help="The file that `nv.teach` writes.")
    query_timeout = Float(120, min=0, help="Seconds after which a query is stopped.")
    max_rows = Int(20_000_000, min=1, help="The most rows that one query may bring back.")

    # Not a trait, so that `%config` never prints it.
    api_key: str | None = None


for _trait in NL2Viz.class_own_traits().values():
    _trait.tag(config=True)

settings = NL2Viz()


def configure(**changes: Any) -> None:
    """Change settings for this kernel. `None` puts one back to its default."""
    traits = NL2Viz.class_own_traits()
    if unknown := changes.keys() - {*traits, "api_key"}:
        raise NL2VizError(f"No setting {min(unknown)!r}. The settings are: {', '.join(traits)}.")
    try:
        with settings.hold_trait_notifications():
            for name, value in changes.items():
                if value is None and name in traits:
                    value = traits[name].default()
                setattr(settings, name, os.fspath(value) if hasattr(value, "__fspath__") else value)
    except TraitError as error:
        raise NL2VizError(str(error)) from None


def reset() -> None:
    """Every setting as the environment gives it, or else at its default."""
    named = {name: os.environ.get(f"NL2VIZ_{name.upper()}") or None for name in FROM_ENVIRONMENT}
    configure(**dict.fromkeys([*NL2Viz.class_own_traits(), "api_key"]) | named)


reset()
