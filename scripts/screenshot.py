"""Draws docs/chat.svg from a real chat in tmux, at 80 columns: `make picture`.

The forecast comes from the tests' loopback server, since the story's dates are fixed.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from datetime import date
from io import StringIO
from pathlib import Path

from rich.console import Console
from rich.text import Text

from tests.servers.open_meteo import OpenMeteo

PICTURE = Path(__file__).parent.parent / "docs/chat.svg"
STORY = {
    "2026-03-10": [
        "I'm going to Shanghai on the 14th of next month",
        "shanghai packing list: umbrella, power bank",
        "老陈找我借了800",
    ],
    "2026-04-08": [
        "the shanghai trip moved to the 15th",
        "What do I need for next week's trip?",
        "老陈还欠我多少",
    ],
}


def chat(environment: dict[str, str], socket: Path, messages: list[str]) -> str:
    """The screen from the first message to the end of the last answer."""

    def tmux(*arguments: str) -> str:
        command = ["tmux", "-u", "-S", str(socket), *arguments]
        return subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout

    def wait_for(prompts: int) -> None:
        deadline = time.monotonic() + 120
        while tmux("capture-pane", "-p").count("\n>") < prompts:
            if time.monotonic() > deadline:
                raise TimeoutError(messages)
            time.sleep(0.2)

    tmux(
        "new-session",
        "-d",
        "-x",
        "80",
        "-y",
        "50",
        f"{Path(sys.executable).with_name('assistant')} chat --quiet",
    )
    try:
        wait_for(1)
        time.sleep(8)  # As a person types, the rest loads behind the prompt.
        for prompts, message in enumerate(messages, 2):
            tmux("send-keys", message, "Enter")
            wait_for(prompts)
        lines = tmux("capture-pane", "-p", "-e").rstrip().splitlines()
    finally:
        tmux("kill-session")
    start = next(number for number, line in enumerate(lines) if messages[0][:20] in line and ">" in line)
    return "\n".join(lines[start:-1])


def main() -> None:
    console = Console(record=True, width=80, file=StringIO(), force_terminal=True)
    with OpenMeteo() as weather, tempfile.TemporaryDirectory() as home:
        weather.set_day(date(2026, 4, 15), code=63, low=12, high=17, rain_chance=85)
        for day, messages in STORY.items():
            weather.today = date.fromisoformat(day)
            inherited = {k: v for k, v in os.environ.items() if not k.startswith(("ASSISTANT_", "OPENAI_"))}
            settings = {"ASSISTANT_HOME": home, "ASSISTANT_NOW": f"{day}T09:00", "ASSISTANT_LANG": "en"}
            settings["ASSISTANT_RESIDENT"] = "false"
            screen = chat(inherited | weather.environment | settings, Path(home) / f"tmux-{day}", messages)
            console.rule(Text(day), style="dim")
            console.print(Text.from_ansi(screen), no_wrap=True)
    # Without its web fonts, the picture fetches nothing.
    picture = re.sub(r"@font-face \{.*?\}", "", console.export_svg(title="assistant chat"), flags=re.DOTALL)
    PICTURE.write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    main()
