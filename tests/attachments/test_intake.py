"""What is kept of a file, and what is refused."""

import io
import struct
import zlib

import pypdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pillow_heif import register_heif_opener

from assistant.core.errors import InputError
from assistant.files.attachments import MOST_MB, MOST_PAGES, prepared, safe_name
from tests.attachments.pictures import encoded

register_heif_opener()
SMALL = Image.linear_gradient("L").convert("RGB")


def opened(upload):
    return Image.open(io.BytesIO(upload.data))


def pdf(pages, password=None):
    writer = pypdf.PdfWriter()
    for _ in range(pages):
        writer.add_blank_page(100, 100)
    if password:
        writer.encrypt(password)
    writer.write(out := io.BytesIO())
    return out.getvalue()


def png_claiming(width, height):
    data = encoded(SMALL, "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "HEIF"])
def test_a_picture_comes_in_upright_and_without_its_location(form):
    sideways = Image.new("RGB", (300, 100), "white")
    sideways.paste("black", (0, 0, 100, 100))  # Its left is its top.
    exif = Image.Exif()
    exif[0x0112] = 6
    exif.get_ifd(0x8825).update({1: "N", 2: (51.0, 30.0, 7.0), 28: b"Elm Road"})
    data = encoded(sideways, form, exif=exif.tobytes(), xmp=b"<x>Elm Road</x>", comment=b"Elm Road")
    assert b"Elm Road" in data

    upload = prepared("IMG_1", data)
    kept = opened(upload)
    assert kept.size == (100, 300) and kept.getpixel((50, 50))[0] < 30 < 220 < kept.getpixel((50, 250))[0]
    assert b"Elm Road" not in upload.data and not kept.getexif()
    assert upload.attachment.type == kept.get_format_mimetype() and upload.attachment.name.startswith(
        "IMG_1."
    )


@pytest.mark.parametrize(("size", "kept"), [((4000, 3000), (2582, 1937)), ((1080, 9000), (1000, 8333))])
def test_a_large_picture_shrinks_and_a_long_screenshot_stays_legible(size, kept):
    assert opened(prepared("a.jpg", encoded(Image.new("RGB", size)))).size == pytest.approx(kept, abs=1)


@pytest.mark.parametrize(
    ("picture", "grey"),
    [
        (Image.new("RGBA", (9, 9)), 255),
        (Image.new("I;16", (9, 9), 0x8000), 128),
        (Image.new("1", (9, 9)), 0),
        (Image.new("L", (9, 9), 77).convert("P"), 77),
    ],
)
def test_other_kinds_of_pixel_look_the_same(picture, grey):
    assert opened(prepared("a.png", encoded(picture, "PNG"))).getpixel((4, 4)) == (grey,) * 3


def test_a_pdf_is_kept_as_it_is_even_if_locked():
    for data in (pdf(2), pdf(2, "secret")):
        assert prepared("letter.pdf", data).data == data


REFUSED = {
    "page.jpg": (lambda: b"<html><script>alert(1)</script>", "unknown_kind"),
    "drawing.svg": (lambda: b'<svg xmlns="http://www.w3.org/2000/svg"/>', "unknown_kind"),
    "empty.png": (bytes, "unknown_kind"),
    "cut.jpg": (lambda: encoded(SMALL)[:900], "unknown_kind"),
    "cut.pdf": (lambda: pdf(1)[:100], "unknown_kind"),
    "picture.pdf": (lambda: encoded(SMALL), "unknown_kind"),
    "letter.png": (lambda: pdf(1), "unknown_kind"),
    "long.pdf": (lambda: pdf(MOST_PAGES + 1), "too_many_pages"),
    "wide.png": (lambda: png_claiming(10_000, 10_000), "too_many_pixels"),
    "wider.png": (lambda: png_claiming(100_000, 100_000), "too_many_pixels"),
    "heavy.jpg": (lambda: encoded(SMALL) + bytes(MOST_MB * 10**6), "too_large"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals(name):
    make, why = REFUSED[name]
    with pytest.raises(InputError) as refusal:
        prepared(name, make())
    assert refusal.value.phrase.key == f"attachments.{why}"


def test_one_bad_file_saves_nothing(cli, home, photo, tmp_path):
    (tmp_path / "bad.jpg").write_text("no picture")
    for bad in ("bad.jpg", "absent.jpg"):
        refused = cli("memory", "add", "Boiler", "--attach", photo("A"), "--attach", tmp_path / bad)
        assert refused.code == 1 and bad in refused.err
    assert cli("memory", "add", "Boiler", "--attach", photo("A"), "--when", "no such day").code == 1
    assert cli("memory", "list", "--json").json == [] and not list(home.rglob("attachments/*"))


@settings(max_examples=100)
@given(st.text(st.sampled_from("./\\:a 药\0\n\x1b"), max_size=12) | st.text())
def test_a_name_stays_inside_its_folder(name):
    safe = safe_name(name, "image/png")
    assert safe.lower().endswith(".png") and safe[0] != "." and not {*"/\\:\0\n\x1b"} & {*safe}
    assert len(safe.encode()) < 255
