"""What each release stored and promised, and the means to ask any release the same.

The files in `format_N/` were written by the release of that format, and stay as they are. From its checkout:

    PYTHONPATH=. python THIS_CHECKOUT/tests/compatibility/releases.py N
"""

import gzip
import io
import json
import os
import re
import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path
from unittest.mock import patch

FORMATS = (1, 2)
NOW = "2026-03-10T09:00:00+08:00"
CONFIG = 'city = "Paris"\nunits = "metric"\n\n[prices]\nscripted = {input = 1.0, output = 2.0}\n'
FILES = {
    "notes/2026-03-01.md": "---\ntags: [diary]\n---\n# Sunday\n\nWalked to the lighthouse.\n",
    "notes/boiler.md": "---\ndate: 2026-02-01\n---\n# Boiler\n\nThe pressure should read 1.5 bar.\n",
    "notes/empty.md": "",
    "talk.jsonl": '{"text": "Shall we meet at the harbour?", "kind": "message", "speaker": "Ann",'
    ' "thread": "t1", "ref": "m1", "source": "Chat with Ann", "said_at": "2025-12-01T10:00:00+01:00"}\n',
}
LIFE = [
    ["memory", "add", "我的护照放在书房抽屉里", "--tag", "证件", "--pin", "--importance", "5"],
    ["memory", "add", "Dentist on 15 April at 3pm"],
    ["memory", "edit", "2", "Dentist on 16 April at 3pm"],
    ["ask", "Remember that my locker code is zebra-7741", "--offline"],
    ["memory", "add", "I live in Hull"],
    ["memory", "add", "I live in Derby", "--replaces", "4"],
    ["memory", "add", "Water the ferns every Tuesday at 8am", "--kind", "todo"],
    ["done", "6"],
    ["memory", "add", "Post the parcel", "--kind", "todo"],
    ["done", "7"],
    ["memory", "add", "add lentils to my shopping list", "--kind", "todo"],
    ["memory", "add", "奶奶的生日是每年农历八月十五"],
    ["memory", "add", "Holiday in Lisbon from 3 to 9 May"],
    ["memory", "add", "Spent £12.50 on lunch"],
    ["memory", "add", "My brother is Ivo"],
    ["memory", "add", "A thought\non two lines", "--kind", "note"],
    ["memory", "add", "Taken back"],
    ["undo"],
    ["memory", "add", "Erased for good"],
    ["memory", "forget", "15", "--purge", "--yes"],
    ["memory", "import", "talk.jsonl"],
    ["notes", "add", "notes"],
    ["ask", "where is my passport", "--offline", "--continue"],
    ["memory", "add", "I like tea"],
    ["memory", "forget", "19"],
]
VIEWS = [
    "memory list --all",
    "memory list --kind note",
    "memory history 2",
    "memory history 5",
    "agenda --days 200",
    "conversations",
    "logs",
    "usage",
]
"""Their values are the store's contents."""
CALLS = [
    "memory show 1",
    "memory search 护照 --explain",
    "memory stats",
    "notes list",
    "memory add Plumber --when 2026-03-12 --kind todo --tag home --importance 4 --pin",
    "memory edit 20 Electrician",
    "done 20",
    "undo",
    "memory forget 20",
    "memory restore 20",
    "memory add ELECTRICIAN: --when 2026-03-12",
    "memory duplicates",
    "memory forget 20 --purge --yes",
    "memory import talk.jsonl --dry-run",
    "notes add notes",
    "notes sync",
    "notes remove notes",
    "ask 我的护照放在哪里 --offline",
    "weather Paris",
    "config",
    "profiles",
    "backup copy.db",
    "backup --restore copy.db",
    "doctor",
]
"""Only the shape of what these print is promised."""
SINCE_FORMAT_2 = {
    "life": [
        ["lists", "camping", "--add", "tent", "--add", "stove", "--add", "头灯"],
        ["lists", "camping", "--done", "stove"],
        ["memory", "add", "Lent Ivo £40"],
        ["memory", "add", "Ivo's phone number is 555 0101"],
        ["memory", "add", "Ivo's phone number is 555 0202"],
        ["memory", "add", "Choir every Thursday at 7pm"],
        ["memory", "edit", "26", "--skip", "2026-03-19", "--remind", "2 hours"],
        ["ask", "The dentist has moved to 17 April at 4pm", "--offline"],
    ],
    "views": ["lists", "lists camping", "totals", "totals --with Ivo", "people Ivo", "memory history 25"],
    "calls": [
        "lists camping --add pegs",
        "totals --by month",
        "people",
        "brief",
        "review",
        "report tea --offline",
    ],
}
REQUESTS = {
    "POST /v1/ask": {"text": "where is my passport"},
    "POST /v1/memories": {"text": "Vet on Friday at 4pm", "tags": ["pets"], "remind": "1 hour"},
    "PATCH /v1/memories/2": {"importance": 4},
    "PATCH /v1/lists/camping": {"add": ["mat"], "done": ["tent"]},
    "POST /v1/report": {"topic": "tea"},
    "POST /v1/chat/completions": {"messages": [{"role": "user", "content": "where is my passport"}]},
    **{
        f"GET {path}": None
        for path in (
            *("/v1/memories?limit=3", "/v1/memories/11", "/v1/search?q=passport", "/v1/agenda?days=60"),
            *("/v1/brief", "/v1/totals?with=Ivo", "/v1/lists", "/v1/lists/camping", "/v1/people"),
            *("/v1/people/Ivo", "/v1/models", "/v1/status", "/healthz", "/v1/memories/999"),
        )
    },
    "DELETE /v1/memories/2": None,
}
"""The server came with format 2."""


