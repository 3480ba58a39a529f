import gzip

import pytest

from assistant.core.errors import InputError
from assistant.files.notes import web
from tests.notes.documents import pdf

PAGE = "<title>茶</title><h2>龙井</h2><p>水温八十度。</p><h2>普洱</h2><p>用沸水冲泡。</p>"


def test_a_page_is_cited_by_address_and_heading_and_fetched_again(library, site, stored):
    address = site.put("/tea", PAGE.encode("gb18030"))
    library.add(f"{address}#top")
    first, second = stored()
    assert (second.source, second.text) == (f"{address}#普洱", "茶 › 普洱\n用沸水冲泡。")
    assert library.sync().unchanged == 1
    site.put("/tea", PAGE.replace("沸水", "开水"))
    assert library.sync().updated == [address]
    assert [memory.text for memory in stored()] == [first.text, "茶 › 普洱\n用开水冲泡。"]
    assert (library.remove(address).passages, stored()) == (2, [])


@pytest.mark.parametrize("media_type", ["application/pdf", "application/octet-stream"])
def test_a_pdf_behind_a_redirect(library, site, stored, media_type):
    site.put("/files/1.pdf", pdf("Descale monthly."), media_type)
    address = site.put("/kettle", "", status=302, Location="/files/1.pdf")
    library.add(address)
    assert [(m.source, m.text) for m in stored()] == [(f"{address}#page=1", "kettle\nDescale monthly.")]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"body": "Gone", "status": 404}, "refused"),
        ({"body": "", "status": None}, "unreachable"),
        ({"body": "", "status": 302, "Location": "/tea"}, "unreachable"),
        ({"body": None}, "slow"),
        ({"body": "<script>load()</script>"}, "empty"),
        ({"body": "<title>Loading</title><script>load()</script>"}, "empty"),
        ({"body": "GIF89a", "media_type": "image/gif"}, "unsupported"),
        ({"body": gzip.compress(bytes(21_000_000), 1), "Content-Encoding": "gzip"}, "too_large"),
    ],
)
def test_a_page_that_fails_is_reported_and_not_emptied(library, site, stored, monkeypatch, answer, cause):
    address = site.put("/tea", PAGE)
    library.add(address)
    before = stored()
    site.put("/tea", **answer)
    with monkeypatch.context() as patch:
        patch.setattr(web, "SILENCE_SECONDS", 0.1 if cause == "slow" else 20)
        outcome = library.sync()
    assert (outcome.skipped[address].cause, outcome.kept, stored()) == (cause, {address}, before)
    site.put("/tea", PAGE)
    assert (library.sync().unchanged, stored()) == (1, before)


def test_a_page_that_cannot_be_had_is_not_added(library, site):
    with pytest.raises(InputError, match="the server answered 403 Forbidden"):
        library.add(site.put("/private", "", status=403))
    assert library.holdings() == []
