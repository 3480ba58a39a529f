"""The manual matches the product."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from scripts import reference
from tests.conftest import COMMAND

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_reference_is_fresh():
    assert reference.PAGE.read_text("utf-8") == reference.page(), "run `make reference`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    "name",
    [
        "daily-use",
        "import-export",
        "lists-and-totals",
        "notes",
        "people",
        "reports-and-tools",
        "scripting",
        "statements",
        "zh",
    ],
)
def test_the_examples_run(name, tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / f"docs/{name}.md").read_text("utf-8"), re.DOTALL)
    assert blocks
    ended = subprocess.run(
        ["bash", "-exo", "pipefail", "-c", "\n".join(blocks)],
        cwd=tmp_path,
        env=os.environ | {"PATH": f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 0, ended.stderr
