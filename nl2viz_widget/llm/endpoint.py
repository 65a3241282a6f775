"""Where the model lives, from the settings and the openai client's own variables."""

import os
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from nl2viz_widget.core.errors import ModelError
from nl2viz_widget.core.settings import settings
from nl2viz_widget.core.text import tr

if TYPE_CHECKING:
    from openai import AsyncOpenAI

OPENAI_URL = "https://api.openai.com/v1"
AZURE_VERSION = "2024-10-21"
# Local servers want no key, but the client insists on one.
NO_KEY = "no-key"


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)
    key: str | None = field(repr=False)
    # Set for Azure's deployment URLs alone; its newer `/openai/v1` is an ordinary base URL.
    azure_version: str | None = None

    @property
    def name(self) -> str:
        """The address as a message may show it: without a password or a query."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    def without_secrets(self, text: str) -> str:
        for secret in (self.key, urlsplit(self.url).password, os.getenv("AZURE_OPENAI_AD_TOKEN")):
            text = text.replace(secret, "***") if secret else text
        return text


def current_endpoint() -> Endpoint:
    url = settings.base_url or os.getenv("OPENAI_BASE_URL")
    if not url and (azure := os.getenv("AZURE_OPENAI_ENDPOINT")):
        version = os.getenv("OPENAI_API_VERSION") or AZURE_VERSION
        return Endpoint(_checked_url(azure), _key("AZURE_OPENAI_API_KEY"), version)
    key = _key("OPENAI_API_KEY")
    if not url and not key:
        # Someone who forgot their local server's address must not end up sending to OpenAI.
        message = tr(
            "There is neither a key nor an address for the model {model}. Set OPENAI_API_KEY, or "
            'name a server with nv.configure(base_url="http://localhost:11434/v1").',
            model=settings.model,
        )
        raise ModelError(message)
    return Endpoint(_checked_url(url or OPENAI_URL), key)


def _key(variable: str) -> str | None:
    key = str(settings.api_key or os.getenv(variable, "")).strip()
    if not (key.isascii() and key.isprintable()):
        raise ModelError(tr("The API key holds characters that no key has. Copy it again."))
    return key or None


def _checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    except ValueError:
        pass
    raise ModelError(tr("The base URL must look like http://localhost:11434/v1. Correct it."))


@lru_cache(maxsize=4)
def connect(endpoint: Endpoint) -> "AsyncOpenAI":
    """Blocks the first time, on the import. Retries and time limits are the caller's."""
    import openai

    try:
        if endpoint.azure_version:
            client: AsyncOpenAI = openai.AsyncAzureOpenAI(
                azure_endpoint=endpoint.url,
                api_key=endpoint.key,
                api_version=endpoint.azure_version,
            )
        else:
            client = openai.AsyncOpenAI(base_url=endpoint.url, api_key=endpoint.key or NO_KEY)
    except Exception as error:  # the HTTP library has errors of its own for URLs and proxies
        cause = endpoint.without_secrets(str(error))
        message = tr("The model's client cannot be set up. {cause}", cause=cause)
        raise ModelError(message) from None
    client.max_retries, client.timeout = 0, None
    # Resources are imported on first use, which must not happen on the event loop.
    _ = client.chat.completions, client.embeddings
    return client
