import socket

import pytest

from assistant.context import Context
from assistant.index.reranker import load_reranker
from assistant.memory import Kind
from assistant.reporting import Reporter
from assistant.search.ranking import search


def test_logits_are_the_original_models():
    """The example and its figures are from the model's card."""
    passages = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ]
    logits = load_reranker(Reporter()).logits("How many people live in Berlin?", passages)
    assert logits == pytest.approx([8.607, -4.320], abs=0.2)


def test_it_reorders_english_and_leaves_chinese_and_the_scores_in_place(say, profile):
    say("I need to buy a new phone", "I sold my phone to Jake", "The gate is green", "我把手机卖了")
    reranked = search(profile, "Who bought my phone?")
    profile = profile.within(Context(profile.settings.changed(rerank=False)))
    plain = search(profile, "Who bought my phone?")
    assert reranked[0].memory.text == "I sold my phone to Jake" != plain[0].memory.text
    assert [hit.score for hit in reranked] == pytest.approx([hit.score for hit in plain])
    assert [hit.memory.id == 4 for hit in reranked] == [hit.memory.id == 4 for hit in plain]
    assert not any("reranker" in hit.reasons for hit in plain)


def test_it_reads_the_part_of_a_long_text_that_matters(say, find):
    filler = "The committee met and went through the minutes. " * 40
    say(f"{filler}The spare key to the hall is kept by Mrs Okafor. {filler}", kind=Kind.NOTE)
    say(f"A spare hall is key, we kept saying. {filler}{filler}", kind=Kind.NOTE)
    assert "Okafor" in find("Who keeps the spare key to the hall?")[0]


def test_search_goes_on_when_it_cannot_be_downloaded(say, command, tmp_path):
    say("The gate code is 1188", "The gate is green")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        offline = {
            "XDG_CACHE_HOME": str(tmp_path / "cache"),
            "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "NO_PROXY": "127.0.0.1",
        }
        first, second = (command("memory", "search", "gate code", "--json", **offline) for _ in range(2))
    assert first.json[0]["text"] == second.json[0]["text"] == "The gate code is 1188"
    assert "ASSISTANT_RERANK" in first.err
    assert "ASSISTANT_RERANK" not in second.err
