from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.files.notes.formats import Format, read
from assistant.files.notes.passages import passages_of
from assistant.files.notes.readers.front_matter import date_in
from assistant.files.notes.readers.markdown import read_markdown


def texts(markdown, name="Note"):
    return [passage.text for passage in passages_of(read_markdown(markdown), name)]


def body(markdown):
    (text,) = texts(markdown)
    return text.removeprefix("Note\n")


def test_passages_follow_headings_and_carry_them():
    note = "Intro.\n\n# Food\n## Ramen\nIchiran.\n\nTea\n---\nIppodo.\n# Trains\nJR pass."
    assert [(p.place, p.text) for p in passages_of(read_markdown(note), "Kyoto")] == [
        ("", "Kyoto\nIntro."),
        ("Ramen", "Kyoto › Food › Ramen\nIchiran."),
        ("Tea", "Kyoto › Food › Tea\nIppodo."),
        ("Trains", "Kyoto › Trains\nJR pass."),
    ]


def test_a_title_of_its_own_leaves_the_file_name_to_the_first_section():
    note = "# Sourdough\nFeed it.\n## Oven\n250 degrees."
    assert texts(note, "bread") == ["bread › Sourdough\nFeed it.", "Sourdough › Oven\n250 degrees."]
    assert texts(note, "sourdough")[0] == "Sourdough\nFeed it."


def test_a_heading_with_nothing_under_it_is_still_found():
    assert body("Errands.\n## Buy milk\n## Call Ana\n- ") == "Errands.\nBuy milk\nCall Ana"
    assert texts("# Buy milk", "buy-milk") == ["Buy milk"]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("See [[Kyoto]] and [[Trips/Nara|the deer park]].", "See Kyoto and the deer park (Nara)."),
        ("[[Kyoto#Food]], [[Kyoto#^ab12cd]], [[Kyoto|Old Kyoto]]", "Kyoto Food, Kyoto, Old Kyoto"),
        ("Map: ![[map.png|300]]![[Packing list]]", "Map: Packing list"),
        ("[Docs](https://example.org/a_(b)) ![a cat](data:image/png;base64,AAAA)", "Docs a cat"),
        ("Shown%% hidden\n\n# Also hidden\n%% too<!-- nor this -->.", "Shown too."),
        ("A `%%` b `%%` and 5%% more", "A %% b %% and 5%% more"),
        ("> [!warning]- Gas\n> Turn it off.", "Gas\nTurn it off."),
        ("```sh\n# no heading\necho [[x]] %% y %%\n```", "# no heading\necho [[x]] %% y %%"),
        ("Open:\n```dataview\nLIST FROM #todo\n```", "Open:"),
        ("**Wifi**: a*b*c_d_ ==new== ^a1b2c3", "Wifi: a*b*c_d_ new"),
        ("List<String> if a<b, <u>yes</u><br>R&amp;D \\#1", "List<String> if a<b, yes\nR&D #1"),
        ("| Who | Owes |\n|---|--:|\n|[[Tom\\|Tommy]]|50|", "Who | Owes\nTommy | 50"),
        ("One line\nand another\n---\nNext.", "One line\nand another\nNext."),
        ("- [x] paid\n- [ ] ~~sent~~", "- [x] paid\n- [ ] ~~sent~~"),
        ("---\n\nJust a thought.\n\n---\n\nAnd another.", "Just a thought.\n\nAnd another."),
    ],
)
def test_marks_become_plain_text(written, expected):
    assert body(written) == expected


def test_tags_come_from_front_matter_and_prose_but_not_from_code_links_or_numbers():
    note = "---\ntags: [a, '#b']\n---\n#旅行/日本 好，#美食 room #12 `#x` [[N #h]] a.org/#y\n```\n#z\n```"
    assert read_markdown(note).tags == ("a", "#b", "旅行/日本", "美食")


@pytest.mark.parametrize(
    "tags", ["tags: a, b", "Tags: a b", "tags:\n- a\n- b", "tags:\n\t- a\n\t- b", "tags:a，b"]
)
def test_tags_as_people_type_them(tags):
    assert read_markdown(f"---\n{tags}\n---\nText").tags == ("a", "b")


def test_properties_are_the_content_of_a_note_that_has_nothing_else():
    note = (
        '---\naliases: [BR]\ndirector:\n  - "[[Ridley Scott]]"\ncover: https://example.org/a.jpg\nseen: no\n'
        "pin: 0071\nroom: B #12\nshop: {city: Leeds}\nnote: x # aside\nempty:\nmodified: 2024-01-01\n---"
    )
    assert body(note) == (
        "aliases: BR\ndirector: Ridley Scott\nseen: no\npin: 0071\nroom: B #12\nshop: city Leeds\nnote: x"
    )


def test_a_broken_property_costs_no_other():
    document = read_markdown(
        '---\ntitle: Dune: Part Two\nby: "Denis\ncreated: {{date}}\ntags: [film]\n---\nGood.'
    )
    assert (document.title, document.tags, document.written) == ("Dune: Part Two", ("film",), None)
    assert document.sections[0].text.split() == ["by:", '"Denis', "Good."]


def test_yaml_aliases_do_not_multiply():
    levels = "".join(f"  - &n{n} [*n{n - 1}, *n{n - 1}]\n" for n in range(1, 60))
    assert body(f"---\nlist:\n  - &n0 [ha]\n{levels}---") == "list: ha"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-03-04", datetime(2024, 3, 4)),
        ("2024年3月4日 星期一", datetime(2024, 3, 4)),
        ("2024/3/4 18:30", datetime(2024, 3, 4, 18, 30)),
        ("2024-03-04T18:30:00Z", datetime(2024, 3, 4, 18, 30, tzinfo=UTC)),
        ("[[2024-03-04]]", datetime(2024, 3, 4)),
        ("20240304", datetime(2024, 3, 4)),
        ("Monday, March 4th 2024", datetime(2024, 3, 4)),
        ("25/03/2024", datetime(2024, 3, 25)),
        ("03/04/2024", None),
        ("2024-03-04 10:00 +9900", datetime(2024, 3, 4)),
        ("2024-02-30", None),
        ("March 2024", None),
        ("soon", None),
    ],
)
def test_a_date_counts_only_if_it_reads_one_way(text, expected):
    assert date_in(text) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_note_reads_the_same_however_it_was_saved(encoding, line_end):
    note = "---\ntags: [证件]\n---\n## 护照\n我的护照放在书房抽屉里。\n"
    assert read(note.replace("\n", line_end).encode(encoding), Format.MARKDOWN) == read(
        note.encode(), Format.MARKDOWN
    )


@pytest.mark.parametrize(
    "unit", ["[", "[[a|", "[a](", "`", "**a", "<a ", "%% ", "<!--", "> ", "-", " ", "#a", "a:"]
)
def test_a_long_run_of_marks_loses_nothing_after_it(unit):
    run = unit * (30_000 // len(unit) // 2 * 2)
    assert texts(f"---\nkey: {run}\n---\nx {run}\n\nzebra")[-1].endswith("zebra")


MARKS = [
    "---\n",
    "\n",
    "# ",
    "a: ",
    "[[",
    "]]",
    "|",
    "`",
    "```\n",
    "**",
    "](",
    ")",
    "- ",
    "&",
    "*",
    '"',
    "护",
]


@given(st.lists(st.sampled_from(MARKS), max_size=25).map("".join))
def test_no_mixture_of_marks_loses_the_last_paragraph(marks):
    assert "zebra" in texts(f"{marks}\n\nzebra")[-1]
