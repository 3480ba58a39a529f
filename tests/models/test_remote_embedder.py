import pytest

from assistant.core.config import load_settings
from assistant.core.errors import UnavailableError
from assistant.index.remote_embedder import RemoteEmbeddings
from tests.servers.openai_compatible import KEY, fails, vector_of


def embedder(spec="openai:small", **flags):
    return RemoteEmbeddings(load_settings(embeddings=spec, **flags))


@pytest.mark.parametrize("provider", ["openai", "qwen", "ollama", "compatible"])
def test_25_texts_are_embedded_by_a_server_that_takes_ten_strings(model_server, provider):
    model_server.strict_embeddings = True
    texts = [f"第 {number} 条" for number in range(25)]
    vectors = embedder(f"{provider}:small", base_urls={provider: model_server.url}).embed_documents(texts)
    assert vectors == [vector_of(text, "small") for text in texts]
    assert (KEY in str(model_server.headers)) == (provider == "openai")


def test_empty_input_is_no_fault(model_server):
    assert embedder().embed_documents([]) == []
    assert len(embedder().embed_documents([""])[0]) == 384


@pytest.mark.parametrize(
    ("answer", "words", "requests"),
    [
        (fails(401, message=f"Bad key {KEY}"), "correct OPENAI_API_KEY", 1),
        (fails(404), "correct --embeddings", 1),
        (fails(400, message="Too long."), "Too long", 1),
        (fails(500), "500", 3),
        ({"data": [{"embedding": [1.0]}]}, "one usable vector for each", 1),
        ({"data": [{"embedding": [1.0]}, {"embedding": [1.0, 0.0]}]}, "one usable vector for each", 1),
        ({"data": [{"embedding": [1.0]}, {"embedding": [float("nan")]}]}, "one usable vector for each", 1),
        ({"status": "ok"}, "cannot be used", 3),
    ],
)
def test_every_failure_leaves_the_embedder_merely_unavailable(model_server, answer, words, requests):
    model_server.embedding_failure = answer
    with pytest.raises(UnavailableError, match=words) as caught:
        embedder().embed_documents(["one", "two"])
    assert KEY not in str(caught.value)
    assert len(model_server.headers) == requests


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("built-in", "names no embedder"),
        ("ollama", "names no embedder"),
        ("qwen:text-embedding-v4", "DASHSCOPE_API_KEY"),
        ("cohere:embed", "langchain-cohere"),
        ("nobody:embed", "not a known provider"),
    ],
)
def test_a_wrong_setting_is_named_and_sends_nothing(model_server, spec, words):
    with pytest.raises(UnavailableError, match=words):
        embedder(spec)
    assert model_server.headers == []
