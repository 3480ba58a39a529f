import socket

import pytest

from assistant.core.context import Context
from assistant.core.memory import Filters, Kind
from assistant.core.reporting import Reporter
from assistant.index.reranker import Reranker, load_reranker
from assistant.operations.recall.answers import answers
from assistant.search.ranking import search


@pytest.mark.parametrize("question", ["How many people live in Berlin?", "柏林有多少人口"])
def test_an_answer_scores_far_above_a_mention_in_either_language(question):
    passages = [
        "Berlin has 3,520,031 inhabitants.",
        "柏林有三百五十万居民",
        "Berlin has museums.",
        "柏林有很多博物馆",
    ]
    logits = [each.relevant for each in load_reranker(Reporter()).logits([(question, p) for p in passages])]
    assert min(logits[:2]) > max(logits[2:]) + 3


@pytest.mark.parametrize("query", ["Who has my old phone?", "我的手机卖给谁了", "谁买了我的phone"])
def test_it_only_makes_hits_trade_places(say, profile, query):
    say(
        "I need to buy a new phone",
        "I sold my phone to Jake",
        "The gate is green",
        "我的手机坏了",
        "我想买个手机",
    )
    reranked = search(profile, query)
    plain = search(profile.within(Context(profile.settings.changed(rerank=False))), query)
    assert reranked[0].memory.text == "I sold my phone to Jake" != plain[0].memory.text
    assert [hit.score for hit in reranked] == pytest.approx([hit.score for hit in plain])
    assert not any("reranker" in hit.reasons for hit in plain)


def test_it_reads_the_part_of_a_long_text_that_matters(say, find, monkeypatch):
    filler, read, logits = "The committee met and went through the minutes. " * 40, [], Reranker.logits
    monkeypatch.setattr(Reranker, "logits", lambda *given: read.extend(given[1]) or logits(*given))
    say(f"{filler}The spare key to the hall is kept by Mrs Okafor. {filler}", kind=Kind.NOTE)
    say(f"The hall needs a spare key cut. {filler}{filler}", kind=Kind.NOTE)
    assert "Okafor" in find("Who keeps the spare key to the hall?")[0]
    assert any("Okafor" in passage for _, passage in read)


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


def test_a_question_reads_no_pair_twice(say, profile, monkeypatch):
    read, logits = [], Reranker.logits
    monkeypatch.setattr(Reranker, "logits", lambda *given: read.extend(given[1]) or logits(*given))
    say("My passport is in the desk", "The gate is green", "I moved my passport to the safe")
    assert answers(profile, "Where is my passport?", Filters()).verdict == "answer"
    assert len(read) == len(set(read)) > 0