def script(part, version):
    first = {"life": LIFE, "views": VIEWS, "calls": CALLS}[part]
    more = SINCE_FORMAT_2[part] if version >= 2 else []
    # The calls that they follow name the next memory's id.
    first = [re.sub(r"\b20\b", "27", call) for call in first] if more and part == "calls" else first
    return first + more


def folder_of(version):
    return Path(__file__).resolve().with_name(f"format_{version}")


def recorded(version, name):
    return json.loads((folder_of(version) / f"{name}.json").read_text("utf-8"))


def unpack(version, name, path):
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    path.touch(mode=0o600)
    path.write_bytes(gzip.decompress((folder_of(version) / f"{name}.db.gz").read_bytes()))
    return path


def unpack_store(version, home):
    path = unpack(version, "store", home / "profiles" / "default" / "memory.db")
    (home / "config.toml").touch(mode=0o600)
    (home / "config.toml").write_text(CONFIG)
    return path


def write_files(folder):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def printed(*arguments):
    from assistant.cli.main import run

    out = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
    with redirect_stdout(out), patch("sys.stdin", io.TextIOWrapper(io.BytesIO())):
        assert run(list(arguments)) == 0, (arguments, out.buffer.getvalue())
    return out.buffer.getvalue().decode()


def answers(commands):
    return {command: json.loads(printed(*command.split(), "--json")) for command in commands}


def shape(value, path=""):
    """Each key's path, with its JSON type unless it is null. What a step or a score holds is free."""
    if isinstance(value, dict):
        inner = {} if path.endswith((".input", ".explain")) else value
        return {path}.union(*(shape(each, f"{path}.{key}") for key, each in inner.items()))
    if isinstance(value, list):
        return {f"{path}[]"}.union(*(shape(each, f"{path}[]") for each in value))
    kind = {str: "string", bool: "boolean", int: "number", float: "number"}.get(type(value))
    return {path, f"{path}: {kind}" if kind else path}


def shapes(version):
    return {command: sorted(shape(value)) for command, value in answers(script("calls", version)).items()}


def responses(api):
    sent = {line: api.request(*line.split(), json=body) for line, body in REQUESTS.items()}
    return {line: sorted({f"status {each.status_code}", *shape(each.json())}) for line, each in sent.items()}


def routes(api):
    """Each route's parameters and the fields of its body."""
    described = api.get("/openapi.json").json()

    def taken(operation):
        named = {each["name"]: each["required"] for each in operation.get("parameters", ())}
        for name in re.findall(r"schemas/(\w+)", json.dumps(operation.get("requestBody"))):
            body = described["components"]["schemas"][name]
            named |= {f"body.{field}": field in body.get("required", ()) for field in body["properties"]}
        return {name: {"required": required, "choices": []} for name, required in named.items()}

    paths = described["paths"].items()
    return {f"{verb} {path}": taken(each) for path, verbs in paths for verb, each in verbs.items()}


