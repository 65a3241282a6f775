"""How near each table is to the question in meaning, by the endpoint's embedding model."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nl2viz_widget.core.errors import ModelError
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.turn import Step
from nl2viz_widget.llm.client import Model
from nl2viz_widget.llm.sharing import Shared

MOST_KEPT = 10_000

# Tables seldom change, so only the question is sent on later turns.
_kept: dict[tuple[str, str, str], Any] = {}


async def similarities(
    model: Model, step: Step, tables: Mapping[str, Shared], questions: Sequence[Shared]
) -> dict[str, float]:
    """The mean cosine between each table's summary and the ways of putting the question."""
    keys = {
        t: (model.endpoint.name, model.embedding_name, t) for t in (*tables.values(), *questions)
    }
    vectors = {text: _kept[key] for text, key in keys.items() if key in _kept}
    missing = [text for text in keys if text not in vectors]
    try:
        for text, row in zip(missing, await model.embed(step, missing), strict=True):
            vectors[text] = np.asarray(row, np.float32) / (np.linalg.norm(row) or 1)
        asked = np.mean([vectors[question] for question in questions], axis=0)
        near = {name: float(vectors[text] @ asked) for name, text in tables.items()}
    except (TypeError, ValueError):
        _kept.clear()
        message = tr(
            "{model} gave vectors that cannot be compared. Name another embedding_model.",
            model=model.embedding_name,
        )
        raise ModelError(message) from None
    if len(_kept) > MOST_KEPT:
        _kept.clear()
    _kept.update({keys[text]: vectors[text] for text in tables.values()})
    return near
