import base64

import pytest
from langchain_core.messages import HumanMessage

from assistant.core.errors import InputError
from assistant.remote.llm.images import image_block
from tests.servers.openai_compatible import says

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


@pytest.mark.parametrize(
    ("data", "kind"), [(PNG, "png"), (b"\xff\xd8\xff\xe0", "jpeg"), (b"RIFF\n\0\0\0WEBPVP8 ", "webp")]
)
def test_a_picture_reaches_the_model_as_what_it_really_is(tmp_path, model_server, connect, data, kind):
    path = tmp_path / "收据.jpg"
    path.write_bytes(data)
    model_server.script(says("A receipt."))
    connect().complete([HumanMessage([{"type": "text", "text": "What is this?"}, image_block(path)])], [])
    url = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
    assert model_server.requests[0]["messages"][0]["content"][1] == {
        "type": "image_url",
        "image_url": {"url": url},
    }


@pytest.mark.parametrize(
    ("data", "words"),
    [(None, "no file"), (b"", "not a JPEG"), (b"\0\0\0\x18ftypheic", "not a JPEG"), (PNG * 400_000, "10 MB")],
    ids=["missing", "empty", "HEIC", "large"],
)
def test_what_cannot_be_sent_is_refused_with_its_cause(tmp_path, data, words):
    path = tmp_path / "photo.png"
    if data is not None:
        path.write_bytes(data)
    with pytest.raises(InputError, match=words):
        image_block(path)
