"""Draws docs/web.png from the real app in Chromium, with the tests' three months of life: `make picture`."""

import io
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import Page, sync_playwright

from tests.servers.open_meteo import OpenMeteo
from tests.web import life
from tests.web.harness import Served, go, launch, new_context, send

PICTURE = Path(__file__).parent.parent / "docs/web.png"
SCALE, GAP, CORNER = 1.25, 24, 28


def _framed(page: Page) -> Image.Image:
    shot = Image.open(io.BytesIO(page.screenshot())).convert("RGBA")
    mask, edge = Image.new("L", shot.size), (0, 0, shot.width - 1, shot.height - 1)
    ImageDraw.Draw(mask).rounded_rectangle(edge, CORNER, fill=255)
    ImageDraw.Draw(shot).rounded_rectangle(edge, CORNER, outline="#9a9d97")
    shot.putalpha(mask)
    return shot


def draw(server: Served, browser) -> None:
    def opened(lang: str, scheme: str) -> Page:
        server.api(lang).post("/v1/imports", files={"file": ("life.jsonl", life.as_jsonl(lang))})
        page = new_context(browser, lang=lang, color_scheme=scheme, device_scale_factor=SCALE).new_page()
        page.goto(server.invitation(lang))
        page.wait_for_selector(".brief .body")
        return page

    english, chinese = opened("en", "light"), opened("zh", "dark")
    send(english, "Lunch with Anna on Friday at 1pm")
    english.wait_for_selector(".write")
    shots = [_framed(english)]
    go(english, "money")
    english.wait_for_selector(".months")
    go(chinese, "lists")
    chinese.get_by_role("checkbox", name="鸡蛋").click()
    chinese.wait_for_selector(".row.done:not(:has(.notes span))")
    english.evaluate("document.activeElement.blur()")
    shots += [_framed(english), _framed(chinese)]
    whole = Image.new("RGBA", (len(shots) * (shots[0].width + GAP) - GAP, shots[0].height))
    for place, shot in enumerate(shots):
        whole.paste(shot, (place * (shot.width + GAP), 0))
    whole.save(PICTURE, optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, OpenMeteo() as weather, sync_playwright() as playwright:
        served = Served(Path(home), **weather.environment)
        served.start()
        try:
            draw(served, launch(playwright))
        finally:
            served.kill()
