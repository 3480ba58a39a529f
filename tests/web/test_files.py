"""The app's source and its built files, with no browser."""

import gzip
import re
from pathlib import Path

from assistant.core.resources import table
from assistant.server.web.files import FOLDER

WEB = Path(__file__).parents[2] / "web"
SOURCE = "".join(
    path.read_text("utf-8") for path in (WEB / "src").rglob("*.ts*") if path.name != "schema.d.ts"
)


def test_the_app_and_its_catalogue_have_the_same_words():
    entries = table("data/messages/app.toml").keys()
    assert set(re.findall(r'(?:say\(|examples=)"(\w+)"', SOURCE)) - entries == set()
    quoted = set(re.findall(r'"(\w+)"', SOURCE))
    families = tuple(
        f"{name}_" for name in re.findall(r'(?:`(?=\w+_\$)|prefix="|options\(")([a-z]+)', SOURCE)
    )
    assert [name for name in entries if name not in quoted and not name.startswith(families)] == []


def test_scripts_and_styles_stay_small():
    built = [path for path in FOLDER.iterdir() if path.suffix in (".js", ".css")]
    assert 10_000 < sum(len(gzip.compress(path.read_bytes())) for path in built) < 60_000
