"""The wheel, installed outside the checkout, holds all that it needs."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from datetime import date
from pathlib import Path

ROOT = Path(__file__).parent.parent


def run(*arguments, **options):
    ended = subprocess.run(list(map(str, arguments)), capture_output=True, encoding="utf-8", **options)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


def test_the_story_from_an_installed_wheel(tmp_path, open_meteo):
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path, cwd=ROOT)
    venv.create(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        "--no-index",
        *tmp_path.glob("*.whl"),
    )
    # The dependencies are borrowed. A path file adds their folder without running its link to the checkout.
    [packages] = tmp_path.glob("env/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert str(packages) in run(python, "-c", "import assistant; print(assistant.__file__)", cwd=tmp_path)

    listing = "from assistant.server.web.files import PATHS; print(*PATHS)"
    assert {"/", "/app.js", "/app.css", "/worker.js"} <= set(run(python, "-c", listing, cwd=tmp_path).split())

    def ask(message, now):
        environment = os.environ | {"ASSISTANT_NOW": now}
        return json.loads(
            run(python.with_name("assistant"), "ask", message, "--json", cwd=tmp_path, env=environment)
        )

    assert ask("请记住，我下个月15号要去上海出差，需要带雨伞和充电宝。", "2026-03-10T09:00")["saved"] == [1]
    open_meteo.today = date(2026, 4, 8)
    answer = ask("我下周出差要带什么？", "2026-04-08T09:00")["answer"]
    assert all(part in answer for part in ("雨伞", "充电宝", "4月15日", "°C"))
