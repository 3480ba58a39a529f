"""How many secrets, and how many ordinary memories, are marked private: `python -m benchmarks.marking`."""

import json
from pathlib import Path
from typing import Any

from assistant.understand.encoder import parser_model
from assistant.understand.secrets import holds_secret, is_secret

SETS = Path(__file__).with_name("secret_sets")


def run() -> dict[str, Any]:
    if parser_model() is None:
        raise SystemExit("The parser is not downloaded; run `assistant doctor --fix` first.")
    figures = {}
    for name in ("secrets", "ordinary"):
        texts = [line for line in (SETS / f"{name}.txt").read_text("utf-8").splitlines() if line.strip()]
        marked = [text for text in texts if is_secret(text)]
        figures[name] = {
            "lines": len(texts),
            "marked": len(marked),
            "marked_by_the_rules_alone": sum(map(holds_secret, texts)),
            "wrong": marked if name == "ordinary" else [text for text in texts if text not in marked],
        }
    return figures


if __name__ == "__main__":
    print(json.dumps(run(), indent=2, ensure_ascii=False))
