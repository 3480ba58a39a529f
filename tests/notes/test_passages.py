import re
from itertools import pairwise
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from assistant.core.resources import table
from assistant.files.notes.document import Document, Section
from assistant.files.notes.passages import PASSAGE, estimated_tokens, passages_of
from assistant.files.notes.readers.markdown import read_markdown

DIARY = "\n".join(f"On day {n} we walked {n % 17} miles along the river and talked." for n in range(300))


def cut(text, name="Diary"):
    return [passage.text for passage in passages_of(Document([Section(text)]), name)]


def test_passages_fit_the_embedder_and_fill_it_in_either_language(profile):
    areas = sorted((Path(__file__).parents[2] / "data" / "messages").glob("*.toml"))
    entries = [entry for area in areas for entry in table(f"data/messages/{area.name}").values()]
    for language in ("en", "zh"):
        prose = "\n".join(re.sub(r"\{\w*\}", "", entry[language]) for entry in entries)
        counts = sorted(len(profile.embedder.token_ids(text)) for text in cut(prose))
        # The embedder windows a rare overflow, so an estimate may miss a few.
        assert counts[len(counts) * 98 // 100] <= profile.embedder.WINDOW
        assert counts[len(counts) // 2] > profile.embedder.WINDOW / 2


def test_each_passage_has_the_title_and_repeats_the_sentence_before():
    passages = [text.splitlines() for text in cut(DIARY)]
    assert {lines[0] for lines in passages} == {"Diary"}
    assert all(earlier[-1] == later[1] for earlier, later in pairwise(passages))


def test_chinese_is_cut_between_sentences():
    passages = cut("".join(f"第{n}天，我们沿着河边走了很久。" for n in range(60)), "日记")
    assert len(passages) > 5
    assert all(re.fullmatch("日记\n第.*。", text) for text in passages)


def test_a_new_line_at_the_top_changes_only_the_passages_near_it():
    before, after = cut(DIARY), cut(f"We set off in the rain, two hours later than we had meant to.\n{DIARY}")
    assert len(before) > 50
    assert len(set(after) - set(before)) <= 5


def test_every_part_of_a_long_table_has_its_header():
    rows = [f"Guest {n} | table {n % 9}" for n in range(100)]
    passages = [text.splitlines() for text in cut("\n".join(["Name | Seat", *rows]))]
    assert len(passages) > 5
    assert {lines[1] for lines in passages} == {"Name | Seat"}
    assert [row for lines in passages for row in lines[2:]] == rows


def test_a_wide_table_under_a_long_label_loses_no_cell():
    cells = [chr(0x4E00 + n) for n in range(300)]
    rows = [" | ".join(cells[start : start + 30]) for start in range(0, 300, 30)]
    text = "\n".join([" | ".join("栏" * 11), *rows])
    document = Document([Section(text, ("题" * 21,))], title="名" * 26)
    assert set(cells) <= set("".join(passage.text for passage in passages_of(document, "件" * 30)))


def test_long_titles_and_headings_are_kept_in_full_as_text():
    words = [" ".join(f"{letter}word{n}" for n in range(30)) for letter in "abc"]
    passages = passages_of(read_markdown(f"# {words[0]}\n## {words[1]}\n### {words[2]}\nText."), "Note")
    assert all(estimated_tokens(passage.text) <= PASSAGE for passage in passages)
    assert all(word in "\n".join(p.text for p in passages) for word in " ".join(words).split())


@given(
    st.lists(
        st.sampled_from([" ", "\n", "\n\n", ". ", "。", "，", " | ", "", "x" * 70, "护" * 50]), max_size=120
    )
)
def test_no_word_is_lost_and_no_passage_is_too_long(gaps):
    words = [chr(0x4E00 + position) for position in range(len(gaps))]
    passages = cut("".join(word + gap for word, gap in zip(words, gaps, strict=True)))
    assert all(estimated_tokens(text) < PASSAGE + 0.01 for text in passages)
    assert set(words) <= set("".join(passages))
