import io
import json
import zipfile

import pytest


@pytest.fixture
def bring(cli, tmp_path):
    """Imports bytes, text or a list of JSON lines, and returns the counts with the exit code."""

    def call(content, *options, name="input", profile="default"):
        if isinstance(content, list):
            content = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in content)
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        result = cli("--profile", profile, "memory", "import", path, "--no-index", "--json", *options)
        assert result.out, result.err
        return json.loads(result.out) | {"code": result.code}

    return call


@pytest.fixture
def stored(cli):
    """Every exported memory or, given fields, just their values."""

    def call(*fields, profile="default"):
        lines = cli("--profile", profile, "memory", "export").out.splitlines()
        memories = [json.loads(line) for line in lines]
        if len(fields) == 1:
            return [memory[fields[0]] for memory in memories]
        return [tuple(memory[field] for field in fields) for memory in memories] if fields else memories

    return call


@pytest.fixture
def zipped():
    def call(members):
        saved = io.BytesIO()
        with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content if isinstance(content, str | bytes) else json.dumps(content))
        return saved.getvalue()

    return call
