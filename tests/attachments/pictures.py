"""Prints text on paper, and photographs it badly. The benchmark of receipts uses it too."""

import io
import random
import subprocess
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

SIZE = 28


@cache
def font():
    """Any of the system's that has Chinese, and a monospaced one if there is a choice."""
    listing = ["fc-list", "--format", "%{family[0]}\t%{style[0]}\t%{file}\t%{index}\n", ":lang=zh-cn"]
    found = [line.split("\t") for line in subprocess.check_output(listing, text=True).splitlines()]
    assert found, "Install a font that has Chinese, such as Debian's fonts-noto-cjk."
    _, _, file, index = min(found, key=lambda f: ("Mono" not in f[0], "SC" not in f[0], f[1] != "Regular", f))
    return ImageFont.truetype(file, SIZE, int(index))


def printed(text):
    lines = text.strip("\n").expandtabs().splitlines()
    width = max(map(font().getlength, lines))
    paper = Image.new("L", (int(width) + 80, len(lines) * 38 + 80), 245)
    for number, line in enumerate(lines):
        ImageDraw.Draw(paper).text((40, 40 + number * 38), line, 45, font())
    return paper


def photographed(text, seed=0):
    """Turned by up to 7 degrees, seen from an angle, blurred, in a shadow on one side, and grainy."""
    chance, paper = random.Random(seed), printed(text)
    paper = paper.rotate(
        chance.choice([-1, 1]) * chance.uniform(2, 7), Image.Resampling.BICUBIC, True, fillcolor=90
    )
    width, height = paper.size
    lean = chance.uniform(0, 0.05) * width
    corners = (-lean, 0, 0, height, width, height, width + lean, 0)
    paper = paper.transform(paper.size, Image.Transform.QUAD, corners, Image.Resampling.BICUBIC, fillcolor=90)
    pixels = np.array(paper.filter(ImageFilter.GaussianBlur(chance.uniform(0.8, 1.5))), float)
    light = np.outer(
        np.linspace(1, chance.uniform(0.6, 0.9), height), np.linspace(chance.uniform(0.45, 0.7), 1, width)
    )
    pixels = pixels * light + np.random.default_rng(seed).normal(0, 4, pixels.shape)
    return Image.fromarray((pixels[..., None] * (1, 0.95, 0.82)).clip(0, 255).astype("uint8"))


def encoded(picture, form="JPEG", **options):
    picture.save(out := io.BytesIO(), form, **options)
    return out.getvalue()
