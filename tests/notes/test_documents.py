import pytest

from assistant.files.notes.formats import Format, read
from assistant.files.notes.passages import passages_of
from assistant.store.sources.skipped import SkippedError
from tests.notes.documents import docx, form, paragraph, pdf, table

OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)


def passages(data, kind, name="File"):
    return [(passage.place, passage.text) for passage in passages_of(read(data, kind), name)]


def test_a_pdf_is_cited_by_page():
    assert passages(pdf("The war-\nranty lasts.", None, "Serial 7741."), Format.PDF) == [
        ("page=1", "File\nThe warranty lasts."),
        ("page=3", "File\nSerial 7741."),
    ]


def test_a_pdf_with_an_empty_password_opens():
    assert passages(pdf("Statement.", password=""), Format.PDF) == [("page=1", "File\nStatement.")]


def test_a_docx_keeps_headings_tables_footnotes_and_comments_in_place():
    data = docx(
        paragraph("Rent", "Heading1"),
        paragraph("Due monthly.", anchor='<w:footnoteReference w:id="1"/>'),
        table(["Room", "Price"], ["Attic", "400"]),
        paragraph("押金", "Heading1"),
        paragraph("两个月。", anchor='<w:commentReference w:id="1"/>'),
        footnote="By the 5th.",
        comment="Too much?",
    )
    assert passages(data, Format.DOCX) == [
        ("Rent", "File › Rent\nDue monthly. (By the 5th.)\nRoom | Price\nAttic | 400"),
        ("押金", "File › 押金\n两个月。 (Too much?)"),
    ]


def test_html_is_read_without_its_furniture():
    page = """<!doctype html><title>Sourdough - Bread Blog</title><style>p {}</style><nav>Home</nav>
        <main><h1>Sourdough</h1><p>Feed the <b>star</b>ter
        daily&hellip;<!-- no --><script>no()</script><h2>Oven <a>¶</a></h2><ul><li>Hot<li>Steam</ul>
        <table><tr><th>Loaf<th>Minutes<tr><td>Rye<td>50</table><pre>a\nb</pre></main><footer>Cookies</footer>"""
    assert passages(page.encode(), Format.HTML, "sourdough") == [
        ("", "Sourdough\nFeed the starter daily…"),
        ("Oven", "Sourdough › Oven\nHot\nSteam\nLoaf | Minutes\nRye | 50\n\na\nb"),
    ]


def test_html_whose_tags_are_never_closed():
    assert passages(("<div><p>word" * 3000 + " zebra").encode(), Format.HTML)[-1][1].endswith("zebra")


@pytest.mark.parametrize(
    ("kind", "make", "cause"),
    [
        (Format.PDF, lambda: pdf("Secret.", password="key"), "encrypted"),
        (Format.PDF, lambda: pdf(None, None), "scanned"),
        (Format.PDF, lambda: pdf(""), "empty"),
        (Format.PDF, lambda: pdf("Cut off.")[:200], "broken"),
        (Format.PDF, lambda: pdf(*[""] * 3001), "too_many_pages"),
        (Format.DOCX, lambda: b"Plain text.", "broken"),
        (Format.DOCX, lambda: OLE + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        (Format.DOCX, lambda: OLE, "old_word"),
        (Format.DOCX, lambda: docx(" " * 31_000_000), "unpacks_too_large"),
        (Format.DOCX, lambda: b"", "empty"),
        (Format.MARKDOWN, lambda: bytes(range(256)), "binary"),
    ],
)
def test_what_cannot_be_read_gives_its_true_cause(kind, make, cause):
    with pytest.raises(SkippedError) as raised:
        read(make(), kind)
    assert raised.value.cause == cause
    assert raised.value.phrase.say("en") != raised.value.phrase.say("zh")


def changed(mark):
    runs = [("", "rent is "), (f"<w:rPr><w:{mark}/></w:rPr>", "900"), ("", "950")]
    return docx("<w:p>" + "".join(f"<w:r>{style}<w:t>{text}</w:t></w:r>" for style, text in runs) + "</w:p>")


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        (Format.DOCX, changed("strike")),
        (Format.DOCX, changed("dstrike")),
        (Format.HTML, b"<p>rent is <del>900</del><ins>950</ins>"),
        (Format.HTML, b"<p>rent is <s>9<b>00</b></s>950"),
        (Format.HTML, b'<p>rent is <span style="text-decoration: line-through">900</span>950'),
        (Format.MARKDOWN, b"rent is ~~900~~950"),
        (Format.MARKDOWN, b"rent is <s>900</s>950"),
    ],
)
def test_struck_out_text_stays_struck_out_and_apart(kind, data):
    assert read(data, kind).text == "rent is ~~900~~ 950"


def test_a_filled_pdf_form_gives_its_values_by_their_labels():
    data = form(
        "Policy number:\nHolder\nSmoker\nMarried\nFax",
        {"FT": "/Tx", "T": "Text1", "V": "PX-7741"},
        {"FT": "/Tx", "T": "f2", "TU": "Full name", "V": "李娜"},
        {"FT": "/Btn", "T": "Check Box3", "V": "/Off"},
        {"FT": "/Btn", "T": "married", "V": "/Yes"},
        {"FT": "/Tx", "T": "fax"},
    )
    assert read(data, Format.PDF).text.splitlines()[5:] == [
        "Policy number: PX-7741",
        "Full name: 李娜",
        "[ ] Smoker",
        "[x] Married",
    ]


@pytest.mark.parametrize(
    ("page", "text"),
    [
        (
            "<ol start=3><li><p>Rinse</p><ol><li>Twice</ol><li><p>Boil</ol>",
            "3. Rinse\n  1. Twice\n4. Boil",
        ),
        (
            "<table><tr><th>Who<th>Paid<th>Owes<tr><td><p>Tom<td><td><p>50<p>cash<tr><td colspan=2>All<td>50",
            "Who | Paid | Owes\nTom | | 50 cash\nAll | | 50",
        ),
        (
            "<p><input type=checkbox checked>Tent <input type=checkbox>Stove<p>Name<input value=Ann>"
            "<input type=password value=x><select><option>S<option selected>M</select>",
            "[x] Tent [ ] Stove\n\nName Ann M",
        ),
    ],
)
def test_steps_cells_and_fields_keep_their_places(page, text):
    assert read(page.encode(), Format.HTML).text == text


def test_a_tick_box_in_a_docx():
    box = "<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>"
    field = (
        f'<w:r><w:fldChar w:fldCharType="begin">{box}</w:fldChar></w:r>'
        '<w:r><w:instrText>FORMCHECKBOX</w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )
    assert read(docx(f"<w:p>{field}<w:r><w:t>Pets</w:t></w:r></w:p>"), Format.DOCX).text == "[x] Pets"


def test_a_colour_code_does_not_make_text_binary():
    assert read(b"\x1b[31mfailed\x1b[0m \x1b[1;32mok\x1b[0m", Format.TEXT).text == "failed ok"
