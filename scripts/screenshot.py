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
STORY = [
    ("2026-03-10", "Shanghai on the 15th of next month, need an umbrella and a power bank"),
    ("2026-04-08", "What do I need for next week's trip?"),
]


def chat(environment: dict[str, str], socket: Path, message: str) -> str:
    """The screen from the message to the end of its answer."""

    def tmux(*arguments: str) -> str:
        command = ["tmux", "-u", "-S", str(socket), *arguments]
        return subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout

    def wait_for(text: str) -> None:
        deadline = time.monotonic() + 120
        while text not in tmux("capture-pane", "-p"):
            if time.monotonic() > deadline:
                raise TimeoutError(text)
            time.sleep(0.2)

    tmux("new-session", "-d", "-x", "80", "-y", "50", f"{Path(sys.executable).with_name('assistant')} chat")
    try:
        wait_for("\n>")
        time.sleep(8)  # As a person types, the rest loads behind the prompt.
        tmux("send-keys", message, "Enter")
        wait_for(" s\n\n>")
        lines = tmux("capture-pane", "-p", "-e").rstrip().splitlines()
    finally:
        tmux("kill-session")
    start = next(number for number, line in enumerate(lines) if message[:20] in line and ">" in line)
    return "\n".join(lines[start:-2])


def main() -> None:
    console = Console(record=True, width=80, file=StringIO(), force_terminal=True)
    with OpenMeteo() as weather, tempfile.TemporaryDirectory() as home:
        weather.set_day(date(2026, 4, 15), code=63, low=12, high=17, rain_chance=85)
        for day, message in STORY:
            weather.today = date.fromisoformat(day)
            inherited = {k: v for k, v in os.environ.items() if not k.startswith(("ASSISTANT_", "OPENAI_"))}
            settings = {"ASSISTANT_HOME": home, "ASSISTANT_NOW": f"{day}T09:00", "ASSISTANT_LANG": "en"}
            settings["ASSISTANT_RESIDENT"] = "false"
            screen = chat(inherited | weather.environment | settings, Path(home) / f"tmux-{day}", message)
            console.rule(Text(day), style="dim")
            console.print(Text.from_ansi(screen), no_wrap=True)
    # Without its web fonts, the picture fetches nothing.
    picture = re.sub(r"@font-face \{.*?\}", "", console.export_svg(title="assistant chat"), flags=re.DOTALL)
    PICTURE.write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    main()
