"""Embeddings from a provider, in place of the built-in model's."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from langchain_core.embeddings import Embeddings
from langchain_openai import OpenAIEmbeddings

from assistant.core.config import Settings
from assistant.core.errors import SettingError, UnavailableError
from assistant.remote.llm.providers import Endpoint, endpoint, split_spec
from assistant.remote.llm.requests import connecting, connection_options, requesting, retrying


@contextmanager
def _merely_unavailable() -> Iterator[None]:
    """Saving and keyword search go on without vectors, even when a setting is to blame."""
    try:
        yield
    except SettingError as error:
        raise UnavailableError(error.phrase.key, **error.phrase.values) from None


def _client(source: Endpoint, timeout: float) -> Embeddings:
    if source.base_url:
        return OpenAIEmbeddings(
            # Otherwise a tokenizer is downloaded and token ids are sent, which only OpenAI accepts.
            check_embedding_ctx_length=False,
            model_kwargs={"encoding_format": "float"},
            openai_api_type=None,
            **connection_options(source, timeout),
        )
    from langchain.embeddings import init_embeddings

    options: dict[str, Any] = {"api_key": source.key.get_secret_value()} if source.key else {}
    return init_embeddings(source.model, provider=source.provider, **options)


class RemoteEmbeddings:
    """Batches, retries and checks the work of the embedder in the settings. Raises UnavailableError."""

    @_merely_unavailable()
    def __init__(self, settings: Settings) -> None:
        provider, model = split_spec(settings.embeddings)
        # A misspelt "builtin" must not send every memory to OpenAI, and a preset's own model is for chat.
        if not model or (provider == "openai" and not settings.embeddings.lower().startswith(provider)):
            raise UnavailableError("models.bad_embeddings", value=settings.embeddings)
        self._settings, self._source = settings, endpoint(settings, settings.embeddings)
        with connecting(self._source):
            self._client = _client(self._source, settings.timeout)

    @_merely_unavailable()
    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        vectors: list[list[float]] = []
        size = self._source.embedding_batch
        for start in range(0, len(texts), size):
            batch = [text or " " for text in texts[start : start + size]]  # OpenAI refuses "".
            # One timeout covers the retries too, since a search may be waiting.
            deadline = time.monotonic() + self._settings.timeout
            vectors += retrying(partial(self._embed, batch), self._settings.retries, deadline)
        if len({len(vector) for vector in vectors}) > 1:
            raise UnavailableError("models.bad_vectors", host=self._source.host)
        return vectors

    def _embed(self, batch: list[str]) -> list[list[float]]:
        with requesting(self._source):
            vectors = self._client.embed_documents(batch)
            usable = all(vector and math.isfinite(sum(vector)) for vector in vectors)
        if not usable or len(vectors) != len(batch):
            raise UnavailableError("models.bad_vectors", host=self._source.host)
        return vectors