def commands():
    import typer.main

    from assistant.cli.main import app

    def choices(help_record):
        listed = re.search(r"<(\w+(?:\|\w+)+)>", help_record[0]) if help_record else None
        return listed[1].split("|") if listed else []

    def walk(command, path):
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        named = {f"argument {place}": each for place, each in enumerate(arguments, 1)}
        for each in command.params:
            named |= dict.fromkeys([] if each in arguments else each.opts + each.secondary_opts, each)
        yield (
            path,
            {
                name: {
                    "required": each.required,
                    "is_flag": bool(getattr(each, "is_flag", False)),
                    "many": each.multiple or each.nargs == -1,
                    "choices": choices(each.get_help_record(typer.Context(command))),
                }
                for name, each in named.items()
            },
        )
        for name, child in getattr(command, "commands", {}).items():
            yield from walk(child, f"{path} {name}")

    return dict(walk(typer.main.get_command(app), "assistant"))


def settings():
    from assistant.cli.session import Session

    fields = type(Session().settings).model_fields
    return {name: None if field.default_factory else field.default for name, field in fields.items()}


def tools():
    import anyio
    from mcp import Client, StdioServerParameters

    def types(schema):
        options = schema.get("anyOf", [schema])
        return sorted(each for option in options for each in option.get("enum", [option.get("type")]) if each)

    async def listed():
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "assistant", "mcp"], env=dict(os.environ)
        )
        async with Client(server) as client:
            return (await client.list_tools()).tools

    return {
        tool.name: {
            name: {"required": name in tool.input_schema.get("required", ()), "choices": types(schema)}
            for name, schema in tool.input_schema["properties"].items()
        }
        for tool in anyio.run(listed)
    }


def record(version, folder=Path("/tmp/release-record")):
    from tests.servers.open_meteo import OpenMeteo
    from tests.servers.openai_compatible import ModelServer, says

    folder.mkdir()
    os.chdir(folder)
    write_files(folder)
    (folder / "home").mkdir()
    (folder / "home/config.toml").touch(mode=0o600)
    (folder / "home/config.toml").write_text(CONFIG)
    os.environ.update(ASSISTANT_HOME=str(folder / "home"), ASSISTANT_LANG="en", TZ="Asia/Shanghai")
    with patch.dict(os.environ, ASSISTANT_NOW="2026-03-03T09:00"):
        printed(*LIFE[0])  # So that it is said again.
    os.environ.update(ASSISTANT_NOW=NOW, ASSISTANT_RESIDENT="false", ASSISTANT_DESKTOP="false")
    with ModelServer() as model, patch.dict(os.environ, model.environment):
        model.script(says("Good morning."))
        printed("ask", "hello there", "--model", "openai:scripted")
    for arguments in script("life", version):
        printed(*arguments)
    printed("backup", "backup.db")

    (kept := folder_of(version)).mkdir()
    for name, path in {"store": "home/profiles/default/memory.db", "backup": "backup.db"}.items():
        (kept / f"{name}.db.gz").write_bytes(gzip.compress(Path(path).read_bytes(), mtime=0))
    (kept / "export.jsonl").write_text(printed("memory", "export"), encoding="utf-8")
    with OpenMeteo() as weather, patch.dict(os.environ, weather.environment):
        found = {"contents": answers(script("views", version)), "shapes": shapes(version)}
        if version >= 2:
            from tests.server.conftest import serving

            with patch.dict(os.environ, ASSISTANT_HOME=str(folder / "served")):
                unpack_store(version, folder / "served")
                with serving("127.0.0.1", False) as api:
                    found |= {"routes": routes(api), "responses": responses(api)}
    found |= {"commands": commands(), "settings": settings(), "tools": tools()}
    for name, entries in found.items():
        lines = (
            f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in entries.items()
        )
        (kept / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    shutil.rmtree(folder)


if __name__ == "__main__":
    record(int(sys.argv[1]))
