"""Each way in which a request fails, as a message that says what to do."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from nl2viz_widget.core.errors import ModelError, NL2VizError
from nl2viz_widget.core.settings import settings
from nl2viz_widget.core.text import tr
from nl2viz_widget.llm.endpoint import Endpoint

_TOO_LONG = re.compile(r"context.(length|size|window)|prompt is too long|too many tokens", re.I)


class PromptTooLong(ModelError):
    """The server refused the prompt for its length, or cut it without saying so."""

    def __init__(self) -> None:
        super().__init__(
            tr(
                "The prompt does not fit the model's context. Give the server a longer one "
                "(OLLAMA_CONTEXT_LENGTH, --ctx-size, --max-model-len), or pass fewer tables."
            )
        )


def cut_off() -> ModelError:
    return ModelError(
        tr(
            "The model's reply was cut off before it was whole. Raise the server's output limit "
            "or context length, or name a model that thinks less."
        )
    )


def is_too_long(complaint: str) -> bool:
    return bool(_TOO_LONG.search(complaint))


@contextmanager
def explained(endpoint: Endpoint, model: str) -> Iterator[None]:
    """The original error is not chained, as it holds the request and its key."""
    import openai

    where = {"address": endpoint.name, "model": model}
    try:
        yield
    except (TimeoutError, openai.APITimeoutError):
        message = tr(
            "The model {model} at {address} said nothing for {seconds:g} seconds. Try again, or "
            "wait longer with nv.configure(model_timeout=...).",
            seconds=settings.model_timeout,
            **where,
        )
    except openai.APIConnectionError:
        message = tr(
            "The connection to {address} failed. Check that the server is running, and that "
            "base_url is right.",
            **where,
        )
    except openai.APIError as error:
        said = error.body.get("message") if isinstance(error.body, dict) else None
        said = " ".join(endpoint.without_secrets(str(said or error.message)).split())
        if is_too_long(said):
            raise PromptTooLong from None
        message = _advice(getattr(error, "status_code", 500), said[:300], where)
    except NL2VizError:
        raise
    except Exception:  # a body of any shape may come back, or break off
        message = tr(
            "{address} did not answer as an OpenAI-compatible server does. Check base_url: it "
            "usually ends in /v1.",
            **where,
        )
    else:
        return
    raise ModelError(message) from None


def _advice(status: int, said: str, where: dict[str, str]) -> str:
    if status in (401, 403):
        # Servers quote part of a wrong key, so their words are left out.
        return tr(
            "{address} refused the API key ({status}). Set OPENAI_API_KEY (on Azure, "
            "AZURE_OPENAI_API_KEY) to a key that may use {model}.",
            status=status,
            **where,
        )
    if status == 404:
        return tr(
            "{address} has no model {model} (404). Check the model's name (on Azure, the "
            "deployment's), and that base_url ends in /v1. The server said: {said}",
            said=said,
            **where,
        )
    if status == 429:
        return tr(
            "{address} is over its rate limit or quota (429). Wait and try again, or check your "
            "plan. The server said: {said}",
            said=said,
            **where,
        )
    return tr(
        "The model {model} at {address} failed ({status}). Try again, or name another model. The "
        "server said: {said}",
        status=status,
        said=said,
        **where,
    )
