"""Builds small PDF and DOCX files."""

import io
import zipfile

from pypdf import PdfWriter
from pypdf.generic import (
    ArrayObject,
    DictionaryObject,
    NameObject,
    NumberObject,
    StreamObject,
    TextStringObject,
)

_WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def _entries(**values):
    return {NameObject(f"/{key}"): NameObject(v) if isinstance(v, str) else v for key, v in values.items()}


def _stream(data, **values):
    stream = StreamObject()
    stream.set_data(data)
    stream.update(_entries(**values))
    return stream


def pdf(*pages, password=None):
    """A page of None is one picture, as in a scan."""
    writer = PdfWriter()
    font = DictionaryObject(_entries(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica"))
    for text in pages:
        if text is None:
            size = {"Width": NumberObject(1), "Height": NumberObject(1), "BitsPerComponent": NumberObject(8)}
            picture = _stream(b"\x80", Subtype="/Image", ColorSpace="/DeviceGray", **size)
            resources = _entries(XObject=DictionaryObject(_entries(Scan=writer._add_object(picture))))
            drawing = "600 0 0 800 0 0 cm /Scan Do"
        else:
            resources = _entries(Font=DictionaryObject(_entries(F=font)))
            lines = " T* ".join(f"({line}) Tj" for line in text.splitlines())
            drawing = f"BT /F 12 Tf 14 TL 50 700 Td {lines} ET"
        page = writer.add_blank_page(600, 800)
        contents = writer._add_object(_stream(drawing.encode()))
        page.update(_entries(Resources=DictionaryObject(resources), Contents=contents))
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    data = io.BytesIO()
    writer.write(data)
    return data.getvalue()


def form(text, *fields):
    """A page with a field beside each of its first lines. A field is a dictionary of PDF keys."""
    writer = PdfWriter(clone_from=io.BytesIO(pdf(text)))
    for line, field in enumerate(fields):
        corners = ArrayObject(map(NumberObject, [200, 697 - 14 * line, 400, 709 - 14 * line]))
        values = {key: value if value[0] == "/" else TextStringObject(value) for key, value in field.items()}
        widget = DictionaryObject(_entries(Subtype="/Widget", Rect=corners))
        widget.update({NameObject(f"/{k}"): NameObject(v) if v[0] == "/" else v for k, v in values.items()})
        writer.add_annotation(0, widget)
    data = io.BytesIO()
    writer.write(data)
    return data.getvalue()


def paragraph(text, style="Normal", anchor=""):
    runs = f"<w:r><w:t>{text}</w:t></w:r><w:r>{anchor}</w:r>"
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{runs}</w:p>'


def table(*rows):
    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def docx(*blocks, **notes):
    """`footnote=` and `comment=` give the text of the one numbered 1."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "word/document.xml", f"<w:document {_WORD}><w:body>{''.join(blocks)}</w:body></w:document>"
        )
        for kind, text in notes.items():
            note = f'<w:{kind} w:id="1">{paragraph(text)}</w:{kind}>'
            archive.writestr(f"word/{kind}s.xml", f"<w:{kind}s {_WORD}>{note}</w:{kind}s>")
    return data.getvalue()
