"""Writes the API's schema where the web app's types are generated from it."""

import json
from pathlib import Path

from assistant.cli.relay.host import run_for
from assistant.core.config import Settings
from assistant.server.app import application
from assistant.server.state import State

if __name__ == "__main__":
    schema = application(State(Settings(), {}), "127.0.0.1", run_for).openapi()
    (Path(__file__).parent.parent / "web/openapi.json").write_text(json.dumps(schema), "utf-8")
