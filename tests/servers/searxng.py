"""A loopback server for SearXNG's search API (https://docs.searxng.org/dev/search_api)."""

import json
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

from tests.servers.loopback import LoopbackServer


def page(title, url, content=""):
    return {"title": title, "url": url, "content": content, "engines": ["wikipedia"], "category": "general"}


class SearXNG(LoopbackServer):
    """Answers every query with `pages`."""

    def __init__(self, *pages):
        super().__init__(_Handler)
        self.pages = list(pages)
        self.formats = ["html", "json"]
        self.hangs = False
        self.status = 200
        self.unresponsive = []  # Pairs of an engine and its trouble.
        self.queries = []

    @property
    def environment(self):
        return {"ASSISTANT_WEB_SEARCH": "searxng", "ASSISTANT_SEARXNG_URL": self.url}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        owner, address = self.server.owner, urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        owner.queries.append(query)
        if owner.hangs:
            owner.closing.wait()
        elif owner.status != 200:
            self.send_error(owner.status)
        elif address.path not in ("/", "/search"):
            self.send_error(404)
        elif query.get("format", "html") not in owner.formats:
            self.send_error(403)
        else:
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            answer = {"query": query["q"], "results": owner.pages, "unresponsive_engines": owner.unresponsive}
            self.wfile.write(json.dumps(answer).encode())
